//! What depends on a definition besides its sure uses: possible uses, and calls that name nothing.

use petgraph::Direction::Outgoing;
use petgraph::graph::NodeIndex;

use super::search::Search;
use super::steps::{Group, Step, Tie, Vertex};
use crate::extract::Symbol;
use crate::graph::Use;
use crate::languages::implicit_calls::{
    active_decorators, has_reflection, is_line_run_on_load, is_protocol_method, is_registered,
    is_run_on_load, is_set_on_load, runs_on_load,
};
use crate::languages::name_scope;
use crate::languages::test_conventions::{Users, is_command, is_inline_test};
use crate::model::{EdgeType, NodeRef, NodeType};

/// More namesakes than this make a possible use no less likely.
const MAX_RIVALS: usize = 64;

impl<'g> Search<'g> {
    /// `uses` are its sure uses, whose steps have been added.
    pub fn add_ties_of_definition(&mut self, index: NodeIndex, node: NodeRef, uses: &[Use]) {
        let (source, Some(symbol)) = self.graph.definition(node) else { return };
        let kind = self.kind(node.file);
        if kind.is_runnable && (kind.is_support || is_inline_test(source, symbol)) {
            self.add(index, Vertex::Test(node.file), Tie::SILENT);
        }
        let container = self.graph.container(node);
        let users = self.users(uses).max(self.add_possible_uses(index, node, container));
        if symbol.is_variable()
            && let Some(function) = self.function_around(node)
        {
            return self.add(index, Vertex::Node(function), Tie::IN_FUNCTION);
        }
        match container {
            Some(container) => self.add_ties_of_member(index, node, container, users),
            None if kind.is_runnable && kind.is_support && !is_run_on_load(source, symbol) => {}
            None if is_inline_test(source, symbol) => {}
            None => self.add_ties_of_top_level(index, node, users),
        }
    }

