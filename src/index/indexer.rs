//! Links the changed files, places them in batches and merges those into a delta.
//! It does no I/O, and a first index is the case where the graph starts empty.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::read_source;
use crate::extract::decode;
use crate::frameworks::RouteTable;
use crate::graph::{Change, Delta, FileEntry, Header, Snapshot, nodes_of};
use crate::index::batch::{self, BatchSizes, ImportGraph};
use crate::index::merge::{self, Batch, MergeEdge, MergeNode};
use crate::link::{self, Catalog, Links, Source};
use crate::model::{
    BatchAlgorithm, Category, Context, Edge, EdgeKey, EdgeType, Edges, FileId, NodeRef, path,
};
use crate::system::fault;
use crate::system::progress::{Cancelled, INLINE_FILES, Progress};

/// How many files on either side, in path order, may offer a new file their batch.
const SIBLINGS_ASKED: usize = 4;
/// How many files are remembered as they were before an edit.
const EDITS_KEPT: usize = 32;

/// What linking and batching remember between updates. It can be rebuilt from the graph, and
/// must be whenever one of its deltas is not applied. Copies share their tables.
#[derive(Clone)]
pub struct Indexer {
    catalog: Catalog,
    routes: RouteTable,
    batch_sizes: BatchSizes,
    free_ids: imbl::Vector<FileId>,
    next_id: u32,
    /// The version that each lately edited file had before its first edit under this HEAD, which a
    /// comparison with HEAD then need not parse.
    before_edits: imbl::OrdMap<Arc<str>, Arc<Source>>,
}

