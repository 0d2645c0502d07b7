//! A message's parts and bodies, however it was made.

use std::io::Read;

use mhtml::{Converter, Error, FindingCode, Limits, Message, MessageBuilder, Part, Repairer};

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

/// The same part again, with every leaf's body apart.
fn rebuilt(part: Part<'_>) -> MessageBuilder {
    let builder = MessageBuilder::new(part.raw_header());
    if part.is_container() {
        part.children().map(rebuilt).fold(builder, MessageBuilder::part)
    } else {
        builder.body(part.raw_body())
    }
}

#[test]
fn a_built_message_converts_like_the_parsed_one() {
    let forwarded =
        multipart("mixed", &[part("text/plain", "", "x"), part("message/rfc822", "", &format!("{MAIL}{}", html("y")))]);
    for bytes in messages_in("samples").into_iter().map(|(_, bytes)| bytes).chain([forwarded.into()]) {
        let parsed = Message::parse(&bytes).unwrap();
        let built = rebuilt(parsed.parts().next().unwrap()).build(Limits::default()).unwrap();
        let mut page = Vec::new();
        built.resolve().unwrap().write_html(&mut page).unwrap();
        assert_eq!(String::from_utf8(page).unwrap(), convert_with(&Converter::new(), &bytes));
        let leaves = |message: &Message<'_>| -> Vec<Vec<u8>> {
            message.parts().filter(|part| !part.is_container()).map(|part| part.body().into()).collect()
        };
        let as_mime = Repairer::new().fixes([]).repair(&built).unwrap().bytes;
        assert_eq!(leaves(&Message::parse(&as_mime).unwrap()), leaves(&parsed));
    }
}

#[test]
fn an_absent_body_has_a_size_and_is_a_defect() {
    let attached = MessageBuilder::new("Content-Type: message/rfc822").part(MessageBuilder::new("To: a").body("inner"));
    let message = MessageBuilder::new("Content-Type: multipart/mixed\nTo: b")
        .part(attached)
        .part(MessageBuilder::new("").absent_body(1234))
        .build(Limits::default())
        .unwrap();
    assert_eq!(message.part("1").unwrap().body(), &b"To: a\r\n\r\ninner"[..]);
    let absent = message.part("2").unwrap();
    assert_eq!((absent.is_absent(), absent.size(), absent.body().len()), (true, 1234, 0));
    let defects: Vec<_> = message.defects().into_iter().map(|defect| (defect.code, defect.part)).collect();
    assert_eq!(defects, [(FindingCode::AbsentBody, absent.id())]);
    assert!(matches!(Repairer::new().repair(&message), Err(Error::Invalid { .. })));
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    let mixed = || MessageBuilder::new("Content-Type: multipart/mixed; boundary=b");
    for builder in [
        MessageBuilder::new("Content-Type: text/plain").part(mixed()),
        mixed().part(MessageBuilder::new("").body("x\r\n--b--")),
        mixed().part(MessageBuilder::new("To: a\r\n\r\nTo: b")),
        mixed().part(MessageBuilder::new("no field").body("x")),
    ] {
        assert!(matches!(builder.clone().build(Limits::default()), Err(Error::Invalid { .. })), "{builder:?}");
    }
}

#[test]
fn a_part_opens_as_a_message_whose_ids_lead_back_to_its_parts() {
    let inner = format!("{MAIL}{}", related(&[html("inner"), png_at("i")]));
    let input = multipart("mixed", &[html(""), in_base64(&in_base64(&inner)), part("message/rfc822", "", &inner)]);
    let message = Message::parse(input.as_bytes()).unwrap();
    let ids = |id: &str| -> Vec<String> {
        message.part(id).unwrap().open_message().unwrap().parts().map(|part| part.id().to_string()).collect()
    };
    assert_eq!(ids("2~1"), ["2~1~TEXT", "2~1~1", "2~1~2"]);
    assert_eq!(ids("3"), ["3.TEXT", "3.1", "3.2"]);
    assert_eq!(message.part("2~1~1").unwrap().text(), "inner");
    assert_eq!((message.parts().len(), message.part("3~1"), message.part("2.1")), (7, None, None));
    assert!(matches!(message.part("1").unwrap().open_message(), Err(Error::NotAMessage { .. })));
}

#[test]
fn opened_messages_count_against_the_limits() {
    let input = (0..6).fold(html("x"), |inner, _| in_base64(&inner));
    let refusal = |limits: Limits, id: &str| {
        Message::parse_with(input.as_bytes(), limits).unwrap().part(id).unwrap().open_message().unwrap_err().to_string()
    };
    assert_has(&refusal(Limits::default(), "1~1~1~1~1~1"), &["part 1~1~1~1~1~1", "(max-nesting"]);
    assert_has(&refusal(Limits::default().with(mhtml::Limit::Parts, 2), "1~1~1"), &["limit of 2", "(max-parts)"]);
}
