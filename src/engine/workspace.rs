//! The engine's hold on its root, its lock and its store, any of which can vanish under it.

use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::graph::{FileEntry, Snapshot};
use crate::project::Layout;
use crate::scan::Scanner;
use crate::store::{Commit, Mapping, Store};
use crate::system::files;
use crate::system::lock::Lock;
use crate::system::stamp::Stamp;

/// What the engine cannot go on from.
#[derive(Debug, thiserror::Error)]
pub enum Fatal {
    #[error("the project's folder was deleted or moved")]
    ProjectGone,
    #[error(
        "another program has written over the store while it was in use; start freshgraph again to rebuild it"
    )]
    PackOverwritten,
}

pub struct Workspace {
    root_identity: (u64, u64),
    /// It comes before the lock, so that it is closed first.
    pub store: Option<Store>,
    pub lock: Option<Lock>,
    pub has_loaded: bool,
    /// The pack that the graph in memory reads from. It may outlast its store.
    pub mapping: Option<Arc<Mapping>>,
    /// The [`stamp_digest`]s that an earlier run saved, until the first scan has used them.
    pub saved_stamps: Option<FxHashSet<u64>>,
    pub unsaved_stamps: usize,
}

impl Workspace {
    pub fn new(layout: &Layout, lock: Option<Lock>) -> Result<Self> {
        let root = layout.root.metadata()?;
        Ok(Self {
            root_identity: (root.dev(), root.ino()),
            store: None,
            lock,
            has_loaded: false,
            mapping: None,
            saved_stamps: None,
            unsaved_stamps: 0,
        })
    }

    /// Fails with [`Fatal`] unless the root and the pack are what they were.
    pub fn check(&self, layout: &Layout) -> Result<()> {
        if self.mapping.as_ref().is_some_and(|mapping| !mapping.is_intact()) {
            return Err(Fatal::PackOverwritten.into());
        }
        match layout.root.metadata() {
            Ok(root) if (root.dev(), root.ino()) == self.root_identity => Ok(()),
            Err(error) if !files::is_absent(&error) => Err(error.into()),
            _ => Err(Fatal::ProjectGone.into()),
        }
    }

    pub fn is_locked(&self) -> bool {
        self.lock.as_ref().is_some_and(Lock::is_in_place)
    }

    pub fn store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    pub fn commit(&self, commit: Commit) {
        if let Some(store) = &self.store {
            store.commit(Commit { mapping: self.mapping.clone(), ..commit });
        }
    }

    /// After the first scan, clears the suspects that an earlier run saw with the same metadata and
    /// indexed as they are, and adds the files that have gone since.
    pub fn clear_unchanged_suspects(&mut self, scanner: &mut Scanner, graph: &Snapshot) {
        let Some(saved) = self.saved_stamps.take() else { return };
        scanner.compare_with(graph.by_path().iter(), |path, stamp, file| {
            let digest = stamp_digest(path, stamp, file.map(|&file| graph.entry(file)));
            digest.is_some_and(|digest| saved.contains(&digest))
        });
    }

    pub fn save_stamps(&mut self, scanner: &Scanner, graph: &Snapshot) {
        self.commit(Commit {
            stamps: Some(
                scanner
                    .settled()
                    .filter_map(|(path, stamp)| stamp_digest(path, stamp, graph.at_path(path)))
                    .collect(),
            ),
            ..Commit::default()
        });
        self.unsaved_stamps = 0;
    }

    /// Waits for the store to be written, and lets go of it.
    pub fn close(&mut self) -> Result<()> {
        let flushed = self.store.take().map_or(Ok(()), |store| store.start_flush().wait());
        self.lock = None;
        flushed
    }
}

/// Ties a file's metadata to what the graph holds for it. Such a digest may be saved late or
/// not at all: beside any other graph it simply fails to match.
fn stamp_digest(path: &str, stamp: Stamp, entry: Option<&Arc<FileEntry>>) -> Option<u64> {
    let content = entry.map(|entry| entry.source.content.0).unwrap_or_default();
    (stamp != Stamp::UNSURE).then(|| xxh3_64_with_seed(path.as_bytes(), xxh3_64_with_seed(&content, stamp.0)))
}
