use std::sync::Arc;

use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

/// One list of patterns in gitignore syntax.
#[derive(Clone)]
pub struct Patterns {
    /// Where they come from, for telling the user.
    source: Arc<str>,
    /// How much of a path leads to the folder that they are relative to.
    base_len: usize,
    case: Case,
    /// Each with its [`last_letter`].
    patterns: Arc<[(Pattern, Option<u8>)]>,
}

#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub source: &'a str,
    pub pattern: &'a Pattern,
}

impl Patterns {
    pub fn new(source: &str, base: &str, text: &[u8], case: Case) -> Self {
        let patterns = gix_ignore::parse(text, false)
            .map(|(pattern, _, _)| {
                let letter = last_letter(&pattern);
                (simplified(pattern), letter)
            })
            .collect();
        Self {
            source: source.into(),
            base_len: if base.is_empty() { 0 } else { base.len() + 1 },
            case,
            patterns,
        }
    }

    /// The last pattern that matches `path`, which must lie below the base.
    pub fn find(&self, path: &str, is_folder: bool) -> Option<Match<'_>> {
        let relative = &path[self.base_len..];
        let name_start = relative.rfind('/').map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            pattern.matches_repo_relative_path(
                relative.into(),
                name_start,
                Some(is_folder),
                self.case,
                Mode::NO_MATCH_SLASH_LITERAL,
            )
        };
        let last = path.bytes().last().map(|byte| byte.to_ascii_lowercase());
        let candidates = self.patterns.iter().rev().filter(|(_, letter)| letter.is_none() || *letter == last);
        candidates
            .map(|(pattern, _)| pattern)
            .find(matches)
            .map(|pattern| Match { source: &self.source, pattern })
    }
}

/// The letter or digit, in lower case, that ends every path which the pattern matches. Comparing
/// it rules out most patterns for a fraction of a match's cost.
fn last_letter(pattern: &Pattern) -> Option<u8> {
    pattern.text.last().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}

/// `**/**/` means no more than `**/`, but each repeat doubles the matcher's work.
fn simplified(mut pattern: Pattern) -> Pattern {
    let is_any_depth = |step: &[u8]| step.len() > 1 && step.iter().all(|&byte| byte == b'*');
    let mut steps: Vec<_> = pattern.text.split(|&byte| byte == b'/').collect();
    steps.dedup_by(|step, before| is_any_depth(step) && is_any_depth(before));
    pattern.text = steps.join(&b'/').into();
    pattern
}
