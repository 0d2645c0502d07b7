//! Every output of a whole message, the filter's actions, and a repair that a second one leaves alone.
#![no_main]

use std::sync::LazyLock;

use mhtml::filter::Policy;
use mhtml::{ColorScheme, Composer, Converter, Limit, Limits, LinkStatus, Message, Renderer, Repairer, WarcWriter};

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let actions = "repair = ['cid', 'labels']\nblock-remote = true\nsanitize = true\nbreak-signatures = true";
    let policy = format!("rule = [{{on = ['missing-part'], action = 'mark'}}]\n[actions]\n{actions}");
    Policy::from_toml(&policy).unwrap().with_limit(Limit::Output, 1 << 20).with_limit(Limit::Work, 16 << 20)
});

static CHOOSY_POLICY: LazyLock<Policy> = LazyLock::new(|| {
    let policy = include_str!("../../samples/policy.toml");
    Policy::from_toml(policy).unwrap().with_limit(Limit::Output, 1 << 20).with_limit(Limit::Work, 16 << 20)
});

fn filter(input: &[u8]) {
    assert_ne!(CHOOSY_POLICY.apply(input).report.error.as_deref(), Some("internal error"));
    let outcome = POLICY.apply(input);
    assert_ne!(outcome.report.error.as_deref(), Some("internal error"));
    if outcome.report.error.is_some() || outcome.report.done.is_empty() {
        return;
    }
    let (before, after) = (Message::parse(input).unwrap(), Message::parse(&outcome.bytes).unwrap());
    // Raw octets in a header are read by a guess from the body's label, which an action corrects if it is false.
    if before.parts().next().is_some_and(|top| top.raw_header().is_ascii()) {
        assert_eq!(after.headers(), before.headers());
    }
    let Ok(page) = after.resolve() else { return };
    let is_in_page = |link: &mhtml::Link<'_>| link.source().media_type() == "text/html";
    assert!(page.links().filter(is_in_page).all(|link| link.status() != LinkStatus::Remote));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    filter(input);
    let limits = Limits::default().with(Limit::Output, 1 << 20).with(Limit::Work, 16 << 20);
    let Ok(message) = Message::parse_with(input, limits) else { return };
    let Ok(page) = message.resolve() else { return };
    let _ = page.check();
    let mut html = Vec::new();
    if Converter::new().write_html(&page, &mut html).is_ok() {
        assert!(str::from_utf8(&html).unwrap().contains("Content-Security-Policy"));
    }
    let _ = Converter::new().safe(true).write_html(&page, std::io::sink());
    let _ = Renderer::new().fold_quotes(true).color_scheme(ColorScheme::Dark).render(&page);
    let _ = Converter::new().write_text(&page, std::io::sink());
    let _ = Converter::new().write_markdown(&page, std::io::sink());
    let _ = Composer::new("a@example.org").to("b@example.org").reply_all(&page, std::io::sink());
    let _ = WarcWriter::new(std::io::sink()).write(&page);
    if let Ok(repaired) = Repairer::new().repair(&message) {
        let again = Repairer::new().repair(&Message::parse_with(&repaired.bytes, limits).unwrap()).unwrap();
        assert_eq!(again.changes, []);
    }
});
