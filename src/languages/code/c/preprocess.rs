//! Blanks what only a preprocessor could make sense of, so that the parser keeps its place.
//!
//! Conditions go, and so do their later branches if the first is not whole declarations or
//! statements. So do constants, and macros that only decorate a declaration. One that stands for a
//! whole declaration gets a semicolon. Offsets stay the same, and what was blanked is listed.

use std::ops::Range;

use super::decorations;

/// Decorations that are not known by their capitals, from Linux and its like.
const ANNOTATIONS: [&str; 20] = [
    "__packed",
    "__aligned",
    "__randomize_layout",
    "____cacheline_aligned",
    "__init",
    "__exit",
    "__user",
    "__iomem",
    "__rcu",
    "__percpu",
    "__force",
    "__weak",
    "__cold",
    "__sched",
    "__must_check",
    "__maybe_unused",
    "__always_inline",
    "__printf",
    "__acquires",
    "__releases",
];
/// A decoration's arguments are short, and the search for their end must be too.
const MAX_ARGUMENT_BYTES: usize = 200;

/// Stands in for a macro that starts a declaration, so that the declaration starts where it did.
const PLACEHOLDER: &[u8] = b"const";

/// Source text that the parser does not see, although it has names.
pub enum Hidden {
    /// A whole `#define`.
    Definition(Range<usize>),
    Code(Range<usize>),
}

/// What the code up to some point has left open.
#[derive(Clone, Copy, Default)]
struct Nesting {
    braces: isize,
    /// The count of braces around the function that the point is in.
    function: Option<isize>,
    has_parameters: bool,
    last: u8,
}

impl Nesting {
    fn is_between_statements(self) -> bool {
        matches!(self.last, 0 | b';' | b'{' | b'}' | b':')
    }

    fn pass(&mut self, byte: u8) {
        match byte {
            b'{' if self.has_parameters => self.function = self.function.or(Some(self.braces)),
            b'}' if self.function == Some(self.braces - 1) => self.function = None,
            _ => {}
        }
        self.braces += isize::from(byte == b'{') - isize::from(byte == b'}');
        self.has_parameters = byte == b')' || (self.has_parameters && !matches!(byte, b';' | b'{' | b'}'));
        self.last = byte;
    }
}

struct Condition {
    before: Nesting,
    /// Whether the branch being read is `#if 0`.
    is_never: bool,
}

struct Pass<'t> {
    text: &'t str,
    out: Vec<u8>,
    at: usize,
    nesting: Nesting,
    conditions: Vec<Condition>,
    /// How many conditions were open where the branch being dropped began.
    dropping_from: Option<usize>,
    hidden: Vec<Hidden>,
}

/// Gives the text to parse, and in source order what is not in it.
pub fn prepare(text: &str) -> (String, Vec<Hidden>) {
    let (out, nesting, hidden) = (text.as_bytes().to_vec(), Nesting::default(), Vec::new());
    let mut pass = Pass { text, out, at: 0, nesting, conditions: Vec::new(), dropping_from: None, hidden };
    while pass.at < text.len() {
        pass.line();
    }
    (String::from_utf8(pass.out).expect("only whole characters are blanked"), pass.hidden)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

fn skip_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}

/// Whether the first line is a whole statement such as `module_init(start)`, which the parser would
/// join to the next definition. A macro in capitals may be the result type of the line below.
fn starts_with_bare_macro(text: &str) -> bool {
    let (name, after) = split_word(text);
    if name.is_empty() || !after.starts_with('(') {
        return false;
    }
    let (arguments, below) = after.split_once('\n').unwrap_or_default();
    let is_whole = arguments.ends_with(')')
        && !arguments.contains(['{', '/'])
        && arguments.matches('(').count() == arguments.matches(')').count();
    let is_set_apart = below.starts_with('\n') && !below.trim_start().starts_with(['{', ':', ';', '#']);
    let (next_name, after_next) = split_word(below);
    let is_in_a_run =
        name.starts_with(char::is_lowercase) && !next_name.is_empty() && after_next.starts_with('(');
    is_whole && (is_set_apart || is_in_a_run)
}

