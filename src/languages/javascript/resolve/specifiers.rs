//! From a specifier to its file, by each rule in the order that tools try them.

use super::files::Search;
use super::{aliases, folder_of, is_relative, nearest, packages, projects, tsconfig};
use crate::link::Resolver;
use crate::model::{FileId, path};

/// The index leaves out files of these kinds, so an import of one leads nowhere by design.
const ASSET_EXTENSIONS: &str = "png jpg jpeg gif svg ico webp avif bmp tiff woff woff2 ttf otf eot mp3 mp4 m4a mov \
    wav ogg webm pdf zip gz wasm node bin glb riv lottie map lock";

/// A specifier without webpack's loaders before it, and without a bundler's options after it.
fn bare(specifier: &str) -> &str {
    let file = specifier.rsplit('!').next().unwrap_or(specifier);
    file.split('?').next().unwrap_or(file)
}

pub fn resolve(resolver: &mut Resolver, from: FileId, specifier: &str) -> Option<FileId> {
    let (importer, specifier) = (&*resolver.source(from).path, bare(specifier));
    let suffixes = projects::option_of(resolver, importer, "moduleSuffixes");
    let search = Search::new(importer, &suffixes);
    if is_relative(specifier) {
        return search.module(resolver, path::parent(importer), specifier).or_else(|| {
            let folders = projects::merged_folders(resolver, importer, specifier);
            folders.iter().find_map(|place| search.module(resolver, "", place))
        });
    }
    // Vite and its like serve the package's folder as the root.
    if specifier.starts_with('/') {
        let package = package_folder(resolver, importer);
        return search.module(resolver, package, specifier);
    }
    let places = tsconfig::places(resolver, importer, specifier);
    (places.iter().find_map(|place| search.module(resolver, "", place)))
        .or_else(|| aliases::resolve(resolver, search, from, specifier))
        .or_else(|| packages::named(resolver, search, from, specifier))
        .or_else(|| {
            let places = tsconfig::conventional_places(resolver, importer, specifier);
            places.iter().find_map(|place| search.module(resolver, "", place))
        })
}

/// The paths that the start of a glob may stand for.
pub fn places(resolver: &mut Resolver, from: FileId, start: &str) -> Vec<String> {
    let importer = &*resolver.source(from).path;
    if is_relative(start) {
        return Vec::from_iter(path::resolve(path::parent(importer), start));
    }
    if start.starts_with('/') {
        return Vec::from_iter(path::resolve(package_folder(resolver, importer), start));
    }
    let mut places = tsconfig::places(resolver, importer, start);
    places.extend(aliases::places(resolver, from, start));
    places.extend(tsconfig::conventional_places(resolver, importer, start));
    places
}

pub fn package_folder<'c>(resolver: &mut Resolver<'c>, importer: &str) -> &'c str {
    nearest(resolver, importer, &["package.json"]).map_or("", |manifest| folder_of(resolver, manifest))
}

/// Whether a specifier that led to no file was meant to lead to one of the project's.
pub fn looks_own(resolver: &mut Resolver, from: FileId, specifier: &str) -> bool {
    let (importer, specifier) = (&*resolver.source(from).path, bare(specifier));
    let extension = path::stem_and_extension(specifier).1;
    // SvelteKit and React Router make the last three for each route.
    let is_never_indexed = ASSET_EXTENSIONS.split(' ').any(|asset| asset.eq_ignore_ascii_case(extension))
        || specifier.contains(".min.")
        || specifier
            .split('/')
            .any(|name| matches!(name, "node_modules" | "$types" | "$types.js" | "+types"));
    if is_never_indexed {
        return false;
    }
    // No package can have one of these names.
    matches!(specifier.split('/').next(), Some("." | ".." | "@" | "~" | "#" | "$lib"))
        || tsconfig::is_mapped(resolver, importer, specifier)
        || aliases::is_defined(resolver, from, specifier)
        || packages::is_own(resolver, importer, specifier)
        || looks_like_alias(resolver, importer, specifier)
}

/// Whether a specifier that names no dependency spells a file's path, as with an alias that is computed:
/// `parts/menu`, `@parts/menu` and `@app/parts/menu` all spell `src/parts/menu.ts`.
fn looks_like_alias(resolver: &mut Resolver, importer: &str, specifier: &str) -> bool {
    let unmarked = specifier.trim_start_matches(['@', '~']);
    let below_alias = unmarked.split_once('/').filter(|_| unmarked != specifier).map(|(_, rest)| rest);
    for spelled in std::iter::once(unmarked).chain(below_alias).filter(|spelled| spelled.contains('/')) {
        let package = package_folder(resolver, importer);
        for folder in [package.to_owned(), path::join(package, "src")] {
            if resolver.has_folder(&path::join(&folder, path::parent(spelled)))
                && Search::new(importer, &[]).module(resolver, &folder, spelled).is_some()
            {
                return !packages::is_dependency(resolver, importer, specifier);
            }
        }
    }
    false
}
