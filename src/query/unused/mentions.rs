//! A search of the project's text for what no edge shows: a name in a template, a setting or a
//! string, and the pieces from which code builds names.

use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::users::Usage;
use super::words::{Naming, Word, is_comment, is_in_word, naming, words};
use crate::graph::Snapshot;
use crate::languages::family;
use crate::languages::test_conventions::{Users, is_program};
use crate::languages::unseen_uses::{
    ImportForm, Imports, is_module, lists_heirs, lists_modules, looks_up_own_definitions,
    looks_up_own_members,
};
use crate::model::{Category, EdgeType, FileId, NodeRef, NodeType, path};
use crate::query::source_text::source_text;

/// The start of a string that goes on with a computed part, as in `"visit_" + kind`.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)["'`][\w./-]*?([A-Za-z_][\w-]+[./]?)(?:["'] *[+.] |["']\+|[$#]?\{|%[sv(])"#)
        .expect("a valid pattern")
});
/// The end of such a string, as in `f"{kind}_changed"`.
static SUFFIX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)(?:\}|%s|\+ *["'])([A-Z_]\w\w+)["'`]"#).expect("a valid pattern"));

#[derive(Default)]
pub struct Mentions<'g> {
    /// For each definition's name, the files that have it where the graph shows no namesake.
    names: FxHashMap<&'g str, Vec<FileId>>,
    /// For each module's name, the files that have it in a string or a setting, and not in an import.
    modules: FxHashMap<&'g str, Vec<FileId>>,
    /// The modules that the product mentions as a whole, and not only on the way to a member.
    whole_modules: FxHashMap<&'g str, Naming>,
    /// The starts and ends of computed names, each with the family of languages that builds it.
    prefixes: FxHashSet<(&'g str, String)>,
    suffixes: FxHashSet<(&'g str, String)>,
    /// The names of the folders whose modules may be loaded by a computed name.
    pub loaded_folders: FxHashSet<String>,
    /// The files that look up their own definitions by a computed name.
    pub reflective_modules: FxHashSet<FileId>,
    /// The files that do so with the members of their classes.
    pub reflective_classes: FxHashSet<FileId>,
    /// Whether any code asks a class for those that extend it.
    pub lists_heirs: bool,
    /// The names and modules that a document has.
    documented: FxHashSet<&'g str>,
    /// For each module, its importers that take more than they name.
    pub broad_imports: FxHashMap<FileId, Vec<(FileId, ImportForm)>>,
}

/// The words to look for.
#[derive(Default)]
struct Wanted<'g> {
    names: FxHashSet<&'g str>,
    modules: FxHashSet<&'g str>,
    in_documents: FxHashSet<&'g str>,
}

impl<'g> Mentions<'g> {
    /// Takes each definition or file with whether to look for it in documents too.
    pub fn search(graph: &'g Snapshot, root: &Path, nodes: impl Iterator<Item = (NodeRef, bool)>) -> Self {
        let mut wanted = Wanted::default();
        for (node, needs_documents) in nodes {
            wanted.modules.insert(module_name(graph.path(node.file)));
            wanted.names.extend((!node.is_file()).then(|| graph.name(node)));
            if needs_documents {
                wanted.in_documents.extend(names_in_documents(graph, node));
            }
        }
        if wanted.modules.is_empty() {
            return Self::default();
        }
        let add = |mut mentions: Self, &file: &FileId| {
            let source = &*graph.entry(file).source;
            let is_document = source.class.category == Category::Docs;
            let may_use = !is_document || path::has_extension(&source.path, &["mdx", "txt"]);
            let may_document = is_document && !wanted.in_documents.is_empty();
            let Some(text) = (may_use || may_document).then(|| source_text(root, source)).flatten() else {
                return mentions;
            };
            if may_document {
                mentions.add_documented(&wanted, &text);
            }
            if may_use {
                mentions.add_words(graph, &wanted, file, &text);
                mentions.add_computed_names(graph, file, &text);
            }
            mentions
        };
        let files: Vec<_> = graph.entries().map(|(file, _)| file).collect();
        files.par_iter().fold(Self::default, add).reduce(Self::default, Self::merged)
    }

    /// Whether a document names the definition, its class or its module.
    pub fn is_documented(&self, graph: &'g Snapshot, node: NodeRef) -> bool {
        names_in_documents(graph, node).any(|name| self.documented.contains(name))
    }

    /// Who mentions the definition or the file.
    pub fn users(&self, graph: &'g Snapshot, usage: &Usage, node: NodeRef) -> Users {
        let (source, symbol) = graph.definition(node);
        let files = match symbol {
            Some(symbol) if symbol.node_type == NodeType::Function || symbol.node_type == NodeType::Class => {
                let name = source.facts.text(symbol.name);
                let mut splits = name.char_indices().skip(1).map(|(at, _)| name.split_at(at));
                let has = |pieces: &FxHashSet<(&'g str, String)>, piece: &str| {
                    pieces.contains(&(family(&source.class), piece.to_owned()))
                };
                if splits.any(|(start, end)| has(&self.prefixes, start) || has(&self.suffixes, end)) {
                    return Users::Product;
                }
                self.names.get(name)
            }
            Some(symbol) => self.names.get(source.facts.text(symbol.name)),
            None => self.modules.get(module_name(&source.path)),
        };
        let others = files.into_iter().flatten().filter(|&&file| symbol.is_some() || file != node.file);
        others
            .map(|&file| if usage.is_for_tests(file) { Users::OnlyTests } else { Users::Product })
            .max()
            .unwrap_or_default()
    }

    pub fn naming(&self, file: &str) -> Option<Naming> {
        self.whole_modules.get(module_name(file)).copied()
    }

    fn add_whole_module(&mut self, name: &'g str, naming: Naming) {
        let known = self.whole_modules.entry(name).or_insert(naming);
        *known = naming.max(*known);
    }

    /// A module counts only at the end of a dotted path or in an import, since its name is a plain word.
    fn add_documented(&mut self, wanted: &Wanted<'g>, text: &str) {
        for Word { text: word, start, .. } in words(text, is_in_word) {
            let Some(&name) = wanted.in_documents.get(word) else { continue };
            let (before, after) = (&text[..start], &text[start + word.len()..]);
            let is_module = (before.ends_with('.') && !after.starts_with('.')) || before.ends_with("import ");
            if is_module || !wanted.modules.contains(name) || wanted.names.contains(name) {
                self.documented.insert(name);
            }
        }
    }

    fn add_words(&mut self, graph: &'g Snapshot, wanted: &Wanted<'g>, file: FileId, text: &str) {
        let entry = graph.entry(file);
        let is_code = is_program(&entry.source);
        let imports = entry.edges.iter().filter(|edge| edge.edge_type == EdgeType::Imports);
        let imports: FxHashSet<u32> = imports.flat_map(|edge| edge.lines).copied().collect();
        let (mut names, mut modules) = (FxHashSet::default(), FxHashSet::default());
        for (line, number) in text.lines().zip(1_u32..).filter(|(line, _)| !(is_code && is_comment(line))) {
            for Word { text: word, start, is_quoted } in words(line, |c| is_in_word(c) || c == '-') {
                if word.as_bytes().contains(&b'-') {
                    names.extend(word.split('-').filter_map(|part| Some((*wanted.names.get(part)?, number))));
                } else if let Some(&name) = wanted.names.get(word) {
                    names.insert((name, number));
                }
                if (is_quoted || !is_code)
                    && let Some(&name) = wanted.modules.get(word)
                    && !(is_code && imports.contains(&number))
                {
                    modules.insert(name);
                    if !entry.source.is_test_code
                        && let Some(naming) = naming(&line[..start], &line[start + word.len()..])
                    {
                        self.add_whole_module(name, naming);
                    }
                }
            }
        }
        for name in unexplained(graph, file, names) {
            self.names.entry(name).or_default().push(file);
        }
        for name in modules {
            self.modules.entry(name).or_default().push(file);
        }
    }

    fn add_computed_names(&mut self, graph: &'g Snapshot, file: FileId, text: &str) {
        let source = &*graph.entry(file).source;
        if !is_program(source) {
            return;
        }
        for prefix in PREFIX.captures_iter(text) {
            match prefix[1].strip_suffix(['.', '/']) {
                Some(folder) => self.loaded_folders.insert(folder.to_owned()),
                None => self.prefixes.insert((family(&source.class), prefix[1].to_owned())),
            };
        }
        self.suffixes
            .extend(SUFFIX.captures_iter(text).map(|suffix| (family(&source.class), suffix[1].to_owned())));
        self.reflective_classes.extend(looks_up_own_members(text).then_some(file));
        if !is_module(source) {
            return;
        }
        self.reflective_modules.extend(looks_up_own_definitions(text).then_some(file));
        self.lists_heirs |= lists_heirs(text);
        if lists_modules(text) {
            let words = text.split(|c: char| !is_in_word(c) && c != '-');
            self.loaded_folders
                .extend(words.chain([path::file_name(path::parent(&source.path))]).map(str::to_owned));
        }
        let (lines, imports): (Vec<_>, _) = (text.lines().collect(), Imports::new(source, text));
        for usage in graph.uses_in(file).filter(|usage| usage.used.is_file() && usage.user.file == file) {
            let module = module_name(graph.path(usage.used.file));
            let mut statements =
                usage.lines.iter().filter_map(|&line| lines.get((line as usize).checked_sub(1)?));
            let form = match usage.edge_type {
                EdgeType::Imports => statements.find_map(|statement| imports.form(statement, module)),
                EdgeType::DependsOn => Some(ImportForm::Whole),
                _ => None,
            };
            if let Some(form) = form {
                self.broad_imports.entry(usage.used.file).or_default().push((file, form));
            }
        }
    }

    fn merged(mut self, other: Self) -> Self {
        for (own, others) in [(&mut self.names, other.names), (&mut self.modules, other.modules)] {
            for (name, files) in others {
                own.entry(name).or_default().extend(files);
            }
        }
        for (module, importers) in other.broad_imports {
            self.broad_imports.entry(module).or_default().extend(importers);
        }
        for (name, naming) in other.whole_modules {
            self.add_whole_module(name, naming);
        }
        self.prefixes.extend(other.prefixes);
        self.suffixes.extend(other.suffixes);
        self.loaded_folders.extend(other.loaded_folders);
        self.reflective_modules.extend(other.reflective_modules);
        self.reflective_classes.extend(other.reflective_classes);
        self.lists_heirs |= other.lists_heirs;
        self.documented.extend(other.documented);
        self
    }
}

/// The names that the file has on a line which neither defines nor surely uses a namesake.
fn unexplained<'g>(
    graph: &'g Snapshot,
    file: FileId,
    mut places: FxHashSet<(&'g str, u32)>,
) -> FxHashSet<&'g str> {
    if places.is_empty() {
        return FxHashSet::default();
    }
    let (entry, lines): (_, FxHashSet<_>) =
        (graph.entry(file), places.iter().map(|&(_, line)| line).collect());
    let (facts, names): (_, FxHashSet<_>) =
        (&entry.source.facts, places.iter().map(|&(name, _)| name).collect());
    for edge in entry.edges.iter().filter(|edge| !edge.target.is_file()) {
        for &line in edge.lines.iter().filter(|line| lines.contains(line)) {
            places.remove(&(graph.name(edge.target), line));
        }
    }
    if is_program(&entry.source) {
        for symbol in facts.symbols().iter().filter(|symbol| names.contains(facts.text(symbol.name))) {
            for line in symbol.lines[0]..=symbol.lines[1] {
                places.remove(&(facts.text(symbol.name), line));
            }
        }
    }
    places.into_iter().map(|(name, _)| name).collect()
}

/// The names by which a document may offer the node: its module's, its class's and its own.
fn names_in_documents(graph: &Snapshot, node: NodeRef) -> impl Iterator<Item = &str> {
    let symbols = graph.container(node).into_iter().chain((!node.is_file()).then_some(node));
    symbols.map(|symbol| graph.name(symbol)).chain([module_name(graph.path(node.file))])
}

/// The file's name up to its first dot, or its folder's if it stands for that.
fn module_name(file: &str) -> &str {
    match path::file_name(file).split('.').next().unwrap_or_default() {
        "__init__" => path::file_name(path::parent(file)),
        name => name,
    }
}
