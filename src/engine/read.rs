//! Reads suspect files and gets their facts, parsing only content that was not seen before.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use crate::extract::ParseCache;
use crate::graph::{Change, Snapshot};
use crate::index::Content;
use crate::languages::{self, Language};
use crate::link::ContentKey;
use crate::model::{FileClass, is_secrets_file};
use crate::scan::Scanner;
use crate::store::{Commit, Store};
use crate::system::fault;
use crate::system::progress::Progress;
use crate::system::stamp::Stamp;

/// An update of up to this many files is someone editing, and their trees are worth keeping.
const EDITING_FILES: usize = 4;
/// A tree weighs about 27 times its text. The latest is kept up to the larger size.
const RECENT_TEXT_BYTES: usize = 64 << 10;
const LATEST_TEXT_BYTES: usize = 2 << 20;
/// Long updates save their facts as they go, so that a stop loses little.
const FIRST_CHECKPOINT: Duration = Duration::from_secs(8);
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);

struct Suspect {
    content: Content,
    language: Option<&'static Language>,
    key: Option<ContentKey>,
}

impl Suspect {
    /// `None` if the graph already has the file as it is.
    fn load(root: &Path, scanner: &Scanner, graph: &Snapshot, path: &Arc<str>) -> Result<Option<Self>> {
        let content = match scanner.files().get(path) {
            None => Content::Absent,
            Some(_) if is_secrets_file(path) => Content::Unread(None),
            Some(&scanned) => {
                fault::pause_at(path);
                assert!(!fault::is_injected("read-panic"), "injected fault");
                let (content, opened) =
                    Content::load(root, path).with_context(|| format!("cannot read {path}"))?;
                if scanned != Stamp::UNSURE && scanned != opened {
                    scanner.doubt(path);
                }
                content
            }
        };
        let language = languages::for_file(path, &FileClass::of(path));
        let key = content.key(language);
        Ok((key != graph.at_path(path).map(|entry| entry.source.content)).then_some(Self {
            content,
            language,
            key,
        }))
    }
}

pub struct Read {
    pub changes: Vec<Change>,
    pub parsed: usize,
}

#[derive(Default)]
pub struct Reader {
    /// The syntax trees of the files edited last, oldest first.
    recent: Mutex<Vec<(Arc<str>, ParseCache)>>,
}

impl Reader {
    pub fn read(
        &self,
        root: &Path,
        scanner: &Scanner,
        graph: &Snapshot,
        store: Option<&Store>,
        progress: &Progress,
        is_daemon: bool,
    ) -> Result<Read> {
        let suspects: Vec<_> = scanner.suspects.iter().collect();
        let is_editing = is_daemon && suspects.len() <= EDITING_FILES;
        let unsaved = Mutex::new((Vec::new(), Instant::now() + FIRST_CHECKPOINT));
        let save = |cached_facts| {
            if let Some(store) = store {
                store.commit(Commit { cached_facts, ..Commit::default() });
            }
        };
        let read_one = |&path: &&Arc<str>| -> Result<Option<(Change, bool)>> {
            let Some(Suspect { content, language, key }) = Suspect::load(root, scanner, graph, path)? else {
                return Ok(None);
            };
            let Some(key) = key else { return Ok(Some(((path.clone(), None), false))) };
            let needs_parser = language.is_some() && matches!(content, Content::Text(_));
            let known = needs_parser
                .then(|| graph.facts_of(key).cloned().or_else(|| store?.cached_facts(key)))
                .flatten();
            let is_parsed = needs_parser && known.is_none();
            let facts = known.unwrap_or_else(|| match is_editing {
                true => self.with_recent_tree(path, |cache| content.facts(language, cache)),
                false => content.facts(language, &mut ParseCache::default()),
            });
            if is_parsed {
                let (facts_so_far, due) = &mut *unsaved.lock();
                facts_so_far.push((key, facts.clone()));
                if Instant::now() >= *due {
                    *due = Instant::now() + CHECKPOINT_INTERVAL;
                    save(std::mem::take(facts_so_far));
                }
            }
            Ok(Some(((path.clone(), Some(languages::source(path.clone(), key, facts))), is_parsed)))
        };
        let outcomes = progress
            .map(&suspects, EDITING_FILES, read_one)
            .inspect_err(|_| save(std::mem::take(&mut unsaved.lock().0)))?;
        let changed = outcomes.into_iter().filter_map(Result::transpose).collect::<Result<Vec<_>>>()?;
        Ok(Read {
            parsed: changed.iter().filter(|(_, is_parsed)| *is_parsed).count(),
            changes: changed.into_iter().map(|(change, _)| change).collect(),
        })
    }

    /// The suspects that turn out to be as the graph has them.
    pub fn unchanged(
        &self,
        root: &Path,
        scanner: &Scanner,
        graph: &Snapshot,
        progress: &Progress,
    ) -> Result<Vec<Arc<str>>> {
        let suspects: Vec<_> = scanner.suspects.iter().collect();
        let check = |&path: &&Arc<str>| {
            Ok(Suspect::load(root, scanner, graph, path)?.is_none().then(|| path.clone()))
        };
        progress.map(&suspects, EDITING_FILES, check)?.into_iter().filter_map(Result::transpose).collect()
    }

    /// Drops the kept syntax trees, and says whether there were any.
    pub fn forget_trees(&mut self) -> bool {
        !std::mem::take(self.recent.get_mut()).is_empty()
    }

    fn with_recent_tree<T>(&self, path: &Arc<str>, parse: impl FnOnce(&mut ParseCache) -> T) -> T {
        let mut recent = self.recent.lock();
        let mut cache = recent
            .extract_if(.., |(other, _)| other == path)
            .next()
            .map_or_else(ParseCache::keeping_trees, |(_, cache)| cache);
        let parsed = parse(&mut cache);
        if (1..=LATEST_TEXT_BYTES).contains(&cache.held_bytes()) {
            recent.push((path.clone(), cache));
        }
        while recent.len() > 1
            && recent.iter().map(|(_, cache)| cache.held_bytes()).sum::<usize>() > RECENT_TEXT_BYTES
        {
            recent.remove(0);
        }
        parsed
    }
}
