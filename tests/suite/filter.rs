use mhtml::filter::{Policy, Verdict};

use crate::support::*;

/// A filtered message without the fields that the filter adds.
pub fn unstamped(message: &[u8]) -> Vec<u8> {
    let mut is_ours = false;
    let lines = message.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        is_ours = line.starts_with(b"X-MHTML-") || (is_ours && line.starts_with(b" "));
        !is_ours
    });
    lines.flatten().copied().collect()
}

pub fn report(config: &str, input: impl AsRef<[u8]>) -> String {
    Policy::from_toml(config).unwrap().apply(input.as_ref()).report.to_string()
}

pub fn filtered(config: &str, input: impl AsRef<[u8]>) -> String {
    String::from_utf8(Policy::from_toml(config).unwrap().apply(input.as_ref()).bytes).unwrap()
}

#[test]
fn by_default_a_message_only_gains_a_report() {
    for (path, bytes) in [messages_in("tests/fixtures/link-cases"), messages_in("tests/fixtures/reports")].concat() {
        let outcome = Policy::default().apply(&bytes);
        assert!(outcome.report.counts.is_some() && outcome.bytes != bytes);
        let without_mark = |bytes: &[u8]| bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).to_vec();
        assert_eq!(unstamped(&without_mark(&outcome.bytes)), without_mark(&bytes), "{path:?}");
    }
}

#[test]
fn a_from_line_and_the_line_ends_stay_and_forged_fields_go() {
    let passed =
        run("filter", "From a 1:2\nx-mhtml-report: ok\n more\nTo: b\nX-MHTML-Flag : no\n\nX-MHTML-Report: body\n");
    let report = "X-MHTML-Report: links=0; matched=0; missing=0; remote=0; defects=0;\n verdict=pass; done=none\n";
    assert_eq!(passed.stdout, format!("From a 1:2\n{report}To: b\n\nX-MHTML-Report: body\n"));
}

#[test]
fn junk_and_input_past_a_limit_pass_with_the_cause() {
    let many_parts = multipart("mixed", &vec!["\r\nx".to_owned(); 10_001]).into_bytes();
    for (input, cause) in [(b"\0\xff\x01junk".to_vec(), "binary"), (Vec::new(), "empty"), (many_parts, "10000")] {
        let passed = run("filter", &input);
        assert_eq!((passed.status, unstamped(&passed.bytes)), (0, input));
        assert_has(&passed.stdout, &["error=", cause]);
    }
}

#[test]
fn actions_change_the_body() {
    let input = related(&[
        html("<p onclick=evil>é<img src=i><img src=//tracker.example/t><a href=//example.org/a>a</a>"),
        png_at("i"),
    ]);
    assert_has(&filtered("actions.repair = ['cid']", &input), &["src=cid:part", "done=repair"]);
    let blocked = filtered("actions.block-remote = true", &input);
    assert_has(&blocked, &["<img src=i><img src=data:image/gif", "href=//example.org/a", "remote=1"]);
    let sanitized = filtered("[actions]\nsanitize = true", &input);
    assert_has(&sanitized, &["charset=\"utf-8\"", "é", "tracker.example"]);
    assert_lacks(&sanitized, &["evil"]);
    assert_eq!(reached_bodies(sanitized.as_bytes(), mhtml::MatchLevel::Strict).len(), 1);
}

#[test]
fn encrypted_mail_keeps_its_body() {
    let config = "[actions]\nsanitize = true\nblock-remote = true\nbreak-signatures = true";
    let ciphertext = part("application/octet-stream", "", "<img src=//tracker.example/t>");
    for encrypted in [multipart("encrypted", &[ciphertext]), html("<pre>-----BEGIN PGP MESSAGE-----</pre>")] {
        assert_eq!(unstamped(filtered(config, &encrypted).as_bytes()), encrypted.as_bytes());
    }
    assert_lacks(&filtered(config, html("-----BEGIN PGP MESSAGE-----<p onclick=evil>")), &["evil"]);
}

#[test]
fn the_strictest_rule_wins() {
    let config = "[[rule]]\non = ['missing-part']\naction = 'mark'\n[[rule]]\non = ['unused-part', 'limit']\naction = 'quarantine'\ntext = 'Held'";
    let policy = Policy::from_toml(config).unwrap();
    let page = html("<img src=cid:gone>");
    assert_has(&filtered(config, &page), &["X-MHTML-Flag: mark; missing-part\r\n"]);
    let held = policy.apply(related(&[page, png_at("i")]).as_bytes());
    assert_eq!((held.report.verdict, held.report.reason.as_str()), (Verdict::Quarantine, "Held"));
    assert_eq!(policy.apply(html("").as_bytes()).report.verdict, Verdict::Pass);
}

