//! Git's index: which files are tracked, and what git last saw of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use git2::StatusOptions;

use super::{Git, ObjectId};
use crate::model::{path, symmetric_difference};
use crate::system::files;

/// The mode with which git records a submodule.
pub(super) const SUBMODULE_MODE: i32 = 0o160_000;

/// The files that git tracks below the root, sorted. A clone shares them.
#[derive(Clone, Default)]
pub struct Tracked {
    paths: Arc<[Box<str>]>,
    /// The commit that the index records for each submodule, checked out or not.
    pub submodules: Arc<BTreeMap<String, ObjectId>>,
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        (Arc::ptr_eq(&self.paths, &other.paths) || self.paths == other.paths)
            && self.submodules == other.submodules
    }
}

impl Tracked {
    /// All that a repository and its submodules track.
    pub(super) fn union(parts: &[&Self]) -> Self {
        if let [only] = parts {
            return Self::clone(only);
        }
        let mut paths: Vec<_> = parts.iter().flat_map(|part| part.paths.iter().cloned()).collect();
        paths.sort();
        let submodules = parts.iter().flat_map(|part| BTreeMap::clone(&part.submodules));
        Self { paths: paths.into(), submodules: Arc::new(submodules.collect()) }
    }

    /// The files below `folder`, among which a search is shorter.
    pub fn below(&self, folder: &str) -> TrackedFiles<'_> {
        TrackedFiles(&self.paths).below(folder)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(|path| &**path)
    }

    /// The paths that only one of the two has.
    pub fn changes<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        symmetric_difference(self.iter(), other.iter()).collect()
    }
}

#[derive(Clone, Copy)]
pub struct TrackedFiles<'a>(&'a [Box<str>]);

impl TrackedFiles<'_> {
    pub fn below(self, folder: &str) -> Self {
        let prefix = path::prefix(folder);
        let rest = &self.0[self.0.partition_point(|tracked| **tracked < *prefix)..];
        Self(&rest[..rest.partition_point(|tracked| tracked.starts_with(&prefix))])
    }

    pub fn contains(self, file: &str) -> bool {
        self.0.binary_search_by(|tracked| (**tracked).cmp(file)).is_ok()
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }
}

impl Git {
    pub fn index_file(&self) -> PathBuf {
        self.dirs.git_dir.join("index")
    }

    /// Reads the index afresh. `None` for a split or sparse one, which git2 cannot read.
    pub(super) fn index(&self) -> Option<git2::Index> {
        let open = || git2::Index::open_ext(&self.index_file(), self.repository.object_format()).ok();
        // The first try may have been cut short, as with HEAD.
        open().or_else(open)
    }

    /// The base of a split index, which is an ordinary index as of some earlier time.
    pub(super) fn shared_index(&self) -> Option<git2::Index> {
        let entries = self.dirs.git_dir.read_dir().ok()?.flatten();
        let bases = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"sharedindex."));
        let newest =
            bases.max_by_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok())?;
        git2::Index::open_ext(&newest.path(), self.repository.object_format()).ok()
    }

    /// The index's files, or where that cannot be read, HEAD's. The flag says that it was HEAD's.
    pub fn tracked(&self) -> Result<(Tracked, bool)> {
        // git2 reports this like a format that it lacks, but it may pass with the index unchanged.
        files::open_regular(&self.index_file())
            .context("cannot read git's index; check it with `git status`")?;
        let index = self.index();
        let (mut paths, mut submodules) = (Vec::<Box<str>>::new(), BTreeMap::new());
        let mut add = |path: String, submodule: Option<ObjectId>| {
            submodules.extend(submodule.map(|commit| (path.clone(), commit)));
            paths.push(path.into());
        };
        if let Some(index) = &index {
            for entry in index.iter() {
                if let Some(file) = str::from_utf8(&entry.path).ok().and_then(|file| self.in_project(file)) {
                    add(file, (entry.mode.cast_signed() == SUBMODULE_MODE).then_some(ObjectId(entry.id)));
                }
            }
        } else if let Ok(tree) = self.tree("HEAD") {
            // A treeless clone may lack subtrees; what can be read still counts.
            let _ = self.compare_trees(None, tree, |path, file| {
                add(path.into(), file.filter(|file| file.is_submodule()).map(|file| file.id));
            });
        }
        paths.sort_unstable();
        paths.dedup();
        Ok((Tracked { paths: paths.into(), submodules: submodules.into() }, index.is_none()))
    }

    /// The staged, unstaged and untracked files at `places`, or with none, anywhere.
    pub fn dirty_files<'a>(&self, places: impl Iterator<Item = &'a str>) -> Result<BTreeSet<String>> {
        let mut options = StatusOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).disable_pathspec_match(true);
        for place in places {
            options.pathspec(self.in_repository(place))?;
        }
        let mut files = BTreeSet::new();
        for entry in self.repository.statuses(Some(&mut options))?.iter() {
            files.extend(self.in_project(&String::from_utf8_lossy(entry.path_bytes())));
        }
        Ok(files)
    }
}
