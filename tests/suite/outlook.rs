//! Outlook's files, built here property by property.

use std::io::{Cursor, Write};

use mhtml::source::Flag;
use mhtml::{FindingCode, Message};

use crate::pst_builder::Pst;
use crate::sources::{items, only_message};
use crate::support::*;

pub fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Each a tag with its type, and a value.
pub type Properties<'a> = &'a [(u32, &'a [u8])];

/// Each storage by its path, which is empty for the message itself.
pub fn msg(storages: &[(&str, Properties<'_>)]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for &(path, properties) in storages {
        file.create_storage_all(format!("/{path}")).unwrap();
        let header_len = if path.is_empty() {
            32
        } else if path.ends_with("000D") {
            24
        } else {
            8
        };
        let mut small = vec![0; header_len];
        for &(tag, value) in properties {
            if matches!(tag as u16, 0x3 | 0x40) {
                small.extend([&tag.to_le_bytes()[..], &[0; 4], value, &[0; 8][value.len()..]].concat());
            } else {
                file.create_stream(format!("/{path}/__substg1.0_{tag:08X}")).unwrap().write_all(value).unwrap();
            }
        }
        file.create_stream(format!("/{path}/__properties_version1.0")).unwrap().write_all(&small).unwrap();
    }
    file.into_inner().into_inner()
}

/// Each of `named` has the number of a property of appointments in the place of a tag.
pub fn appointment(named: Properties<'_>) -> Vec<u8> {
    let class = wide("IPM.Appointment");
    let entry = |(index, (tag, _)): (u8, &(u32, _))| [(tag >> 16).to_le_bytes(), [6, 0, index, 0]].concat();
    let entries = Vec::from_iter((0..).zip(named).flat_map(entry));
    let tagged = (0x8000..).zip(named).map(|(own, &(tag, value))| (own << 16 | tag & 0xffff, value));
    let set = b"\x02\x20\x06\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
    msg(&[
        ("", &Vec::from_iter(tagged.chain([(0x001a_001f, &class[..])]))),
        ("__nameid_version1.0", &[(0x0002_0102, set), (0x0003_0102, &entries)]),
    ])
}

/// 2020-03-10T09:00:00Z.
const TIME: [u8; 8] = ((1_583_830_800_i64 + 11_644_473_600) * 10_000_000).to_le_bytes();

pub fn sample_msg() -> Vec<u8> {
    let picture = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, PNG).unwrap();
    let message: Properties<'_> = &[
        (0x0037_001f, &wide("Grüße\r\nBcc: x")),
        (0x0039_0040, &TIME),
        (0x0c1a_001f, &wide("Lee, Ada")),
        (0x0c1f_001f, &wide("/O=FIRM/CN=ADA")),
        (0x5d01_001f, &wide("ada@example.org")),
        (0x3fde_0003, &932_u32.to_le_bytes()),
        (0x1013_0102, b"<p>\x93\xfa\x96\x7b<img src=\"cid:p@x\">"),
    ];
    msg(&[
        ("", message),
        (
            "__recip_version1.0_#00000000",
            &[(0x3001_001e, b"\x8eR\x93c"), (0x3003_001e, b"y@example.org"), (0x0c15_0003, &[2])],
        ),
        ("__recip_version1.0_#00000001", &[(0x3001_001e, b"Bo"), (0x3003_001e, b"/O=FIRM/CN=BO")]),
        ("__attach_version1.0_#00000000", &[(0x3712_001e, b"p@x"), (0x3701_0102, &picture)]),
        ("__attach_version1.0_#00000001", &[(0x3707_001f, &wide("größe.csv")), (0x3701_0102, b"a\nb\r")]),
        ("__attach_version1.0_#00000002", &[]),
        (
            "__attach_version1.0_#00000002/__substg1.0_3701000D",
            &[(0x0037_001e, b"Earlier"), (0x1000_001e, b"Old words")],
        ),
    ])
}

#[test]
fn a_msg_becomes_legal_mime_with_all_that_it_has() {
    let mime = only_message(sample_msg());
    assert!(mime.is_ascii() && mime == only_message(sample_msg()));
    let message = Message::parse(&mime).unwrap();
    let headers = message.headers();
    assert_eq!(message.defects(), []);
    assert_eq!((headers.subject.unwrap(), headers.bcc), ("Grüße  Bcc: x".into(), Vec::new()));
    let people = [&headers.from[0], &headers.to[0], &headers.cc[0]].map(ToString::to_string);
    assert_eq!(people, ["\"Lee, Ada\" <ada@example.org>", "Bo", "山田 <y@example.org>"]);
    assert_eq!(headers.date.unwrap().to_string(), "2020-03-10T09:00:00Z");
    assert_eq!(*message.part("2").unwrap().body(), *b"a\nb\r");
    assert_in_order(
        &convert(&mime),
        &["日本<img src=\"data:image/png;base64,PNG\">", "Earlier", "Old words", "größe.csv"],
    );
}

#[test]
fn the_header_that_a_msg_arrived_with_is_kept() {
    let header = wide(
        "Microsoft Mail Internet Headers Version 2.0\r\nReceived: by x\r\nFrom: Jörg <j@example.org>\r\nContent-Type: a/b\r\n\r\n",
    );
    let mime = only_message(msg(&[("", &[(0x007d_001f, &header), (0x0c1a_001e, b"Other"), (0x1000_001e, b"Text")])]));
    let message = Message::parse(&mime).unwrap();
    assert!(mime.starts_with(b"Received: by x\r\n") && mime.ends_with(b"\r\n") && mime.is_ascii());
    assert_eq!(message.headers().from[0].to_string(), "Jörg <j@example.org>");
    assert_eq!(message.part("1").unwrap().text(), "Text");
}

#[test]
fn a_signed_msg_is_what_was_signed() {
    let signed = multipart("signed", &[part("text/plain", "", "Agreed"), part("application/pkcs7-signature", "", "x")]);
    let attachment: Properties<'_> = &[(0x370e_001e, b"multipart/signed"), (0x3701_0102, signed.as_bytes())];
    let mime = only_message(msg(&[("", &[(0x0037_001e, b"Contract")]), ("__attach_version1.0_#00000000", attachment)]));
    assert_eq!(String::from_utf8(mime).unwrap(), format!("Subject: Contract\r\nMIME-Version: 1.0\r\n{signed}"));
}

#[test]
fn an_item_that_only_claims_to_be_signed_keeps_its_body() {
    let item: Properties<'_> = &[(0x001a_001e, b"IPM.Note.SMIME"), (0x1000_001e, b"The report")];
    let file: Properties<'_> = &[(0x3707_001e, b"a.pdf"), (0x3701_0102, b"%PDF-")];
    assert_has(
        &convert(only_message(msg(&[("", item), ("__attach_version1.0_#00000000", file)]))),
        &["The report", "a.pdf"],
    );
}

#[test]
fn an_attachment_without_content_is_a_defect() {
    let reference: Properties<'_> = &[(0x3707_001e, b"a.doc"), (0x370d_001e, br"\\server\a.doc")];
    let mime = only_message(msg(&[("", &[]), ("__attach_version1.0_#00000000", reference)]));
    assert_eq!(Message::parse(&mime).unwrap().defects()[0].code, FindingCode::LostInConversion);
    assert_has(&convert(&mime), &[r"only a reference to \\server\a.doc"]);
}

#[test]
fn an_appointment_shows_its_fields() {
    let set = b"\x02\x20\x06\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";
    let names: Properties<'_> = &[(0x0002_0102, set), (0x0003_0102, b"\x08\x82\0\0\x06\0\0\0\x0d\x82\0\0\x06\0\x01\0")];
    let item: Properties<'_> = &[
        (0x001a_001e, b"IPM.Appointment"),
        (0x8000_001e, b"Room 4"),
        (0x8001_0040, &TIME),
        (0x1000_001e, b"Bring tea"),
    ];
    let page = convert(only_message(msg(&[("", item), ("__nameid_version1.0", names)])));
    assert_in_order(&page, &["Appointment", "Start: 2020-03-10 09:00 UTC", "Location: Room 4", "Bring tea"]);
}

