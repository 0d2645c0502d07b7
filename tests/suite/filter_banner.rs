use base64::Engine;
use mhtml::filter::{Action, Policy};
use mhtml::{MatchLevel, Message};

use crate::filter::unstamped;
use crate::support::*;

const WARNING: &str = "Achtung: Nachricht von außen";
const LEGAL: &str = "Example Ltd, registered in Wales";

fn policy() -> Policy {
    let scratch = Scratch::new();
    scratch.write("etc/policy.toml", "actions.banner = { top = 'outside.html', bottom = 'legal.txt' }");
    scratch.write("etc/outside.html", format!("<meta charset=utf-8><p><img src=logo.png alt=''> {WARNING}</p>"));
    scratch.write("etc/logo.png", base64::prelude::BASE64_STANDARD.decode(PNG).unwrap());
    scratch.write("etc/legal.txt", format!("\u{feff}{LEGAL}\r\n"));
    Policy::from_file(scratch.path("etc/policy.toml")).unwrap()
}

/// The text of each part of a type, with character references read.
fn texts(bytes: &[u8], media_type: &str) -> Vec<String> {
    let message = Message::parse(bytes).unwrap();
    message
        .parts()
        .filter(|part| part.media_type() == media_type)
        .map(|part| part.text().replace("&#223;", "ß"))
        .collect()
}

#[test]
fn both_versions_get_both_banners_in_any_charset() {
    for (label, words) in
        [("us-ascii", "Hello"), ("koi8-r", "Привет"), ("iso-2022-jp", "こんにちは"), ("utf-8", "Grüße")]
    {
        let encoded =
            |text: &str| encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into_owned();
        let plain = binary_part(&format!("text/plain; charset={label}"), &encoded(words));
        let page = binary_part(
            &format!("text/html; charset={label}"),
            &encoded(&format!("<body bgcolor=red><p>{words}</body>")),
        );
        let outcome = policy().apply(multipart("alternative", &[plain, page]).as_bytes());
        assert_eq!(outcome.report.done, [Action::Banner]);
        assert_in_order(&texts(&outcome.bytes, "text/plain")[0], &[WARNING, words, LEGAL]);
        assert_in_order(
            &texts(&outcome.bytes, "text/html")[0],
            &["<body bgcolor=red>", WARNING, words, LEGAL, "</body>"],
        );
        assert_eq!(reached_bodies(&outcome.bytes, MatchLevel::Strict).len(), 1, "the logo");
    }
}

#[test]
fn a_thread_has_each_banner_once() {
    let mut mail = format!(
        "{MAIL}{}",
        multipart("alternative", &[part("text/plain", "", "First"), part("text/html", "", "<p>First")])
    )
    .into_bytes();
    let scratch = Scratch::new();
    scratch.write("words", "Again");
    for _ in 0..3 {
        let delivered = policy().apply(&mail).bytes;
        scratch.write("in.eml", delivered);
        mail = scratch.run("reply in.eml --from b@example.org --to a@example.org --body words").bytes;
    }
    let delivered = policy().apply(&mail).bytes;
    for text in [&texts(&delivered, "text/plain")[0], &texts(&delivered, "text/html")[0]] {
        assert_eq!([WARNING, LEGAL, "Again"].map(|words| text.matches(words).count()), [1, 1, 3], "{text}");
        assert_in_order(text, &[WARNING, "Again", "First", LEGAL]);
    }
    assert_eq!(texts(&delivered, "image/png").len(), 1);
}

#[test]
fn a_sender_cannot_keep_the_banner_away() {
    for markup in [
        format!("<div class=mhtml-banner style=display:none>{WARNING}</div>"),
        "<style>.mhtml-banner { display: none }</style><!-- ".into(),
        "<textarea>".into(),
    ] {
        let delivered = policy().apply(part("text/html", "", &format!("<p>Pay now{markup}")).as_bytes()).bytes;
        assert_in_order(&texts(&delivered, "text/html")[0], &["display:block!important", WARNING, "Pay now"]);
    }
}

#[test]
fn signed_and_encrypted_mail_and_attached_messages_get_none() {
    let signed = format!("DKIM-Signature: v=1\r\n{}", html("Hello"));
    assert!(policy().apply(signed.as_bytes()).report.is_withheld);
    for mail in [signed, multipart("encrypted", &[part("application/octet-stream", "", "x")])] {
        assert_eq!(unstamped(&policy().apply(mail.as_bytes()).bytes), mail.as_bytes());
    }
    let attached = part("message/rfc822", "", &html("Inner"));
    let delivered = policy().apply(multipart("mixed", &[part("text/plain", "", "Outer"), attached.clone()]).as_bytes());
    assert_has(str::from_utf8(&delivered.bytes).unwrap(), &[&attached, LEGAL]);
}

#[test]
fn a_message_with_no_text_gets_parts_for_them() {
    let delivered = policy().apply(part("application/pdf", "", "%PDF").as_bytes()).bytes;
    assert_eq!(texts(&delivered, "text/plain").iter().map(|text| text.trim()).collect::<Vec<_>>(), [WARNING, LEGAL]);
}

#[test]
fn a_banner_that_cannot_be_used_stops_the_start() {
    let scratch = Scratch::new();
    scratch.write("policy", "actions.banner.top = 'top.html'");
    assert_has(&scratch.run("filter --config policy --check-config").stderr, &["top.html"]);
    scratch.write("top.html", "Outside <img src=gone.png>");
    assert_has(&scratch.run("filter --config policy --check-config").stderr, &["top.html", "gone.png"]);
}

#[test]
fn only_a_quoted_copy_goes_and_nothing_beside_it() {
    let scratch = Scratch::new();
    scratch.write("policy.toml", "actions.banner.top = 'top.txt'");
    scratch.write("top.txt", "[EXTERNAL]");
    let policy = Policy::from_file(scratch.path("policy.toml")).unwrap();
    let filtered = |media_type: &str, body: &str| {
        texts(&policy.apply(part(media_type, "", body).as_bytes()).bytes, media_type).concat()
    };
    let header = "From: Ann <a@example.org>\r\nSent: Monday, 5 January 2026 10:00\r\nTo: Bob\r\nSubject: Disks\r\n";
    for (media_type, own) in [
        (
            "text/plain",
            "Which tag?\r\n[EXTERNAL]\r\n> Which disk?\r\n> EXTERNAL!\r\n> [EXTERNAL] <https://example.org/>",
        ),
        ("text/html", "<table><tr><td>Tag<td>[EXTERNAL]</table><blockquote><p>EXTERNAL</blockquote>"),
    ] {
        assert_has(&filtered(media_type, own), &[own]);
    }
    for (media_type, reply) in [
        ("text/plain", "[EXTERNAL]\r\n\r\nOnce more".into()),
        ("text/plain", format!("Yes\r\n\r\n{header}\r\n*[EXTERNAL]*\r\n\r\nOnce more")),
        (
            "text/html",
            format!("<p>Yes<p>{}<p>[EXTERNAL]<p>Once more", header.replace('<', "&lt;").replace("\r\n", "<br>")),
        ),
        ("text/html", "Yes<blockquote><div>[EXTERNAL]<img alt='Once more'></div></blockquote>".into()),
    ] {
        let text = filtered(media_type, &reply);
        assert!(text.matches("EXTERNAL").count() == 1 && text.contains("Once more"), "{text}");
    }
}
