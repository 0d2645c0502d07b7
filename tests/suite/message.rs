//! A message's parts and bodies, however it was made.

use std::io::Read;

use mhtml::Message;

use crate::support::*;

#[test]
fn every_part_is_found_by_its_id_and_by_no_other() {
    let attached = part("message/rfc822", "", &format!("{MAIL}{}", related(&[html(""), png_at("i")])));
    let input = multipart("mixed", &[html(""), attached, part("message/rfc822", "", &format!("{MAIL}\r\nx"))]);
    let message = Message::parse(input.as_bytes()).unwrap();
    let ids: Vec<String> = message.parts().map(|part| part.id().to_string()).collect();
    assert_eq!(ids, ["TEXT", "1", "2", "2.TEXT", "2.1", "2.2", "3", "3.1"]);
    assert!(message.parts().all(|part| message.part(part.id()) == Some(part)));
    for absent in ["", "0", "4", "01", "1.1", "2.3", "3.TEXT", "3.1.1", "99999999999"] {
        assert_eq!(message.part(absent), None, "{absent}");
    }
}

#[test]
fn a_large_body_is_read_in_pieces() {
    let input = part("image/png", "Content-Transfer-Encoding: base64", &"QUJDQUJ\r\nD".repeat(50_000));
    let mut body = String::new();
    Message::parse(input.as_bytes()).unwrap().part("1").unwrap().body_reader().read_to_string(&mut body).unwrap();
    assert!(body == "ABC".repeat(100_000));
}
