//! The one place where a question reads a file.

use std::io::Read;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::extract::{MAX_FILE_BYTES, decode};
use crate::graph::Snapshot;
use crate::languages::ProjectFiles;
use crate::link::Source;
use crate::model::is_secrets_file;
use crate::system::files;

pub struct IndexedFiles<'a> {
    pub graph: &'a Snapshot,
    pub root: &'a Path,
}

impl ProjectFiles for IndexedFiles<'_> {
    fn source(&self, path: &str) -> Option<&Source> {
        self.graph.at_path(path).map(|entry| &*entry.source)
    }

    fn text(&self, source: &Source) -> Option<String> {
        source_text(self.root, source)
    }
}

/// The text that was indexed as `source`. `None` for a secrets file, and if the file no longer
/// holds that text. Of a notebook it is the code alone, never the outputs.
pub fn source_text(root: &Path, source: &Source) -> Option<String> {
    if is_secrets_file(&source.path) {
        return None;
    }
    let (file, _) = files::open_regular(&root.join(&*source.path)).ok()??;
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    let text = decode(&bytes);
    (xxh3_64(text.as_bytes()) == source.facts.file().source_hash)
        .then(|| crate::languages::visible_text(&source.path, text).into_owned())
}
