//! The only module that knows sled.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Result, anyhow, bail, ensure};
use parking_lot::Mutex;

use super::pack::is_pack;
use crate::system::{fault, files};

/// sled's own threads can hold a closed database's lock for a moment.
const REOPEN_DEADLINE: Duration = Duration::from_secs(2);
const RECLAIM_ROUNDS: usize = 32;
const COPY_BATCH_BYTES: usize = 1 << 20;

/// A key with its new value, or with `None` to remove it.
pub type Write = (Vec<u8>, Option<Vec<u8>>);
pub type Bytes = sled::IVec;

pub struct Disk {
    /// `None` while closed. Any use opens it again.
    db: Mutex<Option<sled::Db>>,
    path: PathBuf,
}

impl Disk {
    pub fn open(path: &Path) -> Result<Self> {
        files::ensure_folder(path)?;
        // A kill during a compaction leaves this behind.
        remove(&path.with_added_extension("new"))?;
        Ok(Self { db: Mutex::new(Some(open_database(path)?)), path: path.to_owned() })
    }

    /// Starts an empty database in place of whatever is there.
    pub fn create(path: &Path) -> Result<Self> {
        remove(path)?;
        Self::open(path)
    }

    /// Opens a copy of the database at `original` in place of whatever is at `path`.
    pub fn copy_of(original: &Path, path: &Path) -> Result<Self> {
        remove(path)?;
        copy_folder(original, path)?;
        Self::open(path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        self.with_database(|db| db.get(key))
    }

    /// Gives the records under a prefix, in key order.
    pub fn scan(&self, prefix: u8) -> Result<Vec<(Bytes, Bytes)>> {
        self.with_database(|db| db.scan_prefix([prefix]).collect())
    }

    /// Applies all of the writes or none, even if the process is killed.
    pub fn apply(&self, writes: impl IntoIterator<Item = Write>) -> Result<()> {
        if fault::is_injected("store-write") {
            bail!("injected fault");
        }
        let mut batch = sled::Batch::default();
        for (key, value) in writes {
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        self.with_database(|db| db.apply_batch(batch)).inspect(|()| free_retired_pages())
    }

    pub fn flush(&self) -> Result<()> {
        if let Some(db) = &*self.db.lock() {
            guarded(|| db.flush())?;
            // sled has no option for the mode of the files that it adds.
            files::make_private(&self.path);
        }
        Ok(())
    }

    /// The size of sled's own files, which it keeps in the folder and in one below.
    pub fn size(&self) -> u64 {
        let folders = [self.path.clone(), self.path.join("blobs")].map(fs::read_dir);
        let entries =
            folders.into_iter().flatten().flatten().flatten().filter(|entry| !is_pack(&entry.path()));
        entries.filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
    }

    /// An open sled holds 6 MiB of tables, and every value that has passed through it.
    pub fn close(&mut self) -> Result<()> {
        self.flush()?;
        *self.db.get_mut() = None;
        free_retired_pages();
        Ok(())
    }

    /// Copies these records into a new database beside this one, for [`Self::replace_with`].
    pub fn compacted(&self, prefixes: &[u8], keys: impl Iterator<Item = Vec<u8>>) -> Result<Self> {
        let (copy, db) = (Self::create(&self.path.with_added_extension("new"))?, self.database()?);
        let listed = keys.filter_map(|key| Some(db.get(&key).transpose()?.map(|value| (key.into(), value))));
        let (mut writes, mut bytes) = (Vec::new(), 0);
        for pair in prefixes.iter().flat_map(|&prefix| db.scan_prefix([prefix])).chain(listed) {
            let (key, value) = pair?;
            bytes += value.len();
            writes.push((key.to_vec(), Some(value.to_vec())));
            if bytes > COPY_BATCH_BYTES {
                copy.apply(std::mem::take(&mut writes))?;
                bytes = 0;
            }
        }
        copy.apply(writes)?;
        copy.flush()?;
        Ok(copy)
    }

    /// A kill between the steps leaves no store, which only costs a rebuild.
    pub fn replace_with(&mut self, mut copy: Self) -> Result<()> {
        self.close()?;
        copy.close()?;
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if is_pack(&entry.path()) {
                fs::rename(entry.path(), copy.path.join(entry.file_name()))?;
            }
        }
        fs::remove_dir_all(&self.path)?;
        Ok(fs::rename(&copy.path, &self.path)?)
    }

    fn with_database<T>(&self, operation: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Result<T> {
        let db = self.database()?;
        guarded(|| operation(&db))
    }

    fn database(&self) -> Result<sled::Db> {
        let mut slot = self.db.lock();
        let deadline = Instant::now() + REOPEN_DEADLINE;
        loop {
            if let Some(db) = &*slot {
                return Ok(db.clone());
            }
            // sled would make the folder and all above it, even those of a deleted project.
            ensure!(self.path.symlink_metadata()?.is_dir(), "it is no longer a folder");
            match open_database(&self.path) {
                Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
                opened => *slot = Some(opened?),
            }
        }
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    fs::remove_dir_all(path).or_else(|_| fs::remove_file(path))
}

/// A pack never changes, so two stores on one file system share it.
fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    files::ensure_folder(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, copy) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else if kind.is_file() && !(is_pack(&copy) && fs::hard_link(entry.path(), &copy).is_ok()) {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

fn open_database(path: &Path) -> Result<sled::Db> {
    // We flush after writing; sled's own flusher would wake all the time.
    let config = sled::Config::new().path(path).flush_every_ms(None).cache_capacity(4 << 20);
    let db = guarded(|| config.open())?;
    files::make_private(path);
    Ok(db)
}

/// sled frees replaced pages a few at a time, during later operations that may never come.
fn free_retired_pages() {
    for _ in 0..RECLAIM_ROUNDS {
        sled::pin().flush();
    }
}

/// sled panics on some kinds of corruption.
fn guarded<T>(operation: impl FnOnce() -> sled::Result<T>) -> Result<T> {
    Ok(catch_unwind(AssertUnwindSafe(operation)).map_err(|_| anyhow!("the database is corrupt"))??)
}
