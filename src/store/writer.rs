//! The store's thread: it encodes and writes commits, and keeps memory and disk use bounded.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use rustc_hash::FxHashMap;

use super::disk::Disk;
use super::inventory::{Inventory, Writes};
use super::pack::Pack;
use super::records::{self, encode, key};
use super::tables::size_of_entry;
use super::{Commit, Mapping, NewPack, Shared};
use crate::extract::Facts;
use crate::graph::{FileEntry, Snapshot};
use crate::link::ContentKey;
use crate::model::FileId;
use crate::system::memory;

/// Commits that come within this time of one another are written together.
const GATHER: Duration = Duration::from_millis(100);
const MAX_GATHERED: usize = 128;
const FILES_PER_CHUNK: usize = 64;
/// After this much quiet the store tidies up.
const QUIET: Duration = Duration::from_secs(1);
/// How much may pass through a quiet sled before it is closed: this, or this fraction of the payload,
/// since opening it again rewrites all its free segments. A busy one may hold some times more.
const RESIDENT_BYTES: u64 = 256 << 10;
const RESIDENT_FRACTION: u64 = 32;
const BUSY_FACTOR: u64 = 4;
/// The bound in the middle of one large write.
const MAX_RESIDENT_BYTES: u64 = 48 << 20;
/// A new pack is written once the changed files take this fraction of the old one, and this much.
const BUSY_PACK_FRACTION: u64 = 4;
const QUIET_PACK_FRACTION: u64 = 16;
const MIN_REPACKED_BYTES: u64 = 32 << 10;
/// A removed file counts as this much, since each start has to take it out of the indexes.
const REMOVED_FILE_BYTES: u64 = 4 << 10;
/// sled is compacted once it takes this many times its payload, plus the slack.
const QUIET_BLOAT: f64 = 1.25;
const BUSY_BLOAT: f64 = 3.0;
const SLACK_BYTES: u64 = 1 << 20;

pub enum Job {
    Commit(Box<Commit>),
    Flush(Sender<()>),
}

pub fn advice(path: &Path) -> String {
    format!(
        "cannot write the store in {} (check its permissions and free space, or set FRESHGRAPH_STATE_DIR)",
        path.display()
    )
}

fn file_key(file: FileId) -> Vec<u8> {
    key(records::FILE, &file.0.to_be_bytes())
}

/// What the writer knows of sled and the pack.
#[derive(Default)]
pub struct DiskState {
    pub inventory: Inventory,
    /// Zero without a pack.
    pub pack_bytes: u64,
    /// The size of each file that differs from the pack's.
    changed: FxHashMap<FileId, u64>,
    changed_bytes: u64,
}

impl DiskState {
    pub fn note_changed(&mut self, files: &[(FileId, Option<Arc<FileEntry>>)]) {
        for (file, entry) in files {
            let bytes = entry.as_deref().map_or(REMOVED_FILE_BYTES, size_of_entry);
            self.changed_bytes += bytes;
            self.changed_bytes -= self.changed.insert(*file, bytes).unwrap_or(0);
        }
    }

    fn needs_pack(&self, fraction: u64) -> bool {
        self.pack_bytes == 0 || self.changed_bytes > MIN_REPACKED_BYTES.max(self.pack_bytes / fraction)
    }
}

pub struct Writer {
    shared: Arc<Shared>,
    on_disk: DiskState,
    /// The graph that is on disk, while it waits for a quiet moment to be packed.
    unpacked: Option<(Snapshot, Option<Arc<Mapping>>)>,
    resident_bytes: u64,
    /// The size that the last compaction left, which sled must outgrow before another is of use.
    compacted_bytes: u64,
}

impl Writer {
    pub fn new(shared: Arc<Shared>, on_disk: DiskState) -> Self {
        Self {
            shared,
            resident_bytes: on_disk.inventory.payload_bytes(),
            on_disk,
            unpacked: None,
            compacted_bytes: 0,
        }
    }

