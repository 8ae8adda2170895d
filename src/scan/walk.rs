//! Looks at the disk, one folder or path at a time, and applies the scope to what is there.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::scope::{Exclusion, Folder, Scope};
use crate::model::{Problem, ProblemKind, path};
use crate::system::files;
use crate::system::stamp::Stamp;

pub struct File {
    pub path: Arc<str>,
    pub stamp: Stamp,
    pub is_hard_linked: bool,
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<File>,
    /// Not listed yet; each with the rules that it inherits.
    pub folders: Vec<(Arc<str>, Folder)>,
    pub problems: Vec<(Arc<str>, Problem)>,
}

impl Found {
    pub fn append(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.folders.append(&mut other.folders);
        self.problems.append(&mut other.problems);
    }

    /// Adds whatever is at `target`, whose folder has the rules `parent`.
    pub fn inspect(
        &mut self,
        root: &Path,
        scope: &Scope,
        parent: Option<&Folder>,
        target: &str,
    ) -> Result<()> {
        let Some(parent) = parent.filter(|_| !target.is_empty()) else {
            self.folders.push((target.into(), scope.above_root()));
            return Ok(());
        };
        let before_stat = SystemTime::now();
        if let Some(metadata) = self.tolerate(target, root.join(target).symlink_metadata())? {
            let kind = metadata.file_type();
            if let Ok(inherited) = scope.admit(parent, scope.tracked.below(""), target, kind.is_dir()) {
                self.add(inherited, target, kind, before_stat, || Ok(metadata))?;
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        inherited: Folder,
        entry: &str,
        kind: fs::FileType,
        before_stat: SystemTime,
        stat: impl FnOnce() -> io::Result<Metadata>,
    ) -> Result<()> {
        if kind.is_dir() {
            self.folders.push((entry.into(), inherited));
        } else if kind.is_file()
            && let Some(metadata) = self.tolerate(entry, stat())?
        {
            let stamp = Stamp::settled(&metadata, before_stat);
            self.files.push(File { path: entry.into(), stamp, is_hard_linked: metadata.nlink() > 1 });
        }
        Ok(())
    }

    /// Passes over what is gone or forbidden. Any other error may lift, so it fails the scan.
    fn tolerate<T>(&mut self, at: &str, result: io::Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if files::is_absent(&error) && !at.is_empty() => Ok(None),
            Err(error) if files::is_lasting(&error) && !at.is_empty() => {
                self.problems.push((
                    at.into(),
                    Problem::new(ProblemKind::Unreadable, format!("{error}; make it readable or exclude it")),
                ));
                Ok(None)
            }
            result => result.map(Some).with_context(|| format!("cannot read ./{at}")),
        }
    }
}

/// A folder's own rules, unless it is left out or unreadable, and what is in it.
pub fn list(root: &Path, scope: &Scope, folder: &str, inherited: &Folder) -> Result<(Option<Folder>, Found)> {
    let mut found = Found::default();
    let before_stat = SystemTime::now();
    let listing = fs::read_dir(root.join(folder))
        .and_then(|entries| entries.map(|entry| entry.map(|entry| (entry.file_name(), entry))).collect());
    let Some::<Vec<_>>(entries) = found.tolerate(folder, listing)? else { return Ok((None, found)) };
    let Ok(rules) =
        rules_of(root, scope, folder, inherited, |wanted| entries.iter().any(|(name, _)| name == wanted))?
    else {
        return Ok((None, found));
    };
    let tracked = scope.tracked.below(folder);
    for (name, entry) in &entries {
        let child = path::join(folder, &name.to_string_lossy());
        let Some(kind) = found.tolerate(&child, entry.file_type())? else { continue };
        let Ok(inherited) = scope.admit(&rules, tracked, &child, kind.is_dir()) else { continue };
        if name.to_str().is_some() {
            found.add(inherited, &child, kind, before_stat, || entry.metadata())?;
        } else {
            found.problems.push((
                child.into(),
                Problem::new(ProblemKind::BadName, "the name is not UTF-8; rename it to have it indexed"),
            ));
        }
    }
    Ok((Some(rules), found))
}

fn rules_of(
    root: &Path,
    scope: &Scope,
    folder: &str,
    inherited: &Folder,
    has: impl Fn(&str) -> bool,
) -> Result<Result<Folder, Exclusion>> {
    if scope.is_dependency_store(root, folder) {
        return Ok(Err(Exclusion::DependencyStore));
    }
    let submodule;
    let inherited = if !folder.is_empty() && has(".git") {
        let Some(rules) = scope.above_submodule(folder) else { return Ok(Err(Exclusion::OtherRepository)) };
        submodule = rules;
        &submodule
    } else {
        inherited
    };
    let gitignore = match has(".gitignore").then(|| files::read_small(&root.join(folder).join(".gitignore")))
    {
        Some(Err(error)) if files::is_lasting(&error) => None,
        read => read
            .transpose()
            .with_context(|| format!("cannot read {}", path::join(folder, ".gitignore")))?
            .flatten(),
    };
    Ok(Ok(gitignore.map_or_else(|| inherited.clone(), |text| scope.with_gitignore(inherited, folder, &text))))
}

/// Applies the rules from the root down to `target`.
pub fn exclusion(root: &Path, scope: &Scope, target: &str) -> Option<Exclusion> {
    let mut steps: Vec<_> = std::iter::once(target).chain(path::ancestors(target)).collect();
    steps.reverse();
    let mut rules = scope.above_root();
    for step in steps {
        let kind = root.join(step).symlink_metadata().ok().map(|metadata| metadata.file_type());
        if kind.is_some_and(|kind| !kind.is_file() && !kind.is_dir()) {
            return Some(Exclusion::NotRegular);
        }
        let is_folder = step != target || kind.is_some_and(|kind| kind.is_dir());
        if !step.is_empty() {
            rules = match scope.admit(&rules, scope.tracked.below(""), step, is_folder) {
                Ok(inherited) => inherited,
                Err(exclusion) => return Some(exclusion),
            };
        }
        if is_folder {
            let has = |name: &str| root.join(step).join(name).symlink_metadata().is_ok();
            rules = match rules_of(root, scope, step, &rules, has).ok()? {
                Ok(own) => own,
                Err(exclusion) => return Some(exclusion),
            };
        }
    }
    None
}
