//! The MCP server's life, and what only it offers.

use rustix::process::Signal;
use serde_json::json;

use super::{Agent, Faces, SHOP};
use crate::support::{Sandbox, eventually, items, text};

#[test]
fn the_tools_are_few_and_their_schemas_small() {
    let project = Sandbox::repository(SHOP);
    let _daemon = project.watch();
    let mut agent = Agent::start(&project);
    assert_eq!(agent.greeting["serverInfo"]["name"], "freshgraph");
    let listed = agent.request("tools/list", json!({}));
    let names: Vec<_> = items(&listed["result"]["tools"]).iter().map(|tool| text(&tool["name"])).collect();
    assert_eq!(
        names,
        ["explore", "find", "show", "relations", "impact", "changes", "freshness", "outdated", "annotate"]
    );
    let tool = items(&listed["result"]["tools"]).iter().find(|tool| tool["name"] == "relations");
    let schema = &tool.unwrap()["inputSchema"];
    let properties: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    assert_eq!(properties, ["depth", "limit", "relation", "root", "target", "to"]);
    assert_eq!(schema["required"], json!(["relation"]));
    assert_eq!(schema["properties"]["limit"]["type"], "integer");
    assert_eq!(
        schema["properties"]["relation"]["enum"],
        json!(["refs", "callers", "callees", "imports", "importers", "path", "routes"])
    );
    let bytes = listed.to_string().len() + text(&agent.greeting["instructions"]).len();
    assert!(bytes < 8000, "{bytes} bytes");
}

#[test]
fn it_starts_a_daemon_that_outlives_it_and_sees_each_edit() {
    let project = Sandbox::repository(SHOP);
    let mut agent = Agent::start(&project);
    for round in 0..50 {
        project.append("shop/store.py", &format!("def new{round}(): parse(1)\n"));
        let callers = agent.text("relations", json!({"target": "parse", "relation": "callers", "limit": 0}));
        assert!(callers.ends_with(&format!("new{round}")), "{callers}");
    }
    drop(agent.server.stdin.take());
    eventually("the server exits", || agent.server.try_wait().unwrap().is_some());
    assert!(agent.server.wait().unwrap().success());
    assert!(project.json(&["status"])["pid"].is_u64());
}

#[test]
fn it_carries_on_when_the_daemon_is_killed_or_stopped() {
    let mut faces = Faces::of(SHOP);
    let first = faces.agent.text("find", json!({"query": "parse"}));
    faces.daemon.signal(Signal::KILL);
    faces.daemon.exit_status();
    assert_eq!(faces.agent.text("find", json!({"query": "parse"})), first);
    faces.project.run(&["stop"]).ok();
    faces.project.append("shop/cart.py", "def meanwhile(): pass\n");
    assert!(faces.agent.text("find", json!({"query": "meanwhile"})).starts_with("shop/cart.py:12"));
}

#[test]
fn it_greets_at_once_and_reports_progress_while_the_index_is_not_ready() {
    let project = Sandbox::repository(SHOP);
    project.run(&["index"]).ok();
    // A daemon cannot index while another process holds the store.
    let store = std::fs::File::create(project.path(".git/freshgraph/store.lock")).unwrap();
    store.lock().unwrap();
    let mut agent = Agent::start(&project);
    assert!(agent.text("freshness", json!({"sync": false})).starts_with("indexing"));
    let call = json!({"name": "find", "arguments": {"query": "parse"}, "_meta": {"progressToken": "t"}});
    agent.send("tools/call", call);
    let [first, second] = [agent.receive(), agent.receive()];
    assert!(
        first["method"] == "notifications/progress" && first["params"]["progressToken"] == "t",
        "{first}"
    );
    assert!(second["params"]["progress"].as_f64() > first["params"]["progress"].as_f64(), "{second}");
    drop(store);
    let reply = std::iter::repeat_with(|| agent.receive()).find(|message| !message["id"].is_null()).unwrap();
    assert!(text(&reply["result"]["content"][0]["text"]).starts_with("shop/store.py:9"), "{reply}");
}

