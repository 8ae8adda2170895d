//! What the engine does between updates: publishing, saving stamps, returning memory, retrying.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::schedule::QUIET;
use super::state::Engine;
use super::workspace::Fatal;
use crate::store::{Commit, NewPack, PendingFlush, Store};
use crate::system::{fault, memory};
use crate::ua::publish::Occasion;

/// Syntax trees are dropped once nothing has changed for this long.
const KEEP_TREES: Duration = Duration::from_secs(120);
/// The pack's pages are left to the system once nothing has read them for this long.
const KEEP_PAGES: Duration = Duration::from_secs(2);
/// Reading fewer files than this again at the next start costs less than saving all stamps.
const STAMPS_WORTH_SAVING: usize = 100;

impl Engine {
    /// Does one round of a daemon's background work, and gives the latest time for the next.
    pub fn maintain(&mut self) -> Result<Instant> {
        fault::pause_at("round");
        self.shared.progress.beat();
        self.save_published();
        self.schedule.begin_round();
        if let Some(watcher) = &mut self.watcher
            && self.schedule.is_quiet(&self.shared.inbox)
        {
            watcher.prove();
        }
        let wait = match self.update(false) {
            Ok(()) => {
                self.schedule.reset_back_off();
                self.tidy_up()
            }
            Err(error) if error.is::<Fatal>() => return Err(error),
            Err(_) => {
                self.shared.inbox.postpone();
                self.schedule.back_off()
            }
        };
        let is_polling = self.watcher.as_ref().is_some_and(|watcher| !watcher.is_native());
        let poll_interval = is_polling.then(|| self.settings().poll_interval);
        Ok(self.schedule.end_round(wait, poll_interval))
    }

    /// Frees what a large answer left behind, soon.
    pub fn note_garbage(&mut self) {
        self.schedule.note_garbage(&self.shared.inbox);
    }

    /// Saves what the next start can use, and gives up the store.
    pub fn close(&mut self) -> Result<()> {
        self.save_published();
        if self.workspace.unsaved_stamps > 0 {
            self.workspace.save_stamps(&self.scanner, &self.shared.contents.read().graph);
        }
        self.workspace.close()
    }

    pub(super) fn start_flush(&self) -> Option<PendingFlush> {
        self.save_published();
        self.workspace.store().map(Store::start_flush)
    }

    /// Prepares for the next save, does the work that waits for a quiet tree, and gives how long the
    /// next round may wait.
    fn tidy_up(&mut self) -> Duration {
        self.shared.clone().workers.run_update(|| {
            self.move_into_new_pack();
            // The first save should not have to build it.
            self.indexer();
        });
        if !self.schedule.is_quiet(&self.shared.inbox) {
            return QUIET;
        }
        if self.workspace.unsaved_stamps >= STAMPS_WORTH_SAVING {
            self.workspace.save_stamps(&self.scanner, &self.shared.contents.read().graph);
        }
        if self.schedule.time_since_change() > KEEP_TREES {
            self.schedule.has_garbage |= self.reader.forget_trees();
        }
        if std::mem::take(&mut self.schedule.has_garbage) {
            rayon::spawn_broadcast(|_| memory::release_freed());
            memory::release_freed();
        }
        self.release_pages().min(self.publish_when_due())
    }

    /// Gives how long the pack's pages are still kept.
    fn release_pages(&mut self) -> Duration {
        let (Some(mapping), Some(last_read)) = (&self.workspace.mapping, self.schedule.last_read) else {
            return Duration::MAX;
        };
        KEEP_PAGES.checked_sub(last_read.elapsed()).unwrap_or_else(|| {
            mapping.release_pages();
            self.schedule.last_read = None;
            Duration::MAX
        })
    }

    /// Gives how long the graph file still has to wait.
    fn publish_when_due(&self) -> Duration {
        let publisher = &self.shared.publisher;
        let clock = self.shared.contents.read().graph.header.clock;
        if !self.settings().write_graph || publisher.clock_on_disk(&self.layout) == Some(clock) {
            return Duration::MAX;
        }
        let rest = publisher.rest_left();
        if !rest.is_zero() {
            return rest;
        }
        if let Err(error) = self.write_graph_file_in_background() {
            tracing::warn!("cannot publish: {error:#}");
        }
        Duration::MAX
    }

    /// Frees the heap of all that a new pack holds.
    fn move_into_new_pack(&mut self) {
        let Some(NewPack { graph: earlier, packed, mapping }) =
            self.workspace.store().and_then(Store::take_new_pack)
        else {
            return;
        };
        let mut graph = self.shared.contents.read().graph.clone();
        graph.move_into(packed, &earlier);
        // It holds the old copies of the files.
        self.indexer = None;
        std::mem::swap(&mut self.shared.contents.write().graph, &mut graph);
        self.workspace.mapping = Some(mapping);
        self.schedule.note_garbage(&self.shared.inbox);
    }

    /// Uses one thread, which leaves the other cores to saves.
    fn write_graph_file_in_background(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(1)
            .thread_name(|_| "publisher".into())
            .panic_handler(drop)
            .build()?;
        let (shared, layout, mapping) =
            (self.shared.clone(), self.layout.clone(), self.workspace.mapping.clone());
        shared.publisher.rest_until_written();
        pool.spawn(move || {
            let turn = shared.publisher.await_turn();
            let graph = shared.contents.read().graph.clone();
            // The publisher keeps a failure, which the status lists.
            let _ = shared.publisher.write(&layout, &graph, Occasion::Unasked);
            drop((turn, graph));
            memory::release_freed();
            if let Some(mapping) = mapping {
                mapping.release_pages();
            }
            shared.inbox.ring();
        });
        Ok(())
    }

    fn save_published(&self) {
        if let Some(published) = self.shared.publisher.take_unsaved() {
            self.workspace.commit(Commit { published: Some(published), ..Commit::default() });
        }
    }
}
