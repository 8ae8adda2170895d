//! Fingerprints are part of the annotation format: a change to one outdates users' summaries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use freshgraph::extract::{Facts, ParseCache, extract};
use freshgraph::languages;
use freshgraph::model::{FileClass, SymbolKey};

use crate::support::Fixture;

/// A line for each node: its file's path and hash, its name, and each version of its fingerprint.
const PINNED: &str = include_str!("fingerprints.tsv");

fn lines_of(file: &str, facts: &Facts) -> BTreeSet<String> {
    let name = |symbol: &freshgraph::extract::Symbol| {
        (symbol.key, format!("{}:{}", symbol.node_type.name(), facts.text(symbol.qualified_name)))
    };
    let mut lines = BTreeSet::new();
    for (key, name) in facts.symbols().iter().map(name).chain([(SymbolKey::FILE, "file".to_owned())]) {
        let mut line = format!("{file}\t{name}\t");
        for hash in facts.fingerprints(key) {
            write!(line, "{hash:016x}").unwrap();
        }
        lines.insert(line);
    }
    lines
}

/// A fixture's file that has been edited since is passed over, and new nodes are welcome.
#[test]
fn no_fingerprint_of_a_pinned_node_changes() {
    let fixtures = Fixture::all().into_iter().map(|(_, text)| text).chain([super::LANGUAGES.to_owned()]);
    let mut found = BTreeMap::new();
    for (path, text) in fixtures.flat_map(|text| Fixture::parse(&text).files) {
        if let Some(language) = languages::for_file(&path, &FileClass::of(&path)) {
            let facts = extract(text.as_bytes(), Some(language.extract), &mut ParseCache::default());
            let file = format!("{path} {:08x}", facts.file().source_hash >> 32);
            found.insert(file.clone(), lines_of(&file, &facts));
        }
    }
    let checked: Vec<_> =
        PINNED.lines().filter_map(|line| Some((line, found.get(line.split('\t').next()?)?))).collect();
    let changed: Vec<_> =
        checked.iter().filter(|(line, now)| !now.contains(*line)).map(|(line, _)| line).collect();
    assert!(
        changed.is_empty(),
        "define new kinds with `Builder::define_as_text`; these changed: {changed:#?}"
    );
    assert!(
        checked.len() * 2 > PINNED.lines().count(),
        "most pinned files were edited; add to fixtures in new files"
    );
}
