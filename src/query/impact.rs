//! What depends on some symbols or files, or on what changed: broken lines first, then the nearest.

use anyhow::Result;
use petgraph::Direction::Incoming;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::broken::Broken;
use super::change::{Origin, examine};
use super::comparison::{Change, Changed, Comparison, Unindexed};
use super::freshness::ListedProblem;
use super::items::{Item, Link, List, Unknown, reading_order};
use super::routes::{self, Route};
use super::{Response, Service, affected_tests};
use crate::graph::{Clock, Snapshot, Steps, Traversal, Use};
use crate::model::{EdgeType, NodeRef};
use crate::params::{ImpactParams, bound};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    pub changed: List<Changed>,
    pub unindexed: List<Unindexed>,
    pub affected: List<Link>,
    /// The undecided uses of what changed, which are not followed further.
    pub possible: List<Link>,
    /// The routes that are changed or affected.
    pub endpoints: List<Route>,
    /// The changed files that could not be read in full.
    pub problems: Vec<ListedProblem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<String>>,
    /// The branch that HEAD has commits beyond, if nothing is uncommitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ahead_of: Option<String>,
    pub unknown: Vec<Unknown>,
}

pub fn answer(service: &Service, params: &ImpactParams) -> Result<(Clock, Response)> {
    let (depth, limit) = (bound(params.depth, 0), params.limit());
    examine(service, &params.start, |graph, origin| {
        let unindexed = origin.unindexed()?;
        let tests =
            params.tests.then(|| affected_tests::ranked(graph, &service.live.root, &origin, &unindexed));
        let ahead_of = origin.ahead_of(service, params.start.since.as_deref(), &unindexed);
        let unindexed = Unindexed::list(&unindexed, limit);
        let impact = match origin {
            Origin::Named(targets) => {
                let named =
                    targets.nodes.iter().map(|&node| Changed { item: Item::of(graph, node), change: None });
                let starts = graph.with_members(&targets.nodes);
                let (affected, reached) = Spread::new(graph, &starts, limit).finish(depth);
                Impact {
                    changed: List::first(limit, named),
                    affected,
                    endpoints: routes::among(graph, &service.live.root, &reached, limit),
                    possible: undecided(graph, starts.iter().map(|&node| (node, graph)), &[], limit),
                    problems: Vec::new(),
                    unindexed,
                    tests,
                    ahead_of,
                    unknown: targets.unknown(graph),
                }
            }
            Origin::Changed(comparison) => {
                let kept = comparison.nodes.iter().filter(|(_, change)| *change != Change::Removed);
                let starts: Vec<_> = kept.map(|(node, _)| *node).collect();
                let mut spread = Spread::new(graph, &starts, limit);
                let broken = comparison.broken();
                spread.add_lost(comparison, &broken);
                let (affected, reached) = spread.finish(depth);
                // A use that was there before may mean what is new, as when a method gains a namesake.
                let held = comparison.nodes.iter().map(|&(node, change)| (node, comparison.side(change)));
                Impact {
                    changed: List::first(limit, comparison.changed()),
                    affected,
                    endpoints: routes::among(graph, &service.live.root, &reached, limit),
                    possible: undecided(graph, held, &broken, limit),
                    problems: comparison.problems(),
                    unindexed,
                    tests,
                    ahead_of,
                    unknown: Vec::new(),
                }
            }
        };
        Ok(Response::Impact(impact))
    })
}

/// One link for each user of each name. A node comes with the graph that holds it.
pub(super) fn undecided<'g>(
    graph: &'g Snapshot,
    nodes: impl Iterator<Item = (NodeRef, &'g Snapshot)>,
    broken: &[Broken],
    limit: usize,
) -> List<Link> {
    let mut uses = Vec::new();
    let mut seen = FxHashSet::default();
    for (node, holder) in nodes {
        let (source, Some(symbol)) = holder.definition(node) else { continue };
        let name = source.facts.text(symbol.name);
        // Namesakes of one kind in one file can be meant by the same uses.
        let container = symbol.parent.map(|parent| source.facts.symbol(parent).node_type);
        if seen.insert((node.file, name, symbol.node_type, container, symbol.name == symbol.qualified_name)) {
            uses.extend(
                graph.undecided_uses_of(node, source, symbol).into_iter().map(|usage| (name, usage, holder)),
            );
        }
    }
    // A line that broke is listed as that.
    let broken: FxHashSet<_> =
        broken.iter().map(|broken| ((broken.user.file, broken.line), broken.used)).collect();
    uses.retain(|(_, usage, _)| !usage.places().any(|place| broken.contains(&(place, usage.used))));
    uses.sort_by_key(|(name, usage, _)| (usage.user, *name));
    let groups = uses.chunk_by(|a, b| (a.0, a.1.user) == (b.0, b.1.user)).collect();
    List::least(limit, groups, |group| (reading_order(graph, group[0].1.user), group[0].0)).map(|group| {
        let (_, first, holder) = &group[0];
        let mut link = Link::between(graph, holder, first, 1);
        link.add_lines(group.iter().map(|(_, usage, _)| usage));
        link
    })
}

