//! Rules on files: through archives, with `remove`, and with `except`.

use std::io::Write;

use mhtml::Message;
use mhtml::filter::{Culprit, Envelope, Policy, Verdict};

use crate::filter_protections::apply;
use crate::support::*;
use crate::tnef;

const REJECT: &str = "rule = [{attachment-extensions = 'exe', action = 'reject'}]";
const REMOVE: &str = "rule = [{attachment-extensions = 'exe', action = 'remove', text = 'Ask the help desk.'}]";
const PROGRAM: &[u8] = b"MZ\x90\0\x03\0\0\0";

fn zip(name: &str, content: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(content).unwrap();
    zip.finish().unwrap().into_inner()
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(content).unwrap();
    packer.finish().unwrap()
}

fn bzip2(content: &[u8]) -> Vec<u8> {
    let mut packer = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    packer.write_all(content).unwrap();
    packer.finish().unwrap()
}

fn tar(name: &str, content: &[u8]) -> Vec<u8> {
    let (mut builder, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_gnu());
    header.set_size(content.len() as u64);
    builder.append_data(&mut header, name, content).unwrap();
    builder.into_inner().unwrap()
}

fn file(name: &str, content: &[u8]) -> String {
    binary_part(&format!("application/octet-stream; name=\"{name}\""), content)
}

fn mail_with(files: &[String]) -> String {
    multipart("mixed", &[&[part("text/plain", "", "Dear Ann")], files].concat())
}

#[test]
fn a_program_is_found_through_nested_archives_and_named() {
    for (name, content, path) in [
        ("a.zip", zip("b.zip", &zip("c.exe", b"x")), "a.zip/b.zip/c.exe"),
        ("a.dat", zip("b.dat", &zip("c.txt", PROGRAM)), "a.dat/b.dat/c.txt"),
        ("a.zip", [b"padding", &zip("c.exe", b"x")[..]].concat(), "a.zip/c.exe"),
        ("a.tgz", gzip(&tar("dir/c.exe", b"x")), "dir/c.exe"),
        ("a.bz2", bzip2(&tar("b.zip", &zip("c.exe", b"x"))), "b.zip/c.exe"),
        ("a.gz", gzip(PROGRAM), "a.gz/a"),
        ("a.exe.xz", b"x".to_vec(), "a.exe.xz"),
        ("a.zip", zip("b.eml", file("c.exe", b"x").as_bytes()), "b.eml/c.exe"),
    ] {
        let report = apply(REJECT, mail_with(&[file(name, &content)])).report;
        let culprit = &report.applied.first().unwrap_or_else(|| panic!("{path}: {report}")).culprit;
        assert!(matches!(culprit, Some(Culprit::File(found)) if found.ends_with(path)), "{path}: {culprit:?}");
    }
    assert_eq!(apply(REJECT, part("message/rfc822; name=a.exe", "", &html(""))).report.verdict, Verdict::Reject);
    assert_eq!(apply(REJECT, file("a.tgz", &gzip(&tar("b.zip", &zip("c.txt", b"x"))))).report.verdict, Verdict::Pass);
}

#[test]
fn an_archive_that_cannot_be_looked_through_is_held() {
    let deep = (0..12).fold(b"x".to_vec(), |inner, _| zip("a.zip", &inner));
    let bomb = gzip(&tar("a.txt", &vec![b'a'; 4 << 20]));
    for content in [deep, bomb] {
        let report = apply(&format!("limits.work = 1000000\n{REJECT}"), mail_with(&[file("a", &content)])).report;
        assert_eq!(report.verdict, Verdict::Quarantine, "{report}");
    }
}

#[test]
fn an_archive_that_we_cannot_list_is_held_unless_a_rule_names_it() {
    let also_a_tar = tar("Rar!\x1a\x07", b"x");
    let [iso, udf] = [b"\x01CD001", b"\0BEA01"].map(|mark| [&[0; 0x8000][..], mark].concat());
    for content in
        [&b"Rar!\x1a\x07\0"[..], b"7z\xbc\xaf\x27\x1c", b"MSCF\0\0\0\0", b"\x28\xb5\x2f\xfd", &iso, &udf, &also_a_tar]
    {
        let mail = mail_with(&[file("a.zip", &zip("b.pdf", content))]);
        for policy in [REJECT, "rule = [{attachment-extensions = ['pdf'], action = 'mark'}]"] {
            assert_eq!(apply(policy, &mail).report.verdict, Verdict::Quarantine);
        }
        for action in ["pass", "remove"] {
            let policy =
                format!("rule = [{{attachment-extensions = ['rar', '7z', 'cab', 'zst', 'iso'], action = '{action}'}}]");
            assert_eq!(apply(&policy, &mail).report.verdict, Verdict::Pass);
        }
        assert_eq!(apply("actions.sanitize = true", &mail).report.verdict, Verdict::Pass);
    }
}

