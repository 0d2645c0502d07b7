use mhtml::{MatchLevel, MatchRule, Message};
use serde_json::Value;

use crate::support::*;

#[test]
fn every_link_case_holds_at_every_level() {
    for (path, bytes) in messages_in("tests/fixtures/link-cases") {
        let expected: Value = serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let message = Message::parse(&bytes).unwrap();
        for &level in MatchLevel::ALL {
            let page = message.resolve_at(level).unwrap();
            assert_eq!(expected["root"], page.root().unwrap().id().as_str(), "{path:?}");
            for wanted in expected["links"].as_array().unwrap() {
                let link = page
                    .links()
                    .find(|link| wanted["from"] == link.source().id().as_str() && wanted["text"] == link.text());
                let reached = Value::from(link.unwrap().target().map(|part| part.id().to_string()));
                assert!(wanted["to"].get(level.name()).is_none_or(|to| *to == reached), "{path:?} {level} {wanted}");
            }
            for text in expected["not_links"].as_array().into_iter().flatten() {
                assert!(page.links().all(|link| text != link.text()), "{path:?} {text}");
            }
        }
    }
}

fn outcomes(input: &str) -> Vec<Option<(String, MatchRule)>> {
    let message = Message::parse(input.as_bytes()).unwrap();
    message.resolve().unwrap().links().map(|link| Some((link.target()?.id().to_string(), link.rule()?))).collect()
}

#[test]
fn each_rule_is_reported_by_its_name() {
    let mut first_cases = std::collections::BTreeMap::new();
    for (path, bytes) in messages_in("tests/fixtures/link-cases") {
        let message = Message::parse(&bytes).unwrap();
        for rule in message.resolve_at(MatchLevel::Loose).unwrap().links().filter_map(|link| link.rule()) {
            let cases: &mut std::collections::BTreeSet<String> = first_cases.entry(rule.name()).or_default();
            cases.extend(
                (rule.level() > MatchLevel::Strict).then(|| path.file_stem().unwrap().to_str().unwrap().to_owned()),
            );
        }
    }
    insta::assert_debug_snapshot!(first_cases);
}

#[test]
fn a_relative_link_prefers_the_label_that_is_spelled_like_it() {
    let input =
        related(&[html("<img src='c d.png'><img src=c%20d.png><a href=#a>"), png_at("c%20d.png"), png_at("c d.png")]);
    let expected = [("3", MatchRule::SameSpelling), ("2", MatchRule::SameSpelling), ("1", MatchRule::SameDocument)];
    assert_eq!(outcomes(&input), expected.map(|(id, rule)| Some((id.to_owned(), rule))));
}

#[test]
fn ids_that_differ_only_in_case_are_not_guessed_between() {
    let input =
        related(&[html("<img src=cid:AB><img src='cid:<aB>'>"), png("Content-ID: <Ab>"), png("Content-ID: <aB>")]);
    assert_eq!(outcomes(&input), [None, Some(("3".into(), MatchRule::TidiedId))]);
}

#[test]
fn a_span_is_in_the_documents_own_octets() {
    let input = b"Content-Type: text/html; charset=iso-2022-jp\n\n\x1b$B<L\x1b(B<img src=\"\x1b$B<L\x1b(B\">";
    let message = Message::parse(input).unwrap();
    let page = message.resolve().unwrap();
    let link = page.links().next().unwrap();
    assert_eq!((link.text(), link.span()), ("写", 18..26));
}

#[test]
fn a_stylesheet_of_a_generic_type_is_read_in_the_pages_charset() {
    let mut input = related(&[
        at("", "text/html; charset=koi8-r", "<link rel=stylesheet href=s>"),
        at("s", "application/octet-stream", "a{b:url(@)}"),
        png_at("%D1%84"),
    ])
    .into_bytes();
    let place = input.iter().position(|&byte| byte == b'@').unwrap();
    input[place] = 0xc6;
    assert_eq!(reached_bodies(&input, MatchLevel::Strict).len(), 2);
}

#[test]
fn a_message_with_thousands_of_parts_is_matched_like_a_small_one() {
    for count in [2, 2001, 9000] {
        let pictures: String = (0..count).map(|number| format!("<img src={number}.png>")).collect();
        let mut parts = vec![
            html(&format!("<link rel=stylesheet href=a.css>{pictures}")),
            at("a.css", "text/css", "p{background:url(1.png)}"),
        ];
        parts.extend((0..count).map(|number| png_at(&format!("{number}.png"))));
        let input = related(&parts);
        let message = Message::parse(input.as_bytes()).unwrap();
        let page = message.resolve().unwrap();
        let ends = page.links().map(|link| format!("{} to {}", link.source().id(), link.target().unwrap().id()));
        let expected = (2..count + 3).map(|target| format!("1 to {target}")).chain(["2 to 4".to_owned()]);
        assert_eq!(ends.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_large_stylesheet_is_read_in_the_pages_charset() {
    let padding = " ".repeat(100_000);
    for (charset, letter) in [("koi8-r", &b"\xc6"[..]), ("windows-1251", b"\xf4"), ("utf-8", b"\xd1\x84")] {
        let input = related(&[
            at(
                "",
                &format!("text/html; charset={charset}"),
                &format!("{padding}{padding}<link rel=stylesheet href=s>"),
            ),
            at("s", "text/css", &format!("{padding}a{{b:url(@)}}")),
            png_at("%D1%84"),
        ]);
        let input = input.split('@').map(str::as_bytes).collect::<Vec<_>>().join(letter);
        assert_eq!(reached_bodies(&input, MatchLevel::Strict).len(), 2, "{charset}");
    }
}
