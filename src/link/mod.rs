//! Resolves one file's references into edges, recording every lookup that it took.
//!
//! A file's edges depend on nothing but its own facts and those lookups, misses included.
//! So when a change alters the answer to a lookup, exactly the files that made it are linked
//! again. Languages reach other files only through [`Resolver`], which keeps this true.

mod catalog;
mod conventions;
mod evaluate;
mod findings;
mod generics;
mod key;
mod overrides;
mod providers;
mod resolver;
pub mod routing;
mod rules;
mod source;
mod unresolved;
mod uses;
mod value;
mod variants;
mod wildcards;

use smallvec::smallvec;

pub use catalog::Catalog;
pub use conventions::{Conventions, Generated};
pub use findings::{Findings, Undecided};
pub use key::Key;
pub use providers::Providers;
pub use resolver::Resolver;
pub use rules::{PlainRules, Rules};
pub use source::{ContentKey, Source};
pub use unresolved::UnresolvedImport;
pub use value::{Def, Value};
pub use variants::add_variants;
pub use wildcards::Contents;

pub use crate::extract::Spelling;

use crate::extract::{Expr, Reference};
use crate::model::{Edge, EdgeType, FileClass, FileId, NodeRef, NodeType, path, test_names};

/// Stands for the [`Rules::library`] of the file being linked. No edge leads into it.
pub const LIBRARY: FileId = FileId(u32::MAX);

pub struct Links {
    /// One for each use; the merge folds them.
    pub edges: Vec<Edge>,
    pub findings: Findings,
    /// In source order.
    pub unresolved_imports: Box<[UnresolvedImport]>,
    /// What the file declares. The route table adds the rest.
    pub routing: Option<Box<routing::Routing>>,
}

pub fn link(catalog: &Catalog, file: FileId) -> Links {
    let source = catalog.source(file);
    let mut resolver = Resolver::new(catalog, file);
    let (mut found, mut outside_overriders) = (uses::Found::default(), Vec::new());
    let mut unresolved_imports = Vec::new();
    for reference in source.facts.references() {
        if let Some(name) = reference.name {
            uses::link_use(&mut resolver, &reference, name, &mut found);
            continue;
        }
        let from = NodeRef { file, symbol: source.facts.scope_key(reference.from) };
        let mut targets = targets(&mut resolver, file, &reference);
        targets.retain(|target| target.file != LIBRARY);
        if targets.is_empty() && reference.edge_type == EdgeType::Overrides {
            outside_overriders.push(from.symbol);
        }
        let is_import = reference.edge_type == EdgeType::Imports
            || (reference.edge_type == EdgeType::DependsOn
                && matches!(source.facts.expr(reference.target), Expr::Module(_)));
        // An import of a path that breaks off still leads to the last module that it reached.
        let is_path = matches!(source.facts.expr(reference.target), Expr::Member(..));
        if is_import
            && (targets.is_empty() || (is_path && resolver.evaluate(file, reference.target).is_none()))
            && let Some(specifier) = source.rules.unresolved_import(&mut resolver, file, reference.target)
        {
            unresolved_imports.push(UnresolvedImport { line: reference.line, specifier: specifier.into() });
        }
        for target in targets {
            let is_own_file = target == NodeRef::file(file);
            if !is_own_file && (target != from || reference.edge_type == EdgeType::Calls) {
                found.edges.push(Edge {
                    lines: smallvec![reference.line],
                    is_direct: uses::is_direct(&mut resolver, &reference),
                    ..Edge::new(from, reference.edge_type, target)
                });
            }
        }
    }
    let uses::Found { mut edges, mut undecided } = found;
    source.rules.complete(&mut resolver, file, &mut edges);
    edges.retain(|edge| edge.target.file != LIBRARY);
    let declared = source.conventions.complete(&mut resolver, &mut edges);
    outside_overriders.extend(overrides::add(&mut resolver, &mut edges));
    for subject in tested_files(&mut resolver, file, &edges) {
        edges.push(Edge::new(NodeRef::file(subject), EdgeType::TestedBy, NodeRef::file(file)));
    }
    undecided.sort_by_key(|usage| (source.facts.text(usage.name), usage.line));
    undecided.dedup();
    unresolved_imports.sort_by_key(|import| import.line);
    // One statement may name several things in a module.
    unresolved_imports.dedup_by(|import, before| import.specifier == before.specifier);
    outside_overriders.sort_unstable();
    outside_overriders.dedup();
    // A first index holds every file's list at once.
    edges.shrink_to_fit();
    Links {
        edges,
        findings: Findings::new(&outside_overriders, &undecided, &resolver.into_lookups()),
        unresolved_imports: unresolved_imports.into(),
        routing: declared.map(|declared| Box::new(routing::Routing::new(declared))),
    }
}

