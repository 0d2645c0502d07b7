//! Findings about links.

use super::finding::{Finding, LineCounter, Position, describe};
use crate::base::diag::{FindingCode, Result, Severity, quoted};
use crate::base::uri::{self, loose};
use crate::message::mime::{Budget, Part};
use crate::page::resolve::{Link, LinkStatus, MatchLevel, MatchRule, Page, label_url};
use crate::page::scan::{LinkKind, UrlSyntax};

pub(super) fn check(page: &Page<'_>, budget: &Budget, findings: &mut Vec<Finding>) -> Result<()> {
    let has_failed = page.links().any(|link| matches!(link.status(), LinkStatus::Missing | LinkStatus::Remote));
    let loosely = has_failed.then(|| page.message().resolve_within(MatchLevel::Loose, budget)).transpose()?;
    let is_mail = page.message().is_mail();
    for resolved in page.documents() {
        let mut lines = LineCounter::new(resolved.document.text());
        let loosely = loosely.as_ref().and_then(|loosely| loosely.document(resolved.part));
        let loosely = loosely.filter(|loosely| loosely.document.sites.len() == resolved.document.sites.len());
        let mut seen = foldhash::HashSet::default();
        for link in resolved.links() {
            // Each is judged and reported once, however often it stands in the document.
            let site = link.site();
            if !seen.insert((uri::split_fragment(link.text()).0, site.kind, site.syntax, site.is_hidden)) {
                continue;
            }
            let meant = loosely.and_then(|loosely| loosely.link(link.site_index()).target());
            // Judging a link reads the labels of the parts at its two ends, which may be long.
            let ends = [Some(resolved.part), link.target().or(meant)];
            budget.spend_work(ends.iter().flatten().map(Part::label_len).sum())?;
            let verdict = match link.target() {
                Some(target) => judge_match(link, target, is_mail),
                None => judge_failure(link, meant, is_mail),
            };
            if let Some((code, severity, problem)) = verdict {
                let line_and_column = Some(lines.advance_to(link.site().range.start));
                findings.push(Finding {
                    code,
                    severity,
                    part: resolved.part.id(),
                    position: Position { offset: link.span().start, line_and_column },
                    problem: format!("{} {} {problem}", link.kind(), quoted(link.text())),
                    suggestion: meant.filter(|_| link.target().is_none()).map(|part| part.id()),
                });
            }
        }
    }
    Ok(())
}

fn warn_if(matters: bool) -> Severity {
    if matters { Severity::Warning } else { Severity::Note }
}

fn judge_match(link: Link<'_>, target: Part<'_>, is_mail: bool) -> Option<(FindingCode, Severity, String)> {
    let rule = link.rule()?;
    if rule.level() > MatchLevel::Strict {
        let is_chromium = |part: Part<'_>| {
            let ids = [part.content_id(), part.content_location()];
            ids.into_iter().flatten().any(|id| id.ends_with("@mhtml.blink"))
        };
        let is_habit = match rule {
            MatchRule::CidLocation => is_chromium(target),
            MatchRule::OtherBase => is_chromium(link.source()),
            MatchRule::LabelFragment | MatchRule::ImportBesidePage => !is_mail,
            _ => false,
        };
        let problem = format!("reaches part {} only by the rule {rule}", target.id());
        return Some((FindingCode::TolerantMatch, warn_if(!is_habit), problem));
    }
    // Canonical URLs hide this, but a reader that compares the text, as the RFC has it, loses the part.
    let escapes =
        |text: &[u8]| memchr::memchr_iter(b'%', text.rsplit(|&byte| byte == b'/').next().unwrap_or_default()).count();
    let text = uri::split_fragment(link.text()).0;
    let is_one_sided = rule == MatchRule::SameUrl && escapes(text.as_bytes()) != escapes(&target.location_octets()?);
    let problem = || format!("is escaped differently from the label of part {}, {}", target.id(), describe(target));
    // Browsers label a part with the URL that they asked for, whatever the page says.
    is_one_sided.then(|| (FindingCode::OneSidedEscape, warn_if(is_mail), problem()))
}

fn judge_failure(link: Link<'_>, meant: Option<Part<'_>>, is_mail: bool) -> Option<(FindingCode, Severity, String)> {
    let status = link.status();
    if !matches!(status, LinkStatus::Missing | LinkStatus::Remote) {
        return None;
    }
    if let Some(meant) = meant {
        let (url, label) = (link.url(), label_url(meant, &meant.label_base()).unwrap_or_default());
        let is_escape = loose::undo_escapes(&url) == loose::undo_escapes(&label) && !url.eq_ignore_ascii_case(&label);
        let problem = format!("reaches no part; did you mean part {}, {}?", meant.id(), describe(meant));
        return Some((
            if is_escape { FindingCode::OneSidedEscape } else { FindingCode::MissingPart },
            Severity::Warning,
            problem,
        ));
    }
    // Browsers save only what the page used, so a rule, candidate or fallback without its part is usual.
    let site = link.site();
    let is_needed = !site.is_hidden
        && site.syntax == UrlSyntax::Attribute
        && matches!(link.kind(), LinkKind::Image | LinkKind::Stylesheet | LinkKind::Frame | LinkKind::Hyperlink)
        && !has_matched_source(link);
    Some(match status {
        LinkStatus::Remote => (
            FindingCode::RemoteResource,
            warn_if(is_needed && !is_mail),
            "reaches no part, and is on the network only".into(),
        ),
        _ => {
            let is_cid = uri::has_scheme(uri::trim(link.text()), &["cid:"]);
            (FindingCode::MissingPart, warn_if(is_needed || is_mail || is_cid), "reaches no part".into())
        }
    })
}

/// Whether an `<img>` is the fallback for candidates just before or after it, of which one was saved.
fn has_matched_source(link: Link<'_>) -> bool {
    let (resolved, site) = (link.resolved(), link.site_index());
    let is_candidate = |other: &Link<'_>| other.site().syntax == UrlSyntax::Candidate;
    let before = (0..site).rev().map(|other| resolved.link(other)).take_while(is_candidate);
    let after = (site + 1..resolved.document.sites.len()).map(|other| resolved.link(other)).take_while(is_candidate);
    before.chain(after).any(|other| other.target().is_some())
}
