//! Keeps track of which notes apply to which files, at the cost of the files that change.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::{Change, Delta, Snapshot};
use crate::annotations::moves::{self, Committed, Tree};
use crate::annotations::outline::Outline;
use crate::annotations::{Applied, Knowledge, NodeAddress, Overlay, Record};
use crate::extract::Facts;
use crate::model::{EdgeType, FileId, NodeRef};

/// How many parsed nodes have a written summary.
#[derive(Clone, Copy, Default)]
pub struct WrittenCounts {
    pub current: usize,
    pub outdated: usize,
}

impl WrittenCounts {
    fn of(&mut self, applied: &Applied) -> &mut usize {
        if applied.is_current { &mut self.current } else { &mut self.outdated }
    }
}

/// A copy shares its content, so neither a snapshot nor an update after one copies it whole.
#[derive(Clone, Default)]
pub struct Annotations {
    knowledge: Arc<Knowledge>,
    overlays: OrdMap<FileId, Arc<Overlay>>,
    /// Each file, under each path that it may have been moved from.
    by_possible_origin: OrdSet<(Arc<str>, FileId)>,
    counts: WrittenCounts,
}

impl Annotations {
    fn possibly_from(&self, path: &Arc<str>) -> impl Iterator<Item = FileId> + '_ {
        self.by_possible_origin
            .range((path.clone(), FileId(0))..=(path.clone(), FileId(u32::MAX)))
            .map(|(_, file)| *file)
    }

    fn put(&mut self, file: FileId, new: Option<Overlay>) {
        if let Some(old) = self.overlays.remove(&file) {
            for applied in old.summaries() {
                *self.counts.of(applied) -= 1;
            }
            for origin in &old.origins.possible {
                self.by_possible_origin.remove(&(origin.clone(), file));
            }
        }
        if let Some(new) = new {
            for applied in new.summaries() {
                *self.counts.of(applied) += 1;
            }
            self.by_possible_origin.extend(new.origins.possible.iter().map(|origin| (origin.clone(), file)));
            self.overlays.insert(file, Arc::new(new));
        }
    }
}

impl Snapshot {
    pub fn knowledge(&self) -> &Arc<Knowledge> {
        &self.annotations.knowledge
    }

    pub fn written_counts(&self) -> WrittenCounts {
        self.annotations.counts
    }

    pub fn overlay(&self, file: FileId) -> Option<&Overlay> {
        self.annotations.overlays.get(&file).map(|overlay| &**overlay)
    }

    /// The notes on a node, the one that speaks for it first.
    pub fn notes_on(&self, node: NodeRef) -> &[Applied] {
        self.overlay(node.file).map_or(&[], |overlay| overlay.of(node.symbol))
    }

    /// The summary that a model or a person wrote, current or not.
    pub fn written_summary(&self, node: NodeRef) -> Option<&str> {
        self.notes_on(node)
            .first()
            .map(|applied| &*applied.note.text.summary)
            .filter(|summary| !summary.is_empty())
    }

    /// The paths whose annotations `file` has, besides its own.
    pub fn origins_of(&self, file: FileId) -> &[Arc<str>] {
        self.overlay(file).map_or(&[], |overlay| &overlay.origins.taken)
    }

    /// The files that the notes on `path` apply to: those that it became, and the one there now.
    /// That one is first only if a note on `path` shows that it belongs there.
    pub fn heirs_of(&self, path: &Arc<str>) -> Vec<FileId> {
        let moved = self.annotations.possibly_from(path).filter(|&file| self.origins_of(file).contains(path));
        let mut heirs: Vec<_> = moved.collect();
        heirs.sort_unstable_by_key(|&file| self.path(file));
        if let Some(&there) = self.by_path.get(path) {
            let mut notes = self.overlay(there).into_iter().flat_map(|overlay| &overlay.applied);
            let is_first = heirs.is_empty()
                || notes.any(|applied| applied.is_current && applied.note.subject.path == *path);
            heirs.insert(if is_first { 0 } else { heirs.len() }, there);
        }
        heirs
    }

