//! The one breadth-first walk along uses. It reads only the nodes that it reaches.

use petgraph::Direction::{self, Incoming, Outgoing};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mixins::Mixins;
use super::{Doubt, Snapshot, Use};
use crate::model::{EdgeRef, EdgeType, NodeRef};

/// Which uses a traversal takes.
#[derive(Clone, Copy)]
pub struct Steps {
    pub edges: fn(EdgeType) -> bool,
    /// Whether a use of a method also counts as a possible use of those that override it.
    pub dispatch: bool,
}

impl Steps {
    pub const ALL: Self = Self { edges: |edge_type| edge_type != EdgeType::MemberOf, dispatch: true };
    pub const SURE: Self = Self { dispatch: false, ..Self::ALL };
    /// Only the uses that the source states, and no step that a run takes by itself.
    pub const STATED: Self = Self {
        edges: |edge_type| !matches!(edge_type, EdgeType::ConstructedBy | EdgeType::Contains),
        dispatch: true,
    };
}

/// Each call of [`Self::expand`] gives one level of uses, and the caller picks whom to
/// [`Self::follow`] into the next. A level's order depends on history, but its content does not.
pub struct Traversal<'g> {
    graph: &'g Snapshot,
    direction: Direction,
    steps: Steps,
    frontier: Vec<NodeRef>,
    followed: FxHashSet<NodeRef>,
    /// The methods whose dispatch has been taken. Once is enough, as it leads to the same nodes.
    dispatched: FxHashSet<NodeRef>,
    mixins: Mixins,
}

impl<'g> Traversal<'g> {
    pub fn new(graph: &'g Snapshot, direction: Direction, steps: Steps, starts: &[NodeRef]) -> Self {
        let (followed, dispatched, mixins) = Default::default();
        let mut traversal =
            Self { graph, direction, steps, frontier: Vec::new(), followed, dispatched, mixins };
        for &start in starts {
            traversal.follow(start);
        }
        traversal
    }

    /// Has the next level start from `node`, unless one has before. Says whether it is new.
    pub fn follow(&mut self, node: NodeRef) -> bool {
        let is_new = self.followed.insert(node);
        if is_new {
            self.frontier.push(node);
        }
        is_new
    }

    /// Has the next level take the uses of `node` too, though the walk may yet arrive at it.
    pub fn widen(&mut self, node: NodeRef) {
        if !self.followed.contains(&node) {
            self.frontier.push(node);
        }
    }

    pub fn has_followed(&self, node: NodeRef) -> bool {
        self.followed.contains(&node)
    }

    pub fn frontier(&self) -> &[NodeRef] {
        &self.frontier
    }

    /// Whether its next level has fewer nodes and uses. One node may have a hundred thousand uses,
    /// so the wider level is only read as far as the narrower.
    pub fn is_narrower_than(&self, other: &Self) -> bool {
        self.work().lt(other.work())
    }

    /// One item for each node of the frontier, and for each of its sure uses.
    fn work(&self) -> impl Iterator<Item = ()> {
        let uses = self.frontier.iter().flat_map(|&node| self.graph.uses(node, self.direction).map(drop));
        self.frontier.iter().map(drop).chain(uses)
    }

    /// The uses at the nodes that were followed since the last call, also those that lead back.
    pub fn expand(&mut self) -> Vec<Use<'g>> {
        let (graph, direction, Steps { edges, dispatch }) = (self.graph, self.direction, self.steps);
        let frontier = std::mem::take(&mut self.frontier);
        let mut uses = Vec::new();
        for &node in &frontier {
            uses.extend(graph.uses(node, direction).filter(|usage| edges(usage.edge_type)));
            let mut add_implied = |edge_type, others: Vec<NodeRef>| {
                for other in others {
                    let (user, used) = if direction == Incoming { (other, node) } else { (node, other) };
                    uses.push(Use::of(user.file, EdgeRef::implied(user, edge_type, used)));
                }
            };
            if edges(EdgeType::ConstructedBy) {
                add_implied(EdgeType::ConstructedBy, graph.across_construction(node, direction));
            }
            if edges(EdgeType::Contains) {
                add_implied(EdgeType::Contains, graph.across_nesting(node, direction));
            }
        }
        if dispatch && direction == Incoming {
            self.add_uses_of_bases(frontier, &mut uses);
        } else if dispatch {
            self.add_overrides(&mut uses);
        }
        uses
    }

    fn add_uses_of_bases(&mut self, methods: Vec<NodeRef>, uses: &mut Vec<Use<'g>>) {
        let graph = self.graph;
        let with_bases = |node| {
            let mut bases = graph.overrides(node, Outgoing);
            bases.extend(self.mixins.replaced_by(graph, node));
            bases.extend(graph.fields_set_through(node));
            (node, bases)
        };
        let mut methods: Vec<_> = methods.into_iter().map(with_bases).collect();
        methods.retain(|(_, bases)| !bases.is_empty());
        // Of the overrides that share a base, the first by place stands for them all.
        methods.sort_by_cached_key(|&(method, _)| graph.place(method));
        for (method, mut bases) in methods {
            while let Some(base) = bases.pop() {
                if base != method && self.dispatched.insert(base) {
                    let virtual_uses = graph.uses(base, Incoming).filter(|usage| self.dispatches(usage));
                    uses.extend(virtual_uses.map(|usage| dispatched(usage, method)));
                    bases.extend(graph.overrides(base, Outgoing));
                }
            }
        }
    }

    fn add_overrides(&mut self, uses: &mut Vec<Use<'g>>) {
        let graph = self.graph;
        let order = |usage: &Use| (graph.place(usage.user), usage.edge_type);
        let mut first_uses = FxHashMap::default();
        for &usage in uses.iter().filter(|usage| self.dispatches(usage)) {
            let first = first_uses.entry(usage.used).or_insert(usage);
            if first.user != usage.user || first.edge_type != usage.edge_type {
                *first = std::cmp::min_by_key(*first, usage, order);
            }
        }
        let mut calls: Vec<_> =
            first_uses.into_values().map(|usage| (usage, graph.overrides(usage.used, Incoming))).collect();
        calls.retain(|(_, overrides)| !overrides.is_empty());
        calls.sort_by_cached_key(|(usage, _)| (order(usage), graph.place(usage.used)));
        for (usage, mut overrides) in calls {
            while let Some(method) = overrides.pop() {
                if self.dispatched.insert(method) {
                    uses.push(dispatched(usage, method));
                    overrides.extend(graph.overrides(method, Incoming));
                }
            }
        }
    }

    fn dispatches(&self, usage: &Use) -> bool {
        use EdgeType::{Calls, Reads, References, Routes, Writes};
        matches!(usage.edge_type, Calls | References | Reads | Writes | Routes)
            && !usage.is_direct
            && (self.steps.edges)(usage.edge_type)
    }
}

fn dispatched(usage: Use, method: NodeRef) -> Use {
    Use { used: method, doubt: Some(Doubt::Dispatch(usage.used)), ..usage }
}
