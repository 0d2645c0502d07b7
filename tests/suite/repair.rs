use mhtml::{Fix, MatchLevel, Message, Repaired, Repairer};

use crate::support::*;

fn repair(fix: Fix, input: impl AsRef<[u8]>) -> Repaired {
    Repairer::new().fixes([fix]).repair(&Message::parse(input.as_ref()).unwrap()).unwrap()
}

fn text(repaired: Repaired) -> String {
    String::from_utf8(repaired.bytes).unwrap()
}

#[test]
fn after_cid_strict_reaches_what_compatible_did() {
    for (path, bytes) in messages_in("tests/fixtures/link-cases") {
        let repaired = repair(Fix::Cid, &bytes);
        assert_eq!(
            reached_bodies(&repaired.bytes, MatchLevel::Strict),
            reached_bodies(&bytes, MatchLevel::Compatible),
            "{path:?}"
        );
    }
}

#[test]
fn labels_become_legal_and_strict_with_no_body_changed() {
    let bodies = |bytes: &[u8]| {
        Message::parse(bytes)
            .unwrap()
            .parts()
            .filter(|part| !part.is_container())
            .map(|part| part.raw_body().to_vec())
            .collect::<Vec<_>>()
    };
    let mut beyond_labels = Vec::new();
    for (path, bytes) in messages_in("tests/fixtures/link-cases") {
        let repaired = repair(Fix::Labels, &bytes);
        assert_eq!(bodies(&repaired.bytes), bodies(&bytes));
        let findings = Message::parse(&repaired.bytes).unwrap().resolve().unwrap().check().unwrap();
        assert!(findings.iter().all(|finding| finding.code != mhtml::FindingCode::IllegalLabel), "{path:?}");
        beyond_labels.extend((repaired.tolerant_link_count > 0).then(|| path.file_stem().unwrap().to_owned()));
    }
    // No legal id holds a bracket or a space, and no label moves a part.
    assert_eq!(beyond_labels, ["cid-brackets-in-link", "cid-literal-percent", "scope-mixed"]);
}

#[test]
fn only_what_must_change_does() {
    let input = "x-odd :  a\n\tb\nContent-Type: multipart/related; type=text/html; boundary=b\n\npreamble\n--b\nContent-Type: text/html; charset=koi8-r\n\n@<img src=cid:A>\n--b  \ncontent-id:\t<a>\n\nx\n--b--\nepilogue";
    let koi8 = |text: &str| text.bytes().map(|byte| if byte == b'@' { 0xc6 } else { byte }).collect::<Vec<u8>>();
    assert_eq!(repair(Fix::Cid, koi8(input)).bytes, koi8(&input.replace("cid:A", "cid:a")));
    assert_eq!(repair(Fix::Labels, koi8(input)).bytes, koi8(&input.replace("\t<a>", " <A>")));
    assert_eq!(repair(Fix::Cid, sample("newsletter.eml")).bytes, sample("newsletter.eml"));
}

#[test]
fn pictures_are_gathered_and_attachments_stay() {
    let page = part("text/html", "", "<link rel=stylesheet href=cid:s><img src=cid:a>");
    let others =
        multipart("mixed", &[png("Content-ID: <a>"), part("text/css", "Content-ID: <s>", "p{background:url(cid:b)}")]);
    let repaired = repair(
        Fix::Cid,
        multipart("mixed", &[page, others, part("application/pdf", "", "%PDF-"), png("Content-ID: <b>")]),
    );
    let message = Message::parse(&repaired.bytes).unwrap();
    let outline: Vec<String> =
        message.parts().skip(1).map(|part| format!("{} {}", part.id(), part.media_type())).collect();
    assert_eq!(
        outline,
        ["1 multipart/related", "1.1 text/html", "1.2 image/png", "1.3 text/css", "1.4 image/png", "2 application/pdf"]
    );
}

#[test]
fn the_root_goes_first_and_the_type_is_given() {
    let repaired =
        text(repair(Fix::Cid, multipart("related; start=gone", &[png("Content-ID: <a>"), html("<img src=cid:a>")])));
    assert_in_order(&repaired, &["type=\"text/html\"", "<img", "image/png"]);
    assert_lacks(&repaired, &["start="]);
}

#[test]
fn signed_mail_stays_unless_told_otherwise() {
    let broken = related(&[html("<img src=i>"), png_at("i")]);
    let clear_signed = related(&[html("-----BEGIN PGP SIGNED MESSAGE-----<img src=i>"), png_at("i")]);
    let detached = multipart("signed", &[broken.clone(), part("application/pkcs7-signature", "", "x")]);
    for signed in [format!("DKIM-Signature: v=1\r\n{broken}"), detached, clear_signed] {
        let kept = run("repair -", &signed);
        assert_eq!((kept.status, &kept.stdout), (0, &signed));
        assert_has(&kept.stderr, &["warning", "signature"]);
        assert_has(&run("repair --break-signatures -", &signed).stdout, &["cid:part"]);
    }
}

