//! The Rust API, each item under its public path and with the features that it needs. The snapshot may gain lines; a
//! line that changes or goes is a break.

use quote::ToTokens;
use syn::{Fields, ImplItem, Item, Visibility};

use crate::source_tree::{Path, SourceTree, conditions, imports, joined, name_of};

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn text(tokens: &impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    [
        (" :: ", "::"),
        (" < ", "<"),
        (" <", "<"),
        (" >", ">"),
        (" ,", ","),
        ("& ", "&"),
        (" (", "("),
        (" :", ":"),
        ("# ", "#"),
        (",)", ")"),
    ]
    .iter()
    .fold(spaced, |text, (old, new)| text.replace(old, new))
}

fn promises(attributes: &[syn::Attribute]) -> String {
    attributes
        .iter()
        .filter(|one| one.path().is_ident("derive") || one.path().is_ident("non_exhaustive"))
        .map(text)
        .collect()
}

fn describe_fields(owner: &str, fields: &Fields, are_all_public: bool) -> Vec<String> {
    let public = fields.iter().filter(|field| are_all_public || is_public(&field.vis));
    public.map(|field| format!("{owner}.{}: {}", text(&field.ident), text(&field.ty))).collect()
}

/// The lines for an item that is public as `path`.
fn describe(path: &str, item: &Item) -> Vec<String> {
    match item {
        Item::Fn(item) => vec![format!("{path} {}", text(&item.sig))],
        Item::Type(item) => vec![format!("{path}{} = {}", text(&item.generics), text(&item.ty))],
        Item::Struct(item) => {
            let head = format!("{path}{} struct {}", text(&item.generics), promises(&item.attrs));
            [vec![head], describe_fields(path, &item.fields, false)].concat()
        }
        Item::Enum(item) => {
            let mut lines = vec![format!("{path} enum {}", promises(&item.attrs))];
            for variant in &item.variants {
                let name = format!("{path}::{}", variant.ident);
                lines.push(format!("{name} {}", promises(&variant.attrs)));
                lines.extend(describe_fields(&name, &variant.fields, true));
            }
            lines
        }
        _ => panic!("{path} is of a kind that this test cannot describe"),
    }
}

/// The traits and public members that any module gives to the type that `definer` has under `name`.
fn describe_members(tree: &SourceTree, definer: &Path, name: &str) -> Vec<(String, Vec<String>)> {
    let mut lines = Vec::new();
    for (path, module) in &tree.0 {
        for item in &module.items {
            let Item::Impl(block) = item else { continue };
            let is_owner = text(&block.self_ty).split('<').next() == Some(name);
            if !is_owner || tree.definer(path, &[name.to_owned()]).as_ref() != Some(definer) {
                continue;
            }
            let needs = |own| [module.conditions.clone(), conditions(&block.attrs), conditions(own)].concat();
            lines.extend(block.trait_.iter().map(|name| (format!("impl {}", text(&name.1)), needs(&[]))));
            for member in &block.items {
                match member {
                    ImplItem::Fn(it) if is_public(&it.vis) => lines.push((text(&it.sig), needs(&it.attrs))),
                    ImplItem::Const(it) if is_public(&it.vis) => {
                        lines.push((format!("const {}: {}", it.ident, text(&it.ty)), needs(&it.attrs)));
                    }
                    _ => {}
                }
            }
        }
    }
    lines
}

fn is_hidden(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|attribute| text(attribute) == "#[doc(hidden)]")
}

/// The lines for everything in a public module, each with its conditions.
fn describe_module(tree: &SourceTree, module: &Path, public: &Path) -> Vec<(String, Vec<String>)> {
    let mut lines = Vec::new();
    for item in &tree.0[module].items {
        let (paths, gate) = match item {
            Item::Mod(child) if is_public(&child.vis) && !is_hidden(&child.attrs) => {
                lines.extend(describe_module(tree, &joined(module, &child.ident), &joined(public, &child.ident)));
                continue;
            }
            Item::Use(import) if is_public(&import.vis) && !is_hidden(&import.attrs) => {
                (imports(item), conditions(&import.attrs))
            }
            _ => match name_of(item).filter(|_| declares_public(item)) {
                Some(name) => (vec![vec![name]], Vec::new()),
                None => continue,
            },
        };
        for path in paths {
            let (definer, name) = (tree.definer(module, &path).unwrap(), path.last().unwrap());
            if definer.last() == Some(name)
                && !tree.0[&definer].items.iter().any(|item| name_of(item).as_ref() == Some(name))
            {
                lines.extend(describe_module(tree, &definer, &joined(public, name)));
                continue;
            }
            let public_path = joined(public, name).join("::");
            let definition = tree.0[&definer].items.iter().find(|item| name_of(item).as_ref() == Some(name)).unwrap();
            let gate = [&gate[..], &tree.0[module].conditions, &tree.0[&definer].conditions].concat();
            lines.extend(describe(&public_path, definition).into_iter().map(|line| (line, gate.clone())));
            for (member, needs) in describe_members(tree, &definer, name) {
                lines.push((format!("{public_path} {member}"), [gate.clone(), needs].concat()));
            }
        }
    }
    lines
}

fn declares_public(item: &Item) -> bool {
    let tokens: Vec<String> = item.to_token_stream().into_iter().map(|token| token.to_string()).collect();
    tokens.windows(2).any(|pair| pair[0] == "pub" && !pair[1].starts_with('('))
}

#[test]
fn the_public_api() {
    let mut lines = Vec::new();
    for (line, mut needs) in describe_module(&SourceTree::read("src/lib.rs"), &vec!["crate".into()], &Path::new()) {
        needs.sort();
        needs.dedup();
        lines.push(needs.iter().fold(line.trim_end().to_owned(), |line, need| format!("{line} [{need}]")));
    }
    lines.sort();
    insta::assert_snapshot!(lines.join("\n"));
}
