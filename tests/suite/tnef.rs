//! `winmail.dat`, built here attribute by attribute.

use base64::Engine;
use mhtml::{FindingCode, Message};

use crate::filter::filtered;
use crate::support::*;

fn counted(octets: &[u8]) -> Vec<u8> {
    [&(octets.len() as u32).to_le_bytes(), octets].concat()
}

pub fn attribute(id: u16, data: &[u8]) -> Vec<u8> {
    let sum = data.iter().fold(0_u16, |sum, &octet| sum.wrapping_add(octet.into()));
    [&[1], &id.to_le_bytes()[..], &[0, 0], &counted(data), &sum.to_le_bytes()].concat()
}

/// Each property is a tag with its type, and a value of no fixed size.
fn properties(list: &[(u32, &[u8])]) -> Vec<u8> {
    let mut octets = (list.len() as u32).to_le_bytes().to_vec();
    for (tag, value) in list {
        octets.extend([&tag.to_le_bytes()[..], &1_u32.to_le_bytes(), &counted(value)].concat());
        octets.resize(octets.len().next_multiple_of(4), 0);
    }
    octets
}

pub fn attachment(list: &[(u32, &[u8])]) -> Vec<u8> {
    [attribute(0x9002, &[0; 14]), attribute(0x9005, &properties(list))].concat()
}

pub fn tnef(message: &[(u32, &[u8])], attachments: &[Vec<u8>]) -> Vec<u8> {
    let code_page = attribute(0x9007, &1251_u64.to_le_bytes());
    [b"\x78\x9f\x3e\x22\0\0", &code_page[..], &attribute(0x9003, &properties(message)), &attachments.concat()].concat()
}

pub fn sample_tnef() -> Vec<u8> {
    let picture = base64::prelude::BASE64_STANDARD.decode(PNG).unwrap();
    let rtf = br"{\rtf1\fromhtml1{\*\htmltag <p>}Figures attached{\*\htmltag <img src=cid:p@x>}}";
    let forwarded = tnef(&[(0x0037_001e, b"Earlier\0"), (0x1000_001e, b"Earlier words\0")], &[]);
    let attachments = [
        attachment(&[(0x3712_001e, b"p@x\0"), (0x3701_0102, &picture)]),
        attachment(&[(0x3707_001e, b"\xe4\xe0.csv\0"), (0x3701_0102, b"a,b")]),
        attachment(&[(0x3701_000d, &[&[0; 16], &forwarded[..]].concat())]),
    ];
    tnef(&[(0x1009_0102, &[b"\0\0\0\0\0\0\0\0MELA\0\0\0\0", &rtf[..]].concat())], &attachments)
}

pub fn mail(text: &str, tnef: &[u8]) -> String {
    format!("{MAIL}{}", multipart("mixed", &[part("text/plain", "", text), binary_part("application/ms-tnef", tnef)]))
}

#[test]
fn its_body_pictures_files_and_messages_are_shown() {
    let page = convert(mail("A footer", &sample_tnef()));
    let picture = "Figures attached<img src=\"data:image/png;base64,PNG\">";
    assert_in_order(&page, &["A footer", picture, "Earlier", "Earlier words", "да.csv", "base64,YSxi"]);
}

#[test]
fn a_text_that_stands_inside_and_outside_is_shown_once() {
    let page = convert(mail("Figures attached", &sample_tnef()));
    assert_eq!(page.matches("Figures attached").count(), 1);
    assert_has(&page, &["Figures attached<img"]);
    assert_lacks(&page, &["part-1.txt"]);
}

#[test]
fn whatever_is_cut_off_is_said_to_be() {
    let whole = sample_tnef();
    let has_loss = |len: usize| {
        let input = mail("", &whole[..len]);
        let said = convert(&input).contains("Not all of the original could be read");
        let defects = Message::parse(input.as_bytes()).unwrap().defects();
        assert_eq!(said, defects.iter().any(|defect| defect.code == FindingCode::LostInConversion));
        said
    };
    // A cut between two attributes cannot be told.
    assert!((7..whole.len()).filter(|&len| !has_loss(len)).count() <= 8 * 3);
    assert!(has_loss(whole.len() - 20) && !has_loss(whole.len()));
}

