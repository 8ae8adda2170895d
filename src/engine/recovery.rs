//! Opens the store at the start, and again whenever it, its lock or the repository has gone.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::inputs::Inputs;
use super::shared::Contents;
use super::state::Engine;
use crate::annotations;
use crate::extract::STACK_BYTES;
use crate::graph::Journal;
use crate::project::{Layout, OWN_FOLDER};
use crate::scan::Hint;
use crate::store::{Commit, Store};
use crate::system::files;
use crate::system::lock::Lock;
use crate::system::progress::Cancelled;
use crate::watch::Watcher;

impl Engine {
    /// Takes the lock. Once the store has been loaded, rewrites it from memory if it failed or vanished.
    /// Without `may_create`, missing folders are left: the project may be being deleted.
    pub(super) fn secure_workspace(&mut self, may_create: bool) -> Result<()> {
        if self.shared.is_stopping() {
            return Err(Cancelled.into());
        }
        self.workspace.check(&self.layout)?;
        let is_locked = self.workspace.is_locked();
        if self.workspace.has_loaded && (!is_locked || self.layout.may_be_outdated()) {
            if !may_create {
                self.schedule.run_again_soon(&self.shared.inbox);
                return Ok(());
            }
            let layout = Layout::at(&self.layout.root)?.for_instance(self.layout.instance());
            if !is_locked || layout != self.layout {
                self.move_to(layout);
            }
        }
        let folder = self.layout.store();
        if self.workspace.store().is_some_and(|store| store.is_usable(&folder)) {
            return Ok(());
        }
        if self.workspace.store.is_some() && !may_create && !folder.exists() {
            self.schedule.run_again_soon(&self.shared.inbox);
            return Ok(());
        }
        self.workspace.store = None;
        self.await_lock()?;
        self.make_own_files_private();
        if self.workspace.has_loaded {
            let store = Store::create(&folder, self.wake.clone())?;
            store.commit(self.full_commit());
            store.start_flush().wait()?;
            self.workspace.store = Some(store);
            self.workspace.unsaved_stamps = self.scanner.files().len();
        }
        Ok(())
    }

    /// Runs `scan`, and meanwhile loads the store if that is still to do.
    pub(super) fn while_loading<T>(&mut self, scan: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.workspace.has_loaded {
            return scan(self);
        }
        let (shared, layout, wake) = (self.shared.clone(), self.layout.clone(), self.wake.clone());
        let load = move || {
            let (store, stored) = shared
                .workers
                .run_update(|| Store::open(&layout.store(), || layout.sibling_stores(), wake))?;
            let Some((graph, mapping)) = stored.graph else { return anyhow::Ok((store, None)) };
            let mut contents = shared.contents.write();
            *contents = Contents { graph, journal: Journal::default() };
            for entry in stored.journal {
                contents.journal.push(Arc::new(entry));
            }
            shared.publisher.restore(stored.published);
            Ok((store, Some((mapping, stored.stamps.into_iter().collect()))))
        };
        let (scanned, loaded) = std::thread::scope(|scope| {
            let loader = std::thread::Builder::new()
                .name("store".into())
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, load)?;
            anyhow::Ok((scan(self), loader.join().unwrap_or_else(|panic| resume_unwind(panic))?))
        })?;
        let (store, restored) = loaded;
        (self.workspace.store, self.workspace.has_loaded) = (Some(store), true);
        (self.workspace.mapping, self.workspace.saved_stamps) = restored.unzip();
        scanned
    }

    /// These files describe source that others may not be allowed to read. A copy, a restored
    /// backup or an earlier release may have left them open.
    fn make_own_files_private(&self) {
        files::make_private(&self.layout.state_dir);
        files::make_private(&self.layout.graph_file());
        files::make_private(&self.layout.root.join(OWN_FOLDER).join("intermediate"));
        if let Some(folder) = annotations::store::folder(&self.layout) {
            files::make_private(&folder);
        }
    }

    /// The repository may be another one, or none, so all that came from it is read again.
    fn move_to(&mut self, layout: Layout) {
        self.workspace.store = None;
        if self.workspace.is_locked() {
            let _ = std::fs::remove_dir_all(self.layout.store());
        }
        self.workspace.lock = None;
        self.inputs = Inputs::keeping_settings_of(&self.inputs);
        self.watcher =
            self.options.is_daemon.then(|| Watcher::new(layout.clone(), self.shared.inbox.clone()));
        self.hints.add("", Hint::Touched);
        self.shared.status.lock().graph_file_name = layout.graph_file_name();
        self.layout = layout;
        self.shared.inbox.ring();
    }

    /// A command that found no daemon may hold the store for a while.
    fn await_lock(&mut self) -> Result<()> {
        while self.workspace.lock.is_none() {
            self.layout.ensure_instance_dir()?;
            self.workspace.lock = Lock::try_take(&self.layout.store_lock())?;
            if self.shared.is_stopping() {
                return Err(Cancelled.into());
            }
            if self.workspace.lock.is_none() {
                self.shared.progress.beat();
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        Ok(())
    }

    /// Gives all that an empty store needs to hold the graph in memory.
    fn full_commit(&self) -> Commit {
        let contents = self.shared.contents.read();
        Commit {
            graph: Some(contents.graph.clone()),
            mapping: self.workspace.mapping.clone(),
            journal: contents.journal.entries().cloned().collect(),
            published: self.shared.publisher.last(),
            ..Commit::default()
        }
    }
}
