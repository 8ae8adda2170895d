//! The graph as it was at a git revision, as an overlay on today's snapshot: an update
//! with the old files, which shares everything that they do not touch.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::freshness::ListedProblem;
use super::items::{Item, List};
use super::{BadRequest, Service};
use crate::engine::Difference;
use crate::extract::Facts;
use crate::graph::{ChangedFiles, Snapshot, Use};
use crate::link::{Catalog, Source};
use crate::model::{Edges, FileId, NodeRef, SymbolKey, path};
use crate::system::progress::Progress;

/// How many old files are held in memory at once.
const FILES_PER_ROUND: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Removed,
    Changed,
    Added,
}

#[derive(Serialize, Deserialize)]
pub struct Changed {
    #[serde(flatten)]
    pub item: Item,
    /// `None` for a node that the question named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

/// A changed file that git tracks and the graph leaves out.
#[derive(Serialize, Deserialize)]
pub struct Unindexed {
    pub path: String,
    pub change: Change,
}

impl Unindexed {
    pub fn list(ChangedFiles { added, modified, removed }: &ChangedFiles, limit: usize) -> List<Self> {
        let kinds = [(added, Change::Added), (modified, Change::Changed), (removed, Change::Removed)];
        let files =
            kinds.into_iter().flat_map(|(paths, change)| paths.iter().map(move |path| (path, change)));
        List::least(limit, files.collect(), |&file| file)
            .map(|(path, change)| Self { path: path.clone(), change })
    }
}

/// A node that is in both graphs has the same [`NodeRef`] in each.
pub struct Comparison {
    pub before: Snapshot,
    pub after: Snapshot,
    /// By place. A class or file counts only for a change outside its members.
    pub nodes: Vec<(NodeRef, Change)>,
    /// The files whose content or edges may differ.
    files: Vec<FileId>,
    difference: Difference,
    /// Today's files, for resolving what their edges do not tell.
    pub catalog: Catalog,
    /// Each added file with the removed one that it seems to be.
    pub moves: FxHashMap<FileId, FileId>,
}

impl Comparison {
    pub fn with(service: &Service, revision: &str) -> Result<Self> {
        let live = &*service.live;
        let mut engine = live.engine();
        let mut indexer = engine.indexer().clone();
        let mut graph = live.contents().graph.clone();
        drop(engine);
        let (after, catalog) = (graph.clone(), indexer.catalog().clone());
        let difference = Difference::since(live, &after, revision)
            .context(BadRequest(format!("cannot compare with `{}`", revision.trim_end_matches("..."))))?;

        let (mut old_files, mut edits) = (Vec::new(), Vec::new());
        for paths in difference.files.paths().collect::<Vec<_>>().chunks(FILES_PER_ROUND) {
            let blobs = paths.iter().map(|path| Ok((*path, difference.old_bytes(path)?)));
            let blobs = blobs.collect::<Result<Vec<_>>>()?;
            let read = |(path, bytes): (&String, Option<Vec<u8>>)| {
                let old = bytes.and_then(|bytes| indexer.source(path, &bytes));
                let edit = changes(&graph, path, old.as_deref());
                ((Arc::from(&**path), old), edit)
            };
            let round: Vec<_> = live.on_workers(|| blobs.into_par_iter().map(read).collect());
            for (old_file, edit) in round {
                old_files.push(old_file);
                edits.push(edit);
            }
        }
        let file_id = |graph: &Snapshot, path: &str| graph.by_path().get(path).copied();
        let present: Vec<_> = old_files.iter().map(|(path, _)| file_id(&graph, path)).collect();
        let context = graph.header.context.clone();
        let delta = live.on_workers(|| indexer.update(&graph, &old_files, context, &Progress::default()))?;
        graph.apply(&delta);

        let ids = old_files.iter().zip(present).map(|((path, _), id)| id.or_else(|| file_id(&graph, path)));
        let nodes = ids.zip(edits).filter_map(|(file, edit)| Some((file?, edit))).flat_map(|(file, edit)| {
            edit.into_iter().map(move |(symbol, change)| (NodeRef { file, symbol }, change))
        });
        let (mut nodes, before): (Vec<_>, _) = (nodes.collect(), graph.clone());
        nodes.sort_by_cached_key(|&(node, change)| {
            (if change == Change::Removed { &before } else { &after }.place(node), change)
        });
        let files = delta.files.iter().map(|(file, _)| *file).collect();
        let moves = moves([&before, &after], &nodes);
        Ok(Self { before, after, nodes, files, difference, catalog, moves })
    }

    /// The tracked files that changed and that the graph leaves out, such as lock files.
    pub fn unindexed(&self) -> Result<ChangedFiles> {
        self.difference.unindexed(&self.after)
    }

    /// The revision's version of a modified or removed file.
    pub fn old_bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.difference.old_bytes(path)
    }

