//! When the background loop has to come round next.

use std::time::{Duration, Instant};

use crate::watch::Inbox;

/// The tree is quiet once nothing has changed for this long.
pub const QUIET: Duration = Duration::from_millis(500);
/// How often an idle daemon checks what sends no events: its root, its lock, outside settings.
const IDLE_CHECK: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_millis(125);
/// The pause between two polls is at least this many times as long as a scan.
const POLL_PAUSE_FACTOR: u32 = 20;

pub struct Schedule {
    pub scan_took: Duration,
    /// Whether there is freed memory to return to the system.
    pub has_garbage: bool,
    /// When the pack was last read, unless its pages have been released since.
    pub last_read: Option<Instant>,
    last_change: Instant,
    next_round: Instant,
    retry_after: Duration,
}

impl Default for Schedule {
    fn default() -> Self {
        let now = Instant::now();
        Self {
            scan_took: Duration::ZERO,
            has_garbage: true,
            last_read: Some(now),
            last_change: now,
            next_round: now,
            retry_after: FIRST_RETRY,
        }
    }
}

impl Schedule {
    pub fn begin_round(&mut self) {
        self.next_round = Instant::now() + IDLE_CHECK;
    }

    /// Gives the time of the next round, which comes within `wait`.
    pub fn end_round(&mut self, wait: Duration, poll_interval: Option<Duration>) -> Instant {
        self.next_round = match poll_interval {
            Some(interval) => Instant::now() + wait.min(interval.max(POLL_PAUSE_FACTOR * self.scan_took)),
            None => self.next_round.min(Instant::now() + wait.min(IDLE_CHECK)),
        };
        self.next_round
    }

    /// Gives the wait before a retry, which doubles with each failure in a row.
    pub fn back_off(&mut self) -> Duration {
        self.retry_after = (2 * self.retry_after).min(IDLE_CHECK);
        self.retry_after
    }

    pub fn reset_back_off(&mut self) {
        self.retry_after = FIRST_RETRY;
    }

    pub fn time_since_change(&self) -> Duration {
        self.last_change.elapsed()
    }

    pub fn is_quiet(&self, inbox: &Inbox) -> bool {
        self.time_since_change() >= QUIET && inbox.waiting() == 0
    }

    pub fn note_change(&mut self, inbox: &Inbox) {
        self.last_change = Instant::now();
        self.note_garbage(inbox);
    }

    pub fn note_garbage(&mut self, inbox: &Inbox) {
        (self.has_garbage, self.last_read) = (true, Some(Instant::now()));
        self.run_again_soon(inbox);
    }

    /// Has the background loop come round once the tree may be quiet.
    pub fn run_again_soon(&mut self, inbox: &Inbox) {
        let soon = Instant::now() + QUIET;
        if self.next_round > soon {
            self.next_round = soon;
            inbox.ring();
        }
    }
}
