//! No signature, wrapping or limit gets a message past a rule, `sanitize` or `block-remote = true`.

use mhtml::Message;
use mhtml::filter::{Envelope, Outcome, Policy, Verdict};

use crate::filter::unstamped;
use crate::support::*;
use crate::tnef;

const DKIM: &str = "DKIM-Signature: v=1; h=from:to\r\n";
const SANITIZE: &str = "actions.sanitize = true";
const BLOCK: &str = "actions.block-remote = true";

pub fn apply(config: &str, input: impl AsRef<[u8]>) -> Outcome {
    Policy::from_toml(config).unwrap().apply(input.as_ref())
}

/// The text of every page that a client could show without being asked to.
fn pages(message: &Message<'_>) -> String {
    let text = |part: mhtml::Part<'_>| match &*part.media_type() {
        "text/html" => part.text(),
        "application/octet-stream" => String::new(),
        _ => part.open_message().map(pages).unwrap_or_default(),
    };
    message.parts().filter(|part| !part.is_container()).map(text).collect()
}

fn signed_in_each_way(markup: &str) -> [(&'static str, String); 5] {
    let multipart_signed = |protocol: &str| {
        multipart(&format!("signed; protocol=\"{protocol}\""), &[html(markup), part(protocol, "", "x")])
    };
    [
        ("dkim", format!("{DKIM}{}", html(markup))),
        ("dkim", in_base64(&format!("{DKIM}{}", html(markup)))),
        ("smime", multipart_signed("application/pkcs7-signature")),
        ("pgp", multipart_signed("application/pgp-signature")),
        ("pgp", html(&format!("-----BEGIN PGP SIGNED MESSAGE-----{markup}"))),
    ]
}

#[test]
fn signed_content_is_cleaned_and_the_original_comes_along() {
    for (policy, markup) in [(SANITIZE, "kept<script>evil</script>"), (BLOCK, "kept<img src=//evil.example/>")] {
        for (kind, mail) in signed_in_each_way(markup) {
            for may_break in [false, true] {
                let breakable = if may_break { format!("['{kind}']") } else { "false".into() };
                let outcome = apply(&format!("{policy}\nactions.break-signatures = {breakable}"), &mail);
                let message = Message::parse(&outcome.bytes).unwrap();
                let shown = pages(&message);
                assert!(shown.contains("kept") && !shown.contains("evil"), "{mail}\n{shown}");
                let original = message.parts().find(|part| part.file_name().as_deref() == Some("signed-original.eml"));
                assert_eq!(
                    original.map(|part| part.body().into_owned()),
                    (!may_break).then(|| mail.clone().into_bytes())
                );
                assert_eq!((outcome.report.verdict, outcome.report.has_original_attached), (Verdict::Pass, !may_break));
                assert!(may_break || message.parts().all(|part| part.media_type() != "multipart/signed"), "{mail}");
            }
        }
    }
}

#[test]
fn signed_content_with_nothing_to_remove_stays_byte_for_byte() {
    for (_, mail) in signed_in_each_way("<P style='color:red'>Words and <a href=https://example.org/>a link</a>") {
        assert_eq!(unstamped(&apply(&format!("{SANITIZE}\n{BLOCK}"), &mail).bytes), mail.as_bytes());
    }
}

#[test]
fn a_second_pass_does_not_attach_the_original_again() {
    let once = apply(SANITIZE, format!("{DKIM}{}", html("<script>evil</script>"))).bytes;
    assert_eq!(unstamped(&apply(SANITIZE, &once).bytes), unstamped(&once));
}

#[test]
fn protections_reach_into_winmail_dat_by_themselves() {
    let with_page = |markup: &str| tnef::mail("", &tnef::tnef(&[(0x1013_0102, markup.as_bytes())], &[]));
    for (policy, markup) in [(SANITIZE, "kept<script>evil</script>"), (BLOCK, "kept<img src=//evil.example/>")] {
        let shown = pages(&Message::parse(&apply(policy, with_page(markup)).bytes).unwrap());
        assert!(shown.contains("kept") && !shown.contains("evil"), "{shown}");
        assert_eq!(unstamped(&apply(policy, with_page("<p>kept")).bytes), with_page("<p>kept").as_bytes());
    }
}

#[test]
fn block_remote_alone_leaves_nothing_that_loads() {
    for markup in [
        "<link rel=preload as=image href=//evil.example/>",
        "<link rel=dns-prefetch href=//evil.example/>",
        "<link rel=preload imagesrcset='//evil.example/ 1x'>",
        "<meta http-equiv=refresh content='0;url=//evil.example/'>",
        "<img src=cid:a src=//evil.example/ lowsrc=//evil.example/>",
        "<a href=#a ping=//evil.example/>a</a>",
        "<script>fetch('//evil.example/')</script>",
        "<p onmouseover=\"fetch('//evil.example/')\">",
        "<iframe srcdoc='<meta http-equiv=refresh content=0;url=//evil.example/>'></iframe>",
        "<iframe src='data:text/html,<img src=//evil.example/>'></iframe>",
        "<svg><image href=//evil.example/ /><set attributeName=href to=//evil.example/ /></svg>",
        "<!--[if mso]><v:fill src=//evil.example/ /><![endif]-->",
        r"<img src=\\evil.example\share\a.png>",
        "<style>@import '//evil.example/'; p { background: image-set('//evil.example/' 1x) }</style>",
        "<style>@function --f() { result: '//evil.example/' } p { background: image-set(--f() 1x) }</style>",
        "<svg><style>@imp<!-- -->ort '//evil.example/';</style></svg>",
        "<svg><style>@imp<g></g>ort <![CDATA['//evil.example/']]>;</style></svg>",
        "<object><param name=movie value=//evil.example/></object>",
    ] {
        let outcome = apply(BLOCK, part("text/html", "", &format!("kept{markup}")));
        let shown = pages(&Message::parse(&outcome.bytes).unwrap());
        assert!(shown.contains("kept") && !shown.contains("evil"), "{shown}");
    }
}

fn past_a_limit(first: &str) -> String {
    multipart("mixed", &[first.into(), part(&format!("a/b; name={}", "x".repeat(17_000)), "", "")])
}

#[test]
fn what_was_not_examined_is_quarantined_unless_a_rule_says_otherwise() {
    let partial = part("message/partial; id=a; number=1; total=2", "", "Content-Type: text/html");
    for input in [past_a_limit(&html("")), "\0\u{1}junk".into(), partial] {
        for protection in [SANITIZE, BLOCK, "rule = [{on = ['script'], action = 'mark'}]"] {
            assert_eq!(apply(protection, &input).report.verdict, Verdict::Quarantine, "{protection} {input:.80}");
        }
        let lenient = format!("{SANITIZE}\nrule = [{{on = ['error'], action = 'pass'}}]");
        for policy in ["", "actions.block-remote = 'trackers'", &lenient] {
            assert_eq!(apply(policy, &input).report.verdict, Verdict::Pass, "{policy} {input:.80}");
        }
    }
}

#[test]
fn certificates_without_content_hide_nothing() {
    let signed_data = b"\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02\xa0\x80\x30\x80\x02\x01\x01\x31\x00";
    let verdict = |content_info: &[u8]| {
        apply(SANITIZE, binary_part("application/pkcs7-mime", &[signed_data, content_info].concat())).report.verdict
    };
    assert_eq!(
        (verdict(b"\x30\x03\x06\x01\x01"), verdict(b"\x30\x09\x06\x01\x01\xa0")),
        (Verdict::Pass, Verdict::Quarantine)
    );
}

#[test]
fn naming_a_lenient_recipient_waives_nothing_for_the_others() {
    let policy =
        Policy::from_toml(&format!("{SANITIZE}\nrule = [{{on = ['limit'], to = 'abuse@*', action = 'pass'}}]"))
            .unwrap();
    let verdict =
        |envelope: Envelope| policy.for_envelope(envelope).apply(past_a_limit(&html("")).as_bytes()).report.verdict;
    let abuse = Envelope::new().recipient("abuse@example.org");
    assert_eq!(
        (verdict(abuse.clone()), verdict(abuse.recipient("b@example.org"))),
        (Verdict::Pass, Verdict::Quarantine)
    );
}

#[test]
fn what_was_read_before_a_limit_still_counts() {
    let rules = "rule = [{on = ['script'], attachment-extensions = 'exe', action = 'reject'}, {on = ['limit'], action = 'pass'}]";
    for first in [html("<script>"), part("a/b; name=setup.exe", "", "x")] {
        assert_eq!(apply(rules, past_a_limit(&first)).report.verdict, Verdict::Reject);
    }
}

#[test]
fn a_part_that_clients_read_in_different_ways_is_held() {
    const MARKUP: &str = "rule = [{on = ['password-field'], action = 'reject'}]";
    const PAGE: &str = "<img src=//evil.example/><input type=password>";
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let parts = format!("--c\r\n\r\nHello\r\n--c--\r\n--b\r\n{}\r\n--b--\r\n", html(PAGE));
    let verdicts = |mail: &str| [MARKUP, BLOCK].map(|policy| apply(policy, mail).report.verdict);
    for mail in [
        part("multipart/mixed; boundary=b; boundary*=''c", "", &parts),
        binary_part("multipart/mixed; boundary=b", parts.as_bytes()),
        part("text/html; charset=utf-7; charset*=''utf-8", "", &PAGE.replace('<', "+ADw-")),
        binary_part("text/html; charset=iso-8859-1", &[b"\xff\xfe", PAGE.as_bytes()].concat()),
        binary_part("text/html; charset=utf-16le", &[&b"\xef\xbb\xbf "[..], &wide(PAGE)].concat()),
        part("text/html", "Content-Transfer-Encoding: base64", PAGE),
    ] {
        assert_eq!(verdicts(&mail), [Verdict::Quarantine; 2], "{mail}");
    }
    // The actions settle these.
    for mail in [
        binary_part("text/html; charset=cp037", b"\x4c\x89\x95\x97\xa4\xa3"),
        part("text/plain", "Content-Type: text/html", PAGE),
        part("text/html", "Content-Transfer-Encoding: 7bit\r\nContent-Transfer-Encoding: base64", "PGlucHV0Pg=="),
    ] {
        assert_eq!(verdicts(&mail), [Verdict::Quarantine, Verdict::Pass], "{mail}");
    }
    // Mail that is only careless passes.
    for mail in [
        binary_part("text/html; charset=iso-8859-1", &wide("\u{feff}<a href=#a>a</a>")),
        part("text/html; charset=iso-2022-jp", "", "<img alt=明日 src=a>"),
        part(
            "text/html; charset=us-ascii; charset=utf-8",
            "Content-Transfer-Encoding: 7bit\r\nContent-Transfer-Encoding: 8bit",
            "a",
        ),
    ] {
        assert_eq!(verdicts(&mail), [Verdict::Pass; 2], "{mail}");
    }
}

#[test]
fn no_version_that_only_some_clients_show_stays_as_a_body() {
    let picture = "<img src=//evil.example/>";
    let rtf = r"{\rtf1{\field{\*\fldinst INCLUDEPICTURE //evil.example/}}}";
    for (media_type, body) in [("text/x-amp-html", picture), ("text/watch-html", picture), ("text/rtf", rtf)] {
        for policy in [BLOCK, SANITIZE] {
            let filtered = |mail: String| String::from_utf8(apply(policy, mail).bytes).unwrap();
            let beside = filtered(multipart("alternative", &[part(media_type, "", body), html("kept")]));
            assert!(beside.contains("kept") && !beside.contains("evil"), "{beside}");
            let alone = filtered(part(media_type, "", body));
            assert!(alone.contains("unchecked.bin") && alone.contains(body) && !alone.contains(media_type), "{alone}");
        }
    }
}