#[test]
fn freshness_is_the_status_command() {
    let mut faces = Faces::of(SHOP);
    assert!(faces.agent.text("freshness", json!({})).starts_with("fresh: 5 files"));
    assert_eq!(
        faces.agent.text("freshness", json!({"paths": ["shop/cart.py", "gone.py"]})) + "\n",
        faces.project.run(&["status", "shop/cart.py", "gone.py"]).stdout
    );
}

#[test]
fn paths_lead_from_the_working_folder() {
    let project = Sandbox::repository(SHOP);
    let mut agent = Agent::of(&mut project.command(&["-C", "shop", "mcp"]));
    for path in ["cart.py", "shop/cart.py"] {
        assert_eq!(agent.text("freshness", json!({"paths": [path]})), "fresh     shop/cart.py");
    }
    assert!(agent.text("outdated", json!({"paths": ["store.py"]})).contains("def parse(text):"));
}

#[test]
fn a_wrong_call_is_told_its_cause() {
    let Faces { agent, .. } = &mut Faces::of(SHOP);
    assert!(agent.complaint("find", json!({})).contains("missing field `query`"));
    assert!(
        agent
            .complaint("relations", json!({"target": "load", "relation": "shutdown"}))
            .contains("one of `refs`, `callers`,")
    );
    assert!(agent.complaint("impact", json!({"since": "nowhere"})).contains("cannot compare with `nowhere`"));
    assert_eq!(agent.request("tools/call", json!({"name": "shutdown"}))["error"]["code"], -32602);
    assert!(agent.text("find", json!({"query": "load", "cwd": null, "limit": null})).contains("load(path)"));
}

#[test]
fn outside_a_project_each_tool_says_so() {
    let project = Sandbox::plain("");
    let mut agent = Agent::of(project.command(&["mcp"]).current_dir(project.outside("home")));
    assert!(agent.complaint("find", json!({"query": "x"})).contains("is a home folder"));
}

#[test]
fn an_agent_writes_summaries_that_hold_until_the_code_changes() {
    let Faces { agent, project, .. } = &mut Faces::of(SHOP);
    let batch = agent.text("outdated", json!({"paths": ["shop/store.py", ".env"]}));
    assert!(batch.contains("def parse(text):") && !batch.contains("hunter2"), "{batch}");
    let ticket = batch.lines().next().unwrap().strip_prefix("ticket: ").unwrap();
    let nodes = json!([{"id": "function:shop/store.py:parse", "summary": "Decodes a inventory."}]);
    assert!(agent.complaint("annotate", json!({"ticket": "x", "nodes": nodes})).contains("no ticket"));
    assert_eq!(
        agent.text("annotate", json!({"ticket": ticket, "nodes": nodes})),
        "annotated 1 node and 0 edges"
    );
    assert!(
        agent.text("show", json!({"target": "parse"})).contains("summary (current): Decodes a inventory.")
    );
    project.write("shop/store.py", project.read("shop/store.py").replace("return text", "return 1"));
    assert_eq!(
        agent.text("find", json!({"query": "inventory"})),
        "shop/store.py:9  function parse(text)  # (outdated) Decodes a inventory."
    );
}

