//! The graph as Understand-Anything's JSON. All of it is worked out when read, though a save notes which written nodes it changes.

pub mod batches;
mod describe;
mod document;
mod groups;
mod layers;
mod nodes;
mod project;
mod reading_order;
mod significance;
mod tour;
pub mod written;
pub mod written_changes;

pub use document::{Detail, View};
pub use nodes::{add_written, node, sorted_edges};
pub use significance::minor_symbols;
