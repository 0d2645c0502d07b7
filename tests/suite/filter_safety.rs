//! Nothing that a sender writes gets content past the filter's actions, or makes them damage the mail.

use mhtml::Message;
use mhtml::filter::{Action, Outcome, Policy, Verdict};

use crate::support::*;

pub const FULL_POLICY: &str =
    "[actions]\nsanitize = true\nblock-remote = true\n[[rule]]\non = ['missing-part']\naction = 'mark'";

fn apply(config: &str, input: impl AsRef<[u8]>) -> Outcome {
    Policy::from_toml(config).unwrap().apply(input.as_ref())
}

fn filtered(input: impl AsRef<[u8]>) -> String {
    String::from_utf8(apply(FULL_POLICY, input).bytes).unwrap()
}

#[test]
fn no_header_is_damaged() {
    let passed = filtered(fault("odd-field-name")).replace('\r', "");
    assert_has(&passed, &["X-{id}: 1\nSubject: secret subject\nCc: Carl <c@example.org>\n\n<html>", "defects=0"]);
    let passed = filtered("To: a\nContent-Type: text/html\n<p onclick=evil>\nCc: forged\n");
    let message = Message::parse(passed.as_bytes()).unwrap();
    assert!(message.parts().next().unwrap().raw_header().ends_with(b"charset=\"utf-8\"\n"));
    assert!(passed.contains("\n\n<html>") && message.header("Cc").is_none());
}

/// The text of every link, with the body of the part that it reaches by its id.
fn links(input: &[u8]) -> Vec<(String, Option<Vec<u8>>)> {
    let message = Message::parse(input).unwrap();
    let page = message.resolve_at(mhtml::MatchLevel::Strict).unwrap();
    page.links().map(|link| (link.text().into(), link.target().map(|part| part.body().into()))).collect()
}

#[test]
fn a_label_never_becomes_a_url() {
    let twin =
        |label: &str, body: &str| part("image/png", &format!("Content-ID: <a>\r\nContent-Location: {label}"), body);
    let twins = related(&[
        html("<img src=http://t.example/1><img src=//t.example/2>"),
        twin("http://t.example/1", "x"),
        twin("http://t.example/2", "y"),
    ]);
    for (config, input) in [
        (FULL_POLICY, fault("label-becomes-url")),
        (FULL_POLICY, twins.clone().into()),
        ("actions.block-remote = true", twins.into()),
    ] {
        let links = links(&apply(config, input).bytes);
        assert!(links.len() == 2 && links[0].1 != links[1].1, "{links:?}");
        assert!(links.iter().all(|(text, body)| text.starts_with("cid:") && body.is_some()), "{links:?}");
    }
}

/// Every leaf's text, with all wrappings opened.
fn unwrapped(message: &Message<'_>) -> String {
    let leaves = message.parts().filter(|part| !part.is_container());
    let text = |part: mhtml::Part<'_>| match part.media_type().starts_with("message/") {
        true => unwrapped(part.open_message().unwrap()),
        false => part.text(),
    };
    leaves.map(text).collect()
}

#[test]
fn no_wrapping_hides_a_page() {
    let page = html("kept<script>evil</script><img src=http://evil.example/>");
    let quoted = |header: &str| {
        format!(
            "{header}Content-Transfer-Encoding: quoted-printable\r\n\r\n{}",
            page.replace('=', "=3D").replace('<', "=3C")
        )
    };
    let attached = part("text/html", "Content-Disposition: attachment", page.split_once("\r\n\r\n").unwrap().1);
    for input in [
        in_base64(&in_base64(&page)),
        quoted("Content-Type: message/global\r\n"),
        quoted("Content-Type: message/news\r\n"),
        multipart("digest", &[quoted("")]),
        multipart("encrypted", std::slice::from_ref(&page)),
        multipart("alternative", &[attached, html("kept")]),
    ] {
        let outcome = apply(FULL_POLICY, &input);
        let text = unwrapped(&Message::parse(&outcome.bytes).unwrap());
        assert!(
            outcome.report.counts.unwrap().remote == 1 && text.contains("kept") && !text.contains("evil"),
            "{input}"
        );
    }
    let outcome = apply(FULL_POLICY, fault("attached-message-in-base64"));
    assert_has(&outcome.report.to_string(), &["links=1", "done=block-remote,sanitize"]);
    assert_lacks(&unwrapped(&Message::parse(&outcome.bytes).unwrap()), &["script", "tracker"]);
    let too_deep = (0..6).fold(page, |inner, _| in_base64(&inner));
    assert_eq!(apply("rule = [{on = ['limit'], action = 'reject'}]", too_deep).report.verdict, Verdict::Reject);
}

