//! The lines that used a definition at a revision, and now find nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::{Change, Comparison};
use super::items::{Item, Link};
use crate::extract::{Facts, Reference, Spelling};
use crate::graph::{FileEntry, Snapshot, Use};
use crate::languages::contracts::{can_inherit, needs_base, shows_override};
use crate::languages::test_conventions::{Unit, unit_of};
use crate::link::Source;
use crate::model::{EdgeType, FileId, NodeRef, NodeType, path};

/// Stands for a bare name that finds nothing, which may be an alias of any other.
const UNDECIDED: &str = "?";
/// Stands for a use that the line does not spell.
const INFERRED: &str = "*";

#[derive(Clone, Copy)]
pub struct Broken {
    /// A node of today's graph, and the line in its file.
    pub user: NodeRef,
    pub line: u32,
    /// A node of the older graph.
    pub used: NodeRef,
    pub edge_type: EdgeType,
    /// False where a base outside the project may supply the method that went, where a new syntax
    /// error may hide the definition, and for an override that compiles without its base.
    pub is_certain: bool,
}

impl Comparison {
    /// One for each line and each name that went, tests last and otherwise by place.
    pub fn broken(&self) -> Vec<Broken> {
        let carried = self.members_of_new_types();
        self.lines_without(|usage| self.is_to_blame(usage, &carried))
    }

    /// As [`Self::broken`], for the uses that went and that `is_asked` picks.
    pub fn lines_without(&self, is_asked: impl Fn(&Use) -> bool) -> Vec<Broken> {
        let mut lost = FxHashMap::<FileId, Vec<Use>>::default();
        for usage in self.uses(Change::Removed).filter(is_asked) {
            lost.entry(usage.owner).or_default().push(usage);
        }
        let mut broken = Vec::new();
        for (&file, &former) in &self.moves {
            self.in_moved_file(file, former, lost.get(&former).map_or(&[], Vec::as_slice), &mut broken);
        }
        for (file, lost) in lost {
            let Some(new) = self.after.get(file) else { continue };
            let old = self.before.entry(file);
            if old.source.content == new.source.content {
                self.in_same_text(&lost, [old, new], &mut broken);
            } else {
                self.in_edited_text(file, &lost, [old, new], &mut broken);
            }
        }
        self.retain_spelled(&mut broken);
        broken.sort_by_cached_key(|broken| {
            let source = &self.after.entry(broken.user.file).source;
            let used = self.before.place(broken.used);
            (
                source.is_test_code,
                &*source.path,
                broken.line,
                used,
                broken.edge_type,
                self.after.place(broken.user),
            )
        });
        broken.dedup_by_key(|broken| (broken.user.file, broken.line, broken.used));
        broken
    }

    pub fn link_of(&self, broken: &Broken) -> Link {
        let (item, via) = (Item::of(&self.after, broken.user), Item::of(&self.before, broken.used));
        Link {
            used_in: item.file_path.clone(),
            item,
            relation: broken.edge_type.name().into(),
            depth: 1,
            via: via.id,
            via_name: via.name,
            lines: vec![broken.line],
            lost: true,
            why: None,
        }
    }

    /// The names of the members of the types that were added, as a renamed or moved type is.
    fn members_of_new_types(&self) -> FxHashSet<&str> {
        let added = self.nodes.iter().filter(|(_, change)| *change == Change::Added).map(|&(node, _)| node);
        let is_in_new_type = |node: &NodeRef| {
            self.after.container(*node).is_some_and(|owner| self.before.locate(owner).is_none())
        };
        added.filter(is_in_new_type).map(|node| self.after.name(node)).collect()
    }

