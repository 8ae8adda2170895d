//! Which entries of one list of wildcards lead to each name.
//!
//! An index holds positions in the list, and no symbols or expressions, whose ids move with
//! every edit. It is a function of its recorded lookups, as a file's edges are.

use std::hash::BuildHasher;

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::MAX_SHORT_LIST;
use crate::extract::Expr;
use crate::link::{Catalog, Key, Resolver, Value};
use crate::model::{FileId, symmetric_difference};

/// How many entries of further lists an index takes in for each of its own. This keeps it in
/// proportion to its list: a short list in front of a large barrel uses the barrel's index.
const REACH_PER_ENTRY: usize = 64;
/// How many namespaces [`Index::start`] has at most.
const START_LENGTH: usize = 32;

pub struct Index {
    pub file: FileId,
    pub list: String,
    /// A hash of each entry's expression. It is empty for a list that cannot be indexed.
    entries: Vec<u64>,
    /// Sorted lists of positions, each of the entries that lead to some namespace.
    groups: Vec<Box<[u32]>>,
    /// Each name's short key with the group of a namespace that declares it, sorted.
    names: Vec<(u32, u32)>,
    unlisted: Vec<Unlisted>,
    start: Vec<u32>,
    lookups: Box<[u32]>,
}

/// A namespace whose names are not in the index, so that it may have any.
struct Unlisted {
    group: u32,
    /// Its file, and its name if it is not the file's module. A class or a record has neither.
    namespace: Option<(FileId, Option<Box<str>>)>,
}

impl Index {
    pub fn build(catalog: &Catalog, file: FileId, list: &str) -> Self {
        let source = catalog.source(file);
        let mut resolver = Resolver::for_index(catalog, file);
        let mut index = Self {
            file,
            list: list.to_owned(),
            entries: Vec::new(),
            groups: Vec::new(),
            names: Vec::new(),
            unlisted: Vec::new(),
            start: Vec::new(),
            lookups: Box::default(),
        };
        resolver.record(source.key);
        let expr = resolver.binding(file, None, list);
        let entries: Vec<_> = expr.into_iter().flat_map(|expr| source.facts.alternatives(expr)).collect();
        let is_nested = entries.iter().any(|&entry| matches!(source.facts.expr(entry), Expr::AnyOf { .. }));
        if entries.len() > 1 && !is_nested {
            let hashes = source.expr_hashes();
            index.entries = entries.iter().map(|entry| hashes[entry.0 as usize]).collect();
            // Resolving the list as a whole keeps its entries from being looked up through it.
            resolver.wildcards(file, list);
            let namespaces = entries.into_iter().map(|entry| resolver.own_value(file, entry)).collect();
            index.fill(&mut resolver, namespaces);
        }
        index.lookups = resolver.into_lookups();
        index
    }

    fn fill(&mut self, resolver: &mut Resolver, entries: Vec<Option<Value>>) {
        let mut graph = Namespaces::default();
        let mut budget = entries.len() * REACH_PER_ENTRY;
        for (position, namespace) in (0..).zip(entries) {
            let Some(namespace) = namespace else { continue };
            let node = graph.node(namespace);
            let positions = &mut graph.graph[node].1;
            if positions.is_empty() && self.start.len() < START_LENGTH {
                self.start.push(position);
            }
            positions.push(position);
        }

        // The graph grows as it is read, breadth first.
        let mut declared = Vec::new();
        while declared.len() < graph.graph.node_count() {
            let node = NodeIndex::new(declared.len());
            let namespace = graph.graph[node].0.clone();
            let Some(mut contents) = resolver.contents(&namespace) else {
                declared.push(None);
                continue;
            };
            // A way back into this list finds nothing that the search does not try anyway.
            contents.wildcards.retain(|(file, list)| (*file, list) != (self.file, &self.list));
            let mut length = 0;
            for (file, list) in &contents.wildcards {
                if let Some(expr) = resolver.binding(*file, None, list) {
                    length += resolver.source(*file).facts.leaves(expr).take(budget + 1).count();
                }
            }
            if length > budget {
                declared.push(None);
                continue;
            }
            budget -= length;
            for (file, list) in &contents.wildcards {
                for further in resolver.wildcards(*file, list).iter() {
                    let further = graph.node(further.clone());
                    graph.graph.add_edge(node, further, ());
                }
            }
            declared.push(Some(contents.names));
        }

        let group_of = graph.group_positions(&mut self.groups);
        for ((names, group), (namespace, _)) in
            declared.into_iter().zip(group_of).zip(graph.graph.node_weights())
        {
            match names {
                Some(names) => self.names.extend(names.into_iter().map(|name| (name.short(), group))),
                None => {
                    let namespace = match namespace {
                        Value::Module(file) => Some((*file, None)),
                        Value::Space(file, name) => Some((*file, Some(Box::from(&**name)))),
                        _ => None,
                    };
                    self.unlisted.push(Unlisted { group, namespace });
                }
            }
        }
        self.names.sort_unstable();
        self.names.dedup();
        self.names.shrink_to_fit();
    }

    pub fn is_usable(&self) -> bool {
        !self.entries.is_empty()
    }

    /// For each namespace that declares the name, the entries that lead to it.
    pub fn declaring(&self, name: u32) -> impl Iterator<Item = &[u32]> {
        let from_name = &self.names[self.names.partition_point(|&(other, _)| other < name)..];
        let own = from_name.iter().take_while(move |&&(other, _)| other == name);
        own.map(|&(_, group)| &*self.groups[group as usize])
    }

