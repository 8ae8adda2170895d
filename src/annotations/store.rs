//! Keeps the annotations in memory in step with their file, which other processes add to.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::file::AnnotationFile;
use super::{Choice, Fingerprint, Knowledge, Record};
use crate::model::{Problem, ProblemKind};
use crate::project::{Layout, user_folder};
use crate::system::stamp::Sentinel;

const FILE_NAME: &str = "annotations.jsonl";
const NO_FOLDER: &str = "there is no folder for annotations; set HOME or XDG_DATA_HOME";

/// Where a project's annotations live: never in a folder that looks like a cache.
pub fn folder(layout: &Layout) -> Option<PathBuf> {
    layout.git.as_ref().map(|git| git.common_dir.join("freshgraph")).or_else(|| folder_outside_git(layout))
}

fn folder_outside_git(layout: &Layout) -> Option<PathBuf> {
    Some(user_folder("XDG_DATA_HOME", ".local/share")?.join("freshgraph").join(layout.id()))
}

pub struct AnnotationStore {
    /// The project's root within the repository.
    prefix: String,
    /// It is `None` with no repository and no home folder.
    file: Option<(AnnotationFile, Sentinel)>,
    /// The file from before `git init`, until it has been copied into the repository.
    earlier_file: Option<PathBuf>,
    pub knowledge: Arc<Knowledge>,
    fault: Option<String>,
}

impl AnnotationStore {
    pub fn new(layout: &Layout) -> Self {
        let prefix = layout.git.as_ref().map_or("", |git| &git.prefix);
        let path = folder(layout).map(|folder| folder.join(FILE_NAME));
        let earlier_folder = layout.git.as_ref().and_then(|_| folder_outside_git(layout));
        Self {
            prefix: prefix.to_owned(),
            file: path.map(|path| (AnnotationFile::new(path.clone(), prefix), Sentinel::new([path]))),
            earlier_file: earlier_folder.map(|folder| folder.join(FILE_NAME)),
            knowledge: Arc::default(),
            fault: None,
        }
    }

    pub fn problem(&self) -> Option<(&str, Problem)> {
        let damage = || {
            let (file, _) = self.file.as_ref()?;
            let (line, path) = (file.damaged_line?, file.path.display());
            Some(format!(
                "line {line} of {path} is no record, and is passed over; mend or delete it, or upgrade if a later freshgraph wrote it"
            ))
        };
        Some((FILE_NAME, Problem::new(ProblemKind::Annotations, self.fault.clone().or_else(damage)?)))
    }

    /// Whether the file could be read the last time.
    pub fn is_sound(&self) -> bool {
        self.fault.is_none()
    }

    /// Reads what others have added. A failure becomes the store's problem.
    pub fn refresh(&mut self) {
        let has_changed = self.file.as_mut().is_some_and(|(_, sentinel)| sentinel.check());
        if has_changed || self.fault.is_some() {
            self.fault = self.catch_up().err().map(|error| format!("{error:#}"));
        }
    }

    /// Gives a digest of the records and of the order of the adopted graphs.
    pub fn digest(&self) -> u64 {
        self.file.as_ref().map_or(0, |(file, _)| file.digest()) ^ self.knowledge.graphs.ranking_digest()
    }

    /// Gives another handle on the file, with which any thread may append to it.
    pub fn writer(&self) -> Result<AnnotationFile> {
        let (file, _) = self.file.as_ref().context(NO_FOLDER)?;
        Ok(AnnotationFile::new(file.path.clone(), &self.prefix))
    }

    /// Adds the records that are not held yet, and returns once they are on disk.
    pub fn store(&mut self, mut records: Vec<Record>) -> Result<()> {
        self.read_news()?;
        records.retain(|record| !self.knowledge.holds(record));
        self.writer()?.append(records)?;
        self.read_news()
    }

    /// Makes an adopted graph the one that wins.
    pub fn prefer(&mut self, graph: Fingerprint) -> Result<()> {
        self.read_news()?;
        if !self.knowledge.graphs.is_strongest(graph) {
            let over = self.knowledge.graphs.in_tree();
            self.writer()?.append([Record::Choice(Choice { graph, over, notes: Vec::new() })])?;
        }
        self.read_news()
    }

    pub fn set_graph_in_tree(&mut self, digest: Option<Fingerprint>) {
        if self.knowledge.graphs.in_tree() != digest {
            Arc::make_mut(&mut Arc::make_mut(&mut self.knowledge).graphs).set_in_tree(digest);
        }
    }

    pub fn read_news(&mut self) -> Result<()> {
        let Some((file, _)) = &mut self.file else { return Ok(()) };
        let news = file.read_news()?;
        if news.is_restart {
            let in_tree = std::mem::take(&mut self.knowledge).graphs.in_tree();
            self.set_graph_in_tree(in_tree);
        }
        if !news.records.is_empty() {
            Arc::make_mut(&mut self.knowledge).add(news.records);
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        self.read_news()?;
        if let Some(path) = self.earlier_file.clone() {
            self.store(AnnotationFile::new(path, "").read_news()?.records)?;
            self.earlier_file = None;
        }
        Ok(())
    }
}
