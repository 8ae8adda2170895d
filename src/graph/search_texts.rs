//! Every node's name and summary in the form that searches compare, packed into a few long strings
//! that a substring search passes over at memory speed. A block is built when first searched.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;

use super::Snapshot;
use crate::extract::{Scope, SymbolId};
use crate::model::{FileId, NodeRef, path};

/// A change to a file has this many files' texts built again.
const BLOCK_FILES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct SearchTexts(Arc<Vec<Arc<OnceLock<TextBlock>>>>);

impl SearchTexts {
    pub(super) fn invalidate(&mut self, file: FileId) {
        let (blocks, block) = (Arc::make_mut(&mut self.0), file.index() / BLOCK_FILES);
        blocks.resize_with(blocks.len().max(block + 1), Arc::default);
        blocks[block] = Arc::default();
    }
}

#[derive(Default, PartialEq)]
pub struct TextBlock {
    /// For each node: its containers' names, its own, a line feed, its summary and a line feed.
    text: String,
    records: Vec<Record>,
}

/// Offsets into the text. A record starts where the one before it ends.
#[derive(PartialEq)]
struct Record {
    name: Range<u32>,
    end: u32,
    file: FileId,
    scope: Scope,
    /// See [`letters`].
    letters: u32,
}

#[derive(Clone, Copy)]
pub struct NodeText<'g> {
    pub file: FileId,
    pub scope: Scope,
    /// Both names are squashed. A file's qualified name is its path.
    pub name: &'g str,
    pub qualified_name: &'g str,
    /// In lower case.
    pub summary: &'g str,
}

impl NodeText<'_> {
    pub fn node(&self, graph: &Snapshot) -> NodeRef {
        NodeRef { file: self.file, symbol: graph.entry(self.file).source.facts.scope_key(self.scope) }
    }
}

impl TextBlock {
    fn new(graph: &Snapshot, block: usize) -> Self {
        let (mut text, mut records) = (String::new(), Vec::new());
        for file in (block * BLOCK_FILES..).take(BLOCK_FILES).map(|id| FileId(id as u32)) {
            let Some(entry) = graph.get(file) else { continue };
            let (path, facts) = (&*entry.source.path, &entry.source.facts);
            let symbols = facts
                .symbols()
                .iter()
                .map(|symbol| (facts.text(symbol.qualified_name), facts.text(symbol.name), symbol.summary));
            let texts = std::iter::once((path, path::file_name(path), facts.file().summary)).chain(symbols);
            let scopes = std::iter::once(None).chain((0..).map(|index| Some(SymbolId::new(index))));
            for (scope, (node, (qualified_name, name, summary))) in scopes.zip(entry.nodes(file).zip(texts)) {
                push_squashed(&mut text, &qualified_name[..qualified_name.len() - name.len()]);
                let name_start = text.len() as u32;
                push_squashed(&mut text, name);
                let (name, letters) = (name_start..text.len() as u32, letters(&text[name_start as usize..]));
                text.push('\n');
                push_lower(&mut text, graph.written_summary(node).unwrap_or(facts.text(summary)));
                text.push('\n');
                records.push(Record { name, end: text.len() as u32, file, scope, letters });
            }
        }
        text.shrink_to_fit();
        records.shrink_to_fit();
        Self { text, records }
    }

    /// The positions of the files, or else the symbols, whose names may be within `slips` of `name`.
    pub fn resembling(&self, name: &str, slips: usize, of_files: bool) -> impl Iterator<Item = usize> {
        let (length, wanted) = (name.len(), letters(name));
        let resembles = move |Record { name, letters, scope, .. }: &Record| {
            // A file's name may be wanted without its extension.
            let is_as_long = of_files
                || name.len().abs_diff(length) <= slips && (letters & !wanted).count_ones() as usize <= slips;
            scope.is_none() == of_files && is_as_long && (wanted & !letters).count_ones() as usize <= slips
        };
        self.records.iter().enumerate().filter(move |(_, record)| resembles(record)).map(|(index, _)| index)
    }

    pub fn node(&self, index: usize) -> NodeText<'_> {
        let Record { name, end, file, scope, .. } = &self.records[index];
        let start = if index == 0 { 0 } else { self.records[index - 1].end };
        let text = |start: u32, end: u32| &self.text[start as usize..end as usize];
        NodeText {
            file: *file,
            scope: *scope,
            name: text(name.start, name.end),
            qualified_name: text(start, name.end),
            summary: text(name.end + 1, end - 1),
        }
    }

    /// The text of the file that the node at `index` is in.
    pub fn file_of(&self, index: usize) -> NodeText<'_> {
        self.node(index - self.records[index].scope.map_or(0, |id| id.index() + 1))
    }

    /// The positions of the nodes whose texts hold what `finder` seeks, ascending.
    pub fn containing<'a>(&'a self, finder: &'a Finder) -> impl Iterator<Item = usize> + 'a {
        let mut searched = 0;
        std::iter::from_fn(move || {
            let found = searched + finder.find(&self.text.as_bytes()[searched..])?;
            let index = self.records.partition_point(|record| record.end as usize <= found);
            searched = self.records.get(index)?.end as usize;
            Some(index)
        })
    }
}

impl Snapshot {
    pub fn text_block_count(&self) -> usize {
        self.search_texts.0.len()
    }

    pub fn text_block(&self, block: usize) -> &TextBlock {
        self.search_texts.0[block].get_or_init(|| TextBlock::new(self, block))
    }

    pub(super) fn has_true_search_texts(&self) -> bool {
        let mut blocks = self.search_texts.0.iter().enumerate();
        blocks.all(|(block, built)| built.get().is_none_or(|built| *built == TextBlock::new(self, block)))
    }
}

/// `text` in lower case and without word breaks, so that `get_user` is `getUser`.
pub fn squash(text: &str) -> String {
    let mut squashed = String::new();
    push_squashed(&mut squashed, text);
    squashed
}

/// A bit for each kind of ASCII character in `name`. A slip adds or drops at most one.
fn letters(name: &str) -> u32 {
    name.bytes().filter(u8::is_ascii).fold(0, |letters, byte| letters | 1 << (byte % 32))
}

fn push_squashed(buffer: &mut String, text: &str) {
    for word in text.split(['_', '-', ' ']) {
        push_lower(buffer, word);
    }
}

fn push_lower(buffer: &mut String, text: &str) {
    if text.is_ascii() {
        let start = buffer.len();
        buffer.push_str(text);
        buffer[start..].make_ascii_lowercase();
    } else {
        buffer.extend(text.chars().flat_map(char::to_lowercase));
    }
}
