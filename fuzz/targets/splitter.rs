//! Parts nest and follow each other, and each is found again by its id.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    assert!(mhtml::Mbox::new(input).map(|entry| entry.unwrap().bytes.len()).sum::<usize>() <= input.len());
    let Ok(message) = mhtml::Message::parse(input) else { return };
    for part in message.parts() {
        assert_eq!(message.part(part.id().as_str()), Some(part));
        let mut end = part.span().start;
        for child in part.children() {
            assert!(end <= child.span().start);
            end = child.span().end;
        }
        assert!(end <= part.span().end);
        assert!(part.raw_header().len() + part.raw_body().len() <= part.span().len());
    }
    message.defects();
});