#[test]
fn a_content_length_stays_true() {
    let body = related(&[html("<img src=i>"), png_at("i")]);
    let repaired =
        repair(Fix::Cid, format!("Content-Length: {}\r\n{body}", body.split_once("\r\n\r\n").unwrap().1.len()));
    let message = Message::parse(&repaired.bytes).unwrap();
    let top = message.parts().next().unwrap();
    assert_eq!(top.header("Content-Length"), Some(top.raw_body().len().to_string()));
}

#[test]
fn a_dry_run_only_reports() {
    insta::assert_snapshot!(run("repair --dry-run samples/broken.eml", "").stdout);
}

#[test]
fn a_long_chain_of_imports_is_repaired_in_one_go() {
    let sheets = (0..60).map(|n| part("text/css", &format!("Content-ID: <{n}>"), &format!("@import 'cid:{}';", n + 1)));
    let parts: Vec<String> =
        [html("<link rel=stylesheet href=cid:0>"), part("application/pdf", "", "")].into_iter().chain(sheets).collect();
    assert_eq!(repair(Fix::Cid, multipart("mixed", &parts)).tolerant_link_count, 0);
}

#[test]
fn moving_the_content_fields_does_not_join_a_stray_line_to_the_subject() {
    let header = "Subject: Kept\nContent-Type: multipart/other; boundary=B\nContent-broken line\n";
    let parts = "--B\nContent-Type: text/html\n\n<img src=cid:a@b>\n--B\nContent-ID: <a@b>\n\nGIF89a\n--B--\n";
    let repaired = text(repair(Fix::Cid, format!("{header}\n{parts}")));
    assert_has(&repaired, &["multipart/related", "Content-broken line"]);
    assert_eq!(Message::parse(repaired.as_bytes()).unwrap().headers().subject.as_deref(), Some("Kept"));
}

#[test]
fn a_saved_page_that_chromium_shows_blank_is_written_again() {
    let page = at("", "text/html", "<p>One\r\ntwo<img src=a.png>");
    let whole = related(&[page.clone(), png_at("a.png")]);
    let nested = multipart("mixed", &[whole.clone(), part("text/csv", "", "1,2")]);
    let by_lines = whole.replacen("Content-Location", "Content-Transfer-Encoding: 8bit\r\nContent-Location", 1);
    let cut = whole[..whole.rfind("\r\n--").unwrap()].to_owned();
    assert_eq!(text(repair(Fix::Browser, &whole)), whole);
    for broken in [
        whole.replace('\r', ""),
        whole.replace('\r', "\r\r"),
        whole.replace("iVBOR", "iV*BOR"),
        cut,
        nested,
        by_lines,
        page,
    ] {
        let mended = repair(Fix::Browser, &broken);
        assert_eq!((mended.changes.len(), repair(Fix::Browser, &mended.bytes).changes.len()), (1, 0), "{broken}");
        assert_eq!(
            reached_bodies(&mended.bytes, MatchLevel::Strict),
            reached_bodies(broken.as_bytes(), MatchLevel::Strict)
        );
        assert_eq!(Message::parse(&mended.bytes).unwrap().defects(), []);
    }
    let mail = format!("{MAIL}{whole}").replace('\r', "");
    assert_eq!(text(repair(Fix::Browser, &mail)), mail);
}

#[test]
fn what_chromium_finds_by_its_location_stays_so() {
    let sheet = at("a.css", "text/css", "p{background:url(s.svg#v)}");
    let svg = at("s.svg#v", "image/svg+xml", "<svg/>");
    let page = at("", "text/html", "<link rel=stylesheet href=a.css><img src='a b.png'>");
    let saved = related(&[page, sheet, svg, png_at("a b.png")]);
    assert_has(
        &run("repair -", &saved).stdout,
        &["href=cid:", "url(http://example.org/s.svg#v)", "Location: http://example.org/s.svg#v"],
    );
    assert_has(
        &text(repair(Fix::Labels, &saved)),
        &["Location: http://example.org/a%20b.png", "Location: http://example.org/s.svg#v"],
    );
    let guarded = saved.replace("<link", "<meta http-equiv=Content-Security-Policy content='default-src https:'><link");
    assert_lacks(&run("repair -", &guarded).stdout, &["cid:"]);
}
