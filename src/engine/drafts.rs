//! Which of the facts that the graph lets go are worth caching.

use rustc_hash::FxHashSet;

use crate::extract::Facts;
use crate::graph::{Delta, Snapshot};
use crate::languages;
use crate::link::ContentKey;
use crate::model::FileId;

/// The files edited since HEAD last moved. No checkout brings such a version back, and storing
/// each one would double what a save writes.
#[derive(Default)]
pub struct Drafts(FxHashSet<FileId>);

impl Drafts {
    /// Follows a delta that is about to be applied, and gives the facts that it replaces, but for
    /// those of drafts. Other files may still have them.
    pub fn account_for(&mut self, graph: &Snapshot, delta: &Delta) -> Vec<(ContentKey, Facts)> {
        let has_head_moved = delta.header.context.head != graph.header.context.head;
        if has_head_moved {
            self.0.clear();
        }
        let mut replaced = Vec::new();
        for (file, new) in &delta.files {
            let Some(old) = graph.get(*file).map(|entry| &entry.source) else { continue };
            let is_draft = match new {
                Some(new) if new.source.content == old.content => continue,
                Some(_) => !has_head_moved && !self.0.insert(*file),
                None => {
                    self.0.remove(file);
                    false
                }
            };
            // The facts of a file without a language cost less to make again than to find.
            if !is_draft && languages::for_file(&old.path, &old.class).is_some() {
                replaced.push((old.content, old.facts.clone()));
            }
        }
        replaced
    }
}
