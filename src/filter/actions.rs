//! The changes that a policy can make to a message's body.

use super::Action;
use super::config::Actions;
use crate::codec::replace;
use crate::diag::Result;
use crate::html::repeats::PLACEHOLDER;
use crate::layout::{Layout, Panels};
use crate::mime::write::Edits;
use crate::mime::{Budget, Message, Part};
use crate::repair::Repairer;
use crate::resolve::{LinkStatus, Page, ResolvedDocument};
use crate::safe_view::Renderer;
use crate::scan::LinkKind;
use crate::{rewrite, uri};

#[derive(Default)]
pub(super) struct Work {
    pub(super) changed: Option<Vec<u8>>,
    /// The actions that changed something.
    pub(super) done: Vec<Action>,
    /// An action was left undone for the sake of a signature.
    pub(super) is_withheld: bool,
}

type Step = for<'p> fn(&'p Page<'p>, &Actions, &Budget) -> Result<Edits<'p>>;

pub(super) fn run(actions: &Actions, message: &Message<'_>, budget: &Budget) -> Result<Work> {
    let mut work = Work::default();
    // Mail is never UTF-16 or CR-only in transit, and the next reader would not take it as we do.
    if message.is_transcribed() {
        return Ok(work);
    }
    if !actions.repair.is_empty() {
        let repairer =
            Repairer::new().fixes(actions.repair.iter().map(|fix| fix.0)).break_signatures(actions.break_signatures);
        let repaired = repairer.repair_within(message, budget)?;
        work.is_withheld = repaired.is_withheld;
        if !repaired.changes.is_empty() {
            work.done.push(Action::Repair);
            work.changed = Some(repaired.bytes);
        }
    }
    let steps: [(Action, bool, Step); 2] =
        [(Action::BlockRemote, actions.block_remote, block_remote), (Action::Sanitize, actions.sanitize, sanitize)];
    for (name, _, action) in steps.into_iter().filter(|step| step.1) {
        let current = Message::parse_with(work.changed.as_deref().unwrap_or(message.input()), *message.limits())?;
        let page = current.resolve_within(crate::MatchLevel::default(), budget)?;
        let edits = action(&page, actions, budget)?;
        if !edits.is_empty() && !actions.break_signatures && edits.breaks_signature() {
            work.is_withheld = true;
        } else if !edits.is_empty() {
            work.changed = Some(edits.apply());
            work.done.push(name);
        }
    }
    Ok(work)
}

/// The documents but for those that carry encrypted text, which any change could spoil.
fn open_documents<'p>(page: &'p Page<'p>) -> impl Iterator<Item = &'p ResolvedDocument<'p>> {
    let is_encrypted = |resolved: &ResolvedDocument<'_>| {
        let text = resolved.document.text();
        let is_armour = text.contains("-----BEGIN PGP MESSAGE-----")
            && resolved.document.sites.is_empty()
            && !has_active_markup(text);
        is_armour || resolved.part.ancestors().any(|outer| outer.media_type() == "multipart/encrypted")
    };
    page.own_documents().iter().filter(move |resolved| !is_encrypted(resolved))
}

/// Whether there is more than the few bare elements that mailers wrap armour in. A sender must not get past the
/// sanitizer by quoting the armour's first line.
fn has_active_markup(html: &str) -> bool {
    html.split('<').skip(1).any(|tag| {
        let name = tag.trim_start_matches('/').split('>').next().unwrap_or_default().trim_end_matches(['/', ' ']);
        !["html", "head", "body", "div", "p", "pre", "br", "span"].iter().any(|bare| name.eq_ignore_ascii_case(bare))
    })
}

fn block_remote<'p>(page: &'p Page<'p>, _: &Actions, _: &Budget) -> Result<Edits<'p>> {
    let mut edits = Edits::new(page.message());
    for resolved in
        open_documents(page).filter(|resolved| resolved.links().any(|link| link.status() == LinkStatus::Remote))
    {
        let splices = rewrite::url_splices(&resolved.document, |site| {
            let link = Some(resolved.link(site)).filter(|link| link.status() == LinkStatus::Remote)?;
            Some(if link.kind() == LinkKind::Image { PLACEHOLDER } else { "about:blank" }.to_owned())
        });
        edits.splice_body(resolved.part, resolved.document.source(), splices);
    }
    Ok(edits)
}

fn sanitize<'p>(page: &'p Page<'p>, actions: &Actions, budget: &Budget) -> Result<Edits<'p>> {
    // The view asks only for parts that a link reached, so one of these labels exists.
    let label = |part: Part<'_>| {
        let by_id = part.field(crate::mime::ContentField::Id).map(|id| uri::cid_url(&uri::label::bare_id(id)));
        let by_name = || part.file_name().map(|name| uri::cid_url(name.as_bytes()));
        let by_location = || {
            let url = crate::resolve::label_url(part, &part.label_base())?;
            Some(url.strip_prefix("thismessage:/").unwrap_or(&url).to_owned())
        };
        by_id.or_else(by_location).or_else(by_name).unwrap_or_default()
    };
    let renderer = Renderer::new().part_url(label).remote_url(|url| (!actions.block_remote).then(|| url.to_owned()));
    // An attached file, such as a form with ciphertext, is not shown by the client and would be ruined.
    let attachments: foldhash::HashSet<_> = Layout::new(page, Panels::default())
        .attachments
        .into_iter()
        .filter(Part::has_attachment_disposition)
        .map(|part| part.key())
        .collect();
    let mut edits = Edits::new(page.message());
    for resolved in open_documents(page)
        .filter(|resolved| resolved.document.syntax.is_page() && !attachments.contains(&resolved.part.key()))
    {
        let html = renderer.sanitize_part(page, resolved.part, budget)?;
        let line_end = if page.message().line_end() == "\n" { "\n" } else { "\r\n" };
        edits.set_content_type(resolved.part, Some("text/html"), &[("charset", Some("utf-8"))]);
        edits.set_body(resolved.part, &replace(&html, b"\n", line_end.as_bytes()));
    }
    Ok(edits)
}
