//! The steps by which a change spreads, as a small graph of their own.

use petgraph::graph::{DiGraph, NodeIndex};

use crate::graph::Use;
use crate::languages::test_conventions::Runtime;
use crate::model::{EdgeType, FileId, NodeRef, NodeType};

/// Each arrow leads from what is affected to what depends on it.
pub type StepGraph<'g> = DiGraph<Vertex<'g>, Step>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Vertex<'g> {
    /// The change as a whole, where every chain starts.
    Change,
    /// A definition that may behave differently. A file's own node stands for importing it.
    Node(NodeRef),
    /// A file that may have changed in any way, also one that is gone or not indexed.
    Path(&'g str),
    /// A test file that may fail.
    Test(FileId),
    /// Whatever loads the file without an import that we see.
    Loading(FileId),
    /// The statement that defines a class, where a metaclass or a base's hook runs changed code for it.
    Defining(NodeRef),
    /// Many vertices that depend on many others. It keeps the number of steps linear.
    Group(Group<'g>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group<'g> {
    /// The undecided uses that can mean any of some namesakes.
    Name {
        name: &'g str,
        language: &'g str,
        scope: &'g str,
        node_type: NodeType,
        is_member: bool,
    },
    /// The files of these languages below a folder.
    Below(&'g str, &'static [&'static str]),
    /// The code directly in a folder, or only its test code.
    Beside {
        folder: &'g str,
        only_tests: bool,
    },
    TestsBelow(&'g str),
    /// What loads modules by name: the functions in this package, and those of the tests.
    Loaders(&'g str),
    Starters(Runtime),
    /// The test code that can run a Python file without an import that we see.
    AnyLoader,
    /// The tests that look up members by a computed name.
    Reflectors,
    /// What takes this module as a value, and so can look up its exports.
    Holders(&'g str),
    Browsers,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub tie: Tie,
    /// The line of the use; 0 if none states it.
    pub line: u32,
    /// The step holds only for the tests that also reach this class or file.
    pub guard: Option<NodeIndex>,
}

/// How one vertex depends on another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tie {
    /// Reads from the dependent to what it depends on. Empty for a step into a group or a test.
    pub relation: &'static str,
    /// The higher, the less likely it is that a test which runs the one also runs the other.
    pub cost: u32,
}

impl Tie {
    pub const CHANGED: Self = Self::new("changed", 1);
    pub const REMOVED: Self = Self::new("removed", 1);
    pub const IN_CHANGED_FILE: Self = Self::new("is in a changed file", 7);
    pub const LOST_USE: Self = Self::new("uses what was removed or moved", 2);
    pub const LOST_MEMBER: Self = Self::new("lost a member", 5);
    pub const SILENT: Self = Self::new("", 1);
    pub const POSSIBLE: Self = Self::new("has a possible use of", 2);
    pub const OVERRIDDEN: Self = Self::new("may dispatch to", 2);
    pub const UNNAMED_CALL: Self = Self::new("may run, without naming it,", 4);
    pub const IN_FUNCTION: Self = Self::new("sets", 2);
    pub const ON_LOAD: Self = Self::new("runs on import", 5);
    pub const REGISTERED: Self = Self::new("registers", 5);
    pub const INJECTED: Self = Self::new("may be given", 6);
    pub const SET_UP: Self = Self::new("is set up by", 4);
    pub const SAME_UNIT: Self = Self::new("is built with", 4);
    pub const RESOURCE: Self = Self::new("may open", 6);
    pub const HELD: Self = Self::new("takes the whole module of", 5);
    pub const LOOKED_UP: Self = Self::new("may look up by name", 6);
    pub const HOOKED: Self = Self::new("is defined through", 1);
    pub const LOADED: Self = Self::new("may load by name", 8);
    pub const STARTED: Self = Self::new("may start", 10);
    /// From a method to its class. It selects nothing, and only ranks the class's users higher.
    pub const NEAR: Self = Self::new("is near", 6);

    const fn new(relation: &'static str, cost: u32) -> Self {
        Self { relation, cost }
    }

    /// The same tie, where the dependent may mean any of this many definitions.
    pub fn among(self, rivals: usize) -> Self {
        Self { cost: self.cost + rivals.max(1).ilog2(), ..self }
    }

    pub fn of(usage: &Use) -> Self {
        let cost = match usage.edge_type {
            EdgeType::ConstructedBy | EdgeType::Contains | EdgeType::Inherits => 1,
            EdgeType::Calls | EdgeType::TestedBy => 2,
            EdgeType::Imports | EdgeType::DependsOn => 4,
            _ => 3,
        };
        Self::new(usage.relation(), cost)
    }
}
