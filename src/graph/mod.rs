//! The graph in memory: its snapshots, their indexes, and the one traversal that questions use.
//! Every node and edge is owned by one file's entry.

mod annotations;
mod entry;
mod hierarchy;
mod indexes;
mod journal;
mod mixins;
mod packed;
mod possible;
mod routes;
mod search_texts;
mod snapshot;
mod traversal;
mod uses;

pub use annotations::WrittenCounts;
pub use entry::{Counts, FileEntry, Tally, node_id, nodes_of};
pub use journal::{ChangedFiles, ChangedNodes, Clock, Entry as JournalEntry, Journal, Update};
pub use packed::Packed;
pub use search_texts::{NodeText, TextBlock, squash};
pub use snapshot::{Change, Delta, Header, Snapshot};
pub use traversal::{Steps, Traversal};
pub use uses::{Doubt, Use};
