//! Any text as a page, as its stylesheet and as its drawing. What is packed can be read again.
#![no_main]

use mhtml::{Limit, Limits, Message, Packer};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let limits = Limits::default().with(Limit::Output, 8 << 20).with(Limit::Work, 16 << 20);
    let page = Packer::new().limits(limits).part("s.css", text).part("s.svg", text);
    for packer in [page.clone().from("a@example.org").to("b@example.org").allow_missing(true), page] {
        let (html, mut packed) =
            (format!("<link rel=stylesheet href=s.css><p class=a>{text}<svg><use href=s.svg#a>"), Vec::new());
        if packer.pack_html(&html, &mut packed).is_ok() {
            assert!(packed.is_ascii() && Message::parse(&packed).is_ok_and(|message| message.parts().len() > 1));
        }
    }
});
