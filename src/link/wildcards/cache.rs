//! Keeps each index from the first search that needs it until a change concerns it.

use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::Index;
use crate::link::{Catalog, Key};
use crate::model::{FileId, Postings};

/// A thread that needs an index waits for the one that builds it. Building waits for nothing.
type Slot = Arc<OnceLock<Arc<Index>>>;

/// The indexes by their lists' keys. It holds every index that a linked file depends on.
#[derive(Default)]
pub struct IndexCache(RwLock<FxHashMap<Key, Slot>>);

impl Clone for IndexCache {
    fn clone(&self) -> Self {
        let mut slots = self.0.read().clone();
        slots.retain(|_, slot| slot.get().is_some());
        Self(RwLock::new(slots))
    }
}

impl IndexCache {
    pub(super) fn get(&self, catalog: &Catalog, file: FileId, list: &str) -> Arc<Index> {
        let key = catalog.source(file).binding_key(None, list);
        let known = self.0.read().get(&key).cloned();
        let slot = known.unwrap_or_else(|| self.0.write().entry(key).or_default().clone());
        slot.get_or_init(|| Arc::new(Index::build(catalog, file, list))).clone()
    }

    /// Indexes are not stored, so a start builds those of `file` that linked files depend on.
    pub fn restore(&self, catalog: &Catalog, file: FileId, dependents: &Postings) {
        let source = catalog.source(file);
        if !has_dependents(dependents, source.key.index()) {
            return;
        }
        for list in source.names_in(None) {
            if has_dependents(dependents, source.binding_key(None, list).index()) {
                self.get(catalog, file, list);
            }
        }
    }

    /// Builds anew the indexes that read one of the `changed` lookups, which are sorted.
    /// Returns the lookups into those indexes whose answers now differ.
    pub fn refresh(&self, catalog: &Catalog, changed: &[u32], dependents: &Postings) -> Vec<Key> {
        if changed.is_empty() {
            return Vec::new();
        }
        let mut stale = Vec::new();
        self.0.write().retain(|&key, slot| {
            let index = slot.get().filter(|index| index.depends_on(changed));
            stale.extend(index.map(|index| (key, index.clone())));
            index.is_none()
        });
        let mut differing = Vec::new();
        for (key, old) in stale {
            if catalog.has_file(old.file) && has_dependents(dependents, key.index()) {
                differing.extend(old.differences(&self.get(catalog, old.file, &old.list), key));
            } else {
                differing.push(key.index());
            }
        }
        differing
    }
}

fn has_dependents(dependents: &Postings, key: Key) -> bool {
    dependents.files(key.short()).next().is_some()
}
