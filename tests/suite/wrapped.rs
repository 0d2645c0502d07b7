//! Content that is wrapped in something other than MIME.

use mhtml::{Converter, FindingCode, Message};

use crate::support::*;

const UUENCODED: &str = "begin 644 cat.csv\r\n#0V%T\r\n`\r\nend\r\n";

#[test]
fn uuencode_is_a_transfer_encoding() {
    let input =
        format!("{MAIL}{}", part("application/octet-stream", "Content-Transfer-Encoding: X-UUEncode", UUENCODED));
    assert_has(&convert(&input), &["download=\"cat.csv\" href=\"data:text/csv;base64,Q2F0\""]);
    assert_eq!(Message::parse(input.as_bytes()).unwrap().defects(), []);
}

fn attachments(input: impl AsRef<[u8]>) -> Vec<String> {
    let message = Message::parse(input.as_ref()).unwrap();
    let attachments = message.resolve().unwrap().attachments();
    assert!(attachments.iter().all(|file| message.part(&file.part).unwrap().size() == file.size));
    attachments.into_iter().map(|file| format!("{} {}", file.part, file.name)).collect()
}

#[test]
fn a_file_that_is_uuencoded_in_a_text_is_an_attachment() {
    let input = format!("{MAIL}\r\nBefore\r\n{UUENCODED}After\r\n");
    assert_in_order(&convert(&input), &["Before", "After", "Attachments", "base64,Q2F0\""]);
    assert_lacks(&convert(&input), &["begin"]);
    assert_eq!(attachments(&input), ["1~2 cat.csv"]);
    assert_eq!(Message::parse(input.as_bytes()).unwrap().resolve().unwrap().preview(), "Before After");
}

fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag, 0x82], &(content.len() as u16).to_be_bytes()[..], content].concat()
}

fn streamed(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag, 0x80], content, &[0, 0]].concat()
}

fn pkcs7(number: u8) -> Vec<u8> {
    [b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07", &[number][..]].concat()
}

/// Signed data with no signer, which we do not look at.
fn signed(element: fn(u8, &[u8]) -> Vec<u8>, content: &[u8]) -> Vec<u8> {
    let pieces: Vec<u8> = content.chunks(100).flat_map(|piece| der(4, piece)).collect();
    let content_info = element(0x30, &[pkcs7(1), element(0xa0, &element(0x24, &pieces))].concat());
    let data = element(0x30, &[der(2, &[1]), element(0x31, &[]), content_info].concat());
    element(0x30, &[pkcs7(2), element(0xa0, &data)].concat())
}

fn codes(input: &str) -> Vec<FindingCode> {
    Message::parse(input.as_bytes()).unwrap().defects().iter().map(|defect| defect.code).collect()
}

#[test]
fn signed_data_is_shown_with_its_pictures_and_attachments() {
    let page = related(&[html("<p>Signed <img src=a.png><script>x</script>"), png_at("a.png")]);
    let content = multipart("mixed", &[page, part("text/csv; name=a.csv", "", "a,b")]);
    for element in [der, streamed] {
        let input = format!("{MAIL}{}", binary_part("application/x-pkcs7-mime", &signed(element, content.as_bytes())));
        assert_in_order(&convert(&input), &["Hello", "Signed <img src=\"data:image/png;base64,PNG\">", "a.csv"]);
        let safe = convert_with(&Converter::new().safe(true), &input);
        assert_has(&safe, &["Signed", PNG]);
        assert_lacks(&safe, &["<script"]);
        assert_eq!(attachments(&input), ["1 part-1.bin", "1~2 a.csv"]);
        let policy = mhtml::filter::Policy::from_toml("[actions]\nsanitize = true").unwrap();
        let cleaned = policy.apply(input.as_bytes());
        assert!(cleaned.report.has_original_attached);
        assert_eq!(attachments(&cleaned.bytes), ["2 a.csv", "3 signed-original.eml"]);
    }
    let document = binary_part("application/octet-stream; name=a.pdf.p7m", &signed(der, b"%PDF-1.4"));
    assert_eq!(attachments(format!("{MAIL}{document}")), ["1 a.pdf.p7m", "1~1 a.pdf"]);
}

#[test]
fn what_cannot_be_shown_says_what_it_is() {
    let pgp = [part("application/pgp-encrypted", "", "Version: 1"), part("application/octet-stream", "", "x")];
    let smime = |octets: &[u8]| binary_part("application/pkcs7-mime", octets);
    for (content, words, code) in [
        (smime(&streamed(0x30, &pkcs7(3))), "encrypted with S/MIME", FindingCode::Encrypted),
        (multipart("encrypted", &pgp), "encrypted with PGP", FindingCode::Encrypted),
        (smime(&signed(der, b"Text")[..40]), "cannot be opened", FindingCode::UnopenedWrapping),
        (
            part("message/partial; number=2", "", "QUJD"),
            "piece 2 of a message that was sent in several",
            FindingCode::PartialMessage,
        ),
        (
            part("message/partial; number=1; total=3", "", "To: a@b\r\n\r\nIt begins"),
            "It begins",
            FindingCode::PartialMessage,
        ),
    ] {
        let input = format!("{MAIL}{content}");
        assert_in_order(&convert(&input), &["mhtml-notice", words, "Attachments"]);
        assert_has(&convert_with(&Converter::new().safe(true), &input), &[words]);
        assert_eq!(codes(&input), [code]);
    }
}

fn tiff(pages: u8) -> Vec<u8> {
    let mut octets = std::io::Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut octets).unwrap();
    for page in 0..pages {
        encoder.write_image::<tiff::encoder::colortype::RGB8>(2, 1, &[page, 2, 3, 4, 5, 6]).unwrap();
    }
    octets.into_inner()
}

