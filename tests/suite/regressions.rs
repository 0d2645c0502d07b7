//! What the fuzzers found, each reduced to its cause.

use mhtml::Message;

#[test]
fn a_part_with_no_body_ends_within_its_container() {
    let input = b"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\n\nTo: a\n--b--";
    let message = Message::parse(input).unwrap();
    assert_eq!(message.part("1").unwrap().span().end, message.part("1.1").unwrap().span().end);
}
