//! The one set of rules for what is indexed, which serves the scanner and the watcher alike.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use gix_glob::pattern::Case;

use super::patterns::{Match, Patterns};
use super::vendor;
use crate::extract::decode;
use crate::git::{Config, GitDirs, Submodules, Tracked, TrackedFiles};
use crate::model::path;
use crate::project::{Layout, OWN_FOLDER, Settings, UA_FOLDERS};
use crate::system::files;

/// Understand-Anything's defaults. File patterns are apart, so a folder `license/` is source.
const DEFAULT_FOLDERS: &str =
    "node_modules/ venv/ .venv/ __pycache__/ .next/ .cache/ .turbo/ .idea/ .vscode/";
const BUILD_FOLDERS: &str = "dist/ build/ out/ coverage/ target/ obj/";
const DEFAULT_FILES: &str = "*.lock *.png *.jpg *.jpeg *.gif *.svg *.ico *.woff *.woff2 *.ttf *.eot *.mp3 *.mp4 *.pdf *.zip *.tar *.gz \
    *.min.js *.min.css *.map *.log package-lock.json pnpm-lock.yaml *.generated.* LICENSE .gitignore .editorconfig .prettierrc .eslintrc*";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Pattern { pattern: String, source: String },
    ToolFolder,
    OtherRepository,
    DependencyStore,
    NotRegular,
}

impl fmt::Display for Exclusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Pattern { pattern, source } => write!(f, "matches `{pattern}` in {source}"),
            Self::ToolFolder => f.write_str("belongs to version control, freshgraph or Understand-Anything"),
            Self::OtherRepository => {
                f.write_str("belongs to another repository or worktree; run freshgraph there")
            }
            Self::DependencyStore => f.write_str(
                "is in a `vendor` folder of dependencies (`!vendor/` in .understandignore brings it in)",
            ),
            Self::NotRegular => f.write_str("is a symbolic link or special file, or lies behind one"),
        }
    }
}

impl From<Match<'_>> for Exclusion {
    fn from(found: Match) -> Self {
        Self::Pattern { pattern: found.pattern.to_string(), source: found.source.to_owned() }
    }
}

/// Git's rules for one repository, but for the `.gitignore` files in the project.
#[derive(Clone, PartialEq, Eq)]
struct GitRules {
    dirs: GitDirs,
    ignores_case: bool,
    /// Weakest first: name, base folder and text.
    outer: Vec<(String, String, Vec<u8>)>,
}

/// All that the rules are made from but the tree's own `.gitignore` files and the tracked set.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct RuleSources {
    /// The project's own repository and then its submodules, by path. It is empty outside git.
    repositories: Arc<[GitRules]>,
    state_dir: Option<String>,
    /// Rules that narrow or widen the defaults, weakest first: name and text.
    overrides: Vec<(String, String)>,
    user: String,
}

impl RuleSources {
    /// The files that [`Self::read`] reads.
    pub fn files(layout: &Layout, submodules: &Submodules) -> BTreeSet<PathBuf> {
        let mut files: BTreeSet<_> = understand_ignores().map(|name| layout.root.join(name)).collect();
        for dirs in layout.git.iter().chain(submodules.dirs()) {
            if let Ok(config) = Config::load(dirs) {
                files.extend(config.ignore_files(dirs).into_iter().map(|(file, _)| file));
                files.extend(config.files);
            }
        }
        files
    }