    /// A member that is still there, or that its type has `carried` along, was lost through an
    /// earlier name in its chain, which is blamed.
    fn is_to_blame(&self, lost: &Use, carried: &FxHashSet<&str>) -> bool {
        let (definer, symbol) = self.before.definition(lost.used);
        // A member's own line need not name its type. The line that does has a use of its own.
        if lost.edge_type.leads_to_user() || lost.edge_type == EdgeType::MemberOf {
            return false;
        }
        let Some(symbol) = symbol else {
            return self.after.get(lost.used.file).is_none()
                && lost.edge_type != EdgeType::DependsOn
                && !self.has_surviving_package(definer);
        };
        // A test's routes serve only that test, though a request from elsewhere may fit one.
        if symbol.node_type == NodeType::Endpoint && definer.is_test_code && lost.owner != lost.used.file {
            return false;
        }
        if self.after.locate(lost.used).is_some() {
            return symbol.name == symbol.qualified_name && !lost.lines.is_empty();
        }
        if carried.contains(self.before.name(lost.used))
            && self.before.container(lost.used).is_some_and(|owner| self.after.locate(owner).is_none())
        {
            return false;
        }
        // A definition may give way to an import, or to something else of its name.
        let (name, container) = (definer.facts.text(symbol.name), definer.facts.scope_key(symbol.parent));
        let today = self.after.locate(NodeRef { symbol: container, ..lost.used });
        let is_declared_apart = symbol.parent.is_none() && symbol.name != symbol.qualified_name;
        is_declared_apart
            || !today.is_some_and(|(source, scope)| source.facts.is_imported_or_defined(scope, name))
    }

    /// Whether the file was one of a package that is imported as a whole, and that is still there.
    fn has_surviving_package(&self, removed: &Source) -> bool {
        let is_of_package =
            |source: &Source| matches!(unit_of(source), Some(Unit::Folder { only_tests: false }));
        let siblings = || self.after.files_directly_in(path::parent(&removed.path)).into_iter();
        is_of_package(removed) && siblings().any(|file| is_of_package(&self.after.entry(file).source))
    }

    /// Some edges are inferred, and their loss breaks no name on their line: that to the type of a
    /// called variable, to an interface that a type happens to fit, or to the file behind a wildcard.
    fn retain_spelled(&self, broken: &mut Vec<Broken>) {
        let mut spelled = FxHashMap::<FileId, FxHashSet<(u32, &str)>>::default();
        broken.retain(|&Broken { user, line, used, edge_type, .. }| {
            let spelled =
                spelled.entry(user.file).or_insert_with(|| names_spelled(self.after.entry(user.file)));
            let has = |name| spelled.contains(&(line, name));
            let is_named = || has(self.before.name(used)) || has(UNDECIDED);
            match edge_type {
                EdgeType::Imports => has(""),
                EdgeType::Implements => is_named(),
                EdgeType::Calls | EdgeType::References if self.after.locate(used).is_some() => is_named(),
                EdgeType::Calls | EdgeType::References
                    if self.before.place(used).3 == Some(NodeType::Class) =>
                {
                    is_named() || !has(INFERRED)
                }
                _ => true,
            }
        });
    }

    fn in_same_text(&self, lost: &[Use], [old, new]: [&FileEntry; 2], broken: &mut Vec<Broken>) {
        let lines_of = |entry: &FileEntry| -> FxHashSet<_> {
            entry
                .edges
                .iter()
                .flat_map(|edge| edge.lines.iter().map(move |&line| (edge.key(), line)))
                .collect()
        };
        let (before, after) = (lines_of(old), lines_of(new));
        let gained =
            after.difference(&before).filter(|((_, target, _), _)| self.after.locate(*target).is_some());
        let found_anew: FxHashSet<_> =
            gained.map(|&((_, target, _), line)| (line, label(&self.after, target))).collect();
        for usage in lost {
            let name = label(&self.before, usage.used);
            for &line in usage.lines.iter().filter(|&&line| !found_anew.contains(&(line, name))) {
                broken.push(self.at(usage, usage.user, line));
            }
        }
    }

