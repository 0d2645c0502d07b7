//! What programs depend on besides the Rust API. A snapshot here may gain lines; a line that changes or goes is a break.

use crate::support::*;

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
        ColorScheme,
        Disposition,
        Paper,
        batch::Format,
        batch::LeftOut,
        filter::Action,
        filter::Verdict,
        filter::SignatureKind,
        filter::Direction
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
        "view",
        "reply",
        "forward",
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
        "view --json --message 3 samples/mailbox.mbox",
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
fn a_stored_archive_is_converted_again_in_place_and_keeps_its_fields() {
    let scratch = Scratch::new();
    scratch.write("mailbox.mbox", stored("mailbox.mbox"));
    scratch.write("old/manifest.jsonl", stored("manifest.jsonl"));
    (1..=3).for_each(|number| scratch.write(format!("old/mailbox/00000{number}.html"), "as release 0.1 made it"));
    assert_has(&scratch.run("convert mailbox.mbox -o old").stderr, &["3 messages converted, 0 unchanged"]);
    assert_has(&scratch.run("convert mailbox.mbox -o old").stderr, &["0 messages converted, 3 unchanged"]);
    scratch.run("convert mailbox.mbox -o new");
    assert!(scratch.files("old") == scratch.files("new"));
    let entries = |manifest: &str| -> Vec<serde_json::Map<String, serde_json::Value>> {
        manifest.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let (old, new) =
        (entries(str::from_utf8(&stored("manifest.jsonl")).unwrap()), entries(&scratch.read("new/manifest.jsonl")));
    assert_eq!(old.len(), new.len());
    for (old, new) in old.iter().zip(&new) {
        old.iter()
            .filter(|(name, _)| *name != "path")
            .for_each(|(name, value)| assert_eq!(&new[name], value, "{name}"));
    }
}

/// When this snapshot changes after a release, `REVISION` in src/batch/entry.rs must rise.
#[test]
fn outputs_change_only_with_the_revision() {
    use sha2::Digest;

    let scratch = Scratch::new();
    let inputs = ["tests/fixtures/link-cases", "tests/fixtures/reports", "tests/fixtures/faults"].map(project);
    let mut digest = sha2::Sha256::new();
    for (out, flags) in [("plain", &[][..]), ("safe", &["--safe"]), ("folders", &["--to", "dir"])] {
        finish(binary().arg("convert").args(&inputs).args(flags).arg("-o").arg(scratch.path(out)), b"");
        let outputs =
            scratch.files(out).into_iter().filter(|(name, _)| name.contains('/') && !name.starts_with("_index/"));
        outputs.for_each(|(_, bytes)| digest.update(bytes));
    }
    let entry: serde_json::Value =
        serde_json::from_str(scratch.read("plain/manifest.jsonl").lines().next().unwrap()).unwrap();
    insta::assert_snapshot!(format!("revision {}: {:02x?}", entry["revision"], &digest.finalize()[..8]));
}
