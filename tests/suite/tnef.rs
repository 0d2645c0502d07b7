//! `winmail.dat`, built here attribute by attribute.

use base64::Engine;
use mhtml::{FindingCode, Message};

use crate::support::*;

fn counted(octets: &[u8]) -> Vec<u8> {
    [&(octets.len() as u32).to_le_bytes(), octets].concat()
}

fn attribute(id: u16, data: &[u8]) -> Vec<u8> {
    [&[1], &id.to_le_bytes()[..], &[0, 0], &counted(data), &[0, 0]].concat()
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
    assert_eq!(Message::parse(input.as_bytes()).unwrap().resolve().unwrap().all_links().count(), 1);
    let cut = mail("Text", &sample_tnef()[..40]);
    assert_has(&run("filter", cut).stdout, &["defects=0"]);
}
