//! Groups of files or functions that all depend on one another.

use std::cmp::Reverse;

use anyhow::Result;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::items::{Item, Link, List};
use super::paths::Chain;
use super::target::Finder;
use crate::graph::{Snapshot, Use};
use crate::model::{EdgeType, NodeRef};
use crate::params::{CyclesParams, SHORT_LIMIT, bound};

#[derive(Serialize, Deserialize)]
pub struct Cycles {
    /// Largest first.
    pub cycles: List<Cycle>,
}

/// A group in which each member depends on every other.
#[derive(Serialize, Deserialize)]
pub struct Cycle {
    pub members: List<Item>,
    /// A shortest way from the first member back to it.
    pub example: Chain,
}

pub fn answer(finder: &Finder, params: &CyclesParams) -> Result<Cycles> {
    let (graph, limit) = (finder.graph, bound(params.limit, SHORT_LIMIT));
    let edge_type = if params.calls { EdgeType::Calls } else { EdgeType::Imports };
    // A circle among users in the folder never leaves it.
    let uses = graph.files_at(&finder.scope(params.folder.as_deref())?).flat_map(|file| graph.uses_in(file));
    let groups =
        circular_groups(uses.filter(|usage| usage.edge_type == edge_type && usage.user != usage.used));
    let first = |uses: &[Use]| uses.iter().map(|usage| graph.place(usage.user)).min();
    let largest = List::least(limit, groups, |(members, uses)| (Reverse(members.len()), first(uses)));
    let cycles = largest.map(|(members, uses)| {
        let members = List::least(limit, members, |&node| graph.place(node));
        Cycle {
            example: shortest_circle(graph, members.items[0], &uses),
            members: members.map(|node| Item::of(graph, node)),
        }
    });
    Ok(Cycles { cycles })
}

/// The members of each strongly connected group of two or more, and the uses among them.
pub fn circular_groups<'g>(uses: impl Iterator<Item = Use<'g>>) -> Vec<(Vec<NodeRef>, Vec<Use<'g>>)> {
    let (mut arrows, mut indices) = (DiGraph::new(), FxHashMap::default());
    for usage in uses {
        let [user, used] = [usage.user, usage.used]
            .map(|node| *indices.entry(node).or_insert_with(|| arrows.add_node(node)));
        arrows.add_edge(user, used, usage);
    }
    let mut groups = kosaraju_scc(&arrows);
    groups.retain(|group| group.len() > 1);
    let describe = |mut group: Vec<_>| {
        group.sort_unstable();
        let uses = group.iter().flat_map(|&index| arrows.edges(index)).map(|arrow| *arrow.weight());
        let inner = uses.filter(|usage| group.binary_search(&indices[&usage.used]).is_ok());
        (group.iter().map(|&index| arrows[index]).collect(), inner.collect())
    };
    groups.into_iter().map(describe).collect()
}

/// A shortest way from `start` back to it, along the uses of a group that it is in.
pub fn shortest_circle(graph: &Snapshot, start: NodeRef, uses: &[Use]) -> Chain {
    let mut uses_of = FxHashMap::<_, Vec<_>>::default();
    for usage in uses {
        uses_of.entry(usage.used).or_default().push(usage);
    }
    // The first step of a shortest way from each member to the start.
    let (mut onward, mut frontier) = (FxHashMap::<NodeRef, &Use>::default(), vec![start]);
    while !onward.contains_key(&start) {
        frontier.sort_by_cached_key(|&node| graph.place(node));
        for usage in std::mem::take(&mut frontier).iter().filter_map(|node| uses_of.get(node)).flatten() {
            onward.entry(usage.user).or_insert_with(|| {
                frontier.push(usage.user);
                usage
            });
        }
    }
    let next = |usage: &&Use| (usage.used != start).then(|| onward[&usage.used]);
    let steps = std::iter::successors(Some(onward[&start]), next).zip(1..);
    Chain {
        start: Item::of(graph, start),
        steps: steps.map(|(usage, depth)| Link::to(graph, usage.used, usage, depth)).collect(),
    }
}