impl Pass<'_> {
    /// Reads to the end of the line, and of the lines that continue it.
    fn line(&mut self) {
        let text = self.text;
        let directive =
            skip_spaces(&text[self.at..]).strip_prefix('#').map(|rest| split_word(skip_spaces(rest)));
        let is_kept = directive.is_none_or(|(name, rest)| self.directive(name, skip_spaces(rest)));
        let is_kept = is_kept && self.dropping_from.is_none();
        let start = self.at;
        self.blank_line(is_kept, directive.is_some());
        let is_never = self.dropping_from.is_some_and(|depth| self.conditions[depth - 1].is_never);
        if is_kept && directive.is_some() {
            // After a macro with no text, the grammar would skip spaces and take the next line.
            let end = start + self.out[start..self.at].trim_ascii_end().len();
            if self.out[..end].ends_with(b")") && end < self.at {
                self.out[end] = b'\n';
            }
        } else if !is_kept && !is_never {
            self.hide(start..start + text[start..self.at].trim_ascii_end().len(), directive);
        }
    }

    fn hide(&mut self, line: Range<usize>, directive: Option<(&str, &str)>) {
        let Some((name, rest)) = directive else {
            return match self.hidden.last_mut() {
                Some(Hidden::Code(above)) if above.end + 1 == line.start => above.end = line.end,
                _ => self.hidden.push(Hidden::Code(line)),
            };
        };
        let arguments = (self.text.len() - rest.len()).min(line.end)..line.end;
        let word = |range: &Range<usize>| self.text[range.clone()].trim_ascii();
        match (name, &self.hidden[..]) {
            // A header's guard is of no use to anyone else.
            ("define", [Hidden::Code(test)]) if word(test) == word(&arguments) => self.hidden.clear(),
            ("define", _) => self.hidden.push(Hidden::Definition(
                line.start + self.text[line.clone()].find('#').unwrap_or(0)..line.end,
            )),
            ("if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "undef", _) => {
                self.hidden.push(Hidden::Code(arguments))
            }
            _ => {}
        }
    }

    /// Blanks the macros among the words that start a declaration here.
    fn blank_decorations(&mut self) {
        for found in decorations::find(&self.text[self.at..]) {
            let range = self.at + found.start..self.at + found.end;
            let blanked = &mut self.out[range.clone()];
            blanked.fill(b' ');
            if found.start == 0
                && let Some(start) = blanked.get_mut(..PLACEHOLDER.len())
            {
                start.copy_from_slice(PLACEHOLDER);
            }
            self.hidden.push(Hidden::Code(range));
        }
    }

    fn blank_line(&mut self, is_kept: bool, is_directive: bool) {
        let (text, line_start) = (self.text, self.at);
        let lacks_semicolon = is_kept
            && self.nesting.braces == 0
            && self.nesting.is_between_statements()
            && starts_with_bare_macro(&text[line_start..]);
        while let Some(&byte) = text.as_bytes().get(self.at) {
            let rest = &text[self.at..];
            let (length, is_blanked) = match (byte, rest.as_bytes().get(1)) {
                (b'\n', _) => {
                    if lacks_semicolon {
                        self.out[self.at] = b';';
                        self.nesting.pass(b';');
                    }
                    return self.at += 1;
                }
                (b' ' | b'\t', _) => (1, false),
                (b'\\', Some(b'\n')) => (2, !is_kept),
                // The grammar ends a macro's text at a comment.
                (b'/', Some(b'*')) => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), is_directive),
                (b'/', Some(b'/')) => (rest.find('\n').unwrap_or(rest.len()), false),
                _ => {
                    let length = token_length(rest);
                    let is_code = is_kept && !is_directive;
                    let decoration = is_code.then(|| self.decoration(length, line_start)).flatten();
                    if let Some(length) = decoration {
                        self.hidden.push(Hidden::Code(self.at..self.at + length));
                    } else if is_code
                        && self.nesting.function.is_none()
                        && self.nesting.is_between_statements()
                    {
                        self.blank_decorations();
                    }
                    if is_code && decoration.is_none() && !matches!(&rest[..length], "const" | "override") {
                        self.nesting.pass(byte);
                    }
                    (decoration.unwrap_or(length), !is_kept || decoration.is_some())
                }
            };
            if is_blanked {
                self.out[self.at..self.at + length].fill(b' ');
            }
            self.at += length;
        }
    }

    /// Says whether the parser should see it.
    fn directive(&mut self, name: &str, rest: &str) -> bool {
        match name {
            "if" | "ifdef" | "ifndef" => {
                let is_never = name == "if"
                    && rest
                        .lines()
                        .next()
                        .is_some_and(|test| test.split('/').next().map(str::trim) == Some("0"));
                self.conditions.push(Condition { before: self.nesting, is_never });
                self.dropping_from = self.dropping_from.or(is_never.then_some(self.conditions.len()));
            }
            "else" | "elif" | "elifdef" | "elifndef" => {
                let depth = self.conditions.len();
                let Some(condition) = self.conditions.last_mut() else { return false };
                let ends_cleanly =
                    self.nesting.is_between_statements() || self.nesting.last == condition.before.last;
                if std::mem::take(&mut condition.is_never) {
                    self.dropping_from = self.dropping_from.filter(|&from| from != depth);
                } else if self.nesting.braces != condition.before.braces || !ends_cleanly {
                    self.dropping_from = self.dropping_from.or(Some(depth));
                }
            }
            "endif" => {
                self.dropping_from = self.dropping_from.filter(|&from| from != self.conditions.len());
                self.conditions.pop();
            }
            _ => {}
        }
        let has_place = self.nesting.is_between_statements() || self.nesting.last == b')';
        name == "include" || (name == "define" && has_place && split_word(rest).1.starts_with('('))
    }

    /// The length of the decoration that starts with the token here, if one does.
    fn decoration(&self, length: usize, line_start: usize) -> Option<usize> {
        let (word, after) = self.text[self.at..].split_at(length);
        if length < 3 || !word.starts_with(|first: char| first == '_' || first.is_ascii_uppercase()) {
            return None;
        }
        let with_arguments = || {
            let closing = after.bytes().take(MAX_ARGUMENT_BYTES).position(|byte| byte == b')');
            match closing.filter(|_| after.starts_with('(')) {
                Some(end) => (!after[1..end].contains('(')).then_some(length + end + 1),
                None => Some(length),
            }
        };
        if word.contains(|c: char| c.is_ascii_lowercase()) {
            return ANNOTATIONS.contains(&word).then(with_arguments)?;
        }
        if self.nesting.function.is_some() {
            return None;
        }
        let before = self.text[line_start..self.at].trim_end();
        let (next_word, after_next) = split_word(after.trim_start());
        let after_next = after_next.trim_start();
        let trails_declarator = (self.nesting.last == b')' && (!before.is_empty() || word.contains("LOCK")))
            || word.ends_with("GUARDED_BY");
        // A word alone on its line may also be the result type of a function on the next.
        let stands_alone = before.is_empty()
            && skip_spaces(after).starts_with('\n')
            && self.nesting.is_between_statements()
            && !after_next.starts_with('(')
            && !after.trim_start().starts_with('*');
        let exports =
            ["_API", "_EXPORT", "_EXTERN"].iter().any(|end| word.ends_with(end)) && !next_word.is_empty();
        let names_class = (before.ends_with("class") || before.ends_with("struct"))
            && !matches!(next_word, "" | "final")
            && (after_next.starts_with(['{', ':']) || after_next.starts_with("final"));
        (trails_declarator || stands_alone || exports || names_class).then(with_arguments)?
    }
}

/// A word, a number, a literal up to its quote or the end of its line, or one other byte.
pub fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if bytes[0].is_ascii_digit() {
        // In `1'000`, the apostrophe opens no literal.
        return bytes.iter().position(|&byte| !is_word_byte(byte) && byte != b'\'').unwrap_or(bytes.len());
    }
    let quote @ (b'"' | b'\'') = bytes[0] else { return split_word(text).0.len().max(1) };
    let mut is_escaped = true;
    let end = bytes.iter().position(|&byte| {
        let ends = !is_escaped && (byte == quote || byte == b'\n');
        is_escaped = !is_escaped && byte == b'\\';
        ends
    });
    end.map_or(bytes.len(), |end| end + usize::from(bytes[end] == quote))
}
