//! Writes the records and options of the JavaScript and Python packages from the Rust structs that define them.
//!
//! The tests fail while a written file is out of date. `INSTA_UPDATE=always cargo test packages` renews them.

use quote::ToTokens;
use syn::{Attribute, Item};

use crate::support::project;

const SHARED: [&str; 7] = [
    "src/base/json_lines.rs",
    "src/api/json/headers.rs",
    "src/api/json/records.rs",
    "src/api/json/view.rs",
    "src/api/embed/answers.rs",
    "src/api/embed/options.rs",
    "src/api/embed/writing.rs",
];
const NOTICE: &str = "Written by tests/suite/packages.rs from the library's structs. Change those.";

/// Rust's name for a type, TypeScript's and Python's. A record is in none, and has its own name in all.
const TYPES: [(&str, &str, &str); 15] = [
    ("String", "string", "str"),
    ("str", "string", "str"),
    ("Cow<str>", "string", "str"),
    ("bool", "boolean", "bool"),
    ("usize", "number", "int"),
    ("u64", "number", "int"),
    ("Timestamp", "Date", "datetime"),
    ("FilePath", "string", "Path"),
    ("Mail", "string", "bytes"),
    ("Octets", "", "bytes"),
    ("LimitsByName", "Partial<Record<Limit, number>>", "Mapping[str, int]"),
    ("Addresses", "string | string[]", "str | Sequence[str]"),
    ("Fields", "Record<string, string> | [string, string][]", "Mapping[str, str] | Sequence[tuple[str, str]]"),
    ("Files", "{ name: string; content: Uint8Array | string }[]", "Sequence[tuple[str, bytes]]"),
    ("Resources", "Record<string, Uint8Array | string>", "Mapping[str, bytes]"),
];

#[derive(Clone, Copy, PartialEq)]
enum Language {
    TypeScript,
    Python,
}

struct Definition {
    name: String,
    comment: String,
    fields: Vec<Field>,
    /// Of an enum.
    variants: Vec<String>,
}

struct Field {
    name: String,
    /// In JSON.
    key: String,
    comment: String,
    /// As Rust has it, without references and lifetimes.
    kind: String,
    may_be_absent: bool,
}

impl Definition {
    fn is_options(&self) -> bool {
        self.name.ends_with("Options")
    }

    fn type_of(&self, field: &Field, language: Language) -> String {
        let names = match (&*self.name, &*field.name) {
            (_, "severity") => quoted(mhtml::Severity::ALL),
            ("Link", "status") => quoted(mhtml::LinkStatus::ALL),
            ("ParseOptions", "match") => quoted(mhtml::MatchLevel::ALL),
            ("ViewOptions", "color_scheme") => quoted(mhtml::ColorScheme::ALL),
            ("PackOptions", "labels") => quoted(mhtml::LabelMethod::ALL),
            _ if self.is_options() => return option_type(&field.kind, language),
            _ => return spelled(&field.kind, language),
        };
        one_of(&names, language)
    }
}

fn quoted(names: &[impl ToString]) -> Vec<String> {
    names.iter().map(|name| format!("{:?}", name.to_string())).collect()
}

fn one_of(names: &[String], language: Language) -> String {
    if language == Language::Python { format!("Literal[{}]", names.join(", ")) } else { names.join(" | ") }
}

fn inside<'k>(kind: &'k str, start: &str) -> Option<&'k str> {
    kind.strip_prefix(start).map(|rest| &rest[..rest.len() - 1])
}

fn option_type(kind: &str, language: Language) -> String {
    let kind = inside(kind, "Option<").unwrap_or(kind);
    match language {
        Language::Python if kind == "Timestamp" => "datetime | str | None".into(),
        Language::Python if kind != "bool" => spelled(kind, language) + " | None",
        _ => spelled(kind, language),
    }
}

fn spelled(kind: &str, language: Language) -> String {
    let is_python = language == Language::Python;
    if let Some(inner) = inside(kind, "Option<") {
        return spelled(inner, language) + if is_python { " | None" } else { " | null" };
    }
    if let Some(inner) = inside(kind, "Vec<").or(inside(kind, "[")).map(|inner| spelled(inner, language)) {
        return if is_python { format!("list[{inner}]") } else { format!("{inner}[]") };
    }
    if let Some(inner) = inside(kind, "BTreeMap<str,") {
        return format!("dict[str, {}]", spelled(inner, language));
    }
    match TYPES.iter().find(|(rust, ..)| *rust == kind) {
        Some((_, typescript, python)) => String::from(if is_python { *python } else { *typescript }),
        None => kind.strip_suffix("Record").unwrap_or_else(|| panic!("no package has a type for {kind}")).into(),
    }
}

/// The text in quotation marks after `key =`, in each attribute that has it.
fn values(attributes: &[Attribute], key: &str) -> Vec<String> {
    let texts = attributes.iter().map(|attribute| attribute.meta.to_token_stream().to_string());
    let literals =
        texts.filter_map(|text| Some(text.split_once(&format!("{key} = "))?.1.trim_end_matches(')').to_owned()));
    literals.map(|literal| syn::parse_str::<syn::LitStr>(&literal).unwrap().value().trim().into()).collect()
}

