//! Layers: the folders that matter most, by size and by how much they are imported, and then
//! the files that support them. Importers come before what they import.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::describe::{is_manifest, is_readme, is_translation, language_name, purpose, slug};
use crate::graph::{Snapshot, node_id};
use crate::link::Source;
use crate::model::{Category, FileClass, FileId, path, test_names, ua};
use crate::system::plural::count;

/// A folder with more than this share of the code is shown as its subfolders.
const SPLIT_PERCENT: usize = 45;
const MAX_FOLDER_LAYERS: usize = 10;
/// A subfolder with less code stays with its parent, unless that is a tenth of all there is.
const MIN_FILES: usize = 3;
/// A folder with more subfolders, all small, is a collection of plugins and stays whole.
const MAX_PEERS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Group<'g> {
    Folder(&'g str),
    Schemas,
    Templates,
    Examples,
    Tests,
    Infrastructure,
    Configuration,
    Documentation,
    Translations,
}

/// The code in a folder, at any depth.
#[derive(Clone, Copy, Default)]
struct Weight {
    files: usize,
    /// The files that lie directly in this folder.
    own_files: usize,
    imports: usize,
    subfolders: usize,
    largest_subfolder: usize,
}

/// Each of `files`, which are in path order, is in exactly one layer.
pub fn layers(graph: &Snapshot, files: &[FileId]) -> Vec<ua::Layer> {
    let source = |file: FileId| &*graph.entry(file).source;
    let count =
        |holds: fn(&FileClass) -> bool| files.iter().filter(|&&file| holds(&source(file).class)).count();
    // Where Terraform outnumbers the programs, it is the project's code.
    let is_terraform = |class: &FileClass| class.language == "terraform";
    let is_terraform_project = count(is_terraform) > count(FileClass::is_program);
    let is_program =
        |source: &Source| source.class.is_program() || (is_terraform_project && is_terraform(&source.class));
    let roles: Vec<_> = files.iter().map(|&file| role(source(file), is_program(source(file)))).collect();
    let is_code = |&(&file, role): &(&FileId, &Option<Group>)| role.is_none() && is_program(source(file));
    let code: Vec<_> = files.iter().zip(&roles).filter(is_code).map(|(&file, _)| file).collect();
    let folders = layer_folders(graph, &code);

    let mut groups = IndexMap::<Group, Vec<&Source>, FxBuildHasher>::default();
    let mut group_of = vec![0; files.iter().map(|file| file.index() + 1).max().unwrap_or(0)];
    for (&file, role) in files.iter().zip(roles) {
        let source = source(file);
        let group = role.unwrap_or_else(|| {
            let folder = path::ancestors(&source.path).find(|folder| folders.contains(folder));
            match folder.filter(|folder| !folder.is_empty() || is_program(source)) {
                Some(folder) => Group::Folder(folder),
                None if source.class.category == Category::Markup => Group::Templates,
                None if source.class.language == "markdown" => Group::Documentation,
                None if source.class.language == "makefile" => Group::Infrastructure,
                None if source.class.category == Category::Data => Group::Schemas,
                None => Group::Configuration,
            }
        });
        let entry = groups.entry(group);
        group_of[file.index()] = entry.index();
        entry.or_default().push(source);
    }

    let mut imports = vec![vec![0usize; groups.len()]; groups.len()];
    for &file in &code {
        let from = group_of[file.index()];
        let targets = graph.entry(file).imports().map(|imported| group_of[imported.index()]);
        for to in targets.filter(|&to| to != from) {
            imports[from][to] += 1;
        }
    }
    let kinds: Vec<_> = groups.keys().copied().collect();
    let mut order: Vec<_> = (0..kinds.len()).collect();
    order.sort_by_key(|&index| {
        let (made, received) =
            (imports[index].iter().sum::<usize>(), imports.iter().map(|row| row[index]).sum::<usize>());
        let share_received = (100 * received).checked_div(made + received).unwrap_or(100);
        (if let Group::Folder(_) = kinds[index] { share_received } else { usize::MAX }, kinds[index])
    });

    let names = names(&kinds);
    let mut ids = FxHashSet::default();
    let to_layer = |index: usize| {
        let mut id = format!("layer:{}", slug(&names[index]));
        while !ids.insert(id.clone()) {
            id.push('-');
        }
        let mut used: Vec<_> = (0..kinds.len()).filter(|&other| imports[index][other] > 0).collect();
        used.sort_by_key(|&other| Reverse(imports[index][other]));
        let used: Vec<_> = used.iter().take(2).map(|&other| &*names[other]).collect();
        ua::Layer {
            id,
            name: names[index].clone(),
            description: description(kinds[index], &groups[index], &used, is_program),
            node_ids: groups[index].iter().map(|source| node_id(source, None)).collect(),
        }
    };
    order.into_iter().map(to_layer).collect()
}

