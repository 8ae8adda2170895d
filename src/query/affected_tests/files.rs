//! The ties between files that runners, builds and frameworks make without any import.

use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;

use super::search::Search;
use super::steps::{Group, Tie, Vertex};
use crate::graph::Snapshot;
use crate::languages::test_conventions::{
    RUNNER_SETTINGS, Runtime, TestRole, Unit, class_path_of, governed_by, is_command, is_packaging_script,
    is_page, is_paper, is_program, may_be_set_up_file, naming_part, unit_of,
};
use crate::link::Source;
use crate::model::test_names::is_test_code;
use crate::model::{Category, FileClass, FileId, NodeRef, path};
use crate::query::source_text::source_text;

impl<'g> Search<'g> {
    /// A file that behaves differently when it is imported.
    pub fn add_ties_of_file(&mut self, index: NodeIndex, file: FileId) {
        let source = &*self.graph.entry(file).source;
        if self.kind(file).is_runnable {
            self.add(index, Vertex::Test(file), Tie::SILENT);
        }
        // A manifest or the like that only mentions a changed file means what it meant before.
        if is_program(source) {
            self.add_ties_of_program(index, self.graph, file);
        } else if is_page(source) {
            self.add(index, Vertex::Group(Group::Browsers), Tie::STARTED);
        }
    }

    pub fn add_ties_of_removed_file(&mut self, index: NodeIndex, before: &'g Snapshot, file: FileId) {
        if is_program(&before.entry(file).source) {
            self.add_ties_of_program(index, before, file);
        }
    }

    fn add_ties_of_program(&mut self, index: NodeIndex, holder: &'g Snapshot, file: FileId) {
        let entry = holder.entry(file);
        let (source, folder) = (&*entry.source, path::parent(&entry.source.path));
        if is_packaging_script(source) && !self.changed_files.contains(&file) {
            return;
        }
        if let Some((folder, languages)) = governed_by(&source.path) {
            self.add(index, Vertex::Group(Group::Below(folder, languages)), Tie::SET_UP);
            // A sample package among the tests may be put on the path by one of them.
            if source.is_test_code && !self.is_imported(holder, file) {
                self.add_loading_tests(index, source);
            }
            return;
        }
        match unit_of(source) {
            Some(Unit::Folder { only_tests }) => {
                self.add(index, Vertex::Group(Group::Beside { folder, only_tests }), Tie::SAME_UNIT);
            }
            Some(Unit::Header) => {
                let stem = path::stem_and_extension(&source.path).0;
                for header in entry.imports() {
                    if self.graph.get(header).is_some()
                        && path::stem_and_extension(holder.path(header)).0 == stem
                    {
                        self.add_file(index, header, Tie::SAME_UNIT);
                    }
                }
            }
            None => {}
        }
        if is_command(source) || !self.is_imported(holder, file) {
            self.add_loaders(index, source);
        } else {
            self.add_runner_set_up(index, source);
        }
    }

    /// A changed file that is no code: a manifest, a lock file, a template or test data.
    pub fn add_ties_of_path(&mut self, index: NodeIndex, file: &'g str) {
        let graph = self.graph;
        if let Some((folder, languages)) = governed_by(file) {
            return self.add(index, Vertex::Group(Group::Below(folder, languages)), Tie::SET_UP);
        }
        let class = FileClass::of(file);
        let is_indexed_code = class.is_program() && class.category == Category::Code;
        if is_indexed_code {
            return;
        }
        if is_test_code(file) {
            return self.add_tests_near(index, file, None);
        }
        if let Some((sources, languages)) = class_path_of(file) {
            return self.add(index, Vertex::Group(Group::Below(sources, languages)), Tie::RESOURCE);
        }
        let mut users =
            graph.by_path().get(file).into_iter().flat_map(|&file| graph.uses(NodeRef::file(file), Incoming));
        if users.any(|usage| is_program(&graph.entry(usage.user.file).source)) {
            return;
        }
        let has_code = |folder: &&str| {
            graph.files_directly_in(folder).into_iter().any(|file| is_program(&graph.entry(file).source))
        };
        match path::ancestors(file).filter(|folder| !folder.is_empty()).find(has_code) {
            Some(folder) => {
                self.add(index, Vertex::Group(Group::Beside { folder, only_tests: false }), Tie::RESOURCE)
            }
            None if is_paper(file) => {}
            // Nothing shows whose it is.
            None => self.add(index, Vertex::Group(Group::TestsBelow("")), Tie::RESOURCE),
        }
    }