#[test]
fn the_filter_takes_it_for_a_file() {
    let input = mail("Text", &sample_tnef());
    assert_eq!(Message::parse(input.as_bytes()).unwrap().resolve().unwrap().links().count(), 1);
    let cut = mail("Text", &sample_tnef()[..40]);
    assert_has(&run("filter", cut).stdout, &["defects=0"]);
}

const UNWRAP: &str = "actions.unwrap-tnef = true\n";

/// Each part's id and type.
fn shape(message: &str) -> String {
    let message = Message::parse(message.as_bytes()).unwrap();
    let leaves = message.parts().filter(|part| !part.is_container());
    leaves.map(|part| format!("{} {}", part.id(), part.media_type())).collect::<Vec<_>>().join(", ")
}

#[test]
fn unwrapped_it_is_ordinary_parts_that_show_the_same() {
    for (text, expected) in [
        ("Figures attached", "1.1 text/plain, 1.2.1 text/html, 1.2.2 image/png, 2 text/csv, 3.1 text/plain"),
        ("A footer", "1 text/plain, 2.1 text/html, 2.2 image/png, 3 text/csv, 4.1 text/plain"),
    ] {
        let input = mail(text, &sample_tnef());
        let delivered = filtered(UNWRAP, &input);
        assert_eq!(shape(&delivered), expected);
        assert_has(
            &convert(&delivered),
            &[text, "Figures attached<img src=\"data:image/png;base64,PNG\">", "да.csv", "base64,YSxi"],
        );
        assert_eq!(run("check -", &delivered).status, 0);
        let with_line_feeds = filtered(UNWRAP, input.replace('\r', ""));
        assert_eq!((shape(&with_line_feeds).as_str(), with_line_feeds.contains('\r')), (expected, false));
    }
}

#[test]
fn a_message_that_is_all_tnef_keeps_its_header_and_gets_the_other_actions() {
    let only = tnef(&[(0x1013_0102, b"<p onclick=evil>Words")], &[attachment(&[(0x3701_0102, b"%PDF-")])]);
    let input = format!("{MAIL}{}", binary_part("application/ms-tnef; name=winmail.dat", &only));
    let delivered = filtered(&format!("{UNWRAP}actions.sanitize = true"), input);
    assert_eq!(shape(&delivered), "1 text/html, 2 application/pdf");
    assert_has(&delivered, &[MAIL, "done=unwrap-tnef,sanitize"]);
    assert_lacks(&delivered, &["evil", "winmail"]);
}

#[test]
fn what_mime_cannot_say_stays_beside_it() {
    let whole = sample_tnef();
    let invitation = tnef(&[(0x001a_001e, b"IPM.Schedule.Meeting.Request\0"), (0x1000_001e, b"Lunch\0")], &[]);
    for kept in [&whole[..whole.len() - 20], &invitation, &whole[..5]] {
        let delivered = filtered(UNWRAP, mail("Text", kept));
        assert_eq!(Message::parse(delivered.as_bytes()).unwrap().parts().last().unwrap().body(), kept);
    }
    assert_eq!(shape(&filtered(UNWRAP, mail("Text", &tnef(&[(0x1000_001e, b"Text\0")], &[])))), "1 text/plain");
}

#[test]
fn neither_text_goes_unless_the_other_has_all_of_it() {
    let (plain, formatted) = (0x1000_001e, 0x1013_0102);
    for (outside, inside, wanted) in [
        ("Join here:", (plain, "Join here: https://a.example/j"), "https://a.example/j"),
        ("https://a.example/j", (plain, "See you"), "https://a.example/j"),
        ("Hello https://a.example/j", (formatted, "<p>Hello"), "https://a.example/j"),
        ("Balance: -5", (plain, "Balance: 5"), "-5"),
    ] {
        let delivered = filtered(UNWRAP, mail(outside, &tnef(&[(inside.0, inside.1.as_bytes())], &[])));
        assert_eq!((shape(&delivered).matches("text/").count(), delivered.contains("alternative")), (2, false));
        assert_has(&delivered, &[wanted, "done=unwrap-tnef"]);
    }
}

#[test]
fn a_second_pass_adds_nothing() {
    let invitation = tnef(&[(0x001a_001e, b"IPM.Task\0")], &[attachment(&[(0x3701_0102, b"%PDF-")])]);
    let once = filtered(UNWRAP, mail("Text", &invitation));
    assert_has(&shape(&once), &["application/pdf", "application/ms-tnef"]);
    assert_eq!(shape(&filtered(UNWRAP, &once)), shape(&once));
}
