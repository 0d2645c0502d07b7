//! Nothing that a sender writes gets content past the filter's actions, or makes them damage the mail.

use mhtml::Message;
use mhtml::filter::{Outcome, Policy};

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