    pub fn run(mut self, jobs: &Receiver<Job>) -> Result<()> {
        let mut gathered = Vec::new();
        let mut is_tidy = false;
        loop {
            let job = match (gathered.is_empty(), is_tidy) {
                (false, _) => jobs.recv_timeout(GATHER),
                (true, false) => jobs.recv_timeout(QUIET),
                (true, true) => jobs.recv().map_err(RecvTimeoutError::from),
            };
            match job {
                Ok(Job::Commit(commit)) => {
                    let is_large = commit.files.len() + commit.cached_facts.len() > MAX_GATHERED;
                    gathered.push(*commit);
                    is_tidy = false;
                    if is_large || gathered.len() >= MAX_GATHERED {
                        // Only a long run of small updates never gets a quiet moment.
                        if !is_large {
                            self.tidy(false)?;
                        }
                        self.write(std::mem::take(&mut gathered), BUSY_PACK_FRACTION)?;
                    }
                }
                Ok(Job::Flush(done)) => {
                    self.write(std::mem::take(&mut gathered), QUIET_PACK_FRACTION)?;
                    let _ = done.send(());
                }
                Err(RecvTimeoutError::Timeout) if !gathered.is_empty() => {
                    self.write(std::mem::take(&mut gathered), BUSY_PACK_FRACTION)?;
                    self.tidy(false)?;
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.write(Vec::new(), QUIET_PACK_FRACTION)?;
                    self.tidy(true)?;
                    is_tidy = true;
                }
                Err(RecvTimeoutError::Disconnected) => return self.write(gathered, BUSY_PACK_FRACTION),
            }
        }
    }

    fn write(&mut self, commits: Vec<Commit>, pack_fraction: u64) -> Result<()> {
        if commits.is_empty() && self.unpacked.is_none() {
            return Ok(());
        }
        let (mut writes, mut files, mut cached) = (Writes::new(), BTreeMap::new(), Vec::new());
        let journal_key = |tick: u64| key(records::JOURNAL, &tick.to_be_bytes());
        for commit in commits {
            if let Some(graph) = commit.graph {
                writes.insert(vec![records::HEADER], Some(encode(&graph.header)));
                self.unpacked = Some((graph, commit.mapping));
            }
            writes.extend(commit.stamps.map(|stamps| (vec![records::STAMPS], Some(encode(&stamps)))));
            writes.extend(
                commit.published.map(|file| (vec![records::PUBLISHED], Some(encode(&(crate::BUILD, file))))),
            );
            writes.extend(
                commit.journal.iter().map(|entry| (journal_key(entry.clock.tick), Some(encode(entry)))),
            );
            writes.extend(commit.expired_ticks.into_iter().map(|tick| (journal_key(tick), None)));
            files.extend(commit.files);
            cached.extend(commit.cached_facts);
        }
        let files: Vec<_> = files.into_iter().collect();
        self.on_disk.note_changed(&files);
        let packed_graph = self.unpacked.take_if(|_| self.on_disk.needs_pack(pack_fraction));
        if !self.on_disk.needs_pack(QUIET_PACK_FRACTION) {
            self.unpacked = None;
        }
        let is_packed = packed_graph.is_some();
        if let Some((graph, source)) = packed_graph {
            writes.extend(
                self.on_disk
                    .changed
                    .keys()
                    .map(|&file| (file_key(file), None))
                    .filter(|(key, _)| self.on_disk.inventory.has(key)),
            );
            self.write_pack(graph, source.as_deref(), writes)?;
        } else {
            for (file, entry) in &files {
                writes.insert(file_key(*file), Some(records::encode_file(*file, entry.as_deref())?));
            }
            self.apply(writes)?;
        }
        self.update_cache(&cached, &files)?;
        // What the pack has taken over may be most of sled.
        if is_packed { self.compact_if_bloated(BUSY_BLOAT) } else { Ok(()) }
    }

    /// The pack counts only once `writes`, which name it, are in sled.
    fn write_pack(&mut self, graph: Snapshot, source: Option<&Mapping>, mut writes: Writes) -> Result<()> {
        let folder = self.with_disk(|disk| Ok(disk.path().to_owned()))?;
        // Damage that was copied from the old pack would pass every check of the new one.
        let check_source =
            || source.is_none_or(Mapping::is_intact).then_some(()).context("its pack was written over");
        check_source()?;
        let (pack, mapping, rows) = Pack::write(&folder, &graph)?;
        check_source()?;
        writes.insert(vec![records::PACK], Some(encode(&pack)));
        self.apply(writes)?;
        self.with_disk(Disk::flush)?;
        pack.remove_others(&folder)?;
        (self.on_disk.pack_bytes, self.on_disk.changed_bytes) = (pack.length, 0);
        (self.on_disk.changed, self.compacted_bytes) = (FxHashMap::default(), 0);
        if let Some(wake) = &self.shared.wake {
            let packed = pack.files(&mapping, rows)?;
            let untaken = self.shared.new_pack.lock().replace(NewPack { graph, packed, mapping });
            drop(untaken);
            wake();
        }
        Ok(())
    }

