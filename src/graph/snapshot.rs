//! One version of the graph. Versions share all that did not change between them, so a question
//! takes its own copy at no cost and holds no lock.

use std::ops::Bound;
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

use super::annotations::Annotations;
use super::indexes::{Index, Indexes};
use super::search_texts::SearchTexts;
use super::{Clock, Counts, FileEntry, node_id};
use crate::extract::{Scope, Symbol};
use crate::link::{Providers, Source};
use crate::model::{BatchAlgorithm, Context, FileId, FileMap, NodeRef, NodeType, Problem, SymbolKey, path};
use crate::system::work;

/// Up to this size, indexes are kept up to date through any change.
const SMALL_GRAPH_FILES: usize = 200;

/// A file's new version, or `None` for one that left the graph.
pub type Change = (Arc<str>, Option<Arc<Source>>);

pub struct Delta {
    pub header: Header,
    /// Each file whose entry is new, different or gone.
    pub files: Vec<(FileId, Option<Arc<FileEntry>>)>,
    pub providers: Providers,
    pub linked: usize,
}

/// What a graph holds besides its files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub clock: Clock,
    pub context: Context,
    pub algorithm: BatchAlgorithm,
}

#[derive(Clone, Default)]
pub struct Snapshot {
    pub header: Header,
    /// Only linking reads them. They are here so that the store keeps them with the graph.
    pub providers: Providers,
    pub(super) entries: FileMap<Arc<FileEntry>>,
    pub(super) by_path: OrdMap<Arc<str>, FileId>,
    pub(super) annotations: Annotations,
    pub(super) indexes: Indexes,
    pub(super) search_texts: SearchTexts,
    with_problems: OrdSet<Arc<str>>,
    counts: Counts,
}

impl Snapshot {
    /// Gives an empty graph a clock of its own.
    pub fn start_at(&mut self, clock: Clock) {
        self.header.clock = clock;
    }

    pub fn get(&self, file: FileId) -> Option<&Arc<FileEntry>> {
        work::count();
        self.entries.get(file)
    }

    pub fn entry(&self, file: FileId) -> &Arc<FileEntry> {
        self.get(file).expect("an edge outlived its file")
    }

    /// Every file, in no meaningful order.
    pub fn entries(&self) -> impl Iterator<Item = (FileId, &Arc<FileEntry>)> + Clone {
        self.entries.iter().inspect(|_| work::count())
    }

    pub fn in_path_order(&self) -> Vec<(FileId, &Arc<FileEntry>)> {
        self.by_path.values().map(|&file| (file, self.entry(file))).collect()
    }

    pub fn by_path(&self) -> &OrdMap<Arc<str>, FileId> {
        &self.by_path
    }

    pub fn at_path(&self, path: &str) -> Option<&Arc<FileEntry>> {
        self.by_path.get(path).map(|&file| self.entry(file))
    }

