//! Files other than code, and the views that describe a whole project.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use freshgraph::model::record::Record;

use crate::support::{Fixture, Sandbox, edges, items, node_ids, text};

/// Each problem's kind, by path.
fn problems(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let status = sandbox.json(&["status"]);
    let entry = |problem: &Value| (text(&problem["path"]).to_owned(), text(&problem["kind"]).to_owned());
    items(&status["problems"]).iter().map(entry).collect()
}

fn nested(start: &str, open: &str, close: &str, depth: usize) -> String {
    [start, &open.repeat(depth), &close.repeat(depth), "\n"].concat()
}

/// Each list holds nine aliases of the one before.
fn multiplying_aliases(levels: usize) -> String {
    let level = |level| format!("x{level}: &x{level} [{}]\n", format!("*x{}, ", level - 1).repeat(9));
    format!("x0: &x0 [a]\n{}services: {{web: {{}}}}\n", (1..levels).map(level).collect::<String>())
}

#[test]
fn a_file_past_a_limit_is_listed_and_costs_no_other_file() {
    let alias_chain: String =
        (1..200).map(|level| format!("x{level}: &x{level} [*x{}]\n", level - 1)).collect();
    let cases = [
        ("deep.json", nested("{\"openapi\":", "[", "]", 20_000), "too-deep"),
        ("flow.yaml", nested("openapi: ", "[", "]", 20_000), "too-deep"),
        ("block.yaml", nested("openapi:\n", "- ", "", 20_000), "too-deep"),
        ("compose.yaml", multiplying_aliases(30), "too-complex"),
        ("chain/compose.yaml", format!("x0: &x0 [a]\n{alias_chain}"), "too-deep"),
        ("pom.xml", nested("", "<a>", "</a>", 1000), "too-deep"),
        ("huge/pom.xml", nested("", "<a>", "</a>", 500_000), "too-complex"),
        ("pyproject.toml", nested("a = ", "[", "]", 20_000), "syntax-error"),
        ("keys/pyproject.toml", nested("", "a.", "", 20_000).replace('\n', "a = 1"), "syntax-error"),
        ("dump.sql", "INSERT INTO t VALUES (1, 'x');\n".repeat(170_000), "too-large"),
        ("deep.tf", nested("a = ", "[", "]", 20_000), "too-deep"),
        ("deep.proto", nested("", "message A {", "}", 200), "too-deep"),
        ("deep.graphql", nested("query Q ", "{ a ", "}", 20_000), "too-deep"),
        ("deep.prisma", nested("generator g {\na = ", "[", "]", 20_000) + "}", "too-deep"),
        ("Gemfile", nested("", "[", "]", 20_000), "too-deep"),
    ];
    let sandbox = Sandbox::plain("--- README.md\nSee [the app](app.py).\n--- app.py\n");
    cases.iter().for_each(|(path, content, _)| sandbox.write(path, content));
    let expected: BTreeMap<_, _> =
        cases.iter().map(|(path, _, kind)| (path.to_string(), kind.to_string())).collect();
    assert_eq!(problems(&sandbox), expected);
    assert!(edges(&sandbox.export()).contains("document:README.md documents file:app.py"));
}

#[test]
fn what_is_deep_or_large_within_the_limits_is_read() {
    let sandbox = Sandbox::plain("--- app.py\n");
    sandbox.write("compose.yaml", multiplying_aliases(6));
    sandbox.write("deep.json", format!("{}\"app.py\"{}", "[".repeat(100), "]".repeat(100)));
    sandbox.write("quotes.md", nested("", "> ", "", 20_000) + "\n`app.py`\n");
    sandbox.write("deep.sql", nested("CREATE VIEW v AS SELECT ", "(", ")", 20_000));
    sandbox
        .write("Makefile", nested("all:\nA = ", "$(", ")", 5000) + &nested("", "ifdef A\n", "endif\n", 5000));
    let graph = sandbox.export();
    let sources: BTreeSet<_> =
        edges(&graph).into_iter().filter(|edge| edge.ends_with(" file:app.py")).collect();
    assert_eq!(sources.len(), 2, "{sources:?}");
    for id in ["service:compose.yaml:web", "table:deep.sql:v", "step:Makefile:all"] {
        assert!(node_ids(&graph).contains(id), "{id}");
    }
    assert_eq!(problems(&sandbox), BTreeMap::new());
}

const PASSWORDS: &str = r#"
--- .env
PASSWORD=hunter2
--- prod.tfvars.json
{"main": "hunter2.py"}
--- app.json
{"main": "app.py", "db": "postgres://me:hunter2@db/app.py", "password": "hunter2.py", "name": "hunter2", "env": {"A": "hunter2.py"}}
--- broken.json
{"main": "app.py", "password": "hunter2" hunter2 hunter2}
--- broken.yaml
main: app.py
password: *hunter2
--- broken.toml
main = "app.py"
password = hunter2
--- app.ini
# password = hunter2
main = app.py
api_token = hunter2.py
pw = hunter2.rs
seed = hunter2/hunter2.go
--- release.sh
#!/bin/sh
# curl -u me:hunter2 example.com