#[test]
fn remove_delivers_the_rest_with_a_notice() {
    let in_winmail = tnef::tnef(&[], &[tnef::attachment(&[(0x3707_001e, b"setup.exe\0"), (0x3701_0102, PROGRAM)])]);
    for bad in [
        file("setup.exe", PROGRAM),
        file("a.zip", &zip("setup.exe", PROGRAM)),
        in_base64(&mail_with(&[file("setup.exe", PROGRAM)])),
        binary_part("application/ms-tnef", &in_winmail),
    ] {
        for signature in ["", "DKIM-Signature: v=1\r\n"] {
            let outcome = apply(REMOVE, format!("{signature}{}", mail_with(&[bad.clone(), file("b.csv", b"1,2")])));
            assert_eq!((outcome.report.verdict, outcome.report.has_original_attached), (Verdict::Pass, false));
            assert!(apply(REJECT, &outcome.bytes).report.applied.is_empty(), "{bad}");
            assert_in_order(&convert(&outcome.bytes), &["Dear Ann", "setup.exe", "Ask the help desk.", "b.csv"]);
        }
    }
}

#[test]
fn a_message_that_is_only_a_program_keeps_its_header() {
    let outcome = apply(REMOVE, format!("Subject: Hello\r\n{}", file("a\u{202e}<b>.exe", PROGRAM)));
    let message = Message::parse(&outcome.bytes).unwrap();
    assert_eq!(message.headers().subject.as_deref(), Some("Hello"));
    let notice = message.parts().next().unwrap().text();
    assert!(notice.contains("<b>.exe\" was removed") && !notice.contains('\u{202e}'), "{notice}");
}

#[test]
fn except_spares_a_sender_or_a_recipient_but_not_those_beside_them() {
    let rule = "rule = [{attachment-extensions = 'exe', except = {from = '*@vendor.example', to = 'it@*'}, action = 'reject'}]";
    let is_refused = |sender: &str, recipients: &[&str]| {
        let envelope = recipients.iter().fold(Envelope::new().sender(sender), |envelope, to| envelope.recipient(to));
        let policy = Policy::from_toml(rule).unwrap().for_envelope(envelope);
        policy.apply(file("a.exe", b"x").as_bytes()).report.verdict == Verdict::Reject
    };
    assert!(!is_refused("a@Vendor.example", &["b@example.org"]) && !is_refused("a@example.net", &["IT@example.org"]));
    assert!(is_refused("a@example.net", &["it@example.org", "b@example.org"]));
}

#[test]
fn a_dry_run_names_every_rule_and_what_set_it_off() {
    let scratch = Scratch::new();
    scratch.write("policy", "rule = [{name = 'links', on = ['deceptive-link'], action = 'mark'},\n{name = 'programs', attachment-extensions = 'exe', action = 'reject'}]");
    let page = html("<a href=https://evil.example/>https://bank.example/</a>");
    scratch.write("a.eml", multipart("mixed", &[page, file("a.zip", &zip("b\u{1b}.exe", b"x"))]));
    assert_has(
        &scratch.run("filter --config policy --dry-run a.eml").stdout,
        &[
            "rule=\"links\"; on=deceptive-link; link=\"https://evil.example/\"",
            "rule=\"programs\"; on=attachment-extension; file=\"a.zip/b?.exe\"",
        ],
    );
}

#[test]
fn a_list_or_an_address_means_what_a_postmaster_would_take_it_for() {
    let verdict = |keys: &str, sender: &str| {
        let policy = Policy::from_toml(&format!("rule = [{{{keys}, action = 'reject'}}]")).unwrap();
        policy.for_envelope(Envelope::new().sender(sender)).apply(file("a.vbs", b"x").as_bytes()).report.verdict
    };
    for kinds in ["extensions = 'exe,vbs'", "extensions = ['exe; *.vbs ']", "types = 'vbs'", "types = 'application'"] {
        assert_eq!(verdict(&format!("attachment-{kinds}"), ""), Verdict::Reject, "{kinds}");
    }
    assert_eq!(verdict("attachment-types = ['image', 'exe', '*vb*']", ""), Verdict::Pass);
    for from in
        ["@m.example.org", "m.example.org", ".example.org", "a@", "Ann <a@m.example.org>", "b@c, a@m.example.org,"]
    {
        let keys = format!("attachment-extensions = 'vbs', from = '{from}'");
        let verdicts = ["a@m.example.org", "b@m.example.org.test", ""].map(|sender| verdict(&keys, sender));
        assert_eq!(verdicts, [Verdict::Reject, Verdict::Pass, Verdict::Pass], "{from}");
    }
}

