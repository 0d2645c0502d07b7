use mhtml::{Converter, MatchLevel, Message, Severity};

use crate::support::*;

fn saved_with(converter: Converter, input: impl AsRef<[u8]>) -> Vec<u8> {
    let mut out = Vec::new();
    converter.write_mhtml(&Message::parse(input.as_ref()).unwrap().resolve().unwrap(), &mut out).unwrap();
    out
}

#[test]
fn every_picture_stays_a_part_whose_label_is_the_text_of_its_link() {
    let pictures = |bytes: &[u8], level| {
        let message = Message::parse(bytes).unwrap();
        let page = message.resolve_at(level).unwrap();
        let links =
            page.links().filter(|link| link.kind() == mhtml::LinkKind::Image && Some(link.source()) == page.root());
        Vec::from_iter(links.filter_map(|link| {
            Some((link.text().to_owned(), link.target()?.content_location(), link.target()?.body().into_owned()))
        }))
    };
    // What only Office reads stays as it is.
    for (path, bytes) in
        messages_in("tests/fixtures/link-cases").into_iter().filter(|case| !case.0.ends_with("site-office.eml"))
    {
        let saved = saved_with(Converter::new(), &bytes);
        let after = pictures(&saved, MatchLevel::Strict);
        assert!(
            pictures(&bytes, MatchLevel::Compatible).iter().all(|old| after.iter().any(|new| new.2 == old.2)),
            "{path:?}"
        );
        assert!(after.iter().all(|(text, label, _)| text.split('#').next() == label.as_deref()), "{path:?}");
        assert!(
            saved.is_ascii()
                && saved
                    .split_inclusive(|&byte| byte == b'\n')
                    .all(|line| line.ends_with(b"\r\n") && line.len() <= 1000)
        );
    }
}

#[test]
fn a_mail_keeps_its_header_and_its_attachments_and_loads_nothing() {
    for converter in [Converter::new(), Converter::new().safe(true)] {
        let saved = saved_with(converter, sample("newsletter.eml"));
        let message = Message::parse(&saved).unwrap();
        let page = message.resolve().unwrap();
        assert_has(&page.text(), &["Subject: Harbour news for January", "timetable.csv"]);
        assert_eq!(Vec::from_iter(page.attachments().into_iter().map(|file| file.name)), ["timetable.csv"]);
        assert!(page.lacking_links().is_empty() && page.links().any(|link| link.target().is_some()));
        assert!(page.check().unwrap().iter().all(|finding| finding.severity == Severity::Note));
    }
}

#[test]
fn the_name_of_out_asks_for_it_and_a_page_keeps_its_address() {
    let scratch = Scratch::new();
    scratch.write("in/a.mht", related(&[at("", "text/html", "<script>go()</script><img src=a.png>"), png_at("a.png")]));
    assert_eq!(scratch.run("convert in/a.mht -o b.MHTML").status, 0);
    assert_has(
        &scratch.read("b.MHTML"),
        &["Content-Location: http://example.org/\r\n", "Content-Location: http://example.org/a.png\r\n"],
    );
    assert_lacks(&scratch.read("b.MHTML"), &["go()"]);
    assert_eq!(scratch.run("convert in --to mhtml -o out").status, 0);
    assert_eq!(scratch.read("out/a.mhtml"), scratch.read("b.MHTML"));
}
