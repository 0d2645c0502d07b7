//! What of a mail will not show or arrive. docs/findings.md has the source of each rule.

use foldhash::HashSet;
use url::{Host, Url};

use super::finding::{Finding, LineCounter, Position};
use crate::base::diag::{FindingCode, Severity, quoted};
use crate::base::uri;
use crate::page::resolve::{Link, Page, ResolvedDocument};
use crate::page::scan::tokens::Token;
use crate::page::scan::{LinkKind, UrlSyntax};

/// In bytes, as they are sent.
const GMAIL_CLIPS_AT: usize = 102 * 1024;
/// Postfix's default, which is the lowest of the usual limits.
const USUAL_LIMIT: usize = 10_240_000;
/// Their stylesheets only offer a font, for which a mail names a fallback.
const FONT_SERVICES: [&str; 3] = ["//fonts.googleapis.com/", "//fonts.bunny.net/", "//use.typekit.net/"];

pub(super) fn check(page: &Page<'_>) -> Vec<Finding> {
    let (message, mut findings) = (page.message(), Vec::new());
    if !message.is_mail() {
        return findings;
    }
    let in_header = |code: FindingCode, part, problem: String| Finding::in_header(code, code.severity(), part, problem);
    let is_of_the_body = |resolved: &&ResolvedDocument<'_>| {
        let part = resolved.part;
        resolved.document.syntax.is_page() && part.message_top() == message.top() && !part.has_attachment_disposition()
    };
    for resolved in page.own_documents().iter().filter(is_of_the_body) {
        findings.extend(in_markup(resolved));
        let len = resolved.part.raw_body().len();
        if len > GMAIL_CLIPS_AT {
            let problem = format!("the HTML has {} KB, and Gmail hides what comes after 102 KB", len.div_ceil(1024));
            findings.push(in_header(FindingCode::ClippedHtml, resolved.part, problem));
        }
    }
    if message.len() > USUAL_LIMIT {
        let megabytes = message.len() as f64 / 1e6;
        let problem = format!("the mail has {megabytes:.1} MB; Postfix by default takes 10 MB, and Gmail sends 25 MB");
        findings.push(in_header(FindingCode::OversizedMail, message.top(), problem));
    }
    findings
}

/// Each link is reported once, and each kind of element.
fn in_markup(resolved: &ResolvedDocument<'_>) -> Vec<Finding> {
    let (document, mut seen) = (&resolved.document, HashSet::default());
    // What only Outlook reads is written for Outlook.
    let links = resolved
        .links()
        .filter(|link| !link.site().is_hidden && !link.site().is_lazy && seen.insert((link.text(), link.kind())));
    let mut found = Vec::from_iter(links.filter_map(|link| {
        let (code, cause) = judge(link)?;
        let shown =
            link.text().split_inclusive(',').next().filter(|_| uri::is_inline(link.text())).unwrap_or(link.text());
        let is_font =
            code == FindingCode::LinkedStylesheet && FONT_SERVICES.iter().any(|host| link.text().contains(host));
        let severity = if is_font { Severity::Note } else { code.severity() };
        Some((link.site().range.start, code, severity, format!("{} {} {cause}", link.kind(), quoted(shown))))
    }));
    let (mut tokens, mut seen) = (document.tokens(), HashSet::default());
    while let Some((token, span)) = tokens.next() {
        let Token::Start(tag) = token else { continue };
        let has_handler = || tokens.attributes().iter().any(|attribute| attribute.name.starts_with("on"));
        let (code, problem) = match &*tag.name {
            "script" if !tokens.has_word("type", "application/ld+json") => {
                (FindingCode::ScriptInMail, "no mail program runs <script>")
            }
            "svg" => (FindingCode::SvgPicture, "Gmail and Outlook do not draw <svg>"),
            _ if has_handler() => (FindingCode::ScriptInMail, "no mail program runs an event handler"),
            _ => continue,
        };
        found.extend(seen.insert(problem).then(|| (span.start, code, code.severity(), problem.into())));
    }
    found.sort_by_key(|(start, ..)| *start);
    let offsets = document.source_ranges_of(found.iter().map(|(start, ..)| *start..*start));
    let mut lines = LineCounter::new(document.text());
    Vec::from_iter(found.into_iter().zip(offsets).map(|((start, code, severity, problem), source)| {
        let position = Position { offset: source.start, line_and_column: Some(lines.advance_to(start)) };
        Finding { code, severity, part: resolved.part.id(), position, problem, suggestion: None }
    }))
}

fn judge(link: Link<'_>) -> Option<(FindingCode, &'static str)> {
    let (text, target) = (uri::trim(link.text()), link.target());
    let is_svg = || match target {
        Some(part) => part.detected_media_type() == "image/svg+xml",
        None => text.split(['?', '#']).next().is_some_and(|path| path.to_ascii_lowercase().ends_with(".svg")),
    };
    Some(match link.kind() {
        LinkKind::Reference | LinkKind::Script | LinkKind::Icon => return None,
        _ if uri::is_template_field(text) => return None,
        _ if target.is_none() && is_local(text) => {
            (FindingCode::LocalAddress, "is on the sender's own machine or network")
        }
        LinkKind::Hyperlink if uri::is_script(text) => {
            (FindingCode::ScriptInMail, "is a script, which no mail program runs")
        }
        LinkKind::Hyperlink if target.is_none() && !uri::is_absolute(text.as_bytes()) => {
            (FindingCode::RelativeHyperlink, "is relative, and a mail has no address to complete it")
        }
        LinkKind::Stylesheet => (FindingCode::LinkedStylesheet, "is linked, and webmail drops it"),
        LinkKind::Image if uri::has_scheme(text, &["data:"]) => {
            (FindingCode::DataPicture, "is a data: URL, which Gmail does not show")
        }
        // A program that cannot draw a candidate shows the `src` instead.
        LinkKind::Image if link.site().syntax != UrlSyntax::Candidate && is_svg() => {
            (FindingCode::SvgPicture, "is SVG, which Gmail and Outlook do not show")
        }
        _ => return None,
    })
}

/// A file's path, or a host that only its own machine or network can reach.
fn is_local(link: &str) -> bool {
    let is_path = matches!(link.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
        || uri::has_scheme(link, &["file:", "blob:", "\\\\", "/Users/", "/home/", "/tmp/", "~/"]);
    let on_the_web = if link.starts_with("//") { Url::parse(&format!("http:{link}")) } else { Url::parse(link) };
    let url = on_the_web.ok().filter(|url| uri::is_remote(url.as_str()));
    is_path
        || url.as_ref().and_then(Url::host).is_some_and(|host| match host {
            Host::Domain(name) => {
                !name.contains('.')
                    || [".localhost", ".local", ".internal", ".test"].iter().any(|end| name.ends_with(end))
            }
            Host::Ipv4(address) => {
                address.is_loopback() || address.is_private() || address.is_link_local() || address.is_unspecified()
            }
            Host::Ipv6(address) => {
                address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local()
            }
        })
}