    /// A possible use counts only for a test that also reaches the class, or imports the module.
    /// Otherwise every `.get()` would reach everything.
    fn add_possible_uses(&mut self, index: NodeIndex, node: NodeRef, container: Option<NodeRef>) -> Users {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return Users::Nobody };
        let name = source.facts.text(symbol.name);
        // A request names an endpoint by its whole path, and needs no import.
        let is_endpoint = symbol.node_type == NodeType::Endpoint;
        let scope = if is_endpoint { &source.path } else { name_scope(source, symbol) };
        let (language, node_type, is_member) =
            (&*source.class.language, symbol.node_type, container.is_some());
        let group = Vertex::Group(Group::Name { name, language, scope, node_type, is_member });
        let group_index = self.index(group);
        let mut users = match self.possible_users.get(&group_index) {
            Some(&users) => users,
            None => {
                let uses = graph.undecided_uses(node);
                for usage in &uses {
                    self.add_use(group_index, usage, Tie::POSSIBLE);
                }
                // The group is shared, so who asked first must not matter.
                let others: Vec<_> =
                    uses.iter().map(|usage| Use { used: NodeRef::file(node.file), ..*usage }).collect();
                let users = self.users(&others);
                self.possible_users.insert(group_index, users);
                users
            }
        };
        let bases = graph.overrides(node, Outgoing);
        if users == Users::Nobody && bases.is_empty() {
            return users;
        }
        let module = runs_on_load(source).then(|| NodeRef::file(node.file));
        let guard =
            container.or(module).filter(|_| !is_endpoint).map(|guard| self.index(Vertex::Node(guard)));
        let rivals = graph.files_with_name(name).take(MAX_RIVALS).count();
        let tie = Tie::SILENT.among(rivals);
        self.add_step(index, group, Step { tie, line: 0, guard });
        for base in bases {
            let tie = Tie::OVERRIDDEN.among(rivals);
            self.add_step(index, Vertex::Node(base), Step { tie, line: 0, guard });
            users = Users::Product;
        }
        if let Some(class) = container {
            self.add(index, Vertex::Node(class), Tie::NEAR);
        }
        users
    }

    fn add_ties_of_member(&mut self, index: NodeIndex, node: NodeRef, container: NodeRef, users: Users) {
        let (source, Some(symbol)) = self.graph.definition(node) else { return };
        let is_decorated = active_decorators(source, symbol).next().is_some();
        // Fields and nested classes are read by constructors, serialisers and metaclasses.
        let is_unnamed = symbol.node_type != NodeType::Function
            || self.graph.may_be_called_by_outside_base(node)
            || is_protocol_method(source, symbol)
            || is_registered(source, symbol)
            || (is_decorated && users < Users::Product)
            || (users == Users::Nobody && has_reflection(source));
        if is_unnamed {
            self.add(index, Vertex::Node(container), Tie::UNNAMED_CALL);
        }
    }

    fn add_ties_of_top_level(&mut self, index: NodeIndex, node: NodeRef, users: Users) {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return };
        let is_unused =
            if self.kind(node.file).is_support { users == Users::Nobody } else { users < Users::Product };
        let is_decorated = active_decorators(source, symbol).next().is_some();
        let is_run_by_others = is_registered(source, symbol)
            || is_run_on_load(source, symbol)
            || graph.may_override_outside(node)
            || (is_unused && is_decorated && runs_on_load(source))
            || (users == Users::Nobody && is_set_on_load(source, symbol))
            || !matches!(symbol.node_type, NodeType::Function | NodeType::Class) && !symbol.is_variable();
        if is_run_by_others {
            self.add_file(index, node.file, Tie::REGISTERED);
        }
        let is_entry = is_command(source);
        let is_found_by_framework = is_decorated && !runs_on_load(source);
        let may_be_looked_up =
            is_unused && !(symbol.node_type == NodeType::Function && self.added.contains(&node));
        if is_found_by_framework || (may_be_looked_up && (is_entry || !self.is_imported(graph, node.file))) {
            self.add(index, Vertex::Loading(node.file), Tie::SILENT);
        } else if may_be_looked_up && !source.is_test_code {
            self.add_own_loaders(index, source);
        }
        // An injected or self-registering class is reached through what it builds on.
        if !source.is_test_code && (is_found_by_framework || (is_unused && has_reflection(source))) {
            let is_base = |usage: &Use| matches!(usage.edge_type, EdgeType::Inherits | EdgeType::Implements);
            for usage in graph.uses(node, Outgoing).filter(is_base) {
                self.add(index, Vertex::Node(usage.used), Tie::INJECTED);
            }
        }
    }

    /// Whether the use is a call in an initialiser, a class's body, a decorator or a default value.
    pub fn runs_on_load(&mut self, usage: &Use) -> bool {
        if usage.edge_type != EdgeType::Calls || self.kind(usage.user.file).is_leaf {
            return false;
        }
        let (source, Some(user)) = self.graph.definition(usage.user) else { return false };
        let is_run = usage.lines.first().is_some_and(|&line| is_line_run_on_load(source, user, line));
        is_run && self.function_around(usage.user).is_none()
    }

    /// The function in whose text a definition stands, as `self.size = 0` does in a method.
    pub fn function_around(&self, node: NodeRef) -> Option<NodeRef> {
        let (source, id) = self.graph.locate(node)?;
        let (earlier, symbol) = (&source.facts.symbols()[..id?.index()], source.facts.symbol(id?));
        symbol.parent?;
        let holds_it = |other: &&Symbol| {
            other.node_type == NodeType::Function
                && (other.lines[0]..=other.lines[1]).contains(&symbol.lines[0])
        };
        let mut in_container = earlier.iter().rev().take_while(|other| other.parent.is_some());
        let outermost = earlier.iter().rfind(|other| other.parent.is_none());
        let function = in_container.find(holds_it).or(outermost.filter(holds_it))?;
        Some(NodeRef { symbol: function.key, ..node })
    }
}
