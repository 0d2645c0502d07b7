//! Text in the charsets that mail has and the web does not.

use mhtml::filter::Policy;
use mhtml::{FindingCode, Message, Repairer};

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

fn filtered(action: &str, charset: &str, body: &[u8]) -> Message<'static> {
    let input = [format!("{MAIL}Content-Type: text/html; charset={charset}\r\n\r\n").as_bytes(), body].concat();
    let policy = Policy::from_toml(&format!("[actions]\n{action} = true")).unwrap();
    Message::parse_owned(policy.apply(&input).bytes, Default::default()).unwrap()
}

#[test]
fn an_unknown_charset_is_a_defect() {
    let codes = |header: &str| {
        let input = format!("{header}\r\n\r\nText");
        Vec::from_iter(Message::parse(input.as_bytes()).unwrap().defects().iter().map(|defect| defect.code))
    };
    assert_eq!(codes("Content-Type: text/plain; charset=viscii"), [FindingCode::UnknownCharset]);
    assert_eq!(codes("Subject: =?viscii?Q?Vi=AEt?="), [FindingCode::UnknownCharset]);
    assert_eq!(codes("Content-Type: text/plain; charset=utf-7"), []);
    assert_eq!(codes("Content-Type: image/png; charset=binary"), []);
}

#[test]
fn the_sanitizer_keeps_the_octets_and_the_label_of_a_guess() {
    for label in ["viscii", "us-ascii"] {
        let message = filtered("sanitize", label, b"<p>Vi\xaet Nam \xe0 &eacute;<script>x</script>");
        let page = message.part("1").unwrap();
        assert_eq!(page.parameter("charset").unwrap(), label);
        let body = page.body().escape_ascii().to_string();
        assert_has(&body, &[r"<p>Vi\xaet Nam \xe0 &#233;</p>"]);
        assert_lacks(&body, &["script", "utf-8"]);
    }
}

#[test]
fn a_page_that_cannot_be_checked_becomes_a_file() {
    for action in ["sanitize", "block-remote"] {
        for (label, body) in [("cp037", &b"\x4c\x89\x94\x87\x6e"[..]), ("iso-2022-cn", b"\x1b$)A\x0eCw\x0f")] {
            let message = filtered(action, label, body);
            let file = message.part("1").unwrap();
            assert_eq!((&*file.media_type(), &*file.body()), ("application/octet-stream", body), "{action} {label}");
        }
    }
}

#[test]
fn utf7_hides_no_tracker() {
    let hidden = "+ADw-img src=http://tracker.example/a+AD4-";
    let message = filtered("block-remote", "utf-7", hidden.as_bytes());
    assert_lacks(&message.part("1").unwrap().text(), &["tracker"]);
    // We take this for UTF-8, and so must the client.
    let message = filtered("block-remote", "utf-7", format!("Grüße {hidden}").as_bytes());
    assert_eq!(message.part("1").unwrap().parameter("charset").unwrap(), "UTF-8");
}
