//! Which tests the steps lead to, and by which chain.

use std::collections::VecDeque;

use petgraph::Direction::Incoming;
use petgraph::algo::dijkstra;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef};
use rustc_hash::FxHashMap;

use super::Reason;
use super::steps::{Step, StepGraph, Tie, Vertex};
use crate::graph::Snapshot;
use crate::model::{FileClass, FileId, NodeRef};
use crate::query::items::Item;

/// One bit for each of the tests that are followed together.
type TestSet = u128;

pub struct Selection<'g> {
    pub graph: &'g Snapshot,
    pub steps: StepGraph<'g>,
    pub change: NodeIndex,
    pub subjects: Vec<&'g str>,
}

impl Selection<'_> {
    /// The tests that have a chain to the change whose every guard they also reach.
    pub fn affected(&self) -> Vec<(FileId, NodeIndex)> {
        let [sure, possible] = [false, true].map(|takes_guarded| {
            let is_taken = |step: &Step| step.tie != Tie::NEAR && (takes_guarded || step.guard.is_none());
            let steps = EdgeFiltered::from_fn(&self.steps, |arrow| is_taken(arrow.weight()));
            let mut walk = Dfs::new(&steps, self.change);
            while walk.next(&steps).is_some() {}
            walk.discovered
        });
        let (mut affected, doubtful): (Vec<_>, Vec<_>) = self
            .tests()
            .filter(|(_, index)| possible.contains(index.index()))
            .partition(|(_, index)| sure.contains(index.index()));
        for tests in doubtful.chunks(TestSet::BITS as usize) {
            let reaching = self.reached_by(tests.iter().map(|(_, index)| *index))[self.change.index()];
            let confirmed = tests.iter().enumerate().filter(|(bit, _)| reaching & (1 << bit) != 0);
            affected.extend(confirmed.map(|(_, test)| test));
        }
        affected
    }

    fn tests(&self) -> impl Iterator<Item = (FileId, NodeIndex)> {
        self.steps.node_indices().filter_map(|index| match self.steps[index] {
            Vertex::Test(file) => Some((file, index)),
            _ => None,
        })
    }

    /// For each vertex, those of the tests that can run it. This is rapid type analysis.
    fn reached_by(&self, tests: impl Iterator<Item = NodeIndex>) -> Vec<TestSet> {
        let steps = &self.steps;
        let mut guarded_by = FxHashMap::<_, Vec<_>>::default();
        for arrow in steps.edge_references() {
            if let Some(guard) = arrow.weight().guard {
                guarded_by.entry(guard).or_default().push(arrow);
            }
        }
        let mut reached: Vec<TestSet> = vec![0; steps.node_count()];
        let (mut pending, mut is_pending) = (VecDeque::new(), vec![false; steps.node_count()]);
        for (bit, test) in tests.enumerate() {
            reached[test.index()] = 1 << bit;
            pending.push_back(test);
        }
        while let Some(vertex) = pending.pop_front() {
            is_pending[vertex.index()] = false;
            let guarded = guarded_by.get(&vertex).into_iter().flatten().copied();
            for arrow in steps.edges_directed(vertex, Incoming).chain(guarded) {
                let used = arrow.source().index();
                let gained = passing(&reached, arrow) & !reached[used];
                reached[used] |= gained;
                if gained != 0 && !std::mem::replace(&mut is_pending[used], true) {
                    pending.push_back(arrow.source());
                }
            }
        }
        reached
    }

    /// The cost of the cheapest chain from the change to each vertex, over the steps that `holds` picks.
    /// `toll` is the further cost of each step from a vertex.
    pub fn costs(
        &self,
        holds: impl Fn(EdgeReference<Step>) -> bool,
        toll: impl Fn(NodeIndex) -> u32,
    ) -> Vec<Option<u32>> {
        let steps = EdgeFiltered::from_fn(&self.steps, holds);
        let mut costs = vec![None; self.steps.node_count()];
        let cost = |arrow: EdgeReference<Step>| arrow.weight().tie.cost + toll(arrow.source());
        for (vertex, cost) in dijkstra(&steps, self.change, None, cost) {
            costs[vertex.index()] = Some(cost);
        }
        costs
    }

    /// The likeliest chain that holds for each test.
    pub fn reasons(&self, tests: &[FileId]) -> Vec<Vec<Reason>> {
        let indices: FxHashMap<_, _> = self.tests().collect();
        let shared_costs = self.costs(|arrow| arrow.weight().tie != Tie::NEAR, |_| 0);
        let mut reasons = Vec::new();
        for tests in tests.chunks(TestSet::BITS as usize) {
            let reached = self.reached_by(tests.iter().map(|test| indices[test]));
            for (bit, test) in tests.iter().enumerate() {
                let holds = |arrow: EdgeReference<Step>| passing(&reached, arrow) & (1 << bit) != 0;
                // The cheapest chain of all seldom has a guard that the test does not reach.
                let chain = self
                    .chain(indices[test], &shared_costs, &holds)
                    .or_else(|| self.chain(indices[test], &self.costs(holds, |_| 0), &holds));
                reasons.push(chain.unwrap_or_default());
            }
        }
        reasons
    }

    fn chain(
        &self,
        test: NodeIndex,
        costs: &[Option<u32>],
        holds: &impl Fn(EdgeReference<Step>) -> bool,
    ) -> Option<Vec<Reason>> {
        let (mut chain, mut vertex) = (Vec::<Reason>::new(), test);
        while vertex != self.change {
            let is_cheapest = |arrow: &EdgeReference<Step>| {
                costs[arrow.source().index()].map(|cost| cost + arrow.weight().tie.cost)
                    == costs[vertex.index()]
            };
            let arrows = self.steps.edges_directed(vertex, Incoming).filter(is_cheapest);
            let arrow = arrows.filter(|&arrow| holds(arrow)).min_by_key(|arrow| {
                let Step { tie, line, .. } = *arrow.weight();
                // Groups have no id, and the arrows' order depends on history.
                let source = arrow.source();
                (self.item(source).map(|item| item.id), tie.cost, tie.relation, line, self.steps[source])
            })?;
            let Step { tie, line, .. } = *arrow.weight();
            match (self.item(vertex), chain.last_mut()) {
                (Some(item), last) => {
                    // A test file is no link of its own when a definition in it follows.
                    if last
                        .is_some_and(|last| last.relation.is_empty() && last.item.file_path == item.file_path)
                    {
                        chain.pop();
                    }
                    let item = if line == 0 { item } else { self.at_line(vertex, item, line) };
                    chain.push(Reason { item, relation: tie.relation.into() });
                }
                (None, Some(last)) if last.relation.is_empty() => last.relation = tie.relation.into(),
                (None, _) => {}
            }
            vertex = arrow.source();
        }
        Some(chain)
    }

    /// A test file is one vertex, so the line tells which of its functions has the use.
    fn at_line(&self, vertex: NodeIndex, mut item: Item, line: u32) -> Item {
        if let Vertex::Test(file) = self.steps[vertex] {
            let mut symbols = self.graph.entry(file).source.facts.major_symbols();
            if let Some(symbol) = symbols.rfind(|symbol| (symbol.lines[0]..=symbol.lines[1]).contains(&line))
            {
                item = Item::of(self.graph, NodeRef { file, symbol: symbol.key });
            }
        }
        Item { line, ..item }
    }

    fn item(&self, vertex: NodeIndex) -> Option<Item> {
        match self.steps[vertex] {
            Vertex::Node(node) | Vertex::Defining(node) => Some(Item::of(self.graph, node)),
            Vertex::Test(file) | Vertex::Loading(file) => Some(Item::of(self.graph, NodeRef::file(file))),
            Vertex::Path(path) => {
                let node_type = FileClass::of(path).node_type;
                let id = format!("{}:{path}", node_type.name());
                Some(Item { id, node_type, name: path.into(), file_path: path.into(), line: 1 })
            }
            Vertex::Change | Vertex::Group(_) => None,
        }
    }
}

/// The tests that reach the dependent end of the step, and its guard.
fn passing(reached: &[TestSet], arrow: EdgeReference<Step>) -> TestSet {
    match *arrow.weight() {
        Step { tie: Tie::NEAR, .. } => 0,
        Step { guard: Some(guard), .. } => reached[arrow.target().index()] & reached[guard.index()],
        Step { guard: None, .. } => reached[arrow.target().index()],
    }
}
