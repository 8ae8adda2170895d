//! A graph whose tables and indexes lie in the store's pack, where they are read in place.

use std::sync::Arc;

use super::indexes::Indexes;
use super::{FileEntry, Snapshot};
use crate::link::Providers;
use crate::model::{FileId, PostingTable};

pub struct Packed {
    pub files: Vec<(FileId, Arc<FileEntry>)>,
    /// As [`Snapshot::index_tables`] gives them.
    pub indexes: Vec<PostingTable>,
    pub providers: Providers,
}

impl Snapshot {
    /// Gives the graph that a pack holds, with the files that have `changed` since. It reads the
    /// tables of those alone. It has no header and no annotations yet.
    pub fn restored(packed: Packed, changed: &[(FileId, Option<Arc<FileEntry>>)]) -> Self {
        let mut graph = Self::default();
        for (file, entry) in &packed.files {
            graph.put(*file, Some(entry));
        }
        let earlier = graph.clone();
        // An id may have gone from one path to another.
        for (file, new) in changed {
            if graph.get(*file).map(|old| &old.source.path) != new.as_ref().map(|new| &new.source.path) {
                graph.put(*file, None);
            }
        }
        for (file, new) in changed {
            graph.put(*file, new.as_ref());
        }
        graph.index_from(&packed.indexes, packed.providers, &earlier, changed.iter().map(|(file, _)| *file));
        let last = graph.entries().last().map(|(file, _)| file);
        graph.search_texts.invalidate(last.unwrap_or(FileId(0)));
        graph
    }

    /// Reads from `packed`, which was written from the `earlier` graph, all that is still as it was
    /// then. No answer changes.
    pub fn move_into(&mut self, packed: Packed, earlier: &Self) {
        let added = self.entries().map(|(file, _)| file).filter(|&file| earlier.get(file).is_none());
        let mut changed: Vec<_> = added.collect();
        for (file, copy) in packed.files {
            let (Some(old), Some(new)) = (earlier.get(file), self.get(file)) else {
                changed.push(file);
                continue;
            };
            let entry = if Arc::ptr_eq(old, new) {
                copy
            } else if old.is_same(new) {
                // The graph has moved into another pack meanwhile, or been clustered anew.
                Arc::new(FileEntry { batch: new.batch, ..FileEntry::clone(&copy) })
            } else {
                changed.push(file);
                let source = if old.source.is_same(&new.source) { &copy.source } else { &new.source };
                Arc::new(FileEntry { source: source.clone(), ..FileEntry::clone(new) })
            };
            self.entries.replace(file, Some(entry));
        }
        self.index_from(&packed.indexes, packed.providers, earlier, changed.into_iter());
    }

    /// Takes the indexes and providers of the `earlier` graph, and brings them up to date.
    fn index_from(
        &mut self,
        tables: &[PostingTable],
        mut providers: Providers,
        earlier: &Self,
        changed: impl Iterator<Item = FileId>,
    ) {
        let changed: Vec<_> = changed.map(|file| (file, [earlier.get(file), self.get(file)])).collect();
        let mut indexes = Indexes::of(tables);
        indexes.update(&changed);
        // All old versions go first, since a file's place among providers follows today's paths.
        for side in 0..2 {
            for &(file, entries) in changed.iter().filter(|(_, entries)| !is_same_source(*entries)) {
                let mut versions = [None; 2];
                versions[side] = entries[side].map(|entry| &*entry.source);
                providers.replace(file, versions, |file| self.path(file), &mut Vec::new());
            }
        }
        (self.indexes, self.providers) = (indexes, providers);
    }
}

fn is_same_source(entries: [Option<&Arc<FileEntry>>; 2]) -> bool {
    matches!(entries, [Some(old), Some(new)] if old.source.is_same(&new.source))
}
