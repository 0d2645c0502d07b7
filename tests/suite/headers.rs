//! The header fields that people read, as real mail has them.

use mhtml::Message;

use crate::support::*;

#[test]
fn the_header_block_has_groups_and_blind_copies() {
    let page = convert("To: undisclosed-recipients:;\nBcc: Bo <bo@example.net>\nBcc: cy@example.net\n\nText");
    assert_in_order(&page, &["To:", "undisclosed-recipients<", "Bcc:", "Bo &lt;bo@example.net&gt;, cy@example.net"]);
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

#[test]
fn a_mail_without_a_date_is_listed_by_its_arrival() {
    let scratch = Scratch::new();
    let from_line = "From a@example.org Mon Jan  5 09:30:00 2004\nTo: b@example.org\n";
    let received = "Received: from x by y;\n 6 Jan 2004 10:00 +0100\nReceived: by x; 6 Jan 2004 09:00 +0100\n";
    let fields = ["Date: 7 Jan 2004\n", &format!("{received}Date: 31 Feb 2004\n"), ""];
    scratch.write("mail.mbox", fields.map(|fields| format!("{from_line}{fields}\nText\n\n")).concat());
    scratch.run("convert mail.mbox -o out");
    let dates = [
        r#""date":"2004-01-07T00:00:00Z","preview""#,
        r#""date":"2004-01-06T10:00:00+01:00","date_is_arrival":true"#,
        r#""date":"2004-01-05T09:30:00Z","date_is_arrival":true"#,
    ];
    assert_in_order(&scratch.read("out/manifest.jsonl"), &dates);
    assert_eq!(Message::parse(from_line.as_bytes()).unwrap().arrival_date(), "2004-01-05T09:30Z".parse().ok());
}

#[test]
fn a_line_without_its_indent_continues_its_field() {
    let input = "+OK 120 octets\nSubject: =?utf-8?Q?Gr=C3=BC?=\n=?utf-8?Q?=C3=9Fe:?=\nTo: a@b,\nBo <c@d>\nDate: 1 Jan 2020\n\
        Content-Type: multipart/mixed;\nboundary=\"a:b\"\n\n--a:b\n\nText\n--a:b--\n";
    let message = Message::parse(input.as_bytes()).unwrap();
    assert_eq!(message.headers().subject.unwrap(), "Grüße:");
    assert_eq!(message.headers().to[1].to_string(), "Bo <c@d>");
    assert_eq!(message.part("1").unwrap().text(), "Text");
    assert!(message.defects().iter().any(|defect| defect.code == mhtml::FindingCode::StrayHeaderLine));
    assert!(Message::parse(b"My notes\nSubject: none\n\nText").is_err());
}

#[test]
fn every_field_can_be_read_also_in_an_attached_message() {
    let header = "Received: 1\r\nreceived: =?utf-8?q?=C3=A9?=\r\n 2\r\nResent-To: =?utf-8?q?M=C3=BCller=2C_Peter?= <p@x>, b@x\r\n\
        Reply-To: r@x\r\nSender: s@x\r\nDate: 5 Jan 2026 09:30 -0330\r\nList-Id: \"Tides\" <tides.x>\r\nList-Post: NO\r\n\
        List-Unsubscribe: <javascript:x>, <https://x/\r\n u> (web), <mailto:u@x>\r\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\r\n\r\n";
    let input = multipart("mixed", &[part("message/rfc822", "Content-Disposition: odd", header), in_base64(header)]);
    let outer = mhtml::Message::parse(input.as_bytes()).unwrap();
    assert_eq!(
        ["1", "2"].map(|id| outer.part(id).unwrap().disposition()),
        [Some(mhtml::Disposition::Attachment), None]
    );
    for id in ["1", "2"] {
        let message = outer.part(id).unwrap().open_message().unwrap();
        let (fields, headers): (Vec<_>, _) = (message.fields().collect(), message.headers());
        assert_eq!(
            (fields[1].name(), fields[1].raw(), &*fields[1].text()),
            ("received", &b" =?utf-8?q?=C3=A9?=\r\n 2"[..], "é 2")
        );
        assert_eq!(fields[2].addresses()[0].name.as_deref(), Some("Müller, Peter"));
        assert_eq!([&headers.reply_to[0], &headers.sender.unwrap()].map(ToString::to_string), ["r@x", "s@x"]);
        assert_eq!(headers.date.unwrap().offset(), -12_600);
        let list = headers.list.unwrap();
        assert_eq!((list.name.unwrap(), list.id.unwrap(), list.post.len()), ("Tides".into(), "tides.x".into(), 0));
        assert!(list.has_one_click_unsubscribe && list.unsubscribe == ["https://x/u", "mailto:u@x"]);
    }
}

#[test]
fn a_name_with_a_comma_and_no_quotes_is_one_person() {
    for (list, expected) in [
        ("Lee, Ann <ann@x>, Ek, Bo Erik <bo@x>", &["\"Lee, Ann\" <ann@x>", "\"Ek, Bo Erik\" <bo@x>"][..]),
        ("van der Berg, Jan Piet <berg@x>", &["\"van der Berg, Jan Piet\" <berg@x>"]),
        ("Ann Lee, Bo Ek <bo@x>", &["Ann Lee", "Bo Ek <bo@x>"]),
        ("root, Bo <bo@x>", &["root", "Bo <bo@x>"]),
        ("Lee; Bo <bo@x>", &["Lee", "Bo <bo@x>"]),
        ("Lee, bo@x", &["Lee", "bo@x"]),
    ] {
        let mail = format!("To: {list}\r\nDate: 06-Jul-2016 09:32:29 CEDT\r\n\r\n");
        let headers = mhtml::Message::parse(mail.as_bytes()).unwrap().headers();
        assert_eq!(Vec::from_iter(headers.to.iter().map(ToString::to_string)), expected);
        assert_eq!(headers.date.unwrap().to_string(), "2016-07-06T09:32:29+02:00");
    }
}
