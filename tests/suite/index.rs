//! What a batch knows of its messages, and the index that it makes of that. tests/system has the index in browsers.

use serde_json::json;

use crate::batch::manifest;
use crate::support::*;

fn letter(id: &str, fields: &str, body: &str) -> String {
    let header = format!("From: Ann <ann@example.org>\r\nTo: bo@example.org\r\nMessage-ID: <{id}@example.org>\r\n");
    format!("{header}{fields}Date: 5 Jan 2026 09:30 +0100\r\n{body}")
}

fn with_file(text: &str, file: &str) -> String {
    multipart("mixed", &[part("text/plain", "", text), part("text/csv; name=a.csv", "", file)])
}

#[test]
fn the_manifest_has_people_references_and_attachments() {
    let scratch = Scratch::new();
    let fields = "Cc: c@x, D <d@x>\r\nBcc: e@x\r\nReferences: <r@x>\r\nIn-Reply-To: <s@x>\r\n";
    scratch.write("in/a", letter("a", fields, &with_file("Hello\r\n> Quoted", "1,2")));
    scratch.run("convert in -o out");
    let entry = &manifest(&scratch, "out")[0];
    let names = ["recipients", "cc", "bcc", "message_id", "references", "preview", "attachments"];
    let file = json!({"name": "a.csv", "size": 3});
    let expected =
        json!([["bo@example.org"], ["c@x", "D <d@x>"], ["e@x"], "a@example.org", ["r@x", "s@x"], "Hello", [file]]);
    assert_eq!(json!(names.map(|name| &entry[name])), expected);
}
