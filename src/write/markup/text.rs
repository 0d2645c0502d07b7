//! Plain text as HTML, with its links and quotes marked.

use linkify::{LinkFinder, LinkKind};

use super::{Sink, panels};
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::Part;
use crate::reading::layout::Hyperlink;
use crate::reading::plain::unquote;
use crate::reading::quotes;

const QUOTE: &str = r#"<blockquote type="cite" style="margin:0;padding-left:1ex;border-left:2px solid #8c959f;color:light-dark(#57606a,#a8b1bb)">"#;

/// Writes the hyperlink for an address that stands in the text.
pub(crate) type WriteLink<'w> = &'w mut dyn FnMut(Hyperlink, &mut Sink<'_>) -> Result<()>;

pub(crate) fn anchor(url: &str, text: &str) -> String {
    format!("<a href=\"{}\" rel=\"noopener noreferrer\" target=\"_blank\">{}</a>", html(url), html(text))
}

pub(crate) fn write_link_as_it_is(link: Hyperlink, sink: &mut Sink<'_>) -> Result<()> {
    sink.write(&anchor(&link.url, &link.text))
}

/// Streams, since deep quotations make the markup many times as large as the text.
pub(crate) fn write_html(
    part: Part<'_>,
    folds_quotes: bool,
    write_link: WriteLink<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    sink.write(r#"<div class="mhtml-text" dir="auto" style="white-space:pre-wrap;overflow-wrap:anywhere;font:14px/1.4 monospace;color:inherit">"#)?;
    crate::reading::plain::with_text(part, |text| {
        let Some(fold) = folds_quotes.then(|| quotes::foldable_in_text(text)).flatten() else {
            return write_lines(text, write_link, sink);
        };
        write_lines(&text[..fold.start], write_link, sink)?;
        sink.write(panels::FOLD_START)?;
        write_lines(&text[fold.clone()], write_link, sink)?;
        sink.write(panels::FOLD_END)?;
        write_lines(&text[fold.end..], write_link, sink)
    })?;
    sink.write("</div>\n")
}

/// Full-width punctuation, after which Chinese and Japanese go on without a space.
fn ends_a_url(sign: char) -> bool {
    matches!(sign, '\u{3000}'..='\u{3002}' | '\u{3008}'..='\u{3011}' | '\u{3014}'..='\u{301f}' | '！' | '（' | '）' | '，' | '．' | '：' | '；'
        | '＜' | '＞' | '？' | '［' | '］' | '｛' | '｝' | '｡'..='､' | '“' | '”' | '…')
}

/// `run` may end in such a sign.
fn spans<'t>(finder: &LinkFinder, run: &'t str) -> impl Iterator<Item = (&'t str, Option<LinkKind>)> {
    let (before, sign) = run.split_at(run.trim_end_matches(ends_a_url).len());
    let kind = |kind: &LinkKind| if *kind == LinkKind::Email { LinkKind::Email } else { LinkKind::Url };
    finder.spans(before).map(move |span| (span.as_str(), span.kind().map(kind))).chain([(sign, None)])
}

fn write_lines(text: &str, write_link: WriteLink<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut out = String::new();
    let finder = LinkFinder::new();
    let mut open = 0;
    for (depth, line) in text.lines().map(unquote) {
        out.push_str(&QUOTE.repeat(depth.saturating_sub(open)));
        out.push_str(&"</blockquote>".repeat(open.saturating_sub(depth)));
        open = depth;
        let may_have_links = memchr::memchr2(b':', b'@', line.as_bytes()).is_some();
        let (linked, plain) = if may_have_links { (line, "") } else { ("", line) };
        for (text, kind) in linked.split_inclusive(ends_a_url).flat_map(|run| spans(&finder, run)) {
            let scheme = match kind {
                Some(LinkKind::Email) => Some("mailto:"),
                Some(LinkKind::Url) if uri::has_scheme(text, &["http:", "https:", "ftp:"]) => Some(""),
                _ => None,
            };
            match scheme {
                Some(scheme) => {
                    sink.write(&std::mem::take(&mut out))?;
                    write_link(
                        Hyperlink { url: [scheme, text].concat(), text: text.into(), is_deceptive: false },
                        sink,
                    )?;
                }
                None => out.push_str(&html(text)),
            }
        }
        out.extend([&html(plain), "\n"]);
        sink.write(&out)?;
        out.clear();
    }
    sink.write(&"</blockquote>".repeat(open))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        let message =
            crate::Message::parse(b"To: a\n\n<b> (https://example.org/?a&b). javascript://x/y\n> a@example.org")
                .unwrap();
        let mut html = Vec::new();
        let budget = crate::message::mime::Budget::new(&message);
        let mut sink = Sink::new(&mut html, &message, &budget);
        write_html(message.top(), false, &mut write_link_as_it_is, &mut sink).and_then(|()| sink.flush()).unwrap();
        let html = String::from_utf8(html).unwrap();
        assert!(html.contains(r#"&lt;b&gt; (<a href="https://example.org/?a&amp;b" "#), "{html}");
        assert!(html.contains(r#"a8b1bb)"><a href="mailto:a@example.org""#));
        assert_eq!(html.matches("<a ").count(), 2);
    }
}