/// The layer of a file that supports the code, wherever it lies.
fn role(source: &Source, is_program: bool) -> Option<Group<'static>> {
    let top = source.path.split_once('/').map_or("", |(top, _)| top);
    Some(match source.class.category {
        // First, since a project can have tens of thousands.
        _ if top != "tests" && is_translation(source) => Group::Translations,
        _ if test_names::is_test_code(&source.path) => Group::Tests,
        _ if matches!(top, "doc" | "docs" | "Documentation") => Group::Documentation,
        _ if matches!(top, "example" | "examples" | "samples") => Group::Examples,
        _ if is_program => return None,
        Category::Docs if is_manifest(source) || source.path.ends_with("CMakeLists.txt") => return None,
        // The README of a folder introduces it, and other text there is its data.
        Category::Docs
            if top.is_empty() || (source.class.language == "markdown" && !is_readme(&source.path)) =>
        {
            Group::Documentation
        }
        Category::Infra if source.class.language != "makefile" || top.is_empty() => Group::Infrastructure,
        Category::Config
            if source
                .facts
                .symbols()
                .iter()
                .any(|symbol| source.facts.text(symbol.label).starts_with("Kubernetes")) =>
        {
            Group::Infrastructure
        }
        Category::Config if !source.facts.symbols().is_empty() => Group::Schemas,
        Category::Data if source.class.language != "csv" => Group::Schemas,
        _ => return None,
    })
}

/// The folders that get a layer. Every file of `code` is within one.
fn layer_folders<'g>(graph: &'g Snapshot, code: &[FileId]) -> FxHashSet<&'g str> {
    let weights = weigh(graph, code);
    let total = weights.get("").copied().unwrap_or_default();
    let is_split = |folder: &str| {
        let Weight { files, own_files, subfolders, largest_subfolder, .. } = weights[folder];
        let is_collection = subfolders > MAX_PEERS && largest_subfolder * 10 < files;
        let is_flat_part = own_files * 2 > files && files * 3 < total.files * 2;
        folder.is_empty() || (files * 100 > total.files * SPLIT_PERCENT && !is_collection && !is_flat_part)
    };
    let is_candidate = |&(folder, weight): &(&&str, &Weight)| {
        (weight.files >= MIN_FILES || weight.files * 10 >= total.files)
            && path::ancestors(folder).all(is_split)
    };
    let (split, mut parts): (Vec<_>, Vec<_>) =
        weights.iter().filter(is_candidate).partition(|(folder, _)| is_split(folder));
    // The share of the files plus the share of the imports, with the denominators multiplied out.
    parts.sort_by_key(|(folder, weight)| {
        (Reverse(weight.files * total.imports.max(1) + weight.imports * total.files), **folder)
    });
    parts.truncate(MAX_FOLDER_LAYERS);
    let chosen: FxHashSet<_> = split.into_iter().chain(parts).map(|(folder, _)| *folder).collect();
    // A split folder is a layer only if some code is left in it.
    code.iter()
        .filter_map(|&file| path::ancestors(graph.path(file)).find(|folder| chosen.contains(folder)))
        .collect()
}

