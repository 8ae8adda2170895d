//! The batches in the shape of Understand-Anything's `batches.json`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::graph::Snapshot;
use crate::model::{BatchAlgorithm, Category, EdgeType, FileId};

const MAX_NEIGHBOURS: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Batches<'g> {
    schema_version: u32,
    algorithm: BatchAlgorithm,
    total_files: usize,
    total_batches: usize,
    exports_by_path: BTreeMap<&'g str, Vec<&'g str>>,
    pub batches: Vec<Batch<'g>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch<'g> {
    pub batch_index: u32,
    #[serde(skip)]
    pub members: Vec<FileId>,
    files: Vec<File<'g>>,
    batch_import_data: BTreeMap<&'g str, Vec<&'g str>>,
    neighbor_map: BTreeMap<&'g str, Vec<Neighbour<'g>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'g> {
    path: &'g str,
    language: &'g str,
    size_lines: u32,
    file_category: Category,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Neighbour<'g> {
    path: &'g str,
    batch_index: u32,
    symbols: Vec<&'g str>,
}

/// The batches of the files that `is_wanted` accepts. Their other batch-mates count as neighbours.
pub fn batches(graph: &Snapshot, is_wanted: impl Fn(&str) -> bool) -> Batches<'_> {
    let entries = graph.in_path_order();
    let mut members = BTreeMap::<u32, Vec<FileId>>::new();
    let (mut imports, mut importers) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
    let mut exports_by_path = BTreeMap::new();
    for &(file, entry) in &entries {
        if is_wanted(&entry.source.path) {
            members.entry(entry.batch).or_default().push(file);
        }
        let mut imported: Vec<_> = entry.imports().collect();
        imported.sort_unstable_by_key(|&file| graph.path(file));
        imported.dedup();
        for &target in &imported {
            importers.entry(target).or_default().push(file);
        }
        imports.insert(file, imported);
        if entry.source.class.category == Category::Code {
            exports_by_path.insert(&*entry.source.path, exported_names(graph, file));
        }
    }
    let related =
        |file: FileId| imports[&file].iter().chain(importers.get(&file).into_iter().flatten()).copied();
    let degree = |file: FileId| imports[&file].len() + importers.get(&file).map_or(0, Vec::len);
    let neighbours = |file, members: &[FileId]| {
        let mut seen = FxHashSet::default();
        let all: Vec<_> = related(file).filter(|&other| seen.insert(other)).collect();
        let mut outside: Vec<_> = all.iter().copied().filter(|other| !members.contains(other)).collect();
        if all.len() > MAX_NEIGHBOURS {
            outside.sort_by_cached_key(|&other| (Reverse(degree(other)), graph.path(other)));
            outside.truncate(MAX_NEIGHBOURS);
        }
        let describe = |other| {
            let path = graph.path(other);
            Neighbour {
                path,
                batch_index: graph.entry(other).batch,
                symbols: exports_by_path.get(path).cloned().unwrap_or_default(),
            }
        };
        outside.into_iter().map(describe).collect::<Vec<_>>()
    };
    let describe = |&file: &FileId| {
        let source = &graph.entry(file).source;
        File {
            path: &source.path,
            language: &source.class.language,
            size_lines: source.facts.file().lines,
            file_category: source.class.category,
        }
    };
    let to_batch = |(batch_index, members): (u32, Vec<FileId>)| Batch {
        batch_index,
        files: members.iter().map(describe).collect(),
        batch_import_data: members
            .iter()
            .map(|file| (graph.path(*file), imports[file].iter().map(|&target| graph.path(target)).collect()))
            .collect(),
        neighbor_map: members
            .iter()
            .map(|&file| (graph.path(file), neighbours(file, &members)))
            .filter(|(_, list)| !list.is_empty())
            .collect(),
        members,
    };
    let batches: Vec<_> = members.into_iter().map(to_batch).collect();
    Batches {
        schema_version: 1,
        algorithm: graph.header.algorithm,
        total_files: entries.len(),
        total_batches: batches.len(),
        exports_by_path,
        batches,
    }
}

fn exported_names(graph: &Snapshot, file: FileId) -> Vec<&str> {
    let exports = graph.entry(file).ua_edges(file).into_iter().filter(|edge| edge.2 == EdgeType::Exports);
    let names = exports.filter_map(|(_, target, _)| {
        let (source, symbol) = graph.locate(target)?;
        Some(source.facts.text(source.facts.symbol(symbol?).name))
    });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}