#[test]
fn an_attached_msg_is_shown_and_can_be_saved() {
    let input = format!(
        "{MAIL}{}",
        multipart("mixed", &[html("<p>See below"), binary_part("application/octet-stream; name=a.msg", &sample_msg())])
    );
    assert_in_order(&convert(input), &["See below", "mhtml-message", "ada@example.org", "日本", "download=\"a.msg\""]);
}

#[test]
fn every_command_takes_a_msg_and_a_damaged_one_is_named() {
    for command in ["convert -", "parts -", "links -", "cat - 2", "check -", "repair -"] {
        assert_eq!(run(command, sample_msg()).status, 0, "{command}");
    }
    assert_has(&run("convert -", crate::tnef::sample_tnef()).stdout, &["Figures attached"]);
    let whole = sample_msg();
    assert_has(&run("convert -", &whole[..whole.len() - 4096]).stderr, &["[lost-in-conversion]"]);
    let mut spoiled = whole;
    spoiled[30] = 0;
    let refused = run("convert -", spoiled);
    assert_eq!(refused.status, 2);
    assert_has(&refused.stderr, &["standard input: the Outlook message is damaged"]);
}

pub fn sample_pst(is_unicode: bool) -> Vec<u8> {
    let mut pst = Pst::new(is_unicode);
    let folder_id = |id: u32| [&[0; 20][..], &id.to_le_bytes()].concat();
    let store = pst.properties(&[(0x35e0_0102, &folder_id(0x8022)), (0x35e3_0102, &folder_id(0x8062))], &[]);
    pst.add(0x21, store, 0);
    for (id, name, parent) in [(0x8042, "Inbox", 0x8022), (0x8062, "Old", 0x8022), (0x8082, "../Work", 0x8042)] {
        let folder = pst.properties(&[(0x3001_001f, &wide(name))], &[]);
        pst.add(id, folder, parent);
    }
    let recipients = pst.table(&[(0x3001_001e, b"Bo"), (0x3003_001e, b"bo@example.org")]);
    let file = pst.properties(&[(0x3707_001e, b"a.csv"), (0x3701_0102, b"a,b")], &[]);
    let earlier = pst.properties(&[(0x0037_001e, b"Earlier")], &[]);
    let forward = pst
        .properties(&[(0x3701_000d, &[0x24, 0, 0, 0, 0, 0, 0, 0]), (0x3705_0003, &[5, 0, 0, 0])], &[(0x24, earlier)]);
    let first = pst
        .properties(&[(0x0037_001e, b"\x01\x05Re: First")], &[(0x692, recipients), (0x8025, file), (0x8045, forward)]);
    pst.add(0x20_0024, first, 0x8082);
    let second = pst.properties(&[(0x0037_001e, b"Second")], &[]);
    pst.add(0x20_0044, second, 0x8062);
    pst.finish()
}

