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

fn forwarded(original: impl AsRef<[u8]>, change: impl Fn(Composer) -> Composer) -> Vec<u8> {
    let (composer, mut out) = (change(Composer::new("me@x").to("you@x")), Vec::new());
    composer.forward(&Message::parse(original.as_ref()).unwrap().resolve().unwrap(), &mut out).unwrap();
    assert!(out.split(|&octet| octet == b'\n').all(|line| line.len() <= 999));
    out
}

#[test]
fn a_help_desk_sets_its_own_fields_and_need_not_quote() {
    let reply = answer("From: a@x\nSubject: One\nMessage-ID: <1@x>\n\nOld", |composer, page, out| {
        let composer = composer.subject("[#7] Ö").bcc("log@x").header("Message-ID", "<7@x>").quote(false);
        composer.header("Auto-Submitted", "auto-replied").reply(page, out).unwrap();
    });
    let names = "Subject Bcc Message-ID In-Reply-To Auto-Submitted";
    assert_eq!(fields(&reply, names), "[#7] Ö | log@x | <7@x> | <1@x> | auto-replied");
    assert_eq!(reply.resolve().unwrap().text().trim(), "New <b>");
    assert_eq!(reply.fields().filter(|field| field.name() == "Message-ID").count(), 1);
    let forward = forwarded("From: a@x\nBcc: secret@x\n\nOld", |composer| composer.quote(false));
    assert_eq!(&*Message::parse(&forward).unwrap().part("2").unwrap().body(), b"From: a@x\r\n\r\nOld");
}

#[test]
fn a_number_after_a_mark_is_a_count_only_as_programs_write_it() {
    for (old, new) in [("VS 2022: a", "Re: VS 2022: a"), ("R: a", "Re: R: a"), ("Re[2]: AW^3: Re2: a", "Re: a")] {
        let reply = answer(&format!("From: a@x\nSubject: {old}\n\n"), |own, page, out| drop(own.reply(page, out)));
        assert_eq!(fields(&reply, "Subject"), new);
    }
}

#[test]
fn the_author_is_known_under_either_spelling_of_a_domain() {
    let reply = run(
        "reply - --all --from bo@xn--bcher-kva.example --body samples/policy.toml",
        "From: a@bücher.example\nTo: bo@bücher.example\n\n",
    );
    assert_eq!(fields(&Message::parse(&reply.bytes).unwrap(), "To Cc"), "<a@xn--bcher-kva.example> | ");
}

#[test]
fn a_forward_has_remote_pictures_without_trackers_and_pasted_ones_as_parts() {
    let original = html("<img src=http://a/hero.png width=600><img src=http://a/p.gif width=1 height=1>");
    let pasted = "<img src='data:image/gif;base64,R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs='>".repeat(2);
    let links = |keeps: bool| {
        let forward = forwarded(&original, |composer| composer.html(&pasted).keep_remote(keeps));
        let message = Message::parse(&forward).unwrap();
        let page = message.resolve_at(MatchLevel::Strict).unwrap();
        Vec::from_iter(page.links().map(|link| link.target().map_or(link.url().into(), |part| part.id().to_string())))
    };
    assert_eq!(links(false), ["2.2", "2.2", "http://a/hero.png"]);
    assert_eq!(links(true)[3], "http://a/p.gif");
}

#[test]
fn an_attached_message_that_mail_cannot_carry_is_encoded() {
    let long = "word ".repeat(400);
    let carried = |inner: &str| {
        let original = multipart("mixed", &[part("text/plain", "", "Hi"), in_base64(inner)]);
        let forward = forwarded(original, |composer| composer);
        let message = Message::parse(&forward).unwrap();
        let last = message.parts().last().unwrap();
        (last.media_type().into_owned(), String::from_utf8_lossy(&last.body()).into_owned())
    };
    assert_eq!(carried(&format!("Subject: a\n\n{long}")), ("text/plain".into(), long.clone()));
    let with_long_field = format!("Subject: {long}\n\na");
    assert_eq!(carried(&with_long_field), ("application/octet-stream".into(), with_long_field));
}

#[test]
fn attached_text_names_its_charset() {
    for (content, charset) in [("Grüße".as_bytes(), "utf-8"), (b"Gr\xfc\xdfe aus M\xfcnchen", "windows-1252")] {
        let forward = forwarded("From: a@x\n\n", |composer| composer.attach("a.txt", content));
        assert_eq!(Message::parse(&forward).unwrap().part("2").unwrap().parameter("charset").unwrap(), charset);
    }
}
