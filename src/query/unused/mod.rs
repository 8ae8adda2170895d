//! The definitions and files that nothing uses, or only tests do. A wrong entry is worse than a
//! missing one, so each has passed three sieves: the graph's uses, the languages' conventions, and a
//! search of the project's text for what the graph does not explain.

mod classes;
mod members;
mod mentions;
mod modules;
mod users;
mod words;

use anyhow::Result;
use petgraph::Direction::{Incoming, Outgoing};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::items::{Item, List};
use super::source_text::{IndexedFiles, source_text};
use super::target::Finder;
use crate::extract::Symbol;
use crate::languages::test_conventions::{Users, is_inline_test, is_program};
use crate::languages::unseen_uses::{
    Libraries, is_entry_file, is_found_unnamed, is_left_alone, is_module, is_package_file, is_script,
};
use crate::model::{FileId, NodeRef, NodeType};
use crate::params::{USUAL_LIMIT, UnusedParams, bound};
use classes::Classes;
use members::Members;
use mentions::Mentions;
use modules::Modules;
use users::Usage;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Unused {
    /// A file or a class stands for all that is in it.
    pub unused: List<Item>,
    pub test_only: List<Item>,
    /// How many were left out as a library's public interface.
    pub public: usize,
}

/// A definition or a file with no use in the product.
struct Candidate {
    node: NodeRef,
    users: Users,
    is_public: bool,
}

pub fn answer(finder: &Finder, params: &UnusedParams) -> Result<Unused> {
    let (graph, root) = (finder.graph, finder.root);
    let (folder, usage) = (finder.scope(params.folder.as_deref())?, Usage::new(graph));
    let product =
        graph.entries().filter(|(file, _)| !usage.is_for_tests(*file)).map(|(_, entry)| &*entry.source);
    let libraries = Libraries::new(&IndexedFiles { graph, root }, product);
    let files = graph.files_at(&folder);
    let is_asked = |file| !graph.header.context.is_in_unasked_submodule(graph.path(file), &folder);
    let files: Vec<_> = files.filter(|&file| is_asked(file) && !usage.is_for_tests(file)).collect();
    let in_file = |&file: &FileId| candidates(finder, &usage, &libraries, file);
    let mut found: Vec<_> = files.par_iter().flat_map_iter(in_file).collect();

    let needs_documents = |candidate: &Candidate| {
        candidate.is_public && libraries.needs_documents(&graph.entry(candidate.node.file).source)
    };
    let nodes = found.iter().map(|candidate| (candidate.node, needs_documents(candidate)));
    let mentions = Mentions::search(graph, root, nodes);
    for candidate in &mut found {
        candidate.users = candidate.users.max(mentions.users(graph, &usage, candidate.node));
        if needs_documents(candidate) {
            candidate.is_public = mentions.is_documented(graph, candidate.node);
        }
    }
    let mut modules = Modules::new(graph, &usage, &mentions, &libraries);
    let mut classes = Classes::new(graph, &usage, &mentions);
    found.retain(|&Candidate { node, users, .. }| {
        let may_be_used = match graph.container(node) {
            _ if users == Users::Product => true,
            _ if node.is_file() => {
                let mut parts = graph.entry(node.file).nodes(node.file);
                modules.may_be_loaded(node.file) || parts.any(|part| classes.may_be_found(part))
            }
            Some(class) => classes.may_be_called(node, class),
            None => modules.may_be_taken(node) || classes.may_be_found(node),
        };
        !may_be_used
    });
    let public = found.extract_if(.., |candidate| candidate.is_public && !params.public).count();
    let listed: FxHashSet<_> = found.iter().map(|candidate| (candidate.node, candidate.users)).collect();
    let is_in_listed = |&Candidate { node, users, .. }: &Candidate| {
        let around = graph.container(node).into_iter().chain([NodeRef::file(node.file)]);
        around.filter(|&outer| outer != node).any(|outer| listed.contains(&(outer, users)))
    };
    let list = |users| {
        let kept = found.iter().filter(|candidate| candidate.users == users && !is_in_listed(candidate));
        let nodes = kept.map(|candidate| candidate.node).collect();
        List::least(bound(params.limit, USUAL_LIMIT), nodes, |&node| graph.place(node))
            .map(|node| Item::of(graph, node))
    };
    Ok(Unused { unused: list(Users::Nobody), test_only: list(Users::OnlyTests), public })
}

/// What the graph and the conventions leave of one file, the file itself first.
fn candidates(finder: &Finder, usage: &Usage, libraries: &Libraries, file: FileId) -> Vec<Candidate> {
    let graph = finder.graph;
    let (source, node_of) =
        (&*graph.entry(file).source, |symbol: &Symbol| NodeRef { file, symbol: symbol.key });
    if !is_program(source) {
        return Vec::new();
    }
    let is_needed_by_graph = |symbol: &Symbol| {
        let node = node_of(symbol);
        [Outgoing, Incoming].into_iter().any(|direction| !graph.overrides(node, direction).is_empty())
            || graph.may_be_called_by_outside_base(node)
            || (symbol.name != symbol.qualified_name && graph.container(node).is_none())
            || is_inline_test(source, symbol)
    };
    let (mut suspects, mut members) = (Vec::new(), Members::default());
    if is_module(source) && !is_entry_file(source) && !is_package_file(source) {
        let has_content = source.facts.symbols().iter().any(|symbol| symbol.exported)
            && source.facts.major_symbols().next().is_some();
        let users = usage.of_file(file);
        suspects
            .extend((users < Users::Product && has_content && !is_script(source)).then_some((None, users)));
    }
    for symbol in source.facts.symbols().iter().filter(|symbol| symbol.node_type != NodeType::Field) {
        if !usage.has_sure_use_in_product(node_of(symbol)) && !is_needed_by_graph(symbol) {
            let users = usage.of_definition(node_of(symbol), &mut members);
            suspects.extend((users < Users::Product).then_some((Some(symbol), users)));
        }
    }
    let text = if suspects.is_empty() { None } else { source_text(finder.root, source) };
    let Some(text) = text.filter(|text| !is_left_alone(source, text)) else { return Vec::new() };
    let lines: Vec<_> = text.lines().collect();
    let is_needed_by_convention = |symbol: &Symbol| {
        let class = graph.container(node_of(symbol)).map(|class| graph.definition(class));
        is_found_unnamed(source, symbol, class.and_then(|(owner, class)| Some((owner, class?))), &lines)
    };
    let mut found = Vec::new();
    for (symbol, users) in suspects {
        let mut outermost = source.facts.major_symbols().filter(|symbol| symbol.parent.is_none());
        let is_needed = match symbol {
            Some(symbol) => is_needed_by_convention(symbol),
            None => outermost.any(|symbol| is_needed_by_graph(symbol) || is_needed_by_convention(symbol)),
        };
        if !is_needed {
            let node = symbol.map_or(NodeRef::file(file), node_of);
            found.push(Candidate { node, users, is_public: libraries.is_public(source, symbol, &lines) });
        }
    }
    found
}
