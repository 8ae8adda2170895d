//! The uses that may mean a definition. They are looked up when read, and never stored as edges.

use petgraph::Direction::Incoming;
use rustc_hash::FxHashSet;

use super::indexes::Index;
use super::{Doubt, Snapshot, Steps, Traversal, Use};
use crate::extract::Symbol;
use crate::languages::can_mean;
use crate::link::Source;
use crate::model::{NodeRef, NodeType};

impl Snapshot {
    /// The undecided uses of the node's name that can mean it, one for each line.
    pub fn undecided_uses(&self, node: NodeRef) -> Vec<Use<'_>> {
        match self.definition(node) {
            (source, Some(symbol)) => self.undecided_uses_of(node, source, symbol),
            (_, None) => Vec::new(),
        }
    }

    /// As [`Self::undecided_uses`], for a definition that may be of another version of the graph.
    pub fn undecided_uses_of(&self, used: NodeRef, definer: &Source, symbol: &Symbol) -> Vec<Use<'_>> {
        if symbol.node_type == NodeType::Endpoint {
            return self.possible_requests(used);
        }
        self.undecided_names(used, definer, symbol).collect()
    }

    /// As [`Self::undecided_uses`] but for requests, where the first few may be enough.
    pub fn each_undecided_use(&self, node: NodeRef) -> impl Iterator<Item = Use<'_>> {
        let (source, symbol) = self.definition(node);
        symbol.into_iter().flat_map(move |symbol| self.undecided_names(node, source, symbol))
    }

    fn undecided_names<'g: 'd, 'd>(
        &'g self,
        used: NodeRef,
        definer: &'d Source,
        symbol: &'d Symbol,
    ) -> impl Iterator<Item = Use<'g>> + 'd {
        let name = definer.facts.text(symbol.name);
        self.listed(Index::Undecided, name).flat_map(move |file| {
            let entry = self.entry(file);
            let namesakes = entry.undecided_named(name).iter();
            namesakes.filter(move |it| can_mean(&entry.source, it.spelling, definer, symbol)).map(
                move |undecided| Use {
                    user: NodeRef { file, symbol: entry.source.facts.scope_key(undecided.from) },
                    used,
                    edge_type: undecided.edge_type,
                    doubt: Some(Doubt::Undecided(undecided.spelling)),
                    is_direct: false,
                    owner: file,
                    lines: std::slice::from_ref(&undecided.line),
                },
            )
        })
    }

    pub fn has_undecided_use_of(&self, name: &str) -> bool {
        self.listed(Index::Undecided, name).any(|file| !self.entry(file).undecided_named(name).is_empty())
    }

    /// The sure uses of `node`, and its possible ones: the undecided uses of its name, and the uses
    /// of the methods that it overrides. No possible use is wholly on lines that have a sure one.
    pub fn sure_and_possible_uses(&self, node: NodeRef) -> [Vec<Use<'_>>; 2] {
        let mut sure = Traversal::new(self, Incoming, Steps::STATED, &[node]).expand();
        let mut possible: Vec<_> = sure.extract_if(.., |usage| usage.doubt.is_some()).collect();
        possible.extend(self.undecided_uses(node));
        let owners: FxHashSet<_> = possible.iter().map(|usage| usage.owner).collect();
        let beside = sure.iter().filter(|usage| owners.contains(&usage.owner));
        let sure_lines: FxHashSet<_> = beside.flat_map(Use::places).collect();
        possible.retain(|usage| usage.places().any(|place| !sure_lines.contains(&place)));
        [sure, possible]
    }
}
