//! The daemon: watching, the socket, its lifecycle and faults.

mod agent_setup;
mod bad_files;
mod changes;
mod clients;
mod doctor;
mod drift;
mod environment;
mod faults;
mod fuzz;
mod git_variants;
mod head;
mod lifecycle;
mod long_work;
mod packs;
mod privacy;
mod protocol;
mod publishing;
mod reference;
mod replay;
mod restart;
mod scope;
mod service;
mod settings;
mod skipped_work;
mod stress;
mod supervision;
mod terminal;
mod watching;

use std::os::unix::fs::MetadataExt;

use crate::support::{Daemon, Sandbox, eventually};

/// One import and one call, from `a.py` to `b.py`.
const PAIR: &str = "\
--- a.py
from b import greet

def main():
    greet()
--- b.py
def greet():
    return 1
";
const MAIN: &str = "function:a.py:main";
const GREET: &str = "function:b.py:greet";
const GRAPH_FILE: &str = ".freshgraph/knowledge-graph.json";

fn function(name: &str) -> String {
    format!("def {name}():\n    pass\n")
}

/// Saves a file, and waits for its update without a query, which would prompt one.
#[track_caller]
fn assert_noticed_unasked(sandbox: &Sandbox, daemon: &Daemon, path: &str, content: &str) {
    let (seen, name) = (daemon.log().len(), path.rsplit('/').next().unwrap());
    sandbox.write(path, content);
    eventually("the write is seen", || daemon.log()[seen..].contains(name));
}

/// Changes with every write or replacement of the file.
fn version_of(sandbox: &Sandbox, path: &str) -> (u64, i64, i64) {
    let metadata = sandbox.path(path).metadata().unwrap();
    (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
}

/// A save that no size or modification time gives away.
fn write_in_disguise(sandbox: &Sandbox, path: &str, content: &str) {
    let before = sandbox.path(path).metadata().unwrap();
    assert_eq!(before.len(), content.len() as u64);
    sandbox.write(path, content);
    std::fs::File::open(sandbox.path(path)).unwrap().set_modified(before.modified().unwrap()).unwrap();
}
