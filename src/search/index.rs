//! The index of one snapshot, and how it is made from that of another.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHasher;

use super::block::{BLOCK_FILES, Block, Slot};
use super::terms::Tokenizer;
use super::units::{UnitRef, file_terms, has_searchable_text};
use crate::graph::{Clock, Snapshot};
use crate::link::Source;
use crate::model::FileId;
use crate::secrets::mask_source;

/// Copies share their blocks.
#[derive(Clone, Default)]
pub struct Index {
    pub(super) blocks: Vec<Arc<Block>>,
    /// The snapshot that it holds in full, if there is one.
    clock: Option<Clock>,
}

/// The latest index, which the next one is made from.
#[derive(Clone, Default)]
pub struct SharedIndex(Arc<Mutex<Index>>);

impl SharedIndex {
    /// The index of `graph`. If any block differs from the latest index, `run` gets that work.
    pub fn of(&self, graph: &Snapshot, run: impl FnOnce(Outdated)) -> Index {
        let mut index = self.0.lock();
        if index.clock != Some(graph.header.clock) {
            let mut versions = Vec::new();
            for (file, _) in graph.entries() {
                versions.resize(versions.len().max(file.index() + 1), None);
                versions[file.index()] = Some(version(graph, file));
            }
            versions.resize(versions.len().next_multiple_of(BLOCK_FILES), None);
            index.blocks.resize_with(versions.len() / BLOCK_FILES, Arc::default);
            let blocks = index.blocks.iter_mut().zip(versions.chunks(BLOCK_FILES)).enumerate();
            let blocks = blocks.filter(|(_, (block, versions))| !holds(block, versions));
            let blocks = blocks.map(|(number, (block, versions))| (number, block, versions)).collect();
            run(Outdated { graph, blocks });
            let mut blocks = index.blocks.iter().zip(versions.chunks(BLOCK_FILES));
            index.clock =
                blocks.all(|(block, versions)| holds(block, versions)).then_some(graph.header.clock);
        }
        index.clone()
    }
}

/// The blocks that differ from a snapshot, each with its number and the versions that it should hold.
pub struct Outdated<'a> {
    graph: &'a Snapshot,
    blocks: Vec<OutdatedBlock<'a>>,
}

type OutdatedBlock<'a> = (usize, &'a mut Arc<Block>, &'a [Option<u64>]);

impl Outdated<'_> {
    /// Whether the work is worth several threads.
    pub fn is_large(&self) -> bool {
        self.blocks.len() > 2
    }

    /// `read` gives a file's text, unless the file has changed again.
    pub fn update(self, read: impl Fn(&Source) -> Option<String> + Sync) {
        let (graph, at_once) = (self.graph, if self.is_large() { 1 } else { usize::MAX });
        let blocks = self.blocks.into_par_iter().with_min_len(at_once);
        blocks.for_each_init(Tokenizer::default, |tokenizer, (number, block, versions)| {
            let slots = versions.iter().enumerate().map(|(slot, &version)| {
                if version.is_none() {
                    return Slot::Empty;
                }
                if block.files.get(slot).is_some_and(|file| file.version == version) {
                    return Slot::Unchanged;
                }
                let file = file_id(number, slot);
                let source = &*graph.entry(file).source;
                let text = if has_searchable_text(source) { read(source) } else { Some(String::new()) };
                let masked = text.as_deref().and_then(|text| mask_source(&source.path, text));
                let terms = file_terms(graph, file, masked.as_deref().unwrap_or_default(), tokenizer);
                // Without a version, the next search tries to read the file again.
                Slot::New(version.filter(|_| text.is_some()), terms)
            });
            *block = Arc::new(block.with(slots));
        });
    }
}

impl Index {
    /// The units that have most of the words of `text`, each with how many it lacks, in no
    /// meaningful order. Spaces part the words, and one that is too common to index is not counted.
    pub fn with_most_words(&self, text: &str) -> Vec<(UnitRef, usize)> {
        let (mut words, mut tokenizer) = (Vec::new(), Tokenizer::default());
        for word in text.split_whitespace() {
            let mut terms = Vec::new();
            tokenizer.each_term(word, |term| terms.push(term));
            words.extend((!terms.is_empty()).then_some(terms));
        }
        let mut found = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            let mut units: Vec<_> = words.iter().flat_map(|terms| block.units_with_all(terms)).collect();
            units.sort_unstable();
            let most = units.chunk_by(|a, b| a == b).filter(|same| 2 * same.len() > words.len());
            found.extend(most.map(|same| (self.unit(number, same[0]), words.len() - same.len())));
        }
        found
    }

    pub(super) fn unit(&self, number: usize, unit: usize) -> UnitRef {
        let block = &self.blocks[number];
        UnitRef { file: file_id(number, block.file_of_unit[unit].into()), scope: block.units[unit].scope }
    }
}

pub fn file_id(block: usize, slot: usize) -> FileId {
    FileId((block * BLOCK_FILES + slot) as u32)
}

fn holds(block: &Block, versions: &[Option<u64>]) -> bool {
    let mut files = block.files.iter().zip(versions);
    block.files.len() == versions.len()
        && files.all(|(file, version)| file.version == *version && file.units.is_empty() == version.is_none())
}

/// A digest of the file's path, its content and what was written about it.
fn version(graph: &Snapshot, file: FileId) -> u64 {
    let (entry, mut hasher) = (graph.entry(file), FxHasher::default());
    (&entry.source.path, entry.source.content.0).hash(&mut hasher);
    if graph.overlay(file).is_some() {
        for node in entry.nodes(file) {
            graph.written_summary(node).hash(&mut hasher);
        }
    }
    hasher.finish()
}
