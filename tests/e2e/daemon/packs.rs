//! The store's pack, which holds most of the graph and is read in place.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{GREET, MAIN, PAIR, function};
use crate::support::{Sandbox, eventually, setting, text};

const STORE: &str = ".git/freshgraph/store";

fn packs_in(store: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(store).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("pack-")).collect()
}

#[track_caller]
fn pack(sandbox: &Sandbox) -> PathBuf {
    let [only] = packs_in(&sandbox.path(STORE)).try_into().unwrap();
    only
}

/// Enough to be worth a new pack.
fn many_callers_of_greet(prefix: &str) -> String {
    let functions = (0..500).map(|number| format!("def {prefix}{number}():\n    greet()\n"));
    std::iter::once("from b import greet\n".to_owned()).chain(functions).collect()
}

#[test]
fn small_changes_are_laid_over_the_pack_though_a_new_file_takes_a_removed_ones_id() {
    let sandbox = Sandbox::repository(PAIR);
    sandbox.run(&["index"]).ok();
    let first = pack(&sandbox);
    sandbox.remove("a.py");
    sandbox.run(&["index"]).ok();
    sandbox.write("c.py", "from b import greet\n\ndef other():\n    greet()\n");
    sandbox.run(&["index"]).ok();
    sandbox.write("a.py", function("again"));
    sandbox.run(&["index"]).ok();
    assert_eq!(pack(&sandbox), first);
    let mut daemon = sandbox.watch();
    assert_eq!(daemon.work(), [0, 0, 0]);
    assert_eq!(daemon.sources("calls", GREET), ["function:c.py:other"]);
    assert!(daemon.has("function:a.py:again") && !daemon.has(MAIN));
    sandbox.assert_equals_cold();
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_moves_into_each_new_pack_and_lets_go_of_the_old_one() {
    let sandbox = Sandbox::repository(PAIR);
    let mut daemon = sandbox.watch();
    let maps = format!("/proc/{}/maps", daemon.child.id());
    for round in 0..3 {
        let earlier = packs_in(&sandbox.path(STORE));
        sandbox.write("many.py", many_callers_of_greet(&format!("round{round}_")));
        sandbox.run(&["index"]).ok();
        let new = pack(&sandbox);
        assert!(!earlier.contains(&new));
        sandbox.write("c.py", function(&format!("later{round}")));
        eventually("the new pack alone is mapped", || {
            let maps = fs::read_to_string(&maps).unwrap();
            let mut mapped = maps.lines().filter(|line| line.contains("/pack-")).peekable();
            mapped.peek().is_some() && mapped.all(|line| line.ends_with(new.to_str().unwrap()))
        });
        assert_eq!(daemon.sources("calls", GREET).len(), 501);
        assert_eq!(daemon.call("verify", json!({}))["equal"], true);
    }
    sandbox.run(&["stop"]).ok();
    assert_eq!(sandbox.watch().work(), [0, 0, 0]);
}

#[test]
fn a_damaged_or_missing_pack_is_rebuilt() {
    let sandbox = Sandbox::repository(PAIR);
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..setting("ROUNDS", 9) {
        sandbox.run(&["index"]).ok();
        let file = pack(&sandbox);
        let mut bytes = fs::read(&file).unwrap();
        let at = rng.usize(..bytes.len());
        match round % 3 {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << rng.u8(..8),
            _ => bytes.clear(),
        }
        if bytes.is_empty() {
            fs::remove_file(&file).unwrap()
        } else {
            fs::write(&file, bytes).unwrap()
        }
        assert_eq!(sandbox.json(&["index"])["lastUpdate"]["parsed"], 2);
        sandbox.assert_equals_cold();
    }
}

#[test]
fn a_copied_project_keeps_its_store_and_a_worktree_shares_the_pack() {
    let sandbox = Sandbox::repository(PAIR);
    sandbox.run(&["index"]).ok();
    assert!(sandbox.program("cp").args(["-r", ".", "../copy"]).status().unwrap().success());
    sandbox.git(&["worktree", "add", "--detach", "../second"]);
    for folder in ["../copy", "../copy", "../second"] {
        let status = sandbox.json(&["-C", folder, "index"]);
        assert_eq!((&status["lastUpdate"]["parsed"], &status["counts"]["files"]), (&json!(0), &json!(2)));
    }
    assert_eq!(pack(&sandbox).metadata().unwrap().nlink(), 2);
}

#[test]
fn a_daemon_whose_pack_is_written_over_refuses_to_answer_and_ends_in_failure() {
    let sandbox = Sandbox::repository(PAIR);
    sandbox.run(&["index"]).ok();
    let mut daemon = sandbox.watch();
    sandbox.run(&["index"]).ok();
    fs::write(pack(&sandbox), "").unwrap();
    if let Some(refusal) = daemon.try_call("node", json!({"id": MAIN})) {
        assert!(!text(&refusal["error"]["message"]).is_empty(), "{refusal}");
    }
    assert_eq!(daemon.exit_status().code(), Some(2));
    assert!(daemon.log().contains("written over the store"), "{}", daemon.log());
    sandbox.assert_equals_cold();
}
