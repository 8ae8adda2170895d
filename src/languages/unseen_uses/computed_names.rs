//! The idioms by which code reaches definitions whose names it works out as it runs.

use memchr::memmem;

use super::is_among;
use crate::languages::family;
use crate::link::Source;

/// How an import takes more of a module than the names that it spells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImportForm {
    /// The module is used as a value.
    Whole,
    /// Its names become the importer's own.
    Wildcard,
}

/// Tells the forms of one file's imports.
pub struct Imports<'t> {
    text: &'t str,
    /// In Python: the first arguments of the calls that look into an object.
    inspected: Option<Vec<&'t str>>,
}

impl<'t> Imports<'t> {
    pub fn new(importer: &Source, text: &'t str) -> Self {
        let inspected = || {
            let calls = ["getattr(", "vars(", "getmembers(", "dir(", "from_object("].into_iter();
            let rests = calls.flat_map(|call| after_each(text, call));
            let mut arguments: Vec<_> = rests.filter_map(|rest| rest.split([',', ')']).next()).collect();
            arguments.sort_unstable();
            arguments.dedup();
            arguments
        };
        Self { text, inspected: (family(&importer.class) == "python").then(inspected) }
    }

    /// `statement` is the line that imports the module with this name.
    pub fn form(&self, statement: &str, module: &str) -> Option<ImportForm> {
        if statement.contains("import *") && !statement.contains("* as")
            || statement.contains("export * from")
        {
            return Some(ImportForm::Wildcard);
        }
        let is_whole = if let Some(inspected) = &self.inspected {
            let alias = || statement.rsplit_once(" as ").map_or(module, |(_, alias)| alias.trim());
            inspected.iter().any(|argument| argument.ends_with(alias()))
        } else if let Some((start, rest)) = statement.split_once("* as ") {
            let alias = rest.split_whitespace().next().unwrap_or_default();
            let is_bare = |(at, _): &(usize, &str)| {
                let (before, after) = (&self.text[..*at], &self.text[at + alias.len()..]);
                !before.ends_with(|c: char| c.is_alphanumeric() || c == '/')
                    && !after.starts_with(|c: char| c.is_alphanumeric() || c == '.')
            };
            start.contains("export") || self.text.match_indices(alias).filter(is_bare).count() > 1
        } else {
            statement.contains("import(")
                || statement.split_once("require(").is_some_and(|(start, _)| !start.contains('}'))
        };
        is_whole.then_some(ImportForm::Whole)
    }
}

/// Whether an import may spell a module with this extension. Python's never do.
pub fn is_imported_with_extension(extension: &str) -> bool {
    is_among(extension, "d js jsx mjs cjs ts tsx mts cts vue svelte astro")
}

/// Whether the code looks up members of its own classes by a computed name.
pub fn looks_up_own_members(text: &str) -> bool {
    const LOOKUPS: [&str; 10] = [
        "getattr(self,",
        "getattr(cls,",
        "dir(self",
        "getmembers(",
        "this[",
        "$this->$",
        "$this->{",
        "public_send",
        "getDeclaredMethod",
        "GetMethod",
    ];
    has_computed_lookup(text, &LOOKUPS)
}

/// Whether the code looks up what its own module defines by a computed name.
pub fn looks_up_own_definitions(text: &str) -> bool {
    has_computed_lookup(
        text,
        &["globals()", "locals()[", "vars()", "modules[__name__]", "window[", "globalThis["],
    )
}

/// Whether the code asks a class for those that extend it.
pub fn lists_heirs(text: &str) -> bool {
    text.contains("__subclasses__")
}

fn has_computed_lookup(text: &str, lookups: &[&'static str]) -> bool {
    let is_computed = |rest: &str| !rest.trim_start().starts_with(['"', '\'']);
    lookups.iter().any(|lookup| after_each(text, lookup).any(is_computed))
}

/// The rest of the text after each place that has `start`.
fn after_each<'t>(text: &'t str, start: &'static str) -> impl Iterator<Item = &'t str> {
    memmem::find_iter(text.as_bytes(), start).map(move |at| &text[at + start.len()..])
}

/// Whether the code may load each module that it finds in a folder.
pub fn lists_modules(text: &str) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has_any(&["iter_modules", "walk_packages", "require.context", "autoload"])
        || (has_any(&["readdir", "listdir", "iterdir", "glob("])
            && has_any(&[
                "import_module",
                "__import__",
                "exec_module",
                "import(",
                "require(path",
                "require(`",
            ]))
}
