//! The middle of the pipeline: from changed files, through link, batch and merge, to a delta.

pub mod batch;
mod content;
mod indexer;
pub mod merge;

pub use content::{Content, read_source};
pub use indexer::{Indexer, recluster};
