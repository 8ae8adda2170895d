//! Compares the live graph with a cold build.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Response, Service};
use crate::engine::cold_build;
use crate::graph::{Clock, Snapshot};
use crate::model::{FileId, NodeRef};
use crate::ua::view::{Detail, View};

const MAX_LISTED: usize = 50;
const ATTEMPTS: usize = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub equal: bool,
    pub difference_count: usize,
    /// Each starts with `live only:` or `cold only:`.
    pub differences: Vec<String>,
}

pub fn answer(service: &Service) -> Result<(Clock, Response)> {
    for _ in 0..ATTEMPTS {
        let engine = service.live.engine();
        let (layout, settings) = (engine.layout().clone(), engine.settings().clone());
        drop(engine);
        let (clock, mut differences) =
            service.whole_graph(|live| Ok(compare(live, &cold_build(&layout, &settings)?)))?;
        service.live.sync()?;
        // A write during the cold build explains a difference, and proves nothing.
        if differences.is_empty() || service.live.contents().graph.header.clock == clock {
            let difference_count = differences.len();
            differences.truncate(MAX_LISTED);
            return Ok((
                clock,
                Response::Verify(Verdict { equal: difference_count == 0, difference_count, differences }),
            ));
        }
    }
    bail!("the tree kept changing during the comparison; run it again when the tree is quiet")
}

fn compare(live: &Snapshot, cold: &Snapshot) -> Vec<String> {
    let (live_view, cold_view) = (View::new(live, Detail::Everything), View::new(cold, Detail::Everything));
    let mut pairs: Vec<_> = live_view
        .files()
        .iter()
        .map(|&file| (Some(file), cold.by_path().get(live.path(file)).copied()))
        .collect();
    let paired: BTreeSet<_> = pairs.iter().filter_map(|pair| pair.1).collect();
    pairs.extend(
        cold_view.files().iter().filter(|file| !paired.contains(file)).map(|&file| (None, Some(file))),
    );

    let [live_context, cold_context] =
        [live, cold].map(|graph| BTreeSet::from([format!("{:?}", graph.header.context)]));
    let mut differences = differences(&live_context, &cold_context);
    let faulty = live.faulty_indexes().into_iter();
    differences.extend(faulty.map(|index| format!("live only: a wrong entry in the index of {index}")));
    differences.par_extend(pairs.into_par_iter().flat_map_iter(|(in_live, in_cold)| {
        self::differences(&owned_by(live, &live_view, in_live), &owned_by(cold, &cold_view, in_cold))
    }));
    differences
}

fn differences(live: &BTreeSet<String>, cold: &BTreeSet<String>) -> Vec<String> {
    let live_only = live.difference(cold).map(|line| format!("live only: {line}"));
    live_only.chain(cold.difference(live).map(|line| format!("cold only: {line}"))).collect()
}

/// All that the file gives rise to, with what only queries show: lines of use and problems.
fn owned_by(graph: &Snapshot, view: &View, file: Option<FileId>) -> BTreeSet<String> {
    let Some(file) = file else { return BTreeSet::new() };
    let entry = graph.entry(file);
    let nodes = view.nodes(file).into_iter().filter_map(|node| serde_json::to_string(&node).ok());
    let edges = entry.edges.iter().map(|edge| {
        let [source, target] = [edge.source, edge.target].map(|node| graph.id(node));
        let manner = if edge.is_direct { " directly" } else { "" };
        format!("{source} {} {target}{manner} at lines {:?}", edge.edge_type.name(), edge.lines)
    });
    let own_kinds = entry.nodes(file).filter(|node| !node.is_in_ua());
    let own_kinds = own_kinds.map(|node| format!("{} at line {}", graph.id(node), graph.place(node).1));
    let undecided = entry.findings.undecided().iter().map(|usage| {
        let (path, name) = (&entry.source.path, entry.source.facts.text(usage.name));
        format!("{path}:{} {} an undecided {name}", usage.line, usage.edge_type.name())
    });
    let overriders =
        entry.findings.outside_overriders().iter().map(|&symbol| graph.id(NodeRef { file, symbol }));
    let routes = entry.routes().map(|route| {
        let endpoint = graph.id(NodeRef { file, symbol: route.endpoint });
        format!("{endpoint} is at {:?}, named {:?}", route.location.path, route.location.name)
    });
    let requests = entry.possible_requests().iter().map(|request| {
        format!("{}:{} may request {}", entry.source.path, request.line, graph.id(request.endpoint))
    });
    let facts = &entry.source.facts;
    nodes
        .chain(edges)
        .chain(own_kinds)
        .chain(undecided)
        .chain(routes)
        .chain(requests)
        .chain(entry.unresolved_imports.iter().map(|import| format!("{}: {import:?}", entry.source.path)))
        .chain(overriders.map(|id| format!("{id} may override an outside method")))
        .chain([format!(
            "{} with text {:016x} and problem {:?}",
            entry.source.path,
            facts.file().source_hash,
            facts.problem()
        )])
        .collect()
}
