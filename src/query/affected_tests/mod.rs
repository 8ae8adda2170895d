//! The test files that a change can affect, likeliest to fail first. A miss is worse than an extra.
//!
//! `search` walks back from the change and records each step, by the rules in `definitions`,
//! `files`, `lookups` and `inert`. `selection` then finds the tests for which some chain of steps holds.

mod definitions;
mod files;
mod inert;
mod lookups;
mod ranking;
mod search;
mod selection;
mod starts;
mod steps;
mod texts;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::change::{Origin, examine};
use super::items::{Item, Unknown};
use super::source_text::IndexedFiles;
use super::target::Finder;
use super::{Response, Service};
use crate::graph::{ChangedFiles, Clock, Snapshot};
use crate::languages::test_conventions::{Invocation, TestRole, invocation};
use crate::model::FileId;
use crate::model::ua::Word;
use crate::params::{TestsParams, bound};
use search::Search;
use selection::Selection;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tests {
    /// Likeliest to fail first.
    pub tests: Vec<String>,
    /// How many the limit left out.
    pub more: usize,
    /// For each test, the chain from it to the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Vec<Vec<Reason>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runner: Option<Invocation>,
    /// The branch that HEAD has commits beyond, if nothing is uncommitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ahead_of: Option<String>,
    pub unknown: Vec<Unknown>,
}

/// One link of a chain. Its `line` is that of the use, where one states it.
#[derive(Serialize, Deserialize)]
pub struct Reason {
    #[serde(flatten)]
    pub item: Item,
    /// How it depends on the next link. The last one is what changed.
    pub relation: Word,
}

pub fn answer(service: &Service, params: &TestsParams) -> Result<(Clock, Response)> {
    let root = &service.live.root;
    examine(service, &params.start, |graph, origin| {
        let mut unknown =
            if let Origin::Named(targets) = origin { targets.unknown(graph) } else { Vec::new() };
        let mut unindexed = origin.unindexed()?;
        // A file that we do not index can still be named, as `git diff --name-only` does.
        unknown.retain(|Unknown { target, .. }| {
            let file = Finder { graph, root, cwd: &params.start.cwd }.file_on_disk(target);
            unindexed.modified.extend(file.clone());
            file.is_none()
        });
        let selection = select(graph, root, &origin, &unindexed);
        let mut tests = selection.ranked();
        let more = tests.len().saturating_sub(bound(params.limit, 0));
        tests.truncate(tests.len() - more);
        Ok(Response::Tests(Tests {
            why: params.why.then(|| selection.reasons(&tests)),
            runner: params.runner.map(|runner| {
                let sources: Vec<_> = tests.iter().map(|&file| &*graph.entry(file).source).collect();
                invocation(&IndexedFiles { graph, root }, runner, &sources)
            }),
            tests: paths(graph, &tests),
            more,
            ahead_of: origin.ahead_of(service, params.start.since.as_deref(), &unindexed),
            unknown,
        }))
    })
}

/// All the affected tests, in the order of `tests`.
pub(super) fn ranked(
    graph: &Snapshot,
    root: &Path,
    origin: &Origin,
    unindexed: &ChangedFiles,
) -> Vec<String> {
    paths(graph, &select(graph, root, origin, unindexed).ranked())
}

fn select<'g>(
    graph: &'g Snapshot,
    root: &'g Path,
    origin: &Origin<'g>,
    unindexed: &'g ChangedFiles,
) -> Selection<'g> {
    let mut search = Search::new(graph, root);
    if graph.files_with_role(TestRole::Test).next().is_some() {
        search.start(origin, unindexed);
    }
    search.finish()
}

fn paths(graph: &Snapshot, files: &[FileId]) -> Vec<String> {
    files.iter().map(|&file| graph.path(file).to_owned()).collect()
}
