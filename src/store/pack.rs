//! The pack: a whole graph in one file that never changes. sled holds what has changed since.
//!
//! It has every file's records, the indexes, and then the files' rows. A start reads only the rows.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::mapping::{Identity, Mapping};
use super::tables::{FileRow, Span, TableReader, TableWriter};
use crate::graph::{FileEntry, Packed, Snapshot};
use crate::link::Providers;
use crate::model::FileId;
use crate::model::record::Record;
use crate::system::files;

const PREFIX: &str = "pack-";
/// Rows are decoded in parallel, in groups of this many.
const GROUP_ROWS: usize = 512;

/// What sled holds of its pack.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    id: u64,
    /// A file with this identity has been checked, or written by us.
    identity: Identity,
    checksum: u64,
    pub length: u64,
    indexes: Vec<Span>,
    providers: Span,
    marks: Span,
    rows: Vec<Span>,
}

pub fn is_pack(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

fn path_of(folder: &Path, id: u64) -> PathBuf {
    folder.join(format!("{PREFIX}{id:016x}"))
}

impl Pack {
    /// Writes `graph` into a new file in `folder`. The rows are for [`Self::files`].
    pub fn write(folder: &Path, graph: &Snapshot) -> Result<(Self, Arc<Mapping>, Vec<FileRow>)> {
        let id = fastrand::u64(..);
        let mut options = File::options();
        let file = options
            .read(true)
            .write(true)
            .create_new(true)
            .mode(files::PRIVATE_MODE)
            .open(path_of(folder, id))?;
        let hashing = Hashing { out: file, hasher: Xxh3Default::new() };
        let mut writer = TableWriter::new(BufWriter::with_capacity(1 << 18, hashing));
        let (mut rows, mut indexes, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for (file, entry) in graph.in_path_order() {
            rows.push(writer.add_file(file, entry)?);
        }
        for table in graph.index_tables() {
            indexes.push(writer.add_bytes(table.bytes())?);
        }
        let (providers, marks) = graph.providers.tables();
        let (providers, marks) =
            (writer.add_bytes(providers.bytes())?, writer.add_bytes(&postcard::to_stdvec(&marks)?)?);
        for group in rows.chunks(GROUP_ROWS) {
            groups.push(writer.add_bytes(&postcard::to_stdvec(group)?)?);
        }
        let Hashing { out: file, hasher } =
            writer.out.into_inner().map_err(io::IntoInnerError::into_error)?;
        let checksum = hasher.digest();
        let mapping = Mapping::vouched(file)?;
        let (identity, length) = (mapping.identity, mapping.bytes().len() as u64);
        Ok((Self { id, identity, checksum, length, indexes, providers, marks, rows: groups }, mapping, rows))
    }

    /// A pack that has been copied or touched is read whole once, and then known by its new identity.
    pub fn read(&mut self, folder: &Path) -> Result<(Arc<Mapping>, Packed)> {
        let (file, _) = files::open_regular(&path_of(folder, self.id))?.context("its pack is missing")?;
        let mut mapping = Mapping::new(file.try_clone()?)?;
        let reader = if mapping.identity == self.identity {
            // SAFETY: it is the very file that was written or checked, and sled's records are sealed.
            unsafe { TableReader::trusting(mapping.bytes()) }
        } else {
            ensure!(xxh3_64(&mapping.bytes()) == self.checksum, "its pack is damaged");
            mapping = Mapping::vouched(file)?;
            TableReader::checking(mapping.bytes())
        };
        let read_group = |span| {
            let rows: Vec<FileRow> = postcard::from_bytes(&reader.bytes(span)?)?;
            rows.into_iter().map(|row| reader.file(row)).collect::<Result<Vec<_>>>()
        };
        let groups = self.rows.par_iter().map(read_group).collect::<Result<Vec<_>>>()?;
        let packed = self.with_indexes(&reader, groups.into_iter().flatten().collect())?;
        self.identity = mapping.identity;
        Ok((mapping, packed))
    }

    /// The files of a pack that was just written. They share their paths with the graph.
    pub fn files(&self, mapping: &Arc<Mapping>, rows: Vec<FileRow>) -> Result<Packed> {
        // SAFETY: `write` has made both.
        let reader = unsafe { TableReader::trusting(mapping.bytes()) };
        self.with_indexes(&reader, rows.into_iter().map(|row| reader.file(row)).collect::<Result<_>>()?)
    }

    /// Removes the packs that this one replaces, and any that a kill has left half written.
    pub fn remove_others(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if is_pack(&path) && path != path_of(folder, self.id) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    fn with_indexes(&self, reader: &TableReader, files: Vec<(FileId, Arc<FileEntry>)>) -> Result<Packed> {
        let indexes = self.indexes.iter().map(|span| reader.record(span)).collect::<Result<_>>()?;
        let marks: Vec<_> = postcard::from_bytes(&reader.bytes(&self.marks)?)?;
        Ok(Packed { files, indexes, providers: Providers::new(reader.record(&self.providers)?, &marks) })
    }
}

struct Hashing<W> {
    out: W,
    hasher: Xxh3Default,
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
