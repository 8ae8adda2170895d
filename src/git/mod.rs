//! What we read from git, and the only user of git2. The repository is never locked or written,
//! and no program that its configuration names is run.
//!
//! Paths are the project's: a root that is a subfolder of the work tree sees only that folder.
//! A submodule's repository takes and gives paths that start with its place in the project.

mod config;
mod discover;
mod filters;
mod head;
mod history;
mod index;
mod lines;
mod objects;
mod stash;
mod submodules;
mod work_tree;

use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result};
use git2::{ObjectType, Oid, Repository, RepositoryOpenFlags};

pub use config::Config;
pub use discover::GitDirs;
pub use index::{Tracked, TrackedFiles};
pub use lines::{LinePair, pair_lines};
pub use objects::{ObjectId, TreeFile};
pub use submodules::Submodules;
pub use work_tree::{Verdicts, WorkTree};

use crate::model::{Head, path};

/// By default git2 keeps no folder of more than about 100 entries, and up to 256 MiB of the others.
const MAX_CACHED_TREE_BYTES: usize = 1 << 20;
const MAX_CACHE_BYTES: isize = 2 << 20;

/// One open repository.
pub struct Git {
    repository: Repository,
    pub dirs: GitDirs,
    last_head: Option<Head>,
    last_commit: Option<(Oid, i64)>,
}

impl Git {
    pub fn open(dirs: &GitDirs) -> Result<Self> {
        let open = || -> Result<Repository> {
            let mut repository = open_git_dir(&dirs.git_dir)?;
            repository.set_config(&Config::load(dirs)?.for_git2()?)?;
            repository.set_workdir(&dirs.work_tree, false)?;
            Ok(repository)
        };
        let repository = open()
            .with_context(|| format!("cannot open {}; check it with `git status`", dirs.git_dir.display()))?;
        Ok(Self { repository, dirs: dirs.clone(), last_head: None, last_commit: None })
    }

    /// Turns a path in the repository into a path in the project.
    fn in_project(&self, file: &str) -> Option<String> {
        let GitDirs { prefix, mount, .. } = &self.dirs;
        let below_root =
            if prefix.is_empty() { file } else { file.strip_prefix(prefix)?.strip_prefix('/')? };
        Some(path::join(mount, below_root))
    }

    /// Turns a path in the project into a path in the repository.
    fn in_repository(&self, file: &str) -> PathBuf {
        let below_mount = file.strip_prefix(&self.dirs.mount).unwrap_or(file).trim_start_matches('/');
        path::join(&self.dirs.prefix, below_mount).into()
    }
}

/// Opens a git dir, or a `.git` file's target, without git2's guess at the work tree.
fn open_git_dir(git_dir: &Path) -> Result<Repository, git2::Error> {
    configure_git2();
    let flags = RepositoryOpenFlags::NO_SEARCH | RepositoryOpenFlags::NO_DOTGIT | RepositoryOpenFlags::BARE;
    Repository::open_ext(git_dir, flags, [] as [&Path; 0])
}

fn configure_git2() {
    static ONCE: Once = Once::new();
    // SAFETY: these write git2's globals, and every other use of git2 waits for them here.
    ONCE.call_once(|| unsafe {
        // A partial clone only lacks objects, and each read of one may fail anyway.
        let _ = git2::opts::set_extensions(&["partialclone"]);
        // `discover` checks the owner, by the configuration that git itself would read.
        let _ = git2::opts::set_verify_owner_validation(false);
        let _ = git2::opts::set_cache_object_limit(ObjectType::Tree, MAX_CACHED_TREE_BYTES);
        let _ = git2::opts::set_cache_max_size(MAX_CACHE_BYTES);
        // Git does not hash each object that it reads either.
        git2::opts::strict_hash_verification(false);
    });
}
