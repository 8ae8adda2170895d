//! The imports that a rule forbids.

use petgraph::Direction::Incoming;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BrokenRule, ForbiddenImport};
use crate::graph::{Snapshot, Use};
use crate::languages::names_without_import;
use crate::languages::test_conventions::{Unit, is_program, unit_of};
use crate::model::{EdgeType, FileId, NodeRef, path};
use crate::project::rules::{FileSet, Rule, RuleKind};
use crate::query::comparison::{Change, Comparison};
use crate::query::items::{Link, List};

/// With a comparison, only those that broke no rule before.
pub fn forbidden(
    graph: &Snapshot,
    rules: &[Rule],
    since: Option<&Comparison>,
    limit: usize,
) -> List<ForbiddenImport> {
    let changed: Option<FxHashSet<_>> =
        since.map(|comparison| comparison.uses(Change::Added).map(|usage| usage.owner).collect());
    let (mut found, mut imports_by_file) = (Vec::new(), FxHashMap::default());
    for rule in rules.iter().filter(|rule| !rule.restricted().is_empty()) {
        for importer in changed.clone().unwrap_or_else(|| suspects(graph, rule)) {
            let all = imports_by_file.entry(importer).or_insert_with(|| imports_of(graph, importer));
            let mut imports: Vec<_> =
                all.iter().filter(|import| is_forbidden(graph, rule, import)).copied().collect();
            if let Some(comparison) = since {
                retain_new(&mut imports, comparison, rule, importer);
            }
            found.extend(imports.into_iter().map(|import| (import, rule)));
        }
    }
    let place =
        |(import, rule): &(Use, &Rule)| (graph.path(import.owner), import.lines.first().copied(), rule.line);
    found.sort_by_cached_key(|finding| (place(finding), graph.path(finding.0.used.file)));
    // One statement may import a whole package.
    found.dedup_by_key(|finding| place(finding));
    List::first(limit, found.into_iter()).map(|(import, rule)| {
        let ends = rule.forbids(graph.path(import.owner), graph.path(import.used.file)).unwrap_or_default();
        let [from, to] = ends.map(|end| if end.is_empty() { "the project" } else { end });
        ForbiddenImport {
            link: Link::to(graph, import.user, &import, 1),
            rule: BrokenRule::new(rule, || format!("{from} may not import {to}")),
        }
    })
}

pub fn files_of<'a>(graph: &'a Snapshot, set: &'a FileSet) -> impl Iterator<Item = FileId> + 'a {
    let files = set.prefixes().flat_map(|prefix| graph.files_starting_with(prefix.to_owned()));
    files.filter(|&file| set.holder_of(graph.path(file)).is_some())
}

/// The files that may break the rule. They are found from whichever of its ends names fewer files.
fn suspects(graph: &Snapshot, rule: &Rule) -> FxHashSet<FileId> {
    if let RuleKind::Forbidden { from, to } = &rule.kind {
        let fewest = files_of(graph, from).zip(files_of(graph, to)).count();
        if files_of(graph, from).nth(fewest).is_some() {
            let nodes = files_of(graph, to).flat_map(|file| {
                let entry = graph.entry(file);
                entry.nodes(file).take(if names_without_import(&entry.source.class) { usize::MAX } else { 1 })
            });
            return nodes.flat_map(|node| graph.uses(node, Incoming)).map(|usage| usage.owner).collect();
        }
    }
    rule.restricted().iter().flat_map(|set| files_of(graph, set)).collect()
}

fn is_forbidden(graph: &Snapshot, rule: &Rule, import: &Use) -> bool {
    rule.forbids(graph.path(import.owner), graph.path(import.used.file)).is_some()
}

/// One use from file to file for each file that the importer imports.
fn imports_of<'g>(graph: &'g Snapshot, importer: FileId) -> Vec<Use<'g>> {
    let source = &*graph.entry(importer).source;
    if !is_program(source) {
        return Vec::new();
    }
    let takes_names = names_without_import(&source.class);
    let is_import = |usage: &Use| match usage.edge_type {
        EdgeType::Imports => true,
        EdgeType::DependsOn => usage.used.is_file(),
        EdgeType::Calls
        | EdgeType::References
        | EdgeType::Reads
        | EdgeType::Inherits
        | EdgeType::Implements => {
            takes_names && !usage.lines.is_empty() && graph.container(usage.used).is_none()
        }
        _ => false,
    };
    let mut first_uses = FxHashMap::<FileId, Use>::default();
    for usage in graph.uses_in(importer).filter(|usage| usage.used.file != importer && is_import(usage)) {
        let first = first_uses.entry(usage.used.file).or_insert(usage);
        *first = std::cmp::min_by_key(*first, usage, |usage| {
            (usage.edge_type != EdgeType::Imports, usage.lines.is_empty(), usage.lines, usage.edge_type)
        });
    }
    let between_files = |(imported, usage): (FileId, Use<'g>)| Use {
        user: NodeRef::file(importer),
        used: NodeRef::file(imported),
        edge_type: if usage.edge_type == EdgeType::Imports { EdgeType::Imports } else { EdgeType::DependsOn },
        ..usage
    };
    first_uses.into_iter().map(between_files).collect()
}

/// Moving either file makes no old fault new.
fn retain_new(imports: &mut Vec<Use>, comparison: &Comparison, rule: &Rule, importer: FileId) {
    let (before, after) = (&comparison.before, &comparison.after);
    let Some(importer) = comparison.former(importer).filter(|_| !imports.is_empty()) else { return };
    let old: FxHashSet<_> = imports_of(before, importer)
        .iter()
        .filter(|import| is_forbidden(before, rule, import))
        .map(|import| imported_unit(before, import.used.file))
        .collect();
    imports.retain(|import| {
        let former = comparison.former(import.used.file).map(|file| imported_unit(before, file));
        !old.contains(former.unwrap_or_else(|| imported_unit(after, import.used.file)))
    });
}

/// The path of what an import of this file names.
fn imported_unit(graph: &Snapshot, file: FileId) -> &str {
    let source = &*graph.entry(file).source;
    if let Some(Unit::Folder { .. }) = unit_of(source) { path::parent(&source.path) } else { &source.path }
}