    /// Lines have moved, so the uses are known again by how they are spelled.
    fn in_edited_text(
        &self,
        file: FileId,
        lost: &[Use],
        [old, new]: [&FileEntry; 2],
        broken: &mut Vec<Broken>,
    ) {
        let (old_facts, new_facts) = (&old.source.facts, &new.source.facts);
        let mut by_line = FxHashMap::<u32, Vec<&Use>>::default();
        for usage in lost {
            for &line in usage.lines {
                by_line.entry(line).or_default().push(usage);
            }
        }
        let (mut spellings, mut aliases) = (FxHashMap::<u64, &Use>::default(), FxHashMap::default());
        let found_before = names_found(&self.before, old);
        for reference in old_facts.references() {
            let Some(on_line) = by_line.get(&reference.line) else { continue };
            let written = reference.name.map(|(name, _)| old_facts.text(name));
            let names = [Some(old_facts.last_name(reference.target)), written];
            let is_meant = |usage: &&&Use| match usage.used.is_file() {
                true => usage.edge_type == reference.edge_type,
                false => names.contains(&Some(self.before.name(usage.used))),
            };
            let spelling = old_facts.spelling(reference.target);
            if let Some(usage) = on_line.iter().find(is_meant) {
                spellings.entry(spelling).or_insert(*usage);
            } else if written.is_some_and(|name| !found_before.contains(&(reference.line, name)))
                && !is_undecided(old, &reference)
                && let Some(usage) = on_line.iter().find(|usage| !usage.used.is_file())
            {
                // It resolved, but to nothing of its own name, so it is an alias or a library's name.
                aliases.entry(spelling).or_insert(*usage);
            }
        }
        // A namesake from elsewhere may share a line with the use, as in `ui.Path(pathlib.Path)`.
        for reference in old_facts.references().filter(|reference| reference.name.is_some()) {
            let spelling = old_facts.spelling(reference.target);
            let is_foreign =
                |usage: &Use| !found_before.contains(&(reference.line, label(&self.before, usage.used)));
            if spellings.get(&spelling).is_some_and(|usage| is_foreign(usage)) {
                spellings.remove(&spelling);
            }
        }
        let found = names_found(&self.after, new);
        for reference in new_facts.references().filter(|it| it.edge_type != EdgeType::MemberOf) {
            let spelling = new_facts.spelling(reference.target);
            let by_alias = || aliases.get(&spelling).filter(|_| is_undecided(new, &reference));
            if let Some(usage) = spellings.get(&spelling).or_else(by_alias)
                && !found.contains(&(reference.line, label(&self.before, usage.used)))
                && !is_imported_anew([old_facts, new_facts], self.before.name(usage.used))
            {
                let user = NodeRef { file, symbol: new_facts.scope_key(reference.from) };
                // The first use that was spelled so may have named a base, where this one does not.
                let is_base = EdgeType::is_base;
                let differs = is_base(usage.edge_type) && !is_base(reference.edge_type);
                let edge_type = if differs { EdgeType::References } else { usage.edge_type };
                broken.push(self.at(&Use { edge_type, ..**usage }, user, reference.line));
            }
        }
        // An override names nothing, and is broken while it stands with no base left.
        for usage in lost.iter().filter(|usage| usage.edge_type == EdgeType::Overrides) {
            let (mut own, _) = new.edges.touching(usage.user);
            if self.after.locate(usage.user).is_some()
                && !own.any(|edge| edge.edge_type == EdgeType::Overrides)
            {
                let line = self.after.definition(usage.user).1.map_or(1, |symbol| symbol.name_line);
                broken.push(self.at(usage, usage.user, line));
            }
        }
    }

    /// A file that moved takes its uses along, and its relative imports may no longer arrive.
    fn in_moved_file(&self, file: FileId, former: FileId, lost: &[Use], broken: &mut Vec<Broken>) {
        let (old, new) = (self.before.entry(former), self.after.entry(file));
        let of_others = |usage: &&Use| usage.used.file != former && usage.edge_type != EdgeType::Overrides;
        let lost: Vec<_> = lost.iter().filter(of_others).copied().collect();
        self.in_edited_text(file, &lost, [old, new], broken);
        let is_unresolved = |line| new.unresolved_imports.iter().any(|import| import.line == line);
        let stranded: FxHashMap<_, _> =
            imports(&new.source.facts).filter(|&(_, line)| is_unresolved(line)).collect();
        for (spelling, old_line) in imports(&old.source.facts) {
            let Some(&line) = stranded.get(&spelling) else { continue };
            let is_meant =
                |usage: &Use| usage.edge_type == EdgeType::Imports && usage.lines.contains(&old_line);
            if let Some(usage) =
                self.before.uses_in(former).filter(is_meant).min_by_key(|usage| self.before.place(usage.used))
            {
                broken.push(self.at(&usage, NodeRef::file(file), line));
            }
        }
    }