    /// `path`, with the paths that a file or a definition there came from or may have gone to.
    pub fn kin_of(&self, path: Arc<str>) -> Vec<Arc<str>> {
        let history = &self.knowledge().history;
        let taken = self.by_path.get(&path).map_or(&[][..], |&file| self.origins_of(file));
        let mut kin: BTreeSet<_> = taken.iter().chain(history.origins_of(&path)).chain([&path]).collect();
        for path in kin.clone() {
            kin.extend(history.nodes_into(path).iter().map(|arrival| &arrival.moved.from.path));
            kin.extend(history.nodes_out_of(path).iter().map(|moved| &moved.to.path));
        }
        let heirs = kin.iter().flat_map(|path| self.annotations.possibly_from(path));
        let heirs: Vec<_> = heirs.map(|file| &self.entry(file).source.path).collect();
        kin.extend(heirs);
        kin.into_iter().cloned().collect()
    }

    /// Where the node that an annotation names is today.
    pub fn follow(&self, address: &NodeAddress) -> Option<NodeRef> {
        let at = |address: &NodeAddress| {
            let symbol = address.key()?;
            let mut nodes = self.heirs_of(&address.path).into_iter().map(|file| NodeRef { file, symbol });
            nodes.find(|&node| self.locate(node).is_some())
        };
        // A rename that is not on record yet shows in where the node's own note applies.
        let renamed = |file| {
            let applied =
                self.overlay(file)?.applied.iter().find(|applied| applied.note.subject == *address)?;
            Some(NodeRef { file, symbol: applied.key })
        };
        let recorded = self.knowledge().history.addresses_of(address).find_map(at);
        recorded.or_else(|| self.heirs_of(&address.path).into_iter().find_map(renamed))
    }

    pub fn subject(&self, node: NodeRef) -> Option<NodeAddress> {
        let (source, scope) = self.locate(node)?;
        let symbol = scope.map(|id| NodeAddress::symbol_of(&source.facts, source.facts.symbol(id)));
        Some(NodeAddress { path: source.path.clone(), symbol: symbol.unwrap_or_default() })
    }

    fn facts_at(&self, path: &str) -> Option<&Facts> {
        self.at_path(path).map(|entry| &entry.source.facts)
    }

    fn new_overlay(&self, knowledge: &Knowledge, file: FileId) -> Option<Overlay> {
        let source = &self.get(file)?.source;
        let methods = |symbol| self.outside_methods(NodeRef { file, symbol });
        Overlay::new(knowledge, &source.path, &source.facts, &methods, |path| self.facts_at(path))
    }

    /// See [`crate::annotations::OutsideMethods`].
    fn outside_methods(&self, node: NodeRef) -> u64 {
        let methods = self.members_defined_apart(node).into_iter().filter(|method| method.file != node.file);
        let symbols =
            methods.filter_map(|method| self.definition(method).1).filter(|symbol| !symbol.is_variable());
        symbols.fold(0, |sum, symbol| sum.wrapping_add(symbol.source_hash))
    }

    /// The file's nodes, each with the fingerprint that a note written now is bound to.
    pub fn outline(&self, file: FileId) -> Outline {
        let source = &self.entry(file).source;
        let (mut outline, methods) =
            (Outline::new(&source.facts), |symbol| self.outside_methods(NodeRef { file, symbol }));
        for (outlined, symbol) in outline.symbols.iter_mut().zip(source.facts.major_symbols()) {
            outlined.fingerprint = self.knowledge().fingerprint_for_note(&source.path, symbol, &methods);
        }
        outline
    }

