//! Splits a file into the units that are ranked, and counts the terms of each.

use super::terms::{Kind, Term, Tokenizer, each_phrase, pair};
use crate::extract::{Facts, Scope, Symbol, SymbolId};
use crate::graph::Snapshot;
use crate::languages::test_conventions::{is_inline_test, is_test_support};
use crate::link::Source;
use crate::model::{FileClass, FileId, NodeRef, NodeType, SymbolKey, path};

/// What is defined in a function of up to this many lines counts as part of it.
const MAX_WHOLE_FUNCTION_LINES: u32 = 150;
/// A longer line is generated code or data.
const MAX_LINE_BYTES: usize = 2000;
/// Translations, drawings, tables and lock files have many words and explain no code.
const BULK_EXTENSIONS: [&str; 12] =
    ["po", "pot", "xlf", "svg", "map", "lock", "sum", "csv", "tsv", "snap", "log", "dat"];

/// Where a unit has a term, and how often its body does.
#[derive(Clone, Copy, Default)]
pub struct Occurrence(pub u8);

impl Occurrence {
    pub const NAME: u8 = 0x80;
    /// In the name of a container, or for a file in its path.
    pub const CONTAINER: u8 = 0x40;
    pub const SUMMARY: u8 = 0x20;
    const MAX_COUNT: u8 = 0x1f;

    pub fn is_in(self, field: u8) -> bool {
        self.0 & field != 0
    }

    pub fn count(self) -> u8 {
        self.0 & Self::MAX_COUNT
    }

    fn join(self, other: Self) -> Self {
        Self((self.0 | other.0) & !Self::MAX_COUNT | (self.count() + other.count()).min(Self::MAX_COUNT))
    }
}

/// Tests, samples and documents repeat the words of the code that they are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Code,
    Aside,
    Test,
}

impl Standing {
    pub fn of(source: &Source) -> Self {
        if is_test_support(source) {
            Self::Test
        } else if source.class.is_program() && !FileClass::is_sample(&source.path) {
            Self::Code
        } else {
            Self::Aside
        }
    }
}

/// Names a unit without a look at its file's facts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct UnitRef {
    pub file: FileId,
    pub scope: Scope,
}

impl UnitRef {
    pub fn node(self, graph: &Snapshot) -> NodeRef {
        NodeRef { file: self.file, symbol: graph.entry(self.file).source.facts.scope_key(self.scope) }
    }
}

/// A definition with the lines that no definition inside it takes, or a file with the lines left.
#[derive(Clone, Copy)]
pub struct Unit {
    pub scope: Scope,
    /// How many terms its lines have.
    pub length: u32,
    /// How many of its lines call or assign, up to 255.
    pub statements: u8,
    /// How many terms its name has.
    pub name_length: u8,
    pub is_function: bool,
    pub standing: Standing,
}

pub struct FileTerms {
    /// The file's own unit is the first.
    pub units: Vec<Unit>,
    /// Each term of each unit once, with the unit's place in `units`.
    pub postings: Vec<(Term, u32, Occurrence)>,
}

pub fn has_searchable_text(source: &Source) -> bool {
    source.facts.file().source_hash != 0 && !path::has_extension(&source.path, &BULK_EXTENSIONS)
}

/// Whether the symbol is a unit. Any other counts as part of what is around it.
pub fn owns_lines(facts: &Facts, symbol: &Symbol) -> bool {
    let mut around = std::iter::successors(symbol.parent, |&id| facts.symbol(id).parent);
    if symbol.is_variable() {
        return around.all(|id| facts.symbol(id).node_type == NodeType::Module);
    }
    !around.any(|id| {
        let outer = facts.symbol(id);
        outer.node_type == NodeType::Function
            && outer.lines[1].saturating_sub(outer.lines[0]) < MAX_WHOLE_FUNCTION_LINES
    })
}

fn is_comment(line: &str) -> bool {
    ["//", "/*", "* ", "*/", "# ", ">>>"].iter().any(|mark| line.trim_start().starts_with(mark))
        || line.trim() == "*"
}

/// Whether the line looks as if it calls or assigns, as prose seldom does.
pub fn is_statement(line: &str) -> bool {
    line.contains(['(', '=']) && !is_comment(line)
}

/// The unit of each line. A comment belongs to the definition under it.
pub fn line_owners(facts: &Facts, lines: &[&str]) -> Vec<Scope> {
    let is_comment =
        |line: &str| ["//", "/*", "*", "# "].iter().any(|mark| line.trim_start().starts_with(mark));
    let mut owners = vec![None; lines.len()];
    for (id, symbol) in (0..).map(SymbolId::new).zip(facts.symbols()) {
        let last = (symbol.lines[1] as usize).min(lines.len());
        let mut first = (symbol.lines[0] as usize).saturating_sub(1);
        if first >= last || !owns_lines(facts, symbol) {
            continue;
        }
        let around = owners[first];
        while first > 0 && owners[first - 1] == around && is_comment(lines[first - 1]) {
            first -= 1;
        }
        owners[first..last].fill(Some(id));
    }
    owners
}

