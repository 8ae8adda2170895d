//! Keeps the definitions after a typo, in every language that tree-sitter parses.
//!
//! Tree-sitter's own recovery may take the rest of a file for part of the faulty construct. So a
//! few small changes to the text are tried, such as closing a bracket or blanking a line, and the
//! file is read a second time from the best of them. Only the text decides, never the clock.

mod brackets;
mod edits;
mod strings;

use tree_sitter::{Language, Node, Tree};

use super::facts::{FileFacts, Tables, Version1Fingerprint};
use super::parse::{check_depth, edit_at, parse_afresh};
use super::{Builder, Facts, ParseCache};
use crate::model::{NodeType, Problem, ProblemKind};
pub use edits::Edit;

/// How often one file may be parsed again, and how much text that may come to.
const MAX_PARSES: usize = 20;
const MAX_PARSED_BYTES: usize = 2 << 20;

/// What it means when a grammar finds an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SyntaxErrors {
    AreFaults,
    /// Unexpanded macros make valid code look broken, so only an unclosed bracket is a fault.
    MayBeMacros,
}

/// How a file is read the second time.
pub(super) enum Repair {
    /// From a tree of the changed text with the offsets of the real one, and with what was changed.
    Tree(Tree, Problem),
    /// As its extractor sees fit, which has a parser of its own.
    ByExtractor,
}

pub fn syntax_problem(line: usize, outcome: &str) -> Problem {
    Problem::new(ProblemKind::SyntaxError, format!("syntax error at line {line}; {outcome}"))
}

impl Builder<'_> {
    /// Has the file read a second time, and says whether this is that time. The better reading is
    /// kept, with the fingerprints of the first.
    pub fn is_second_reading(&mut self) -> bool {
        self.found_repair = Some(Repair::ByExtractor);
        self.given_repair.is_some()
    }

    /// Parses `text`, which has the offsets of the source, into a tree that a walker can descend.
    pub fn parse(
        &mut self,
        cache: &mut ParseCache,
        grammar: &Language,
        text: &str,
        errors: SyntaxErrors,
    ) -> Result<Tree, Problem> {
        if let Some(Repair::Tree(tree, problem)) = self.given_repair.take() {
            self.report(problem);
            return Ok(tree);
        }
        let tree = cache.parse(grammar, text)?;
        check_depth(&tree)?;
        if let Some(error) = first_error(&tree) {
            self.found_repair = find_repair(grammar, text, &tree, errors);
            if errors == SyntaxErrors::AreFaults {
                let outcome = "definitions and uses from there on may be missing";
                self.report(syntax_problem(error.start_position().row + 1, outcome));
            }
        }
        Ok(tree)
    }
}

struct Attempt {
    text: String,
    tree: Tree,
    /// How many lines its errors span.
    damage: usize,
}

fn find_repair(grammar: &Language, text: &str, tree: &Tree, errors: SyntaxErrors) -> Option<Repair> {
    let mut parses_left = MAX_PARSES.min(MAX_PARSED_BYTES / text.len().max(1));
    if parses_left == 0 || errors == SyntaxErrors::MayBeMacros && !brackets::may_be_unclosed(text) {
        return None;
    }
    let mut current = Attempt { text: text.to_owned(), tree: tree.clone(), damage: damage(tree) };
    let (mut applied, mut undoings) = (Vec::new(), Vec::new());
    while current.damage > 0 && parses_left > 0 {
        let mut best: Option<(Edit, Attempt)> = None;
        for edit in edits::candidates(&current.text, &current.tree, errors).into_iter().take(parses_left) {
            parses_left -= 1;
            let text = edit.apply(&current.text);
            let Some(tree) = parse_afresh(grammar, &text) else { continue };
            let attempt = Attempt { damage: damage(&tree), text, tree };
            let is_cheaper = |(leader, led): &(Edit, Attempt)| {
                attempt.damage + edit.skipped_lines < led.damage + leader.skipped_lines
            };
            let is_whole = attempt.damage == 0;
            if is_whole || attempt.damage < current.damage && best.as_ref().is_none_or(is_cheaper) {
                best = Some((edit, attempt));
            }
            if is_whole {
                break;
            }
        }
        let Some((edit, attempt)) = best else { break };
        if edit.range.is_empty() {
            let (start, end) = (edit.range.start, edit.range.start + edit.replacement.len());
            undoings.push(edit_at(attempt.text.as_bytes(), current.text.as_bytes(), start, end, start));
        }
        applied.push(edit);
        current = attempt;
    }
    let problem = describe_edits(&applied, current.damage > 0 && errors == SyntaxErrors::AreFaults)?;
    for undoing in undoings.iter().rev() {
        current.tree.edit(undoing);
    }
    check_depth(&current.tree).ok()?;
    Some(Repair::Tree(current.tree, problem))
}

