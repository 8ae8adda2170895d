//! Knows which files belong to the project, and narrows hints down to files worth reading.
//!
//! Hints only say where to look. Metadata decides what is read, and content, in the engine,
//! decides what changed.

mod hints;
mod patterns;
mod scope;
mod vendor;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use hints::{Hint, Hints};
pub use scope::{Exclusion, RuleSources, Scope};
use walk::Found;

use crate::model::{Problem, path};
use crate::system::stamp::Stamp;

/// Gets each folder before it is listed, so that no write falls between listing and watching.
pub trait FolderWatch {
    fn watch(&mut self, folders: &[&str]);
    fn unwatch(&mut self, folders: &[&str]);
}

/// A scan outside a daemon watches nothing.
impl FolderWatch for () {
    fn watch(&mut self, _: &[&str]) {}
    fn unwatch(&mut self, _: &[&str]) {}
}

pub struct Scanner {
    root: PathBuf,
    pub scope: Scope,
    /// `None` for another repository or a store of dependencies, which is watched only in case it stops being one.
    folders: BTreeMap<Arc<str>, Option<scope::Folder>>,
    /// Every regular file in scope, binary ones too.
    files: BTreeMap<Arc<str>, Stamp>,
    /// Files with other names, writes through which send no event here.
    hard_linked: BTreeSet<Arc<str>>,
    /// Files that were not as stamped when they were read.
    doubted: Mutex<FxHashSet<Arc<str>>>,
    problems: BTreeMap<Arc<str>, Problem>,
    /// Files that may have changed, appeared or gone, until the engine has dealt with them.
    pub suspects: BTreeSet<Arc<str>>,
}

impl Scanner {
    pub fn new(root: PathBuf, scope: Scope) -> Self {
        Self {
            root,
            scope,
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            hard_linked: BTreeSet::new(),
            doubted: Mutex::default(),
            problems: BTreeMap::new(),
            suspects: BTreeSet::new(),
        }
    }

    /// After the first scan, takes the files of an earlier run, in path order. The suspects are then
    /// those that have gone, and those that `is_unchanged` does not vouch for.
    pub fn compare_with<'a, T>(
        &mut self,
        indexed: impl Iterator<Item = (&'a Arc<str>, T)>,
        is_unchanged: impl Fn(&str, Stamp, Option<T>) -> bool,
    ) {
        let (mut indexed, mut suspects) = (indexed.peekable(), Vec::new());
        let compare = |(path, stamp): (Arc<str>, Stamp)| {
            while let Some((gone, _)) = indexed.next_if(|(other, _)| **other < path) {
                suspects.push(gone.clone());
            }
            // One copy of each path is enough.
            let (path, known) = match indexed.next_if(|(other, _)| **other == path) {
                Some((path, known)) => (path.clone(), Some(known)),
                None => (path, None),
            };
            if !is_unchanged(&path, stamp, known) {
                suspects.push(path.clone());
            }
            (path, stamp)
        };
        self.files = std::mem::take(&mut self.files).into_iter().map(compare).collect();
        self.suspects = suspects.into_iter().chain(indexed.map(|(gone, _)| gone.clone())).collect();
    }

    pub fn files(&self) -> &BTreeMap<Arc<str>, Stamp> {
        &self.files
    }

    /// Notes that the file's stamp does not describe what was read. A folder that is moved away
    /// during the read and then put back leaves the stamps of its files as they were.
    pub fn doubt(&self, file: &Arc<str>) {
        self.doubted.lock().insert(file.clone());
    }

    /// The files whose stamps describe what the engine holds for them.
    pub fn settled(&self) -> impl Iterator<Item = (&str, Stamp)> {
        let is_settled =
            |file: &Arc<str>| !self.suspects.contains(file) && !self.doubted.lock().contains(file);
        self.files.iter().filter(move |(file, _)| is_settled(file)).map(|(file, stamp)| (&**file, *stamp))
    }

    pub fn folder_count(&self) -> usize {
        self.folders.len()
    }

    pub fn problems(&self) -> &BTreeMap<Arc<str>, Problem> {
        &self.problems
    }

    /// Why the rules leave `target` out, whether or not it exists.
    pub fn exclusion(&self, target: &str) -> Option<Exclusion> {
        self.scope.exclusion(&self.root, target)
    }

    /// Follows the hints and adds to `suspects`. After an error, only a hint of the root is safe.
    pub fn refresh(&mut self, hints: &Hints, watch: &mut dyn FolderWatch) -> Result<()> {
        for file in std::mem::take(self.doubted.get_mut()) {
            self.files.entry(file).and_modify(|stamp| *stamp = Stamp::UNSURE);
        }
        if self.follow(hints, watch)? && !hints.cover_everything() {
            // No event tells a file that it has got a second name.
            self.follow(&Hints::everything(), watch)?;
        }
        Ok(())
    }

