//! What the viewer answers with.

use htmlize::escape_all_quotes as escape;
use mhtml::{Address, ColorScheme, Composer, Headers, Message, Part, Renderer, View};

pub struct Answer {
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

const STYLE: &str = ":root{color-scheme:light dark}body{font:15px/1.5 system-ui;max-width:900px;margin:24px auto;padding:0 16px}\
#list td{padding:6px}body>article,body>form{border-top:1px solid #8886;padding:12px 0}body>form>textarea{width:100%}\
[data-mhtml-leads-to]::after{content:' (leads to ' attr(data-mhtml-leads-to) ')'}";

fn page(title: &str, body: &str, picture_sources: &str) -> Answer {
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; img-src {picture_sources}");
    let headers = vec![
        ("Content-Type", "text/html; charset=utf-8".into()),
        ("Content-Security-Policy", policy),
        ("Referrer-Policy", "no-referrer".into()),
    ];
    let html = format!("<!DOCTYPE html><title>{0}</title><style>{STYLE}</style><h1>{0}</h1>{body}", escape(title));
    Answer { headers, body: html.into_bytes() }
}

fn names(addresses: &[Address]) -> String {
    escape(addresses.iter().map(Address::to_string).collect::<Vec<_>>().join(", ")).into_owned()
}

fn subject(headers: &Headers) -> &str {
    headers.subject.as_deref().unwrap_or("(no subject)")
}

pub fn list(messages: &[Vec<u8>]) -> Answer {
    let headers: Vec<Headers> =
        messages.iter().map(|bytes| Message::parse(bytes).map(|one| one.headers()).unwrap_or_default()).collect();
    let mut rows = String::new();
    for numbers in mhtml::conversations(&headers).iter().rev() {
        let (first, last) = (&headers[numbers[0]], numbers[numbers.len() - 1]);
        let preview = Message::parse(&messages[last]).and_then(|one| Ok(one.resolve()?.preview())).unwrap_or_default();
        let url = numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let (from, title, count) = (names(&first.from), escape(subject(first)), numbers.len());
        rows += &format!("<tr><td>{from}<td><a href=\"/messages/{url}\">{title}</a> ({count})<br>{}", escape(preview));
    }
    page("Mail", &format!("<table id=list>{rows}</table>"), "'none'")
}

pub fn conversation(
    messages: &[Vec<u8>],
    numbers: &[usize],
    loads_remote: bool,
    is_plain: bool,
) -> mhtml::Result<Answer> {
    let (mut title, mut body) = (None, String::from("<p><a href=/>All mail</a> | <a href=?plain>Plain text</a>"));
    for &number in numbers {
        let view = Renderer::new()
            .fragment(format!("mail{number}"))
            .part_url(|part| format!("/messages/{number}/parts/{}", part.id()))
            .remote_url(|url| loads_remote.then(|| url.to_owned()))
            .hyperlink(|link| (!link.url.starts_with("ftp:")).then(|| link.url.clone()))
            .fold_quotes(true)
            .prefer_text(is_plain)
            .color_scheme(ColorScheme::Auto)
            .render(&Message::parse(&messages[number])?.resolve()?)?;
        title.get_or_insert_with(|| subject(&view.headers).to_owned());
        body += &article(&view, number);
    }
    body += &format!(
        "<form action=/messages/{}/draft><textarea name=text rows=5 aria-label=Text></textarea>\
        <input name=from placeholder=From required> <input name=to placeholder=To> <button name=kind value=reply>Save reply</button> \
        <button name=kind value=all>Save reply to all</button> <button name=kind value=forward>Save forward</button></form>",
        numbers[numbers.len() - 1]
    );
    Ok(page(&title.unwrap_or_default(), &body, if loads_remote { "'self' data: http: https:" } else { "'self' data:" }))
}

fn article(view: &View, number: usize) -> String {
    let mut article = format!("<article><p>From {}<br>To {}</p>", names(&view.headers.from), names(&view.headers.to));
    if let Some(url) = view.headers.list.as_ref().and_then(|list| list.unsubscribe.first()) {
        article += &format!("<p><a href=\"{}\">Unsubscribe</a></p>", escape(url));
    }
    if !view.blocked.is_empty() {
        let button = "<button name=remote value=1>Load remote pictures</button>";
        article += &format!("<form id=notice>Remote content blocked: {}. {button}</form>", view.blocked.len());
    }
    article += &view.html;
    for attachment in &view.attachments {
        let (id, name, size) = (&attachment.part, escape(&attachment.name), attachment.size);
        article +=
            &format!("<p><a download=\"{name}\" href=\"/messages/{number}/parts/{id}\">{name}</a> ({size} bytes)");
    }
    article + "</article>"
}

pub fn draft(original: &Message<'_>, composer: Composer, kind: &str) -> mhtml::Result<Answer> {
    let (page, mut body) = (original.resolve()?, Vec::new());
    match kind {
        "forward" => composer.forward(&page, &mut body)?,
        "all" => _ = composer.reply_all(&page, &mut body)?,
        _ => _ = composer.reply(&page, &mut body)?,
    }
    let headers = vec![
        ("Content-Type", "message/rfc822".into()),
        ("Content-Disposition", "attachment; filename=draft.eml".into()),
    ];
    Ok(Answer { headers, body })
}

/// A part is the sender's own file. These headers keep one that is HTML or SVG from running as a page of ours.
pub fn part(part: Part<'_>) -> Answer {
    let headers = vec![
        ("Content-Type", part.detected_media_type().into_owned()),
        ("Content-Security-Policy", "sandbox; default-src 'none'".into()),
        ("X-Content-Type-Options", "nosniff".into()),
        ("Content-Disposition", "attachment".into()),
    ];
    Answer { headers, body: part.body().into_owned() }
}
