//! The lines that use a type as an interface which it no longer satisfies, where no line has to say
//! that it does, as in Go.

use std::sync::Arc;

use petgraph::Direction::{Incoming, Outgoing};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::graph::{Snapshot, Steps, Traversal};
use crate::languages::contracts::is_interface;
use crate::languages::implicit_interfaces::{self, Misfit, has_implicit_interfaces, is_standard_method};
use crate::link::{Catalog, Resolver, Source};
use crate::model::{EdgeType, FileId, NodeRef, NodeType};
use crate::query::Service;
use crate::query::comparison::{Change, Comparison};
use crate::query::items::{Item, Link};
use crate::query::source_text::source_text;

const EMBEDDERS: Steps = Steps { edges: |edge_type| edge_type == EdgeType::Inherits, dispatch: false };

pub struct Rejected {
    pub misfit: Misfit,
    pub is_certain: bool,
}

impl Rejected {
    pub fn link(&self, graph: &Snapshot) -> Link {
        let Misfit { user, line, class, interface_name, lacked, .. } = &self.misfit;
        let (item, via) = (Item::of(graph, *user), Item::of(graph, *class));
        Link {
            used_in: item.file_path.clone(),
            item,
            relation: "converts".into(),
            depth: 1,
            via: via.id,
            via_name: via.name,
            lines: vec![*line],
            lost: true,
            why: Some(match lacked.first() {
                Some(method) => format!("{interface_name} requires {method}"),
                None => format!("{interface_name} has other signatures"),
            }),
        }
    }
}

/// One for each line and type, tests last and otherwise by place.
pub fn rejected(comparison: &Comparison, service: &Service) -> Vec<Rejected> {
    let graph = &comparison.after;
    let changes = Changes::of(comparison);
    if changes.types.is_empty() {
        return Vec::new();
    }
    let (mut catalog, files) = (comparison.catalog.clone(), files_with_values(graph, &changes.types));
    let misfits = service.live.on_workers(|| {
        read_again(&mut catalog, service, &files);
        // Only the definitions that give such a value to anything need the types of what they call.
        let givers = files.par_iter().flat_map_iter(|&file| {
            implicit_interfaces::givers(&mut Resolver::new(&catalog, file), &changes.types)
        });
        let givers: FxHashSet<_> = givers.collect();
        let uses = givers.iter().flat_map(|&giver| graph.uses(giver, Outgoing));
        let used = uses.filter(|usage| !usage.used.is_file()).map(|usage| usage.used.file);
        read_again(&mut catalog, service, &used.filter(|file| !files.contains(file)).collect());
        let misfits = files.par_iter().flat_map_iter(|&file| {
            implicit_interfaces::misfits(&mut Resolver::new(&catalog, file), &changes.types)
        });
        misfits.collect::<Vec<_>>()
    });
    let mut rejected: Vec<_> = misfits.into_iter().filter_map(|misfit| changes.judge(misfit)).collect();
    rejected.sort_by_cached_key(|Rejected { misfit, is_certain }| {
        let source = &graph.entry(misfit.user.file).source;
        let place = (source.is_test_code, &*source.path, misfit.line);
        (place, graph.place(misfit.class), !is_certain, misfit.interface_name.clone())
    });
    rejected.dedup_by_key(|Rejected { misfit, .. }| (misfit.user.file, misfit.line, misfit.class));
    rejected
}

#[derive(Default)]
struct Changes<'c> {
    /// The types that may satisfy fewer interfaces than they did.
    types: FxHashSet<NodeRef>,
    /// Each type with an interface that it was seen to satisfy, and no longer is.
    lost: FxHashSet<(NodeRef, NodeRef)>,
    /// The names of the methods that types lost or interfaces gained.
    methods: FxHashSet<&'c str>,
    /// Whether a new syntax error may hide a method.
    is_half_written: bool,
}