#[test]
fn a_client_cannot_take_for_a_page_what_we_did_not() {
    assert_lacks(&filtered("Content-Type: text/plain\r\nContent-Type: text/html\r\n\r\n<script>"), &["text/html"]);
    assert_has(&filtered("Content-Type: text/html\r\n\r\nGIF89a<script>"), &["Content-Type: image/gif\r\n"]);
    assert_lacks(&filtered(part("text/html", "Content-Transfer-Encoding: x-other", "text")), &["x-other"]);
}

#[test]
fn a_signature_inside_a_wrapping_is_spared_a_courtesy() {
    let input = in_base64(&format!("DKIM-Signature: v=1\r\n{}", html("<img src=//t.example/ width=1>")));
    let outcome = apply("actions.block-remote = 'trackers'", &input);
    assert!(outcome.report.is_withheld && outcome.bytes.ends_with(input.as_bytes()));
}

#[test]
fn when_one_action_fails_the_finished_ones_stay() {
    let outcome = apply(&format!("limits.output = 50\n{FULL_POLICY}"), html("<img src=http://t.example/>"));
    assert_eq!(outcome.report.done, [Action::BlockRemote]);
    assert_has(&outcome.report.error.unwrap(), &["(max-output"]);
    assert_lacks(str::from_utf8(&outcome.bytes).unwrap(), &["t.example"]);
}

fn sanitized_header(fields: &str) -> String {
    let policy = mhtml::filter::Policy::from_toml("actions.sanitize = true").unwrap();
    let bytes = policy.apply(format!("To: a@example.org\n{fields}\n\n<p>x").as_bytes()).bytes;
    String::from_utf8_lossy(mhtml::Message::parse(&bytes).unwrap().parts().next().unwrap().raw_header()).into_owned()
}

#[test]
fn removing_a_field_does_not_end_a_header_at_its_stray_line() {
    for removed in ["Content-Type: image/png", "Content-Type: text/html", "Content-MD5: x"] {
        let header = sanitized_header(&format!("Content-Type: text/html\nstray line\nSubject: s\n{removed}"));
        assert_has(&header, &["stray line\nSubject: s\nContent-Field-Removed: Content-"]);
    }
}

#[test]
fn no_copy_of_a_changed_field_keeps_the_old_value() {
    let header = sanitized_header("Content-Type: text/html; charset=utf-7\nContent-Type: text/html; charset=utf-7");
    assert_eq!((header.matches("Content-").count(), header.contains("utf-7")), (1, false));
}

#[test]
fn a_message_with_a_stray_line_on_top_keeps_its_header_below_the_report() {
    let trace = "Received: by a.example\n".repeat(20);
    for top in ["+OK 120 octets\n", "\n\n+OK\n", "\u{feff}+OK\n"] {
        let input = format!("{top}{trace}Subject: Kept\nContent-Type: text/html\n\n<p>a");
        let filtered = apply("", input).bytes;
        let message = Message::parse(&filtered).unwrap();
        assert_eq!(message.headers().subject.as_deref(), Some("Kept"), "{top:?}");
        let page = message.parts().next().unwrap();
        assert!(*page.body() == *b"<p>a" && page.header("X-MHTML-Report").is_some(), "{top:?}");
    }
}

#[test]
fn sanitizing_keeps_the_label_by_which_a_raw_subject_is_read() {
    let input = b"Subject: \xc4\xe0\nContent-Type: text/html; charset=windows-1251\n\n<p onclick=a>\xcd\xe5\xf2 &auml;";
    let filtered = apply("actions.sanitize = true", input).bytes;
    let message = Message::parse(&filtered).unwrap();
    assert_eq!(message.headers().subject.as_deref(), Some("Да"));
    assert_has(&message.parts().next().unwrap().text(), &["<meta charset=\"windows-1251\">", "<p>Нет &#228;"]);
}
