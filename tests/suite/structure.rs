//! Multiparts whose header and body disagree.

use mhtml::{FindingCode, Message};

use crate::support::*;

fn with_boundary(parameter: &str, body: &str) -> (String, Vec<FindingCode>) {
    let input = format!("{MAIL}Content-Type: multipart/mixed{parameter}\r\n\r\n{}", body.replace('\n', "\r\n"));
    let codes = Message::parse(input.as_bytes()).unwrap().defects().iter().map(|defect| defect.code).collect();
    (convert(&input), codes)
}

#[test]
fn the_boundary_that_occurs_counts_and_the_text_before_it_is_shown() {
    let body = "Above\n-----\n-- \n--k7\n\nFirst\n--k7\nContent-Type: text/plain\n\nSecond\n--k7--\n";
    let (wrong, missing) = (FindingCode::WrongBoundary, FindingCode::MissingBoundary);
    for (parameter, code) in [(r#"; boundary=\"k7\""#, wrong), ("; boundary=other", wrong), ("", missing)] {
        let (page, codes) = with_boundary(parameter, body);
        assert_in_order(&page, &["Above", "First", "Second"]);
        assert_lacks(&page, &["k7"]);
        assert_eq!(codes, [code]);
    }
}

#[test]
fn the_declared_boundary_wins_however_late_it_comes() {
    let (page, codes) =
        with_boundary("; boundary=b", "--x\nContent-Type: text/plain\n\nPreamble\n--b\n\nText\n--b--\n");
    assert_has(&page, &["Text"]);
    assert_lacks(&page, &["Preamble"]);
    assert_eq!(codes, []);
}

#[test]
fn brackets_after_a_bare_boundary_may_be_a_comment_or_more_of_it() {
    for boundary in ["b", "b(1)"] {
        let (page, codes) = with_boundary("; boundary=b(1)", &format!("--{boundary}\n\nText\n--{boundary}--\n"));
        assert_lacks(&page, &["--b"]);
        assert_eq!(codes, []);
    }
}

#[test]
fn any_text_type_is_shown_unless_it_is_a_file() {
    let parts = [
        part("text/enriched", "", "<bold>Ferry</bold>\r\nat noon"),
        part("text/markdown", "", "*<b>*"),
        part("text/csv; name=seats.csv", "", "a,b"),
    ];
    let page = convert(format!("{MAIL}{}", multipart("mixed", &parts)));
    assert_in_order(&page, &["Ferry at noon", "*&lt;b&gt;*", "Attachments", "seats.csv"]);
    assert_lacks(&page, &["a,b", "part-"]);
}

#[test]
fn an_empty_or_poorer_version_hides_no_words() {
    const WORDS: &str = "The ferry leaves at noon from the north pier";
    let shown = |html: &str| {
        let versions = [part("text/plain", "", WORDS), part("text/html", "", html)];
        let input = format!("{MAIL}{}", multipart("alternative", &versions));
        let page = convert(&input);
        assert_eq!(page.contains(WORDS), convert_with(&mhtml::Converter::new().safe(true), &input).contains(WORDS));
        assert_lacks(&page, &["Attachments"]);
        (page.contains(WORDS), page.contains("<p>"))
    };
    assert_eq!(shown("<title>A page with a long title</title><p>&nbsp;"), (true, false));
    assert_eq!(shown("<p>noon"), (true, false));
    assert_eq!(shown("<p>Footer"), (true, true));
    assert_eq!(shown("<p><img src=http://example.org/a.png>"), (true, true));
    assert_eq!(shown("<p>Ferry at noon, north pier"), (false, true));
    assert_eq!(shown("<p>Ferry <img src=http://example.org/a.png>"), (false, true));
}

#[test]
fn an_invitation_is_shown_as_text_and_can_still_be_saved() {
    let calendar =
        part("text/calendar", "", "BEGIN:VEVENT\r\nSUMMARY:<b>Review\r\nDESCRIPTION:Bring tea\r\nEND:VEVENT");
    let alone = format!("{MAIL}{calendar}");
    assert_in_order(&convert(&alone), &["&lt;b&gt;Review", "Bring tea", "Attachments", "part-1.ics"]);
    assert_eq!(
        Message::parse(alone.as_bytes()).unwrap().resolve().unwrap().preview(),
        "Event: <b>Review Notes: Bring tea"
    );
    let beside = format!("{MAIL}{}", multipart("alternative", &[part("text/html", "", "<p>Bring tea"), calendar]));
    let page = convert_with(&mhtml::Converter::new().safe(true), beside);
    assert_in_order(&page, &["&lt;b&gt;Review", "<p>Bring tea"]);
    assert_lacks(&page, &["Notes"]);
}

#[test]
fn a_draft_without_addresses_is_mail() {
    let draft = related(&[
        part("text/html", "", "<p>Plan"),
        part("application/pdf; name=plan.pdf", "Content-ID: <a>", "%PDF-"),
    ]);
    assert_in_order(&convert(format!("Subject: Spring\r\n{draft}")), &["Subject:", "Plan", "plan.pdf"]);
    assert_lacks(&convert(format!("From: <Saved by Blink>\r\nSubject: Spring\r\n{draft}")), &["Subject:"]);
    assert_has(&convert(draft), &["plan.pdf"]);
    assert_lacks(&convert(format!("Subject: Spring\r\n{}", related(&[html("<p>Page")]))), &["Subject:"]);
}

#[test]
fn a_picture_is_found_among_versions_that_share_its_id() {
    let versions =
        multipart("alternative", &[part("text/plain", "Content-ID: <p@x>", "a dot"), png("Content-ID: <p@x>")]);
    let input = format!("{MAIL}{}", related(&[part("text/html", "", "<img src=cid:p@x>"), versions]));
    assert_has(&convert(&input), &["<img src=\"data:image/png;base64,PNG\">"]);
    assert_eq!(Message::parse(input.as_bytes()).unwrap().resolve().unwrap().check().unwrap().len(), 0);
}

#[test]
fn a_frame_of_no_known_type_is_a_page_or_a_file_but_never_a_download() {
    let framed = |content: &str| {
        let frame = at("main.do", "application/octet-stream", content);
        convert(related(&[html("<iframe src=main.do></iframe>"), frame, png_at("a.png")]))
    };
    assert_has(&framed("\r\n<!DOCTYPE html><p>Checklist<img src=a.png>"), &["srcdoc=", "Checklist", "base64,PNG"]);
    assert_in_order(&framed("PK\x03\x04"), &["<iframe src=\"data:,\">", "Attachments", "base64,UEsDBA=="]);
}

#[test]
fn a_picture_that_no_browser_draws_is_offered_as_a_file() {
    let page = convert(related(&[html("<img src=a.jpg>"), at("a.jpg", "image/jpeg", "\0\0\0\x18ftypheic")]));
    assert_in_order(&page, &["Attachments", "part-2.heic"]);
}
