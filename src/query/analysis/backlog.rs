//! Finds the nodes that need a summary, and plans the prompts for them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Assignment, Selection, Work};
use crate::annotations::prompt::{Draft, Prompt, PromptWriter, Queued, QueuedNode};
use crate::graph::Snapshot;
use crate::model::{FileId, NodeRef, path};
use crate::query::source_text::source_text;
use crate::query::{not_in_project, project_path};
use crate::secrets;
use crate::ua::view::{self, batches};

/// More definitions than this on one line are minified, and each would need the whole line sent.
const MAX_DEFINITIONS_PER_LINE: usize = 50;

/// The nodes of `file` that are outdated, or significant and never summarised.
pub fn wanted_nodes(graph: &Snapshot, file: FileId) -> Vec<NodeRef> {
    let facts = &graph.entry(file).source.facts;
    // That is also so of a secrets file, which is not read.
    if facts.file().filled_lines == 0 {
        return Vec::new();
    }
    let mut per_line = FxHashMap::<u32, usize>::default();
    for symbol in facts.major_symbols() {
        *per_line.entry(symbol.lines[0]).or_default() += 1;
    }
    let minified =
        facts.major_symbols().filter(|symbol| per_line[&symbol.lines[0]] > MAX_DEFINITIONS_PER_LINE);
    let mut skipped: FxHashSet<_> = minified.map(|symbol| NodeRef { file, symbol: symbol.key }).collect();
    skipped.extend(view::minor_symbols(graph, file));
    let is_current = |node| graph.written_summary(node).is_some() && graph.notes_on(node)[0].is_current;
    let definitions = facts.major_symbols().map(|symbol| NodeRef { file, symbol: symbol.key });
    let nodes = std::iter::once(NodeRef::file(file)).chain(definitions);
    nodes.filter(|&node| !skipped.contains(&node) && !is_current(node)).collect()
}

pub struct Planner<'a> {
    pub root: &'a Path,
    pub graph: &'a Snapshot,
    pub writer: PromptWriter,
    pub drafts: FxHashMap<u64, Draft>,
    /// Whether to count the prompts too that have to wait for a draft.
    pub looks_ahead: bool,
}

impl Planner<'_> {
    /// Passes each selected prompt to `assign`, with its batch's number.
    pub fn plan(
        &self,
        selection: &Selection,
        mut assign: impl FnMut(u32, Prompt) -> Result<Assignment>,
    ) -> Result<Work> {
        let (root, graph) = (self.root, self.graph);
        let mut places = Vec::new();
        for asked in selection.paths {
            let place = project_path(root, asked).filter(|place| root.join(place).exists());
            places.push(place.ok_or_else(|| not_in_project(root, asked))?);
        }
        if places.is_empty() {
            places.push(String::new());
        }
        let plan = batches::batches(graph, |file| {
            places.iter().any(|place| {
                path::is_within(file, place) && !graph.header.context.is_in_unasked_submodule(file, place)
            }) && !wanted_nodes(graph, graph.by_path()[file]).is_empty()
        });
        let mut work = Work { batches: Vec::new(), remaining: 0 };
        for batch in &plan.batches {
            let room = selection.limit - work.batches.len();
            if room == 0 {
                work.remaining += batch.members.len();
                continue;
            }
            let files: Vec<_> = batch.members.iter().filter_map(|&file| self.queued(file)).collect();
            let context = serde_json::to_value(batch)?;
            let mut unfinished = BTreeSet::new();
            for (position, excerpts) in self.writer.plan(&files, self.looks_ahead).iter().enumerate() {
                if position < room {
                    work.batches.push(assign(batch.batch_index, self.writer.write(&context, excerpts))?);
                }
                for excerpt in excerpts {
                    let continues = excerpt.wanted.iter().any(|(_, continues)| *continues);
                    if position >= room || (continues && !self.looks_ahead) {
                        unfinished.insert(&excerpt.file.path);
                    }
                }
            }
            work.remaining += batch.members.len() - files.len() + unfinished.len();
        }
        Ok(work)
    }

    /// Gives `None` if the file on disk is no longer the graph's, so that no result is bound to
    /// the wrong source.
    fn queued(&self, file: FileId) -> Option<Queued> {
        let graph = self.graph;
        let source = &graph.entry(file).source;
        // Escaped on their way to an agent, control characters would outgrow the prompt's limit.
        let text = secrets::mask_source(&source.path, &source_text(self.root, source)?)?
            .replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
        let version = xxh3_64_with_seed(text.as_bytes(), xxh3_64(source.path.as_bytes()));
        let wanted: FxHashSet<_> = wanted_nodes(graph, file).into_iter().collect();
        let mut outline = graph.outline(file);
        let symbols = source.facts.major_symbols().zip(std::mem::take(&mut outline.symbols));
        let symbols =
            symbols.map(|(symbol, outlined)| (NodeRef { file, symbol: symbol.key }, Some(outlined)));
        let mut nodes = Vec::new();
        for (node, outlined) in std::iter::once((NodeRef::file(file), None)).chain(symbols) {
            let (id, is_wanted) = (graph.id(node), wanted.contains(&node));
            let draft_key = xxh3_64_with_seed(id.as_bytes(), version);
            nodes.push(QueuedNode {
                id,
                outlined,
                previous_summary: graph.written_summary(node).map(str::to_owned),
                is_wanted,
                draft_key,
                draft: self.drafts.get(&draft_key).filter(|_| is_wanted).cloned(),
            });
        }
        Some(Queued { path: source.path.to_string(), text, outline, nodes })
    }
}