    /// The older graph's version of a file, also one that has moved.
    pub fn former(&self, file: FileId) -> Option<FileId> {
        self.before.get(file).map(|_| file).or_else(|| self.moves.get(&file).copied())
    }

    /// The graph that holds what changed in this way.
    pub fn side(&self, change: Change) -> &Snapshot {
        if change == Change::Removed { &self.before } else { &self.after }
    }

    pub fn changed(&self) -> impl ExactSizeIterator<Item = Changed> {
        (self.nodes.iter())
            .map(|&(node, change)| Changed { item: Item::of(self.side(change), node), change: Some(change) })
    }

    /// What kept each changed file from being read in full.
    pub fn problems(&self) -> Vec<ListedProblem> {
        let mut files: Vec<_> = self.nodes.iter().filter_map(|(node, _)| self.after.get(node.file)).collect();
        files.dedup_by_key(|entry| &entry.source.path);
        let listed = |source: &Source| {
            Some(ListedProblem { path: source.path.to_string(), problem: source.facts.problem()? })
        };
        files.into_iter().filter_map(|entry| listed(&entry.source)).collect()
    }

    /// The uses that were added, or those that were removed.
    pub fn uses(&self, change: Change) -> impl Iterator<Item = Use<'_>> {
        let [with, without] =
            if change == Change::Removed { [&self.before, &self.after] } else { [&self.after, &self.before] };
        self.files.iter().flat_map(move |&file| {
            static NONE: LazyLock<Edges> = LazyLock::new(Edges::default);
            let [own, others] =
                [with, without].map(|graph| graph.get(file).map_or(&*NONE, |entry| &entry.edges));
            own.not_in(others).map(move |edge| Use::of(file, edge))
        })
    }
}

/// A file has moved if one that is gone had its text, or else its name, or else its definitions.
fn moves([before, after]: [&Snapshot; 2], nodes: &[(NodeRef, Change)]) -> FxHashMap<FileId, FileId> {
    let files = |wanted| nodes.iter().filter(move |(node, change)| node.is_file() && *change == wanted);
    let marks = |source: &Source| {
        let definitions = source.facts.symbols().iter().fold(0, |hash, symbol| hash ^ symbol.key.0);
        [source.facts.file().source_hash, FxBuildHasher.hash_one(path::file_name(&source.path)), definitions]
    };
    // A mark that several removed files share tells nothing.
    let mut removed = FxHashMap::default();
    for (node, _) in files(Change::Removed) {
        for mark in marks(&before.entry(node.file).source).into_iter().filter(|&mark| mark != 0) {
            removed.entry(mark).and_modify(|file| *file = None).or_insert(Some(node.file));
        }
    }
    let origin = |file| marks(&after.entry(file).source).iter().find_map(|mark| *removed.get(mark)?);
    files(Change::Added).filter_map(|(node, _)| Some((node.file, origin(node.file)?))).collect()
}

/// How one file's nodes differ from those of its old version. Only facts are compared, since the file
/// on disk may have changed again.
fn changes(graph: &Snapshot, path: &str, old: Option<&Source>) -> Vec<(SymbolKey, Change)> {
    let all = |source: &Source, change| {
        let symbols = source.facts.symbols().iter().map(|symbol| symbol.key);
        std::iter::once(SymbolKey::FILE).chain(symbols).map(|key| (key, change)).collect()
    };
    match (old, graph.at_path(path)) {
        (None, None) => Vec::new(),
        (None, Some(new)) => all(&new.source, Change::Added),
        (Some(old), None) => all(old, Change::Removed),
        (Some(old), Some(new)) => edited(&old.facts, &new.source.facts),
    }
}

fn edited(old: &Facts, new: &Facts) -> Vec<(SymbolKey, Change)> {
    let removed = old.symbols().iter().filter(|symbol| new.find_symbol(symbol.key).is_none());
    let removed = removed.map(|symbol| (symbol.key, Change::Removed, old.scope_key(symbol.parent)));
    let others = new.symbols().iter().filter_map(|symbol| {
        let change = match old.find_symbol(symbol.key) {
            None => Change::Added,
            Some(id) if old.symbol(id).source_hash != symbol.source_hash => Change::Changed,
            Some(_) => return None,
        };
        Some((symbol.key, change, new.scope_key(symbol.parent)))
    });
    let differing: Vec<_> = removed.chain(others).collect();
    let with_differing_member: FxHashSet<_> = differing.iter().map(|(_, _, container)| *container).collect();
    let own_lines = |facts: &Facts, key| {
        facts.find_symbol(key).map_or(facts.file().own_lines, |id| facts.symbol(id).own_lines)
    };
    let is_its_own = |(key, change): &(SymbolKey, Change)| {
        *change != Change::Changed
            || !with_differing_member.contains(key)
            || own_lines(old, *key) != own_lines(new, *key)
    };
    let symbols = differing.iter().map(|&(key, change, _)| (key, change));
    std::iter::once((SymbolKey::FILE, Change::Changed)).chain(symbols).filter(is_its_own).collect()
}
