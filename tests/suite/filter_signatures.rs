use crate::filter::report;
use crate::support::*;

const DKIM: &str = "DKIM-Signature: v=1; h=from:to\r\n";

fn tracked() -> String {
    html("<img src=//tracker.example/t width=1>")
}

fn signed(protocol: &str) -> String {
    multipart(&format!("signed; protocol=\"{protocol}\""), &[tracked(), part(protocol, "", "signature")])
}

/// The end of the report when trackers are blocked, which is a courtesy.
fn outcome(more_config: &str, input: &str) -> String {
    let report = report(&format!("[actions]\nblock-remote = 'trackers'\n{more_config}"), input);
    report.split_once("done=").unwrap().1.to_owned()
}

#[test]
fn each_kind_is_broken_only_if_it_is_named() {
    let mails = [
        ("dkim", format!("{DKIM}{}", tracked())),
        ("dkim", in_base64(&format!("{DKIM}{}", tracked()))),
        ("smime", signed("application/pkcs7-signature")),
        ("pgp", signed("application/pgp-signature")),
        ("pgp", html("-----BEGIN PGP SIGNED MESSAGE-----<img src=//tracker.example/t width=1>")),
    ];
    for (kind, mail) in mails {
        for named in ["dkim", "smime", "pgp"] {
            let expected =
                if named == kind { format!("block-remote; broken={kind}") } else { "none; withheld=signed".into() };
            assert_eq!(outcome(&format!("break-signatures = ['{named}']"), &mail), expected);
        }
    }
}

#[test]
fn smime_inside_dkim_is_spared_and_keeps_both() {
    let mail = format!("{DKIM}{}", signed("application/pkcs7-signature"));
    assert_eq!(outcome("break-signatures = ['dkim']", &mail), "none; withheld=signed");
    assert_eq!(outcome("break-signatures = true", &mail), "block-remote; broken=dkim,smime");
}

#[test]
fn with_a_trusted_verifier_a_sham_signature_protects_nothing() {
    let is_spared = |results: &[&str], body: &str| {
        let fields: String = results.iter().map(|result| format!("Authentication-Results: {result}\r\n")).collect();
        outcome("[signatures]\ntrust = 'mx.example.org'", &format!("{fields}{DKIM}{body}")).contains("withheld")
    };
    assert!(is_spared(&["mx.example.org; spf=fail", "MX.example.org; dkim=pass"], &tracked()));
    assert!(!is_spared(&[], &tracked()));
    assert!(!is_spared(&["mx.example.org.evil.example; dkim=pass"], &tracked()));
    assert!(!is_spared(&["mx.example.org; dkim=fail", "mx.example.org; dkim=pass"], &tracked()));
    let vouches_for_itself = format!("Authentication-Results: mx.example.org; dkim=pass\r\n{DKIM}{}", tracked());
    assert!(!is_spared(&[], &part("message/rfc822", "", &vouches_for_itself)));
    assert!(!is_spared(&[], &in_base64(&vouches_for_itself)));
}

#[test]
fn a_signature_over_our_fields_is_reported_as_broken() {
    for (signed, present, is_broken) in [
        ("X-MHTML-Report", "", true),
        ("x-mhtml-flag", "X-MHTML-Flag: forged\r\n", true),
        ("x-mhtml-flag", "", false),
        ("to", "X-MHTML-Flag: forged\r\n", false),
    ] {
        let mail = format!("{present}DKIM-Signature: v=1; bh=x;\r\n h = from :\r\n {signed}\r\n{}", html(""));
        assert_eq!(report("", mail).ends_with("done=none; broken=dkim"), is_broken, "{signed} {present}");
    }
}

#[test]
fn a_signed_part_does_not_shield_those_around_it() {
    let clear_signed = part("text/html", "", "-----BEGIN PGP SIGNED MESSAGE-----<img src=//tracker.example/t width=1>");
    for signed in [
        part("message/rfc822", "", &format!("{DKIM}{}", tracked())),
        signed("application/pkcs7-signature"),
        clear_signed,
    ] {
        let open = part("text/html", "", "<img src=//evil.example/ width=1>");
        let policy = "actions.block-remote = 'trackers'";
        let delivered = crate::filter::filtered(policy, multipart("mixed", &[open.clone(), signed.clone(), open]));
        assert_has(&delivered, &[&signed, "done=block-remote; withheld=signed"]);
        assert_lacks(&delivered, &["evil"]);
    }
}
