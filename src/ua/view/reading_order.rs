//! What a newcomer reads first: the introduction, the entry points, each layer, the routes and the
//! most used definitions. The overview lists these, and the derived tour walks through them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::describe::{is_entry_point, is_manifest, is_readme};
use crate::extract::Role;
use crate::graph::Snapshot;
use crate::link::Source;
use crate::model::{EdgeType, FileClass, FileId, NodeRef, path, ua};

pub struct ReadingOrder {
    /// The README and the manifests at the root.
    pub introduction: Vec<NodeRef>,
    pub entry_points: Vec<NodeRef>,
    pub layers: Vec<LayerOutline>,
    pub routes: Vec<NodeRef>,
    /// The functions and classes that other files use, each with the number of those files.
    pub most_used: Vec<(NodeRef, usize)>,
}

pub struct LayerOutline {
    pub layer: ua::Layer,
    /// Its files, the most imported first.
    pub files: Vec<FileId>,
    /// The places in `layers` of those that its own code imports from, each with the number of
    /// imports, the highest first.
    pub imports: Vec<(usize, usize)>,
}

impl ReadingOrder {
    pub(super) fn of(graph: &Snapshot, layers: Vec<ua::Layer>) -> Self {
        let all = graph.in_path_order();
        let own: Vec<_> =
            all.iter().filter(|(_, entry)| !is_aside(&entry.source)).map(|&(file, _)| file).collect();
        let at_root = all.iter().filter(|(_, entry)| !entry.source.path.contains('/'));
        let readmes = at_root.clone().filter(|(_, entry)| is_readme(&entry.source.path));
        let manifests = at_root.filter(|(_, entry)| is_manifest(&entry.source));
        Self {
            introduction: readmes.chain(manifests).map(|&(file, _)| NodeRef::file(file)).collect(),
            entry_points: entry_points(graph, &own),
            layers: outlines(graph, &own, layers),
            routes: routes(graph, &own),
            most_used: most_used(graph, &own),
        }
    }
}

/// Tests, samples and benchmarks use the project, and do not show how it is built.
fn is_aside(source: &Source) -> bool {
    source.is_test_code || FileClass::is_sample(&source.path)
}

/// The files that a manifest names, the programs, and the outermost packages' front files. Those
/// that import most come first, which puts an application before its scripts.
fn entry_points(graph: &Snapshot, files: &[FileId]) -> Vec<NodeRef> {
    let depth = |file: FileId| path::ancestors(graph.path(file)).count();
    let (mut found, mut fronts) = (Vec::new(), Vec::new());
    for &file in files {
        let entry = graph.entry(file);
        if is_entry_point(&entry.source) {
            found.push(file);
        } else if path::stands_for_folder(&entry.source.path) && entry.imports().next().is_some() {
            fronts.push(file);
        } else if is_manifest(&entry.source) {
            let named = entry.edges.iter().filter(|edge| edge.edge_type == EdgeType::Configures);
            found.extend(named.map(|edge| edge.target.file));
        }
    }
    let top = fronts.iter().map(|&file| depth(file)).min();
    found.extend(fronts.into_iter().filter(|&file| Some(depth(file)) == top));
    // The scripts in a hidden folder belong to some tool.
    found.retain(|&file| graph.entry(file).source.class.is_program() && !graph.path(file).starts_with('.'));
    found.sort_by_cached_key(|&file| {
        (Reverse(graph.entry(file).imports().count()), depth(file), graph.path(file))
    });
    found.dedup();
    found.into_iter().map(NodeRef::file).collect()
}

fn outlines(graph: &Snapshot, own: &[FileId], layers: Vec<ua::Layer>) -> Vec<LayerOutline> {
    let mut layer_of = FxHashMap::default();
    let mut outlines = Vec::new();
    for (index, layer) in layers.into_iter().enumerate() {
        let files: Vec<_> = layer.node_ids.iter().filter_map(|id| Some(graph.find(id)?.file)).collect();
        layer_of.extend(files.iter().map(|&file| (file, index)));
        outlines.push(LayerOutline { layer, files, imports: Vec::new() });
    }
    let mut importers = FxHashMap::<FileId, usize>::default();
    let mut between = FxHashMap::<(usize, usize), usize>::default();
    for file in own.iter().filter(|&&file| graph.entry(file).source.class.is_program()) {
        for imported in graph.entry(*file).imports() {
            *importers.entry(imported).or_default() += 1;
            if let (Some(&from), Some(&to)) = (layer_of.get(file), layer_of.get(&imported))
                && from != to
            {
                *between.entry((from, to)).or_default() += 1;
            }
        }
    }
    for ((from, to), number) in between {
        outlines[from].imports.push((to, number));
    }
    for outline in &mut outlines {
        outline.imports.sort_unstable_by_key(|&(to, number)| (Reverse(number), to));
        outline.files.sort_by_cached_key(|&file| {
            let source = &graph.entry(file).source;
            let is_thin = source.facts.role() == Some(Role::Barrel) || source.facts.symbols().is_empty();
            (is_thin, Reverse(importers.get(&file).copied()), Reverse(source.facts.file().filled_lines))
        });
    }
    outlines
}

fn routes(graph: &Snapshot, files: &[FileId]) -> Vec<NodeRef> {
    let mut routes = Vec::new();
    for &file in files {
        let endpoints = graph.entry(file).routes().map(|route| NodeRef { file, symbol: route.endpoint });
        routes.extend(endpoints);
    }
    // An endpoint has a route for each place where it is mounted.
    routes.sort_by_cached_key(|&endpoint| graph.place(endpoint));
    routes.dedup();
    routes
}

fn most_used(graph: &Snapshot, files: &[FileId]) -> Vec<(NodeRef, usize)> {
    use EdgeType::{Calls, Implements, Inherits, References};
    let mut users = FxHashMap::<NodeRef, (FileId, usize)>::default();
    for &file in files {
        for edge in graph.entry(file).edges.iter() {
            let is_use = matches!(edge.edge_type, Calls | Implements | Inherits | References);
            if is_use && edge.target.file != file && !edge.target.is_file() && edge.target.is_in_ua() {
                let (last_user, number) = users.entry(edge.target).or_insert((edge.target.file, 0));
                *number += usize::from(std::mem::replace(last_user, file) != file);
            }
        }
    }
    let mut used: Vec<_> = users.into_iter().map(|(node, (_, number))| (node, number)).collect();
    used.retain(|&(node, _)| !is_aside(&graph.entry(node.file).source));
    used.sort_by_cached_key(|&(node, number)| (Reverse(number), graph.place(node)));
    used
}