#[test]
fn a_tiff_is_shown_as_png_and_offered_as_it_is() {
    let picture = |pages| format!("Content-ID: <t>\r\n{}", binary_part("image/tiff; name=scan.tiff", &tiff(pages)));
    let linked = format!("{MAIL}{}", related(&[part("text/html", "", "<img src=cid:t>"), picture(1)]));
    let alone = format!("{MAIL}{}", multipart("mixed", &[part("text/plain", "", "Fax"), picture(2)]));
    for (input, pages) in [(&linked, 1), (&alone, 2)] {
        for converter in [Converter::new(), Converter::new().safe(true)] {
            assert_eq!(convert_with(&converter, input).matches("src=\"data:image/png").count(), pages);
        }
        assert_eq!(attachments(input), ["2 scan.tiff"]);
    }
    let png = Message::parse(alone.as_bytes()).unwrap().part("2~2").unwrap().body().into_owned();
    let mut pixels = [0; 6];
    png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [1, 2, 3, 4, 5, 6]);

    let scratch = Scratch::new();
    scratch.write("mail.eml", &linked);
    scratch.run("convert mail.eml --to dir -o out");
    assert_has(&scratch.read("out/index.html"), &["<img src=\"scan.png\">", "href=\"scan.tif\""]);
    assert_has(
        &String::from_utf8_lossy(&scratch.run("convert mail.eml --to warc").bytes),
        &["URI: http", "/parts/2~1.png\r\n"],
    );
}

#[test]
fn a_tiff_that_cannot_be_read_or_is_past_the_limit_is_only_a_file() {
    let cut = format!("{MAIL}{}", binary_part("image/tiff", &tiff(1)[..20]));
    assert_lacks(&convert(&cut), &["<img"]);
    assert_eq!(attachments(&cut), ["1 part-1.tif"]);
    let whole = format!("{MAIL}{}", binary_part("image/tiff", &tiff(3)));
    assert_eq!(run("convert --max-work 150K -", whole).stdout.matches("<img").count(), 2);
}
