//! Adopts one graph file. It holds nothing of the engine's, so updates go on meanwhile.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64;

use super::adopt::{Adoption, Witness};
use super::graph_file::{GraphFile, parse, read_bounded};
use crate::annotations::file::AnnotationFile;
use crate::annotations::outline::Outline;
use crate::annotations::store::AnnotationStore;
use crate::annotations::{Fingerprint, Knowledge};
use crate::extract::{MAX_FILE_BYTES, decode};
use crate::git::Git;
use crate::graph::Snapshot;
use crate::index::read_source;
use crate::languages;
use crate::model::{Category, path};
use crate::project::Layout;

/// This many committed files are held in memory at once.
const FILES_PER_ROUND: usize = 256;

pub struct Adopter {
    layout: Layout,
    held: Arc<Knowledge>,
    annotations: AnnotationFile,
    /// Files that are as this graph has them need not be parsed again.
    live: Snapshot,
}

impl Adopter {
    pub fn new(layout: &Layout, store: &mut AnnotationStore, live: Snapshot) -> Result<Self> {
        // This fails for a file of a later version, which must not be written to.
        store.read_news()?;
        Ok(Self { layout: layout.clone(), held: store.knowledge.clone(), annotations: store.writer()?, live })
    }

    /// Adopts a graph that was asked for by name, unless it is held. Gives its digest.
    pub fn adopt_by_name(&self, file: &GraphFile) -> Result<Fingerprint> {
        let (digest, _) = file.digest(&self.layout, &self.held, false);
        if !self.held.graphs.has_adopted(digest) {
            self.append(file, digest, false)?;
        }
        Ok(digest)
    }

    /// Appends what the graph adds to the annotation file. With `is_automatic`, a newer graph at
    /// Understand-Anything's path supersedes it.
    pub fn append(&self, file: &GraphFile, digest: Fingerprint, is_automatic: bool) -> Result<()> {
        let graph = parse(&file.bytes)?;
        let git = self.layout.git.as_ref().map(Git::open).transpose()?;
        let blobs = git.as_ref().and_then(|git| git.regular_files(file.project.tree(git)?).ok());
        let blob_of = |path: &str| blobs.as_ref()?.get(path).copied();
        let prints: Value = serde_json::from_str(&decode(&file.fingerprints)).unwrap_or_default();
        let prints = prints.get("files").unwrap_or(&prints);
        let mut witnesses = |mut paths: Vec<String>| {
            paths.sort_unstable();
            paths.dedup();
            let mut found = FxHashMap::default();
            for round in paths.chunks(FILES_PER_ROUND) {
                let committed: Vec<_> =
                    round.iter().map(|path| git.as_ref()?.blob(blob_of(path)?).ok()).collect();
                found.par_extend(round.par_iter().zip(committed).filter_map(|(path, committed)| {
                    Some((path.clone(), self.witness(path, committed, prints[path]["contentHash"].as_str())?))
                }));
            }
            found
        };
        let is_file = |path: &str| {
            path::resolve("", path).is_some_and(|clean| clean == path)
                && (blob_of(path).is_some() || self.layout.root.join(path).is_file())
        };
        let (held, root) = (&*self.held, self.layout.git.as_ref().map_or("", |git| &git.prefix));
        let adoption =
            Adoption { held, digest, root, is_automatic, is_file: &is_file, witnesses: &mut witnesses };
        let mut records = adoption.records(graph)?;
        records.retain(|record| !held.holds(record));
        self.annotations.append(records)
    }

    /// The content hash in Understand-Anything's fingerprints says what the writer saw. Without
    /// one, the graph's commit does.
    fn witness(&self, path: &str, committed: Option<Vec<u8>>, content_hash: Option<&str>) -> Option<Witness> {
        let today = read_bounded(&self.layout.root.join(path)).ok();
        let today = today.filter(|bytes| bytes.len() as u64 <= MAX_FILE_BYTES);
        let proven = match content_hash {
            Some(hash) => today.iter().chain(&committed).find(|bytes| sha256(bytes) == hash),
            None => committed.as_ref(),
        };
        let bytes = proven.or(today.as_ref()).or(committed.as_ref())?;
        let text = decode(bytes).into_owned();
        let source = match self.live.at_path(path) {
            Some(entry) if entry.source.facts.file().source_hash == xxh3_64(text.as_bytes()) => {
                entry.source.clone()
            }
            _ => read_source(path, bytes)?,
        };
        let is_parsed = languages::for_file(path, &source.class).is_some()
            && matches!(source.class.category, Category::Code | Category::Script);
        Some(Witness { text, outline: Outline::new(&source.facts), is_proven: proven.is_some(), is_parsed })
    }
}

fn sha256(bytes: &[u8]) -> String {
    let hash = Sha256::digest(String::from_utf8_lossy(bytes).as_bytes());
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}
