//! The keys and values in the store.

use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::tables::{FileRow, TableReader, TableWriter};
use crate::extract::Facts;
use crate::graph::FileEntry;
use crate::model::FileId;
use crate::model::record::{Record, aligned};

/// Key prefixes. A start reads all but the cached facts, which sled keeps in other pages.
pub const CACHED_FACTS: u8 = b'c';
/// A file that differs from the pack's.
pub const FILE: u8 = b'f';
pub const HEADER: u8 = b'h';
pub const CACHE_INDEX: u8 = b'i';
pub const JOURNAL: u8 = b'j';
pub const PACK: u8 = b'k';
pub const PUBLISHED: u8 = b'p';
pub const STAMPS: u8 = b's';
/// The [`VERSION`] that wrote the store, and a digest of the records that a start reads.
pub const SEAL: u8 = b'z';

/// Every kind of record that the seal covers.
pub const SEALED: [u8; 7] = [FILE, HEADER, CACHE_INDEX, JOURNAL, PACK, PUBLISHED, STAMPS];

/// Differs between two builds that may make different facts, links or records of the same files.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("FRESHGRAPH_STORE_SOURCES"));

pub fn key(prefix: u8, rest: &[u8]) -> Vec<u8> {
    [&[prefix], rest].concat()
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(&postcard::to_stdvec(value).expect("our records always encode"))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(postcard::from_bytes(&lz4_flex::block::decompress_size_prepended(bytes)?)?)
}

pub fn encode_facts(facts: &Facts) -> Vec<u8> {
    lz4_flex::block::compress_prepend_size(facts.bytes())
}

pub fn decode_facts(bytes: &[u8]) -> Result<Facts> {
    Facts::checked(decompress(bytes)?).context("cached facts are damaged")
}

/// `None` stands for a file that has left the graph.
pub fn encode_file(file: FileId, entry: Option<&FileEntry>) -> Result<Vec<u8>> {
    let mut writer = TableWriter::new(Vec::new());
    let row = entry.map(|entry| writer.add_file(file, entry)).transpose()?;
    let mut value = postcard::to_stdvec(&(file, row))?;
    value.extend(lz4_flex::block::compress_prepend_size(&writer.out));
    Ok(value)
}

pub fn decode_file(bytes: &[u8]) -> Result<(FileId, Option<Arc<FileEntry>>)> {
    let ((file, row), tables) = postcard::take_from_bytes::<(FileId, Option<FileRow>)>(bytes)?;
    let Some(row) = row else { return Ok((file, None)) };
    Ok((file, Some(TableReader::checking(decompress(tables)?).file(row)?.1)))
}

fn decompress(bytes: &[u8]) -> Result<Bytes> {
    let plain = lz4_flex::block::decompress_size_prepended(bytes)?;
    Ok(aligned(plain.len(), |bytes| bytes[..plain.len()].copy_from_slice(&plain)))
}