    pub fn read(layout: &Layout, submodules: &Submodules, settings: &Settings) -> Result<Self> {
        let read = |file: &Path| match files::read_linked(file) {
            // Git, too, goes on without a rule file that it may not read.
            Err(error) if files::is_lasting(&error) => Ok(None),
            read => read.with_context(|| format!("cannot read {}", file.display())),
        };
        let (mut repositories, mut overrides) = (Vec::new(), Vec::new());
        let prefix = layout.git.as_ref().map_or("", |git| &git.prefix);
        for dirs in layout.git.iter().chain(submodules.dirs()) {
            let (config, mut outer) = (Config::load(dirs)?, Vec::new());
            for (file, base) in config.ignore_files(dirs) {
                // Every pattern is matched against paths from the top of the outermost work tree.
                let base = if dirs.mount.is_empty() { base } else { path::join(prefix, &dirs.mount) };
                outer.extend(read(&file)?.map(|text| (file.display().to_string(), base, text)));
            }
            repositories.push(GitRules { dirs: dirs.clone(), ignores_case: config.ignores_case(), outer });
        }
        for name in understand_ignores() {
            overrides.extend(
                read(&layout.root.join(&name))?.map(|text| (name, decode(&text).replace('\r', "\n"))),
            );
        }
        overrides.push(("`exclude` in freshgraph.toml".into(), settings.project_exclude.join("\n")));
        Ok(Self {
            repositories: repositories.into(),
            state_dir: layout
                .state_dir
                .strip_prefix(&layout.root)
                .ok()
                .and_then(Path::to_str)
                .map(str::to_owned),
            overrides,
            user: settings.user_exclude.join("\n"),
        })
    }

    /// The submodules that are checked out, each before those inside it.
    pub fn submodules(&self) -> impl Iterator<Item = &GitDirs> {
        self.repositories.iter().skip(1).map(|rules| &rules.dirs)
    }

    fn is_git(&self) -> bool {
        !self.repositories.is_empty()
    }

    /// The root's path in its repository.
    fn prefix(&self) -> &str {
        self.repositories.first().map_or("", |rules| &rules.dirs.prefix)
    }
}

fn understand_ignores() -> impl Iterator<Item = String> {
    UA_FOLDERS.into_iter().rev().chain([""]).map(|folder| path::join(folder, ".understandignore"))
}

struct Chain {
    patterns: Patterns,
    outer: Option<Arc<Chain>>,
}

/// What a folder passes on to its entries.
#[derive(Clone, Default)]
pub struct Folder {
    gitignores: Option<Arc<Chain>>,
    /// Set in an ignored folder, which is entered only for its tracked files.
    ignored: Option<Arc<Exclusion>>,
    /// As its repository's configuration says.
    ignores_case: bool,
}

impl Folder {
    fn with(&self, patterns: Patterns) -> Self {
        Self {
            gitignores: Some(Arc::new(Chain { patterns, outer: self.gitignores.clone() })),
            ..self.clone()
        }
    }

    fn case(&self) -> Case {
        if self.ignores_case { Case::Fold } else { Case::Sensitive }
    }

    /// What the top folder of a repository inherits.
    fn above(repository: &GitRules) -> Self {
        let mut folder = Self { ignores_case: repository.ignores_case, ..Self::default() };
        for (source, base, text) in &repository.outer {
            folder = folder.with(Patterns::new(source, base, text, folder.case()));
        }
        folder
    }
}

/// The rules, which are cheap to clone.
#[derive(Clone)]
pub struct Scope {
    pub sources: RuleSources,
    pub tracked: Tracked,
    default_files: Patterns,
    default_folders: Patterns,
    overrides: Vec<Patterns>,
    user: Patterns,
}

impl Default for Scope {
    fn default() -> Self {
        Self::new(RuleSources::default(), Tracked::default())
    }
}

impl Scope {
    pub fn new(sources: RuleSources, tracked: Tracked) -> Self {
        let folded = |source: &str, text: &str| Patterns::new(source, "", text.as_bytes(), Case::Fold);
        let defaults = |words: &str| {
            folded(
                "the default patterns (`!pattern` in .understandignore brings it in)",
                &words.replace(' ', "\n"),
            )
        };
        Self {
            default_files: defaults(DEFAULT_FILES),
            default_folders: defaults(
                &[DEFAULT_FOLDERS, if sources.is_git() { "" } else { BUILD_FOLDERS }].join(" "),
            ),
            overrides: sources.overrides.iter().map(|(source, text)| folded(source, text)).collect(),
            user: folded("`exclude` in your own freshgraph.toml", &sources.user),
            sources,
            tracked,
        }
    }

    /// What the root inherits.
    pub(super) fn above_root(&self) -> Folder {
        self.sources.repositories.first().map(Folder::above).unwrap_or_default()
    }