/// `text` is the file's text with its secrets masked, or empty.
pub fn file_terms(graph: &Snapshot, file: FileId, text: &str, tokenizer: &mut Tokenizer) -> FileTerms {
    let mut terms = FileTerms { units: Vec::new(), postings: Vec::new() };
    let unit_of_symbol = terms.add_headings(graph, file, tokenizer);
    let lines: Vec<_> = text.lines().collect();
    for (line, owner) in lines.iter().zip(line_owners(&graph.entry(file).source.facts, &lines)) {
        if line.len() <= MAX_LINE_BYTES {
            terms.add_line(owner.map_or(0, |id| unit_of_symbol[id.index()]), line, tokenizer);
        }
    }
    terms.postings.sort_unstable_by_key(|&(term, unit, _)| (term, unit));
    terms.postings.dedup_by(|next, kept| {
        let is_repeat = (next.0, next.1) == (kept.0, kept.1);
        if is_repeat {
            kept.2 = kept.2.join(next.2);
        }
        is_repeat
    });
    terms
}

impl FileTerms {
    /// Adds each unit with its names and summaries, and gives the unit of each symbol.
    fn add_headings(&mut self, graph: &Snapshot, file: FileId, tokenizer: &mut Tokenizer) -> Vec<u32> {
        let source = &*graph.entry(file).source;
        let (facts, standing) = (&source.facts, Standing::of(source));
        let blank =
            Unit { scope: None, length: 0, statements: 0, name_length: 0, is_function: false, standing };
        let module = path::module_parts(&source.path).pop().unwrap_or_default();
        let written = |symbol| graph.written_summary(NodeRef { file, symbol }).unwrap_or_default();
        self.units.push(blank);
        self.add_words(0, module, Occurrence::NAME, tokenizer);
        self.add_words(0, &source.path, Occurrence::CONTAINER, tokenizer);
        self.add_words(0, facts.text(facts.file().summary), Occurrence::SUMMARY, tokenizer);
        self.add_words(0, written(SymbolKey::FILE), Occurrence::SUMMARY, tokenizer);

        let mut unit_of_symbol = Vec::with_capacity(facts.symbols().len());
        for (id, symbol) in (0..).map(SymbolId::new).zip(facts.symbols()) {
            let mut unit = symbol.parent.map_or(0, |parent| unit_of_symbol[parent.index()]);
            if owns_lines(facts, symbol) {
                let [name, qualified_name] =
                    [symbol.name, symbol.qualified_name].map(|text| facts.text(text));
                let standing = if is_inline_test(source, symbol) { Standing::Test } else { standing };
                unit = self.units.len() as u32;
                let name_length = self.add_words(unit, name, Occurrence::NAME, tokenizer).min(255) as u8;
                let is_function = symbol.node_type == NodeType::Function;
                self.units.push(Unit { scope: Some(id), name_length, is_function, standing, ..blank });
                self.add_words(unit, facts.text(symbol.summary), Occurrence::SUMMARY, tokenizer);

                let containers = qualified_name.strip_suffix(name).unwrap_or_default();
                self.add_words(unit, containers, Occurrence::CONTAINER, tokenizer);
                let container = path::name_parts(containers).pop();
                let in_full = format!("{}.{name}", container.unwrap_or(module));
                self.postings.push((Kind::Name.term(name), unit, Occurrence(Occurrence::NAME)));
                self.postings.push((Kind::QualifiedName.term(&in_full), unit, Occurrence(Occurrence::NAME)));
                if let Some(container) = container {
                    self.postings.push((Kind::Name.term(container), unit, Occurrence(Occurrence::CONTAINER)));
                }
            }
            self.add_words(unit, written(symbol.key), Occurrence::SUMMARY, tokenizer);
            unit_of_symbol.push(unit);
        }
        unit_of_symbol
    }

    /// Gives the number of terms.
    fn add_words(&mut self, unit: u32, text: &str, field: u8, tokenizer: &mut Tokenizer) -> usize {
        let before = self.postings.len();
        tokenizer.each_term(text, |term| self.postings.push((term, unit, Occurrence(field))));
        self.postings.len() - before
    }

    fn add_line(&mut self, unit: u32, line: &str, tokenizer: &mut Tokenizer) {
        let (own, postings) = (&mut self.units[unit as usize], &mut self.postings);
        // Pairs and phrases take much room, so only the code itself has them.
        let is_code = own.standing == Standing::Code;
        own.statements = own.statements.saturating_add(is_statement(line).into());
        tokenizer.each_word(line, |word| {
            own.length += word.terms.len() as u32;
            postings.extend(word.terms.iter().map(|&term| (term, unit, Occurrence(1))));
            if is_code {
                postings.extend(word.parts().windows(2).map(|two| (pair(two[0], two[1]), 0, Occurrence(1))));
            }
        });
        if is_code && let Some(quote) = line.find(['"', '\'', '`']) {
            each_phrase(&line[quote..], |term| postings.push((term, unit, Occurrence(1))));
        }
    }
}
