//! The viewer's three kinds of reply.

use htmlize::escape_all_quotes as escape;
use mhtml::{Address, Message, Part, Renderer};

pub struct Reply {
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;max-width:900px;margin:24px auto;padding:0 16px}\
    #list{width:100%;border-collapse:collapse}#list td{padding:6px;border-bottom:1px solid #ddd}\
    #list td:first-child{white-space:nowrap}\
    #notice{background:#fff8c5;padding:8px 12px;border-radius:6px}";

fn page(title: &str, body: &str, picture_sources: &str) -> Reply {
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; img-src {picture_sources}");
    let headers = vec![
        ("Content-Type", "text/html; charset=utf-8".into()),
        ("Content-Security-Policy", policy),
        ("Referrer-Policy", "no-referrer".into()),
    ];
    let html = format!("<!DOCTYPE html><title>{}</title><style>{STYLE}</style>{body}", escape(title));
    Reply { headers, body: html.into_bytes() }
}

fn names(addresses: &[Address]) -> String {
    escape(addresses.iter().map(Address::to_string).collect::<Vec<_>>().join(", ")).into_owned()
}

pub fn list(messages: &[Vec<u8>]) -> Reply {
    let rows = messages.iter().enumerate().filter_map(|(number, bytes)| {
        let headers = Message::parse(bytes).ok()?.headers();
        let date = headers.date.map(|date| date.to_string()[..10].to_owned()).unwrap_or_default();
        let subject = escape(headers.subject.as_deref().unwrap_or("(no subject)"));
        Some(format!("<tr><td>{date}<td>{}<td><a href=\"/messages/{number}\">{subject}</a>", names(&headers.from)))
    });
    page("Mail", &format!("<h1>Mail</h1><table id=list>{}</table>", rows.collect::<String>()), "'none'")
}

pub fn message(message: &Message<'_>, number: usize, loads_remote: bool) -> mhtml::Result<Reply> {
    let view = Renderer::new()
        .fragment("mail")
        .part_url(|part| format!("/messages/{number}/parts/{}", part.id()))
        .remote_url(|url| loads_remote.then(|| url.to_owned()))
        .render(&message.resolve()?)?;
    let subject = view.headers.subject.as_deref().unwrap_or("(no subject)");
    let (from, to) = (names(&view.headers.from), names(&view.headers.to));
    let mut body = format!("<a href=/>All mail</a><h1>{}</h1><p>From {from}<br>To {to}</p>", escape(subject));
    if !loads_remote && !view.blocked.is_empty() {
        let button = "<button name=remote value=1>Load remote pictures</button>";
        body += &format!("<form id=notice>Remote content blocked: {}. {button}</form>", view.blocked.len());
    }
    body += &format!("<hr>{}<hr>", view.html);
    for attachment in &view.attachments {
        let (id, name, size) = (&attachment.part, escape(&attachment.name), attachment.size);
        body += &format!("<p><a download=\"{name}\" href=\"/messages/{number}/parts/{id}\">{name}</a> ({size} bytes)");
    }
    Ok(page(subject, &body, if loads_remote { "'self' data: http: https:" } else { "'self' data:" }))
}

/// A part is the sender's own file. These headers keep one that is HTML or SVG from running as a page of ours.
pub fn part(part: Part<'_>) -> Reply {
    let headers = vec![
        ("Content-Type", part.detected_media_type().into_owned()),
        ("Content-Security-Policy", "sandbox; default-src 'none'".into()),
        ("X-Content-Type-Options", "nosniff".into()),
        ("Content-Disposition", "attachment".into()),
    ];
    Reply { headers, body: part.body().into_owned() }
}
