//! Why a definition or a file that nothing is seen to use may still be needed, by each language's
//! conventions. `unused` lists only what none of these excuses.

mod classes;
mod computed_names;
mod entry_points;
mod libraries;

pub use classes::{
    base_count, describes_shape, is_duck_typed, is_stand_in, may_register_heirs, scans_for_heirs,
};
pub use computed_names::{
    ImportForm, Imports, is_imported_with_extension, lists_heirs, lists_modules, looks_up_own_definitions,
    looks_up_own_members,
};
pub use entry_points::{
    is_entry_file, is_found_unnamed, is_left_alone, is_module, is_package_file, is_script,
    is_taken_by_convention,
};
pub use libraries::Libraries;

use crate::extract::Symbol;

/// The one of a file's `lines` that has the definition's name, and so its modifiers.
fn heading<'t>(lines: &[&'t str], symbol: &Symbol) -> &'t str {
    lines_between(lines, symbol.name_line, symbol.name_line).first().copied().unwrap_or_default()
}

fn lines_between<'l, 't>(lines: &'l [&'t str], first: u32, last: u32) -> &'l [&'t str] {
    lines.get((first as usize).saturating_sub(1)..lines.len().min(last as usize)).unwrap_or_default()
}

/// Whether one of the blank-separated `words` is `word`.
fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether the member's name or modifiers keep it from other packages.
fn is_private(name: &str, heading: &str) -> bool {
    let words = heading.split_whitespace();
    let mut modifiers = words
        .take_while(|word| word.split(|c: char| !c.is_alphanumeric() && c != '_').all(|part| part != name));
    name.starts_with(['_', '#'])
        || (heading.contains(name) && modifiers.any(|word| is_among(word, "private fileprivate internal")))
}