    /// What `folder` inherits if it is a submodule, to which none of git's rules around it apply.
    pub(super) fn above_submodule(&self, folder: &str) -> Option<Folder> {
        self.sources.repositories.iter().find(|rules| rules.dirs.mount == folder).map(Folder::above)
    }

    /// Whether `folder` is left out as a store of dependencies, which takes a look at the disk.
    pub fn is_dependency_store(&self, root: &Path, folder: &str) -> bool {
        vendor::is_vendor(folder)
            && self.overrides.iter().chain([&self.user]).all(|patterns| patterns.find(folder, true).is_none())
            && vendor::is_store(root, folder)
    }

    /// The folders around `file` that may be stores of dependencies.
    pub fn vendor_folders(file: &str) -> impl Iterator<Item = &str> {
        path::ancestors(file).filter(|folder| vendor::is_vendor(folder))
    }

    pub(super) fn with_gitignore(&self, inherited: &Folder, folder: &str, text: &[u8]) -> Folder {
        // Git matches the bytes as they are, and in a repository we must agree with it.
        let decoded = decode(text);
        let text = if self.sources.is_git() { text } else { decoded.as_bytes() };
        inherited.with(Patterns::new(
            &path::join(folder, ".gitignore"),
            &path::join(self.sources.prefix(), folder),
            text,
            inherited.case(),
        ))
    }

    /// Why the rules leave `target` out, whether or not it exists.
    pub fn exclusion(&self, root: &Path, target: &str) -> Option<Exclusion> {
        super::walk::exclusion(root, self, target)
    }

    /// Whether the file is left out whatever is on disk, and whatever git tracks or ignores.
    pub fn excludes_by_name(&self, file: &str) -> bool {
        let mut folders = path::ancestors(file).filter(|folder| !folder.is_empty());
        self.admit_name(file, false).is_err() || folders.any(|folder| self.admit_name(folder, true).is_err())
    }

    /// Applies every rule but git's. The flag says that the user's own patterns bring the entry in.
    fn admit_name(&self, entry: &str, is_folder: bool) -> Result<bool, Exclusion> {
        let name = path::file_name(entry);
        if matches!(name, ".git" | ".hg" | ".svn" | ".jj" | OWN_FOLDER)
            || UA_FOLDERS.contains(&name)
            || self.sources.state_dir.as_deref() == Some(entry)
        {
            return Err(Exclusion::ToolFolder);
        }
        let by_user = self.user.find(entry, is_folder);
        let defaults = if is_folder { &self.default_folders } else { &self.default_files };
        let by_project = || {
            self.overrides.iter().rev().chain([defaults]).find_map(|patterns| patterns.find(entry, is_folder))
        };
        if let Some(found) = by_user.or_else(by_project).filter(|found| !found.pattern.is_negative()) {
            return Err(found.into());
        }
        Ok(by_user.is_some())
    }

    /// Judges one entry of `parent`, which has the `tracked` files. A folder gets what it inherits.
    pub(super) fn admit(
        &self,
        parent: &Folder,
        tracked: TrackedFiles,
        entry: &str,
        is_folder: bool,
    ) -> Result<Folder, Exclusion> {
        let is_brought_in = self.admit_name(entry, is_folder)?;
        let is_tracked = || {
            if is_folder {
                !tracked.below(entry).is_empty() || self.tracked.submodules.contains_key(entry)
            } else {
                tracked.contains(entry)
            }
        };
        if is_brought_in || (!is_folder && is_tracked()) {
            return Ok(Folder {
                gitignores: parent.gitignores.clone().filter(|_| is_folder),
                ignored: None,
                ..*parent
            });
        }
        let ignored = parent.ignored.clone().or_else(|| {
            let in_repository = path::join(self.sources.prefix(), entry);
            let mut chain = std::iter::successors(parent.gitignores.as_deref(), |link| link.outer.as_deref());
            let found = chain.find_map(|link| link.patterns.find(&in_repository, is_folder))?;
            (!found.pattern.is_negative()).then(|| Arc::new(found.into()))
        });
        match ignored {
            Some(exclusion) if !is_tracked() => Err(Exclusion::clone(&exclusion)),
            ignored => Ok(Folder { gitignores: parent.gitignores.clone(), ignored, ..*parent }),
        }
    }
}
