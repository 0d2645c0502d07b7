//! Embedded objects, reports, delegates and formatted text in Outlook's files.

use std::io::{Cursor, Read, Write};

use mhtml::Message;

use crate::outlook::{Properties, msg, wide};
use crate::sources::only_message;
use crate::support::*;
use crate::tnef::{attachment, attribute, tnef};

const ATTACHMENT: &str = "__attach_version1.0_#00000000";

fn text_of(file: Vec<u8>) -> String {
    run("convert - --to text", file).stdout
}

fn uncompressed(rtf: &str) -> Vec<u8> {
    [b"\0\0\0\0\0\0\0\0MELA\0\0\0\0", rtf.as_bytes()].concat()
}

fn with_streams(mut file: cfb::CompoundFile<Cursor<Vec<u8>>>, storage: &str, streams: &[(&str, &[u8])]) -> Vec<u8> {
    file.create_storage_all(storage).unwrap();
    for (name, content) in streams {
        file.create_stream(format!("{storage}/{name}")).unwrap().write_all(content).unwrap();
    }
    file.into_inner().into_inner()
}

/// An .msg and TNEF with the same object.
fn with_object(rtf: &str, streams: &[(&str, &[u8])]) -> [Vec<u8>; 2] {
    let (body, name): (Properties<'_>, _) = (&[(0x1009_0102, &uncompressed(rtf))], (0x3001_001e, &b"Thing"[..]));
    let file = cfb::CompoundFile::open(Cursor::new(msg(&[("", body), (ATTACHMENT, &[name])]))).unwrap();
    let alone = with_streams(cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap(), "/", streams);
    let mut in_tnef = attachment(&[name, (0x3701_000d, &[&[0; 16], &alone[..]].concat())]);
    in_tnef.splice(..25, attribute(0x9002, &[2, 0, 0, 0, 0, 0]));
    [with_streams(file, &format!("/{ATTACHMENT}/__substg1.0_3701000D"), streams), tnef(body, &[in_tnef])]
}

fn files_of(input: Vec<u8>) -> Vec<(String, Vec<u8>)> {
    let mime = only_message(input);
    Vec::from_iter(
        Message::parse(&mime).unwrap().parts().filter_map(|part| Some((part.file_name()?, part.body().into()))),
    )
}

/// One red pixel.
const BITMAP: &[u8] =
    b"\x28\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\x18\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xff\0";

#[test]
fn an_object_comes_out_as_the_file_or_the_picture_that_it_is() {
    let packed = b"\0\0\0\0\x02\0offer.pdf\0C:\\offer.pdf\0\0\0\x03\0\x01\0\0\0\0\x05\0\0\0%PDF-";
    for (stream, content, name, start) in [
        ("\x01Ole10Native", &packed[..], "offer.pdf", &b"%PDF-"[..]),
        ("CONTENTS", b"%PDF-1.4", "Thing.pdf", b"%PDF-1.4"),
        ("Package", b"PK\x03\x04 xl/workbook.xml", "Thing.xlsx", b"PK"),
        ("CONTENTS", BITMAP, "Thing.bmp", b"BM\x3a\0\0\0\0\0\0\0\x36\0\0\0\x28"),
    ] {
        for input in
            with_object(r"{\rtf1 Above\par\objattph  \par Below}", &[(stream, content), ("\x02OlePres000", &[7; 9000])])
        {
            let files = files_of(input.clone());
            assert!(matches!(&files[..], [(own, octets)] if own == name && octets.starts_with(start)), "{name}");
            if name.ends_with("bmp") {
                assert_in_order(&run("convert -", input).stdout, &["Above", "src=\"data:image/bmp", "Below"]);
            }
        }
    }
}

#[test]
fn an_old_document_is_its_whole_storage_and_the_same_on_every_run() {
    for input in with_object(r"{\rtf1}", &[("WordDocument", b"Words"), ("1Table", &[7; 9000])]) {
        let [(name, octets)] = files_of(input.clone()).try_into().unwrap();
        let (mut words, mut document) = (String::new(), cfb::CompoundFile::open(Cursor::new(octets.clone())).unwrap());
        document.open_stream("WordDocument").unwrap().read_to_string(&mut words).unwrap();
        assert_eq!((&*name, &*words, document.is_stream("1Table")), ("Thing.doc", "Words", true));
        assert_eq!(files_of(input)[0].1, octets);
    }
}

/// A window of 100 by 100, and `records`.
fn metafile(records: &[&[u16]]) -> Vec<u8> {
    let all = [&[&[0x020c, 100, 100][..]], records, &[&[0]]].concat();
    let words = all.iter().flat_map(|record| [&[record.len() as u16 + 2, 0], *record].concat());
    [1, 9, 0x300, 0, 0, 1, 20, 0, 0].into_iter().chain(words).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_metafile_is_drawn_or_else_offered_as_a_file() {
    let mail = |octets: &[u8]| {
        let picture = format!("Content-ID: <p>\r\n{}", binary_part("image/x-wmf; name=a.wmf", octets));
        format!("{MAIL}{}", related(&[html("<img src=cid:p>"), picture]))
    };
    let words = b"</text><script>!".as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
    let drawn =
        metafile(&[&[0x041b, 90, 90, 10, 10], &Vec::from_iter([0x0521, 16].into_iter().chain(words).chain([50, 5]))]);
    for flags in ["", "--safe "] {
        assert_has(&run(&format!("convert {flags}-"), mail(&drawn)).stdout, &["src=\"data:image/svg+xml"]);
        let empty = run(&format!("convert {flags}-"), mail(&metafile(&[]))).stdout;
        assert_has(&empty, &["download=\"a.wmf\""]);
        assert_lacks(&empty, &["src=\"data:image/"]);
    }
    let widest = [0xcdd7, 0x9ac6, 0, 0x8000, 0x8000, 0x7fff, 0x7fff, 96, 0, 0, 0x5771_u16].map(u16::to_le_bytes);
    let overflowing = run("convert -", mail(&[widest.as_flattened(), &metafile(&[])].concat()));
    assert!(overflowing.status == 0 && overflowing.stdout.contains("download=\"a.wmf\""));
    let svg = run("cat - 2~1", mail(&drawn)).stdout;
    assert_has(&svg, &["<rect", "&lt;script"]);
    let digits: String = drawn.iter().map(|octet| format!("{octet:02x}")).collect();
    let in_rtf = tnef(&[(0x1009_0102, &uncompressed(&format!(r"{{\rtf1{{\pict\wmetafile8 {digits}}}}}")))], &[]);
    assert_has(&run("convert -", in_rtf).stdout, &["src=\"data:image/svg+xml"]);
}

#[test]
fn a_delegate_and_the_addresses_for_replies_are_kept() {
    let entry = [
        &b"\0\0\0\0\x81\x2b\x1f\xa4\xbe\xa3\x10\x19\x9d\x6e\0\xdd\x01\x0f\x54\x02\0\0\0\0"[..],
        b"Desk\0SMTP\0desk@example.org\0",
    ]
    .concat();
    let list = [&[1, 0, 0, 0, 0, 0, 0, 0, entry.len() as u8, 0, 0, 0], &entry[..]].concat();
    let mime = |sender: &[u8]| {
        let own: Properties<'_> =
            &[(0x0065_001e, b"ada@example.org"), (0x0c1f_001e, sender), (0x004f_0102, &list), (0x0050_001e, b"Desk")];
        String::from_utf8(only_message(msg(&[("", own)]))).unwrap()
    };
    assert_has(&mime(b"cy@example.org"), &["Sender: <cy@example.org>", "Reply-To: \"Desk\" <desk@example.org>"]);
    assert_lacks(&mime(b"ADA@example.org"), &["Sender:"]);
}

#[test]
fn a_report_says_who_was_not_reached_and_why() {
    let recipient: Properties<'_> =
        &[(0x3003_001e, b"bo@example.org"), (0x1001_001e, b"Not found"), (0x0c1b_001e, b"550 5.1.1")];
    let own: Properties<'_> = &[(0x001a_001e, b"REPORT.IPM.Note.NDR"), (0x0076_001e, b"ada@example.org")];
    let text = text_of(msg(&[("", own), ("__recip_version1.0_#00000000", recipient)]));
    assert_has(
        &text,
        &["To: ada@example.org", "Not delivered\nRecipient: bo@example.org\nReason: Not found\nDetails: 550 5.1.1"],
    );
}

#[test]
fn a_note_that_carries_a_signed_mail_keeps_its_own_words() {
    let signed =
        multipart("signed", &[part("text/plain", "", "Old words"), part("application/pkcs7-signature", "", "x")]);
    let carried: Properties<'_> = &[(0x370e_001e, b"multipart/signed"), (0x3701_0102, signed.as_bytes())];
    assert_in_order(
        &text_of(msg(&[("", &[(0x1000_001f, &wide("Own words"))]), (ATTACHMENT, carried)])),
        &["Own words", "Old words"],
    );
}

#[test]
fn formatted_text_has_its_boxes_changes_and_lists_once() {
    for (rtf, expected) in [
        (r"A{\shp{\*\shpinst{\sp{\sn name}{\sv 7}}{\shptxt box}}{\shprslt{\*\do{\dptxbxtext box}}}}B", "A box B"),
        (r"{\*\do\dptxbx{\dptxbxtext old box}}", "old box"),
        (r"{\deleted 100}{\revised 80}{\*\atnauthor Bo}{\*\annotation sure?}", "[struck out: 100]80 [Comment: sure?]"),
        (r"{\pntext 1.\tab}{\pn\pnlvlbody{\pntxta .}}One", "1.\tOne"),
        (r"\fromhtml1{\*\htmltag <ol><li>}{\pntext 1.\tab}One", "1. One"),
    ] {
        let mime = only_message(tnef(&[(0x1009_0102, &uncompressed(&format!(r"{{\rtf1 {rtf}}}")))], &[]));
        assert_eq!(Message::parse(&mime).unwrap().resolve().unwrap().text().trim(), expected);
    }
}

#[test]
fn a_wrong_checksum_is_said() {
    // The first example of MS-OXRTFCP.
    let mut rtf = *b"\x2d\0\0\0\x2b\0\0\0LZFu\xf1\xc5\xc7\xa7\x03\0\x0a\0rcpg125B2\x0a\xf3 hel\x09\0 bw\x05\xb0ld}\x0a\x80\x0f\xa0";
    let converted = |rtf: &[u8]| String::from_utf8(only_message(msg(&[("", &[(0x1009_0102, rtf)])]))).unwrap();
    assert_lacks(&converted(&rtf), &["X-MHTML-Lost"]);
    rtf[32] = b'j';
    assert_has(&converted(&rtf), &["X-MHTML-Lost: the formatted text is damaged"]);
    let mut file = tnef(&[(0x1000_001e, b"Pay 100")], &[]);
    assert_lacks(&text_of(file.clone()), &["checksum"]);
    let digit = file.iter().rposition(|&octet| octet == b'1').unwrap();
    file[digit] = b'9';
    assert_has(&text_of(file), &["checksum is wrong"]);
}

#[test]
fn tnef_has_its_own_names_for_a_meeting_and_its_times() {
    let start = [2024, 3, 5, 9, 0, 0, 2].map(u16::to_le_bytes).concat();
    let file = tnef(&[], &[attribute(0x8008, b"IPM.Microsoft Schedule.MtgCncl\0"), attribute(6, &start)]);
    assert_has(&text_of(file), &["Meeting (cancelled)\nStart: 2024-03-05 09:00"]);
}
