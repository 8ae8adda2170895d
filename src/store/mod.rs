//! The cache that makes a restart cheap. The graph in memory is the truth; a thread of its own
//! writes each update behind it as one atomic batch, so no answer waits for the disk.
//!
//! sled holds the files that changed since the last pack, which holds the rest.

mod disk;
mod inventory;
mod load;
mod mapping;
mod pack;
mod records;
mod tables;
mod writer;

use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use disk::Disk;
use load::load;
pub use mapping::Mapping;
use writer::{DiskState, Job, Writer};

use crate::extract::Facts;
use crate::graph::{Clock, FileEntry, JournalEntry, Packed, Snapshot};
use crate::link::ContentKey;
use crate::model::FileId;
use crate::system::Wake;
use crate::system::stamp::Stamp;

/// Updates that may wait for the disk before the engine has to.
const MAX_BACKLOG: usize = 256;
/// Copying more stores than this in vain would cost as much as a first index.
const SIBLINGS_TRIED: usize = 3;

/// The graph file as we last wrote or checked it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Published {
    pub clock: Clock,
    pub stamp: Stamp,
}

/// One atomic write. What it leaves empty stays as it is.
#[derive(Default)]
pub struct Commit {
    /// The graph that the changes to `files` have made.
    pub graph: Option<Snapshot>,
    /// The pack that `graph` reads from.
    pub mapping: Option<Arc<Mapping>>,
    pub files: Vec<(FileId, Option<Arc<FileEntry>>)>,
    pub journal: Vec<Arc<JournalEntry>>,
    pub expired_ticks: Vec<u64>,
    /// Facts that no file has now, kept in case their content comes back.
    pub cached_facts: Vec<(ContentKey, Facts)>,
    pub stamps: Option<Vec<u64>>,
    pub published: Option<Published>,
}

/// What an earlier run left.
#[derive(Default)]
pub struct Stored {
    pub graph: Option<(Snapshot, Arc<Mapping>)>,
    pub journal: Vec<JournalEntry>,
    pub stamps: Vec<u64>,
    pub published: Option<Published>,
}

/// A pack that has been written, for the graph in memory to read from.
pub struct NewPack {
    /// The graph that it holds.
    pub graph: Snapshot,
    pub packed: Packed,
    pub mapping: Arc<Mapping>,
}

struct Shared {
    /// `None` after a failure.
    disk: RwLock<Option<Disk>>,
    /// The key of every cached entry, with its facts until they are on disk.
    cached: Mutex<FxHashMap<ContentKey, Option<Facts>>>,
    failure: Mutex<Option<String>>,
    new_pack: Mutex<Option<NewPack>>,
    /// It is called after a failure, and once there is a [`NewPack`]. Without it, nobody takes one.
    wake: Option<Wake>,
}

pub struct Store {
    shared: Arc<Shared>,
    writer: Option<(Sender<Job>, JoinHandle<()>)>,
    /// Disconnects when the writing thread ends.
    writer_ended: Receiver<Infallible>,
}

impl Store {
    /// A store that is missing, corrupt or from another build is replaced by a copy of the first of
    /// `siblings` that is none of those, or else by an empty one.
    pub fn open(
        path: &Path,
        siblings: impl FnOnce() -> Vec<PathBuf>,
        wake: Option<Wake>,
    ) -> Result<(Self, Stored)> {
        let read = |disk: Result<Disk>| {
            let loaded = disk.and_then(|disk| Ok((load(&disk)?, disk)));
            loaded.inspect_err(|error| tracing::info!("passing over a store: {error:#}")).ok()
        };
        let own = if path.exists() { read(Disk::open(path)) } else { None };
        // The seal refuses a copy that the sibling's daemon has torn.
        let copied =
            || siblings().iter().take(SIBLINGS_TRIED).find_map(|sibling| read(Disk::copy_of(sibling, path)));
        match own.or_else(copied) {
            Some(((stored, on_disk), disk)) => Ok((Self::start(disk, on_disk, wake)?, stored)),
            None => Ok((Self::create(path, wake)?, Stored::default())),
        }
    }

