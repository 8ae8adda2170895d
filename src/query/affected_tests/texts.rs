//! The text of the few files in which the facts leave a line's meaning open.

use std::rc::Rc;

use super::search::Search;
use crate::model::FileId;
use crate::query::source_text::source_text;

pub struct FileText {
    pub whole: String,
    line_starts: Vec<usize>,
}

impl FileText {
    /// Empty if there is no such line.
    pub fn line(&self, line: u32) -> &str {
        let start = self.line_starts.get((line as usize).saturating_sub(1));
        start.and_then(|&start| self.whole[start..].lines().next()).unwrap_or_default()
    }
}

impl Search<'_> {
    /// Each file is read once. It is empty if it no longer holds what was indexed.
    pub fn text(&mut self, file: FileId) -> Rc<FileText> {
        let (graph, root) = (self.graph, self.root);
        Rc::clone(self.texts.entry(file).or_insert_with(|| {
            let whole = source_text(root, &graph.entry(file).source).unwrap_or_default();
            let ends = memchr::memchr_iter(b'\n', whole.as_bytes());
            let line_starts = std::iter::once(0).chain(ends.map(|end| end + 1)).collect();
            Rc::new(FileText { whole, line_starts })
        }))
    }
}