impl Indexer {
    pub fn new(graph: &Snapshot) -> Self {
        let next_id = graph.entries().last().map_or(0, |(file, _)| file.0 + 1);
        Self {
            catalog: Catalog::new(
                graph.header.context.clone(),
                graph.entries().map(|(file, entry)| (file, &entry.source)),
                graph.providers.clone(),
                graph.dependents(),
            ),
            routes: RouteTable::new(
                graph
                    .entries()
                    .filter_map(|(file, entry)| Some((file, &entry.source, entry.routing.as_deref()?))),
            ),
            batch_sizes: graph.entries().map(|(_, entry)| entry.batch).collect(),
            free_ids: (0..next_id).map(FileId).filter(|&file| graph.get(file).is_none()).collect(),
            next_id,
            before_edits: imbl::OrdMap::new(),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The version of `path` that these bytes would be. `None` if they are binary.
    pub fn source(&self, path: &str, bytes: &[u8]) -> Option<Arc<Source>> {
        let known = self
            .before_edits
            .get(path)
            .filter(|old| old.facts.file().source_hash == xxh3_64(decode(bytes).as_bytes()));
        known.cloned().or_else(|| read_source(path, bytes))
    }

    pub fn update(
        &mut self,
        graph: &Snapshot,
        changes: &[Change],
        context: Context,
        progress: &Progress,
    ) -> Result<Delta, Cancelled> {
        let (changed, removed) = self.catalogue(graph, changes, &context);
        let mut affected = self.catalog.take_affected(graph.dependents());
        if fault::is_injected("no-invalidation") {
            affected.clear();
        }
        let mut files: Vec<_> = affected.into_iter().chain(changed).collect();
        files.sort_unstable_by_key(|&file| &self.catalog.source(file).path);
        files.dedup();
        let mut links = progress.map(&files, INLINE_FILES, |&file| link::link(&self.catalog, file))?;
        self.join_routes(&mut files, &mut links, &removed, progress)?;

        let (algorithm, batches) = self.assign_batches(graph, &files, &links);
        let edges = links.iter_mut().map(|links| std::mem::take(&mut links.edges)).collect();
        let edges = self.strip_and_merge(graph, &files, &removed, &batches, edges);

        let changed_entry = |(&file, links)| {
            let (source, edges) = (self.catalog.source(file).clone(), edges.get(&file).cloned());
            let entry = FileEntry::new(file, source, links, edges.unwrap_or_default(), batches[&file]);
            (!graph.get(file).is_some_and(|old| old.is_same(&entry))).then(|| (file, Some(Arc::new(entry))))
        };
        let mut entries: Vec<_> =
            files.par_iter().zip(links).with_min_len(INLINE_FILES).filter_map(changed_entry).collect();
        entries.extend(removed.iter().map(|&file| (file, None)));
        // Not before now, so that one delta never gives an id two paths.
        self.free_ids.extend(removed);
        Ok(Delta {
            header: Header { clock: graph.header.clock, context, algorithm },
            files: entries,
            providers: self.catalog.all_providers().clone(),
            linked: files.len(),
        })
    }

    /// Enters what the linked files declare in the route table, links the files that this concerns
    /// too, and gives them all their whole routes and the edges of their requests.
    fn join_routes(
        &mut self,
        files: &mut Vec<FileId>,
        links: &mut Vec<Links>,
        removed: &[FileId],
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let declared = files.iter().zip(&*links).map(|(&file, links)| {
            (
                file,
                links
                    .routing
                    .as_ref()
                    .map(|routing| (self.catalog.source(file).clone(), routing.declared.clone())),
            )
        });
        let concerned = self.routes.update(declared.chain(removed.iter().map(|&file| (file, None))));
        if !concerned.is_empty() {
            links.extend(progress.map(&concerned, INLINE_FILES, |&file| link::link(&self.catalog, file))?);
            files.extend(concerned);
        }
        let complete = |(&file, links): (&FileId, &mut Links)| self.routes.complete(file, links);
        files.par_iter().zip(links).with_min_len(INLINE_FILES).for_each(complete);
        Ok(())
    }

    /// Enters the changes in the catalog. Gives the added or edited files, and the removed ones.
    fn catalogue(
        &mut self,
        graph: &Snapshot,
        changes: &[Change],
        context: &Context,
    ) -> (Vec<FileId>, Vec<FileId>) {
        let (mut changed, mut removed) = (Vec::new(), Vec::new());
        self.catalog.set_context(context);
        let has_head_moved = context.head != graph.header.context.head;
        if has_head_moved {
            self.before_edits.clear();
        }
        for (path, source) in changes {
            let file = match (graph.by_path().get(path), source) {
                (Some(&file), _) => file,
                (None, None) => continue,
                (None, Some(_)) => self.free_ids.pop_back().unwrap_or_else(|| {
                    self.next_id += 1;
                    FileId(self.next_id - 1)
                }),
            };
            self.catalog.replace(file, source.clone());
            if let Some(old) =
                graph.get(file).filter(|_| !has_head_moved && self.before_edits.len() < EDITS_KEPT)
            {
                self.before_edits.entry(path.clone()).or_insert_with(|| old.source.clone());
            }
            if source.is_some() {
                changed.push(file);
            } else {
                self.batch_sizes.leave(graph.entry(file).batch);
                removed.push(file);
            }
        }
        removed.sort_unstable();
        (changed, removed)
    }

    fn assign_batches(
        &mut self,
        graph: &Snapshot,
        files: &[FileId],
        links: &[Links],
    ) -> (BatchAlgorithm, FxHashMap<FileId, u32>) {
        let imports = files.iter().zip(links).flat_map(|(&file, links)| {
            let imports = links.edges.iter().filter(|edge| edge.edge_type == EdgeType::Imports);
            imports.map(move |edge| (file, edge.target.file))
        });
        if graph.counts().files == 0 {
            let (algorithm, batches) =
                cluster(files.iter().map(|&file| (file, &**self.catalog.source(file))), imports);
            self.batch_sizes = batches.values().copied().collect();
            return (algorithm, batches);
        }
        let mut batches: FxHashMap<_, _> =
            files.iter().filter_map(|&file| Some((file, graph.get(file)?.batch))).collect();
        let mut partners = FxHashMap::<FileId, FxHashSet<FileId>>::default();
        for (importer, imported) in imports {
            for (file, partner) in [(importer, imported), (imported, importer)]
                .into_iter()
                .filter(|(file, _)| graph.get(*file).is_none())
            {
                partners.entry(file).or_default().insert(partner);
            }
        }
        for &file in files.iter().filter(|&&file| graph.get(file).is_none()) {
            let batch_of =
                |other: &FileId| batches.get(other).copied().or_else(|| Some(graph.get(*other)?.batch));
            let partners: Vec<_> = partners.get(&file).into_iter().flatten().filter_map(batch_of).collect();
            let batch = self.batch_sizes.admit(&partners, sibling_batches(graph, self.catalog.source(file)));
            batches.insert(file, batch);
        }
        (graph.header.algorithm, batches)
    }

    /// Merges the fresh batches over what the graph holds once their files are stripped.
    /// No two own the same edge, so each is merged by itself, with the others as existing.
    fn strip_and_merge(
        &self,
        graph: &Snapshot,
        files: &[FileId],
        removed: &[FileId],
        batch_of: &FxHashMap<FileId, u32>,
        edges: Vec<Vec<Edge>>,
    ) -> FxHashMap<FileId, Edges> {
        let mut members = BTreeMap::<u32, Vec<_>>::new();
        for (&file, edges) in files.iter().zip(edges) {
            members.entry(batch_of[&file]).or_default().push((file, edges));
        }
        let existing = |node: &NodeRef| {
            if batch_of.contains_key(&node.file) {
                node.is_file() || self.catalog.source(node.file).facts.find_symbol(node.symbol).is_some()
            } else {
                removed.binary_search(&node.file).is_err() && graph.locate(*node).is_some()
            }
        };
        let merge_one = |members: Vec<(FileId, Vec<Edge>)>| {
            let nodes =
                members.iter().flat_map(|&(file, _)| nodes_of(self.catalog.source(file), file)).collect();
            let edges = members
                .into_iter()
                .flat_map(|(owner, edges)| edges.into_iter().map(move |edge| Owned { owner, edge }));
            let merged = merge::merge(existing, [Batch { nodes, edges: edges.collect() }]);
            debug_assert!(merged.dropped.is_empty(), "the linker made an edge to a node that does not exist");
            let by_owner = merged.graph.edges.chunk_by(|a, b| a.owner == b.owner);
            let by_owner = by_owner
                .map(|owned| (owned[0].owner, Edges::new(owned.iter().map(|owned| &owned.edge).collect())));
            by_owner.collect::<Vec<_>>()
        };
        if files.len() <= INLINE_FILES {
            members.into_values().flat_map(merge_one).collect()
        } else {
            members.into_par_iter().flat_map_iter(|(_, members)| merge_one(members)).collect()
        }
    }
}

/// Clusters the whole graph anew. Only batch numbers change.
pub fn recluster(graph: &Snapshot) -> Delta {
    let entries = graph.in_path_order();
    let files = entries.iter().map(|(file, entry)| (*file, &*entry.source));
    let imports = entries.iter().flat_map(|(file, entry)| entry.imports().map(|imported| (*file, imported)));
    let (algorithm, batches) = cluster(files, imports);
    let moved =
        entries.into_iter().filter(|(file, entry)| entry.batch != batches[file]).map(|(file, entry)| {
            (file, Some(Arc::new(FileEntry { batch: batches[&file], ..FileEntry::clone(entry) })))
        });
    Delta {
        header: Header { algorithm, ..graph.header.clone() },
        files: moved.collect(),
        providers: graph.providers.clone(),
        linked: 0,
    }
}

/// `files` is every file, in path order, and `imported` each importer with what it imports.
fn cluster<'a>(
    files: impl Iterator<Item = (FileId, &'a Source)>,
    imported: impl Iterator<Item = (FileId, FileId)>,
) -> (BatchAlgorithm, FxHashMap<FileId, u32>) {
    let files: Vec<_> = files.map(|(file, source)| (file, &*source.path, source.class.category)).collect();
    let mut imports = ImportGraph::with_capacity(files.len(), 0);
    let nodes: FxHashMap<_, _> = files
        .iter()
        .filter(|file| file.2 == Category::Code)
        .map(|file| (file.0, imports.add_node(file.0)))
        .collect();
    let pairs =
        imported.filter_map(|(importer, imported)| Some((*nodes.get(&importer)?, *nodes.get(&imported)?)));
    let mut pairs: Vec<_> = pairs.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    for (a, b) in pairs {
        imports.add_edge(a, b, ());
    }
    let (algorithm, planned) = batch::plan(&files, &imports);
    let batches: FxHashMap<_, _> = (1..)
        .zip(planned)
        .flat_map(|(batch, files)| files.into_iter().map(move |file| (file, batch)))
        .collect();
    (algorithm, batches)
}

/// The batches of nearby files in the same folder, code for code and the rest for the rest.
fn sibling_batches<'a>(graph: &'a Snapshot, source: &'a Source) -> impl Iterator<Item = u32> + 'a {
    let at = Bound::Excluded(&*source.path);
    let before = graph.by_path().range::<_, str>((Bound::Unbounded, at)).rev().take(SIBLINGS_ASKED);
    let after = graph.by_path().range::<_, str>((at, Bound::Unbounded)).take(SIBLINGS_ASKED);
    let kind = |source: &'a Source| (path::parent(&source.path), source.class.category == Category::Code);
    before
        .chain(after)
        .map(|(_, &file)| graph.entry(file))
        .filter(move |other| kind(&other.source) == kind(source))
        .map(|other| other.batch)
}

struct Owned {
    owner: FileId,
    edge: Edge,
}

impl MergeNode for NodeRef {
    type Id = Self;

    fn id(&self) -> Self {
        *self
    }
}

impl MergeEdge for Owned {
    type Id = NodeRef;
    type Key = (FileId, EdgeKey);

    fn key(&self) -> Self::Key {
        (self.owner, self.edge.key())
    }

    fn ends(&self) -> [&NodeRef; 2] {
        [&self.edge.source, &self.edge.target]
    }

    fn merge(&mut self, later: Self) {
        self.edge.is_direct &= later.edge.is_direct;
        for line in later.edge.lines {
            if let Err(position) = self.edge.lines.binary_search(&line) {
                self.edge.lines.insert(position, line);
            }
        }
    }
}
