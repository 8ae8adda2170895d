//! Drives the pipeline. A first index, a restart, a save and a checkout all run
//! [`Engine::update`]; only the files that the scanner suspects differ.
//!
//! `state` defines the engine, and `recovery`, `update` and `upkeep` each add one job to it.
//! Queries reach it through `handle`.

mod annotations;
mod cold;
mod difference;
mod drafts;
mod handle;
mod inputs;
mod publisher;
mod read;
mod recluster;
mod recovery;
mod schedule;
mod shared;
mod state;
mod status;
mod update;
mod upkeep;
mod workers;
mod workspace;

pub use cold::cold_build;
pub use difference::Difference;
pub use handle::EngineHandle;
pub use shared::Contents;
pub use state::{Engine, Options};
pub use status::{FileProgress, State, Status, UpdateFigures, WatchMode};
pub use workspace::Fatal;
