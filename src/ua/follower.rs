//! Follows the graph at Understand-Anything's path, and adopts each version that is new.
//!
//! An update only reads and hashes the file. A daemon adopts a large graph on a thread of its
//! own, which appends to the annotation file like any other writer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use crossbeam_channel::{Receiver, TryRecvError};
use parking_lot::Mutex;

use super::adopter::Adopter;
use super::graph_file::{self, GraphFile, UaProject};
use super::publish;
use crate::annotations::Fingerprint;
use crate::annotations::store::AnnotationStore;
use crate::extract::STACK_BYTES;
use crate::graph::Snapshot;
use crate::model::{Problem, ProblemKind};
use crate::project::Layout;
use crate::system::Wake;
use crate::system::stamp::Sentinel;
use crate::system::{fault, memory};

/// A graph up to this size takes about as long as a save, so it is adopted within the update.
const MAX_INLINE_BYTES: usize = 64 << 10;

struct Job {
    digest: Fingerprint,
    /// Nothing is sent on it: it disconnects when the job ends.
    done: Receiver<()>,
    error: Arc<Mutex<Option<anyhow::Error>>>,
}

pub struct GraphFollower {
    layout: Layout,
    /// It is called when a job ends. Without it, every adoption is done within the update.
    wake: Option<Wake>,
    files: Sentinel,
    /// What a fetch touches, while the repository lacks the graph's commit.
    fetches: Option<Sentinel>,
    job: Option<Job>,
    /// The latest version that came while the job ran. `publish` may overwrite its file meanwhile.
    waiting: Option<(GraphFile, Fingerprint)>,
    /// The version whose job has just failed, and why.
    failed: Option<(Fingerprint, anyhow::Error)>,
    /// It is set where this tree has a graph of Understand-Anything's.
    pub project: Option<UaProject>,
    fault: Option<(String, String)>,
}

impl GraphFollower {
    pub fn new(layout: &Layout, wake: Option<Wake>) -> Self {
        Self {
            layout: layout.clone(),
            wake,
            files: Sentinel::new(graph_file::inputs(&layout.root)),
            fetches: None,
            job: None,
            waiting: None,
            failed: None,
            project: None,
            fault: None,
        }
    }

    pub fn problem(&self) -> Option<(&str, Problem)> {
        self.fault.as_ref().map(|(path, cause)| (&**path, Problem::new(ProblemKind::UaGraph, cause)))
    }

    /// While an adoption runs, gives a channel that disconnects at its end.
    pub fn running_adoption(&self) -> Option<Receiver<()>> {
        self.job.as_ref().map(|job| job.done.clone())
    }

    /// `graph` gives the live graph, whose facts spare an adoption most of its parsing.
    pub fn refresh(&mut self, store: &mut AnnotationStore, graph: &dyn Fn() -> Snapshot) {
        let ended = self.job.take_if(|job| job.done.try_recv() == Err(TryRecvError::Disconnected));
        if let Some(job) = &ended {
            store.refresh();
            self.failed = job.error.lock().take().map(|error| (job.digest, error));
            if let Some((file, digest)) = self.waiting.take()
                && let Err(error) = self.adopt(file, digest, store, graph)
            {
                self.failed = Some((digest, error));
            }
        }
        // The annotation file may have been deleted, with the graph's adoption in it.
        let graphs = &store.knowledge.graphs;
        let is_forgotten = graphs.in_tree().is_some_and(|digest| !graphs.has_adopted(digest))
            && self.fault.is_none()
            && self.job.is_none();
        if store.is_sound()
            && (self.files.check() || ended.is_some() || is_forgotten || self.has_commit_arrived())
        {
            self.follow(store, graph);
        }
    }

    fn has_commit_arrived(&mut self) -> bool {
        self.fetches.as_mut().is_some_and(Sentinel::check)
            && self.project.as_ref().is_some_and(|project| !project.lacks_commit(&self.layout))
    }

    /// Understand-Anything saves without a lock or a rename, so a broken graph is to be expected.
    fn follow(&mut self, store: &mut AnnotationStore, graph: &dyn Fn() -> Snapshot) {
        (self.fetches, self.fault) = (None, None);
        let Some(path) = graph_file::find(&self.layout.root) else {
            self.project = None;
            return store.set_graph_in_tree(None);
        };
        if let Err(error) = self.take(&path, store, graph) {
            let name = path.strip_prefix(&self.layout.root).unwrap_or(&path).display().to_string();
            self.fault = Some((name, format!("{error:#}; it is left alone, and the annotations held stay")));
            self.project = Some(UaProject::default());
        }
    }

    fn take(&mut self, path: &Path, store: &mut AnnotationStore, graph: &dyn Fn() -> Snapshot) -> Result<()> {
        if path.is_symlink() {
            bail!("it is a link, which is followed only by `freshgraph adopt`");
        }
        let file = GraphFile::read(path)?;
        self.project = Some(file.project.clone());
        if publish::was_published_here(&self.layout, &file.bytes) {
            store.set_graph_in_tree(None);
            return Ok(());
        }
        let (digest, lacks_commit) = file.digest(&self.layout, &store.knowledge, true);
        if lacks_commit && let Some(git) = &self.layout.git {
            let touched = [git.git_dir.join("FETCH_HEAD"), git.common_dir.join("objects/pack")];
            self.fetches = Some(Sentinel::new(touched));
        }
        if let Some((_, error)) = self.failed.take().filter(|(failed, _)| *failed == digest) {
            return Err(error);
        }
        self.adopt(file, digest, store, graph)?;
        if store.knowledge.graphs.has_adopted(digest) {
            store.set_graph_in_tree(Some(digest));
        }
        Ok(())
    }

    /// Adopts the graph now, or starts a job, or leaves it for the end of the job that runs.
    fn adopt(
        &mut self,
        file: GraphFile,
        digest: Fingerprint,
        store: &mut AnnotationStore,
        graph: &dyn Fn() -> Snapshot,
    ) -> Result<()> {
        if store.knowledge.graphs.has_adopted(digest) {
            return Ok(());
        }
        if let Some(job) = &self.job {
            if job.digest != digest {
                self.waiting = Some((file, digest));
            }
            return Ok(());
        }
        let adopter = Adopter::new(&self.layout, store, graph())?;
        let Some(wake) = self.wake.clone().filter(|_| file.bytes.len() > MAX_INLINE_BYTES) else {
            adopter.append(&file, digest, true)?;
            return store.read_news();
        };
        let ((running, done), error) = (crossbeam_channel::bounded(0), Arc::new(Mutex::new(None)));
        // One thread leaves the other cores to saves and questions.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES);
        let pool = pool.thread_name(|_| "adoption".into()).build()?;
        self.job = Some(Job { digest, done, error: error.clone() });
        pool.spawn(move || {
            fault::pause_at("adoption");
            let outcome = catch_unwind(AssertUnwindSafe(move || adopter.append(&file, digest, true)));
            *error.lock() =
                outcome.unwrap_or_else(|_| Err(anyhow!("an internal fault; please report it"))).err();
            memory::release_freed();
            drop(running);
            wake();
        });
        Ok(())
    }
}
