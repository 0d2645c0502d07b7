//! Content that is wrapped in something other than MIME.

use mhtml::Message;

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
