//! What users stored with a release opens whole in every later one.

use crate::support::*;

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/fixtures/release-0.1").join(name)).unwrap()
}

/// A copy of what a release stored, and a new mail in `in`.
fn release(version: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, content) in files_in(&project(&format!("tests/fixtures/release-{version}"))) {
        scratch.write(name, content);
    }
    scratch.write("in/new.eml", "From: a@example.org\r\nSubject: New\r\n\r\nOne more.\r\n");
    scratch
}

fn entries(manifest: &str) -> Vec<serde_json::Map<String, serde_json::Value>> {
    manifest.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_one_entry_is_added(old: &str, new: &str) {
    let (old, new) = (entries(old), entries(new));
    assert_eq!((old.len(), new.len()), (3, 4));
    for entry in &old {
        let lasting = || entry.iter().filter(|(name, _)| *name != "path");
        assert!(new.iter().any(|kept| lasting().all(|(name, value)| kept.get(name) == Some(value))), "{entry:?}");
    }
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
    let (old, new) =
        (entries(str::from_utf8(&stored("manifest.jsonl")).unwrap()), entries(&scratch.read("new/manifest.jsonl")));
    assert_eq!(old.len(), new.len());
    for (old, new) in old.iter().zip(&new) {
        old.iter()
            .filter(|(name, _)| *name != "path")
            .for_each(|(name, value)| assert_eq!(&new[name], value, "{name}"));
    }
}

#[test]
fn a_stored_archive_grows_and_keeps_its_pages_inventory_and_search() {
    let scratch = release("0.2");
    let pages = scratch.files("archive/mailbox");
    let (manifest, inventory) = (scratch.read("archive/manifest.jsonl"), scratch.read("archive/inventory.csv"));
    assert_has(&scratch.run("convert in -o archive").stderr, &["1 message converted"]);
    assert!(pages.len() == 3 && pages == scratch.files("archive/mailbox"));
    assert_one_entry_is_added(&manifest, &scratch.read("archive/manifest.jsonl"));
    assert_has(&scratch.read("archive/inventory.csv"), &inventory.lines().collect::<Vec<_>>());
    assert_has(&scratch.read("archive/index.html"), &["mailbox/000001.html", "All messages (4)"]);
    for query in ["ferry-runs", "subject:january", "from:news@example.org", "has:unsearched"] {
        assert_has(&scratch.run(&format!("search {query} archive")).stdout, &["000001.html"]);
    }
}

#[test]
fn a_stored_mbox_grows_at_its_end() {
    let scratch = release("0.2");
    let (mbox, manifest) = (scratch.read("all.mbox"), scratch.read("all.mbox.manifest.jsonl"));
    assert_has(&scratch.run("convert in --to mbox -o all.mbox").stderr, &["1 message converted"]);
    assert!(scratch.read("all.mbox").strip_prefix(&mbox).unwrap().starts_with("From "));
    assert_one_entry_is_added(&manifest, &scratch.read("all.mbox.manifest.jsonl"));
}

#[test]
fn a_stored_warc_file_grows_and_keeps_its_records() {
    let scratch = release("0.2");
    let records = || crate::warc::records(&std::fs::read(scratch.path("all.warc")).unwrap());
    let mut old = records();
    assert_has(&scratch.run("convert in --to warc -o all.warc").stderr, &["1 message converted"]);
    let mut new = records();
    let [old_manifest, new_manifest] = [&mut old, &mut new].map(|all| String::from_utf8(all.pop().unwrap().1).unwrap());
    assert_one_entry_is_added(&old_manifest, &new_manifest);
    old.retain(|(fields, _)| fields["WARC-Type"] != "warcinfo");
    assert!(old.len() >= 3 && old.iter().all(|record| new.contains(record)));
}

#[test]
fn a_stored_policy_with_a_proxy_overrides_and_named_rules_still_works() {
    let scratch = release("0.2");
    let filter = |envelope: &str| {
        let mut command = binary();
        command.arg("filter").arg("--config").arg(scratch.path("policy.toml")).args(envelope.split(' '));
        finish(&mut command, &sample("newsletter.eml")).stdout
    };
    assert_has(&filter("--from a@example.com --direction outbound"), &["verdict=pass", "block-remote"]);
    assert_has(&filter("--from a@example.com --direction inbound"), &["X-MHTML-Flag: mark; A table"]);
    assert_lacks(&filter("--from a@partner.example --to b@example.org --direction outbound"), &["block-remote"]);
}

#[test]
fn the_blocked_urls_of_a_stored_mail_can_be_read_back() {
    assert_eq!(release("0.2").run("links --blocked filtered.eml").stdout, "https://tracker.example.com/open.gif\n");
}

/// Of its three mails a query left the third out, and the second was removed.
#[test]
fn an_archive_with_a_log_is_whole_searchable_and_its_own_source() {
    let scratch = release("0.3");
    assert_has(&scratch.run("verify archive mailbox.mbox").stderr, &["is whole, and lacks nothing"]);
    for query in ["ferry", "departs", "from:news@example.org"] {
        assert_has(&scratch.run(&format!("search {query} archive")).stdout, &["000001.html"]);
    }
    assert_has(&scratch.run("convert archive --to text -o again").stderr, &["1 message converted"]);
}

#[test]
fn an_archive_with_a_log_grows_and_keeps_removed_mail_out() {
    let scratch = release("0.3");
    assert_eq!(scratch.run("convert mailbox.mbox in -o archive").status, 0);
    let subjects = entries(&scratch.read("archive/manifest.jsonl")).into_iter().map(|entry| entry["subject"].clone());
    let mut subjects = Vec::from_iter(subjects.map(|subject| subject.as_str().unwrap().to_owned()));
    subjects.sort();
    assert_eq!(subjects, ["Harbour news for January", "New", "Re: Harbour news for January"]);
    assert_has(&scratch.read("archive/mailbox/000001.html"), &["The ferry runs"]);
    assert_eq!(scratch.run("verify archive").status, 0);
}

#[test]
fn single_files_with_a_log_are_whole_and_grow() {
    let scratch = release("0.3");
    for name in ["all.mbox", "all.wacz", "all.jsonl"] {
        assert_eq!(scratch.run(&format!("verify {name} mailbox.mbox")).status, 0, "{name}");
        assert_has(&scratch.run(&format!("convert in -o {name}")).stderr, &["1 message converted"]);
        assert_eq!(scratch.run(&format!("verify {name} mailbox.mbox in")).status, 0, "{name}");
        assert_eq!(scratch.read(&format!("{name}.inventory.csv")).lines().count(), 5, "{name}");
    }
}

#[test]
fn a_stored_list_still_names_its_mail() {
    let listed = release("0.3").run("convert mailbox.mbox --only removed.csv --to text -o out");
    assert_has(&listed.stderr, &["1 message converted", "2 left out"]);
}

#[test]
fn a_packed_page_and_a_packed_mail_still_open_whole() {
    for (name, count) in [("packed.mhtml", 3), ("packed.eml", 2)] {
        let packed = std::fs::read(release("0.3").path(name)).unwrap();
        assert_eq!(reached_bodies(&packed, mhtml::MatchLevel::Strict).len(), count, "{name}");
    }
}

#[test]
fn a_stored_policy_with_a_banner_and_a_removal_still_works() {
    use mhtml::filter::{Envelope, Policy};
    let policy = Policy::from_file(release("0.3").path("policy.toml")).unwrap();
    let page_for = |recipient: &str| {
        let envelope = Envelope::new().sender("a@example.com").recipient(recipient);
        convert(&policy.for_envelope(envelope).apply(&sample("newsletter.eml")).bytes)
    };
    assert_has(&page_for("ada@example.org"), &["This mail is from outside", "Ask for the table."]);
    assert_lacks(&page_for("accounts@example.org"), &["Ask for the table."]);
}
