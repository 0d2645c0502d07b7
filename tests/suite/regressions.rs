//! Inputs that once made a panic, each reduced to its cause.

use mhtml::{Converter, Message};

use crate::support::*;

#[test]
fn a_part_with_no_body_ends_within_its_container() {
    let input = b"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\n\nTo: a\n--b--";
    let message = Message::parse(input).unwrap();
    assert_eq!(message.part("1").unwrap().span().end, message.part("1.1").unwrap().span().end);
}

#[test]
fn page_headers_are_only_taken_from_a_page() {
    let safe = convert_with(&Converter::new().safe(true), fault("header-page-is-css"));
    assert_has(&safe, &["<p>hi"]);
    assert_lacks(&(safe + &convert(fault("header-page-is-css"))), &["mso-element"]);
}
