//! The walk from a change back to everything that depends on it. It reads only what it reaches.

use std::path::Path;
use std::rc::Rc;

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inert::InertUses;
use super::selection::Selection;
use super::steps::{Step, StepGraph, Tie, Vertex};
use super::texts::FileText;
use crate::extract::Symbol;
use crate::graph::{Snapshot, Steps, Traversal, Use};
use crate::languages::implicit_calls::{first_line_not_run_on_load, runs_on_load, runs_where_named};
use crate::languages::test_conventions::{ScopedLine, Unit, Users, is_runnable, is_test_support, unit_of};
use crate::model::{EdgeType, FileId, NodeRef, NodeType, SymbolKey};

/// Dispatch is left to `definitions`, since it holds only for the tests that reach the class.
const FOLLOWED: Steps = Steps {
    edges: |edge_type| {
        use EdgeType::{Documents, Exports, ImportsName, MemberOf, Overrides};
        !matches!(edge_type, Documents | Exports | ImportsName | MemberOf | Overrides)
    },
    dispatch: false,
};

/// What a file is to the tests.
#[derive(Clone, Copy)]
pub struct Kind {
    pub is_runnable: bool,
    pub is_support: bool,
    /// It is a test that no other file uses, so nothing inside it needs following.
    pub is_leaf: bool,
}

pub struct Search<'g> {
    pub graph: &'g Snapshot,
    pub root: &'g Path,
    pub steps: StepGraph<'g>,
    pub change: NodeIndex,
    indices: FxHashMap<Vertex<'g>, NodeIndex>,
    /// Each user's vertex, and the first of its lines that no import runs.
    users: FxHashMap<NodeRef, (NodeIndex, u32)>,
    kinds: FxHashMap<FileId, Kind>,
    pub imported: FxHashMap<FileId, bool>,
    /// For each importer, the places that may look into a module.
    pub inspections: FxHashMap<FileId, Option<Vec<ScopedLine>>>,
    pub texts: FxHashMap<FileId, Rc<FileText>>,
    pub inert: InertUses<'g>,
    /// For each group of undecided uses, who has them.
    pub possible_users: FxHashMap<NodeIndex, Users>,
    /// For each folder, the text in which its runners' settings name files.
    pub runner_settings: FxHashMap<&'g str, String>,
    /// The names of what changed, which the ranking compares with the tests' paths.
    pub subjects: Vec<&'g str>,
    /// The new definitions in files that are not new. Nothing older can call them by a computed name.
    pub added: FxHashSet<NodeRef>,
    /// What changed itself, and not only through what it uses.
    pub changed: FxHashSet<NodeRef>,
    pub changed_files: FxHashSet<FileId>,
}

impl<'g> Search<'g> {
    pub fn new(graph: &'g Snapshot, root: &'g Path) -> Self {
        let mut steps = StepGraph::default();
        let change = steps.add_node(Vertex::Change);
        let (indices, users, kinds, imported, inert, possible_users, runner_settings) = Default::default();
        let (inspections, texts, subjects, added, changed, changed_files) = Default::default();
        Self {
            graph,
            root,
            steps,
            change,
            indices,
            users,
            kinds,
            imported,
            inspections,
            texts,
            inert,
            possible_users,
            runner_settings,
            subjects,
            added,
            changed,
            changed_files,
        }
    }

