//! Any octets as HTML, SVG and CSS in several charsets: the links lie in order within the source.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, document)) = input.split_first() else { return };
    let media_type = ["text/html", "text/css", "image/svg+xml", "application/xhtml+xml"][usize::from(choice) % 4];
    let charset = ["utf-8", "shift_jis", "iso-2022-jp", "utf-16le", "gb18030", "none"][usize::from(choice) / 4 % 6];
    let header = format!("Content-Type: {media_type}; charset={charset}\nContent-Location: http://a/\n\n");
    let input = [header.as_bytes(), document].concat();
    let message = mhtml::Message::parse(&input).unwrap();
    let Ok(page) = message.resolve_at(mhtml::MatchLevel::Loose) else { return };
    let mut end = 0;
    for link in page.links() {
        assert!(end <= link.span().start && link.span().start <= link.span().end && link.span().end <= document.len());
        end = link.span().end;
        link.url();
    }
    let _ = page.write_html(std::io::sink());
    if let Ok(view) = mhtml::Renderer::new().fragment("m").render(&page) {
        assert!(!view.html.contains("<script") && view.html.matches("</style").count() <= 1);
    }
});
