//! Hashes the sources twice: all of them, so that a daemon of any other build is recognised, and
//! those that a stored graph depends on, so that other changes keep the store.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The parts of `src/` that only read the graph. Any other part, a new one too, seals the store.
const READERS: [&str; 10] =
    ["cli", "daemon", "mcp", "notation.rs", "params", "query", "render", "search", "ua", "ui"];

fn hash_tree(path: &Path, skipped: &[&str], hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut names =
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    for name in names.iter().filter(|name| !skipped.iter().any(|skipped| name == skipped)) {
        hash_tree(&path.join(name), &[], hasher)?;
    }
    Ok(())
}

fn main() -> io::Result<()> {
    // The store holds values as they lie in memory, and keys that the standard library has hashed.
    let compiler = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg("-V").output()?.stdout;
    for (variable, skipped) in [("FRESHGRAPH_SOURCES", &[][..]), ("FRESHGRAPH_STORE_SOURCES", &READERS)] {
        let mut hasher = DefaultHasher::new();
        (&compiler, env::var_os("TARGET")).hash(&mut hasher);
        for input in ["src", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={input}");
            hash_tree(Path::new(input), skipped, &mut hasher)?;
        }
        println!("cargo::rustc-env={variable}={:016x}", hasher.finish());
    }
    Ok(())
}