    pub fn create(path: &Path, wake: Option<Wake>) -> Result<Self> {
        let disk = Disk::create(path).with_context(|| writer::advice(path))?;
        Self::start(disk, DiskState::default(), wake)
    }

    fn start(disk: Disk, on_disk: DiskState, wake: Option<Wake>) -> Result<Self> {
        let cached = Mutex::new(on_disk.inventory.cached().map(|key| (key, None)).collect());
        let advice = writer::advice(disk.path());
        let shared = Arc::new(Shared {
            disk: RwLock::new(Some(disk)),
            cached,
            failure: Mutex::new(None),
            new_pack: Mutex::new(None),
            wake,
        });
        let (sender, jobs) = crossbeam_channel::bounded(MAX_BACKLOG);
        let (writer, report_to) = (Writer::new(shared.clone(), on_disk), shared.clone());
        let (alive, writer_ended) = crossbeam_channel::bounded(0);
        let thread = std::thread::Builder::new().name("store".into()).spawn(move || {
            let _alive = alive;
            let outcome = catch_unwind(AssertUnwindSafe(|| writer.run(&jobs)));
            if let Err(error) =
                outcome.unwrap_or_else(|_| Err(anyhow!("an internal fault; please report it")))
            {
                *report_to.failure.lock() = Some(format!("{advice}: {error:#}"));
                *report_to.disk.write() = None;
                if let Some(wake) = &report_to.wake {
                    wake();
                }
            }
        })?;
        Ok(Self { shared, writer: Some((sender, thread)), writer_ended })
    }

    /// Returns at once. A failure shows in [`Self::is_usable`], and ends this store's use.
    pub fn commit(&self, commit: Commit) {
        self.shared
            .cached
            .lock()
            .extend(commit.cached_facts.iter().map(|(key, facts)| (*key, Some(facts.clone()))));
        self.send(Job::Commit(Box::new(commit)));
    }

    /// Asks for all that was committed to be written now.
    pub fn start_flush(&self) -> PendingFlush {
        let (done, flushed) = crossbeam_channel::bounded(1);
        self.send(Job::Flush(done));
        PendingFlush {
            flushed,
            writer_ended: self.writer_ended.clone(),
            shared: Arc::downgrade(&self.shared),
        }
    }

    fn failure(&self) -> Option<String> {
        self.shared.failure.lock().clone()
    }

    /// Whether it has neither failed nor been deleted.
    pub fn is_usable(&self, path: &Path) -> bool {
        // A compaction replaces the folder while it holds the disk.
        self.failure().is_none()
            && (path.exists() || self.shared.disk.read().as_ref().is_some_and(|_| path.exists()))
    }

    pub fn take_new_pack(&self) -> Option<NewPack> {
        self.shared.new_pack.lock().take()
    }

    pub fn cached_facts(&self, key: ContentKey) -> Option<Facts> {
        let unwritten = self.shared.cached.lock().get(&key)?.clone();
        unwritten.or_else(|| {
            let bytes = self
                .shared
                .disk
                .read()
                .as_ref()?
                .get(&records::key(records::CACHED_FACTS, &key.0))
                .ok()??;
            records::decode_facts(&bytes).ok()
        })
    }

    fn send(&self, job: Job) {
        if let Some((sender, _)) = &self.writer {
            let _ = sender.send(job);
        }
    }
}

/// A flush that can be awaited without holding on to the store.
pub struct PendingFlush {
    flushed: Receiver<()>,
    writer_ended: Receiver<Infallible>,
    shared: Weak<Shared>,
}

impl PendingFlush {
    pub fn wait(self) -> Result<()> {
        // A job that a failed writer left in the queue is never answered.
        let is_flushed = crossbeam_channel::select! {
            recv(self.flushed) -> answer => answer.is_ok(),
            recv(self.writer_ended) -> _ => self.flushed.try_recv().is_ok(),
        };
        if is_flushed {
            return Ok(());
        }
        // The writer records its failure just before it ends.
        let _ = self.writer_ended.recv();
        let failure = self.shared.upgrade().and_then(|shared| shared.failure.lock().clone());
        Err(anyhow!(failure.unwrap_or_else(|| "the store could not be written".into())))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.writer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
