//! The registry of languages: which extractor reads a file, and which rules link it.

mod calls;
mod code;
mod constructors;
pub mod contracts;
mod embedded;
mod formats;
pub mod implicit_calls;
pub mod import_advice;
mod javascript;
mod python;
mod scripts;
pub mod test_conventions;
pub mod unseen_uses;
mod visibility;
mod working_folder;

use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

pub use code::misfits as implicit_interfaces;
pub use constructors::{CONSTRUCTOR_NAMES, is_constructor};
pub use embedded::{read, visible_text};
pub use visibility::{can_mean, family, name_scope, names_without_import};

use crate::extract::{Extractor, Facts};
use crate::link::{ContentKey, PlainRules, Rules, Source};
use crate::model::{FileClass, is_secrets_file};

pub struct Language {
    /// Part of the cache key, so it differs between any two extractors.
    pub name: &'static str,
    pub claims: fn(path: &str, class: &FileClass) -> bool,
    pub extract: Extractor,
    pub rules: &'static dyn Rules,
}

/// The other files, for a convention that is applied when a question is asked.
pub trait ProjectFiles {
    fn source(&self, path: &str) -> Option<&Source>;

    /// `None` if the file may not be read, or has changed again.
    fn text(&self, source: &Source) -> Option<String>;
}

/// The first that claims a file reads it.
static FAMILIES: &[&[&Language]] = &[
    &[&python::SETUP_SCRIPT, &python::LANGUAGE, &python::notebook::LANGUAGE],
    javascript::settings::LANGUAGES,
    javascript::LANGUAGES,
    code::LANGUAGES,
    scripts::LANGUAGES,
    formats::LANGUAGES,
];

static ALL: LazyLock<Vec<&Language>> = LazyLock::new(|| FAMILIES.concat());

/// A language's place in the list, which the store keeps so that a start need not search for it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LanguageId(u16);

impl LanguageId {
    pub fn of(path: &str, class: &FileClass) -> Option<Self> {
        let position = ALL.iter().position(|language| (language.claims)(path, class))?;
        (!is_secrets_file(path)).then_some(Self(position as u16))
    }

    fn language(self) -> &'static Language {
        ALL[usize::from(self.0)]
    }
}

pub fn for_file(path: &str, class: &FileClass) -> Option<&'static Language> {
    LanguageId::of(path, class).map(LanguageId::language)
}

/// Joins facts to the path that they were read at.
pub fn source(path: Arc<str>, content: ContentKey, facts: Facts) -> Arc<Source> {
    source_in(LanguageId::of(&path, &FileClass::of(&path)), path, content, facts)
}

/// As [`source`], where the path's language is known.
pub fn source_in(
    language: Option<LanguageId>,
    path: Arc<str>,
    content: ContentKey,
    facts: Facts,
) -> Arc<Source> {
    let class = FileClass::of(&path);
    let rules = language.map_or(&PlainRules as &dyn Rules, |id| id.language().rules);
    let conventions = crate::frameworks::family_of(&class);
    Arc::new(Source::new(path, class, content, facts, rules, conventions))
}
