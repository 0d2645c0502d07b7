//! The header fields that people read, as real mail has them.

use mhtml::Message;

use crate::support::*;

#[test]
fn the_header_block_has_groups_and_blind_copies() {
    let page = convert("To: undisclosed-recipients:;\nBcc: Bo <bo@example.net>\nBcc: cy@example.net\n\nText");
    assert_in_order(&page, &["To:", "undisclosed-recipients:;", "Bcc:", "Bo &lt;bo@example.net&gt;, cy@example.net"]);
}

#[test]
fn raw_octets_in_a_header_are_in_the_charset_of_the_text() {
    let input =
        b"From: \xe9\xd7\xc1\xce <i@example.org>\nSubject: \xc4\xc1\nContent-Type: multipart/mixed; boundary=b\n\n\
        --b\nContent-Type: text/plain; charset=koi8-r\n\n--b\nContent-Type: image/png; name=\xd1.png\n\n--b--\n";
    let message = Message::parse(input).unwrap();
    assert_eq!(message.headers().from[0].name.as_deref(), Some("Иван"));
    assert_eq!(message.headers().subject.unwrap(), "да");
    assert_eq!(message.part("2").unwrap().file_name().unwrap(), "я.png");
}