    /// A file that a runner's settings name, as Jest's `setupFiles` does, runs before each test.
    pub fn add_runner_set_up(&mut self, index: NodeIndex, source: &'g Source) {
        if !may_be_set_up_file(source) {
            return;
        }
        let (graph, root, file) = (self.graph, self.root, &*source.path);
        let without_extension =
            file[..file.len() - path::stem_and_extension(file).1.len()].trim_end_matches('.');
        for folder in path::ancestors(file) {
            let settings = self.runner_settings.entry(folder).or_insert_with(|| {
                let starts = RUNNER_SETTINGS.iter().map(|start| path::join(folder, start));
                let files = starts.flat_map(|start| graph.files_starting_with(start));
                let sources = files.map(|file| &graph.entry(file).source);
                sources.filter_map(|source| naming_part(&source.path, source_text(root, source)?)).collect()
            });
            let relative = without_extension[folder.len()..].trim_start_matches('/');
            if mentions(settings, relative) {
                self.add(index, Vertex::Group(Group::TestsBelow(folder)), Tie::SET_UP);
            }
        }
    }

    pub fn add_members(&mut self, index: NodeIndex, group: Group<'g>) {
        let graph = self.graph;
        let source = |file: FileId| &*graph.entry(file).source;
        let files: Vec<_> = match group {
            Group::Name { .. } => return,
            Group::Holders(module) => return self.add_holders(index, module),
            Group::Loaders(package) => {
                let is_member =
                    |source: &Source| source.is_test_code || path::is_within(&source.path, package);
                return self.add_players(index, TestRole::Loader, is_member);
            }
            Group::Reflectors => return self.add_players(index, TestRole::Reflector, |_| true),
            Group::AnyLoader => {
                self.add(index, Vertex::Group(Group::Loaders("")), Tie::SILENT);
                self.add(index, Vertex::Group(Group::Starters(Runtime::Python)), Tie::SILENT);
                graph.files_with_role(TestRole::PathSetter).collect()
            }
            Group::Below(folder, languages) => graph
                .files_in(folder)
                .filter(|&file| languages.contains(&&*source(file).class.language))
                .collect(),
            Group::Beside { folder, only_tests } => {
                let is_member = |source: &Source| is_program(source) && (source.is_test_code || !only_tests);
                graph.files_directly_in(folder).into_iter().filter(|&file| is_member(source(file))).collect()
            }
            Group::TestsBelow(folder) => {
                for file in graph.files_in(folder) {
                    if self.kind(file).is_runnable {
                        self.add(index, Vertex::Test(file), Tie::SILENT);
                    }
                }
                return;
            }
            Group::Starters(runtime) => {
                return self.add_players(index, TestRole::Starter, |source| Runtime::of(source) == runtime);
            }
            Group::Browsers => graph.files_with_role(TestRole::Browser).collect(),
        };
        for file in files {
            self.add_file(index, file, Tie::SILENT);
        }
    }
}

/// Whether `text` has this path, with or without an extension, and not as part of a longer one.
fn mentions(text: &str, path: &str) -> bool {
    text.match_indices(path).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + path.len()..]);
        let starts = before.ends_with(['\'', '"', '`', ' ', '='])
            || ["./", ">/", "}/"].iter().any(|start| before.ends_with(start));
        starts && after.starts_with(['.', '\'', '"', '`', '\n', '\r'])
    })
}
