//! Counting and cancelling the work of an update.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

/// Up to this many files are linked, merged and indexed without waking other threads.
pub const INLINE_FILES: usize = 8;

#[derive(Debug, thiserror::Error)]
#[error("freshgraph is stopping; ask again")]
pub struct Cancelled;

/// Spreads per-file work over the cores, counts it, and lets it be called off.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
    pub is_cancelled: AtomicBool,
    /// Grows for as long as work goes on, which is what a watchdog asks.
    pub beats: AtomicUsize,
}

impl Progress {
    pub fn beat(&self) {
        self.beats.fetch_add(1, Relaxed);
    }

    /// Up to `inline` items run on this thread, since waking others would take longer.
    pub fn map<I: Sync, O: Send>(
        &self,
        items: &[I],
        inline: usize,
        work: impl Fn(&I) -> O + Sync,
    ) -> Result<Vec<O>, Cancelled> {
        self.done.store(0, Relaxed);
        self.total.store(items.len(), Relaxed);
        let step = |item| {
            let output = (!self.is_cancelled.load(Relaxed)).then(|| work(item));
            self.done.fetch_add(1, Relaxed);
            self.beat();
            output.ok_or(Cancelled)
        };
        if items.len() <= inline {
            items.iter().map(step).collect()
        } else {
            items.par_iter().with_max_len(16).map(step).collect()
        }
    }
}
