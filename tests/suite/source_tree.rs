//! The library's source as a tree of modules, with our own macros expanded and imports followed.

use std::collections::BTreeMap;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Item, UseTree};

use crate::support::project;

/// The steps of a path. A module's begins with `crate`.
pub type Path = Vec<String>;

pub struct Module {
    pub items: Vec<Item>,
    /// The `cfg` attributes of the module and of those around it.
    pub conditions: Vec<String>,
}

pub struct SourceTree(pub BTreeMap<Path, Module>);

impl SourceTree {
    /// Reads the crate whose root is the file `root` of the project.
    pub fn read(root: &str) -> Self {
        let mut tree = Self(BTreeMap::new());
        tree.load(vec!["crate".into()], project(root), Vec::new());
        tree
    }

    fn load(&mut self, path: Path, file: std::path::PathBuf, outer: Vec<String>) {
        let items: Vec<Item> = parse(&file).into_iter().flat_map(expand).collect();
        for item in &items {
            let Item::Mod(child @ syn::ItemMod { content: None, .. }) = item else { continue };
            if conditions(&child.attrs) == ["test"] {
                continue;
            }
            let flat = file.with_file_name(format!("{}.rs", child.ident));
            let file = if flat.exists() { flat } else { flat.with_extension("").join("mod.rs") };
            self.load(joined(&path, &child.ident), file, [outer.clone(), conditions(&child.attrs)].concat());
        }
        self.0.insert(path, Module { items, conditions: outer });
    }

    /// The module that defines what `path` names in the module `from`, or nothing if that is another crate.
    pub fn definer(&self, from: &Path, path: &[String]) -> Option<Path> {
        let Some((first, rest)) = path.split_first() else { return Some(from.clone()) };
        let child = joined(from, first);
        match first.as_str() {
            "crate" => return self.definer(&vec![first.clone()], rest),
            "self" => return self.definer(from, rest),
            "super" => return self.definer(&from[..from.len() - 1].to_vec(), rest),
            _ if self.0.contains_key(&child) => return self.definer(&child, rest),
            _ => {}
        }
        let items = &self.0[from].items;
        if items.iter().any(|item| name_of(item).as_ref() == Some(first)) {
            return Some(from.clone());
        }
        let import =
            items.iter().flat_map(imports).find(|import| import[0] != *first && import.last() == Some(first))?;
        self.definer(from, &[&import, rest].concat())
    }
}

fn parse(file: &std::path::Path) -> Vec<Item> {
    syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap().items
}

pub fn joined(path: &Path, step: impl ToString) -> Path {
    [&path[..], &[step.to_string()]].concat()
}

pub fn conditions(attributes: &[Attribute]) -> Vec<String> {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.map(|attribute| attribute.meta.require_list().unwrap().tokens.to_string()).collect()
}

pub fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

/// The paths that a `use` item names.
pub fn imports(item: &Item) -> Vec<Path> {
    fn flatten(before: &Path, tree: &UseTree) -> Vec<Path> {
        match tree {
            UseTree::Path(step) => flatten(&joined(before, &step.ident), &step.tree),
            UseTree::Name(name) if name.ident == "self" => vec![before.clone()],
            UseTree::Name(name) => vec![joined(before, &name.ident)],
            UseTree::Rename(name) => vec![joined(before, &name.ident)],
            UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(before, tree)).collect(),
            UseTree::Glob(_) => panic!("a glob import hides what {before:?} gives"),
        }
    }
    match item {
        Item::Use(item) => flatten(&Vec::new(), &item.tree),
        _ => Vec::new(),
    }
}

/// The items that a call of `named_enum!` makes. Any other macro that could make items must be taught here.
fn expand(item: Item) -> Vec<Item> {
    let is_private = |call: &syn::Macro| {
        call.path.segments.iter().any(|step| step.ident == "thread_local" || step.ident == "self_cell")
    };
    let call = match &item {
        Item::Macro(call) if call.ident.is_none() && !is_private(&call.mac) => &call.mac,
        _ => return vec![item],
    };
    assert!(call.path.is_ident("named_enum"), "{}", call.path.to_token_stream());
    let mut declaration: Vec<TokenTree> = call.tokens.clone().into_iter().collect();
    let description = declaration.len() - 3..declaration.len() - 1;
    declaration.drain(description);
    let declared: syn::ItemEnum = syn::parse2(declaration.into_iter().collect()).unwrap();

    let Item::Macro(definition) = &parse(&project("src/base/diag/names.rs"))[0] else { panic!() };
    let Some(TokenTree::Group(body)) = definition.mac.tokens.clone().into_iter().nth(3) else { panic!() };
    let mut items = syn::parse2::<syn::File>(substitute(body.stream(), &declared.ident)).unwrap().items;
    let Item::Enum(made) = &mut items[0] else { panic!() };
    made.attrs.extend(declared.attrs);
    made.variants = declared.variants;
    items
}

/// A macro's body without its repetitions, and with `name` for every variable but `$crate`.
fn substitute(body: TokenStream, name: &syn::Ident) -> TokenStream {
    let (mut tokens, mut made) = (body.into_iter(), TokenStream::new());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == '$' => match tokens.next().unwrap() {
                TokenTree::Group(_) => _ = tokens.find(|token| ["*", "+"].contains(&&*token.to_string())),
                TokenTree::Ident(variable) if variable == "crate" => variable.to_tokens(&mut made),
                _ => name.to_tokens(&mut made),
            },
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), substitute(group.stream(), name)).to_tokens(&mut made)
            }
            token => token.to_tokens(&mut made),
        }
    }
    made
}
