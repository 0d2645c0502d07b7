//! Mail that is only partly fetched. tests/system/test_imap.py has a real server.

use mhtml::{ImapMessage, Renderer, View};

use crate::support::*;

/// The view, and the sections that were asked for in each round.
fn fetched(structure: &str, sections: &[(&str, &str)]) -> (View, Vec<String>) {
    let (mut mail, mut rounds) = (ImapMessage::new(structure, MAIL).unwrap(), Vec::new());
    while let needed @ [_, ..] = &mail.needed().unwrap()[..] {
        needed.iter().for_each(|name| mail.add(name, sections.iter().find(|(own, _)| own == name).expect(name).1));
        rounds.push(needed.join(" "));
    }
    let renderer = Renderer::new().part_url(|part| format!("/{}", part.id()));
    (renderer.render(&mail.message().unwrap().resolve().unwrap()).unwrap(), rounds)
}

#[test]
fn only_the_page_and_its_stylesheet_are_fetched() {
    let structure = concat!(
        r#"* 1 FETCH (UID 4 BODYSTRUCTURE ((("text" "html" NIL NIL NIL "7bit" 9 1)("text" "css" NIL "<s>" NIL "7bit" 9 1)"#,
        r#"("image" "jpg" NIL "<p>" NIL "base64" 99) "related" ("boundary" "b"))"#,
        "(\"application\" \"pdf\" NIL NIL NIL \"base64\" 7800 NIL (\"attachment\" (\"filename\" {8}\r\n\"é\".pdf))) \"mixed\"))",
    );
    let sections = [
        ("1.MIME", "Content-Type: multipart/related; boundary=b\r\n\r\n"),
        ("1.1.MIME", "Content-Type: text/html\r\n\r\n"),
        ("1.1", "<link rel=stylesheet href=cid:s><img src=cid:p>"),
        ("1.2.MIME", "Content-Type: text/css\r\nContent-ID: <s>\r\n\r\n"),
        ("1.2", "p{color:red}"),
    ];
    let (view, rounds) = fetched(structure, &sections);
    assert_eq!(rounds, ["1.MIME 1.1.MIME 1.1", "1.2.MIME 1.2"]);
    assert_has(&view.html, &["color:red", "src=\"/1.3\""]);
    assert!(
        matches!(&view.attachments[..], [file] if (file.part.as_str(), &*file.name, file.size) == ("2", "\"é\".pdf", 5700))
    );
}

#[test]
fn a_message_that_the_server_does_not_look_into_is_fetched_whole() {
    let structure = r#"(("text" "plain" NIL NIL NIL "7bit" 1 1)("message" "global" NIL NIL NIL "8bit" 30) "mixed")"#;
    let (view, _) = fetched(
        structure,
        &[("1", "Outer"), ("2.MIME", "Content-Type: message/global"), ("2", "Subject: Tides\r\n\r\nInner")],
    );
    assert_in_order(&view.html, &["Outer", "Tides", "Inner"]);
}

#[test]
fn a_bad_structure_is_an_error() {
    for structure in ["", "()", "(\"text\" {99}\r\nx)", "(\"a", &"(".repeat(100_000)] {
        assert_has(&ImapMessage::new(structure, "").unwrap_err().to_string(), &["invalid BODYSTRUCTURE"]);
    }
}

#[test]
fn a_part_that_the_server_describes_wrongly_is_fetched_whole() {
    let text = r#"("text" "plain" NIL NIL NIL "7bit" 5 1)"#;
    let inner = multipart("alternative", &[part("text/plain", "", "Inner")]);
    let (header, body) = inner.split_once("\r\n\r\n").unwrap();
    let file = ("Content-Type: application/pdf; name=a.pdf", "%PDF-");
    for (odd, (header, body), shown) in [
        (r#"("ALTERNATIVE" ("BOUNDARY" "b") NIL NIL)"#, (header, body), "Inner"),
        (r#"("X-ZIP" ("NAME" "a.zip") NIL NIL "base64" 4096)"#, file, "a.pdf"),
        (r#"("application" "pdf" NIL NIL NIL "base64" -1 NIL NIL NIL)"#, file, "a.pdf"),
        (
            r#"("message" "rfc822" NIL NIL NIL "7BIT" 78 (NIL) () 0)"#,
            ("Content-Type: message/rfc822", "Subject: Inner\r\n\r\n"),
            "Inner",
        ),
    ] {
        let (view, _) =
            fetched(&format!("({text}{odd} \"mixed\")"), &[("1", "Outer"), ("2.MIME", header), ("2", body)]);
        assert_has(&format!("{} {:?}", view.html, view.attachments), &["Outer", shown]);
    }
    let mut whole = ImapMessage::new(r#"("MIXED" ("BOUNDARY" "b") NIL NIL)"#, format!("{MAIL}{header}")).unwrap();
    assert_eq!(whole.needed().unwrap(), ["TEXT"]);
    whole.add("TEXT", body);
    assert_eq!(whole.message().unwrap().resolve().unwrap().text(), "Inner");
    let bare = r#"("text" "plain" NIL NIL NIL "7bit" 40 1 NIL "attachment" NIL NIL)"#;
    assert_eq!(fetched(&format!("({text}{bare} \"mixed\")"), &[("1", "Outer")]).0.attachments.len(), 1);
}
