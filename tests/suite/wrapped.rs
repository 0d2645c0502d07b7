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