fn field(field: &syn::Field) -> Option<Field> {
    let is_hidden = field.attrs.iter().any(|one| one.meta.to_token_stream().to_string() == "doc (hidden)");
    let name = field.ident.as_ref()?.to_string().replace("r#", "");
    let tokens = field.ty.to_token_stream().to_string();
    let kind: String = tokens.split(' ').filter(|token| *token != "&" && !token.starts_with('\'')).collect();
    (!is_hidden).then(|| Field {
        key: values(&field.attrs, "rename").pop().unwrap_or(name.clone()),
        name,
        comment: values(&field.attrs, "doc").join(" "),
        kind: kind.replace("<,", "<").replace("<>", ""),
        may_be_absent: !values(&field.attrs, "skip_serializing_if").is_empty(),
    })
}

/// The structs and enums that have a comment and go to or come from JSON.
fn definitions(files: &[&str]) -> Vec<Definition> {
    let items =
        files.iter().flat_map(|file| syn::parse_file(&std::fs::read_to_string(project(file)).unwrap()).unwrap().items);
    let definitions = items.filter_map(|item| {
        let (name, attributes, fields, variants) = match item {
            Item::Struct(own) => (own.ident, own.attrs, own.fields.iter().filter_map(field).collect(), Vec::new()),
            Item::Enum(own) => {
                let names = Vec::from_iter(own.variants.iter().map(|one| one.ident.to_string().to_lowercase()));
                (own.ident, own.attrs, Vec::new(), quoted(&names))
            }
            _ => return None,
        };
        let is_json = attributes
            .iter()
            .any(|one| one.path().is_ident("derive") && one.to_token_stream().to_string().contains("erialize"));
        let (name, comment) = (name.to_string().replace("Record", ""), values(&attributes, "doc").join(" "));
        let is_wanted = is_json && !comment.is_empty() && fields.len() + variants.len() > 0;
        is_wanted.then_some(Definition { name, comment, fields, variants })
    });
    definitions.collect()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split(['_', '-']);
    let first = words.next().unwrap().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

fn typescript(definitions: &[Definition]) -> String {
    let comment =
        |indent: &str, text: &str| if text.is_empty() { String::new() } else { format!("{indent}/** {text} */\n") };
    let limits = mhtml::Limit::ALL.iter().filter(|limit| **limit != mhtml::Limit::Time);
    let limits = quoted(&Vec::from_iter(limits.map(|limit| camel_case(limit.name()))));
    let mut code = format!("// {NOTICE}\n\nexport type Limit =\n  | {};\n", limits.join("\n  | "));
    for definition in definitions {
        code += &format!("\n{}", comment("", &definition.comment));
        if !definition.variants.is_empty() {
            code += &format!("export type {} = {};\n", definition.name, definition.variants.join(" | "));
            continue;
        }
        code += &format!("export interface {} {{\n", definition.name);
        for field in &definition.fields {
            let mark = if definition.is_options() || field.may_be_absent { "?" } else { "" };
            let kind = definition.type_of(field, Language::TypeScript);
            code += &format!("{}  {}{mark}: {kind};\n", comment("  ", &field.comment), camel_case(&field.key));
        }
        code += "}\n";
    }
    code
}

fn python(definitions: &[Definition]) -> String {
    let mut code = format!(
        "# {NOTICE}\n\nfrom __future__ import annotations\n\nfrom collections.abc import Mapping, Sequence\n\
         from dataclasses import dataclass, field\nfrom datetime import datetime\nfrom pathlib import Path\n\
         from typing import Literal, TypedDict\n\nfrom mhtml._record import Person, Record\n"
    );
    for definition @ Definition { name, comment, .. } in definitions {
        if !definition.variants.is_empty() {
            code += &format!("\n\n# {comment}\n{name} = {}\n", one_of(&definition.variants, Language::Python));
            continue;
        }
        code += &match &**name {
            _ if definition.is_options() => format!("\n\nclass {name}(TypedDict, total=False):\n"),
            "Address" => format!("\n\n@dataclass(frozen=True, kw_only=True)\nclass {name}(Person):\n"),
            _ => format!("\n\n@dataclass(frozen=True, kw_only=True)\nclass {name}(Record):\n"),
        };
        code += &format!("    \"\"\"{comment}\"\"\"\n\n");
        for field in &definition.fields {
            let name = if field.name == "from" { "from_" } else { &field.name };
            let default = match () {
                () if field.key != name && !definition.is_options() => {
                    format!(" = field(metadata={{\"key\": {:?}}})", field.key)
                }
                () if field.may_be_absent => " = False".into(),
                () => String::new(),
            };
            code.extend((!field.comment.is_empty()).then(|| format!("    #: {}\n", field.comment)));
            code += &format!("    {name}: {}{default}\n", definition.type_of(field, Language::Python));
        }
    }
    code
}

fn assert_current(file: &str, code: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(project(file), code).unwrap();
    }
    assert_eq!(std::fs::read_to_string(project(file)).unwrap().replace("\r\n", "\n"), code, "{file}");
}

#[test]
fn the_types_of_the_javascript_package_are_the_librarys() {
    assert_current("bindings/js/src/records.ts", &typescript(&definitions(&SHARED)));
}

#[test]
fn the_types_of_the_python_package_are_the_librarys() {
    let files = [&SHARED[..], &["bindings/python/src/records.rs"]].concat();
    assert_current("bindings/python/python/mhtml/_records.py", &python(&definitions(&files)));
}
