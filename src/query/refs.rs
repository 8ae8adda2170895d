//! Every line that uses a definition, or may.

use std::cmp::Reverse;

use anyhow::Result;
use petgraph::Direction::Incoming;

use super::items::{Item, Link, List, fair_share};
use super::relations::{Group, Relations};
use super::target::Finder;
use crate::graph::{Snapshot, Use};
use crate::model::{EdgeType, NodeRef};
use crate::params::{RefsParams, USUAL_LIMIT, bound};

/// One line of a use.
type Line<'g> = (u32, Use<'g>);

pub fn answer(finder: &Finder, params: &RefsParams) -> Result<Relations> {
    let (graph, targets) = (finder.graph, finder.targets([&params.target])?);
    let limit = bound(params.limit, USUAL_LIMIT);
    let mut nodes = if params.members { graph.with_members(&targets.nodes) } else { targets.nodes.clone() };
    if nodes.len() > limit {
        // The limit should cut the definitions with the least to show.
        nodes.sort_by_cached_key(|&node| Reverse(graph.uses(node, Incoming).count()));
    }
    let found = List::first(limit, nodes.into_iter().map(|node| (node, lines_of_use(graph, node))));
    let shares = [0, 1]
        .map(|tier| fair_share(found.items.iter().map(|(_, lines)| lines[tier].len()).collect(), limit));
    let groups = found.map(|(node, [sure, possible])| Group {
        target: Item::of(graph, node),
        links: list(graph, sure, shares[0]),
        possible: Some(list(graph, possible, shares[1])),
        other_uses: 0,
        unresolved: None,
    });
    Ok(Relations { groups, unknown: targets.unknown(graph) })
}

/// The sure lines and the possible ones. Each line is in one of them, once.
fn lines_of_use(graph: &Snapshot, node: NodeRef) -> [Vec<Line<'_>>; 2] {
    let [mut uses, mut possible] = graph.sure_and_possible_uses(node);
    for class in graph.across_construction(node, Incoming) {
        let is_call = |usage: &Use| usage.edge_type == EdgeType::Calls;
        uses.extend(graph.uses(class, Incoming).filter(is_call));
        possible.extend(graph.each_undecided_use(class).filter(is_call));
    }
    let mut lines = Vec::with_capacity(uses.iter().chain(&possible).map(|usage| usage.lines.len()).sum());
    for usage in uses.into_iter().chain(possible) {
        match usage.lines {
            // A test is tied to its subject by its name, and on no line.
            [] if usage.edge_type == EdgeType::TestedBy => {}
            [] => lines.push((
                graph.definition(usage.user).1.map_or(1, |symbol| symbol.name_line),
                Use { owner: usage.user.file, ..usage },
            )),
            stated => lines.extend(stated.iter().map(|&line| (line, usage))),
        }
    }
    lines.sort_unstable_by(|(line, usage), (other_line, other)| {
        let kind = |usage: &Use| (usage.doubt.is_some(), usage.edge_type);
        let rest = |usage: &Use| (graph.place(usage.user), usage.doubt.map(|doubt| doubt.explain(graph)));
        let (key, other_key) = ((usage.owner, line, kind(usage)), (other.owner, other_line, kind(other)));
        key.cmp(&other_key).then_with(|| rest(usage).cmp(&rest(other)))
    });
    lines.dedup_by_key(|(line, usage)| (usage.owner, *line));
    let possible = lines.extract_if(.., |(_, usage)| usage.doubt.is_some()).collect();
    [lines, possible]
}

fn list(graph: &Snapshot, lines: Vec<Line>, limit: usize) -> List<Link> {
    let order = |(line, usage): &Line| {
        let source = &graph.entry(usage.owner).source;
        (source.is_test_code, &*source.path, *line)
    };
    List::least(limit, lines, order)
        .map(|(line, usage)| Link::to(graph, usage.user, &Use { lines: &[line], ..usage }, 1))
}
