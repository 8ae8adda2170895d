//! The engine: everything that only one update at a time may touch.

use std::sync::Arc;

use super::annotations::Annotations;
use super::drafts::Drafts;
use super::inputs::Inputs;
use super::read::Reader;
use super::schedule::Schedule;
use super::shared::Shared;
use super::workspace::Workspace;
use crate::index::Indexer;
use crate::project::{Layout, Settings};
use crate::scan::{Exclusion, Hints, Scanner, Scope};
use crate::system::Wake;
use crate::watch::Watcher;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// A daemon's engine watches and publishes by itself; a command's walks the tree each time.
    pub is_daemon: bool,
    pub keeps_intermediate: bool,
}

pub struct Engine {
    pub(super) shared: Arc<Shared>,
    pub(super) layout: Layout,
    pub(super) options: Options,
    pub(super) workspace: Workspace,
    pub(super) inputs: Inputs,
    pub(super) watcher: Option<Watcher>,
    pub(super) scanner: Scanner,
    /// What the next scan must cover besides the watcher's hints.
    pub(super) hints: Hints,
    pub(super) reader: Reader,
    pub(super) drafts: Drafts,
    /// Built when first needed, since most commands change nothing.
    pub(super) indexer: Option<Indexer>,
    pub(super) annotations: Annotations,
    pub(super) schedule: Schedule,
    /// Only a daemon has one.
    pub(super) wake: Option<Wake>,
    /// The random id in the clocks that this process gives out.
    pub(super) run: u64,
}

impl Engine {
    pub(super) fn new(shared: Arc<Shared>, layout: Layout, workspace: Workspace, options: Options) -> Self {
        let inbox = shared.inbox.clone();
        let wake = options.is_daemon.then(|| Arc::new(move || inbox.announce()) as Wake);
        Self {
            inputs: Inputs::default(),
            watcher: options.is_daemon.then(|| Watcher::new(layout.clone(), shared.inbox.clone())),
            scanner: Scanner::new(layout.root.clone(), Scope::default()),
            hints: Hints::default(),
            reader: Reader::default(),
            drafts: Drafts::default(),
            indexer: None,
            annotations: Annotations::new(&layout, wake.clone()),
            wake,
            schedule: Schedule::default(),
            run: fastrand::u64(..),
            shared,
            layout,
            options,
            workspace,
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn settings(&self) -> &Settings {
        self.inputs.settings()
    }

    /// What is wrong with the settings files, while the last good settings stay in force.
    pub fn settings_fault(&self) -> Option<&str> {
        self.inputs.settings_fault()
    }

    /// Why the rules leave a path out.
    pub fn exclusion(&self, path: &str) -> Option<Exclusion> {
        self.scanner.exclusion(path)
    }

    /// The indexer is in step with the graph for as long as the engine is held.
    pub fn indexer(&mut self) -> &mut Indexer {
        self.indexer.get_or_insert_with(|| Indexer::new(&self.shared.contents.read().graph))
    }

    pub fn scanner(&self) -> &Scanner {
        &self.scanner
    }
}
