//! One update: observe what can have changed, read it, link it and commit it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};

use super::state::Engine;
use super::status::{UpdateFigures, WatchMode};
use super::workspace::Fatal;
use crate::annotations::Record;
use crate::graph::{Change, Clock, Delta, JournalEntry, Update};
use crate::index::Indexer;
use crate::model::{Context, Problem, ProblemKind};
use crate::scan::{FolderWatch, Hint, Hints};
use crate::store::Commit;
use crate::system::plural::count;
use crate::ua::batch_files::intermediate;
use crate::ua::view::written_changes::WrittenChanges;

impl Engine {
    /// Brings the graph up to date. With `is_barrier`, that covers every write before the call.
    pub fn update(&mut self, is_barrier: bool) -> Result<()> {
        self.attempt(|engine| {
            let context = engine.observe(is_barrier)?;
            engine.shared.clone().workers.run_update(|| engine.apply_changes(context))
        })
    }

    /// Counts the paths that an update would change, and leaves the change to that update.
    pub fn check_pending(&mut self) -> Result<usize> {
        let pending = self.attempt(|engine| {
            let context = engine.observe(true)?;
            let contents = engine.shared.contents.read();
            let unchanged = engine.reader.unchanged(
                &engine.layout.root,
                &engine.scanner,
                &contents.graph,
                &engine.shared.progress,
            )?;
            for path in &unchanged {
                engine.scanner.suspects.remove(path);
            }
            Ok(engine.scanner.suspects.len().max(usize::from(context != contents.graph.header.context)))
        })?;
        if pending > 0 {
            self.shared.inbox.announce();
        }
        Ok(pending)
    }

    /// Stores what an analyzer wrote, and lays it over the graph.
    pub fn annotate(&mut self, records: Vec<Record>) -> Result<()> {
        self.annotations.store.store(records)?;
        self.update(false)
    }

    /// Adopts another clone's annotation file, and gives the number of nodes that it describes.
    pub fn import(&mut self, file: &Path) -> Result<usize> {
        let nodes = self.annotations.import(file);
        let nodes = nodes.map_err(|error| error.context(format!("cannot adopt {}", file.display())))?;
        self.update(false).map(|()| nodes)
    }

