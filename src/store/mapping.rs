//! A file that is mapped into memory, and how to tell that nobody has written to it.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use memmap2::{Mmap, MmapOptions, UncheckedAdvice};
use serde::{Deserialize, Serialize};

/// A time that no later write can give a file, however coarse the file system's clock is.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

/// No copy and no unpacked archive has the identity of its original. Unlike a stamp, an identity
/// survives a rename and a new hard link.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    inode: u64,
    length: u64,
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
}

impl Identity {
    fn of(metadata: &Metadata) -> Self {
        let (created, modified) = (metadata.created().ok(), metadata.modified().ok());
        Self { inode: metadata.ino(), length: metadata.len(), created, modified }
    }
}

pub struct Mapping {
    file: File,
    map: Mmap,
    pub(super) identity: Identity,
}

impl Mapping {
    /// Maps a file whose content is known to be right. It waits until that is on disk, so that the
    /// identity vouches for it after a power cut too.
    pub(super) fn vouched(file: File) -> io::Result<Arc<Self>> {
        file.set_modified(SystemTime::UNIX_EPOCH + LONG_AGO)?;
        file.sync_all()?;
        Self::new(file)
    }

    pub(super) fn new(file: File) -> io::Result<Arc<Self>> {
        // Some file systems refuse a shared mapping, and nothing is written through this one.
        // SAFETY: we never write to a finished pack, and it is ours alone. The engine checks
        // `is_intact` before each update, and stops if it fails.
        let map = unsafe { MmapOptions::new().map_copy_read_only(&file)? };
        Ok(Arc::new(Self { identity: Identity::of(&file.metadata()?), file, map }))
    }

    pub(super) fn bytes(self: &Arc<Self>) -> Bytes {
        Bytes::from_owner(Shared(self.clone()))
    }

    /// Whether nothing has been written over the file. Deleting it does no harm.
    pub fn is_intact(&self) -> bool {
        let now = self.file.metadata().map(|metadata| Identity::of(&metadata));
        now.is_ok_and(|now| (now.length, now.modified) == (self.identity.length, self.identity.modified))
    }

    /// Leaves the pages that have been read to the system's cache, from which the next read takes them.
    pub fn release_pages(&self) {
        // SAFETY: the mapping is read-only, so its pages come back as they were.
        let _ = unsafe { self.map.unchecked_advise(UncheckedAdvice::DontNeed) };
    }
}

struct Shared(Arc<Mapping>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0.map
    }
}
