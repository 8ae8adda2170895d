//! The sizes and hashes of the records in the store, for sealing it and for bounding its cache.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::records::{self, encode};
use crate::link::ContentKey;

/// Cached facts may take this much, or this fraction of the pack if that is more.
const MIN_CACHE_BYTES: u64 = 3 << 20;
const CACHE_FRACTION: u64 = 4;

/// Each key's new value, or `None` to remove it.
pub type Writes = BTreeMap<Vec<u8>, Option<Vec<u8>>>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CachedFacts {
    key: ContentKey,
    order: u64,
    bytes: u64,
}

/// What is on disk, without the values.
#[derive(Default)]
pub struct Inventory {
    /// Each sealed record's hash and size, by its key's hash.
    records: FxHashMap<u64, (u64, u64)>,
    pub digest: u64,
    record_bytes: u64,
    cached: FxHashMap<ContentKey, CachedFacts>,
    cached_by_age: BTreeMap<u64, ContentKey>,
    cached_bytes: u64,
}

impl Inventory {
    pub fn note(&mut self, key: &[u8], value: Option<&[u8]>) {
        let key = xxh3_64(key);
        let new = value.map(|value| (xxh3_64_with_seed(value, key), value.len() as u64));
        let old = match new {
            Some(new) => self.records.insert(key, new),
            None => self.records.remove(&key),
        };
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        self.digest ^= old.0 ^ new.0;
        self.record_bytes = self.record_bytes + new.1 - old.1;
    }

    /// Notes the writes, and adds the seal that vouches for the result.
    pub fn seal(&mut self, writes: &mut Writes) {
        for (key, value) in &*writes {
            if key[0] != records::CACHED_FACTS {
                self.note(key, value.as_deref());
            }
        }
        writes.insert(vec![records::SEAL], Some(encode(&(records::VERSION, self.digest))));
    }

    pub fn has(&self, key: &[u8]) -> bool {
        self.records.contains_key(&xxh3_64(key))
    }

    pub fn payload_bytes(&self) -> u64 {
        self.record_bytes + self.cached_bytes
    }

    pub fn cached(&self) -> impl Iterator<Item = ContentKey> + '_ {
        self.cached.keys().copied()
    }

    pub fn restore_cached(&mut self, cached: Vec<CachedFacts>) {
        for entry in cached {
            self.enter_cached(entry);
        }
    }

    pub fn add_cached(&mut self, key: ContentKey, bytes: usize) -> CachedFacts {
        let order = self.cached_by_age.last_key_value().map_or(0, |(order, _)| order + 1);
        let cached = CachedFacts { key, order, bytes: bytes as u64 };
        self.enter_cached(cached);
        cached
    }

    /// Removes the oldest cached facts, if they take more than their share.
    pub fn evict_cached(&mut self, pack_bytes: u64) -> Option<ContentKey> {
        let is_over = self.cached_bytes > MIN_CACHE_BYTES.max(pack_bytes / CACHE_FRACTION);
        let oldest = *self.cached_by_age.values().next().filter(|_| is_over)?;
        self.remove_cached(oldest).then_some(oldest)
    }

    /// Forgets the cached facts of `key`, and says whether there were any.
    pub fn remove_cached(&mut self, key: ContentKey) -> bool {
        let Some(cached) = self.cached.remove(&key) else { return false };
        self.cached_by_age.remove(&cached.order);
        self.cached_bytes -= cached.bytes;
        true
    }

    fn enter_cached(&mut self, cached: CachedFacts) {
        self.remove_cached(cached.key);
        self.cached.insert(cached.key, cached);
        self.cached_by_age.insert(cached.order, cached.key);
        self.cached_bytes += cached.bytes;
    }
}
