//! A body's `data:` URL holds exactly the decoded body, however damaged the encoding.
#![no_main]

use mhtml::Message;

fn message(encoding: &str, body: &[u8]) -> Vec<u8> {
    [format!("Content-Type: image/png\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n").as_bytes(), body].concat()
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    for encoding in ["base64", "quoted-printable"] {
        let input = message(encoding, body);
        let parsed = Message::parse(&input).unwrap();
        let part = parsed.part("1").unwrap();
        assert_eq!(part.size(), part.body().len());
        let defects = parsed.defects();

        let fresh = Message::parse(&input).unwrap();
        let mut html = Vec::new();
        fresh.resolve().unwrap().write_html(&mut html).unwrap();
        assert_eq!(fresh.defects(), defects);
        let html = String::from_utf8(html).unwrap();
        let Some((_, rest)) = html.split_once(";base64,") else { continue };
        let again = message("base64", rest.split('"').next().unwrap().as_bytes());
        let again = Message::parse(&again).unwrap();
        assert_eq!(again.part("1").unwrap().body(), part.body());
        assert!(again.defects().is_empty());
    }
});
