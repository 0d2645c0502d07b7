//! Any octets as the value of each field that is decoded, and as a URL.
#![no_main]

use mhtml::{Message, UrlContext, UrlResolver};

libfuzzer_sys::fuzz_target!(|value: &[u8]| {
    let names = ["Content-Location", "Content-ID", "Content-Disposition", "Content-Type", "Subject", "From", "Date"];
    let line: Vec<u8> = value
        .iter()
        .flat_map(|byte| if *byte == b'\n' { b"\n " } else { std::slice::from_ref(byte) })
        .copied()
        .collect();
    let input: Vec<u8> = names.iter().flat_map(|name| [name.as_bytes(), b":", &line, b"\n"].concat()).collect();
    if let Ok(message) = Message::parse(&input) {
        let part = message.parts().next().unwrap();
        assert!(part.content_location().is_none_or(|label| label.is_ascii()));
        assert!(part.content_id().is_none_or(|id| id.is_ascii()));
        assert!(part.detected_media_type().bytes().all(|byte| byte.is_ascii_graphic() && !b"\"<>;,".contains(&byte)));
        part.file_name();
        message.headers().date.map(|date| date.timestamp());
    }
    let resolver = UrlResolver::new().base("file:///C:/a/b").unwrap().charset("iso-2022-jp").unwrap();
    if let Ok(url) = resolver.resolve(&String::from_utf8_lossy(value), UrlContext::HtmlAttribute) {
        assert!(url.is_ascii());
        assert_eq!(resolver.resolve(&url, UrlContext::HtmlAttribute).unwrap(), url);
    }
});