#[test]
fn outdated_stays_under_the_size_that_agents_cut() {
    let body: String = (0..2000).map(|n| format!("    value = \"{n}\"\n")).collect();
    let Faces { agent, .. } = &mut Faces::of(&format!("--- long.py\ndef long():\n{body}"));
    let batch = agent.text("outdated", json!({"paths": []}));
    assert!(json!(batch).to_string().len() < 10_000 && batch.contains(r#""continues":true"#), "{batch}");
    let ticket = batch.lines().next().unwrap().strip_prefix("ticket: ").unwrap();
    let nodes = json!([{"id": "function:long.py:long", "summary": "Its start."}]);
    assert!(agent.text("annotate", json!({"ticket": ticket, "nodes": nodes})).contains("kept 1 draft"));
    assert!(!agent.text("show", json!({"target": "long.py:1"})).contains("Its start."));
}

#[test]
fn few_tools_reach_the_other_commands() {
    let Faces { agent, project, .. } = &mut Faces::of(SHOP);
    project.append("shop/cart.py", "def added(): pass\n");
    let calls: [(_, _, &[&str]); 6] = [
        ("explore", json!({"query": "read the records"}), &["explore", "read the records"]),
        ("explore", json!({}), &["explore"]),
        ("relations", json!({"relation": "refs", "target": "load"}), &["refs", "load"]),
        (
            "relations",
            json!({"relation": "path", "target": "checkout", "to": "parse"}),
            &["path", "checkout", "parse"],
        ),
        ("changes", json!({"report": "diff"}), &["diff"]),
        ("changes", json!({"report": "diff", "since": "main"}), &["diff", "main"]),
    ];
    for (tool, arguments, command) in calls {
        assert_eq!(agent.text(tool, arguments) + "\n", project.run(command).ok());
    }
    assert!(agent.complaint("relations", json!({"relation": "refs"})).contains("missing field `target`"));
}

#[test]
fn a_default_answer_is_short_and_says_what_it_leaves_out() {
    let function =
        |n| format!("def function_{n}({}):\n    \"\"\"Does it.\"\"\"\n", "argument_name, ".repeat(5));
    let Faces { agent, .. } =
        &mut Faces::of(&format!("--- wide.py\n{}", (0..300).map(function).collect::<String>()));
    let outline = agent.text("show", json!({"target": "wide.py"}));
    assert!(
        outline.len() < 10_000 && outline.contains("defines (300)") && outline.contains(" more"),
        "{outline}"
    );
    assert!(agent.text("show", json!({"target": "wide.py", "limit": 0})).contains("function_299"));
}

#[test]
fn a_long_impact_is_cut_and_keeps_its_count() {
    let caller = |n| format!("def {}_{n}(): core()\n", "long_name".repeat(30));
    let callers: String = (0..80).map(caller).collect();
    let Faces { agent, .. } = &mut Faces::of(&format!("--- wide.py\ndef core(): pass\n{callers}"));
    let impact = agent.text("impact", json!({"targets": ["core"]}));
    let left_out = format!("… {} more", 80 - impact.matches("calls core").count());
    assert!(
        impact.len() < 10_000 && impact.contains("affected (80)") && impact.contains(&left_out),
        "{impact}"
    );
}

#[test]
fn show_gives_the_lines_that_were_asked_for() {
    let body: String = (3..=900).map(|line| format!("    step({line})\n")).collect();
    let Faces { agent, .. } = &mut Faces::of(&format!("--- long.py\nimport os\ndef long():\n{body}"));
    let mut shown = |target| agent.text("show", json!({"target": target}));
    let around = shown("long.py:700");
    assert!(around.contains("\n700      step(700)") && !around.contains("step(3)"), "{around}");
    assert!(shown("long.py:900").contains("step(701)") && shown("long.py:1").contains("import os"));
    let range = shown("long.py:450-452");
    assert!(range.ends_with("450      step(450)\n451      step(451)\n452      step(452)"), "{range}");
    assert_eq!(range.matches("step(").count(), 3);
}

#[test]
fn a_call_is_answered_for_the_worktree_that_it_names() {
    let Faces { agent, project, .. } = &mut Faces::of(SHOP);
    assert!(!agent.text("find", json!({"query": "parse"})).contains("worktree"));
    let (beside, inside) = (project.outside("beside"), project.path(".agents/inside"));
    for (worktree, name) in [(&beside, "only_beside"), (&inside, "only_inside")] {
        project.git(&["worktree", "add", "-q", worktree.to_str().unwrap()]);
        let file = worktree.join("shop/cart.py");
        std::fs::write(&file, format!("def {name}(): pass\n")).unwrap();
        let found = agent.text("find", json!({"query": name, "root": worktree}));
        assert_eq!(found, format!("{}:1  function {name}()", file.canonicalize().unwrap().display()));
        assert!(agent.text("show", json!({"target": format!("{}:1", file.display())})).contains(name));
        assert!(agent.text("find", json!({"query": name})).ends_with("give `root`)"));
    }
    let mixed = json!({"targets": [beside.join("shop/cart.py"), project.path("shop/cart.py")]});
    assert!(agent.complaint("impact", mixed).contains("one project at a time"));
    assert!(
        agent
            .complaint("find", json!({"query": "x", "root": project.outside("none")}))
            .contains("cannot open")
    );
    for worktree in [beside, inside] {
        project.run(&["-C", worktree.to_str().unwrap(), "stop"]).ok();
    }
}
