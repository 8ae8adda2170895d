//! The arguments of the tools that differ from their socket method's params, and the schemas
//! that agents are shown.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RelationsArguments {
    relation: Relation,
    /// A name, a path, path:line or an id; for routes, a URL or nothing
    target: Option<String>,
    /// For path: what the target may depend on
    to: Option<String>,
    /// For callers, callees, imports and importers: steps to follow; 0 for any [default: 1]
    depth: Option<usize>,
    /// How many to list; 0 for all
    limit: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Relation {
    Refs,
    Callers,
    Callees,
    Imports,
    Importers,
    Path,
    Routes,
}

impl RelationsArguments {
    /// The socket's method and params.
    pub fn into_call(self) -> (Value, Value) {
        let Self { relation, target, to, depth, limit } = self;
        let params = match relation {
            Relation::Path => json!({"from": target, "to": to}),
            Relation::Routes => json!({"url": target, "to": to, "depth": depth, "limit": limit}),
            _ => json!({"target": target, "to": to, "depth": depth, "limit": limit}),
        };
        (json!(relation), params)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangesArguments {
    report: Option<ChangesReport>,
    /// A branch or commit to compare with, from where HEAD's history left it [default: HEAD]
    since: Option<String>,
    /// How many to list; 0 for all
    limit: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ChangesReport {
    Check,
    Tests,
    Diff,
}

impl ChangesArguments {
    /// The socket's method and params.
    pub fn into_call(self) -> (Value, Value) {
        let Self { report, since, limit } = self;
        let report = report.unwrap_or(ChangesReport::Check);
        let params = match report {
            ChangesReport::Diff => {
                json!({"rev": since.as_deref().map(crate::params::fork_point), "limit": limit})
            }
            _ => json!({"since": since, "limit": limit}),
        };
        (json!(report), params)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FreshnessArguments {
    /// Files or folders, absolute or from the working folder
    pub paths: Option<Vec<String>>,
    /// false reports a running index's progress and does not wait for it
    pub sync: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OutdatedArguments {
    /// Only these files or folders, absolute or from the working folder
    pub paths: Option<Vec<String>>,
    /// The human language to write the summaries in
    pub language: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnnotateArguments {
    /// As `outdated` gave it
    pub ticket: String,
    // Nodes and edges stay untyped, since the daemon repairs what a model gets slightly wrong.
    #[schemars(schema_with = "nodes_schema")]
    pub nodes: Vec<Value>,
    #[serde(default)]
    #[schemars(schema_with = "edges_schema")]
    pub edges: Vec<Value>,
}

fn nodes_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": {"type": "object", "properties": {
        "id": {"type": "string"},
        "summary": {"type": "string"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "complexity": {"type": "string", "enum": ["simple", "moderate", "complex"]},
    }}})
}

fn edges_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": {"type": "object", "properties": {
        "source": {"type": "string"},
        "target": {"type": "string"},
        "type": {"type": "string"},
        "weight": {"type": "number"},
    }}})
}

/// The schema of `T` in its plainest form: agents pay for each word, and some clients refuse
/// references, lists of types and formats that they do not know.
pub fn schema<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("description");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties
            .insert("root".into(), json!({"type": "string", "description": "Another worktree or project"}));
    }
    std::mem::take(schema.ensure_object())
}

fn simplify(schema: &mut Schema) {
    for keyword in ["$schema", "title", "format", "default", "additionalProperties"] {
        schema.remove(keyword);
    }
    // An optional argument's types are its own and null.
    if let Some(types) = schema.get_mut("type")
        && let Some(own) = types.get(0).cloned()
    {
        *types = own;
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    // The server knows its own working folder.
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.remove("cwd");
    }
}
