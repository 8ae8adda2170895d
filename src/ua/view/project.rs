//! The project's name, description, languages and frameworks, from its manifests and README.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::describe::{is_manifest, is_readme};
use crate::extract::{Expr, Slot};
use crate::graph::Snapshot;
use crate::link::Source;
use crate::model::{FileClass, path, test_names, ua};

/// The frameworks, each with the packages that show it. A name that ends in `*` is a prefix.
const FRAMEWORKS: &[(&str, &str)] = &[
    ("Actix Web", "actix-web"),
    ("Android", "com.android.application com.android.library"),
    ("Angular", "@angular/core"),
    ("ASP.NET Core", "Microsoft.NET.Sdk.Web Microsoft.AspNetCore.*"),
    ("Astro", "astro"),
    ("Axum", "axum"),
    ("Celery", "celery"),
    ("Chi", "github.com/go-chi/chi*"),
    ("Cobra", "github.com/spf13/cobra"),
    ("Diesel", "diesel"),
    ("Django", "django djangorestframework"),
    ("Echo", "github.com/labstack/echo*"),
    ("Effect", "effect"),
    ("Electron", "electron"),
    ("Entity Framework", "Microsoft.EntityFrameworkCore*"),
    ("Express", "express"),
    ("FastAPI", "fastapi"),
    ("Fastify", "fastify"),
    ("Fiber", "github.com/gofiber/fiber*"),
    ("Flask", "flask"),
    ("Flutter", "flutter"),
    ("Gin", "github.com/gin-gonic/gin"),
    ("GORM", "gorm.io/gorm"),
    ("gRPC", "grpcio tonic @grpc/grpc-js google.golang.org/grpc io.grpc:* Grpc.*"),
    ("Hibernate", "org.hibernate:* org.hibernate.orm:*"),
    ("Hono", "hono"),
    ("Jest", "jest"),
    ("JUnit", "junit:junit org.junit.*"),
    ("Koa", "koa"),
    ("Ktor", "io.ktor*"),
    ("Laravel", "laravel/framework"),
    ("NestJS", "@nestjs/core"),
    ("Next.js", "next"),
    ("Nuxt", "nuxt"),
    ("Playwright", "@playwright/test"),
    ("Prisma", "prisma @prisma/client"),
    ("Pydantic", "pydantic"),
    ("pytest", "pytest"),
    ("PyTorch", "torch"),
    ("Quarkus", "io.quarkus*"),
    ("React", "react"),
    ("React Native", "react-native"),
    ("Rocket", "rocket"),
    ("RSpec", "rspec rspec-rails"),
    ("Ruby on Rails", "rails railties"),
    ("Sinatra", "sinatra"),
    ("Spring Boot", "org.springframework.boot*"),
    ("SQLAlchemy", "sqlalchemy"),
    ("Svelte", "svelte"),
    ("Symfony", "symfony/framework-bundle"),
    ("Tailwind CSS", "tailwindcss"),
    ("Tauri", "tauri"),
    ("TensorFlow", "tensorflow"),
    ("Tokio", "tokio"),
    ("Vite", "vite"),
    ("Vitest", "vitest"),
    ("Vue", "vue"),
];

pub fn project(graph: &Snapshot) -> ua::Project {
    let context = &graph.header.context;
    let sources = || graph.entries().map(|(_, entry)| &*entry.source);
    let languages = languages(sources());
    let mut at_root: Vec<_> = sources().filter(|source| !source.path.contains('/')).collect();
    // Projects in other languages often keep a package.json for their tools.
    let is_node_project =
        matches!(languages.first(), Some(&("typescript" | "javascript" | "vue" | "svelte" | "astro")));
    at_root.sort_by_key(|source| ((&*source.path == "package.json") != is_node_project, &source.path));
    let stated = |name| at_root.iter().find_map(|manifest| literals(manifest, name).next());
    let name = stated(Slot::PackageName).unwrap_or(&context.folder_name);
    let readmes = at_root.iter().filter(|source| is_readme(&source.path));
    let introduction =
        readmes.map(|readme| readme.facts.text(readme.facts.file().summary)).find(|text| !text.is_empty());
    let description = stated(Slot::Description)
        .or(introduction)
        .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    ua::Project {
        name: name.to_owned(),
        frameworks: sources()
            .flat_map(frameworks)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(str::to_owned)
            .collect(),
        languages: languages.into_iter().map(str::to_owned).collect(),
        description: description.unwrap_or_else(|| format!("The code of {name}.")),
        analyzed_at: jiff::Timestamp::from_second(context.commit_time).unwrap_or_default().to_string(),
        git_commit_hash: context.head.as_ref().and_then(|head| head.commit.clone()).unwrap_or_default(),
    }
}

/// Programming languages first, and within each kind by their lines.
fn languages<'g>(sources: impl Iterator<Item = &'g Source>) -> Vec<&'g str> {
    let mut sizes = FxHashMap::<&str, (bool, u64)>::default();
    for Source { class, facts, .. } in sources.filter(|source| source.class.has_known_language()) {
        let (is_program, lines) = sizes.entry(&class.language).or_default();
        *is_program |= class.is_program();
        *lines += u64::from(facts.file().filled_lines);
    }
    sizes.retain(|language, _| {
        !matches!(*language, "txt" | "text" | "config" | "mod" | "sum" | "sln" | "csproj" | "gemfile")
    });
    let mut languages: Vec<_> = sizes.keys().copied().collect();
    languages.sort_unstable_by_key(|&language| (Reverse(sizes[language]), language));
    languages
}

fn literals(manifest: &Source, name: Slot) -> impl Iterator<Item = &str> {
    let facts = &manifest.facts;
    let values = facts.binding(None, name).into_iter().flat_map(|list| facts.alternatives(list));
    values.filter_map(|value| match facts.expr(value) {
        Expr::Literal(text) => Some(facts.text(text)).filter(|text| !text.is_empty()),
        _ => None,
    })
}

/// The frameworks that one file shows the project to use. What its tests and examples use does not count.
fn frameworks(source: &Source) -> Vec<&'static str> {
    let facts = &source.facts;
    let tool = match &*source.class.language {
        "dockerfile" => Some("Docker"),
        "terraform" => Some("Terraform"),
        "yaml" if FileClass::is_compose(&source.path) => Some("Docker Compose"),
        "yaml" if source.path.starts_with(".github/workflows/") => Some("GitHub Actions"),
        "yaml" if FileClass::is_gitlab_ci(&source.path) => Some("GitLab CI"),
        "yaml" if facts.symbols().iter().any(|symbol| facts.text(symbol.label) == "Kubernetes workload") => {
            Some("Kubernetes")
        }
        _ => None,
    };
    let is_aside = || {
        test_names::is_test_code(&source.path)
            || path::parent(&source.path)
                .split('/')
                .any(|folder| matches!(folder, "example" | "examples" | "docs" | "fixtures"))
    };
    if (tool.is_none() && !is_manifest(source)) || is_aside() {
        return Vec::new();
    }
    let is_used = |pattern: &str| {
        literals(source, Slot::Dependencies).any(|package| {
            pattern.strip_suffix('*').map_or(package == pattern, |prefix| package.starts_with(prefix))
        })
    };
    let used = FRAMEWORKS.iter().filter(|(_, packages)| packages.split(' ').any(is_used));
    used.map(|(name, _)| *name).chain(tool).collect()
}
