//! Tables whose copies share storage until one is changed, and that read as fast as plain ones.
//! They serve the hottest lookups, for which the trees of `imbl` take several steps too many.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::FileId;

const CHUNK_FILES: usize = 128;
const SHARDS: usize = 512;

/// A value for each of some files.
#[derive(Clone)]
pub struct FileMap<T> {
    chunks: Arc<Vec<Arc<[Option<T>; CHUNK_FILES]>>>,
}

impl<T> Default for FileMap<T> {
    fn default() -> Self {
        Self { chunks: Arc::default() }
    }
}

impl<T: Clone> FileMap<T> {
    pub fn get(&self, file: FileId) -> Option<&T> {
        self.chunks.get(file.index() / CHUNK_FILES)?[file.index() % CHUNK_FILES].as_ref()
    }

    /// Sets or removes the file's value, and gives the one that it had.
    pub fn replace(&mut self, file: FileId, value: Option<T>) -> Option<T> {
        let (chunks, chunk) = (Arc::make_mut(&mut self.chunks), file.index() / CHUNK_FILES);
        while chunks.len() <= chunk {
            chunks.push(Arc::new(std::array::from_fn(|_| None)));
        }
        std::mem::replace(&mut Arc::make_mut(&mut chunks[chunk])[file.index() % CHUNK_FILES], value)
    }

    /// In the order of the ids.
    pub fn iter(&self) -> impl Iterator<Item = (FileId, &T)> + Clone {
        let slots = (0..).map(FileId).zip(self.chunks.iter().flat_map(|chunk| chunk.iter()));
        slots.filter_map(|(file, slot)| Some((file, slot.as_ref()?)))
    }
}

/// A hash map in shards, of which a change copies one.
#[derive(Clone)]
pub struct ShardedMap<K, V> {
    shards: Arc<[Arc<FxHashMap<K, V>>; SHARDS]>,
}

impl<K, V> Default for ShardedMap<K, V> {
    fn default() -> Self {
        let empty = Arc::<FxHashMap<K, V>>::default();
        Self { shards: Arc::new(std::array::from_fn(|_| empty.clone())) }
    }
}

impl<K: Hash + Eq + Clone, V: Clone> ShardedMap<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.shards[shard_of(key)].get(key)
    }

    /// In no meaningful order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.shards.iter().flat_map(|shard| shard.iter())
    }

    /// The part of the map in which `key` may be changed.
    pub fn shard_mut(&mut self, key: &K) -> &mut FxHashMap<K, V> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.shards)[shard_of(key)])
    }
}

/// The maps themselves use the hash's lowest and highest bits.
fn shard_of(key: &impl Hash) -> usize {
    (FxBuildHasher.hash_one(key) >> 32) as usize % SHARDS
}
