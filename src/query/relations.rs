//! Callers, callees, imports and importers: one walk along one type of edge.

use std::cmp::Reverse;

use anyhow::Result;
use petgraph::Direction::{self, Incoming, Outgoing};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::items::{Item, Link, List, Unknown, fair_share, reading_order};
use super::target::Finder;
use super::unresolved::{self, Unresolved};
use crate::graph::{Doubt, Snapshot, Steps, Traversal, Use};
use crate::model::{EdgeType, NodeRef, NodeType};
use crate::params::{RelationsParams, USUAL_LIMIT, bound};

#[derive(Serialize, Deserialize)]
pub struct Relations {
    /// One for each definition that the target names.
    pub groups: List<Group>,
    pub unknown: Vec<Unknown>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub target: Item,
    /// Nearest first.
    pub links: List<Link>,
    /// For `callers` and `refs`: the uses that may mean the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub possible: Option<List<Link>>,
    /// For `callers`: how many uses of the target are no calls.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub other_uses: usize,
    /// For `imports`: those that look like the project's own and lead nowhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unresolved: Option<List<Unresolved>>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

#[derive(Clone, Copy)]
pub enum Relation {
    Calls(Direction),
    Imports(Direction),
}

#[derive(Default)]
struct Walk<'g> {
    sure: Vec<Reached<'g>>,
    /// These are not followed further.
    possible: Vec<Reached<'g>>,
}

/// A node as it was first reached, with each use by which it was.
struct Reached<'g> {
    node: NodeRef,
    depth: usize,
    uses: Vec<Use<'g>>,
}

pub fn answer(finder: &Finder, relation: Relation, params: &RelationsParams) -> Result<Relations> {
    let (graph, targets) = (finder.graph, finder.targets([&params.target])?);
    let (depth, limit) = (bound(params.depth, 1), bound(params.limit, USUAL_LIMIT));
    let mut nodes = targets.nodes.clone();
    if nodes.len() > limit {
        // The limit should cut the definitions with the least to show.
        nodes.sort_by_cached_key(|&node| Reverse(relation.count(graph, node)));
    }
    let walks =
        List::first(limit, nodes.into_iter().map(|target| (target, relation.walk(graph, target, depth))));
    let share = fair_share(walks.items.iter().map(|(_, walk)| walk.sure.len()).collect(), limit);
    let possible_share = fair_share(walks.items.iter().map(|(_, walk)| walk.possible.len()).collect(), limit);
    let are_callers = matches!(relation, Relation::Calls(Incoming));
    let groups = walks.map(|(target, walk)| Group {
        target: Item::of(graph, target),
        links: list(graph, walk.sure, share),
        possible: are_callers.then(|| list(graph, walk.possible, possible_share)),
        other_uses: if are_callers { other_uses(graph, target) } else { 0 },
        unresolved: matches!(relation, Relation::Imports(Outgoing))
            .then(|| List::first(limit, unresolved::in_file(graph, target.file))),
    });
    Ok(Relations { groups, unknown: targets.unknown(graph) })
}

impl Relation {
    fn direction(self) -> Direction {
        let (Self::Calls(direction) | Self::Imports(direction)) = self;
        direction
    }

    fn steps(self) -> Steps {
        match self {
            Self::Calls(_) => Steps { edges: |edge_type| edge_type == EdgeType::Calls, dispatch: false },
            Self::Imports(_) => Steps { edges: |edge_type| edge_type == EdgeType::Imports, dispatch: false },
        }
    }

    fn count(self, graph: &Snapshot, node: NodeRef) -> usize {
        graph.uses(node, self.direction()).filter(|usage| (self.steps().edges)(usage.edge_type)).count()
    }

    /// The nodes whose edges count as the target's own.
    fn starts(self, graph: &Snapshot, target: NodeRef) -> Vec<NodeRef> {
        match self {
            Self::Imports(_) => vec![NodeRef::file(target.file)],
            Self::Calls(Incoming) if is_function(graph, target) => vec![target],
            Self::Calls(_) => graph.with_members(&[target]),
        }
    }

    /// The other nodes whose edges count as those of a node on the way.
    fn stand_ins(self, graph: &Snapshot, node: NodeRef) -> Vec<NodeRef> {
        match self {
            Self::Calls(direction) => graph.across_construction(node, direction),
            Self::Imports(Outgoing) => graph.entry(node.file).nodes(node.file).collect(),
            Self::Imports(Incoming) => Vec::new(),
        }
    }

