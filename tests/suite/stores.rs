//! The stores of mail programs and servers, the names of their folders, and the way back into a Maildir.

use std::io::{Cursor, Write};

use mhtml::source::{Item, Mark, Source};
use mhtml::{Limit, Limits, Message};
use serde_json::json;

use crate::sources::{gzip, items, lines, only_message, zip};
use crate::support::*;

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        builder.append_data(&mut header, path, *content).unwrap();
    }
    builder.into_inner().unwrap()
}

fn all(input: Vec<u8>) -> Vec<Item> {
    items(input).into_iter().map(Result::unwrap).collect()
}

fn text_of(mime: &[u8]) -> String {
    Message::parse(mime).unwrap().resolve().unwrap().text().trim().into()
}

fn mail(words: &str) -> String {
    format!("{MAIL}Date: 5 Jan 2026 10:00 +0000\r\n\r\n{words}")
}

#[test]
fn a_tar_is_read_as_a_stream_and_what_stands_before_its_damage_is_kept() {
    let (long, mbox) = (format!("Takeout/{}/All.mbox", "x".repeat(200)), mbox_of_words(&["two", "three"]));
    let one = mail("one");
    let files = [
        ("Sent/1.eml.meta", &br#"{"unread":0,"FlagStr":"sf"}"#[..]),
        ("Sent/1.eml", one.as_bytes()),
        ("a.png", b"\x89PNG"),
        (&long, mbox.as_bytes()),
    ];
    let found = all(gzip(tar(&files)));
    assert_eq!(Vec::from_iter(found.iter().map(|item| item.state.folder.last().unwrap())), ["Sent", "All", "All"]);
    assert_eq!((&found[0].bytes[..], &found[0].state.marks), (one.as_bytes(), &[Mark::Seen, Mark::Flagged].into()));
    assert!(found[1].state.marks.is_empty());
    for len in [1600, 2100, 3500] {
        let cut = items(tar(&files)[..len].into());
        assert!(
            cut.last().unwrap().is_err() && cut.iter().filter(|item| item.is_ok()).count() == usize::from(len > 2000),
            "{len}"
        );
    }
}

#[test]
fn an_emlxpart_is_put_back_on_disk_and_in_any_archive() {
    let left_out = part("application/pdf", "Content-Transfer-Encoding: base64\r\nX-Apple-Content-Length: 8", "");
    let message = format!("{MAIL}{}", multipart("mixed", &[part("text/plain", "", "Hi"), left_out]));
    let emlx = format!("{}\n{message}", message.len());
    let files = [
        ("In.imapmbox/Messages/7.2.emlxpart", &b"JVBERi0="[..]),
        ("In.imapmbox/Messages/7.partial.emlx", emlx.as_bytes()),
    ];
    let scratch = Scratch::new();
    files.iter().for_each(|(path, content)| scratch.write(path, content));
    let on_disk = Source::open(scratch.path(files[1].0)).unwrap().next().unwrap().unwrap().bytes.to_vec();
    for mime in [on_disk, only_message(zip(&files)), only_message(gzip(tar(&files)))] {
        assert_eq!(*Message::parse(&mime).unwrap().part("2").unwrap().body(), *b"%PDF-");
    }
}

#[test]
fn eudoras_mail_is_whole_again() {
    let mailbox = "From ???@??? Tue Mar 03 10:00:00 2026\r\nFrom: a@example.org\r\nContent-Type: multipart/mixed; boundary=b\r\n\
        Content-Transfer-Encoding: quoted-printable\r\n\r\n<x-html>\r\n<p>a=3D <img src=\"cid:p@x\"></x-html>\r\n\
        Embedded Content: p.gif: 00000001,1,0,0\r\nAttachment Converted: \"c:\\eudora\\attach\\a b.pdf\"\r\n\
        Attachment Converted: \"c:\\eudora\\attach\\..\"\r\n\
        From ???@??? Tue Mar 03 11:00:00 2026\r\nTo: b@example.org\r\n\r\n<x-flowed>\r\nOne \r\nline\r\n</x-flowed>\r\n";
    let scratch = Scratch::new();
    [("Work.fol/In.mbx", mailbox), ("attach/a b.pdf", "%PDF-"), ("Embedded/p.gif", "GIF89a")]
        .iter()
        .for_each(|(path, content)| scratch.write(path, content));
    let found = Vec::from_iter(Source::open(scratch.path("Work.fol/In.mbx")).unwrap().map(|item| item.unwrap().bytes));
    let [first, second] = [0, 1].map(|place| Message::parse(&found[place]).unwrap());
    assert_eq!(reached_bodies(&found[0], mhtml::MatchLevel::Compatible), [b"GIF89a"]);
    assert_eq!(Vec::from_iter(first.resolve().unwrap().attachments().into_iter().map(|file| file.name)), ["a b.pdf"]);
    assert_has(&text_of(&found[0]), &["a=3D"]);
    assert_eq!(Vec::from_iter(first.defects().iter().map(|defect| defect.code.name())), ["lost-in-conversion"]);
    assert_eq!(
        (text_of(&found[1]), second.headers().date.unwrap().to_string()),
        ("One line".into(), "2026-03-03T11:00:00Z".into())
    );
}

#[test]
fn an_olm_has_its_mail_and_its_contacts() {
    let email = r#"<emails><email><OPFMessageCopySubject>A &amp; B</OPFMessageCopySubject>
        <OPFMessageCopyHTMLBody>&lt;p>Hi&lt;img src="cid:p">&lt;/p></OPFMessageCopyHTMLBody><OPFMessageGetIsRead>1E0</OPFMessageGetIsRead>
        <OPFMessageCopySentTime>2020-03-10T09:00:00</OPFMessageCopySentTime><OPFMessageCopyMessageID>m@x</OPFMessageCopyMessageID>
        <OPFMessageCopyCCAddresses><emailAddress OPFContactEmailAddressAddress="bo@x" OPFContactEmailAddressName="Bö"/></OPFMessageCopyCCAddresses>
        <OPFMessageCopyAttachmentList><messageAttachment OPFAttachmentContentID="p" OPFAttachmentURL="Local/com.microsoft.__Attachments/1"/>
        </OPFMessageCopyAttachmentList></email></emails>"#;
    let contacts = "<contacts><contact><OPFContactCopyDisplayName>Cy</OPFContactCopyDisplayName>\
        <OPFContactCopyCellPhone>&lt;12</OPFContactCopyCellPhone></contact></contacts>";
    let found = items(zip(&[
        ("Local/Address Book/Contacts.xml", contacts.as_bytes()),
        ("Local/com.microsoft.__Attachments/1", b"GIF89a"),
        ("Local/com.microsoft.__Messages/Inbox/message_00000.xml", email.as_bytes()),
        ("Local/com.microsoft.__Messages/Inbox/message_00001.xml", &email.as_bytes()[..200]),
    ]));
    let [Ok(contact), Ok(mail), Err(damaged)] = &found[..] else { panic!("{found:?}") };
    assert_has(&text_of(&contact.bytes), &["Cell phone: <12"]);
    let headers = Message::parse(&mail.bytes).unwrap().headers();
    assert_eq!(
        (headers.subject.unwrap(), headers.cc[0].to_string(), headers.message_id.unwrap()),
        ("A & B".into(), "Bö <bo@x>".into(), "m@x".into())
    );
    assert_eq!((&mail.state.folder, &mail.state.marks), (&vec!["Inbox".to_owned()], &[Mark::Seen].into()));
    assert_eq!(reached_bodies(&mail.bytes, mhtml::MatchLevel::Strict), [b"GIF89a"]);
    assert_has(&damaged.to_string(), &["message_00001.xml", "XML is damaged"]);
}

#[test]
fn a_docx_is_read_if_a_chunk_is_all_that_it_has() {
    let page = html("<p>Fähre");
    let docx = |body: &str| {
        let document = format!("<w:document><w:body>{body}<w:altChunk r:id='c'/></w:body></w:document>");
        zip(&[
            ("[Content_Types].xml", b"<a/>"),
            ("word/document.xml", document.as_bytes()),
            ("word/chunk.mht", page.as_bytes()),
        ])
    };
    assert_eq!(only_message(docx("<w:p/>")), page.as_bytes());
    assert!(Message::parse(&only_message(docx("<w:p><w:t>Own</w:t></w:p>"))).is_err());
}

#[test]
fn the_messages_of_our_own_warc_come_back() {
    let scratch = Scratch::new();
    let mails = ["one", "two"].map(mail);
    mails.iter().enumerate().for_each(|(number, mail)| scratch.write(format!("in/{number}.eml"), mail));
    for name in ["a.warc", "a.warc.gz", "a.wacz"] {
        scratch.run(&format!("convert in -o {name}"));
        let found = all(std::fs::read(scratch.path(name)).unwrap());
        assert_eq!(Vec::from_iter(found.iter().map(|item| &item.bytes[..])), mails.each_ref().map(String::as_bytes));
    }
}

#[test]
fn each_message_is_bounded_and_not_the_stream() {
    let mailbox = mbox_of_words(&vec!["word ".repeat(10_000); 40]);
    let within = |limit: usize| {
        Vec::from_iter(
            Source::from_reader("a", Cursor::new(gzip(&mailbox)))
                .unwrap()
                .limits(Limits::default().with(Limit::Output, limit)),
        )
    };
    assert!(within(500_000).iter().filter(|item| item.is_ok()).count() == 40);
    assert!(within(20_000).iter().any(Result::is_err));
}

#[test]
fn a_zips_unicode_path_counts_and_the_filter_sees_both_names() {
    let packed = |name: &str, unicode: &str| {
        let field = [&[1], &crc32fast::hash(name.as_bytes()).to_le_bytes()[..], unicode.as_bytes()].concat();
        let mut options = ::zip::write::FullFileOptions::default();
        options.add_extra_field(0x7a7a, field, false).unwrap();
        let mut writer = ::zip::ZipWriter::new(Cursor::new(Vec::new()));
        writer.start_file(name, options).unwrap();
        writer.write_all(mail("one").as_bytes()).unwrap();
        let mut octets = writer.finish().unwrap().into_inner();
        while let Some(at) = octets.windows(2).position(|pair| pair == b"zz") {
            octets[at..at + 2].copy_from_slice(b"up");
        }
        octets
    };
    assert_eq!(all(packed("a/b.eml", "Входящие/b.eml"))[0].state.folder, ["Входящие"]);
    let scratch = Scratch::new();
    scratch.write("policy.toml", "[[rule]]\nattachment-extensions = ['exe']\naction = 'reject'");
    for (name, unicode, status) in [("a.exe", "a.txt", 77), ("a.txt", "a.exe", 77), ("a.txt", "b.txt", 0)] {
        scratch.write("a.eml", format!("{MAIL}{}", binary_part("application/zip", &packed(name, unicode))));
        assert_eq!(scratch.shell("mhtml filter --config policy.toml < a.eml").status, status, "{name}");
    }
}

#[test]
fn folders_have_the_names_that_the_mail_program_showed() {
    let scratch = Scratch::new();
    for name in [
        "Amazon.de",
        "Dr. Lee.sbd/2019.01",
        "Entw&APw-rfe",
        "P&Lab-2 R&D",
        "a.mbox.txt",
        "E\u{301}le\u{301}ments supprime\u{301}s",
    ] {
        scratch.write(format!("in/{name}"), mbox_of_words(&[name]));
    }
    scratch.run("convert in -o out");
    assert_eq!(
        lines(&scratch, "out/manifest.jsonl", &["folder", "flags"]),
        json!([
            ["Amazon.de", null],
            ["Dr. Lee/2019.01", null],
            ["Entwürfe", ["draft"]],
            ["Éléments supprimés", ["deleted"]],
            ["P&Lab-2 R&D", null],
            ["a", null]
        ])
    );
}

#[cfg(unix)]
#[test]
fn a_maildir_gets_folders_and_marks_and_follows_a_mail_program_that_renames() {
    let scratch = Scratch::new();
    let entry = |fields: &str| format!("From - Mon Jan  5 09:30:00 2004\n{fields}\nTo: a@example.org\n\nText\n\n");
    scratch.write(
        "in/Inbox",
        ["X-Mozilla-Status: 0007", "Status: RO\nX-Status: D", "X-Gmail-Labels: Unread,Starred"].map(entry).concat(),
    );
    scratch.write("in/Büro.sbd/Dr. Lee", entry("Subject: Four"));
    scratch.write("in/Trash", entry("Subject: Five"));
    let files = |folder: &str| Vec::from_iter(scratch.files(folder).into_keys().filter(|path| path.contains("cur/")));
    let states = |folder: &str| {
        let state =
            |path: String| format!("{}{}", &path[..path.find("cur/").unwrap()], path.rsplit(',').next().unwrap());
        std::collections::BTreeSet::from_iter(files(folder).into_iter().map(state))
    };
    assert_eq!(scratch.run("convert in --to maildir -o out").status, 0);
    assert_eq!(states("out"), [".B&APw-ro.Dr&ICQ- Lee/", ".Trash/", "F", "FRS", "ST"].map(String::from).into());
    assert!(scratch.path("out/.Trash/tmp").is_dir() && scratch.path("out/new").is_dir());
    let old = scratch.path("out").join(&files("out")[0]);
    assert_eq!(
        old.metadata().unwrap().modified().unwrap(),
        std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_073_295_000)
    );

    std::fs::rename(&old, format!("{}S", old.display())).unwrap();
    assert_eq!(
        (scratch.run("convert in --to maildir -o out").status, files("out").len(), scratch.run("verify out in").status),
        (0, 5, 0)
    );
    scratch.shell("mkdir bare; cp -r out/cur out/new out/.B* bare");
    scratch.run("convert bare -o again");
    assert_has(
        &scratch.read("again/manifest.jsonl"),
        &["\"folder\":\"Büro/Dr. Lee\"", "\"marks\":[\"seen\",\"replied\",\"flagged\"]"],
    );
}