# export API_KEY=hunter2
ship() { :; }
# Signs the build
# phrase="hunter2"
sign() { :; }
# Run as TOKEN=hunter2 ./release.sh --pin=hunter2 against https://me:hunter2@example.com
upload() { :; }
--- release.bat
rem set "PIN=hunter2"
--- release.ps1
# $env:Pin = 'hunter2'
function Ship {}
--- Login.java
// String pin = "hunter2";
class Login {
  // Logs in
  // private static final String PIN = "hunter2";
  void open() {}
}
--- login.ts
// const pin = "hunter2";
export function open() {}
--- compose.yaml
# hunter2
services:
  web:
    image: me:hunter2@registry/web
    build: https://hunter2@example.com/web.git
    command: serve --password hunter2
    environment: [PASSWORD=hunter2]
--- Dockerfile
FROM python
ENV PASSWORD=hunter2
ADD https://me:hunter2@example.com/a.py /
CMD ["python", "app.py", "hunter2.py"]
--- k8s/web.yaml
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {a: hunter2}, annotations: {b: hunter2}}
spec: {containers: [{env: [{name: A, value: hunter2}], args: [hunter2]}]}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {secretName: hunter2}
--- .github/workflows/ci.yml
jobs:
  test:
    env: {A: hunter2}
    steps:
      - run: A=hunter2 ./app.py --token hunter2 && make ship A="x hunter2"
      - run: curl -u 'me:x;./hunter2' && make ship -j hunter2=1
--- Makefile
PASSWORD = hunter2
ship: PASSWORD = hunter2
ship:
	mysql -phunter2
--- main.tf
variable "password" { default = "hunter2" }
module "db" { source = "git::https://hunter2@example.com/db" }
--- seed.sql
CREATE USER me PASSWORD 'hunter2';
CREATE TABLE t (a text DEFAULT 'hunter2');
INSERT INTO t VALUES ('hunter2');
--- schema.prisma
datasource db {
  url = "postgres://me:hunter2@db"
}
--- openapi.yaml
openapi: 3.0.0
paths: {/a: {get: {parameters: [{example: hunter2}, {$ref: "https://hunter2@example.com/a.yaml"}]}}}
--- requirements.txt
--index-url https://me:hunter2@example.com
git+https://hunter2@example.com/a.git
a @ https://hunter2@example.com/a.zip
--- Gemfile
gem "a", git: "https://hunter2@example.com/a"
--- build.gradle
password = "hunter2"
--- pom.xml
<project><properties><password>hunter2</password></properties></project>
--- app.py
"#;

#[test]
fn values_reach_neither_the_graph_nor_the_facts_nor_the_log() {
    let sandbox = Sandbox::plain(PASSWORDS);
    let mut daemon = sandbox.watch();
    let status = daemon.freshness().to_string();
    let export = sandbox.run(&["export"]).ok();
    assert!(status.contains("broken.toml") && export.contains("Secret/db"), "{status}");
    let mut outputs =
        vec![("export".to_owned(), export), ("status".into(), status), ("log".into(), daemon.log())];
    for (path, content) in Fixture::parse(PASSWORDS).files {
        let source = freshgraph::index::read_source(&path, content.as_bytes()).unwrap();
        outputs.push((path, String::from_utf8_lossy(source.facts.bytes()).into_owned()));
    }
    assert!(outputs.iter().any(|(path, facts)| path == "Dockerfile" && facts.contains("app.py")));
    assert!(edges(&sandbox.export()).contains("config:app.ini configures file:app.py"));
    outputs.retain(|(_, output)| output.contains("hunter2"));
    assert!(outputs.is_empty(), "{outputs:#?}");
}

fn fixtures() -> impl Iterator<Item = &'static str> {
    [
        include_str!("../fixtures/configuration/manifests.txt"),
        include_str!("../fixtures/configuration/settings.txt"),
        include_str!("../fixtures/deploy/containers.txt"),
        include_str!("../fixtures/deploy/kubernetes.txt"),
        include_str!("../fixtures/deploy/terraform.txt"),
        include_str!("../fixtures/documents/markdown.txt"),
        include_str!("../fixtures/documents/sphinx.txt"),
        include_str!("../fixtures/pipelines/ci.txt"),
        include_str!("../fixtures/pipelines/make.txt"),
        include_str!("../fixtures/schemas/apis.txt"),
        include_str!("../fixtures/schemas/sql.txt"),
    ]
    .into_iter()
}

#[test]
fn files_saved_on_windows_give_the_same_graph() {
    for fixture in fixtures() {
        let sandbox = Sandbox::plain(fixture);
        let clean = sandbox.export();
        for (path, content) in Fixture::parse(fixture).files {
            sandbox.write(path, format!("\u{feff}{}", content.replace('\n', "\r\n")));
        }
        assert_eq!(sandbox.export(), clean);
    }
}

