//! Replies and forwards.

use mhtml::{Composer, MatchLevel, Message};

use crate::support::*;

fn answer(original: &str, write: impl Fn(Composer, &mhtml::Page<'_>, &mut Vec<u8>)) -> Message<'static> {
    let (composer, mut out) = (Composer::new("Me <me@x>").text("New <b>"), Vec::new());
    write(composer, &Message::parse(original.as_bytes()).unwrap().resolve().unwrap(), &mut out);
    Message::parse_owned(out, Default::default()).unwrap()
}

fn fields(message: &Message<'_>, names: &str) -> String {
    names.split(' ').map(|name| message.header(name).unwrap_or_default()).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_reply_goes_to_the_right_people() {
    let cases = [
        ("From: a@x\nTo: ME@x, b@x\nCc: A@x, c@x\nBcc: d@x", "<a@x> | ", "<a@x> | <b@x>, <c@x>"),
        ("From: a@x\nReply-To: r@x\nTo: undisclosed:;", "<r@x> | ", "<r@x> | "),
        ("From: me@x\nTo: b@x\nCc: c@x", "<b@x> | ", "<b@x> | <c@x>"),
        ("From: a@x\nReply-To: nobody:;\nTo: c@x", "<a@x> | ", "<a@x> | <c@x>"),
        ("From: me@x\nReply-To: team@x\nTo: b@x", "<b@x> | ", "<b@x> | "),
        ("From: me@x\nTo: me@x", "<me@x> | ", "<me@x> | "),
        ("From: a@x\nTo: list@x\nMail-Followup-To: list@x", "<a@x> | ", "<list@x> | "),
    ];
    for (header, one, all) in cases {
        let original = format!("{header}\n\nOld");
        assert_eq!(
            fields(&answer(&original, |me, page, out| _ = me.reply(page, out).unwrap()), "To Cc"),
            one,
            "{header}"
        );
        assert_eq!(
            fields(&answer(&original, |me, page, out| _ = me.reply_all(page, out).unwrap()), "To Cc"),
            all,
            "{header}"
        );
    }
}

#[test]
fn nothing_in_the_original_adds_a_field_or_a_recipient() {
    let original = "From: =?utf-8?q?M=C3=BCller=2C_P=0D=0ABcc:_e@x?= <a@x>\nCc: Nobody\nSubject: AW: Re: =?utf-8?q?=C3=A9=0ABcc:_e@x?=\n\
        Message-ID: <2@x>\nIn-Reply-To: <1@x>\n\nOld";
    let reply = answer(original, |me, page, out| assert_eq!(me.reply_all(page, out).unwrap()[0].to_string(), "Nobody"));
    assert_eq!(fields(&reply, "Subject In-Reply-To References Bcc"), "Re: é Bcc: e@x | <2@x> | <1@x> <2@x> | ");
    assert!(matches!(&reply.headers().to[..], [to] if to.name.as_ref().unwrap().starts_with("Müller, P")));
}

fn original() -> String {
    let page = html("<script>x</script><p onclick=x>Old<img src=a.png><img src=a.png><img src=http://tracker/>");
    let attached =
        part("message/rfc822", "", &multipart("mixed", &[html("Inner"), part("text/csv; name=inner.csv", "", "1")]));
    let file = part("text/csv; charset=koi8-r; name=a.csv", "", "1,2");
    format!("{MAIL}Bcc: hidden@x\r\n{}", multipart("mixed", &[related(&[page, png_at("a.png")]), file, attached]))
}

#[test]
fn a_reply_quotes_the_sanitized_body_with_its_pictures() {
    let reply = answer(&original(), |me, page, out| _ = me.reply(page, out).unwrap());
    let page = reply.resolve_at(MatchLevel::Strict).unwrap();
    assert_eq!(page.text(), "New <b>\n\na@example.org wrote:\n> Old\n");
    assert!(page.check().unwrap().is_empty() && page.attachments().is_empty() && page.links().count() == 2);
    assert_eq!(reply.parts().filter(|part| part.media_type() == "image/png").count(), 1);
    let html = page.root().unwrap().text();
    assert_in_order(&html, &["New &lt;b&gt;", "<blockquote type=\"cite\"", "Old", "src=\"cid:"]);
    assert_lacks(&html, &["script", "onclick", "tracker", "Inner"]);
}

#[test]
fn a_forward_carries_the_attachments_and_no_blind_copy() {
    let forward = answer(&original(), |me, page, out| {
        me.html("<p>See").to("f@x").attach("own.txt", "x").forward(page, out).unwrap()
    });
    assert_eq!(fields(&forward, "To Subject In-Reply-To"), "<f@x> | Fwd: Hello | ");
    let page = forward.resolve().unwrap();
    assert_eq!(
        page.attachments().iter().map(|file| &*file.name).collect::<Vec<_>>(),
        ["a.csv", "part-3.eml", "own.txt", "inner.csv"]
    );
    assert_eq!(forward.part("2").unwrap().parameter("charset").unwrap(), "koi8-r");
    assert_in_order(&page.text(), &["See", "Forwarded message", "From: a@example.org", "Old"]);
    assert_lacks(&(page.text() + &page.root().unwrap().text()), &["hidden@x"]);
}

#[test]
fn the_commands_take_text_or_html_and_say_what_is_wrong() {
    let scratch = Scratch::new();
    scratch.write("in.eml", sample("newsletter.eml"));
    scratch.write("text", "\u{feff}Grüße\r\n");
    scratch.write("page", "<p>Rich");
    let reply = || scratch.run("reply in.eml --from me@x --body text --date 2026-02-01T10:00:00Z");
    assert!(reply().bytes == reply().bytes && reply().bytes.is_ascii());
    assert_has(
        &run("view - --json", reply().bytes).stdout,
        &["\"new_text\":\"Grüße\"", "\"subject\":\"Re: Harbour news for January\""],
    );
    assert_eq!(scratch.run("forward in.eml --from me@x --to you@x --body page -o out.eml").status, 0);
    assert_has(&scratch.run("view out.eml --json").stdout, &["<p>Rich", "\"name\":\"timetable.csv\""]);
    let failed = scratch.run("forward in.eml --from me@x --to nobody");
    assert!(failed.status == 2 && failed.bytes.is_empty() && failed.stderr.contains("invalid To"));
}
