//! What users stored with a release opens whole in every later one.

use crate::support::*;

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
