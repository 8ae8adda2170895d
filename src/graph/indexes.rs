//! The reverse indexes of a snapshot. Each is built when first read, and then kept up to date.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

use petgraph::Direction;
use rayon::prelude::*;
use strum::{EnumCount, VariantArray};

use super::{FileEntry, Snapshot, Use};
use crate::extract::Facts;
use crate::languages::test_conventions::TestRole;
use crate::link::{ContentKey, Providers};
use crate::model::{EdgeType, FileId, PostingTable, Postings, path};
use crate::system::progress::INLINE_FILES;

#[derive(Clone, Copy, Debug, EnumCount, VariantArray)]
pub(super) enum Index {
    /// By node and direction: the other files that own such a use. The edges that the
    /// hierarchy is read from are also listed by their target and type. It also lists the
    /// files that have routes, and those with a possible request.
    Uses,
    /// By name: the files that define it, or that are called so.
    Names,
    /// By name: the files that have an undecided use of it.
    Undecided,
    /// By the part that they play in choosing tests: the files.
    TestRoles,
    /// By lookup: the files whose linking made it.
    Lookups,
    /// By content key: the files.
    Contents,
}

impl Index {
    /// The keys under which the file is listed, sorted.
    fn keys(self, entry: &FileEntry, file: FileId) -> Vec<u32> {
        let (source, mut keys) = (&entry.source, Vec::new());
        match self {
            Self::Uses => {
                for Use { user, used, edge_type, .. } in entry.edges.iter().map(|edge| Use::of(file, edge)) {
                    keys.extend((used.file != file).then(|| key((used, Direction::Incoming))));
                    use EdgeType::{Implements, Inherits, MemberOf, Overrides};
                    if used.file != file && matches!(edge_type, Overrides | MemberOf | Inherits | Implements)
                    {
                        keys.push(key((used, edge_type)));
                    }
                    keys.extend((user.file != file).then(|| key((user, Direction::Outgoing))));
                }
                keys.extend(entry.route_keys().map(key));
            }
            Self::Names => {
                keys.extend(source.facts.symbols().iter().map(|symbol| key(source.facts.text(symbol.name))));
                keys.push(key(path::file_name(&source.path)));
                keys.extend(path::module_parts(&source.path).pop().map(key));
            }
            Self::Undecided => {
                let groups = entry.findings.undecided().chunk_by(|a, b| a.name == b.name);
                keys.extend(groups.map(|group| key(source.facts.text(group[0].name))));
            }
            Self::TestRoles => {
                keys.extend(TestRole::VARIANTS.iter().filter(|role| role.is_played_by(source)).map(key));
            }
            Self::Lookups => return entry.findings.lookups().to_vec(),
            Self::Contents => keys.push(key(source.content)),
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// A file that is only linked again keeps most of its keys, and this tells so without making them.
    fn is_same_for(self, old: &FileEntry, new: &FileEntry) -> bool {
        let is_same_source = old.source.is_same(&new.source);
        match self {
            Self::Uses => old.edges == new.edges && old.routing == new.routing,
            Self::Undecided => is_same_source && old.findings.undecided() == new.findings.undecided(),
            Self::Lookups => old.findings.lookups() == new.findings.lookups(),
            Self::Names | Self::TestRoles | Self::Contents => is_same_source,
        }
    }

    fn build(self, graph: &Snapshot) -> Postings {
        Postings::new(graph.entries().map(|(file, entry)| (file, self.keys(entry, file))))
    }
}

fn key(value: impl Hash) -> u32 {
    rustc_hash::FxBuildHasher.hash_one(value) as u32
}

#[derive(Clone, Default)]
pub(super) struct Indexes([Arc<OnceLock<Postings>>; Index::COUNT]);

impl Indexes {
    /// Takes what [`Snapshot::index_tables`] gave.
    pub(super) fn of(tables: &[PostingTable]) -> Self {
        Self(std::array::from_fn(|index| Arc::new(Postings::from(tables[index].clone()).into())))
    }

    /// Takes each changed file with its old entry and its new one.
    pub(super) fn update(&mut self, files: &[(FileId, [Option<&Arc<FileEntry>>; 2])]) {
        let update_one = |(index, built): (&Index, &mut Arc<OnceLock<Postings>>)| {
            let Some(postings) = Arc::make_mut(built).get_mut() else { return };
            for &(file, versions) in files {
                if !matches!(versions, [Some(old), Some(new)] if index.is_same_for(old, new)) {
                    let [old, new] =
                        versions.map(|entry| entry.map(|entry| index.keys(entry, file)).unwrap_or_default());
                    postings.update(file, &old, &new);
                }
            }
        };
        let at_once = if files.len() > INLINE_FILES { 1 } else { Index::COUNT };
        Index::VARIANTS.par_iter().zip(&mut self.0).with_min_len(at_once).for_each(update_one);
    }
}

impl Snapshot {
    /// The files that are listed under `value`, and perhaps a few more.
    pub(super) fn listed<T: Hash>(
        &self,
        index: Index,
        value: T,
    ) -> impl Iterator<Item = FileId> + use<'_, T> {
        self.postings(index).files(key(value))
    }

    pub fn files_with_role(&self, role: TestRole) -> impl Iterator<Item = FileId> + '_ {
        self.listed(Index::TestRoles, role)
    }

    /// The files by the lookups that linking them made.
    pub fn dependents(&self) -> &Postings {
        self.postings(Index::Lookups)
    }

    /// The facts of any file that has this content.
    pub fn facts_of(&self, content: ContentKey) -> Option<&Facts> {
        let mut sources = self.listed(Index::Contents, content).map(|file| &self.entry(file).source);
        sources.find(|source| source.content == content).map(|source| &source.facts)
    }

    /// Each index as one table, for a pack.
    pub fn index_tables(&self) -> impl Iterator<Item = PostingTable> {
        Index::VARIANTS.iter().map(|&index| self.postings(index).table())
    }

    /// The names of the indexes that differ from ones built anew.
    pub fn faulty_indexes(&self) -> Vec<String> {
        let is_faulty = |index: &&Index| self.postings(**index).table() != index.build(self).table();
        let mut faulty: Vec<_> =
            Index::VARIANTS.iter().filter(is_faulty).map(|index| format!("{index:?}")).collect();
        faulty.extend((!self.has_true_search_texts()).then(|| "Search".to_owned()));
        let mut providers = Providers::default();
        for (file, entry) in self.entries() {
            providers.replace(file, [None, Some(&entry.source)], |file| self.path(file), &mut Vec::new());
        }
        faulty.extend((providers.tables() != self.providers.tables()).then(|| "Providers".to_owned()));
        faulty
    }

    fn postings(&self, index: Index) -> &Postings {
        self.indexes.0[index as usize].get_or_init(|| index.build(self))
    }
}
