//! What a box of the map says about its group.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::level::{Element, FOLDER_PREFIX, Level};
use super::trail::LevelAddress;
use crate::model::ua::{SummaryState, Word};
use crate::model::{Category, FileId, NodeRef, path, test_names};
use crate::ua::view;

/// The id of the box that stands for those with no room.
pub const REST: &str = "rest";
/// A large group's role is judged by this many of its files, evenly spaced.
const ROLE_SAMPLE: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Inside,
    /// Stands for all that the level holds and has no room for.
    Rest,
    /// A neighbour from elsewhere in the project.
    Outside,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Code,
    Tests,
    Docs,
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MapBox {
    pub id: String,
    pub name: String,
    /// `layer`, `folder`, `rest` or a node's type.
    pub kind: Word,
    pub standing: Standing,
    pub role: Role,
    /// The files of a layer or folder, the lines of a node, the boxes that the rest stands for.
    pub size: usize,
    pub summary: Option<String>,
    pub summary_state: Option<SummaryState>,
    /// The level inside it.
    pub opens: Option<LevelAddress>,
    /// Changes whenever the source that it stands for does.
    pub stamp: String,
}

impl Level<'_> {
    /// A group's id and name. A folder is named down to where its files part ways.
    pub fn label(&self, group: usize) -> (String, String) {
        let (subject, group) = self.groups.get_index(group).expect("a group of this level");
        match *subject {
            Element::Layer(index) => (self.layers[index].id.clone(), self.layers[index].name.clone()),
            Element::Folder(folder) => {
                let deepest = self.common_folder(group.files.iter().copied()).unwrap_or(folder);
                let name = &deepest[folder.len() - path::file_name(folder).len()..];
                ([FOLDER_PREFIX, deepest].concat(), name.into())
            }
            Element::Node(node) => (self.graph.id(node), self.name(node).into()),
        }
    }

    pub fn name(&self, node: NodeRef) -> &str {
        match self.graph.locate(node) {
            Some((source, Some(symbol))) => source.facts.text(source.facts.symbol(symbol).name),
            _ => path::file_name(self.graph.path(node.file)),
        }
    }

    pub fn describe(&self, index: usize) -> MapBox {
        let (subject, group) = self.groups.get_index(index).expect("a group of this level");
        let (id, name) = self.label(index);
        let plain = MapBox {
            opens: Some(self.place(id.clone())),
            id,
            name,
            kind: "folder".into(),
            standing: if group.is_inside { Standing::Inside } else { Standing::Outside },
            role: self.role(&group.files),
            size: group.files.len(),
            summary: None,
            summary_state: None,
            stamp: self.stamp(&[index]),
        };
        match *subject {
            Element::Folder(_) => plain,
            Element::Layer(layer) => MapBox {
                kind: "layer".into(),
                summary: Some(self.layers[layer].description.clone()),
                opens: Some(LevelAddress { at: FOLDER_PREFIX.into(), layer: Some(plain.id.clone()) }),
                ..plain
            },
            Element::Node(node) => self.describe_node(node, plain),
        }
    }

    /// The one box that stands for `groups`.
    pub fn describe_rest(&self, groups: &[usize]) -> MapBox {
        MapBox {
            id: REST.into(),
            name: format!("{} more", groups.len()),
            kind: "rest".into(),
            standing: Standing::Rest,
            role: Role::Other,
            size: groups.len(),
            summary: None,
            summary_state: None,
            opens: None,
            stamp: self.stamp(groups),
        }
    }

    fn describe_node(&self, node: NodeRef, plain: MapBox) -> MapBox {
        let (source, scope) = self.graph.locate(node).expect("a node of this graph");
        let described = view::node(self.graph, node, false);
        let has_members = source.facts.major_symbols().any(|symbol| symbol.parent == scope);
        MapBox {
            kind: described.node_type,
            role: self.role(&[node.file]),
            size: described.line_range.map_or(source.facts.file().lines, |[first, last]| last - first + 1)
                as usize,
            summary: Some(described.summary),
            summary_state: Some(described.summary_state),
            opens: has_members.then(|| self.place(described.id)),
            ..plain
        }
    }

    /// Code counts for more than the data and documents that lie beside it.
    fn role(&self, files: &[FileId]) -> Role {
        let (mut documents, mut programs, mut tests) = (0, 0, 0);
        let sample = files.iter().step_by(files.len() / ROLE_SAMPLE + 1);
        for source in sample.clone().map(|&file| &self.graph.entry(file).source) {
            documents += usize::from(source.class.category == Category::Docs);
            if source.class.is_program() {
                programs += 1;
                tests += usize::from(test_names::is_test_code(&source.path));
            }
        }
        match programs {
            _ if documents * 2 > sample.len() && documents > programs * 4 => Role::Docs,
            0 => Role::Other,
            _ if tests * 10 >= programs * 9 => Role::Tests,
            _ => Role::Code,
        }
    }

    pub fn stamp(&self, groups: &[usize]) -> String {
        let of_node = |node: NodeRef| match self.graph.locate(node) {
            Some((source, Some(symbol))) => source.facts.symbol(symbol).source_hash,
            Some((source, None)) => FxBuildHasher.hash_one((&source.path, source.facts.file().source_hash)),
            None => 0,
        };
        let groups = groups.iter().filter_map(|&group| self.groups.get_index(group));
        let nodes = groups.flat_map(|(subject, group)| {
            let own = if let Element::Node(node) = subject { Some(*node) } else { None };
            group.files.iter().copied().map(NodeRef::file).chain(own)
        });
        format!("{:x}", nodes.map(of_node).fold(0, u64::wrapping_add))
    }
}
