//! A graph whose tables and indexes lie in the store's pack, where they are read in place.

use std::sync::Arc;

use super::indexes::Indexes;
use super::{FileEntry, Snapshot};
use crate::model::{FileId, PostingTable};

#[derive(Default)]
pub struct Packed {
    pub files: Vec<(FileId, Arc<FileEntry>)>,
    /// As [`Snapshot::index_tables`] gives them.
    pub indexes: Vec<PostingTable>,
}

impl Snapshot {
    /// Gives the graph that a pack holds, with the files that have `changed` since. It reads the
    /// tables of those alone. It has no header and no annotations yet.
    pub fn restored(packed: Packed, changed: &[(FileId, Option<Arc<FileEntry>>)]) -> Self {
        let mut graph = Self::default();
        for (file, entry) in &packed.files {
            graph.put(*file, Some(entry));
        }
        graph.indexes = Indexes::of(&packed.indexes);
        graph.update_indexes(changed);
        // An id may have gone from one path to another.
        for (file, new) in changed {
            if graph.get(*file).map(|old| &old.source.path) != new.as_ref().map(|new| &new.source.path) {
                graph.put(*file, None);
            }
        }
        for (file, new) in changed {
            graph.put(*file, new.as_ref());
        }
        let last = graph.entries().last().map(|(file, _)| file);
        graph.search_texts.invalidate(last.unwrap_or(FileId(0)));
        graph
    }

    /// Reads from `packed`, which was written from the `earlier` graph, all that is still as it was
    /// then. No answer changes.
    pub fn move_into(&mut self, packed: Packed, earlier: &Self) {
        let is_unchanged = |file| {
            let (Some(old), Some(new)) = (earlier.get(file), self.get(file)) else { return false };
            // The graph may have moved into another pack meanwhile.
            Arc::ptr_eq(old, new)
                || (old.source.path == new.source.path && old.batch == new.batch && old.is_same(new))
        };
        let (unchanged, changed): (Vec<_>, Vec<_>) =
            packed.files.into_iter().partition(|(file, _)| is_unchanged(*file));
        let added = self.entries().map(|(file, _)| file).filter(|&file| earlier.get(file).is_none());
        let files = changed.into_iter().map(|(file, _)| file).chain(added);
        let mut indexes = Indexes::of(&packed.indexes);
        indexes.update(&files.map(|file| (file, [earlier.get(file), self.get(file)])).collect::<Vec<_>>());
        self.indexes = indexes;
        for (file, copy) in unchanged {
            self.entries.replace(file, Some(copy));
        }
    }
}
