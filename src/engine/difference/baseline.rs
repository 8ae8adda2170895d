//! The paths at which the project differs from one git tree, kept up to date path by path.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::extract::{Facts, decode, is_binary};
use crate::git::{ObjectId, TreeFile, WorkTree};
use crate::graph::{Clock, Snapshot};
use crate::index::Content;
use crate::model::path;
use crate::scan::Scope;
use crate::system::stamp::Stamp;

/// Past this many blobs in one update, loading git's index costs less than reading more.
const BLOBS_WORTH_READING: usize = 256;
/// A larger blob is not unpacked merely to learn that it is binary.
const MAX_SNIFFED_BYTES: u64 = 1 << 20;
const SNIFF_LENGTH: u64 = 8000;

/// What a tree holds at each of some paths.
pub type TreeFiles = BTreeMap<String, Option<TreeFile>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Same,
    Added,
    Modified,
    Removed,
    /// The tree has it, and the graph leaves it out: it is excluded, binary or a link.
    Unindexed,
    /// A sparse checkout leaves it out.
    LeftOut,
}

/// Whether a state holds until the graph or the tree changes at its path.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Validity {
    Lasting,
    /// It rests on something that leaves no trace in the journal, so each update looks again.
    Passing,
}

/// The part of the project that one repository's tree answers for.
#[derive(Clone, PartialEq, Eq)]
pub struct Extent {
    pub mount: String,
    /// The submodules in it that are compared with trees of their own.
    pub submodules: Vec<String>,
}

impl Extent {
    pub fn contains(&self, file: &str) -> bool {
        path::is_within(file, &self.mount)
            && !self.submodules.iter().any(|folder| path::is_within(file, folder))
    }
}

#[derive(Clone)]
pub struct Baseline {
    pub tree: ObjectId,
    pub extent: Extent,
    pub clock: Clock,
    /// The added, modified and removed files, with the tree's version of each.
    pub changed: BTreeMap<String, (State, Option<TreeFile>)>,
    pub unindexed: Arc<BTreeMap<String, TreeFile>>,
    pub left_out: Arc<BTreeMap<String, TreeFile>>,
    passing: TreeFiles,
    /// The index that `left_out` was read from.
    index_stamp: Stamp,
}

/// All that the state of a path depends on, but for the tree.
pub struct Judge<'a> {
    pub root: &'a Path,
    pub graph: &'a Snapshot,
    pub scope: &'a Scope,
    pub work_tree: WorkTree<'a>,
    pub stores: &'a mut BTreeMap<String, bool>,
    pub blobs_read: usize,
}

impl Baseline {
    /// Compares every file. Gives how many paths that took.
    pub fn new(tree: ObjectId, extent: &Extent, judge: &mut Judge) -> Result<(Self, usize)> {
        let mut paths = TreeFiles::new();
        let (graph, mut matched) = (judge.graph, FxHashSet::default());
        judge.work_tree.git.compare_trees(None, tree, |path, base| match graph.by_path().get(path) {
            Some(&file) if base.is_some_and(|base| is_blob(&graph.entry(file).source.facts, base)) => {
                matched.insert(file);
            }
            _ => {
                paths.insert(path.to_owned(), base);
            }
        })?;
        let unmatched = graph.files_in(&extent.mount).filter(|file| !matched.contains(file));
        for file in unmatched.map(|file| graph.path(file)).filter(|file| extent.contains(file)) {
            paths.entry(file.to_owned()).or_insert(None);
        }
        let mut baseline = Self {
            tree,
            extent: extent.clone(),
            clock: graph.header.clock,
            changed: BTreeMap::new(),
            unindexed: Arc::default(),
            left_out: Arc::default(),
            passing: TreeFiles::new(),
            index_stamp: judge.work_tree.index_stamp,
        };
        let compared = baseline.revise(paths, judge)?;
        Ok((baseline, compared + matched.len()))
    }

    /// Moves on to `tree` and to the judge's graph, which differs from the last one only at
    /// `edited`. Gives how many paths that took.
    pub fn update(&mut self, tree: ObjectId, edited: Vec<String>, judge: &mut Judge) -> Result<usize> {
        let git = judge.work_tree.git;
        let mut paths = std::mem::take(&mut self.passing);
        if !std::mem::replace(&mut self.index_stamp, judge.work_tree.index_stamp)
            .vouches_for(self.index_stamp)
        {
            paths.extend(self.left_out.iter().map(|(path, &base)| (path.clone(), Some(base))));
        }
        if tree != self.tree {
            git.compare_trees(Some(self.tree), tree, |path, base| {
                paths.insert(path.to_owned(), base);
            })?;
        }
        for path in edited.into_iter().filter(|file| self.extent.contains(file)) {
            if let Entry::Vacant(entry) = paths.entry(path) {
                let base = match self.changed.get(entry.key()) {
                    Some(&(_, base)) => base,
                    None => git.file_in(tree, entry.key())?,
                };
                entry.insert(base);
            }
        }
        (self.tree, self.clock) = (tree, judge.graph.header.clock);
        self.revise(paths, judge)
    }

