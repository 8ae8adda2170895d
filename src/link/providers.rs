//! The lookups that span the project: which files provide a key, and which marks are set.

use smallvec::SmallVec;

use super::{Key, Source};
use crate::model::{FileId, PostingTable, ShardedMap, difference};

/// Copies share their tables.
#[derive(Clone, Default)]
pub struct Providers {
    /// Files by their path's key and by their exports. They are in path order, so that no answer
    /// depends on history.
    table: PostingTable,
    /// The lists that differ from the table's.
    changed: ShardedMap<Key, SmallVec<[FileId; 2]>>,
    /// How many files set each mark. A file marks the folders around it.
    marks: ShardedMap<Key, u32>,
}

impl Providers {
    /// Takes what [`Self::tables`] gave.
    pub fn new(table: PostingTable, marks: &[(Key, u32)]) -> Self {
        let mut providers = Self { table, ..Self::default() };
        for &(key, count) in marks {
            providers.marks.shard_mut(&key).insert(key, count);
        }
        providers
    }

    /// Gives the lists and the marks, for a pack. Equal providers give equal tables, whatever their history.
    pub fn tables(&self) -> (PostingTable, Vec<(Key, u32)>) {
        let kept = self.table.lists().filter(|&(key, _)| self.changed.get(&Key(key)).is_none());
        let mut lists: Vec<_> =
            kept.chain(self.changed.iter().map(|(key, files)| (key.0, &**files))).collect();
        lists.sort_unstable_by_key(|&(key, _)| key);
        let entries = lists.into_iter().flat_map(|(key, files)| files.iter().map(move |&file| (key, file)));
        let mut marks: Vec<_> = self.marks.iter().map(|(&key, &count)| (key, count)).collect();
        marks.sort_unstable();
        (PostingTable::new(entries), marks)
    }

    pub(super) fn of(&self, key: Key) -> &[FileId] {
        match self.changed.get(&key) {
            Some(files) => files,
            None => self.table.get(key.0),
        }
    }

    pub(super) fn is_marked(&self, key: Key) -> bool {
        self.marks.get(&key).is_some()
    }

    /// Follows one path from its old version to its new one, and notes each key whose answer changes.
    /// `path_of` must know every other file that is provided.
    pub fn replace<'p>(
        &mut self,
        file: FileId,
        versions: [Option<&Source>; 2],
        path_of: impl Fn(FileId) -> &'p str,
        changed: &mut Vec<Key>,
    ) {
        let [old, new] = versions.map(|source| source.map(Source::exports).unwrap_or_default());
        for key in difference(&old, &new) {
            self.edit(key, |files| files.retain(|other| *other != file));
            changed.push(key);
        }
        let path = versions[1].map_or("", |source| &source.path);
        for key in difference(&new, &old) {
            self.edit(key, |files| files.insert(files.partition_point(|&other| path_of(other) < path), file));
            changed.push(key);
        }
        let [old, new] = versions.map(|source| source.map(Source::marks).unwrap_or_default());
        let steps =
            difference(&old, &new).map(|key| (key, -1)).chain(difference(&new, &old).map(|key| (key, 1)));
        for (key, step) in steps {
            let shard = self.marks.shard_mut(&key);
            let before = shard.remove(&key).unwrap_or(0);
            let after = before.saturating_add_signed(step);
            if after > 0 {
                shard.insert(key, after);
            }
            if before == 0 || after == 0 {
                changed.push(key);
            }
        }
    }

    fn edit(&mut self, key: Key, change: impl FnOnce(&mut SmallVec<[FileId; 2]>)) {
        let (shard, stored) = (self.changed.shard_mut(&key), self.table.get(key.0));
        let files = shard.entry(key).or_insert_with(|| stored.into());
        change(files);
        if **files == *stored {
            shard.remove(&key);
        }
    }
}
