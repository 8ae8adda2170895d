//! What depends on a definition besides its sure uses: possible uses, and calls that name nothing.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::NodeIndex;

use super::search::{Search, is_own_use};
use super::steps::{Group, Step, Tie, Vertex};
use crate::graph::Use;
use crate::languages::implicit_calls::{
    active_decorators, has_reflection, is_protocol_method, is_run_for_heirs, is_run_on_load, is_set_on_load,
    last_name, may_have_metaclass, may_register, runs_on_load,
};
use crate::languages::name_scope;
use crate::languages::test_conventions::{Runtime, Users, is_inline_test, is_settings_code, package_files};
use crate::model::{EdgeType, FileId, NodeRef, NodeType, path};

/// More namesakes than this make a possible use no less likely.
const MAX_RIVALS: usize = 64;

impl<'g> Search<'g> {
    /// `uses` are its sure uses, whose steps have been added. `is_listed` says that a list of exports has it.
    pub fn add_ties_of_definition(&mut self, index: NodeIndex, node: NodeRef, uses: &[Use], is_listed: bool) {
        let (source, Some(symbol)) = self.graph.definition(node) else { return };
        let kind = self.kind(node.file);
        if kind.is_runnable && (kind.is_support || is_inline_test(source, symbol)) {
            self.add(index, Vertex::Test(node.file), Tie::SILENT);
        }
        let container = self.graph.container(node);
        // A method that names its own class is no reason for that class to exist.
        let mut users = self.users(uses.iter().filter(|usage| !is_own_use(usage, symbol)));
        // A constructor counts wherever its class does, and no product calls a test.
        let is_test_function =
            is_inline_test(source, symbol) && container.is_none_or(|owner| !self.graph.is_class(owner));
        if !is_test_function && !uses.iter().any(|usage| usage.edge_type == EdgeType::ConstructedBy) {
            users = users.max(self.add_possible_uses(index, node, container));
        }
        if symbol.is_variable()
            && let Some(function) = self.graph.function_around(node)
        {
            return self.add(index, Vertex::Node(function), Tie::IN_FUNCTION);
        }
        if symbol.node_type == NodeType::Class {
            for usage in uses.iter().filter(|usage| usage.edge_type == EdgeType::References) {
                if let (user_source, Some(user)) = self.graph.definition(usage.user)
                    && may_have_metaclass(user_source, user, source.facts.text(symbol.name))
                {
                    self.add(index, Vertex::Defining(usage.user), Tie::HOOKED);
                }
            }
        }
        match container {
            Some(container) => self.add_ties_of_member(index, node, container, users),
            None if kind.is_runnable && kind.is_support && !is_run_on_load(source, symbol) => {}
            None if is_inline_test(source, symbol) => {}
            None => self.add_ties_of_top_level(index, node, users, is_listed),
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
                let users = self.users(uses.iter());
                self.possible_users.insert(group_index, users);
                users
            }
        };
        let mut bases = graph.overrides(node, Outgoing);
        bases.extend(graph.fields_set_through(node));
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
            || self.is_registered(node)
            || (is_decorated && users < Users::Product)
            || (users == Users::Nobody && has_reflection(source));
        if is_unnamed {
            self.add(index, Vertex::Node(container), Tie::UNNAMED_CALL);
        } else if users == Users::OnlyTests && Runtime::of(source) == Runtime::Python {
            // A test may as well take the method's name from a table.
            let guard = Some(self.index(Vertex::Node(container)));
            self.add_step(
                index,
                Vertex::Group(Group::Reflectors),
                Step { tie: Tie::LOOKED_UP, line: 0, guard },
            );
        }
        if is_run_for_heirs(source, symbol) {
            self.add_heirs(index, container);
        }
    }

    /// A class is defined when its file is imported, or when the function around it runs.
    pub fn add_ties_of_defining(&mut self, index: NodeIndex, class: NodeRef) {
        match self.graph.function_around(class) {
            Some(function) => self.add(index, Vertex::Node(function), Tie::IN_FUNCTION),
            None => self.add_file(index, class.file, Tie::ON_LOAD),
        }
        self.add_heirs(index, class);
    }

    fn add_heirs(&mut self, index: NodeIndex, class: NodeRef) {
        for usage in self.graph.uses(class, Incoming).filter(|usage| usage.edge_type == EdgeType::Inherits) {
            self.add(index, Vertex::Defining(usage.user), Tie::HOOKED);
        }
    }

    fn add_ties_of_top_level(&mut self, index: NodeIndex, node: NodeRef, users: Users, is_listed: bool) {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return };
        let packages =
            if users < Users::Product { self.packages_offering(node, is_listed) } else { Vec::new() };
        // A library's interface needs no other reason to exist.
        let is_interface = !packages.is_empty();
        let is_unused = match users {
            Users::Nobody => true,
            Users::OnlyTests => !(is_interface || self.kind(node.file).is_support),
            Users::Product => false,
        };
        let is_decorated = active_decorators(source, symbol).next().is_some();
        let is_run_by_others = self.is_registered(node)
            || is_run_on_load(source, symbol)
            || graph.may_override_outside(node)
            || (is_unused && is_decorated && runs_on_load(source))
            || (is_unused && is_settings_code(source))
            || (users == Users::Nobody && !is_interface && is_set_on_load(source, symbol))
            || !matches!(symbol.node_type, NodeType::Function | NodeType::Class) && !symbol.is_variable();
        if is_run_by_others {
            self.add_file(index, node.file, Tie::REGISTERED);
        }
        for module in packages {
            self.add(index, Vertex::Group(Group::Holders(graph.path(module))), Tie::SILENT);
        }
        self.add_lookups(index, node, is_unused && !(is_interface && symbol.node_type != NodeType::Class));
    }

    /// If the outermost Python package offers the definition, its module and the packages on the way.
    /// A package further down is not enough, as a plugin's also passes on what its loader asks for.
    fn packages_offering(&self, node: NodeRef, is_listed: bool) -> Vec<FileId> {
        let graph = self.graph;
        let source = &graph.entry(node.file).source;
        let passes_it_on = |usage: Use| {
            usage.edge_type == EdgeType::ImportsName && path::stands_for_folder(graph.path(usage.user.file))
        };
        if !(is_listed || graph.uses(node, Incoming).any(passes_it_on)) {
            return Vec::new();
        }
        let (mut modules, mut is_offered) = (vec![node.file], false);
        for &package in package_files(source).filter_map(|file| graph.by_path().get(&*file)) {
            is_offered = graph.entry(package).imports().any(|module| modules.contains(&module));
            modules.extend(is_offered.then_some(package));
        }
        if is_offered { modules } else { Vec::new() }
    }

    /// In `@tools.retry`, what precedes the dot is no registry if `retry` is a module's own function.
    fn is_registered(&self, node: NodeRef) -> bool {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return false };
        let is_top_level = |name: &str| {
            graph.uses(node, Outgoing).any(|usage| {
                usage.lines.first().is_some_and(|&line| line < symbol.name_line)
                    && graph.name(usage.used) == name
                    && matches!(graph.definition(usage.used), (_, Some(used)) if used.parent.is_none() && !used.is_variable())
            })
        };
        active_decorators(source, symbol).any(|decorator| {
            let name = last_name(decorator);
            may_register(decorator) && (may_register(name) || !is_top_level(name))
        })
    }
}
