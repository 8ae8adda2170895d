//! Files whose code another language's extractor reads, once it is set apart from the rest.
//!
//! The code keeps the lines that it has in the file, so that every answer names those.

use std::borrow::Cow;

use super::python::notebook;
use super::{Language, code};
use crate::extract::{Facts, ParseCache, decode, extract};
use crate::model::Problem;

type Unwrap = fn(&str) -> Result<String, Problem>;

static EMBEDDED: [(&Language, Unwrap); 3] = [
    (&notebook::LANGUAGE, notebook::python_code),
    (&code::cuda::LANGUAGE, |text| Ok(code::cuda::as_cpp(text))),
    (&code::razor::LANGUAGE, |text| Ok(code::razor::as_csharp(text))),
];

/// The facts of a file's bytes, as `language` reads them.
pub fn read(bytes: &[u8], language: Option<&Language>, cache: &mut ParseCache) -> Facts {
    let extractor = language.map(|language| language.extract);
    let embedded =
        EMBEDDED.iter().find(|(embedded, _)| language.is_some_and(|own| own.name == embedded.name));
    let Some((_, unwrap)) = embedded else { return extract(bytes, extractor, cache) };
    let whole = extract(bytes, None, cache);
    match unwrap(&decode(bytes)) {
        Ok(code) => extract(code.as_bytes(), extractor, cache).as_part_of(&whole),
        Err(problem) => whole.with_problem(&problem),
    }
}

/// What may be shown or sent of a file's text, with the lines that its facts name.
pub fn visible_text<'t>(file: &str, text: Cow<'t, str>) -> Cow<'t, str> {
    if notebook::is_notebook(file) { notebook::cells(&text).into() } else { text }
}
