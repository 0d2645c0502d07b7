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

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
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
pub fn lines(scratch: &Scratch, file: &str, names: &[&str]) -> Value {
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

fn emlx(message: &str, flags: u64) -> String {
    let list =
        format!("<?xml version=\"1.0\"?>\n<plist><dict><key>flags</key><integer>{flags}</integer></dict></plist>\n");
    format!("{:<10}\n{message}{list}", message.len())
}

fn partial_emlx() -> String {
    let left_out = |name: &str| part(&format!("text/csv; name={name}"), "X-Apple-Content-Length: 4", "");
    emlx(
        &format!(
            "{MAIL}{}",
            multipart("mixed", &[part("text/plain", "", "Text"), left_out("a.csv"), left_out("b.csv")])
        ),
        1 << 24,
    )
}

#[test]
fn an_emlx_is_its_message_whatever_its_line_ends() {
    let message = "Subject: Lunch\n\nAt one\n";
    assert_eq!(only_message(emlx(message, 0).into()), message.as_bytes());
    assert_eq!(only_message(emlx(message, 0).replace('\n', "\r\n").into()), message.replace('\n', "\r\n").as_bytes());
}

#[test]
fn apple_mails_attachments_are_put_back_and_one_that_is_gone_is_a_defect() {
    let scratch = Scratch::new();
    scratch.write("disk/Old.mbox/0F3A/Data/Messages/7.partial.emlx", partial_emlx());
    scratch.write("disk/Old.mbox/0F3A/Data/Attachments/7/2/a.csv", "a,b");
    scratch.write("disk/Work/Attachments/2020/01/a.eml", MAIL);
    assert_has(&scratch.run("convert disk -o out").stderr, &["2 messages converted"]);
    assert_has(
        &scratch.read("out/Old/7.html"),
        &["base64,YSxi", "&quot;b.csv&quot; apart from this message, and it is missing"],
    );
    let entry = &lines(&scratch, "out/manifest.jsonl", &["folder", "flags", "defects"])[0];
    assert_eq!((&entry[0], &entry[1]), (&json!("Old"), &json!(["junk"])));
    assert_eq!(
        (&entry[2][0]["code"], &entry[2][0]["part"], &entry[2][1]),
        (&json!("absent-body"), &json!("3"), &Value::Null)
    );
}

#[test]
fn a_webarchive_has_its_pictures_and_frames() {
    let dictionary = |pairs: Vec<(&str, plist::Value)>| plist::Value::Dictionary(pairs.into_iter().collect());
    let resource = |name: &str, media_type: &str, data: &[u8]| {
        dictionary(vec![
            ("WebResourceURL", format!("http://example.org/{name}").into()),
            ("WebResourceMIMEType", media_type.into()),
            ("WebResourceTextEncodingName", "koi8-r".into()),
            ("WebResourceData", plist::Value::Data(data.into())),
        ])
    };
    let picture = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, PNG).unwrap();
    let frame = dictionary(vec![
        ("WebMainResource", resource("frame", "text/html", b"<!DOCTYPE html><img src='a b.png'>")),
        ("WebSubresources", vec![resource("a%20b.png", "image/png", &picture)].into()),
    ]);
    let archive = dictionary(vec![
        ("WebMainResource", resource("", "text/html", b"\xc4\xc1<iframe src=frame></iframe>")),
        ("WebSubframeArchives", vec![frame].into()),
    ]);
    let (mut binary, mut xml) = (Vec::new(), Vec::new());
    archive.to_writer_binary(&mut binary).unwrap();
    archive.to_writer_xml(&mut xml).unwrap();
    assert_has(&items(binary[..binary.len() - 9].to_vec())[0].as_ref().unwrap_err().to_string(), &["damaged"]);
    let mime = only_message(binary);
    assert_eq!(mime, only_message(xml));
    assert_in_order(&convert(mime), &["content=\"http://example.org/\"", "да<iframe srcdoc=", "base64,PNG"]);
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        let method =
            if path.ends_with(".eml") { zip::CompressionMethod::STORE } else { zip::CompressionMethod::DEFLATE };
        writer
            .start_file(
                *path,
                zip::write::SimpleFileOptions::default().compression_method(method).large_file(path.ends_with(".gz")),
            )
            .unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_zip_gives_all_the_mail_in_it_and_accounts_for_the_rest() {
    let scratch = Scratch::new();
    let mut archive = zip(&[
        ("../../up.eml", MAIL.as_bytes()),
        ("Apple/Attachments/7/2/a.csv", b"a,b"),
        ("Apple/Messages/7.partial.emlx", partial_emlx().as_bytes()),
        ("Mail/All.mbox.gz", &gzip(mbox(&["Subject: 1"]))),
        ("bad.eml", b"Subject: Spoiled\r\n\r\n"),
        ("inner.zip", &zip(&[("a.msg", &crate::outlook::sample_msg()), ("b.pst", &crate::outlook::sample_pst(true))])),
        ("letter.docx", &zip(&[("[Content_Types].xml", b"<?xml"), ("a.eml", MAIL.as_bytes())])),
    ]);
    let at = memchr::memmem::find(&archive, b"Spoiled").unwrap();
    archive[at] = b's';
    scratch.write("takeout.zip", archive);
    let first = scratch.run("convert takeout.zip -o out");
    assert_has(
        &first.stderr,
        &["(bad.eml): it is damaged in the archive", "6 messages converted, 0 unchanged, 1 failed"],
    );
    let expected = json!([
        ["../../up.eml", "takeout/up.html"],
        ["Apple/Messages/7.partial.emlx", "takeout/Apple/7.html"],
        ["Mail/All.mbox.gz", "takeout/Mail/All/000003.html"],
        ["bad.eml", null],
        ["inner.zip/a.msg", "takeout/inner/a.html"],
        ["inner.zip/b.pst", "takeout/inner/b/Inbox/Work/000006.html"],
        ["inner.zip/b.pst", "takeout/inner/b/Old/000007.html"],
    ]);
    assert_eq!(lines(&scratch, "out/manifest.jsonl", &["member", "output"]), expected);
    assert_has(&scratch.read("out/takeout/Apple/7.html"), &["base64,YSxi"]);
    assert_eq!(
        lines(&scratch, "out/skipped.jsonl", &["member"]),
        json!([["Apple/Attachments/7/2/a.csv"], ["letter.docx"]])
    );
    assert_has(&scratch.run("convert takeout.zip -o out").stderr, &["0 messages converted, 6 unchanged, 1 failed"]);
}

#[test]
fn two_files_of_one_name_are_both_read() {
    let mut archive = zip(&[("Re1.eml", b"Subject: One\n\n"), ("Re2.eml", b"Subject: Two\n\n")]);
    for at in Vec::from_iter(memchr::memmem::find_iter(&archive, b"Re2.eml")) {
        archive[at + 2] = b'1';
    }
    let messages = items(archive).into_iter().map(|item| item.unwrap().bytes.to_vec());
    assert_eq!(Vec::from_iter(messages), [b"Subject: One\n\n", b"Subject: Two\n\n"]);
}

#[test]
fn a_zip_without_mail_is_no_message() {
    let refused = run("convert -", zip(&[("a.txt", b"Text")]));
    assert_eq!(refused.status, 2);
    assert_has(&refused.stderr, &["it seems to be a ZIP archive"]);
}