    /// Whether a method that went seems to have overridden one of a base outside the project.
    fn seems_inherited(&self, method: NodeRef) -> bool {
        let (source, Some(symbol)) = self.before.definition(method) else { return false };
        let mut namesakes = self.after.named(source.facts.text(symbol.name));
        let class = self.before.container(method).map(|class| self.before.definition(class));
        class.is_none_or(|(owner, class)| class.is_none_or(|class| can_inherit(owner, class)))
            && self.before.may_be_called_by_outside_base(method)
            && (shows_override(source, symbol)
                || namesakes.any(|other| self.after.may_override_outside(other)))
    }

    fn at(&self, lost: &Use, user: NodeRef, line: u32) -> Broken {
        let has_problem = |graph: &Snapshot| {
            graph.get(lost.used.file).is_some_and(|entry| entry.source.facts.has_problem())
        };
        let is_half_written = has_problem(&self.after) && !has_problem(&self.before);
        let stands_alone = lost.edge_type == EdgeType::Overrides && {
            let (source, method) = self.before.definition(lost.user);
            !method.is_some_and(|method| needs_base(source, method))
        };
        let is_certain = !is_half_written && !stands_alone && !self.seems_inherited(lost.used);
        Broken { user, line, used: lost.used, edge_type: lost.edge_type, is_certain }
    }
}

/// Each line of the file with each name that it uses, and with an empty name if it imports.
fn names_spelled(entry: &FileEntry) -> FxHashSet<(u32, &str)> {
    let facts = &entry.source.facts;
    let mut names = FxHashSet::default();
    for reference in facts.references() {
        match reference.name {
            _ if reference.edge_type == EdgeType::Imports => names.insert((reference.line, "")),
            Some((name, _)) => names.insert((reference.line, facts.text(name))),
            None => names.insert((reference.line, INFERRED)),
        };
    }
    let bare = entry.findings.undecided().iter().filter(|undecided| undecided.spelling == Spelling::Name);
    names.extend(bare.map(|undecided| (undecided.line, UNDECIDED)));
    names
}

/// The spelling and the line of each import.
fn imports(facts: &Facts) -> impl Iterator<Item = (u64, u32)> + '_ {
    let imports = facts.references().filter(|reference| reference.edge_type == EdgeType::Imports);
    imports.map(|import| (facts.spelling(import.target), import.line))
}

/// What a use calls the node: a symbol's name, or a file's module name.
fn label(graph: &Snapshot, node: NodeRef) -> &str {
    if node.is_file() {
        path::module_parts(graph.path(node.file)).pop().unwrap_or_default()
    } else {
        graph.name(node)
    }
}

/// Each line of the file with the name of each definition that it uses.
fn names_found<'g>(graph: &'g Snapshot, entry: &'g FileEntry) -> FxHashSet<(u32, &'g str)> {
    let lines = entry.edges.iter().flat_map(|edge| edge.lines.iter().map(move |&line| (line, edge.target)));
    lines.map(|(line, target)| (line, label(graph, target))).collect()
}

fn is_undecided(entry: &FileEntry, reference: &Reference) -> bool {
    let Some((name, _)) = reference.name else { return false };
    let namesakes = entry.undecided_named(entry.source.facts.text(name));
    namesakes.binary_search_by_key(&reference.line, |undecided| undecided.line).is_ok()
}

/// Whether the file now takes the name from elsewhere, such as a library.
fn is_imported_anew([old, new]: [&Facts; 2], name: &str) -> bool {
    let origin = |facts: &Facts| facts.binding(None, name).map(|bound| facts.spelling(bound));
    new.is_imported_or_defined(None, name) && origin(new) != origin(old)
}
