//! What may find a file or a definition while the program runs: by its name, its module or its base.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::NodeIndex;

use super::search::Search;
use super::steps::{Group, Step, Tie, Vertex};
use crate::graph::{Snapshot, Use};
use crate::languages::implicit_calls::{SubclassLookup, active_decorators, runs_on_load};
use crate::languages::test_conventions::{
    Runtime, ScopedLine, TestRole, inspections, is_command, is_program, is_runnable, is_test_support,
    may_be_plugin, own_lookups, package_of, passes_module_on, spelled_module,
};
use crate::languages::unseen_uses::{ImportForm, Imports, is_module, may_register_heirs};
use crate::link::Source;
use crate::model::{EdgeType, FileId, NodeRef, NodeType, path};

/// A circle of files that only import each other is looked for among this many importers.
const MAX_CIRCLE: usize = 8;

impl<'g> Search<'g> {
    /// `is_unused` says that no use by name explains why the top-level definition exists.
    pub fn add_lookups(&mut self, index: NodeIndex, node: NodeRef, is_unused: bool) {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return };
        let is_found_by_framework =
            active_decorators(source, symbol).next().is_some() && !runs_on_load(source);
        let may_be_looked_up =
            is_unused && !(symbol.node_type == NodeType::Function && self.added.contains(&node));
        if is_found_by_framework
            || (may_be_looked_up && (is_command(source) || !self.is_imported(graph, node.file)))
        {
            self.add(index, Vertex::Loading(node.file), Tie::SILENT);
        } else if may_be_looked_up && !source.is_test_code {
            self.add_own_loaders(index, source);
        }
        if is_module(source)
            && (may_be_looked_up || (symbol.exported && Runtime::of(source) != Runtime::Python))
        {
            self.add(index, Vertex::Group(Group::Holders(&source.path)), Tie::SILENT);
        }
        let may_be_given = symbol.node_type == NodeType::Class && !source.is_test_code;
        if may_be_given && (is_found_by_framework || (is_unused && self.is_found_by_base(node))) {
            // A class can only be found once its module has run.
            let guard = runs_on_load(source).then(|| self.index(Vertex::Node(NodeRef::file(node.file))));
            let is_base = |usage: &Use| usage.edge_type.is_base();
            for usage in graph.uses(node, Outgoing).filter(is_base) {
                self.add_step(index, Vertex::Node(usage.used), Step { tie: Tie::INJECTED, line: 0, guard });
            }
        }
    }

    /// Whether the class may be injected, or register itself, wherever its base is used.
    fn is_found_by_base(&self, class: NodeRef) -> bool {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(class) else { return false };
        let may_keep_it = |class| match graph.definition(class) {
            (source, Some(symbol)) => may_register_heirs(source, symbol) || graph.has_calling_base(class, ""),
            (_, None) => false,
        };
        match SubclassLookup::of(source, symbol) {
            SubclassLookup::Never => false,
            SubclassLookup::OnRequest(method) => {
                graph.has_undecided_use_of(method) || graph.with_ancestors(class).into_iter().any(may_keep_it)
            }
            SubclassLookup::Always => true,
        }
    }

    /// The code that may pick a module's member by a computed name, or hand the module on.
    pub fn add_holders(&mut self, index: NodeIndex, module: &str) {
        let graph = self.graph;
        let Some(&file) = graph.by_path().get(module) else { return };
        self.add_places(index, file, own_lookups(&graph.entry(file).source), Tie::HELD);
        let name = path::module_parts(module).pop().unwrap_or_default();
        for import in graph.uses(NodeRef::file(file), Incoming) {
            let is_import = matches!(import.edge_type, EdgeType::Imports | EdgeType::DependsOn);
            if is_import && import.owner == import.user.file && is_program(&graph.entry(import.owner).source)
            {
                self.add_holder(index, &import, name);
            }
        }
    }

    fn add_holder(&mut self, index: NodeIndex, import: &Use, module: &str) {
        let importer = self.graph.entry(import.owner);
        let source = &*importer.source;
        let places = self.inspections.entry(import.owner).or_insert_with(|| inspections(source)).clone();
        // An importer that names some of the members is taken to name all that it needs.
        let names_members = || {
            importer.edges.iter().any(|edge| edge.target.file == import.used.file && !edge.target.is_file())
        };
        if places.as_ref().map_or_else(names_members, Vec::is_empty) {
            return;
        }
        let text = self.text(import.owner);
        let takes_it_whole = |code: &str, line: u32| {
            let statement = text.line(line);
            !passes_module_on(statement)
                && Imports::new(source, code).form(statement, module) == Some(ImportForm::Whole)
        };
        if let Some(mut places) = places {
            places.retain(|&(_, place)| {
                import.lines.iter().any(|&line| takes_it_whole(text.line(place), line))
            });
            self.add_places(index, import.owner, places, Tie::HELD);
        } else {
            let mut lines = import.lines.to_vec();
            lines
                .retain(|&line| import.edge_type == EdgeType::DependsOn || takes_it_whole(&text.whole, line));
            self.add_imports(index, import.owner, &lines, Tie::HELD);
        }
    }

    fn add_places(&mut self, index: NodeIndex, file: FileId, places: Vec<ScopedLine>, tie: Tie) {
        for (scope, line) in places {
            let symbol = self.graph.entry(file).source.facts.scope_key(scope);
            self.add_step(index, Vertex::Node(NodeRef { file, symbol }), Step { tie, line, guard: None });
        }
    }

    /// Code that no other code is seen to use is taken to be loaded by its name, or started.
    pub fn add_loaders(&mut self, index: NodeIndex, source: &'g Source) {
        if is_test_support(source) && is_runnable(source) {
            return;
        }
        self.add_runner_set_up(index, source);
        if source.is_test_code {
            return self.add_loading_tests(index, source);
        }
        let (runtime, package) =
            (Runtime::of(source), package_of(source, |file| self.graph.at_path(file).is_some()));
        if runtime == Runtime::Other || package.is_some() || is_command(source) {
            self.add(index, Vertex::Group(Group::Starters(runtime)), Tie::STARTED);
        }
        self.add_own_loaders(index, source);
        self.add(index, Vertex::Group(Group::Browsers), Tie::STARTED);
    }

    /// A definition that the product does not name may be looked up by one of its loaders.
    fn add_own_loaders(&mut self, index: NodeIndex, source: &'g Source) {
        if let Some(package) = package_of(source, |file| self.graph.at_path(file).is_some()) {
            self.add(index, Vertex::Group(Group::Loaders(package)), Tie::LOADED);
        }
    }

    /// Test code that nothing imports. A change to what it uses matters only to the tests that can run it.
    pub fn add_loading_tests(&mut self, index: NodeIndex, source: &'g Source) {
        let file = self.graph.by_path().get(&source.path);
        let is_only_run =
            file.is_some_and(|file| !self.changed_files.contains(file)) && !may_be_plugin(source);
        let guard = is_only_run.then(|| self.index(Vertex::Group(Group::AnyLoader)));
        self.add_tests_near(index, &source.path, guard);
    }

    pub fn add_tests_near(&mut self, index: NodeIndex, file: &'g str, guard: Option<NodeIndex>) {
        let graph = self.graph;
        let has_tests = |folder: &&str| graph.files_in(folder).any(|file| self.kind(file).is_runnable);
        if let Some(folder) = path::ancestors(file).find(has_tests) {
            let step = Step { tie: Tie::RESOURCE, line: 0, guard };
            self.add_step(index, Vertex::Group(Group::TestsBelow(folder)), step);
        }
    }

    /// Adds the code that plays a role, in those of its files that `is_member` picks.
    pub fn add_players(&mut self, index: NodeIndex, role: TestRole, is_member: impl Fn(&Source) -> bool) {
        let graph = self.graph;
        for file in graph.files_with_role(role) {
            let source = &*graph.entry(file).source;
            if !is_member(source) {
                continue;
            }
            let mut players = role.players(source);
            if role == TestRole::Loader {
                let text = self.text(file);
                players.retain(|&(_, line)| {
                    spelled_module(text.line(line)).is_none_or(|name| self.has_module(name))
                });
            }
            self.add_places(index, file, players, Tie::SILENT);
        }
    }

    fn has_module(&self, name: &str) -> bool {
        self.graph
            .files_with_name(name)
            .any(|file| path::module_parts(self.graph.path(file)).last() == Some(&name))
    }

    pub fn is_imported(&mut self, holder: &Snapshot, file: FileId) -> bool {
        // A file is asked about in one version only: the old one if it is gone, and else the new.
        *self.imported.entry(file).or_insert_with(|| is_imported_in(holder, file))
    }
}

/// Whether code is seen to lead to the file: any code for the tests' own files, and else the
/// product's. Files that only import each other do not count.
fn is_imported_in(holder: &Snapshot, file: FileId) -> bool {
    let is_for_tests = holder.entry(file).source.is_test_code;
    let (mut found, mut searched) = (vec![file], 0);
    while let Some(&next) = found.get(searched) {
        let uses = holder.uses(NodeRef::file(next), Incoming);
        let mut is_used = false;
        for usage in
            uses.filter(|usage| !matches!(usage.edge_type, EdgeType::TestedBy | EdgeType::Configures))
        {
            let user = &holder.entry(usage.user.file).source;
            if !is_program(user) || (user.is_test_code && !is_for_tests) {
                continue;
            }
            is_used = true;
            if !found.contains(&usage.user.file) {
                found.push(usage.user.file);
            }
            if is_for_tests || found.len() > MAX_CIRCLE {
                return true;
            }
        }
        if !is_used {
            return next != file;
        }
        searched += 1;
    }
    false
}