#[test]
fn every_node_has_three_to_five_tags_and_every_file_one_layer() {
    for fixture in fixtures().chain([PASSWORDS, SHOP]) {
        let graph = Sandbox::plain(fixture).export();
        for node in items(&graph["nodes"]) {
            let tags: BTreeSet<_> = items(&node["tags"]).iter().map(text).collect();
            assert!((3..=5).contains(&tags.len()) && tags.len() == items(&node["tags"]).len(), "{node}");
            assert!(tags.iter().all(|tag| tag.chars().all(|c| c == '-' || c.is_ascii_lowercase())), "{node}");
        }
        let is_file = |node: &&Value| node["lineRange"].is_null();
        let mut files: Vec<_> =
            items(&graph["nodes"]).iter().filter(is_file).map(|node| text(&node["id"])).collect();
        let mut members: Vec<_> =
            items(&graph["layers"]).iter().flat_map(|layer| items(&layer["nodeIds"])).map(text).collect();
        files.sort_unstable();
        members.sort_unstable();
        assert_eq!(members, files);
    }
}

const SHOP: &str = r#"
--- pyproject.toml
[project]
name = "shop"
description = "Sells things."
dependencies = ["Flask>=3", "django-environ"]
--- examples/requirements.txt
fastapi
--- README.md
A shop that sells all kinds of things. Try it.
--- Dockerfile
FROM python
--- migrations/1.sql
--- src/shop/__main__.py
from shop.api import orders
--- src/shop/api/orders.py
from shop.models import order
--- src/shop/api/routes.json
--- src/shop/models/__init__.py
"""What the shop stores."""
--- src/shop/models/order.py
--- src/shop/locale/de.json
--- tests/test_order.py
"#;

#[test]
fn layers_follow_the_folders_from_importers_down_and_then_the_roles() {
    let graph = Sandbox::plain(SHOP).export();
    let layers = items(&graph["layers"]);
    let names: Vec<_> = layers.iter().map(|layer| text(&layer["name"])).collect();
    let roles = [
        "Data and schemas",
        "Examples",
        "Tests",
        "Build and deployment",
        "Configuration",
        "Documentation",
        "Translations",
    ];
    assert_eq!(names, [&["src/shop", "src/shop/api", "src/shop/models"][..], &roles].concat());
    assert_eq!(
        layers[1]["nodeIds"],
        json!(["file:src/shop/api/orders.py", "config:src/shop/api/routes.json"])
    );
    assert!(text(&layers[1]["description"]).ends_with("imports most from src/shop/models."));
    assert!(text(&layers[2]["description"]).starts_with("What the shop stores."));
}

#[test]
fn a_folder_of_many_plugins_is_one_layer() {
    let plugins: String =
        (0..150).map(|index| format!("--- app/plugins/p{}/m{index}.py\n", index / 3)).collect();
    let graph = Sandbox::plain(&(plugins + "--- app/core.py\n")).export();
    let names: BTreeSet<_> = items(&graph["layers"]).iter().map(|layer| text(&layer["name"])).collect();
    assert_eq!(names, BTreeSet::from(["app", "app/plugins"]));
}

#[test]
fn a_terraform_project_is_layered_by_its_folders() {
    let graph = Sandbox::plain("--- main.tf\n--- network/main.tf\n--- storage/main.tf\n").export();
    let names: Vec<_> = items(&graph["layers"]).iter().map(|layer| text(&layer["name"])).collect();
    assert_eq!(names, ["Top level", "network", "storage"]);
}

#[test]
fn project_facts_come_from_the_manifest_and_then_the_readme() {
    let sandbox = Sandbox::plain(SHOP);
    let mut daemon = sandbox.watch();
    let facts = || {
        let project = sandbox.export()["project"].take();
        json!([project["name"], project["description"], project["frameworks"], project["languages"][0]])
    };
    assert_eq!(facts(), json!(["shop", "Sells things.", ["Docker", "Flask"], "python"]));
    sandbox.remove("pyproject.toml");
    daemon.freshness();
    assert_eq!(facts(), json!(["project", "A shop that sells all kinds of things.", ["Docker"], "python"]));
}

#[test]
fn each_kind_of_manifest_shows_its_frameworks() {
    let sandbox = Sandbox::plain(
        r#"
--- a/Gemfile
group :web do
  gem 'rails', '~> 7'
end
# gem 'sinatra'
--- b/pom.xml
<project xmlns="http://maven.apache.org/POM/4.0.0"><parent><groupId>org.springframework.boot</groupId><artifactId>p</artifactId></parent></project>
--- c/build.gradle.kts
dependencies {
    testImplementation("org.junit.jupiter:junit-jupiter:5.0")
}
--- d/Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Web"/>
--- e/requirements/base.txt
Django==5.0  # not flask
--- f/setup.cfg
[options]
install_requires =
    celery[redis]>=5
--- g/Pipfile
[packages]
fastapi = "*"
"#,
    );
    let expected =
        json!(["ASP.NET Core", "Celery", "Django", "FastAPI", "JUnit", "Ruby on Rails", "Spring Boot"]);
    assert_eq!(sandbox.export()["project"]["frameworks"], expected);
}
