//! Short, single-line forms of doc comments and signatures.

use std::borrow::Cow;

use crate::system::text::shortened;

use crate::secrets;

const MAX_CHARS: usize = 240;

/// Words that may stand before the name in an assignment.
const DECLARING_WORDS: [&str; 14] = [
    "export", "set", "local", "declare", "readonly", "env", "const", "let", "var", "val", "static", "final",
    "private", "public",
];

/// The first sentence of the first paragraph, on one line. Code that is commented out is no
/// prose, and a setting loses its value, since either may be a password.
pub fn first_sentence(doc: &str) -> String {
    let is_prose = |line: &&str| line.chars().any(char::is_alphanumeric) && !is_assignment(line);
    let paragraph = doc.lines().skip_while(|line| !is_prose(line)).take_while(is_prose);
    let mut sentence = String::new();
    for word in paragraph.flat_map(str::split_whitespace) {
        if !sentence.is_empty() {
            sentence.push(' ');
        }
        match secrets::secret_start(word) {
            Some(start) => sentence.extend([&word[..start], secrets::MASK]),
            None => sentence.push_str(word),
        }
        let is_abbreviation =
            matches!(word.trim_start_matches('('), "e.g." | "i.e." | "vs." | "cf." | "etc." | "...");
        if (word.ends_with(['.', '!', '?', '。']) && !is_abbreviation) || sentence.len() > 4 * MAX_CHARS {
            break;
        }
    }
    shortened(&sentence, MAX_CHARS)
}

fn is_assignment(line: &str) -> bool {
    let Some((target, value)) = line.split_once('=') else { return false };
    let is_declaring = |word: &str| DECLARING_WORDS.contains(&word) || word == "SET";
    let is_name = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "_.$@:[]".contains(c));
    let mut words = target.trim_end_matches([':', '+', '?']).split_whitespace();
    match (words.next(), words.next(), words.next()) {
        _ if value.starts_with('=') => false,
        (Some(first), Some(_), _) if is_declaring(first) => true,
        (Some(name), None, _) => is_name(name),
        // After a type, a string tells code from a sentence.
        (_, Some(name), None) => is_name(name) && value.trim_start().starts_with('"'),
        _ => false,
    }
}

/// What follows a definition's name, on one line and without secrets. It starts with a space
/// where the source has one that matters, as before `extends`.
pub fn one_line(signature: &str) -> Cow<'_, str> {
    let masked = secrets::mask_signature(signature);
    let content = masked.trim();
    let is_spaced =
        masked.starts_with(char::is_whitespace) && !content.starts_with('(') && !content.is_empty();
    if matches!(masked, Cow::Borrowed(_))
        && !is_spaced
        && content.len() <= MAX_CHARS
        && !content.contains('\n')
    {
        return Cow::Borrowed(signature.trim());
    }
    let mut line = if is_spaced { " " } else { "" }.to_owned();
    if content.contains('\n') {
        let joined = content.split_whitespace().take(MAX_CHARS).collect::<Vec<_>>().join(" ");
        line += &joined.replace("( ", "(").replace(", )", ")").replace(" )", ")");
    } else {
        line += content;
    }
    Cow::Owned(shortened(&line, MAX_CHARS))
}
