//! The modules whose definitions may be taken without being named.

use petgraph::Direction::Incoming;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mentions;
use super::users::Usage;
use super::words::Naming;
use crate::graph::Snapshot;
use crate::languages::test_conventions::{Users, is_command, is_program};
use crate::languages::unseen_uses::{
    ImportForm, Libraries, is_entry_file, is_module, is_package_file, is_taken_by_convention,
};
use crate::model::{EdgeType, FileId, NodeRef, path};

/// A folder with this many modules that nothing imports, and fewer others, is taken to be loaded.
const MANY_UNIMPORTED: usize = 3;

pub struct Modules<'a> {
    graph: &'a Snapshot,
    usage: &'a Usage<'a>,
    mentions: &'a Mentions<'a>,
    libraries: &'a Libraries<'a>,
    /// How many of each folder's modules are imported, and how many are not.
    folders: FxHashMap<&'a str, [usize; 2]>,
    /// By module, and by whether its name may make it open.
    open: FxHashMap<(FileId, bool), bool>,
}

impl<'a> Modules<'a> {
    pub fn new(
        graph: &'a Snapshot,
        usage: &'a Usage<'a>,
        mentions: &'a Mentions<'a>,
        libraries: &'a Libraries<'a>,
    ) -> Self {
        Self { graph, usage, mentions, libraries, folders: FxHashMap::default(), open: FxHashMap::default() }
    }

    /// Whether something may load the file with the rest of its folder.
    pub fn may_be_loaded(&mut self, file: FileId) -> bool {
        let [imported, others] = self.count_siblings(file);
        self.mentions.loaded_folders.contains(path::file_name(path::parent(self.graph.path(file))))
            || (others >= MANY_UNIMPORTED && others > imported)
    }

    /// How many of the plain modules in the file's folder are imported, and how many are not.
    fn count_siblings(&mut self, file: FileId) -> [usize; 2] {
        let (graph, folder) = (self.graph, path::parent(self.graph.path(file)));
        if let Some(&known) = self.folders.get(folder) {
            return known;
        }
        let mut counts = [0, 0];
        for file in graph.files_directly_in(folder) {
            let source = &*graph.entry(file).source;
            if is_module(source)
                && !is_command(source)
                && !is_package_file(source)
                && !self.usage.is_for_tests(file)
            {
                counts[usize::from(self.importers(file) == Users::Nobody)] += 1;
            }
        }
        self.folders.insert(folder, counts);
        counts
    }

    /// Whether the top-level definition may be taken with the rest of its module.
    pub fn may_be_taken(&mut self, node: NodeRef) -> bool {
        let (source, Some(symbol)) = self.graph.definition(node) else { return false };
        if self.mentions.reflective_modules.contains(&node.file) {
            return true;
        }
        if !is_module(source) || !symbol.exported {
            return false;
        }
        // A tool's entry file is seldom one that an application imports, among others that it imports.
        let [imported, others] = self.count_siblings(node.file);
        let goes_by_name = is_taken_by_convention(source, symbol)
            || imported <= others
            || !self.libraries.is_in_application(source)
            || self.importers(node.file) < Users::Product;
        if let Some(&known) = self.open.get(&(node.file, goes_by_name)) {
            return known;
        }
        let is_open = self.is_open(node.file, goes_by_name, &mut FxHashSet::default());
        self.open.insert((node.file, goes_by_name), is_open);
        is_open
    }

    /// Whether what the module exports may be used where we cannot see.
    fn is_open(&mut self, file: FileId, goes_by_name: bool, seen: &mut FxHashSet<FileId>) -> bool {
        let (graph, mentions, node) = (self.graph, self.mentions, NodeRef::file(file));
        let source = &*graph.entry(file).source;
        if !seen.insert(file) {
            return false;
        }
        let is_declared = graph.uses(node, Incoming).any(|usage| {
            usage.edge_type != EdgeType::Documents && !is_program(&graph.entry(usage.user.file).source)
        });
        let is_unimported = self.importers(file) < Users::Product;
        let naming = mentions.naming(&source.path);
        let is_loaded = !is_command(source)
            && (is_declared
                || (goes_by_name && is_entry_file(source))
                || naming == Some(Naming::Importable)
                || (is_unimported
                    && (naming.is_some() || is_package_file(source) || self.may_be_loaded(file))));
        is_loaded
            || mentions.broad_imports.get(&file).into_iter().flatten().any(|&(importer, form)| {
                form == ImportForm::Whole
                    || self.libraries.is_public(&graph.entry(importer).source, None, &[])
                    || self.is_open(importer, true, seen)
            })
    }

    fn importers(&self, file: FileId) -> Users {
        self.usage.strongest(self.graph.uses(NodeRef::file(file), Incoming))
    }
}