    /// The files in `folder` at any depth, in path order.
    pub fn files_in<'g>(&'g self, folder: &str) -> impl Iterator<Item = FileId> + use<'g> {
        self.files_starting_with(path::prefix(folder))
    }

    /// The file at `place`, or the files in that folder at any depth.
    pub fn files_at<'g>(&'g self, place: &str) -> impl Iterator<Item = FileId> + use<'g> {
        self.by_path.get(place).copied().into_iter().chain(self.files_in(place))
    }

    /// The files in `folder` itself, in path order. Its subfolders are stepped over.
    pub fn files_directly_in(&self, folder: &str) -> Vec<FileId> {
        let (prefix, mut files) = (path::prefix(folder), Vec::new());
        let mut start = Bound::Included(Arc::<str>::from(prefix.as_str()));
        while let Some((path, &file)) = self.by_path.range::<_, Arc<str>>((start, Bound::Unbounded)).next()
            && let Some(rest) = path.strip_prefix(&prefix)
        {
            start = match rest.split_once('/') {
                // `0` is the character after `/`.
                Some((subfolder, _)) => Bound::Included(format!("{prefix}{subfolder}0").into()),
                None => {
                    files.push(file);
                    Bound::Excluded(path.clone())
                }
            };
        }
        files
    }

    pub fn files_starting_with<'g>(&'g self, prefix: String) -> impl Iterator<Item = FileId> + use<'g> {
        let start: Arc<str> = prefix.as_str().into();
        let rest = self.by_path.range::<_, Arc<str>>((Bound::Included(start), Bound::Unbounded));
        rest.take_while(move |(path, _)| path.starts_with(&prefix)).map(|(_, &file)| file)
    }

    /// Paths and names may both hold colons, so each way to split the id is tried.
    pub fn find(&self, id: &str) -> Option<NodeRef> {
        let (prefix, rest) = id.split_once(':')?;
        let node_type: NodeType = prefix.parse().ok()?;
        let whole_file =
            self.by_path.get(rest).filter(|&&file| self.entry(file).source.class.node_type == node_type);
        whole_file.copied().map(NodeRef::file).or_else(|| {
            rest.match_indices(':').find_map(|(colon, _)| {
                let node = NodeRef {
                    file: *self.by_path.get(&rest[..colon])?,
                    symbol: SymbolKey::new(node_type, &rest[colon + 1..]),
                };
                self.locate(node).map(|_| node)
            })
        })
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.entry(file).source.path
    }

    /// A node's file, and its place there. `None` if there is no such node.
    pub fn locate(&self, node: NodeRef) -> Option<(&Source, Scope)> {
        let source = &*self.get(node.file)?.source;
        Some((source, if node.is_file() { None } else { Some(source.facts.find_symbol(node.symbol)?) }))
    }

    pub fn id(&self, node: NodeRef) -> String {
        let (source, symbol) = self.definition(node);
        node_id(source, symbol)
    }

    /// A node's file and, unless it is the file's own, its symbol.
    pub fn definition(&self, node: NodeRef) -> (&Source, Option<&Symbol>) {
        let (source, scope) = self.locate(node).expect("an edge outlived its node");
        (source, scope.map(|id| source.facts.symbol(id)))
    }

    /// A symbol's unqualified name. A file has none.
    pub fn name(&self, node: NodeRef) -> &str {
        let (source, symbol) = self.definition(node);
        symbol.map_or("", |symbol| source.facts.text(symbol.name))
    }

    /// A key that orders nodes as a reader meets them, and never by their history.
    pub fn place(&self, node: NodeRef) -> (&str, u32, &str, Option<NodeType>) {
        match self.definition(node) {
            (source, Some(symbol)) => (
                &source.path,
                symbol.lines[0],
                source.facts.text(symbol.qualified_name),
                Some(symbol.node_type),
            ),
            (source, None) => (&source.path, 0, "", None),
        }
    }

    /// The symbols whose unqualified name is `name`, in no meaningful order.
    pub fn named<'g>(&'g self, name: &'g str) -> impl Iterator<Item = NodeRef> + 'g {
        self.files_with_name(name).flat_map(move |file| {
            let facts = &self.entry(file).source.facts;
            let namesakes = facts.symbols().iter().filter(move |symbol| facts.text(symbol.name) == name);
            namesakes.map(move |symbol| NodeRef { file, symbol: symbol.key })
        })
    }

    /// The files that define `name` or have it as their file or module name, and perhaps a few more.
    pub fn files_with_name<'g>(&'g self, name: &'g str) -> impl Iterator<Item = FileId> + 'g {
        self.listed(Index::Names, name)
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    pub fn problems(&self) -> impl ExactSizeIterator<Item = (&str, Problem)> {
        self.with_problems.iter().map(|path| {
            let problem = self.at_path(path).and_then(|entry| entry.source.facts.problem());
            (&**path, problem.expect("kept in step by `put`"))
        })
    }

    /// Strips what the delta's files owned and puts their new entries in.
    pub fn apply(&mut self, delta: &Delta) {
        let extended = self.types_extended_by(delta).into_iter().map(|node| node.file);
        // An index is quicker to build whole than to take through a change of most files.
        if 2 * delta.files.len() > self.counts.files + SMALL_GRAPH_FILES {
            self.indexes = Indexes::default();
        } else {
            let versions =
                delta.files.iter().map(|(file, new)| (*file, [self.entries.get(*file), new.as_ref()]));
            self.indexes.update(&versions.collect::<Vec<_>>());
        }
        let mut paths = Vec::new();
        for (file, new) in &delta.files {
            paths.extend(self.get(*file).or(new.as_ref()).map(|entry| entry.source.path.clone()));
            self.put(*file, new.as_ref());
        }
        self.annotate_anew(delta.files.iter().map(|(file, _)| *file).chain(extended), &paths);
        (self.header, self.providers) = (delta.header.clone(), delta.providers.clone());
    }

    pub(super) fn put(&mut self, file: FileId, new: Option<&Arc<FileEntry>>) {
        let old = self.entries.replace(file, new.cloned());
        let [before, after] =
            [old.as_ref(), new].map(|entry| entry.map(|entry| entry.counts()).unwrap_or_default());
        self.counts = Counts {
            files: self.counts.files + after.files - before.files,
            nodes: self.counts.nodes + after.nodes - before.nodes,
            edges: self.counts.edges + after.edges - before.edges,
        };
        if let Some(old) = &old {
            self.with_problems.remove(&old.source.path);
            if new.is_none() {
                self.by_path.remove(&old.source.path);
            }
        }
        if let Some(new) = new {
            if new.tally.has_problem {
                self.with_problems.insert(new.source.path.clone());
            }
            if old.is_none() {
                self.by_path.insert(new.source.path.clone(), file);
            }
        }
    }
}