impl<'c> Changes<'c> {
    fn of(comparison: &'c Comparison) -> Self {
        let (before, graph) = (&comparison.before, &comparison.after);
        let (mut changes, mut types) = (Self::default(), Vec::new());
        for &(node, change) in &comparison.nodes {
            let side = comparison.side(change);
            let (source, symbol) = side.definition(node);
            if !has_implicit_interfaces(source) {
                continue;
            }
            changes.is_half_written |= change != Change::Removed && source.facts.has_problem();
            let is_method = symbol.is_some_and(|symbol| symbol.node_type == NodeType::Function);
            let Some(owner) =
                side.container(node).filter(|&owner| is_method && before.locate(owner).is_some())
            else {
                continue;
            };
            let (owner_source, owner_symbol) = side.definition(owner);
            let is_required = owner_symbol.is_some_and(|symbol| is_interface(owner_source, symbol));
            match change {
                Change::Removed
                    if is_required
                        || is_standard_method(before.name(node))
                        || !before.overrides(node, Outgoing).is_empty() =>
                {
                    types.push(owner);
                }
                Change::Added if is_required => {
                    let uses = before.uses(owner, Incoming);
                    types.extend(
                        uses.filter(|usage| usage.edge_type == EdgeType::Implements).map(|it| it.user),
                    );
                }
                _ => continue,
            }
            changes.methods.insert(side.name(node));
        }
        for usage in comparison.uses(Change::Removed).filter(|usage| usage.edge_type == EdgeType::Implements)
        {
            if graph.locate(usage.used).is_some_and(|(source, _)| has_implicit_interfaces(source)) {
                changes.lost.insert((usage.user, usage.used));
                types.push(usage.user);
            }
        }
        types.retain(|&class| graph.locate(class).is_some());
        let mut embedders = Traversal::new(graph, Incoming, EMBEDDERS, &types);
        while !embedders.frontier().is_empty() {
            changes.types.extend(embedders.frontier());
            for usage in embedders.expand() {
                embedders.follow(usage.user);
            }
        }
        changes
    }

    /// A misfit that the changes do not explain was there before, and so is a fault of ours, as where
    /// a generated file is not indexed.
    fn judge(&self, mut misfit: Misfit) -> Option<Rejected> {
        if !misfit.interface.is_some_and(|interface| self.lost.contains(&(misfit.class, interface))) {
            misfit.lacked.retain(|method| self.methods.contains(&**method));
            misfit.lacked.first()?;
        }
        let is_certain = !misfit.is_guess && !misfit.lacked.is_empty() && !self.is_half_written;
        Some(Rejected { misfit, is_certain })
    }
}

/// The files that name one of the types, or something that holds or returns one.
fn files_with_values(graph: &Snapshot, types: &FxHashSet<NodeRef>) -> FxHashSet<FileId> {
    let (mut holders, mut pending) = (types.clone(), Vec::from_iter(types.iter().copied()));
    let mut files: FxHashSet<_> = types.iter().map(|class| class.file).collect();
    while let Some(holder) = pending.pop() {
        for usage in graph.uses(holder, Incoming).filter(|usage| usage.edge_type != EdgeType::Implements) {
            files.insert(usage.user.file);
            let (source, Some(user)) = graph.definition(usage.user) else { continue };
            let passes_on = user.node_type != NodeType::Function
                || source.facts.text(user.signature).contains(graph.name(holder));
            if passes_on && holders.insert(usage.user) {
                pending.push(usage.user);
            }
        }
    }
    files
}

/// Puts versions of the files that have their conversions in the catalog.
fn read_again(catalog: &mut Catalog, service: &Service, files: &FxHashSet<FileId>) {
    let read = |&file: &FileId| {
        let source = Some(catalog.source(file)).filter(|source| has_implicit_interfaces(source))?;
        let text = source_text(&service.live.root, source)?;
        Some((file, implicit_interfaces::with_conversions(source, &text)))
    };
    let sources: Vec<(FileId, Arc<Source>)> = files.par_iter().filter_map(read).collect();
    for (file, source) in sources {
        catalog.replace(file, Some(source));
    }
}
