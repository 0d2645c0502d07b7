//! New text and quoted history in HTML. src/reading/quotes/plain.rs has the cases of plain text.

use mhtml::{Message, Renderer, View};

use crate::support::*;

fn view(media_type: &str, body: &str) -> View {
    let input = MAIL.to_owned() + &part(media_type, "", body);
    Renderer::new().fold_quotes(true).render(&Message::parse(input.as_bytes()).unwrap().resolve().unwrap()).unwrap()
}

/// What is inside the fold, and what is around it.
fn folded(view: &View) -> (&str, String) {
    let (before, rest) = view.html.split_once("<body>").unwrap().1.split_once("<details").expect(&view.html);
    let (inside, after) = rest.rsplit_once("</details>").unwrap();
    (inside, [before, after].concat())
}

#[test]
fn each_programs_history_is_folded_and_kept_out_of_the_preview() {
    let header = "<b>From:</b> Ann<br><b>Sent:</b> Monday<br><b>Subject:</b> Tides";
    for body in [
        "<div>New</div><div class=gmail_quote><div class=gmail_attr>On 5 Jan 2026, Ann wrote:<br></div><blockquote class=gmail_quote>Old</blockquote></div>",
        "New<div><br><blockquote type=cite><div>On 5 Jan, Ann wrote:</div>Old</blockquote></div>",
        "<div class=moz-cite-prefix>Am 05.01.26 schrieb Ann:</div><blockquote type=cite>Old</blockquote><p>New",
        "<div>New</div><div id=yahoo_quoted_1 class=ydp1yahoo_quoted>Ann<div>Old</div></div>",
        "<p>New<p>Ann wrote:<blockquote>Old</blockquote>",
        "<div>New</div><hr><div id=x_divRplyFwdMsg>Ann</div><div>Old</div>",
        &format!(
            "<div class=WordSection1><p>New<div><div style='border-top:solid'><p>{header}</div></div><p>Old</div>"
        ),
        &format!("<table><tr><td><font size=2>New<br><br>{header}<br></font></table>Old"),
        "<table><tr><td>New</table><table><tr><th>Von:<td>Ann<tr><th>Datum:<td>1<tr><th>Betreff:<td>x</table>Old",
        "<pre>New\n\n-----Original Message-----\nAnn &lt;a@x&gt;\nOld</pre>",
        "New<br>&gt; Ann<br>&gt; Old",
    ] {
        let view = view("text/html", body);
        let (inside, around) = folded(&view);
        assert_has(inside, &["Ann", "Old"]);
        assert!(around.contains("New") && !around.contains("Old") && !around.contains("Ann"), "{around}");
        assert_eq!([&view.new_text, &view.preview], ["New"; 2], "{body}");
    }
}

#[test]
fn only_the_history_after_the_last_answer_is_folded() {
    let marked = "<blockquote type=cite>One?</blockquote>Yes.<blockquote type=cite>Old</blockquote>--<br>Bo";
    for view in [view("text/html", marked), view("text/plain", "> One?\nYes.\n> Old\n-- \nBo")] {
        let (inside, around) = folded(&view);
        assert!(inside.contains("Old") && !inside.contains("Bo"));
        assert_in_order(&around, &["One?", "Yes.", "Bo"]);
        assert_eq!(view.preview, "Yes. -- Bo");
    }
}

#[test]
fn a_bare_forward_and_a_pull_quote_stay_open() {
    for body in [
        "<br>---------- Forwarded message ---------<br>Old",
        "<p>News<blockquote style='border-left:solid'>Old</blockquote>",
    ] {
        let view = view("text/html", body);
        assert!(!view.html.contains("<details") && view.preview.ends_with("Old"), "{body}");
    }
}

#[test]
fn an_indented_answer_below_a_quotation_is_new() {
    let body = "Ann wrote:<blockquote type=cite>Old</blockquote><blockquote style='border:none'>Answer</blockquote>";
    assert_eq!(view("text/html", body).preview, "Answer");
}

#[test]
fn own_text_is_what_a_ticket_shows() {
    let signed = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nYes.\n- -- \nAnn\n-----BEGIN PGP SIGNATURE-----\n\nAA\n-----END PGP SIGNATURE-----";
    let marked = "<div>Yes.</div><div class=gmail_signature>Ann</div><blockquote type=cite>Old</blockquote>";
    let windows =
        "<div>Yes.</div><div>Von: Bo<br>Gesendet: \u{200e}5. Januar 10\u{200e}:\u{200e}00<br>An: Ann</div>Old";
    let both = multipart("alternative", &[part("text/plain", "", "Yes.\nAnn\n> Old"), html(marked)]);
    for input in [part("text/plain", "", signed), html(marked), html(windows), both] {
        let input = format!("{MAIL}{input}");
        let message = mhtml::Message::parse(input.as_bytes()).unwrap();
        let page = message.resolve().unwrap();
        assert_eq!((&*page.own_text(), &page.preview()[..4]), ("Yes.", "Yes."), "{input}");
    }
    let after = format!("{MAIL}{}", html("<div>Yes.</div><div id=Signature>Ann</div><div>P.S. Soon</div>"));
    assert_has(&mhtml::Message::parse(after.as_bytes()).unwrap().resolve().unwrap().own_text(), &["P.S. Soon"]);
}

#[test]
fn a_preview_begins_with_words() {
    let message = mhtml::Message::parse(b"From: a@x\n\n[image: Logo]\nhttps://example.org/\n* *\nHello").unwrap();
    assert_eq!(message.resolve().unwrap().preview(), "Hello");
}
