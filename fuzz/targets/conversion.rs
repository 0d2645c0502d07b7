//! Every output of a whole message, and a repair that a second one leaves alone.
#![no_main]

use mhtml::{Converter, Limits, Message, Repairer, WarcWriter};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut limits = Limits::default();
    limits.output = Some(1 << 20);
    let policy = mhtml::filter::Policy::from_toml("[actions]\nblock-remote = true\nsanitize = true").unwrap();
    assert!(
        !policy.with_limit(mhtml::Limit::Output, 1 << 20).apply(input).report.to_string().contains("internal error")
    );
    let Ok(message) = Message::parse_with(input, limits) else { return };
    let Ok(page) = message.resolve() else { return };
    let _ = page.check();
    let mut html = Vec::new();
    if Converter::new().write_html(&page, &mut html).is_ok() {
        assert!(str::from_utf8(&html).unwrap().contains("Content-Security-Policy"));
    }
    let _ = Converter::new().safe(true).write_html(&page, std::io::sink());
    let _ = WarcWriter::new(std::io::sink()).write(&page);
    if let Ok(repaired) = Repairer::new().repair(&message) {
        let again = Repairer::new().repair(&Message::parse_with(&repaired.bytes, limits).unwrap()).unwrap();
        assert_eq!(again.changes, []);
    }
});
