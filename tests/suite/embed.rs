//! What the bindings share. Each has tests of its own too.

use mhtml::embed::{ErrorKind, OwnedMessage, Question, explain};
use serde_json::Value;

use crate::support::*;

fn open(bytes: Vec<u8>) -> OwnedMessage {
    OwnedMessage::with_options(bytes, "").unwrap()
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

#[test]
fn the_answers_are_those_of_the_command() {
    let message = open(sample("newsletter.eml"));
    let command = |arguments: &str| run(&format!("{arguments} samples/newsletter.eml"), "").bytes;
    let (view, answer) =
        (json(&command("view --json")), |question, argument| message.answer(question, argument).unwrap());
    assert_eq!(json(&answer(Question::Headers, "")), view["headers"]);
    assert_eq!(json(&answer(Question::Summary, ""))["attachments"], view["attachments"]);
    assert_eq!(json(&answer(Question::Parts, "")), json(&command("parts --json"))["parts"]);
    assert_eq!(json(&answer(Question::Links, "")), json(&command("links --json"))["links"]);
    assert_eq!(answer(Question::Html, r#"{"safe": true}"#), command("convert --safe"));
    assert_eq!(answer(Question::Text, r#"{"form": "markdown"}"#), command("convert --to markdown"));
    assert_eq!(message.view(&mhtml::embed::renderer("").unwrap()).unwrap().0, view["html"]);
}

#[test]
fn outlooks_formats_are_taken_too() {
    let text = open(crate::tnef::sample_tnef()).answer(Question::Text, "").unwrap();
    assert_has(str::from_utf8(&text).unwrap(), &["Figures attached"]);
}

#[test]
fn a_wrong_option_is_named() {
    let failure = |options: &str| explain(&OwnedMessage::with_options(sample("newsletter.eml"), options).unwrap_err());
    assert!(matches!(failure(r#"{"macth": "loose"}"#), (ErrorKind::Invalid, text) if text.contains("macth")));
    let (kind, text) = failure(r#"{"limits": {"max-parts": 2}}"#);
    assert_eq!((kind, text.ends_with("(raise it with \"max-parts\" in limits)")), (ErrorKind::Limit, true));
}