    /// Runs one step, and makes its outcome the status. A failure leaves everything to a retry.
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.shared.status.lock().is_busy = true;
        let outcome = catch_unwind(AssertUnwindSafe(|| step(self)))
            .unwrap_or_else(|_| Err(anyhow!("an internal fault; please report it")));
        if outcome.is_err() {
            self.indexer = None;
            self.hints.add("", Hint::Touched);
        }
        if outcome.as_ref().is_err_and(|error| error.is::<Fatal>()) {
            // The background loop ends the daemon.
            self.shared.inbox.ring();
        }
        self.report(outcome.as_ref().err());
        outcome
    }

    fn problems(&self) -> Vec<(String, Problem)> {
        let mut problems = Vec::new();
        if let Some(cause) = self.watcher.as_ref().and_then(|watcher| watcher.fault()) {
            problems.push((".".to_owned(), Problem::new(ProblemKind::Watch, cause)));
        }
        if let Some(cause) = self.inputs.settings_fault() {
            problems.push(("freshgraph.toml".to_owned(), Problem::new(ProblemKind::Settings, cause)));
        }
        if let Some(cause) = self.shared.publisher.fault() {
            problems.push((self.layout.graph_file_name(), Problem::new(ProblemKind::Publish, &cause)));
        }
        problems.extend(self.annotations.problems().map(|(path, problem)| (path.to_owned(), problem)));
        for (path, problem) in self.scanner.problems() {
            problems.push((path.to_string(), problem.clone()));
        }
        problems
    }

    fn report(&mut self, error: Option<&anyhow::Error>) {
        let failure = error.map(|error| format!("{error:#}"));
        // An adoption is over only once an update has laid it over the graph.
        let is_applied =
            self.shared.contents.read().graph.header.context.annotations == self.annotations.store.digest();
        let mut status = self.shared.status.lock();
        status.is_adopting =
            self.annotations.follower.running_adoption().is_some() || (status.is_adopting && !is_applied);
        if let Some(cause) = &failure
            && failure != status.failure
            && self.options.is_daemon
            && !self.shared.is_stopping()
        {
            tracing::error!("{cause}");
        }
        status.failure = failure;
        status.is_busy = false;
        status.ua =
            self.annotations.follower.project.clone().map(|project| (project, self.layout.git.clone()));
        status.problems = self.problems();
        status.published = self.shared.publisher.clock_on_disk(&self.layout);
        status.watch = match &self.watcher {
            Some(watcher) if watcher.is_native() => WatchMode::Native,
            Some(_) => WatchMode::Polling,
            None => WatchMode::None,
        };
    }

    /// Gathers everything that can have changed: settings, HEAD, rules and suspect files.
    fn observe(&mut self, is_barrier: bool) -> Result<Context> {
        if is_barrier {
            self.schedule.last_read = Some(Instant::now());
        }
        self.secure_workspace(is_barrier || self.schedule.is_quiet(&self.shared.inbox))?;
        let (mut context, hints) = self.while_loading(|engine| engine.scan(is_barrier))?;
        let snapshot = || self.shared.contents.read().graph.clone();
        self.workspace.clear_unchanged_suspects(&mut self.scanner, &self.shared.contents.read().graph);
        context.annotations =
            self.shared.workers.run_update(|| self.annotations.refresh(&self.layout, &snapshot));
        self.shared.publisher.keep_ua_current(self.inputs.settings().publish);
        if self.annotations.follower.project.is_some() {
            self.shared.touched.lock().merge(&hints);
        }
        Ok(context)
    }

    /// The part of [`Self::observe`] that needs no graph. It also gives the hints that it followed.
    fn scan(&mut self, is_barrier: bool) -> Result<(Context, Hints)> {
        self.inputs.refresh_settings(&self.layout)?;
        self.shared.workers.limit_to(self.settings().threads)?;
        match &mut self.watcher {
            Some(watcher) => self.hints.merge(&watcher.prepare(self.inputs.settings().polling, is_barrier)),
            None => self.hints.add("", Hint::Check),
        }
        let context = self.inputs.refresh(
            &self.layout,
            &mut self.scanner.scope,
            &mut self.hints,
            self.watcher.as_mut(),
        )?;
        let (hints, started) = (std::mem::take(&mut self.hints), Instant::now());
        let watch: &mut (dyn FolderWatch + Send) = match &mut self.watcher {
            Some(watcher) => watcher,
            None => &mut (),
        };
        self.shared.workers.run_update(|| self.scanner.refresh(&hints, watch))?;
        self.schedule.scan_took = started.elapsed();
        Ok((context, hints))
    }

    /// Reads the suspects and takes what changed through the rest of the pipeline.
    fn apply_changes(&mut self, mut context: Context) -> Result<()> {
        let (started, shared) = (Instant::now(), self.shared.clone());
        let mut contents = shared.contents.read();
        if contents.graph.header.context.annotations == context.annotations
            && !Arc::ptr_eq(contents.graph.knowledge(), self.annotations.knowledge())
        {
            // A restored graph's clock already stands for these annotations.
            drop(contents);
            shared.contents.write().graph.set_knowledge(self.annotations.knowledge());
            contents = shared.contents.read();
        }
        let graph = &contents.graph;
        let read = self.reader.read(
            &self.layout.root,
            &self.scanner,
            graph,
            self.workspace.store(),
            &shared.progress,
            self.options.is_daemon,
        )?;
        let mut figures =
            UpdateFigures { changed: read.changes.len(), parsed: read.parsed, ..UpdateFigures::default() };
        self.annotations.record_moves(graph, &read.changes);
        context.annotations = self.annotations.store.digest();
        let has_changed = !read.changes.is_empty() || context != graph.header.context;
        if has_changed {
            let mut delta = self.indexer.get_or_insert_with(|| Indexer::new(graph)).update(
                graph,
                &read.changes,
                context,
                &shared.progress,
            )?;
            self.annotations.record_methods(graph, &mut delta);
            drop(contents);
            figures.linked = delta.linked;
            self.commit(delta)?;
            figures.micros = (self.schedule.scan_took + started.elapsed()).as_micros() as u64;
            log_update(figures, &read.changes);
            self.schedule.note_change(&shared.inbox);
        }
        self.workspace.unsaved_stamps += std::mem::take(&mut self.scanner.suspects).len();
        let mut status = shared.status.lock();
        if has_changed || status.last_update.is_none() {
            status.last_update = Some(figures);
        }
        Ok(())
    }

    /// Makes `delta` the next tick: readers see all of it or none.
    fn commit(&mut self, mut delta: Delta) -> Result<()> {
        let contents = self.shared.contents.upgradable_read();
        let previous = contents.graph.header.clock;
        delta.header.clock = Clock { run: self.run, tick: previous.tick + 1 };
        // Nobody needs every id of a first index: an earlier clock gets a reset.
        let is_journaled = previous.tick > 0;
        let is_described = is_journaled || self.options.keeps_intermediate;
        let mut update = if is_described { Update::of(&contents.graph, &delta) } else { Update::default() };
        let mut cached_facts = self.drafts.account_for(&contents.graph, &delta);
        let written_changes = is_journaled
            .then(|| WrittenChanges::expect(&contents.graph, &update, self.annotations.knowledge()));

        let mut contents = parking_lot::RwLockUpgradableReadGuard::upgrade(contents);
        contents.graph.apply(&delta);
        contents.graph.set_knowledge(self.annotations.knowledge());
        if let Some(changes) = written_changes {
            changes.add_to(&mut update.ids, &contents.graph);
        }
        let entry = is_journaled.then(|| Arc::new(JournalEntry::new(previous, delta.header.clock, &update)));
        let expired_ticks = entry.clone().map(|entry| contents.journal.push(entry)).unwrap_or_default();
        let contents = parking_lot::RwLockWriteGuard::downgrade(contents);
        self.shared.ticks.send_replace(());

        let written = self
            .options
            .keeps_intermediate
            .then(|| intermediate::write(&self.layout, &contents.graph, &update.files, &delta));
        cached_facts.retain(|(content, _)| contents.graph.facts_of(*content).is_none());
        let journal = entry.into_iter().collect();
        self.workspace.commit(Commit {
            graph: Some(contents.graph.clone()),
            files: delta.files,
            journal,
            expired_ticks,
            cached_facts,
            ..Commit::default()
        });
        written.unwrap_or(Ok(()))
    }
}

/// The message repeats the fields, since the journal shows only the message.
fn log_update(UpdateFigures { changed, parsed, linked, micros }: UpdateFigures, changes: &[Change]) {
    let first = changes.first().map(|(path, _)| &**path);
    let subject = match first.map(str::escape_debug) {
        None => "HEAD, settings or annotations".to_owned(),
        Some(path) if changed == 1 => path.to_string(),
        Some(path) => format!("{path} and {}", count(changed - 1, "other file")),
    };
    let milliseconds = micros as f64 / 1000.0;
    tracing::info!(
        changed,
        parsed,
        linked,
        micros,
        first,
        "updated {subject}: {changed} changed, {parsed} parsed, {linked} linked in {milliseconds:.1} ms"
    );
}