    /// The types whose methods in other files `delta` may change, if anything is annotated.
    pub(super) fn types_extended_by(&self, delta: &Delta) -> BTreeSet<NodeRef> {
        let mut types = BTreeSet::new();
        for (file, new) in delta.files.iter().filter(|_| !self.annotations.overlays.is_empty()) {
            let edges = self.get(*file).into_iter().chain(new).flat_map(|entry| entry.edges.iter());
            let memberships =
                edges.filter(|edge| edge.edge_type == EdgeType::MemberOf && edge.target.file != *file);
            types.extend(memberships.map(|edge| edge.target));
        }
        types
    }

    /// The records that let notes on those types see the change. `delta` is not applied yet.
    pub fn unrecorded_methods(&self, delta: &Delta, knowledge: &Knowledge) -> Vec<Record> {
        let mut records = Vec::new();
        for node in self.types_extended_by(delta) {
            for applied in self.notes_on(node) {
                let facts = &self.entry(node.file).source.facts;
                records.extend(knowledge.tie_to_methods(applied, facts, &|_| self.outside_methods(node)));
            }
        }
        records
    }

    /// Lays the notes over `files`, and over those that may have been moved from `paths`.
    pub(super) fn annotate_anew(&mut self, files: impl Iterator<Item = FileId>, paths: &[Arc<str>]) {
        let files: BTreeSet<_> =
            files.chain(paths.iter().flat_map(|path| self.annotations.possibly_from(path))).collect();
        for file in files {
            let overlay = self.new_overlay(self.knowledge(), file);
            self.search_texts.invalidate(file);
            self.annotations.put(file, overlay);
        }
    }

    pub fn set_knowledge(&mut self, knowledge: &Arc<Knowledge>) {
        if knowledge.is_empty() && self.knowledge().is_empty() {
            self.annotations.knowledge = knowledge.clone();
            return;
        }
        let moves = knowledge.moves_since(self.knowledge());
        self.annotations.knowledge = knowledge.clone();
        let paths: Vec<_> =
            moves.iter().flatten().flat_map(|moved| [moved.from.clone(), moved.to.clone()]).collect();
        let files: Vec<_> = if moves.is_some() {
            let kin =
                paths.iter().collect::<BTreeSet<_>>().into_iter().flat_map(|path| self.kin_of(path.clone()));
            kin.filter_map(|path| self.by_path.get(&path).copied()).collect()
        } else {
            self.entries().map(|(file, _)| file).collect()
        };
        self.annotate_anew(files.into_iter(), &[]);
    }

    /// The records that `changes`, which are not applied yet, call for.
    pub fn unrecorded_moves(
        &self,
        changes: &[Change],
        knowledge: &Knowledge,
        committed: Committed,
    ) -> Vec<Record> {
        // A first index has seen nothing move.
        if self.by_path.is_empty() {
            return Vec::new();
        }
        let changes =
            changes.iter().map(|(path, source)| (path, source.as_ref().map(|source| &source.facts)));
        let before = Before { graph: self, knowledge, overlays: OnceCell::new() };
        moves::unrecorded(knowledge, &before, changes, committed)
    }
}

/// The graph before an update, under annotations that may be newer than those laid over it.
struct Before<'g> {
    graph: &'g Snapshot,
    knowledge: &'g Knowledge,
    overlays: OnceCell<Annotations>,
}

impl Tree for Before<'_> {
    fn facts_at(&self, path: &str) -> Option<&Facts> {
        self.graph.facts_at(path)
    }

    fn possible_heirs(&self, path: &Arc<str>) -> Vec<Arc<str>> {
        let annotations = self.overlays.get_or_init(|| {
            let mut annotations = self.graph.annotations.clone();
            if self.knowledge.moves_since(self.graph.knowledge()).is_none() {
                for (file, _) in self.graph.entries() {
                    annotations.put(file, self.graph.new_overlay(self.knowledge, file));
                }
            }
            annotations
        });
        annotations.possibly_from(path).map(|file| self.graph.entry(file).source.path.clone()).collect()
    }

    fn definers(&self, name: &str) -> BTreeSet<Arc<str>> {
        self.graph.named(name).map(|node| self.graph.entry(node.file).source.path.clone()).collect()
    }
}
