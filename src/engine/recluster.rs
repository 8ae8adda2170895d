//! Clusters the batches anew, which takes seconds on a large project.

use parking_lot::MutexGuard;

use super::handle::EngineHandle;
use crate::store::Commit;
use crate::system::fault;

/// After saves have overtaken it this often, clustering makes them wait, so that it ends.
const UNLOCKED_ATTEMPTS: usize = 3;

impl EngineHandle {
    /// The graph and its clock stay as they are, and updates go on meanwhile.
    pub fn recluster(&self) {
        let mut engine = self.engine();
        for attempt in 0.. {
            let mut indexer = engine.indexer().clone();
            let graph = self.contents().graph.clone();
            let mut cluster = || {
                fault::pause_at("recluster");
                indexer.recluster(&graph)
            };
            let delta = if attempt < UNLOCKED_ATTEMPTS {
                MutexGuard::unlocked(&mut engine, cluster)
            } else {
                cluster()
            };
            if self.contents().graph.header.clock == graph.header.clock {
                // Its copy may be of files that have since moved into a new pack.
                engine.indexer = None;
                engine.shared.contents.write().graph.apply(&delta);
                let graph = Some(self.contents().graph.clone());
                engine.workspace.commit(Commit { graph, files: delta.files, ..Commit::default() });
                return;
            }
        }
    }
}