    /// Cached facts only save a parse, so they need not be part of the update's batch. Those that
    /// are no longer wanted lose their entry in the index, and go with the next compaction.
    fn update_cache(
        &mut self,
        cached: &[(ContentKey, Facts)],
        files: &[(FileId, Option<Arc<FileEntry>>)],
    ) -> Result<()> {
        let mut is_kept = FxHashMap::default();
        for chunk in cached.chunks(FILES_PER_CHUNK) {
            let mut writes = Writes::new();
            for (content, facts) in chunk {
                let facts = records::encode_facts(facts);
                let index = encode(&self.on_disk.inventory.add_cached(*content, facts.len()));
                writes.insert(key(records::CACHE_INDEX, &content.0), Some(index));
                writes.insert(key(records::CACHED_FACTS, &content.0), Some(facts));
                is_kept.insert(*content, true);
            }
            self.apply(writes)?;
        }
        // Without files this is a checkpoint of unfinished work, which must not be evicted.
        if !files.is_empty() {
            let DiskState { inventory, pack_bytes, .. } = &mut self.on_disk;
            let live = files.iter().filter_map(|(_, entry)| Some(entry.as_ref()?.source.content));
            let mut unwanted: Vec<_> = live.filter(|&content| inventory.remove_cached(content)).collect();
            unwanted.extend(std::iter::from_fn(|| inventory.evict_cached(*pack_bytes)));
            if !unwanted.is_empty() {
                self.apply(
                    unwanted.iter().map(|content| (key(records::CACHE_INDEX, &content.0), None)).collect(),
                )?;
            }
            is_kept.extend(unwanted.into_iter().map(|content| (content, false)));
        }
        self.with_disk(Disk::flush)?;
        let mut available = self.shared.cached.lock();
        for (content, is_kept) in is_kept {
            if is_kept {
                available.insert(content, None);
            } else {
                available.remove(&content);
            }
        }
        Ok(())
    }

    fn apply(&mut self, mut writes: Writes) -> Result<()> {
        self.on_disk.inventory.seal(&mut writes);
        self.resident_bytes += writes.values().flatten().map(|value| value.len() as u64).sum::<u64>();
        self.with_disk(|disk| disk.apply(writes))?;
        if self.resident_bytes > MAX_RESIDENT_BYTES { self.close(None) } else { Ok(()) }
    }

    /// Compacts a bloated store, and closes one that holds much in memory.
    fn tidy(&mut self, is_quiet: bool) -> Result<()> {
        self.compact_if_bloated(if is_quiet { QUIET_BLOAT } else { BUSY_BLOAT })?;
        let quiet_limit = RESIDENT_BYTES.max(self.on_disk.inventory.payload_bytes() / RESIDENT_FRACTION);
        if self.resident_bytes > quiet_limit * if is_quiet { 1 } else { BUSY_FACTOR } {
            self.close(None)?;
        }
        Ok(())
    }

    fn compact_if_bloated(&mut self, factor: f64) -> Result<()> {
        let inventory = &self.on_disk.inventory;
        let allowed =
            ((factor * inventory.payload_bytes() as f64) as u64).max(self.compacted_bytes) + SLACK_BYTES;
        if self.with_disk(|disk| Ok(disk.size()))? <= allowed {
            return Ok(());
        }
        let cached = inventory.cached().map(|content| key(records::CACHED_FACTS, &content.0));
        let keys = cached.chain([vec![records::SEAL]]);
        let copy = self.with_disk(|disk| disk.compacted(&records::SEALED, keys))?;
        self.compacted_bytes = copy.size();
        self.close(Some(copy))
    }

    /// Closes the database. A compacted `copy` takes its place.
    fn close(&mut self, copy: Option<Disk>) -> Result<()> {
        let mut slot = self.shared.disk.write();
        let disk = slot.as_mut().context("the store has failed")?;
        self.resident_bytes = 0;
        match copy {
            Some(copy) => disk.replace_with(copy)?,
            None => disk.close()?,
        }
        drop(slot);
        memory::release_freed();
        Ok(())
    }

    fn with_disk<T>(&self, operation: impl FnOnce(&Disk) -> Result<T>) -> Result<T> {
        operation(self.shared.disk.read().as_ref().context("the store has failed")?)
    }
}
