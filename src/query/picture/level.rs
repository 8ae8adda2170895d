//! Sorts the project's nodes into the groups that one level of the map shows.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::extract::Scope;
use crate::graph::Snapshot;
use crate::model::{FileId, NodeRef, SymbolKey, path, ua};
use crate::ua::view::{Detail, View};

pub const LAYERS: &str = "layers";
pub const FOLDER_PREFIX: &str = "folder:";

/// What a level shows the inside of.
pub enum Opened {
    Layers,
    Folder(String),
    Node(NodeRef),
}

impl Opened {
    /// What no longer exists gives way to the nearest thing around it that does.
    pub fn find(graph: &Snapshot, at: Option<&str>, keep: Option<&str>) -> Self {
        let Some(id) = at.or(keep) else { return Self::Layers };
        let Some((_, location)) = id.split_once(':').filter(|(kind, _)| *kind != "layer") else {
            return Self::Layers;
        };
        let Some(node) = graph.find(id) else {
            let file =
                location.match_indices(':').find_map(|(colon, _)| graph.by_path().get(&location[..colon]));
            return file
                .map_or_else(|| Self::Folder(location.into()), |&file| Self::Node(NodeRef::file(file)));
        };
        match graph.locate(node) {
            Some((source, None)) if at.is_none() => Self::Folder(path::parent(&source.path).into()),
            Some((source, Some(symbol))) if at.is_none() => {
                let facts = &source.facts;
                Self::Node(NodeRef { symbol: facts.scope_key(facts.symbol(symbol).parent), ..node })
            }
            _ => Self::Node(node),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Element<'g> {
    Layer(usize),
    Folder(&'g str),
    Node(NodeRef),
}

#[derive(Default)]
pub struct Group {
    pub is_inside: bool,
    /// Empty for a node.
    pub files: Vec<FileId>,
}

pub struct Level<'g> {
    pub graph: &'g Snapshot,
    /// The folder or node that is open. `None` among the layers.
    pub subject: Option<Element<'g>>,
    /// Empty unless the level is of layers, or within one.
    pub layers: Vec<ua::Layer>,
    pub within_layer: Option<usize>,
    /// The files that a reader moves among: the layer's, or all.
    pub files: Vec<FileId>,
    /// Those that the level holds, and those that the rest of the project falls into.
    pub groups: IndexMap<Element<'g>, Group, FxBuildHasher>,
    of_file: Vec<Option<usize>>,
    of_symbol: FxHashMap<SymbolKey, usize>,
}

impl<'g> Level<'g> {
    /// With a `layer`, the one that holds `anchor` is taken in its place.
    pub fn new(graph: &'g Snapshot, opened: &Opened, layer: Option<&str>, anchor: Option<FileId>) -> Self {
        let files: Vec<_> = graph.by_path().values().copied().collect();
        let mut level = Self {
            graph,
            subject: None,
            layers: Vec::new(),
            within_layer: None,
            of_file: vec![None; files.iter().max().map_or(0, |file| file.index() + 1)],
            files,
            groups: IndexMap::default(),
            of_symbol: FxHashMap::default(),
        };
        match opened {
            Opened::Node(node) => {
                // A node's neighbours are files, whichever layer they are in.
                let files = level.files.clone();
                if layer.is_some() {
                    level.open_layers(layer, Some(node.file));
                }
                level.open_node(*node, files);
            }
            Opened::Folder(folder) => {
                if layer.is_some() {
                    level.open_layers(layer, anchor);
                }
                level.open_folder(folder);
            }
            Opened::Layers => {
                level.open_layers(None, None);
                // A single box is no map.
                if level.groups.len() < 2 {
                    return Self::new(graph, &Opened::Folder(String::new()), None, None);
                }
            }
        }
        level
    }

    /// `None` for the code of the opened node itself, and of what lies around it in its file.
    pub fn group_of(&self, node: NodeRef) -> Option<usize> {
        match self.subject {
            Some(Element::Node(opened)) if opened.file == node.file => {
                self.of_symbol.get(&node.symbol).copied()
            }
            _ => self.of_file[node.file.index()],
        }
    }

    /// The deepest folder that holds all of `files`.
    pub fn common_folder(&self, files: impl IntoIterator<Item = FileId>) -> Option<&'g str> {
        let graph = self.graph;
        files.into_iter().map(|file| path::parent(graph.path(file))).reduce(shared_folder)
    }

    /// With `wanted`, only the other layers become groups, and a folder or node is to be opened next.
    fn open_layers(&mut self, wanted: Option<&str>, anchor: Option<FileId>) {
        let graph = self.graph;
        let mut layers = View::new(graph, Detail::Everything).layers();
        self.within_layer = match anchor.map(|file| graph.id(NodeRef::file(file))) {
            Some(id) => layers.iter().position(|layer| layer.node_ids.contains(&id)),
            None => layers.iter().position(|layer| Some(&*layer.id) == wanted),
        };
        if wanted.is_some() && self.within_layer.is_none() {
            return;
        }
        let by_path: FxHashMap<_, _> = self.files.iter().map(|&file| (graph.path(file), file)).collect();
        for (index, layer) in layers.iter_mut().enumerate() {
            let ids = std::mem::take(&mut layer.node_ids);
            let files = ids.iter().filter_map(|id| by_path.get(id.split_once(':')?.1).copied());
            if self.within_layer == Some(index) {
                self.files = files.collect();
            } else {
                files.for_each(|file| self.put(file, Element::Layer(index), wanted.is_none()));
            }
        }
        self.layers = layers;
    }

    /// A folder that holds nothing but one other folder is passed through.
    fn open_folder(&mut self, asked: &str) {
        let (graph, files) = (self.graph, self.files.clone());
        let folders = files.iter().map(|&file| shared_folder(path::parent(graph.path(file)), asked));
        let nearest = folders.max_by_key(|folder| folder.len()).unwrap_or_default();
        let members = files.iter().copied().filter(|&file| path::is_within(graph.path(file), nearest));
        let folder = self.common_folder(members).unwrap_or_default();
        self.subject = Some(Element::Folder(folder));
        for file in files {
            let path = graph.path(file);
            let fork = shared_folder(folder, path::parent(path));
            let name_start = fork.len() + usize::from(!fork.is_empty());
            let subject = match path[name_start..].find('/') {
                Some(length) => Element::Folder(&path[..name_start + length]),
                None => Element::Node(NodeRef::file(file)),
            };
            self.put(file, subject, fork.len() == folder.len());
        }
    }

    fn open_node(&mut self, opened: NodeRef, files: Vec<FileId>) {
        self.subject = Some(Element::Node(opened));
        for file in files {
            self.put(file, Element::Node(NodeRef::file(file)), false);
        }
        let Some((source, scope)) = self.graph.locate(opened) else { return };
        let facts = &source.facts;
        let around: Vec<Scope> =
            std::iter::successors(Some(scope), |scope| scope.map(|id| facts.symbol(id).parent)).collect();
        for symbol in facts.symbols() {
            let group = if around.iter().any(|&scope| facts.scope_key(scope) == symbol.key) {
                None
            } else if around.contains(&symbol.parent) && !symbol.is_variable() {
                let subject = Element::Node(NodeRef { symbol: symbol.key, ..opened });
                Some(self.group(subject, symbol.parent == scope))
            } else {
                self.of_symbol.get(&facts.scope_key(symbol.parent)).copied()
            };
            self.of_symbol.extend(group.map(|group| (symbol.key, group)));
        }
    }

    fn put(&mut self, file: FileId, subject: Element<'g>, is_inside: bool) {
        let group = self.group(subject, is_inside);
        self.of_file[file.index()] = Some(group);
        if !matches!(subject, Element::Node(_)) {
            self.groups[group].files.push(file);
        }
    }

    fn group(&mut self, subject: Element<'g>, is_inside: bool) -> usize {
        let entry = self.groups.entry(subject);
        let index = entry.index();
        entry.or_default().is_inside = is_inside;
        index
    }
}

/// The deepest folder that is `one` or around it, and also `other` or around that.
fn shared_folder<'a>(one: &'a str, other: &str) -> &'a str {
    std::iter::once(one)
        .chain(path::ancestors(one))
        .find(|folder| path::is_within(other, folder))
        .unwrap_or("")
}
