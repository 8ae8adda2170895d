//! The clock, and a bounded record of what each update changed.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Delta, FileEntry, Snapshot, node_id};
use crate::extract::{Facts, Symbol};
use crate::model::{EdgeType, FileId, NodeRef, SymbolKey, symmetric_difference};
use crate::system::progress::INLINE_FILES;

const MAX_ENTRIES: usize = 4096;
const MAX_BYTES: usize = 1 << 20;

/// The random `run` is that of the process which made the tick. A crash can lose the last
/// ticks and a rebuilt store starts over, but neither gives out a clock again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    pub run: u64,
    pub tick: u64,
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}:{}", self.run, self.tick)
    }
}

impl FromStr for Clock {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (run, tick) = text.split_once(':').ok_or(())?;
        Ok(Self { run: u64::from_str_radix(run, 16).map_err(drop)?, tick: tick.parse().map_err(drop)? })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangedFiles {
    pub added: Vec<String>,
    pub modified: Vec<String>,
    pub removed: Vec<String>,
}

impl ChangedFiles {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.added.iter().chain(&self.modified).chain(&self.removed)
    }

    pub fn note(&mut self, path: &str, existed: bool, exists: bool) {
        match (existed, exists) {
            (false, true) => self.added.push(path.into()),
            (true, true) => self.modified.push(path.into()),
            (true, false) => self.removed.push(path.into()),
            (false, false) => {}
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangedNodes {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub files: ChangedFiles,
    pub ids: ChangedNodes,
}

impl Update {
    /// What applying `delta` to `graph` will change.
    pub fn of(graph: &Snapshot, delta: &Delta) -> Self {
        let mut update = Self::default();
        for (file, new) in &delta.files {
            let [old, new] = [graph.get(*file), new.as_ref()].map(|entry| entry.map(|entry| &**entry));
            let Some(either) = old.or(new) else { continue };
            if old.map(|old| old.source.content) != new.map(|new| new.source.content) {
                update.files.note(&either.source.path, old.is_some(), new.is_some());
            }
            match (old, new) {
                (Some(old), Some(new)) => update.ids.compare(old, new),
                (None, _) => update.ids.added.extend(all_ids(either)),
                (_, None) => update.ids.removed.extend(all_ids(either)),
            }
        }
        let replaced: FxHashMap<_, _> = delta.files.iter().map(|(file, new)| (*file, new.as_ref())).collect();
        let files = delta.files.par_iter().with_min_len(INLINE_FILES);
        let relinked: FxHashSet<_> =
            files.flat_map_iter(|(file, new)| relinked(*file, [graph.get(*file), new.as_ref()])).collect();
        update.ids.changed.extend(relinked.into_iter().filter_map(|NodeRef { file, symbol }| {
            let source = &replaced.get(&file).copied().unwrap_or_else(|| graph.get(file))?.source;
            let found = source.facts.find_symbol(symbol).map(|id| source.facts.symbol(id));
            (found.is_some() || symbol == SymbolKey::FILE).then(|| node_id(source, found))
        }));
        update.files.removed.sort_unstable();
        update.ids.tidy();
        update
    }
}

/// The nodes at which an edge starts that only one version of the file owns. They are not always
/// its own: a `tested_by` edge starts at the file that is tested.
fn relinked(file: FileId, versions: [Option<&Arc<FileEntry>>; 2]) -> Vec<NodeRef> {
    let [old, new] = versions.map(|entry| {
        let mut edges = entry.map(|entry| entry.ua_edges(file)).unwrap_or_default();
        // These follow from the symbols, which are compared by themselves.
        edges.retain(|(_, target, edge_type)| {
            target.file != file || !matches!(edge_type, EdgeType::Contains | EdgeType::Exports)
        });
        edges.sort_unstable();
        edges
    });
    symmetric_difference(old.into_iter(), new.into_iter()).map(|(source, _, _)| source).collect()
}

/// The journal speaks of the nodes that `export` and `node` show.
fn exported_symbols(facts: &Facts) -> impl Iterator<Item = &Symbol> {
    facts.symbols().iter().filter(|symbol| symbol.node_type.is_in_ua())
}

fn all_ids(entry: &FileEntry) -> impl Iterator<Item = String> {
    let symbols = exported_symbols(&entry.source.facts).map(Some);
    std::iter::once(None).chain(symbols).map(|symbol| node_id(&entry.source, symbol))
}

impl ChangedNodes {
    /// Sorts the lists, and leaves each id in one of them, once.
    pub fn tidy(&mut self) {
        for list in [&mut self.added, &mut self.removed] {
            list.sort_unstable();
        }
        // A written node has given way to a parsed one of the same id, or the reverse.
        let replaced = self.added.extract_if(.., |id| self.removed.binary_search(id).is_ok());
        self.changed.extend(replaced);
        self.changed.retain(|id| self.added.binary_search(id).is_err());
        self.changed.sort_unstable();
        self.changed.dedup();
        self.removed.retain(|id| self.changed.binary_search(id).is_err());
    }

    /// Lists the nodes that came or went, or whose source or place changed.
    fn compare(&mut self, old: &FileEntry, new: &FileEntry) {
        if old.source.content != new.source.content {
            self.changed.push(node_id(&new.source, None));
        }
        let (before, after) = (&old.source.facts, &new.source.facts);
        let state = |symbol: &Symbol| (symbol.source_hash, symbol.lines, symbol.exported);
        for symbol in exported_symbols(after) {
            match before.find_symbol(symbol.key) {
                None => self.added.push(node_id(&new.source, Some(symbol))),
                Some(id) if state(before.symbol(id)) == state(symbol) => {}
                Some(_) => self.changed.push(node_id(&new.source, Some(symbol))),
            }
        }
        let gone = exported_symbols(before).filter(|symbol| after.find_symbol(symbol.key).is_none());
        self.removed.extend(gone.map(|symbol| node_id(&old.source, Some(symbol))));
    }
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub previous: Clock,
    pub clock: Clock,
    /// Compressed, since ids repeat their paths and most entries are never read.
    packed: Vec<u8>,
}

impl Entry {
    pub fn new(previous: Clock, clock: Clock, update: &Update) -> Self {
        let encoded = postcard::to_stdvec(update).expect("lists of strings always encode");
        Self { previous, clock, packed: lz4_flex::block::compress_prepend_size(&encoded)[..].into() }
    }

    pub fn update(&self) -> Update {
        let encoded = lz4_flex::block::decompress_size_prepended(&self.packed).expect("made by `new`");
        postcard::from_bytes(&encoded).expect("made by `new`")
    }
}

/// The latest updates, with no gap up to the present.
#[derive(Default)]
pub struct Journal {
    entries: VecDeque<Arc<Entry>>,
    bytes: usize,
}

impl Journal {
    /// Gives the ticks that it dropped to make room. The newest entry always stays.
    pub fn push(&mut self, entry: Arc<Entry>) -> Vec<u64> {
        self.bytes += entry.packed.len();
        self.entries.push_back(entry);
        let mut dropped = Vec::new();
        while self.entries.len() > 1
            && (self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES)
            && let Some(oldest) = self.entries.pop_front()
        {
            self.bytes -= oldest.packed.len();
            dropped.push(oldest.clock.tick);
        }
        dropped
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.entries.iter()
    }

    /// The updates from `since` to `now`. `None` if that clock is unknown or too old.
    pub fn after(&self, since: Clock, now: Clock) -> Option<impl Iterator<Item = &Arc<Entry>> + Clone> {
        let start = self.entries.partition_point(|entry| entry.previous.tick < since.tick);
        (self.entries.get(start).map_or(now, |entry| entry.previous) == since)
            .then(|| self.entries.range(start..))
    }

    /// The net effect of [`Self::after`]: a file that came and went is not in it.
    pub fn files_changed(&self, since: Clock, now: Clock) -> Option<ChangedFiles> {
        let mut presence = BTreeMap::new();
        for ChangedFiles { added, modified, removed } in
            self.after(since, now)?.map(|entry| entry.update().files)
        {
            for (paths, existed, exists) in
                [(added, false, true), (modified, true, true), (removed, true, false)]
            {
                for path in paths {
                    presence.entry(path).or_insert((existed, exists)).1 = exists;
                }
            }
        }
        let mut files = ChangedFiles::default();
        for (path, (existed, exists)) in presence {
            files.note(&path, existed, exists);
        }
        Some(files)
    }
}
