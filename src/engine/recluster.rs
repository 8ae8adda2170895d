//! Clusters the batches anew, which takes seconds on a large project.

use parking_lot::MutexGuard;

use super::handle::EngineHandle;
use crate::index;
use crate::store::Commit;
use crate::system::fault;

/// After saves have overtaken it this often, clustering makes them wait, so that it ends.
const UNLOCKED_ATTEMPTS: usize = 3;

impl EngineHandle {
    /// The graph and its clock stay as they are, and updates go on meanwhile.
    pub fn recluster(&self) {
        let mut engine = self.engine();
        for attempt in 0.. {
            let graph = self.contents().graph.clone();
            let cluster = || {
                fault::pause_at("recluster");
                index::recluster(&graph)
            };
            let delta = if attempt < UNLOCKED_ATTEMPTS {
                MutexGuard::unlocked(&mut engine, cluster)
            } else {
                cluster()
            };
            if self.contents().graph.header.clock == graph.header.clock {
                // The indexer holds the sizes of the old batches.
                engine.indexer = None;
                engine.shared.contents.write().graph.apply(&delta);
                let graph = Some(self.contents().graph.clone());
                engine.workspace.commit(Commit { graph, files: delta.files, ..Commit::default() });
                return;
            }
        }
    }
}
