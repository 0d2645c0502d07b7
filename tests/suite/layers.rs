//! Each folder of `src` uses only those before it, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;

use crate::source_tree::{Path, SourceTree, conditions, imports};
use crate::support::project;

/// The folders in order, each with the earlier ones that it must not use either.
const STAGES: [(&str, &[&str]); 11] = [
    ("base", &[]),
    ("message", &[]),
    ("source", &[]),
    ("page", &["source"]),
    ("reading", &["source"]),
    ("write", &["source"]),
    ("edit", &["source"]),
    ("archive", &["edit"]),
    ("filter", &["archive"]),
    ("api", &[]),
    ("cli", &[]),
];

type Graph = BTreeMap<Path, BTreeSet<Path>>;

/// Every run of names joined by `::`, also inside macro calls.
fn written_paths(code: TokenStream, paths: &mut Vec<Path>) {
    let mut path = Path::new();
    let mut follows_colons = false;
    for token in code {
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {}
            TokenTree::Ident(name) if follows_colons => path.push(name.to_string()),
            TokenTree::Ident(name) => paths.push(std::mem::replace(&mut path, vec![name.to_string()])),
            // `pub(in path)` uses nothing.
            TokenTree::Group(group)
                if group.stream().into_iter().next().is_some_and(|first| first.to_string() == "in") => {}
            TokenTree::Group(group) => written_paths(group.stream(), paths),
            _ => paths.push(std::mem::take(&mut path)),
        }
        follows_colons = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
    }
    paths.push(path);
}

/// The modules that define what `module` uses. Its tests and its re-exports do not count.
fn dependencies(tree: &SourceTree, module: &Path) -> BTreeSet<Path> {
    let mut paths = Vec::new();
    for item in &tree.0[module].items {
        match item {
            Item::Mod(child) if child.content.is_none() || conditions(&child.attrs) == ["test"] => {}
            // A module is counted where something in it is named.
            Item::Use(import) if matches!(import.vis, syn::Visibility::Inherited) => {
                paths.extend(
                    imports(item)
                        .into_iter()
                        .filter(|path| tree.definer(module, path).is_some_and(|found| found.last() != path.last())),
                );
            }
            // What a macro names counts where it is expanded.
            Item::Use(_) | Item::Macro(syn::ItemMacro { ident: Some(_), .. }) => {}
            _ => {
                let mut written = Vec::new();
                written_paths(item.to_token_stream(), &mut written);
                paths.extend(written.into_iter().filter(|path| path.len() > 1));
            }
        }
    }
    paths.iter().filter_map(|path| tree.definer(module, path)).filter(|found| found != module).collect()
}

/// What is left of the graph once every module that no circle needs is taken away.
fn in_circles(mut graph: Graph) -> Vec<String> {
    loop {
        let before = graph.clone();
        graph.retain(|module, used| !used.is_empty() && before.values().any(|used| used.contains(module)));
        graph.values_mut().for_each(|used| used.retain(|module| before.contains_key(module)));
        if graph == before {
            let name = |path: &Path| path.join("::");
            return graph
                .iter()
                .map(|(module, used)| format!("{} uses {:?}", name(module), Vec::from_iter(used.iter().map(name))))
                .collect();
        }
    }
}

fn graph() -> Graph {
    let tree = SourceTree::read("src/lib.rs");
    let graph: Graph = tree.0.keys().map(|module| (module.clone(), dependencies(&tree, module))).collect();
    assert!(graph.values().flatten().count() > graph.len());
    graph
}

fn out_of_order(graph: &Graph) -> Vec<String> {
    let place = |module: &Path| STAGES.iter().position(|stage| module.get(1).is_some_and(|folder| folder == stage.0));
    let is_wrong = |user: &Path, used: &Path| {
        place(user).zip(place(used)).is_some_and(|(own, other)| other > own || STAGES[own].1.contains(&STAGES[other].0))
    };
    let uses = graph.iter().flat_map(|(user, used)| used.iter().map(move |used| (user, used)));
    uses.filter(|(user, used)| is_wrong(user, used))
        .map(|(user, used)| format!("{} uses {}", user.join("::"), used.join("::")))
        .collect()
}

#[test]
fn each_folder_uses_only_those_before_it() {
    assert_eq!(out_of_order(&graph()), [""; 0]);
    let path = |folder: &str| vec!["crate".to_owned(), folder.to_owned()];
    let wrong = [("page", "write"), ("write", "page"), ("filter", "archive")]
        .map(|(user, used)| (path(user), [path(used)].into()));
    assert_eq!(out_of_order(&wrong.into()), ["crate::filter uses crate::archive", "crate::page uses crate::write"]);
}

#[test]
fn the_folders_and_the_architecture_page_have_the_same_stages() {
    let names =
        std::fs::read_dir(project("src")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let expected = STAGES.iter().map(|stage| stage.0).chain(["lib.rs", "main.rs"]).map(String::from);
    assert_eq!(BTreeSet::from_iter(names), BTreeSet::from_iter(expected));
    let page = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let listed = page.split("```").nth(1).unwrap().lines().filter_map(|line| Some(line.split_once("/ ")?.0));
    assert_eq!(Vec::from_iter(listed), STAGES.map(|stage| stage.0));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = in_circles(graph());
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_is_noticed() {
    let path = |name: &str| vec![name.to_owned()];
    let graph = [("a", "b"), ("b", "c"), ("c", "b")].map(|(module, used)| (path(module), [path(used)].into()));
    assert_eq!(in_circles(graph.into()), ["b uses [\"c\"]", "c uses [\"b\"]"]);
}