/// The walk from what changed to its dependents, with the list that it makes.
struct Spread<'g> {
    graph: &'g Snapshot,
    traversal: Traversal<'g>,
    listed: FxHashSet<NodeRef>,
    /// The users of what is gone. They are at the first depth, so they are followed from there.
    bereft: Vec<NodeRef>,
    affected: List<Link>,
    limit: usize,
}

impl<'g> Spread<'g> {
    fn new(graph: &'g Snapshot, starts: &[NodeRef], limit: usize) -> Self {
        Self {
            graph,
            traversal: Traversal::new(graph, Incoming, Steps::ALL, starts),
            listed: starts.iter().copied().collect(),
            bereft: Vec::new(),
            affected: List::default(),
            limit,
        }
    }

    /// Lists each line that broke, and then the other users whose uses now lead elsewhere.
    fn add_lost(&mut self, comparison: &Comparison, broken: &[Broken]) {
        for broken in broken {
            self.affected.push(self.limit, || comparison.link_of(broken));
            self.listed.insert(broken.user);
            self.bereft.extend(spreads(broken.edge_type).then_some(broken.user));
        }
        let (graph, before) = (self.graph, &comparison.before);
        let mut lost: Vec<_> =
            comparison.uses(Change::Removed).filter(|usage| graph.locate(usage.user).is_some()).collect();
        lost.sort_by_cached_key(|usage| {
            (reading_order(graph, usage.user), before.place(usage.used), usage.edge_type)
        });
        for usage in lost {
            self.bereft.extend(spreads(usage.edge_type).then_some(usage.user));
            if self.listed.insert(usage.user) {
                self.affected.push(self.limit, || {
                    let mut link = Link::between(graph, before, &usage, 1);
                    // The user's text is the same, or it would be among the changes, but it may have moved.
                    let old_line = before.place(usage.user).1.max(1);
                    for line in &mut link.lines {
                        *line = (*line + link.item.line).saturating_sub(old_line);
                    }
                    link
                });
            }
        }
    }

    /// Also gives every node that it started at or reached.
    fn finish(mut self, max_depth: usize) -> (List<Link>, FxHashSet<NodeRef>) {
        let graph = self.graph;
        for depth in 1..=max_depth {
            let mut uses = self.traversal.expand();
            let spreading = uses.iter().filter(|usage| spreads(usage.edge_type)).map(|usage| usage.user);
            for user in spreading.chain(self.bereft.drain(..)) {
                self.traversal.follow(user);
            }
            // The import of a name is not worth a line beside its uses, nor far from the change.
            let using: FxHashSet<_> = uses
                .iter()
                .filter(|usage| usage.edge_type != EdgeType::ImportsName)
                .map(|usage| usage.user.file)
                .collect();
            uses.retain(|usage| {
                let is_bare_import = usage.edge_type == EdgeType::ImportsName
                    && (depth > 1 || using.contains(&usage.user.file));
                !is_bare_import && !self.listed.contains(&usage.user)
            });
            uses.sort_unstable_by_key(|usage| usage.user);
            let users: Vec<_> = uses.chunk_by(|a, b| a.user == b.user).collect();
            self.listed.extend(users.iter().map(|uses| uses[0].user));
            let room = self.limit - self.affected.items.len();
            let level = List::least(room, users, |uses| reading_order(graph, uses[0].user));
            self.affected.more += level.more;
            self.affected
                .items
                .extend(level.items.into_iter().filter_map(|uses| best_reason(graph, uses, depth)));
            if self.traversal.frontier().is_empty() {
                break;
            }
        }
        (self.affected, self.listed)
    }
}

/// Passing a name on, overriding it or writing about it changes nothing for the user's own users.
fn spreads(edge_type: EdgeType) -> bool {
    !matches!(
        edge_type,
        EdgeType::Exports | EdgeType::ImportsName | EdgeType::Overrides | EdgeType::Documents
    )
}

/// Of one user's uses, a sure one that a line states explains most.
fn best_reason(graph: &Snapshot, uses: &[Use], depth: usize) -> Option<Link> {
    let best = uses.iter().min_by_key(|usage| {
        let is_implied = usage.lines.is_empty() || usage.doubt.is_some();
        (is_implied, graph.place(usage.used), usage.edge_type, usage.lines)
    })?;
    Some(Link::to(graph, best.user, best, depth))
}
