//! Text in the charsets that mail has and the web does not.

use mhtml::{Message, Repairer};

use crate::support::*;

#[test]
fn adjacent_words_in_iso_2022_jp_are_one_text() {
    let subject = "Subject: =?ISO-2022-JP?B?GyRCMnEbKEI=?=\r\n =?ISO-2022-JP?B?GyRCNUQbKEI=?=\r\n\r\n";
    assert_eq!(Message::parse(subject.as_bytes()).unwrap().headers().subject.unwrap(), "会議");
}

fn page_in_hz() -> String {
    let page = part("text/html; charset=hz-gb-2312", "", "<p>~{CwLl~} <img src=logo.png>");
    format!("{MAIL}{}", related(&[page, png("Content-Location: logo.png")]))
}

#[test]
fn a_page_in_such_a_charset_is_shown_and_its_links_have_their_spans() {
    let input = page_in_hz();
    assert_has(&convert(&input), &["明天 <img src=\"data:image/png;base64,PNG\">"]);
    let message = Message::parse(input.as_bytes()).unwrap();
    let page = message.resolve().unwrap();
    let link = page.links().next().unwrap();
    assert_eq!(&link.source().body()[link.span()], b"logo.png");
}

#[test]
fn a_repair_of_such_a_page_names_its_new_charset() {
    let input = page_in_hz();
    let repaired = Repairer::new().repair(&Message::parse(input.as_bytes()).unwrap()).unwrap().bytes;
    let message = Message::parse(&repaired).unwrap();
    let page = message.part("1").unwrap();
    assert_eq!(page.parameter("charset").unwrap(), "utf-8");
    assert_has(&page.text(), &["明天 <img src=cid:"]);
}
