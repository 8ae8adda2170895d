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
        /// The high half of each key in order, and where its files start. A last row ends the files.
        rows: [[u32; 2]],
        /// It is empty if they are all zero.
        low_halves: [u32],
        files: [FileId],
    }
}

impl Default for PostingTable {
    fn default() -> Self {
        static EMPTY: LazyLock<PostingTable> = LazyLock::new(|| PostingTable::new(std::iter::empty()));
        EMPTY.clone()
    }
}

impl PostingTable {
    /// Takes each key with each of its files, in the order of the keys.
    pub fn new(entries: impl Iterator<Item = (u64, FileId)>) -> Self {
        let (mut rows, mut low_halves, mut files, mut last) = (Vec::new(), Vec::new(), Vec::new(), None);
        for (key, file) in entries {
            if last.replace(key) != Some(key) {
                rows.push([(key >> 32) as u32, files.len() as u32]);
                low_halves.push(key as u32);
            }
            files.push(file);
        }
        if low_halves.iter().all(|&half| half == 0) {
            low_halves.clear();
        }
        let count = rows.len() / BUCKET_KEYS + 1;
        let mut buckets = vec![0; count + 1];
        for &[high_half, _] in &rows {
            buckets[bucket_of(high_half, count) + 1] += 1;
        }
        for bucket in 0..count {
            buckets[bucket + 1] += buckets[bucket];
        }
        rows.push([0, files.len() as u32]);
        Tables { buckets: &buckets, rows: &rows, low_halves: &low_halves, files: &files }.into()
    }

    pub fn get(&self, key: u64) -> &[FileId] {
        let (buckets, high_half) = (self.buckets(), (key >> 32) as u32);
        let bucket = bucket_of(high_half, buckets.len() - 1);
        let rows = buckets[bucket] as usize..buckets[bucket + 1] as usize;
        let mut lists = rows.filter(|&row| self.rows()[row][0] == high_half).map(|row| self.list(row));
        lists.find(|&(other, _)| other == key).map_or(&[], |(_, files)| files)
    }

    /// Each key in order, with its files.
    pub fn lists(&self) -> impl Iterator<Item = (u64, &[FileId])> {
        (0..self.rows().len() - 1).map(|row| self.list(row))
    }

    fn list(&self, row: usize) -> (u64, &[FileId]) {
        let ([high_half, start], [_, end]) = (self.rows()[row], self.rows()[row + 1]);
        let low_half = self.low_halves().get(row).copied().unwrap_or(0);
        (u64::from(high_half) << 32 | u64::from(low_half), &self.files()[start as usize..end as usize])
    }
}

/// A compact reverse index from hashed keys to files. Copies share all that neither changed.
///
/// Keys may collide, so a reader gets a superset and must check or tolerate extras.
#[derive(Clone, Default)]
pub struct Postings {
    table: PostingTable,
    /// The entries of the table that have gone since, and those that have come.
    toggled: OrdSet<Entry>,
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
        table_of(entries.into_iter()).into()
    }

    pub fn files(&self, key: u32) -> impl Iterator<Item = FileId> + '_ {
        let toggled_from =
            move |least: Entry| self.toggled.get_next(&least).filter(|&&next| split(next).0 == key);
        let toggled =
            std::iter::successors(toggled_from(entry(key, FileId(0))), move |&last| toggled_from(last + 1));
        symmetric_difference(
            self.table.get(entry(key, FileId(0))).iter().copied(),
            toggled.map(|&entry| split(entry).1),
        )
    }

    /// Moves the file from one sorted key list to another, touching only the difference.
    pub fn update(&mut self, file: FileId, old: &[u32], new: &[u32]) {
        for &key in symmetric_difference(old.iter(), new.iter()) {
            if self.toggled.insert(entry(key, file)).is_some() {
                self.toggled.remove(&entry(key, file));
            }
        }
    }

    /// Gives the whole index as one table. Equal indexes give equal tables, whatever their history.
    pub fn table(&self) -> PostingTable {
        if self.toggled.is_empty() {
            return self.table.clone();
        }
        let stored = self
            .table
            .lists()
            .flat_map(|(key, files)| files.iter().map(move |file| key | Entry::from(file.0)));
        table_of(symmetric_difference(stored, self.toggled.iter().copied()))
    }
}

fn table_of(sorted: impl Iterator<Item = Entry>) -> PostingTable {
    PostingTable::new(sorted.map(split).map(|(key, file)| (entry(key, FileId(0)), file)))
}

fn entry(key: u32, file: FileId) -> Entry {
    Entry::from(key) << 32 | Entry::from(file.0)
}

fn split(entry: Entry) -> (u32, FileId) {
    ((entry >> 32) as u32, FileId(entry as u32))
}

fn bucket_of(high_half: u32, buckets: usize) -> usize {
    ((u64::from(high_half) * buckets as u64) >> 32) as usize
}

/// The items that just one of two sorted lists has, in order.
pub fn symmetric_difference<T: Ord>(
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
