//! No source files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;

use crate::source_tree::{Path, SourceTree, conditions, imports};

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
fn in_circles(mut graph: BTreeMap<Path, BTreeSet<Path>>) -> Vec<String> {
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

#[test]
fn no_files_import_each_other_in_a_circle() {
    for root in ["src/lib.rs"] {
        let tree = SourceTree::read(root);
        let graph: BTreeMap<_, _> = tree.0.keys().map(|module| (module.clone(), dependencies(&tree, module))).collect();
        assert!(graph.values().flatten().count() > graph.len());
        let circles = in_circles(graph);
        assert!(circles.is_empty(), "{}", circles.join("\n"));
    }
}

#[test]
fn a_circle_is_noticed() {
    let path = |name: &str| vec![name.to_owned()];
    let graph = [("a", "b"), ("b", "c"), ("c", "b")].map(|(module, used)| (path(module), [path(used)].into()));
    assert_eq!(in_circles(graph.into()), ["b uses [\"c\"]", "c uses [\"b\"]"]);
}
