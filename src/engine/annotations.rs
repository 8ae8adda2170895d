//! Joins the annotation file, Understand-Anything's graph and the moves that updates reveal.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam_channel::RecvTimeoutError;

use super::handle::EngineHandle;
use crate::annotations::import::import;
use crate::annotations::store::AnnotationStore;
use crate::annotations::{Fingerprint, Knowledge, Record};
use crate::git::Git;
use crate::graph::{Change, Delta, Snapshot};
use crate::model::Problem;
use crate::project::Layout;
use crate::system::Wake;
use crate::ua::adopter::Adopter;
use crate::ua::follower::GraphFollower;
use crate::ua::graph_file::GraphFile;

/// A client that waits for an adoption hears this often that the daemon is alive.
const PULSE_INTERVAL: Duration = Duration::from_millis(100);

pub struct Annotations {
    layout: Layout,
    wake: Option<Wake>,
    pub store: AnnotationStore,
    pub follower: GraphFollower,
}

impl Annotations {
    /// With `wake`, large graphs are adopted in the background, and it is called when one is done.
    pub fn new(layout: &Layout, wake: Option<Wake>) -> Self {
        let (store, follower) = (AnnotationStore::new(layout), GraphFollower::new(layout, wake.clone()));
        Self { layout: layout.clone(), wake, store, follower }
    }

    pub fn knowledge(&self) -> &Arc<Knowledge> {
        &self.store.knowledge
    }

    pub fn problems(&self) -> impl Iterator<Item = (&str, Problem)> {
        self.store.problem().into_iter().chain(self.follower.problem())
    }

    /// Gives a digest of all that is held. A fault is a listed problem: the structure stays right.
    pub fn refresh(&mut self, layout: &Layout, graph: &dyn Fn() -> Snapshot) -> u64 {
        if *layout != self.layout {
            *self = Self::new(layout, self.wake.clone());
        }
        self.store.refresh();
        self.follower.refresh(&mut self.store, graph);
        self.store.digest()
    }

    pub fn record_moves(&mut self, graph: &Snapshot, changes: &[Change]) {
        let git = LazyCell::new(|| self.layout.git.as_ref().and_then(|dirs| Git::open(dirs).ok()));
        let committed = |file: &str| git.as_ref()?.in_head(file)?.as_bytes().first_chunk().copied();
        let records = graph.unrecorded_moves(changes, &self.store.knowledge, &committed);
        self.record(records);
    }

    /// Ties notes on types to their methods in other files, before `delta` changes those.
    pub fn record_methods(&mut self, graph: &Snapshot, delta: &mut Delta) {
        self.record(graph.unrecorded_methods(delta, &self.store.knowledge));
        delta.header.context.annotations = self.store.digest();
    }

    /// A failure does not fail the update, since the structure stays right.
    fn record(&mut self, records: Vec<Record>) {
        if !records.is_empty()
            && let Err(error) = self.store.store(records)
        {
            tracing::warn!("{error:#}");
        }
    }

    /// Takes in another clone's annotation file, and gives the number of nodes that it describes.
    pub fn import(&mut self, other: &Path) -> Result<usize> {
        let own = self.store.writer()?;
        let git = self.layout.git.as_ref().map(Git::open).transpose()?;
        let top = self.layout.git.as_ref().map_or(&self.layout.root, |git| &git.work_tree);
        let count_known = |paths: &BTreeSet<Arc<str>>| {
            let (here, elsewhere): (Vec<_>, Vec<_>) =
                paths.iter().map(|path| &**path).partition(|path| top.join(path).exists());
            here.len() + git.map_or(0, |git| git.count_on_branches(elsewhere))
        };
        let nodes = import(&own.path, other, count_known)?;
        self.store.read_news().map(|()| nodes)
    }
}

impl EngineHandle {
    /// Adopts the graph in `file` as the one that wins, and gives its digest. Updates go on meanwhile.
    pub fn adopt(&self, file: &Path) -> Result<Fingerprint> {
        let adopted = GraphFile::read(file).and_then(|graph| self.adopt_graph(&graph));
        adopted.with_context(|| format!("cannot adopt {}", file.display()))
    }

    pub(super) fn adopt_graph(&self, graph: &GraphFile) -> Result<Fingerprint> {
        let adopter = {
            let engine = &mut *self.engine();
            Adopter::new(&engine.layout, &mut engine.annotations.store, self.contents().graph.clone())?
        };
        let digest = self.on_workers(|| adopter.adopt_by_name(graph))?;
        drop(adopter);
        let mut engine = self.engine();
        engine.annotations.store.prefer(digest)?;
        engine.update(false).map(|()| digest)
    }

    /// Waits until no graph is being adopted in the background. Updates go on meanwhile.
    pub fn await_adoption(&self) -> Result<()> {
        while self.is_adopting() {
            let engine = self.engine();
            let (running, shared) = (engine.annotations.follower.running_adoption(), engine.shared.clone());
            drop(engine);
            while running
                .as_ref()
                .is_some_and(|done| done.recv_timeout(PULSE_INTERVAL) == Err(RecvTimeoutError::Timeout))
                && !shared.is_stopping()
            {
                shared.progress.beat();
            }
            self.sync()?;
        }
        Ok(())
    }
}
