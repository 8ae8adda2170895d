//! The graph or a part of it, as JSON or as a drawing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use petgraph::Direction::{Incoming, Outgoing};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::BadRequest;
use super::items::Unknown;
use super::target::Finder;
use crate::graph::{Snapshot, Steps, Traversal};
use crate::model::{NodeRef, path, ua};
use crate::notation::{Drawing, Notation};
use crate::params::{ExportFormat, ExportParams, bound};
use crate::ua::view::{Detail, View};

#[derive(Serialize, Deserialize)]
pub struct Export {
    /// With a tab where the document breaks its line, since a message is one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawing: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<Unknown>,
}

/// The shape of a batch file.
#[derive(Serialize)]
struct Part {
    nodes: Vec<ua::Node>,
    edges: Vec<ua::Edge>,
}

pub fn answer(finder: &Finder, params: &ExportParams) -> Result<Export> {
    let notation = match params.format {
        ExportFormat::Json => None,
        ExportFormat::Dot => Some(Notation::Dot),
        ExportFormat::Mermaid => Some(Notation::Mermaid),
        ExportFormat::Graphml => Some(Notation::Graphml),
    };
    let levels = params.depth.filter(|_| params.around.is_empty());
    ensure!(
        levels.is_none() || notation.is_some(),
        BadRequest("a depth alone draws folders; choose the format dot, mermaid or graphml".into())
    );
    let graph = finder.graph;
    let (folder, targets) = (finder.scope(params.folder.as_deref())?, finder.targets(&params.around)?);
    let mut export = Export { graph: None, drawing: None, unknown: targets.unknown(graph) };
    let view = View::new(graph, if params.significant { Detail::Significant } else { Detail::Everything });
    let near = (!params.around.is_empty()).then(|| near(graph, &targets.nodes, bound(params.depth, 1)));
    match notation {
        _ if !targets.are_all_known() => {}
        None if folder.is_empty() && near.is_none() => export.graph = Some(document(&view)?),
        None => export.graph = Some(to_raw_value(&part(graph, &view, &folder, near))?),
        Some(notation) => {
            let drawing = match levels {
                Some(_) => folded(graph, &folder, bound(levels, 0)),
                None => draw(part(graph, &view, &folder, near)),
            };
            export.drawing = Some(drawing.write(notation));
        }
    }
    Ok(export)
}

fn document(view: &View) -> Result<Box<RawValue>> {
    let mut document = Vec::new();
    view.write_document(&mut document)?;
    document.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b'\t');
    Ok(RawValue::from_string(String::from_utf8(document)?)?)
}

/// The targets with their members, and what is within `depth` edges of them either way.
fn near(graph: &Snapshot, targets: &[NodeRef], depth: usize) -> FxHashSet<NodeRef> {
    let starts = graph.with_members(targets);
    let mut found: FxHashSet<_> = starts.iter().copied().collect();
    let steps = Steps { edges: |edge_type| edge_type.ua_type().is_some(), dispatch: false };
    let mut sides =
        [Incoming, Outgoing].map(|direction| (direction, Traversal::new(graph, direction, steps, &starts)));
    for _ in 0..depth {
        let mut reached = Vec::new();
        for (direction, side) in &mut sides {
            reached.extend(
                side.expand()
                    .iter()
                    .map(|usage| usage.far_end(*direction))
                    .filter(|&node| found.insert(node)),
            );
        }
        if reached.is_empty() {
            break;
        }
        for node in reached {
            for (_, side) in &mut sides {
                side.follow(node);
            }
        }
    }
    found
}

fn part(graph: &Snapshot, view: &View, folder: &str, near: Option<FxHashSet<NodeRef>>) -> Part {
    let mut files: Vec<_> = match &near {
        Some(near) => near.iter().map(|node| node.file).collect(),
        None => graph.files_at(folder).collect(),
    };
    files.retain(|&file| path::is_within(graph.path(file), folder));
    files.sort_by_key(|&file| graph.path(file));
    files.dedup();
    let near: Option<FxHashSet<_>> = near.map(|near| near.into_iter().map(|node| graph.id(node)).collect());
    let nodes = files.iter().flat_map(|&file| view.nodes(file));
    let nodes: Vec<_> =
        nodes.filter(|node| near.as_ref().is_none_or(|near| near.contains(&node.id))).collect();
    let ids: FxHashSet<_> = nodes.iter().map(|node| &node.id).collect();
    let edges = files.iter().flat_map(|&file| view.edges(file));
    Part {
        edges: edges.filter(|edge| ids.contains(&edge.source) && ids.contains(&edge.target)).collect(),
        nodes,
    }
}

fn draw(Part { nodes, edges }: Part) -> Drawing {
    let mut drawing = Drawing::default();
    for node in nodes {
        drawing.add_node(node);
    }
    for edge in edges {
        drawing.join(&edge.source, &edge.target, &edge.edge_type);
    }
    drawing
}

/// The imports between the folders and files that lie `levels` below `folder`.
fn folded(graph: &Snapshot, folder: &str, levels: usize) -> Drawing {
    let part_of = |file| {
        let file = Some(graph.path(file)).filter(|file| path::is_within(file, folder))?;
        let mut slashes = file.match_indices('/').map(|(at, _)| at).filter(|&at| at > folder.len());
        Some(slashes.nth(levels - 1).map_or(file, |slash| &file[..=slash]))
    };
    let (mut drawing, mut imports) = (Drawing::default(), BTreeMap::<_, usize>::new());
    for (file, entry) in graph.in_path_order() {
        let Some(importer) = part_of(file) else { continue };
        drawing.add(importer, importer, false);
        // One statement may import many files, as each in Go does.
        let statements = entry.import_statements().into_iter();
        let statements: BTreeSet<_> =
            statements.filter_map(|(file, line)| Some((part_of(file)?, line))).collect();
        for (imported, _) in statements.into_iter().filter(|&(imported, _)| imported != importer) {
            *imports.entry((importer, imported)).or_default() += 1;
        }
    }
    for ((importer, imported), number) in imports {
        let noun = if number == 1 { "import" } else { "imports" };
        drawing.join(importer, imported, &format!("{number} {noun}"));
    }
    drawing
}