    /// Inspects the hinted paths. The result is true if one of them is a new hard link.
    fn follow(&mut self, hints: &Hints, watch: &mut dyn FolderWatch) -> Result<bool> {
        let mut dropped_folders = Vec::new();
        for (touched, _) in hints.iter().filter(|(_, hint)| *hint == Hint::Touched) {
            // The folder may be another one now, so it is watched anew.
            dropped_folders.extend(remove_within(&mut self.folders, touched, |_| true));
            self.suspects.extend(self.files.get_key_value(touched).map(|(path, _)| path.clone()));
        }
        let targets = self.targets(hints);
        let mut found = Found::default();
        for target in &targets {
            remove_within(&mut self.problems, target, |_| true);
            let parent = self.folders.get(path::parent(target)).and_then(Option::as_ref);
            found.inspect(&self.root, &self.scope, parent, target)?;
        }

        let mut seen_folders = FxHashSet::default();
        loop {
            let level = std::mem::take(&mut found.folders);
            if level.is_empty() {
                break;
            }
            watch.watch(
                &level
                    .iter()
                    .map(|(folder, _)| &**folder)
                    .filter(|folder| !self.folders.contains_key(*folder))
                    .collect::<Vec<_>>(),
            );
            let list =
                |(folder, inherited): &(Arc<str>, _)| walk::list(&self.root, &self.scope, folder, inherited);
            let listings: Result<Vec<_>> = if level.len() < 8 {
                level.iter().map(list).collect()
            } else {
                level.par_iter().map(list).collect()
            };
            for ((folder, _), (rules, inside)) in level.into_iter().zip(listings?) {
                seen_folders.insert(folder.clone());
                self.folders.insert(folder, rules);
                found.append(inside);
            }
        }

        self.problems.extend(found.problems);
        let mut files = found.files;
        files.par_sort_unstable_by(|one, other| one.path.cmp(&other.path));
        let is_gone = |path: &Arc<str>| files.binary_search_by_key(&path, |file| &file.path).is_err();
        for target in &targets {
            dropped_folders
                .extend(remove_within(&mut self.folders, target, |folder| !seen_folders.contains(folder)));
            for gone in remove_within(&mut self.files, target, is_gone) {
                self.hard_linked.remove(&gone);
                self.suspects.insert(gone);
            }
        }
        watch.unwatch(
            &dropped_folders
                .iter()
                .map(|folder| &**folder)
                .filter(|folder| !self.folders.contains_key(*folder))
                .collect::<Vec<_>>(),
        );
        Ok(self.record(files))
    }

    /// The paths to inspect, none inside another, and each in a folder that is known.
    fn targets(&self, hints: &Hints) -> Vec<String> {
        let mut targets = BTreeSet::new();
        let decided = hints.iter().flat_map(|(path, _)| vendor::folders_decided_by(path));
        let decided =
            decided.filter_map(|folder| self.folders.get_key_value(&*folder)).map(|(folder, _)| folder);
        for hinted in hints
            .iter()
            .map(|(path, _)| path)
            .chain(self.hard_linked.iter().chain(decided).map(|path| &**path))
        {
            // These two decide what else in their folder counts.
            let hinted = if matches!(path::file_name(hinted), ".gitignore" | ".git") {
                path::parent(hinted)
            } else {
                hinted
            };
            let unknown = path::ancestors(hinted).take_while(|folder| !self.folders.contains_key(*folder));
            let target = unknown.last().unwrap_or(hinted);
            if target.is_empty() || self.folders.get(path::parent(target)).is_some_and(Option::is_some) {
                targets.insert(target);
            }
        }
        let outermost =
            targets.iter().filter(|target| !path::ancestors(target).any(|folder| targets.contains(folder)));
        outermost.map(|&target| target.to_owned()).collect()
    }

    /// Takes files in path order. The result is true if one of them is a new hard link.
    fn record(&mut self, files: Vec<walk::File>) -> bool {
        let (is_first_scan, mut has_new_link) = (self.files.is_empty(), false);
        if is_first_scan {
            // Sorted entries make a tree without a search for each.
            self.files = files.iter().map(|file| (file.path.clone(), file.stamp)).collect();
            self.suspects.append(&mut self.files.keys().cloned().collect());
        }
        for file in files {
            if file.is_hard_linked {
                has_new_link |= self.hard_linked.insert(file.path.clone());
            } else {
                self.hard_linked.remove(&file.path);
            }
            if !is_first_scan {
                let entry = self.files.entry(file.path);
                let path = entry.key().clone();
                if !std::mem::replace(entry.or_insert(Stamp::UNSURE), file.stamp).vouches_for(file.stamp) {
                    self.suspects.insert(path);
                }
            }
        }
        has_new_link
    }
}

/// Removes the entries at or below `top` that `is_removed` accepts, and gives their paths.
fn remove_within<V>(
    map: &mut BTreeMap<Arc<str>, V>,
    top: &str,
    is_removed: impl Fn(&Arc<str>) -> bool,
) -> Vec<Arc<str>> {
    let prefix = path::prefix(top);
    let below = map
        .range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded))
        .take_while(|(path, _)| path.starts_with(&prefix));
    let itself = map.get_key_value(top).filter(|_| !top.is_empty());
    let paths: Vec<_> = itself
        .into_iter()
        .chain(below)
        .map(|(path, _)| path)
        .filter(|path| is_removed(path))
        .cloned()
        .collect();
    for path in &paths {
        map.remove(path);
    }
    paths
}