/// The nodes that a reference without a name leads to.
fn targets(resolver: &mut Resolver, file: FileId, reference: &Reference) -> smallvec::SmallVec<[NodeRef; 1]> {
    let source = resolver.source(file);
    let Reference { target, edge_type, .. } = *reference;
    let value = match source.facts.expr(target) {
        Expr::Module(specifier) if edge_type != EdgeType::Calls => {
            let files = source.rules.imported_files(resolver, file, source.facts.text(specifier));
            return files.into_iter().map(NodeRef::file).collect();
        }
        Expr::Literal(literal) => {
            let values = source.rules.literal_targets(resolver, file, source.facts.text(literal));
            return values
                .into_iter()
                .filter_map(|value| node_of(resolver, Some(value), edge_type))
                .collect();
        }
        _ if edge_type == EdgeType::Imports => source.rules.imported(resolver, file, target),
        _ if matches!(edge_type, EdgeType::Reads | EdgeType::Writes | EdgeType::Overrides) => {
            resolver.evaluate(file, target)
        }
        _ if edge_type == EdgeType::Calls => {
            resolver.value(file, target).map(|callee| resolver.call_operator(&callee).unwrap_or(callee))
        }
        _ if edge_type == EdgeType::Exports
            && let Some(Value::Symbol(def)) = resolver.evaluate(file, target)
            && resolver.symbol(def).is_alias =>
        {
            Some(Value::Symbol(def))
        }
        _ => resolver.value(file, target),
    };
    node_of(resolver, value, edge_type).into_iter().collect()
}

/// The node that a value is, if an edge of this type can lead to it.
fn node_of(resolver: &Resolver, value: Option<Value>, edge_type: EdgeType) -> Option<NodeRef> {
    match (value.map(Value::plain), edge_type) {
        (Some(Value::Symbol(def)), EdgeType::Imports) => Some(NodeRef::file(def.file)),
        (Some(Value::Symbol(def)), edge_type) => {
            let symbol = resolver.symbol(def);
            let fits = match edge_type {
                EdgeType::Calls => matches!(symbol.node_type, NodeType::Function | NodeType::Class),
                EdgeType::Inherits | EdgeType::Implements => symbol.node_type != NodeType::Function,
                EdgeType::Reads | EdgeType::Writes => symbol.is_variable(),
                // The symbol's own flag already gives this edge.
                EdgeType::Exports => def.file != resolver.linking() || !symbol.exported,
                _ => true,
            };
            fits.then_some(NodeRef { file: def.file, symbol: symbol.key })
        }
        (_, EdgeType::Calls | EdgeType::Inherits | EdgeType::Implements | EdgeType::Exports) => None,
        (_, EdgeType::Reads | EdgeType::Writes | EdgeType::Overrides | EdgeType::MemberOf) => None,
        (Some(Value::Module(module)), _) => Some(NodeRef::file(module)),
        _ => None,
    }
}

/// The files that a test is named after: those it imports, else the first by convention.
fn tested_files(resolver: &mut Resolver, test: FileId, edges: &[Edge]) -> Vec<FileId> {
    let source = resolver.source(test);
    let Some(stem) = test_names::subject_stem(&source.path) else { return Vec::new() };
    let is_plain = |source: &Source| source.class.node_type == NodeType::File;
    if !is_plain(source) {
        return Vec::new();
    }
    let is_namesake = |file: &FileId| {
        let imported = resolver.source(*file);
        let name = match path::stands_for_folder(&imported.path) {
            true => path::file_name(path::parent(&imported.path)),
            false => path::stem_and_extension(&imported.path).0,
        };
        name.trim_start_matches('_') == stem
            && is_plain(imported)
            && !test_names::is_test_code(&imported.path)
    };
    let imports = edges.iter().filter(|edge| {
        matches!(edge.edge_type, EdgeType::Imports | EdgeType::DependsOn)
            && source.rules.imports_show_subject()
    });
    let mut subjects: Vec<_> = imports.map(|edge| edge.target.file).filter(is_namesake).collect();
    // A header is all that a test can import of the file beside it.
    if subjects.iter().all(|&file| FileClass::is_header(&resolver.source(file).path)) {
        let candidates = test_names::subject_candidates(&source.path);
        subjects.extend(
            candidates.iter().find_map(|candidate| {
                resolver.file(candidate).filter(|&file| is_plain(resolver.source(file)))
            }),
        );
    }
    subjects
}
