//! A shortest chain of dependencies from one target to another.

use anyhow::Result;
use petgraph::Direction::{Incoming, Outgoing};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::items::{Item, Link, Unknown};
use super::target::Finder;
use crate::graph::{Snapshot, Steps, Traversal, Use};
use crate::model::{EdgeType, NodeRef};
use crate::params::PathParams;

#[derive(Serialize, Deserialize)]
pub struct PathAnswer {
    /// `None` if there is no path.
    pub path: Option<Chain>,
    /// With no path, whether there is one the other way.
    pub reverse: bool,
    pub unknown: Vec<Unknown>,
}

#[derive(Serialize, Deserialize)]
pub struct Chain {
    pub start: Item,
    /// Each is used by the one before.
    pub steps: Vec<Link>,
}

pub fn answer(finder: &Finder, params: &PathParams) -> Result<PathAnswer> {
    let graph = finder.graph;
    let ends = [finder.targets([&params.from])?, finder.targets([&params.to])?];
    let unknown = ends.iter().flat_map(|end| end.unknown(graph)).collect();
    let [from, to] = ends.each_ref().map(|end| graph.with_members(&end.nodes));
    let path = shortest(graph, Steps::SURE, &from, &to).or_else(|| shortest(graph, Steps::ALL, &from, &to));
    let reverse = path.is_none() && shortest(graph, Steps::ALL, &to, &from).is_some();
    Ok(PathAnswer { path, reverse, unknown })
}

/// A shortest chain of one use or more. Of equally short ones, calls come first, then places.
///
/// The search goes out from both ends, always on the narrower side, and so reads little more than
/// the smaller of the two neighbourhoods.
pub fn shortest(graph: &Snapshot, steps: Steps, starts: &[NodeRef], goals: &[NodeRef]) -> Option<Chain> {
    let mut sides =
        [Traversal::new(graph, Outgoing, steps, starts), Traversal::new(graph, Incoming, steps, goals)];
    let mut levels: [Vec<Vec<Use>>; 2] = Default::default();
    let crossing = loop {
        let side = usize::from(sides[1].is_narrower_than(&sides[0]));
        if sides[side].frontier().is_empty() {
            return None;
        }
        let (mut uses, direction) = (sides[side].expand(), [Outgoing, Incoming][side]);
        let meets = |usage: &Use| sides[1 - side].has_followed(usage.far_end(direction));
        if uses.iter().any(meets) {
            uses.retain(meets);
            break uses;
        }
        uses.retain(|usage| !sides[side].has_followed(usage.far_end(direction)));
        for usage in &uses {
            sides[side].follow(usage.far_end(direction));
        }
        levels[side].push(uses);
    };
    let [forward, backward] = levels;
    let layers = forward.into_iter().chain([crossing]).chain(backward.into_iter().rev());
    let uses = best_chain(graph, layers.collect(), goals)?;
    let steps = uses.iter().zip(1..).map(|(usage, depth)| Link::to(graph, usage.used, usage, depth));
    Some(Chain { start: Item::of(graph, uses.first()?.user), steps: steps.collect() })
}

/// Takes one use from each of `layers`, so that they join up and end at a goal.
fn best_chain<'g>(
    graph: &Snapshot,
    mut layers: Vec<Vec<Use<'g>>>,
    goals: &[NodeRef],
) -> Option<Vec<Use<'g>>> {
    // How many possible steps the best way on from each node takes.
    let mut doubts: FxHashMap<_, _> = goals.iter().map(|&goal| (goal, 0)).collect();
    let mut ranked = Vec::new();
    while let Some(layer) = layers.pop() {
        let onward =
            |usage: Use<'g>| Some((doubts.get(&usage.used)? + usize::from(usage.doubt.is_some()), usage));
        let layer: Vec<_> = layer.into_iter().filter_map(onward).collect();
        doubts.clear();
        for &(count, usage) in &layer {
            let least = doubts.entry(usage.user).or_insert(count);
            *least = count.min(*least);
        }
        ranked.push(layer);
    }
    let mut chain: Vec<Use> = Vec::new();
    for layer in ranked.into_iter().rev() {
        let joining =
            layer.into_iter().filter(|(_, usage)| chain.last().is_none_or(|last| last.used == usage.user));
        let (_, best) = joining.min_by_key(|&(doubts, usage)| {
            let places = [usage.user, usage.used].map(|node| graph.place(node));
            (doubts, usage.edge_type != EdgeType::Calls, places, usage.relation(), usage.lines)
        })?;
        chain.push(best);
    }
    Some(chain)
}
