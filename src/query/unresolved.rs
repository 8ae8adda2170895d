//! The imports that look like the project's own and lead nowhere.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::items::List;
use crate::graph::Snapshot;
use crate::languages::import_advice::remedy;
use crate::model::{FileId, path};

const COMMONEST_LISTED: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Unresolved {
    pub specifier: String,
    pub path: String,
    pub line: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UnresolvedSummary {
    /// How many import statements name the project's own code, the unresolved ones included.
    pub own_imports: usize,
    pub unresolved: usize,
    pub commonest: List<UnresolvedGroup>,
}

/// The unresolved imports that likely have one cause, by the first of them.
#[derive(Serialize, Deserialize)]
pub struct UnresolvedGroup {
    #[serde(flatten)]
    pub example: Unresolved,
    pub count: usize,
    pub remedy: String,
}

pub(super) fn in_file(graph: &Snapshot, file: FileId) -> impl ExactSizeIterator<Item = Unresolved> {
    graph.entry(file).unresolved_imports.iter().map(move |import| Unresolved {
        specifier: import.specifier.to_string(),
        path: graph.path(file).to_owned(),
        line: import.line,
    })
}

pub fn summary(graph: &Snapshot) -> UnresolvedSummary {
    let (mut resolved, mut groups) = (0, BTreeMap::<String, UnresolvedGroup>::new());
    for (file, entry) in graph.in_path_order() {
        resolved +=
            entry.import_statements().into_iter().map(|(_, line)| line).collect::<BTreeSet<_>>().len();
        for example in in_file(graph, file) {
            let group = groups.entry(cause(&example)).or_insert_with(|| {
                let remedy = remedy(&entry.source.class.language, &example.specifier).to_owned();
                UnresolvedGroup { example, count: 0, remedy }
            });
            group.count += 1;
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.count));
    let unresolved = groups.iter().map(|group| group.count).sum();
    UnresolvedSummary {
        own_imports: resolved + unresolved,
        unresolved,
        commonest: List::first(COMMONEST_LISTED, groups.into_iter()),
    }
}

fn is_path(specifier: &str) -> bool {
    specifier.starts_with("./") || specifier.starts_with("../")
}

/// What imports with one cause share: the file that they miss, or how their specifiers start.
fn cause(Unresolved { specifier, path, .. }: &Unresolved) -> String {
    if is_path(specifier) {
        return path::resolve(path::parent(path), specifier).unwrap_or_else(|| specifier.clone());
    }
    let is_alias = specifier.starts_with(['@', '~', '#', '$']);
    match specifier.split_once('/') {
        Some((alias, _)) if is_alias => alias.to_owned(),
        _ => specifier.clone(),
    }
}
