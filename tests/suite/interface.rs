//! Everything that programs depend on. A snapshot here may gain lines; a line that changes or goes is a break.

use quote::ToTokens;
use syn::{Fields, ImplItem, Item, Visibility};

use crate::support::*;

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

fn describe(item: &Item, public_types: &[String]) -> Vec<String> {
    match item {
        Item::Fn(item) if is_public(&item.vis) => vec![text(&item.sig)],
        Item::Mod(item) if is_public(&item.vis) => vec![format!("mod {}", item.ident)],
        Item::Type(item) if is_public(&item.vis) => {
            vec![format!("{}{} = {}", item.ident, text(&item.generics), text(&item.ty))]
        }
        Item::Struct(item) if is_public(&item.vis) => {
            let head = format!("{}{} struct {}", item.ident, text(&item.generics), promises(&item.attrs));
            [vec![head], describe_fields(&item.ident.to_string(), &item.fields, false)].concat()
        }
        Item::Enum(item) if is_public(&item.vis) => {
            let variants = item.variants.iter().flat_map(|variant| {
                let name = format!("{}::{}", item.ident, variant.ident);
                [vec![format!("{name} {}", promises(&variant.attrs))], describe_fields(&name, &variant.fields, true)]
                    .concat()
            });
            variants.chain([format!("{} enum {}", item.ident, promises(&item.attrs))]).collect()
        }
        Item::Impl(item) => {
            let owner = text(&item.self_ty).split('<').next().unwrap().to_owned();
            let methods = item.items.iter().filter_map(|member| match member {
                ImplItem::Fn(method) if is_public(&method.vis) => Some(format!("{owner} {}", text(&method.sig))),
                _ => None,
            });
            let is_listed = public_types.contains(&owner);
            methods
                .chain(item.trait_.iter().filter(|_| is_listed).map(|name| format!("{owner} impl {}", text(&name.1))))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The `unreachable_pub` lint makes every `pub` in the library a part of its API.
#[test]
fn the_public_api() {
    let sources = files_in(&project("src")).into_iter().filter(|(path, _)| !path.starts_with("bin/"));
    let items: Vec<Item> =
        sources.flat_map(|(_, code)| syn::parse_file(str::from_utf8(&code).unwrap()).unwrap().items).collect();
    let public_types: Vec<String> = (items.iter())
        .filter_map(|item| match item {
            Item::Struct(item) if is_public(&item.vis) => Some(item.ident.to_string()),
            Item::Enum(item) if is_public(&item.vis) => Some(item.ident.to_string()),
            _ => None,
        })
        .collect();
    let mut lines: Vec<String> =
        items.iter().flat_map(|item| describe(item, &public_types)).map(|line| line.trim_end().to_owned()).collect();
    lines.sort();
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn the_names_of_codes_rules_and_other_values() {
    macro_rules! listed {
        ($($name:ty),+) => {
            [$(<$name>::ALL.iter().map(|value| format!("{}::{value:?} = {value}\n", stringify!($name))).collect::<String>()),+].concat()
        };
    }
    use mhtml::*;
    let names = listed!(
        FindingCode,
        Severity,
        Limit,
        MatchLevel,
        MatchRule,
        LinkKind,
        LinkStatus,
        UrlContext,
        LabelMethod,
        OmissionReason,
        Fix,
        ChangeKind,
        filter::Action,
        filter::Verdict
    );
    insta::assert_snapshot!(names);
}

/// These types can cross threads, or this does not compile.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(mhtml::Page<'_>, mhtml::Link<'_>, mhtml::Error, mhtml::filter::Policy, mhtml::Renderer<'_>)>();
};

#[test]
fn the_flags() {
    let commands = [
        "convert",
        "links",
        "parts",
        "cat",
        "check",
        "url",
        "pack",
        "repair",
        "filter",
        "milter",
        "man",
        "completions",
    ];
    let flags = commands.map(|command| {
        let help = run(&format!("{command} -h"), "").stdout;
        let lines = help.lines().map(str::trim).filter(|line| {
            line.starts_with(['-', '<', '[']) && !line.contains("possible values") && !line.starts_with("[default")
        });
        lines.map(|line| format!("{command} {}\n", line.split("  ").next().unwrap())).collect::<String>()
    });
    insta::assert_snapshot!(flags.concat());
}

#[test]
fn the_json_fields() {
    let commands = [
        "links --json samples/mailbox.mbox",
        "parts --json samples/broken.eml",
        "check --json samples/mailbox.mbox README.md",
        "url --json --explain http://a/é",
    ];
    let pretty =
        |line: &str| serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(line).unwrap()).unwrap();
    insta::assert_snapshot!(
        commands
            .map(|command| format!("$ {command}\n{}\n", pretty(run(command, "").stdout.lines().next().unwrap())))
            .concat()
    );
}

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/fixtures/release-0.1").join(name)).unwrap()
}

#[test]
fn a_stored_configuration_with_every_key_still_works() {
    let policy = mhtml::filter::Policy::from_toml(str::from_utf8(&stored("policy.toml")).unwrap()).unwrap();
    insta::assert_debug_snapshot!((policy.limits(), policy.apply(&sample("broken.eml")).report.to_string()));
}

#[test]
fn stored_packed_messages_still_open_whole() {
    for method in ["encode", "escape", "cid"] {
        assert_eq!(reached_bodies(&stored(&format!("packed-{method}.mhtml")), mhtml::MatchLevel::Strict).len(), 3);
    }
}

#[test]
fn a_stored_manifest_is_still_resumed_and_written_alike() {
    let scratch = Scratch::new();
    scratch.write("mailbox.mbox", stored("mailbox.mbox"));
    scratch.write("old/manifest.jsonl", stored("manifest.jsonl"));
    (1..=3).for_each(|number| scratch.write(format!("old/mailbox/00000{number}.html"), ""));
    assert_has(&scratch.run("convert mailbox.mbox -o old").stderr, &["0 messages converted, 3 unchanged"]);
    scratch.run("convert mailbox.mbox -o new");
    let without_paths = |manifest: &str| -> Vec<serde_json::Value> {
        let mut entries: Vec<serde_json::Value> =
            manifest.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        entries.iter_mut().for_each(|entry| assert!(entry["path"].take().is_string()));
        entries
    };
    assert_eq!(
        without_paths(&scratch.read("new/manifest.jsonl")),
        without_paths(str::from_utf8(&stored("manifest.jsonl")).unwrap())
    );
}
