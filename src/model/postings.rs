use std::sync::LazyLock;

use imbl::OrdSet;

use super::FileId;
use super::record::record;

/// About this many keys share their first bits, and are searched one by one.
const BUCKET_KEYS: usize = 4;

/// A key in the high half, and a file in the low one.
type Entry = u64;

record! {
    /// The files under each key, which never change.
    pub struct PostingTable from Tables {
        /// For each bucket and one more, where its keys start. Keys are hashes, so buckets fill evenly.
        buckets: [u32],
        /// Each key in order, and where its files start. A last row ends the files.
        keys: [[u32; 2]],
        files: [FileId],
    }
}

impl PostingTable {
    fn new(sorted: impl Iterator<Item = Entry>) -> Self {
        let (mut keys, mut files) = (Vec::<[u32; 2]>::new(), Vec::new());
        for (key, file) in sorted.map(split) {
            if keys.last().is_none_or(|last| last[0] != key) {
                keys.push([key, files.len() as u32]);
            }
            files.push(file);
        }
        let count = keys.len() / BUCKET_KEYS + 1;
        let mut buckets = vec![0; count + 1];
        for &[key, _] in &keys {
            buckets[bucket_of(key, count) + 1] += 1;
        }
        for bucket in 0..count {
            buckets[bucket + 1] += buckets[bucket];
        }
        keys.push([0, files.len() as u32]);
        Tables { buckets: &buckets, keys: &keys, files: &files }.into()
    }

    fn get(&self, key: u32) -> &[FileId] {
        let (buckets, keys) = (self.buckets(), self.keys());
        let bucket = bucket_of(key, buckets.len() - 1);
        let mut rows = buckets[bucket] as usize..buckets[bucket + 1] as usize;
        rows.find(|&row| keys[row][0] == key).map_or(&[], |row| self.files_at(row))
    }

    fn files_at(&self, row: usize) -> &[FileId] {
        &self.files()[self.keys()[row][1] as usize..self.keys()[row + 1][1] as usize]
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        let rows = 0..self.keys().len() - 1;
        rows.flat_map(move |row| self.files_at(row).iter().map(move |&file| entry(self.keys()[row][0], file)))
    }
}

/// A compact reverse index from hashed keys to files. Copies share all that neither changed.
///
/// Keys may collide, so a reader gets a superset and must check or tolerate extras.
#[derive(Clone)]
pub struct Postings {
    table: PostingTable,
    /// The entries of the table that have gone since, and those that have come.
    toggled: OrdSet<Entry>,
}

impl Default for Postings {
    fn default() -> Self {
        static EMPTY: LazyLock<PostingTable> = LazyLock::new(|| PostingTable::new(std::iter::empty()));
        EMPTY.clone().into()
    }
}

impl From<PostingTable> for Postings {
    fn from(table: PostingTable) -> Self {
        Self { table, toggled: OrdSet::new() }
    }
}

impl Postings {
    /// Takes each file with its distinct keys.
    pub fn new<K: AsRef<[u32]>>(files: impl Iterator<Item = (FileId, K)>) -> Self {
        let mut entries = Vec::new();
        for (file, keys) in files {
            entries.extend(keys.as_ref().iter().map(|&key| entry(key, file)));
        }
        entries.sort_unstable();
        PostingTable::new(entries.into_iter()).into()
    }

    pub fn files(&self, key: u32) -> impl Iterator<Item = FileId> + '_ {
        let toggled_from =
            move |least: Entry| self.toggled.get_next(&least).filter(|&&next| split(next).0 == key);
        let toggled =
            std::iter::successors(toggled_from(entry(key, FileId(0))), move |&last| toggled_from(last + 1));
        in_only_one(self.table.get(key).iter().copied(), toggled.map(|&entry| split(entry).1))
    }

    /// Moves the file from one sorted key list to another, touching only the difference.
    pub fn update(&mut self, file: FileId, old: &[u32], new: &[u32]) {
        for &key in in_only_one(old.iter(), new.iter()) {
            if self.toggled.insert(entry(key, file)).is_some() {
                self.toggled.remove(&entry(key, file));
            }
        }
    }

    /// All that the index holds. Equal indexes give equal tables, whatever their history.
    pub fn table(&self) -> PostingTable {
        if self.toggled.is_empty() {
            return self.table.clone();
        }
        PostingTable::new(in_only_one(self.table.entries(), self.toggled.iter().copied()))
    }
}

fn entry(key: u32, file: FileId) -> Entry {
    Entry::from(key) << 32 | Entry::from(file.0)
}

fn split(entry: Entry) -> (u32, FileId) {
    ((entry >> 32) as u32, FileId(entry as u32))
}

fn bucket_of(key: u32, buckets: usize) -> usize {
    ((u64::from(key) * buckets as u64) >> 32) as usize
}

/// The items that just one of two sorted lists has, in order.
fn in_only_one<T: Ord>(
    ones: impl Iterator<Item = T>,
    others: impl Iterator<Item = T>,
) -> impl Iterator<Item = T> {
    let (mut ones, mut others) = (ones.peekable(), others.peekable());
    std::iter::from_fn(move || {
        loop {
            match (ones.peek(), others.peek()) {
                (Some(one), Some(other)) if one == other => drop((ones.next(), others.next())),
                (Some(one), Some(other)) if one > other => return others.next(),
                _ => return ones.next().or_else(|| others.next()),
            }
        }
    })
}

/// The items of one sorted list that another lacks.
pub fn difference<'a, T: Ord + Copy>(items: &'a [T], others: &'a [T]) -> impl Iterator<Item = T> + 'a {
    let mut others = others.iter().peekable();
    items.iter().copied().filter(move |item| {
        while others.next_if(|other| *other < item).is_some() {}
        others.peek() != Some(&item)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_lists_what_plain_lists_do_through_updates_and_new_tables() {
        let mut rng = fastrand::Rng::with_seed(1);
        let keys: Vec<_> = (0..40).map(|_| rng.u32(..)).chain([0, u32::MAX]).collect();
        let (mut postings, mut lists) = (Postings::default(), vec![Vec::new(); 300]);
        for round in 0..3000 {
            let file = rng.usize(..lists.len());
            let new: BTreeSet<_> = (0..rng.usize(..6)).map(|_| keys[rng.usize(..keys.len())]).collect();
            let old = std::mem::replace(&mut lists[file], new.into_iter().collect());
            let (copy, count) = (postings.clone(), postings.files(0).count());
            postings.update(FileId(file as u32), &old, &lists[file]);
            assert_eq!(copy.files(0).count(), count);
            if round % 700 == 0 {
                postings = postings.table().into();
            }
        }
        let files = || (0..).map(FileId).zip(&lists);
        for key in keys.into_iter().chain([1]) {
            let expected = files().filter(|(_, keys)| keys.contains(&key));
            assert!(postings.files(key).eq(expected.map(|(file, _)| file)), "key {key}");
        }
        assert!(postings.table() == Postings::new(files()).table());
    }
}