    fn walk(self, graph: &Snapshot, target: NodeRef, max_depth: usize) -> Walk<'_> {
        let direction = self.direction();
        let mut traversal = Traversal::new(graph, direction, self.steps(), &self.starts(graph, target));
        let mut walk = Walk::default();
        for depth in 1..=max_depth {
            if traversal.frontier().is_empty() {
                break;
            }
            if let Self::Calls(Incoming) = self {
                walk.possible.extend(possible_callers(graph, traversal.frontier(), depth));
            }
            let stand_ins: Vec<_> =
                traversal.frontier().iter().flat_map(|&node| self.stand_ins(graph, node)).collect();
            for node in stand_ins {
                traversal.widen(node);
            }
            let mut uses = traversal.expand();
            if let Self::Imports(_) = self {
                // Imports are between files, wherever in a file they stand.
                for usage in &mut uses {
                    usage.user = NodeRef::file(usage.user.file);
                }
            }
            uses.sort_unstable_by_key(|usage| usage.far_end(direction));
            for uses in uses.chunk_by(|a, b| a.far_end(direction) == b.far_end(direction)) {
                let (node, mut uses) = (uses[0].far_end(direction), uses.to_vec());
                if !traversal.follow(node) {
                    // Of the uses that lead back, only a call of the target itself is news.
                    let is_news =
                        |usage: &Use| usage.used == target && (direction == Incoming || usage.user == target);
                    uses.retain(|usage| depth == 1 && !target.is_file() && is_news(usage));
                }
                if !uses.is_empty() {
                    walk.sure.push(Reached { node, depth, uses });
                }
            }
        }
        walk
    }
}

fn is_function(graph: &Snapshot, node: NodeRef) -> bool {
    graph.definition(node).1.is_some_and(|symbol| symbol.node_type == NodeType::Function)
}

/// The calls that may lead to one of `nodes`, and the places that take such a function as a value.
fn possible_callers<'g>(graph: &'g Snapshot, nodes: &[NodeRef], depth: usize) -> Vec<Reached<'g>> {
    let mut uses = Vec::new();
    for &node in nodes {
        let ([sure, possible], is_function) = (graph.sure_and_possible_uses(node), is_function(graph, node));
        let takes_value =
            |usage: &Use| is_function && matches!(usage.edge_type, EdgeType::References | EdgeType::Reads);
        uses.extend(
            possible.into_iter().filter(|usage| usage.edge_type == EdgeType::Calls || takes_value(usage)),
        );
        for class in graph.across_construction(node, Incoming) {
            uses.extend(graph.each_undecided_use(class).filter(|usage| usage.edge_type == EdgeType::Calls));
        }
        uses.extend(
            sure.into_iter().filter(takes_value).map(|usage| Use { doubt: Some(Doubt::Value), ..usage }),
        );
    }
    uses.sort_unstable_by_key(|usage| usage.user);
    let users = uses.chunk_by(|a, b| a.user == b.user);
    users.map(|uses| Reached { node: uses[0].user, depth, uses: uses.to_vec() }).collect()
}

/// How many lines use the target in a way that `callers` lists in neither tier.
fn other_uses(graph: &Snapshot, target: NodeRef) -> usize {
    use EdgeType::{Implements, Inherits, Reads, References, Writes};
    if is_function(graph, target) {
        return 0;
    }
    let uses = graph.sure_and_possible_uses(target).concat().into_iter();
    let others =
        uses.filter(|usage| matches!(usage.edge_type, References | Reads | Writes | Inherits | Implements));
    others.flat_map(|usage| usage.places()).collect::<FxHashSet<_>>().len()
}

fn list(graph: &Snapshot, reached: Vec<Reached>, limit: usize) -> List<Link> {
    let nearest = List::least(limit, reached, |reached| (reached.depth, reading_order(graph, reached.node)));
    nearest.map(|Reached { node, depth, mut uses }| {
        uses.sort_by_cached_key(|usage| (graph.place(usage.other_end(node)), usage.lines, usage.edge_type));
        let mut link = Link::to(graph, node, &uses[0], depth);
        // Further out, the lines must be those of the one use that `via` names.
        let is_shown = |other: &&Use| depth == 1 && other.owner == uses[0].owner;
        link.add_lines(uses[1..].iter().filter(is_shown));
        link
    })
}