    /// For each namespace that may have any name, the entries that lead to it, and its number.
    pub fn unlisted(&self) -> impl Iterator<Item = (&[u32], usize)> {
        self.unlisted.iter().map(|unlisted| &*self.groups[unlisted.group as usize]).zip(0..)
    }

    pub fn unlisted_namespace(&self, number: usize) -> Option<Value> {
        Some(match self.unlisted[number].namespace.as_ref()? {
            (file, None) => Value::Module(*file),
            (file, Some(name)) => Value::Space(*file, (**name).into()),
        })
    }

    /// The positions of the first distinct namespaces.
    pub fn start(&self) -> &[u32] {
        &self.start
    }

    /// Whether building read any of these sorted lookups.
    pub fn depends_on(&self, lookups: &[u32]) -> bool {
        let (few, many) = if lookups.len() < self.lookups.len() {
            (lookups, &*self.lookups)
        } else {
            (&*self.lookups, lookups)
        };
        few.iter().any(|lookup| many.binary_search(lookup).is_ok())
    }

    /// The lookups that another version of this index answers differently. `list` is their list's key.
    pub fn differences(&self, other: &Self, list: Key) -> Vec<Key> {
        let [old, new] = [self, other].map(Self::answers);
        if old.whole != new.whole {
            return vec![list.index()];
        }
        let names = symmetric_difference(old.names.into_iter(), new.names.into_iter());
        let start = (old.start != new.start).then(|| list.start());
        names.map(|(name, _)| list.candidates(name)).chain(start).collect()
    }

    /// Entries count by what they say and not by position, so that an insertion concerns no others.
    fn answers(&self) -> Answers {
        let unlisted_groups: FxHashSet<_> = self.unlisted.iter().map(|unlisted| unlisted.group).collect();
        let always_tried = union(&self.groups, unlisted_groups);
        let hash_of = |positions: &[u32]| {
            // The count keeps the order between these entries and those that every search tries.
            let describe = |position: &u32| {
                (self.entries[*position as usize], always_tried.partition_point(|other| other < position))
            };
            FxBuildHasher.hash_one(positions.iter().map(describe).collect::<Vec<_>>())
        };
        let group_hashes: Vec<_> = self.groups.iter().map(|positions| hash_of(positions)).collect();
        let names =
            self.names.chunk_by(|one, other| one.0 == other.0).map(|declarations| match declarations {
                &[(name, group)] => (name, group_hashes[group as usize]),
                _ => (
                    declarations[0].0,
                    hash_of(&union(&self.groups, declarations.iter().map(|&(_, group)| group))),
                ),
            });
        let unlisted: Vec<_> = self
            .unlisted
            .iter()
            .map(|unlisted| (group_hashes[unlisted.group as usize], &unlisted.namespace))
            .collect();
        Answers {
            whole: FxBuildHasher.hash_one((self.is_usable(), self.entries.len() > MAX_SHORT_LIST, unlisted)),
            start: hash_of(&self.start),
            names: names.collect(),
        }
    }
}

/// Hashes of what an index answers.
struct Answers {
    /// What every search depends on.
    whole: u64,
    start: u64,
    /// Sorted by the names' short keys.
    names: Vec<(u32, u64)>,
}

/// The namespaces that a list leads to, each with its own positions in the list.
#[derive(Default)]
struct Namespaces {
    graph: DiGraph<(Value, Vec<u32>), ()>,
    nodes: FxHashMap<Value, NodeIndex>,
}

impl Namespaces {
    fn node(&mut self, namespace: Value) -> NodeIndex {
        *self.nodes.entry(namespace.clone()).or_insert_with(|| self.graph.add_node((namespace, Vec::new())))
    }

    /// Returns the group of each node, and fills `groups`. Nodes on a cycle share a group, and so
    /// do those with only one way to them.
    fn group_positions(&self, groups: &mut Vec<Box<[u32]>>) -> Vec<u32> {
        let mut group_of = vec![None; self.graph.node_count()];
        for cycle in kosaraju_scc(&self.graph).into_iter().rev() {
            let importers =
                cycle.iter().flat_map(|&node| self.graph.neighbors_directed(node, Direction::Incoming));
            let mut inherited: Vec<u32> =
                importers.filter_map(|importer| group_of[importer.index()]).collect();
            inherited.sort_unstable();
            inherited.dedup();
            let own: Box<[u32]> = cycle.iter().flat_map(|&node| self.graph[node].1.iter().copied()).collect();
            let group = match inherited[..] {
                [only] if own.is_empty() => only,
                _ => {
                    let group = groups.len() as u32;
                    groups.push(own);
                    groups[group as usize] = union(groups, inherited.into_iter().chain([group]));
                    group
                }
            };
            for node in cycle {
                group_of[node.index()] = Some(group);
            }
        }
        group_of.into_iter().flatten().collect()
    }
}

/// The positions in any of the chosen groups, sorted.
fn union(groups: &[Box<[u32]>], chosen: impl IntoIterator<Item = u32>) -> Box<[u32]> {
    let mut positions: Vec<_> =
        chosen.into_iter().flat_map(|group| groups[group as usize].iter().copied()).collect();
    positions.sort_unstable();
    positions.dedup();
    positions.into()
}
