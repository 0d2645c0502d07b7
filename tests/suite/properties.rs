//! Seeded properties over the fixtures and mutations of them.

use mhtml::{Converter, Fix, MatchLevel, Message, Part, Repairer};

use crate::support::*;

fn fixtures() -> Vec<Vec<u8>> {
    ["samples", "tests/fixtures/link-cases", "tests/fixtures/reports"]
        .into_iter()
        .flat_map(messages_in)
        .map(|(_, bytes)| bytes)
        .collect()
}

/// The fixtures, and others made by dropping, doubling and swapping their lines.
fn mutants(count: usize) -> Vec<Vec<u8>> {
    let (mut all, mut random) = (fixtures(), fastrand::Rng::with_seed(8));
    let originals = all.clone();
    for _ in 0..count {
        let lines = |random: &mut fastrand::Rng| -> Vec<&[u8]> {
            originals[random.usize(..originals.len())].split_inclusive(|&byte| byte == b'\n').collect()
        };
        let (mut own, other) = (lines(&mut random), lines(&mut random));
        for _ in 0..random.usize(1..4) {
            let place = random.usize(..own.len());
            match random.usize(..3) {
                0 => _ = own.remove(place),
                1 => own.insert(place, other[random.usize(..other.len())]),
                _ => own[place] = own[random.usize(..own.len())],
            }
        }
        all.push(own.concat());
    }
    all.retain(|bytes| Message::parse(bytes).is_ok_and(|message| message.resolve().is_ok()));
    all
}

#[test]
fn a_match_at_one_level_is_the_same_at_the_next() {
    for bytes in mutants(1500) {
        let message = Message::parse(&bytes).unwrap();
        let pages: Vec<_> = MatchLevel::ALL.iter().map(|&level| message.resolve_at(level).unwrap()).collect();
        for pair in pages.windows(2) {
            for link in pair[0].links().filter(|link| link.target().is_some()) {
                let next =
                    pair[1].links().find(|next| (next.source(), next.span()) == (link.source(), link.span())).unwrap();
                assert_eq!((link.target(), link.rule()), (next.target(), next.rule()));
                assert!(link.rule().unwrap().level() <= pair[0].level());
            }
        }
    }
}

#[test]
fn the_parts_spans_cover_the_input() {
    let is_delimiters = |gap: &[u8]| {
        gap.split(|&byte| byte == b'\n').all(|line| line.trim_ascii().is_empty() || line.starts_with(b"--"))
    };
    for bytes in mutants(1500) {
        let message = Message::parse(&bytes).unwrap();
        assert_eq!(message.parts().next().unwrap().span().end, bytes.len());
        for part in message.parts() {
            let own = &bytes[part.span()];
            assert!(own.starts_with(part.raw_header()) && own.ends_with(part.raw_body()));
            assert!(own[part.raw_header().len()..own.len() - part.raw_body().len()].trim_ascii().is_empty());
            let children: Vec<Part<'_>> = part.children().collect();
            assert!(
                children
                    .iter()
                    .all(|child| part.span().start <= child.span().start && child.span().end <= part.span().end)
            );
            assert!(children.windows(2).all(|pair| is_delimiters(&bytes[pair[0].span().end..pair[1].span().start])));
        }
    }
}

#[test]
fn a_message_cut_at_any_byte_is_read_or_refused() {
    let mut read = 0;
    for bytes in [sample("newsletter.eml"), sample("encoded-labels.mhtml"), sample("legacy-query.mhtml")] {
        for end in 0..bytes.len() {
            let Ok(message) = Message::parse(&bytes[..end]) else { continue };
            let Ok(page) = message.resolve() else { continue };
            Converter::new().safe(end % 8 == 0).write_html(&page, std::io::sink()).unwrap();
            page.check().unwrap();
            read += 1;
        }
    }
    assert!(read > 5000);
}

#[test]
fn repair_is_idempotent_and_keeps_every_target() {
    for bytes in mutants(600) {
        for fixes in [&[Fix::Labels][..], &[Fix::Cid], &[Fix::Labels, Fix::Cid]] {
            let repair = |bytes: &[u8]| {
                Repairer::new().fixes(fixes.iter().copied()).repair(&Message::parse(bytes).unwrap()).unwrap().bytes
            };
            let once = repair(&bytes);
            assert_eq!(repair(&once), once);
            let mut after = reached_bodies(&once, MatchLevel::Compatible).into_iter();
            assert!(
                reached_bodies(&bytes, MatchLevel::Compatible).iter().all(|body| after.any(|other| other == *body))
            );
        }
    }
}
