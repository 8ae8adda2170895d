//! What a file holds, as far as indexing cares, and the facts that follow from it.

use std::io::{self, Read as _};
use std::path::Path;
use std::sync::Arc;

use crate::extract::{self, Facts, MAX_FILE_BYTES, ParseCache};
use crate::languages::{self, Language};
use crate::link::{ContentKey, Source};
use crate::model::{FileClass, Problem, ProblemKind, is_secrets_file};
use crate::secrets;
use crate::system::files;
use crate::system::stamp::Stamp;

pub enum Content {
    /// Gone, not a regular file, or binary.
    Absent,
    /// It gets a node, but its text is not used.
    Unread(Option<Problem>),
    Text(Vec<u8>),
}

impl Content {
    /// With the stamp of the file that was opened.
    pub fn load(root: &Path, path: &str) -> io::Result<(Self, Stamp)> {
        let (file, size) = match files::open_regular(&root.join(path)) {
            Ok(Some(opened)) => opened,
            Ok(None) => return Ok((Self::Absent, Stamp::UNSURE)),
            Err(error) if files::is_lasting(&error) => {
                let message = format!("{error}; make it readable or exclude it");
                return Ok((
                    Self::Unread(Some(Problem::new(ProblemKind::Unreadable, message))),
                    Stamp::UNSURE,
                ));
            }
            Err(error) => return Err(error),
        };
        let stamp = Stamp::exact(&file.metadata()?);
        // The start tells whether it is binary, which most large files are.
        const START_BYTES: u64 = 128 << 10;
        let mut bytes = Vec::with_capacity(size.min(START_BYTES) as usize + 1);
        (&file).take(START_BYTES).read_to_end(&mut bytes)?;
        if size <= MAX_FILE_BYTES && bytes.len() as u64 == START_BYTES && !extract::is_binary(&bytes) {
            bytes.reserve_exact(size.saturating_sub(START_BYTES) as usize + 1);
            file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        }
        Ok((Self::of(bytes, size), stamp))
    }

    fn of(bytes: Vec<u8>, size: u64) -> Self {
        if extract::is_binary(&bytes) {
            Self::Absent
        } else if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
            let message =
                format!("larger than {} MiB, so not read; split or exclude it", MAX_FILE_BYTES >> 20);
            Self::Unread(Some(Problem::new(ProblemKind::TooLarge, message)))
        } else if secrets::is_key_file(&bytes) {
            Self::Unread(None)
        } else {
            Self::Text(bytes)
        }
    }

    pub fn key(&self, language: Option<&Language>) -> Option<ContentKey> {
        match self {
            Self::Absent => None,
            Self::Unread(problem) => Some(ContentKey::new(
                problem.as_ref().map_or("", |problem| &problem.message).as_bytes(),
                "unread",
            )),
            Self::Text(bytes) => Some(ContentKey::new(bytes, language.map_or("", |language| language.name))),
        }
    }

    pub fn facts(self, language: Option<&Language>, cache: &mut ParseCache) -> Facts {
        match self {
            Self::Text(bytes) => languages::read(&bytes, language, cache),
            Self::Unread(problem) => Facts::unread(problem.as_ref()),
            Self::Absent => Facts::unread(None),
        }
    }
}

/// The version of `path` that these bytes would be. `None` if they are binary.
pub fn read_source(path: &str, bytes: &[u8]) -> Option<Arc<Source>> {
    let content = if is_secrets_file(path) { Content::Unread(None) } else { Content::of(bytes.to_vec(), 0) };
    let language = languages::for_file(path, &FileClass::of(path));
    Some(languages::source(
        path.into(),
        content.key(language)?,
        content.facts(language, &mut ParseCache::default()),
    ))
}