#[test]
fn a_pst_of_either_kind_has_its_messages_in_their_folders() {
    for is_unicode in [true, false] {
        let [first, second] = &items(sample_pst(is_unicode))[..] else { panic!() };
        let (first, second) = (first.as_ref().unwrap(), second.as_ref().unwrap());
        assert_in_order(
            &convert(&*first.bytes),
            &["Bo &lt;bo@example.org&gt;", "<bdi>Re: First", "Earlier", "base64,YSxi"],
        );
        assert_eq!((first.state.folder.join("|"), first.state.flags.len()), ("Inbox|../Work".into(), 0));
        assert_eq!((second.state.folder.join("|"), second.state.flags.clone()), ("Old".into(), [Flag::Deleted].into()));
    }
}

fn spoiled(mut pst: Vec<u8>, text: &[u8]) -> Vec<u8> {
    let at = memchr::memmem::find(&pst, text).unwrap();
    pst[at] ^= 1;
    pst
}

#[test]
fn a_damaged_item_or_attachment_fails_alone() {
    let scratch = Scratch::new();
    scratch.write("a.pst", spoiled(spoiled(sample_pst(true), b"a,b"), b"Second"));
    for summary in ["1 message converted, 0 unchanged, 1 failed", "0 messages converted, 1 unchanged, 1 failed"] {
        let run = scratch.run("convert a.pst -o out");
        assert_eq!(run.status, 1);
        assert_has(&run.stderr, &["a.pst, message 2: a block of the store is damaged", summary]);
    }
    assert_has(&scratch.read("out/a/Inbox/Work/000001.html"), &["an attachment is lost", "Earlier"]);
}

#[test]
fn a_store_that_cannot_be_read_is_a_failure_and_is_named() {
    let mut ost = sample_pst(true);
    ost[10] = 36;
    let stores = [
        (ost, "an .ost of Outlook 2013"),
        (sample_pst(true)[..2000].to_vec(), "cut short"),
        (b"\xcf\xad\x12\xfe\xc5".to_vec(), "Outlook Express"),
    ];
    for (store, words) in stores {
        let scratch = Scratch::new();
        scratch.write("disk/store", store);
        for input in ["disk", "disk/store"] {
            let run = scratch.run(&format!("convert {input} -o out"));
            assert_eq!(run.status, 1);
            assert_has(&run.stderr, &["disk/store: ", words]);
        }
    }
}
