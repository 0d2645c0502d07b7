//! Inputs that are not plain MIME, and what mailboxes know of their messages.

use std::io::{Cursor, Write};

use mhtml::source::{Item, Source};
use serde_json::{Value, json};

use crate::support::*;

pub fn items(input: Vec<u8>) -> Vec<mhtml::Result<Item>> {
    Source::from_reader("input", Cursor::new(input)).unwrap().collect()
}

pub fn only_message(input: Vec<u8>) -> Vec<u8> {
    let [item] = &items(input)[..] else { panic!("there is not one message") };
    item.as_ref().unwrap().bytes.to_vec()
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn mbox(fields: &[&str]) -> String {
    fields
        .iter()
        .map(|fields| format!("From - Mon Jan  5 09:30:00 2004\n{fields}\nTo: a@example.org\n\nText\n\n"))
        .collect()
}

/// The fields `names` of each line of a file of JSON.
fn lines(scratch: &Scratch, file: &str, names: &[&str]) -> Value {
    let pick = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        Value::from_iter(names.iter().map(|&name| line[name].clone()))
    };
    scratch.read(file).lines().map(pick).collect()
}

#[test]
fn gzip_is_undone_and_what_stands_before_its_damage_is_kept() {
    assert_eq!(only_message(gzip(gzip(MAIL))), MAIL.as_bytes());
    let whole = gzip(mbox(&["Subject: 1", "Subject: 2", "Subject: 3"]));
    assert_eq!(Vec::from_iter(items(whole.clone()).iter().map(Result::is_ok)), [true, true, true]);
    assert_eq!(Vec::from_iter(items(whole[..whole.len() - 4].to_vec()).iter().map(Result::is_ok)), [true, true, false]);
}

#[test]
fn nothing_expands_without_end() {
    let refused = run("convert --max-output 1M -", gzip(format!("{MAIL}\r\n{}", " ".repeat(2 << 20))));
    assert_has(&refused.stderr, &["standard input: it expands past the limit of 1048576 bytes"]);
    let nested = (0..8).fold(MAIL.as_bytes().to_vec(), |inner, _| gzip(inner));
    assert_has(&items(nested)[0].as_ref().unwrap_err().to_string(), &["too many archives"]);
}

#[test]
fn folders_labels_and_flags_reach_the_manifest() {
    let scratch = Scratch::new();
    scratch.write("disk/Inbox", mbox(&["X-Mozilla-Status: 0009", "X-Gmail-Labels: Spam,\"a, b\",=?utf-8?q?=C3=BC?="]));
    scratch.write("disk/Inbox.sbd/Work", mbox(&["X-Mozilla-Status: 0001"]));
    scratch.write("disk/Maildir/.Lists.Rust/cur/1;2,DS", MAIL);
    assert_eq!(scratch.run("convert disk -o out").status, 0);
    let expected = json!([
        ["Inbox/000001.html", "Inbox", null, ["deleted"]],
        ["Inbox/000002.html", "Inbox", ["Spam", "a, b", "ü"], ["junk"]],
        ["Inbox/Work/000001.html", "Inbox/Work", null, null],
        ["Maildir/Lists/Rust/1;2,DS.html", "Maildir/Lists/Rust", null, ["draft"]],
    ]);
    assert_eq!(lines(&scratch, "out/manifest.jsonl", &["output", "folder", "labels", "flags"]), expected);
}

#[test]
fn what_is_skipped_is_recorded_with_what_it_seems_to_be() {
    let scratch = Scratch::new();
    scratch.write("a/report", "%PDF-1.4");
    scratch.write("b/notes.txt", "Buy tea");
    for input in ["a", "b", "a"] {
        assert_eq!(scratch.run(&format!("convert {input} -o out")).status, 0);
    }
    let expected = json!([["a/report", "a PDF document"], ["b/notes.txt", "text with no message header"]]);
    assert_eq!(lines(&scratch, "out/skipped.jsonl", &["source", "seems"]), expected);
}