fn weigh<'g>(graph: &'g Snapshot, code: &[FileId]) -> FxHashMap<&'g str, Weight> {
    let mut importers = FxHashMap::<FileId, usize>::default();
    for imported in code.iter().flat_map(|&file| graph.entry(file).imports()) {
        *importers.entry(imported).or_default() += 1;
    }
    let mut weights = FxHashMap::<&str, Weight>::default();
    for file in code {
        let imports = importers.get(file).copied().unwrap_or(0);
        let mut files_below = 0;
        for folder in path::ancestors(graph.path(*file)) {
            let weight = weights.entry(folder).or_default();
            weight.files += 1;
            weight.own_files += usize::from(files_below == 0);
            weight.imports += imports;
            weight.subfolders += usize::from(files_below == 1);
            weight.largest_subfolder = weight.largest_subfolder.max(files_below);
            files_below = weight.files;
        }
    }
    weights
}

impl<'g> Group<'g> {
    fn name_and_purpose(self) -> (&'g str, &'static str) {
        match self {
            Self::Folder("") => ("Top level", "Code outside the main folders."),
            Self::Folder(folder) => {
                let purpose = purpose(path::file_name(folder)).map_or("", |(_, purpose)| purpose);
                (folder, purpose)
            }
            Self::Schemas => ("Data and schemas", "Tables, migrations, API definitions and data."),
            Self::Templates => ("Templates and styles", "Pages and style sheets."),
            Self::Examples => ("Examples", "Sample code."),
            Self::Tests => ("Tests", "Tests and their fixtures."),
            Self::Infrastructure => ("Build and deployment", "Pipelines, containers and cloud resources."),
            Self::Configuration => ("Configuration", "Manifests, settings and other project files."),
            Self::Documentation => ("Documentation", "Guides and reference pages."),
            Self::Translations => ("Translations", "Messages in other languages."),
        }
    }
}

/// A long path, such as a Java package's, loses its middle unless two would then be the same.
fn names(groups: &[Group]) -> Vec<String> {
    let shortened = |name: &str| match name.split('/').collect::<Vec<_>>()[..] {
        [first, _, _, .., parent, last] => format!("{first}/…/{parent}/{last}"),
        _ => name.to_owned(),
    };
    let whole = groups.iter().map(|group| group.name_and_purpose().0);
    let short: Vec<_> = whole.clone().map(shortened).collect();
    let is_unique = |name: &String| short.iter().filter(|other| *other == name).count() == 1;
    whole.zip(&short).map(|(whole, short)| if is_unique(short) { short } else { whole }.to_owned()).collect()
}

fn description(
    group: Group,
    members: &[&Source],
    used: &[&str],
    is_program: impl Fn(&Source) -> bool,
) -> String {
    let purpose = group.name_and_purpose().1;
    let count = count(members.len(), "file");
    let Group::Folder(folder) = group else { return format!("{purpose} {count}.") };
    let introduces = |source: &&&Source| {
        let stem = path::stem_and_extension(&source.path).0;
        !folder.is_empty()
            && path::parent(&source.path) == folder
            && (matches!(stem, "__init__" | "mod" | "lib" | "doc" | "package-info")
                || is_readme(&source.path)
                || is_manifest(source))
    };
    let mut introductions =
        members.iter().filter(introduces).map(|source| source.facts.text(source.facts.file().summary));
    let opening = introductions.find(|summary| summary.ends_with('.')).unwrap_or(purpose);
    let mut languages = IndexMap::<&str, (usize, &Source), FxBuildHasher>::default();
    for source in members.iter().filter(|source| is_program(source)) {
        languages.entry(&source.class.language).or_insert((0, source)).0 += 1;
    }
    let language =
        languages.values().max_by_key(|(count, _)| count).map(|(_, source)| language_name(&source.class));

    let uses =
        if used.is_empty() { String::new() } else { format!("; imports most from {}", used.join(" and ")) };
    format!("{opening} {count}, with code in {}{uses}.", language.unwrap_or_default()).trim_start().to_owned()
}
