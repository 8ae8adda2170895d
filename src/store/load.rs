//! Reads what an earlier run left, and refuses it if any of it is damaged.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::disk::{Bytes, Disk};
use super::inventory::Writes;
use super::pack::Pack;
use super::writer::DiskState;
use super::{Published, Stored, records};
use crate::graph::Snapshot;

pub fn load(disk: &Disk) -> Result<(Stored, DiskState)> {
    let seal = disk.get(&[records::SEAL])?.context("it is empty")?;
    let (build, digest): (String, u64) = records::decode(&seal)?;
    ensure!(build == records::VERSION, "it was written by freshgraph {build}");
    let (mut on_disk, mut kinds) = (DiskState::default(), records::SEALED.map(|_| Vec::new()));
    for (prefix, pairs) in records::SEALED.into_iter().zip(&mut kinds) {
        *pairs = disk.scan(prefix)?;
        for (key, value) in &*pairs {
            on_disk.inventory.note(key, Some(value));
        }
    }
    // sled skips a damaged stretch of its log without a word.
    ensure!(on_disk.inventory.digest == digest, "some of its records are damaged");
    let [files, header, cache_index, journal, pack, published, stamps] = kinds;
    on_disk.inventory.restore_cached(decode_all(&cache_index)?);

    let mut graph = None;
    if let Some(known) = decode_all::<Pack>(&pack)?.pop() {
        let mut pack = known.clone();
        let (mapping, packed) = pack.read(disk.path())?;
        if pack != known {
            let mut writes = Writes::from([(vec![records::PACK], Some(records::encode(&pack)))]);
            on_disk.inventory.seal(&mut writes);
            disk.apply(writes)?;
            disk.flush()?;
        }
        pack.remove_others(disk.path())?;
        let changed: Vec<_> =
            files.par_iter().map(|(_, bytes)| records::decode_file(bytes)).collect::<Result<_>>()?;
        let mut restored = Snapshot::restored(packed, &changed);
        restored.header = decode_all(&header)?.pop().context("its header is missing")?;
        on_disk.pack_bytes = pack.length;
        on_disk.note_changed(&changed);
        graph = Some((restored, mapping));
    }
    // Another build may write another graph file for the same graph.
    let published: Option<(String, Published)> = decode_all(&published)?.pop();
    let stored = Stored {
        graph,
        journal: decode_all(&journal)?,
        stamps: decode_all(&stamps)?.pop().unwrap_or_default(),
        published: published.filter(|(build, _)| build == crate::BUILD).map(|(_, file)| file),
    };
    Ok((stored, on_disk))
}

fn decode_all<T: DeserializeOwned>(pairs: &[(Bytes, Bytes)]) -> Result<Vec<T>> {
    pairs.iter().map(|(_, bytes)| records::decode(bytes)).collect()
}