/// What to tell the user of the edits that a file was read with.
pub fn describe_edits(edits: &[Edit], has_errors_left: bool) -> Option<Problem> {
    let mut outcomes: Vec<_> = edits.iter().map(Edit::to_string).collect();
    if has_errors_left {
        outcomes.push("more errors follow, so definitions and uses may be missing".to_owned());
    }
    Some(syntax_problem(edits.first()?.line, &outcomes.join("; ")))
}

/// The innermost error or missing token that comes first.
fn first_error(tree: &Tree) -> Option<Node<'_>> {
    let mut node = Some(tree.root_node()).filter(Node::has_error)?;
    let mut cursor = node.walk();
    while let Some(child) = node.children(&mut cursor).find(Node::has_error) {
        node = child;
    }
    Some(node)
}

fn damage(tree: &Tree) -> usize {
    let (mut lines, mut faulty) = (0, vec![tree.root_node()]);
    let mut cursor = tree.walk();
    while let Some(node) = faulty.pop() {
        let before = faulty.len();
        if !node.is_error() {
            faulty.extend(node.children(&mut cursor).filter(Node::has_error));
        }
        if node.has_error() && faulty.len() == before {
            // A missing token that the grammar hides shows only as an error in the node around it.
            lines +=
                1 + if node.is_error() { node.end_position().row - node.start_position().row } else { 0 };
        }
    }
    lines
}

/// Those inside functions do not count, since a function that is left open takes in all later ones.
fn outer_definitions(facts: &Facts) -> usize {
    let is_in_function = |parent| facts.symbol(parent).node_type == NodeType::Function;
    facts.major_symbols().filter(|symbol| !symbol.parent.is_some_and(is_in_function)).count()
}

/// Chooses between the facts of a file as it is written and as it was repaired. A grammar may also
/// reject valid code, and then a repair would only lose what it skips.
pub(super) fn better_of(written: Facts, repaired: Facts) -> Facts {
    let finds_more = repaired.major_symbols().any(|symbol| written.find_symbol(symbol.key).is_none());
    let loses_nothing = repaired.references().count() >= written.references().count()
        && repaired.symbols().len() >= written.symbols().len();
    if !(finds_more || loses_nothing) || outer_definitions(&repaired) < outer_definitions(&written) {
        return written;
    }
    // Annotations may be bound to the fingerprints of what was found without a repair.
    let is_new = |fingerprint: &&Version1Fingerprint| written.fingerprint_of(fingerprint.of).is_none();
    let mut version1 = written.version1_fingerprints().to_vec();
    version1.extend(repaired.version1_fingerprints().iter().filter(is_new));
    version1.sort_unstable();
    let mut symbols = repaired.symbols().to_vec();
    for symbol in &mut symbols {
        symbol.fingerprint = written.fingerprint_of(symbol.key).unwrap_or(symbol.fingerprint);
    }
    let whole = &[FileFacts { fingerprint: written.file().fingerprint, ..*repaired.file() }];
    Tables { whole, symbols: &symbols, version1_fingerprints: &version1, ..(&repaired).into() }.into()
}
