//! The registry of languages: which extractor reads a file, and which rules link it.

mod calls;
mod code;
mod constructors;
pub mod contracts;
mod embedded;
mod formats;
pub mod implicit_calls;
mod javascript;
mod python;
mod scripts;
pub mod test_conventions;
pub mod unseen_uses;
mod visibility;
mod working_folder;

use std::sync::Arc;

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

pub fn for_file(path: &str, class: &FileClass) -> Option<&'static Language> {
    FAMILIES
        .iter()
        .copied()
        .flatten()
        .copied()
        .find(|language| (language.claims)(path, class))
        .filter(|_| !is_secrets_file(path))
}

/// Joins facts to the path that they were read at.
pub fn source(path: Arc<str>, content: ContentKey, facts: Arc<Facts>) -> Arc<Source> {
    let class = FileClass::of(&path);
    let rules = for_file(&path, &class).map_or(&PlainRules as &dyn Rules, |language| language.rules);
    let conventions = crate::frameworks::family_of(&class);
    Arc::new(Source::new(path, class, content, facts, rules, conventions))
}