    pub fn finish(mut self) -> Selection<'g> {
        let mut traversal = Traversal::new(self.graph, Incoming, FOLLOWED, &[]);
        let mut next = 0;
        while next < self.steps.node_count() {
            let index = NodeIndex::new(next);
            match self.steps[index] {
                Vertex::Node(node) => {
                    traversal.follow(node);
                    let mut uses = traversal.expand();
                    let is_listed = self.remove_inert(node, &mut uses);
                    for usage in &uses {
                        self.add_use(index, usage, Tie::of(usage));
                    }
                    match node.is_file() {
                        true => self.add_ties_of_file(index, node.file),
                        false => self.add_ties_of_definition(index, node, &uses, is_listed),
                    }
                }
                Vertex::Path(path) => self.add_ties_of_path(index, path),
                Vertex::Loading(file) => self.add_loaders(index, &self.graph.entry(file).source),
                Vertex::Defining(class) => self.add_ties_of_defining(index, class),
                Vertex::Group(group) => self.add_members(index, group),
                Vertex::Change | Vertex::Test(_) => {}
            }
            next += 1;
        }
        Selection { graph: self.graph, steps: self.steps, change: self.change, subjects: self.subjects }
    }

    /// A vertex that is new gets its turn in [`Self::finish`].
    pub fn index(&mut self, vertex: Vertex<'g>) -> NodeIndex {
        let vertex = match vertex {
            Vertex::Node(node) if self.kind(node.file).is_leaf => Vertex::Test(node.file),
            other => other,
        };
        *self.indices.entry(vertex).or_insert_with(|| self.steps.add_node(vertex))
    }

    pub fn add(&mut self, from: NodeIndex, to: Vertex<'g>, tie: Tie) {
        self.add_step(from, to, Step { tie, line: 0, guard: None });
    }

    pub fn add_file(&mut self, from: NodeIndex, file: FileId, tie: Tie) {
        self.add(from, Vertex::Node(NodeRef::file(file)), tie);
    }

    pub fn add_step(&mut self, from: NodeIndex, to: Vertex<'g>, step: Step) {
        let to = self.index(to);
        if to != from {
            self.steps.add_edge(from, to, step);
        }
    }

    /// Adds the step to the user, and to its file if the use runs when that is imported.
    pub fn add_use(&mut self, from: NodeIndex, usage: &Use, tie: Tie) {
        let own_lines = if usage.owner == usage.user.file { usage.lines } else { &[] };
        let step = Step { tie, line: own_lines.first().copied().unwrap_or(0), guard: None };
        if usage.edge_type == EdgeType::Imports && usage.user.is_file() && !own_lines.is_empty() {
            return self.add_imports(from, usage.user.file, own_lines, tie);
        }
        let (user, first_line_not_run) = self.user(usage.user);
        // A file's uses come together, and those of a test all lead to one vertex.
        let last = self.steps.edge_indices().next_back();
        match last.filter(|&last| self.steps.edge_endpoints(last) == Some((from, user))) {
            Some(last) if self.steps[last].tie == tie => {
                self.steps[last].line = self.steps[last].line.min(step.line);
            }
            _ if user == from => {}
            _ => _ = self.steps.add_edge(from, user, step),
        }
        if usage.edge_type == EdgeType::Calls
            && usage.lines.first().is_some_and(|&line| line < first_line_not_run)
            && self.graph.function_around(usage.user).is_none()
            && self.runs_where_named(usage.used)
        {
            let file = Vertex::Node(NodeRef::file(usage.user.file));
            self.add_step(from, file, Step { tie: Tie::ON_LOAD, ..step });
        }
    }

    fn runs_where_named(&self, node: NodeRef) -> bool {
        let (source, symbol) = self.graph.definition(node);
        symbol.is_none_or(|symbol| runs_where_named(source, symbol))
    }

    fn user(&mut self, node: NodeRef) -> (NodeIndex, u32) {
        // The many functions of a test file share its vertex, so none of them is looked up.
        let node = if self.kind(node.file).is_leaf { NodeRef::file(node.file) } else { node };
        if let Some(&user) = self.users.get(&node) {
            return user;
        }
        let (source, symbol) = self.graph.definition(node);
        let line = symbol.map_or(0, |symbol| first_line_not_run_on_load(source, symbol));
        let user = (self.index(Vertex::Node(node)), line);
        self.users.insert(node, user);
        user
    }

    /// An import inside a function runs only when that function does.
    pub fn add_imports(&mut self, from: NodeIndex, file: FileId, lines: &[u32], tie: Tie) {
        let source = &*self.graph.entry(file).source;
        for &line in lines {
            let mut earlier = source.facts.major_symbols().take_while(|symbol| symbol.lines[0] <= line);
            let function =
                earlier.find(|symbol| symbol.node_type == NodeType::Function && line <= symbol.lines[1]);
            let symbol =
                function.filter(|_| runs_on_load(source)).map_or(SymbolKey::FILE, |function| function.key);
            self.add_step(from, Vertex::Node(NodeRef { file, symbol }), Step { tie, line, guard: None });
        }
    }

    pub fn kind(&mut self, file: FileId) -> Kind {
        let graph = self.graph;
        *self.kinds.entry(file).or_insert_with(|| {
            let source = &*graph.entry(file).source;
            let (is_runnable, is_support) = (is_runnable(source), is_test_support(source));
            // The tests of a Go package share their `TestMain` and `init`.
            let is_shared = || {
                matches!(unit_of(source), Some(Unit::Folder { .. }))
                    || graph
                        .uses(NodeRef::file(file), Incoming)
                        .any(|usage| (FOLLOWED.edges)(usage.edge_type))
            };
            Kind { is_runnable, is_support, is_leaf: is_runnable && is_support && !is_shared() }
        })
    }

    /// The strongest of the users.
    pub fn users<'u>(&mut self, uses: impl Iterator<Item = &'u Use<'u>>) -> Users {
        let mut users = Users::Nobody;
        for usage in uses {
            if !self.kind(usage.user.file).is_support {
                return Users::Product;
            }
            users = Users::OnlyTests;
        }
        users
    }
}

/// Whether the use lies within the text of `used`, the definition that it names.
pub fn is_own_use(usage: &Use, used: &Symbol) -> bool {
    let is_inside = |line: &u32| (used.lines[0]..=used.lines[1]).contains(line);
    usage.owner == usage.used.file && !usage.lines.is_empty() && usage.lines.iter().all(is_inside)
}
