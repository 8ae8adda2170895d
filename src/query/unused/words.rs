//! The words of a file's text, whatever its language.

use crate::languages::unseen_uses::is_imported_with_extension;
use crate::model::FileClass;

/// How some text names a module as a whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// By a bare word, which is often something else, or by a path that no import could have.
    Loose,
    /// As an import would.
    Importable,
}

/// How a module's name between these texts names it. `None` if it goes on to a member, as in `shop:main`.
pub fn naming(before: &str, after: &str) -> Option<Naming> {
    let rest = after.strip_prefix(['.', ':']);
    match rest.and_then(|rest| rest.split(|c: char| !is_in_word(c)).next()) {
        None | Some("") if before.ends_with(['.', '/']) => Some(Naming::Importable),
        None | Some("") => Some(Naming::Loose),
        Some(next) if is_imported_with_extension(next) => Some(Naming::Importable),
        Some(next) => FileClass::knows_extension(next).then_some(Naming::Loose),
    }
}

pub struct Word<'t> {
    pub text: &'t str,
    pub start: usize,
    /// Whether an odd number of quotes precede it.
    pub is_quoted: bool,
}

pub fn words(text: &str, is_in_word: impl Fn(char) -> bool) -> impl Iterator<Item = Word<'_>> {
    let (mut end, mut is_quoted) = (0, false);
    std::iter::from_fn(move || {
        let gap = text[end..].find(|c| {
            is_quoted ^= matches!(c, '"' | '\'' | '`');
            is_in_word(c)
        });
        let start = end + gap?;
        end = text[start..].find(|c| !is_in_word(c)).map_or(text.len(), |length| start + length);
        Some(Word { text: &text[start..end], start, is_quoted })
    })
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn is_comment(line: &str) -> bool {
    ["//", "# ", "/*", "* "].iter().any(|start| line.trim_start().starts_with(start))
}
