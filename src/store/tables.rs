//! Files' entries as bytes: their records one after another, and a row that says where they lie.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{FileEntry, Tally};
use crate::languages::{self, LanguageId};
use crate::link::routing::Routing;
use crate::link::{ContentKey, UnresolvedImport};
use crate::model::FileId;
use crate::model::record::Record;

pub type Span = Range<usize>;

#[derive(Serialize, Deserialize)]
pub struct FileRow {
    file: FileId,
    path: Arc<str>,
    language: Option<LanguageId>,
    content: ContentKey,
    batch: u32,
    tally: Tally,
    facts: Span,
    edges: Span,
    findings: Span,
    unresolved_imports: Box<[UnresolvedImport]>,
    routing: Option<Box<Routing>>,
}

/// About how much the entry takes in a pack.
pub fn size_of_entry(entry: &FileEntry) -> u64 {
    (entry.source.facts.bytes().len() + entry.edges.bytes().len() + entry.findings.bytes().len()) as u64
}

pub struct TableWriter<W> {
    pub out: W,
    length: usize,
    /// By address, so that what files share in memory they share on disk.
    written: FxHashMap<usize, Span>,
}

impl<W: Write> TableWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, length: 0, written: FxHashMap::default() }
    }

    /// Records are aligned only if they precede all other bytes.
    pub fn add_bytes(&mut self, bytes: &[u8]) -> io::Result<Span> {
        self.out.write_all(bytes)?;
        self.length += bytes.len();
        Ok(self.length - bytes.len()..self.length)
    }

    /// The entries must all stay alive until the last is added.
    pub fn add_file(&mut self, file: FileId, entry: &FileEntry) -> io::Result<FileRow> {
        let FileEntry { source, edges, findings, unresolved_imports, routing, batch, tally } = entry;
        Ok(FileRow {
            file,
            path: source.path.clone(),
            language: LanguageId::of(&source.path, &source.class),
            content: source.content,
            batch: *batch,
            tally: *tally,
            facts: self.add_shared(source.facts.bytes())?,
            edges: self.add_shared(edges.bytes())?,
            findings: self.add_shared(findings.bytes())?,
            unresolved_imports: unresolved_imports.clone(),
            routing: routing.clone(),
        })
    }

    fn add_shared(&mut self, bytes: &[u8]) -> io::Result<Span> {
        if let Some(span) = self.written.get(&bytes.as_ptr().addr()) {
            return Ok(span.clone());
        }
        let span = self.add_bytes(bytes)?;
        self.written.insert(bytes.as_ptr().addr(), span.clone());
        Ok(span)
    }
}

pub struct TableReader {
    bytes: Bytes,
    is_trusted: bool,
}

impl TableReader {
    /// It checks each record, and so reads all of it.
    pub fn checking(bytes: Bytes) -> Self {
        Self { bytes, is_trusted: false }
    }

    /// # Safety
    ///
    /// The bytes and the spans that it gets must be those of a [`TableWriter`], or have passed a check.
    pub unsafe fn trusting(bytes: Bytes) -> Self {
        Self { bytes, is_trusted: true }
    }

    pub fn bytes(&self, span: &Span) -> Result<Bytes> {
        let bytes = self.bytes.get(span.clone()).context("a record is cut short")?;
        Ok(self.bytes.slice_ref(bytes))
    }

    pub fn record<R: Record>(&self, span: &Span) -> Result<R> {
        let bytes = self.bytes(span)?;
        if self.is_trusted {
            // SAFETY: the caller of `trusting` has vouched for it.
            return Ok(unsafe { R::trusted(bytes) });
        }
        R::checked(bytes).context("a record is damaged")
    }

    pub fn file(&self, row: FileRow) -> Result<(FileId, Arc<FileEntry>)> {
        let FileRow {
            file,
            path,
            language,
            content,
            batch,
            tally,
            facts,
            edges,
            findings,
            unresolved_imports,
            routing,
        } = row;
        let source = languages::source_in(language, path, content, self.record(&facts)?);
        let (edges, findings) = (self.record(&edges)?, self.record(&findings)?);
        Ok((file, Arc::new(FileEntry { source, edges, findings, unresolved_imports, routing, batch, tally })))
    }
}