    fn revise(&mut self, paths: TreeFiles, judge: &mut Judge) -> Result<usize> {
        let count = paths.len();
        for (path, base) in paths {
            let was_removed = self.changed.remove(&path) == Some((State::Removed, base));
            let (state, validity) = judge.judge(&path, base, was_removed)?;
            if validity == Validity::Passing {
                self.passing.insert(path.clone(), base);
            }
            set(&mut self.unindexed, &path, base.filter(|_| state == State::Unindexed));
            set(&mut self.left_out, &path, base.filter(|_| state == State::LeftOut));
            if matches!(state, State::Added | State::Modified | State::Removed) {
                self.changed.insert(path, (state, base));
            }
        }
        Ok(count)
    }
}

/// Copies a shared map only if it changes.
fn set(map: &mut Arc<BTreeMap<String, TreeFile>>, path: &str, value: Option<TreeFile>) {
    if map.get(path) == value.as_ref() {
        return;
    }
    match value {
        Some(value) => Arc::make_mut(map).insert(path.to_owned(), value),
        None => Arc::make_mut(map).remove(path),
    };
}

fn is_blob(facts: &Facts, base: TreeFile) -> bool {
    base.is_regular()
        && base.id.as_bytes().starts_with(&facts.file().blob_id)
        && facts.file().source_hash != 0
}

impl Judge<'_> {
    fn judge(&mut self, path: &str, base: Option<TreeFile>, was_removed: bool) -> Result<(State, Validity)> {
        match (self.graph.at_path(path), base) {
            (Some(entry), Some(base)) if base.is_regular() => self.compare(path, &entry.source.facts, base),
            (Some(_), _) => Ok((State::Added, Validity::Lasting)),
            (None, Some(base)) => self.explain_absence(path, base, was_removed),
            (None, None) => Ok((State::Same, Validity::Lasting)),
        }
    }

    /// Judges a file that both sides have. Line ends and encoding are no change.
    fn compare(&mut self, path: &str, facts: &Facts, base: TreeFile) -> Result<(State, Validity)> {
        let (git, same) = (self.work_tree.git, (State::Same, Validity::Lasting));
        if is_blob(facts, base) {
            return Ok(same);
        }
        if facts.file().source_hash == 0 {
            // The graph knows nothing of a file that we do not read, nor learns of its changes.
            let is_same = self.work_tree.holds(path, base.id)?;
            return Ok((if is_same { State::Same } else { State::Modified }, Validity::Passing));
        }
        self.blobs_read += 1;
        let is_recorded = || {
            let metadata = self.work_tree.metadata(path)?;
            Some(self.work_tree.recorded_blob(path, &metadata)? == base.id)
        };
        if self.blobs_read > BLOBS_WORTH_READING
            && is_recorded() == Some(true)
            && self.is_on_disk(path, facts)
        {
            return Ok(same);
        }
        if has_text(facts, &git.blob(base.id)?) {
            return Ok(same);
        }
        if !git.is_filtered(path) {
            return Ok((State::Modified, Validity::Lasting));
        }
        let is_same = self.work_tree.holds(path, base.id)? && self.is_on_disk(path, facts);
        Ok(if is_same { same } else { (State::Modified, Validity::Passing) })
    }

    /// What git says of the disk holds for the graph only while the two agree.
    fn is_on_disk(&self, path: &str, facts: &Facts) -> bool {
        matches!(Content::load(self.root, path), Ok((Content::Text(bytes), _)) if has_text(facts, &bytes))
    }

    fn is_in_store(&mut self, file: &str) -> bool {
        Scope::vendor_folders(file).any(|folder| {
            *self
                .stores
                .entry(folder.to_owned())
                .or_insert_with(|| self.scope.is_dependency_store(self.root, folder))
        })
    }

    /// Judges a file that only the tree has.
    fn explain_absence(
        &mut self,
        path: &str,
        base: TreeFile,
        was_removed: bool,
    ) -> Result<(State, Validity)> {
        if path.contains(char::REPLACEMENT_CHARACTER) && self.work_tree.metadata(path).is_none() {
            // Its name is not UTF-8, which the scanner lists as a problem.
            return Ok((State::Same, Validity::Lasting));
        }
        if !base.is_regular() || self.scope.excludes_by_name(path) || self.is_in_store(path) {
            return Ok((State::Unindexed, Validity::Lasting));
        }
        let git = self.work_tree.git;
        let was_binary = || git.checked_out(base.id, SNIFF_LENGTH).map(|start| is_binary(&start));
        let is_there = self.work_tree.metadata(path).is_some_and(|metadata| metadata.is_file());
        if !is_there && self.work_tree.is_left_out(path) {
            return Ok((State::LeftOut, Validity::Lasting));
        }
        if is_there || self.scope.exclusion(self.root, path).is_some() {
            // A file that was text counts as removed as soon as it is deleted.
            let is_small = git.blob_size(base.id).is_ok_and(|size| size <= MAX_SNIFFED_BYTES);
            let is_lasting = is_small && was_binary().unwrap_or(false);
            return Ok((State::Unindexed, if is_lasting { Validity::Lasting } else { Validity::Passing }));
        }
        if !was_removed && was_binary()? {
            return Ok((State::Unindexed, Validity::Lasting));
        }
        Ok((State::Removed, Validity::Passing))
    }
}

fn has_text(facts: &Facts, bytes: &[u8]) -> bool {
    xxh3_64(decode(bytes).as_bytes()) == facts.file().source_hash
}