#[test]
fn a_file_counts_under_each_name_that_a_client_may_give_it() {
    let attached = |fields: &str, content: &[u8]| {
        format!("{fields}\r\n{}", binary_part("", content).split_once("\r\n").unwrap().1)
    };
    for fields in [
        "Content-Type: a/b; name=\"a.exe\"; name*=utf-8''a.txt",
        "Content-Disposition: attachment; filename=\"=?utf-8?b?YS5leGU=?=\"; filename*=utf-8''a.txt",
        "Content-Disposition: attachment; filename=\"a;b.exe\"; filename*=utf-8''a.txt",
        "Content-Disposition: attachment; filename*=utf-8''a.txt; filename*=utf-8''a%2Eexe",
        "Content-Disposition: attachment; filename=\"a.e\\xe\"",
        "Content-Disposition: attachment; filename=a.txt\r\nContent-Disposition: attachment; filename=a.exe",
    ] {
        assert_eq!(apply(REJECT, mail_with(&[attached(fields, b"x")])).report.verdict, Verdict::Reject, "{fields}");
    }
    let buried = format!("Content-Type: a/b{}; name=a.exe", "; name=a.txt".repeat(70));
    assert_eq!(apply(REJECT, mail_with(&[attached(&buried, b"x")])).report.verdict, Verdict::Quarantine);
    let fields = "Content-Type: a/b; name=a.eml\r\nContent-Disposition: attachment; filename=a.bin";
    let disguised = attached(fields, file("b.exe", b"x").as_bytes());
    assert_eq!(apply(REJECT, mail_with(&[disguised])).report.verdict, Verdict::Reject);
}

#[test]
fn mailboxes_and_uuencoded_attachments_are_looked_into() {
    let mail = format!("{MAIL}{}", file("b.exe", b"x"));
    let from_line = "From a@example.org Thu Jan  1 00:00:00 2026\n";
    for (name, content) in [
        ("a.mbox", format!("{from_line}{MAIL}\r\nHello\n\n{from_line}{mail}")),
        ("a.emlx", format!("{}\n{mail}", mail.len())),
        ("a.uue", "begin 644 b.exe\n#0V%T\n`\nend\n".into()),
    ] {
        assert_eq!(
            apply(REJECT, mail_with(&[file(name, content.as_bytes())])).report.verdict,
            Verdict::Reject,
            "{name}"
        );
    }
}

#[test]
fn what_only_other_programs_can_unpack_is_held() {
    let mut in_lzma = zip("b.dat", PROGRAM);
    let directory = in_lzma.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    (in_lzma[8], in_lzma[directory + 10]) = (14, 14);
    for (name, content) in [("a.zip", &in_lzma[..]), ("a.rar", b"GIF89a Rar!\x1a\x07\0"), ("a", b"\x5d\0\0\x80\0")] {
        assert_eq!(apply(REJECT, mail_with(&[file(name, content)])).report.verdict, Verdict::Quarantine, "{name}");
    }
    assert_eq!(apply(REJECT, mail_with(&[file("a.rar", &zip("b.txt", b"x"))])).report.verdict, Verdict::Pass);
}

#[test]
fn a_page_is_found_in_xml_in_svgz_and_in_an_archive_that_poses_as_a_book() {
    let verdict = |name: &str, content: &[u8]| {
        apply("rule = [{on = ['script'], action = 'reject'}]", mail_with(&[file(name, content)])).report.verdict
    };
    let mut book = zip::ZipWriter::new_append(std::io::Cursor::new(zip("a.html", b"<script>a</script>"))).unwrap();
    book.start_file("mimetype", zip::write::SimpleFileOptions::default()).unwrap();
    let book = book.finish().unwrap().into_inner();
    assert_eq!([verdict("a.zip", &book), verdict("a.epub", &book)], [Verdict::Reject, Verdict::Pass]);
    assert_eq!(verdict("a.svgz", &gzip(b"<svg><script>a</script></svg>")), Verdict::Reject);
    assert_eq!(verdict("a.xml", b"<script xmlns='http://www.w3.org/1999/&#120;html'>a</script>"), Verdict::Reject);
    assert_eq!(verdict("a.xml", b"<film><script>a</script></film>"), Verdict::Pass);
}

#[test]
fn remove_holds_a_winmail_dat_that_would_lose_more_than_the_file() {
    let program = tnef::attachment(&[(0x3707_001e, b"setup.exe\0"), (0x3701_0102, PROGRAM)]);
    let letter = tnef::attachment(&[(0x3707_001e, b"letter.txt\0"), (0x3701_0102, &[b'a'; 500])]);
    let whole = tnef::tnef(&[], &[program.clone(), letter]);
    let invitation = tnef::tnef(&[(0x001a_001e, b"IPM.Schedule.Meeting.Request\0")], &[program]);
    for winmail in [&whole[..whole.len() - 50], &invitation] {
        let mail = mail_with(&[binary_part("application/ms-tnef", winmail)]);
        let outcome = apply(REMOVE, &mail);
        assert_eq!(outcome.report.verdict, Verdict::Quarantine);
        assert!(outcome.bytes.ends_with(mail.as_bytes()));
    }
}