#[cfg(unix)]
#[test]
fn exit_statuses_are_those_that_mail_software_expects() {
    let scratch = Scratch::new();
    scratch.write("in", html("<img src=cid:gone>"));
    for (action, status, reply) in [("reject", 77, "5.7.1 No\n"), ("tempfail", 75, "4.7.1 No\n")] {
        scratch.write("policy", format!("[[rule]]\non = ['missing-part']\naction = '{action}'\ntext = 'No'"));
        let refused = scratch.shell("mhtml filter --config policy < in");
        assert_eq!((refused.status, refused.stdout.as_str(), refused.stderr.as_str()), (status, "", reply));
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(binary().arg("filter").stdout(writer).output().unwrap().status.code(), Some(75));
    scratch.write("policy", "\n[action]");
    let refused = scratch.run("filter --config policy --check-config");
    assert_eq!(
        (refused.status, refused.stderr.contains("policy: line 2: unknown key `action`; did you mean `actions`?")),
        (2, true)
    );
}

#[test]
fn a_rewritten_body_cannot_gain_a_delimiter() {
    let with_page = |page: &str| {
        format!(
            "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n{page}\n--b\n\nlast\n--b--\n"
        )
    };
    for page in
        ["\n<p>\n&#45;-b--\n", "Content-Transfer-Encoding: quoted-printable\n\n=2D-b--\n<img src=3D//a.example/>"]
    {
        let outcome = filtered("[actions]\nsanitize = true\nblock-remote = true", with_page(page));
        assert_eq!(mhtml::Message::parse(outcome.as_bytes()).unwrap().part("2").unwrap().body(), &b"last"[..]);
    }
}

#[test]
fn odd_headers_hide_no_forgery_and_lose_no_text() {
    let passed = |input: &str| String::from_utf8(unstamped(filtered("", input).as_bytes())).unwrap();
    assert_eq!(passed("Subject: a\rX-MHTML-Flag: forged\nTo: b\n\nx"), "Subject: a\r\nTo: b\n\nx");
    assert_eq!(passed("X-MHTML-Flag: forged\rFrom: boss\nTo: b\n\nx"), "To: b\n\nx");
    assert_eq!(passed("Subject: a\r\rb\nX-MHTML-Flag: forged\nTo: b\n\nx"), "Subject: a\r\rb\nTo: b\n\nx");
    assert_eq!(passed("X-MHTML-A: b\rTo: b\r\rbody\r"), "To: b\r\rbody\r");
    for unchanged in ["\nNote: body\nX-MHTML: text\n\nx", " From: a\n\nx"] {
        assert_eq!(passed(unchanged), unchanged);
    }
    assert_has(&filtered("", format!("X-A=b: c\r\rd\r\n{}", html("<img src=cid:a>"))), &["missing=1"]);
}

#[test]
fn a_policy_can_fail_closed() {
    let verdict = |on: &str, input: &[u8]| {
        Policy::from_toml(&format!("rule = [{{on = ['{on}'], action = 'reject'}}]"))
            .unwrap()
            .apply(input)
            .report
            .verdict
    };
    assert_eq!(verdict("error", b"junk"), Verdict::Reject);
    assert_eq!(verdict("no-parts", b"Content-Type: multipart/mixed; boundary=b\n\nContent-Type: a/b"), Verdict::Reject);
    assert_eq!(verdict("error", &sample("broken.eml")), Verdict::Pass);
}

#[test]
fn repair_leaves_a_message_that_no_client_would_show_better() {
    let outcome = |input: String| report("actions.repair = ['cid', 'labels']", input);
    let (page, picture) = (part("text/html", "Content-ID: <r@x>", "<img src=cid:a@x>"), png("Content-ID: <a@x>"));
    let untyped = multipart("related", &[page.clone(), picture.clone()]);
    assert!(outcome(format!("DKIM-Signature: v=1\r\n{untyped}")).ends_with("done=none"));
    assert!(outcome(multipart("related; start=\"<r@x>\"", &[picture, page])).ends_with("done=repair"));
}

#[test]
fn a_mistyped_flag_in_delivery_bounces_no_mail() {
    for (flags, status) in [("--always-write --bogus", 75), ("--bogus -- sendmail", 75), ("--bogus", 2)] {
        let filtered = run(&format!("filter {flags}"), "");
        assert_eq!(filtered.status, status);
        assert_has(&filtered.stderr, &["--bogus"]);
    }
}

#[test]
fn checking_no_policy_does_not_call_one_valid() {
    assert_has(&run("filter --check-config", "").stderr, &["no --config"]);
    let stray = run("filter --check-config policy.toml", "");
    assert!(stray.stderr.contains("policy.toml: give a policy with --config") && stray.status == 2, "{}", stray.stderr);
}
