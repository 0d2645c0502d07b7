//! The outline of a whole message, and the text of its pages.

use std::ops::Range;

use super::builder::{Builder, Gap, printable};
use super::model::{Kind, Marker, Outline, Target};
use super::pages::{Borrower, PageReader};
use super::plain::Detail;
use super::{from_html, pictures};
use crate::base::diag::Result;
use crate::message::mime::{Budget, Message, Part, PartSet};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::layout::{Attachment, Block, Layout, office};
use crate::reading::plain;
use crate::reading::style::{Cascade, Styles, with_fallback};

/// `wants_article` leaves out the menus of a saved page.
pub(crate) fn outline<'p>(
    page: &'p Page<'p>,
    layout: &Layout<'p>,
    wants_article: bool,
    budget: &Budget,
) -> Result<Outline<'p>> {
    let (mut out, mut fields, mut outer_nests) = (Builder::default(), Vec::new(), Vec::new());
    let (is_mail, top) = (page.message().is_mail(), page.message().top());
    let mut pages = PageReader {
        page,
        cascade: Cascade::default(),
        wants_article: wants_article && !is_mail,
        seen: PartSet::default(),
        borrower: None,
        budget,
    };
    let html_count = layout.blocks.iter().filter_map(Block::page).count();
    for (place, block) in layout.blocks.iter().enumerate() {
        match block {
            Block::Header(top) if place == 0 => fields = top.shown_fields(),
            Block::Header(top) => add_rows(&top.shown_fields(), &mut out),
            Block::Invitation(rows) => add_rows(rows, &mut out),
            Block::Notice(notice) => out.flow(&format!("[{notice}]")),
            Block::Html(first) => {
                let start = out.outline.blocks.len();
                pages.add(first, &mut out)?;
                out.end_block();
                let is_all = html_count == 1 && outer_nests.is_empty() && !pages.wants_article;
                out.outline.of_html = is_all.then_some(start..out.outline.blocks.len());
            }
            Block::Text(part) if out.outline.text.len() + part.raw_body().len() > u32::MAX as usize / 4 => {
                return Err(budget.too_much_work());
            }
            Block::Text(part) => plain::with_text(*part, |text| out.add_plain(text)),
            Block::Picture(part) => pictures::add_part(*part, &mut out),
            Block::MessageStart { .. } => {
                out.flow("[Attached message]");
                outer_nests.push(out.enter(Marker::Quotation));
            }
            Block::MessageEnd => out.move_to(outer_nests.pop().unwrap_or_default()),
            Block::Attachments(parts) => add_attachments(parts, &mut out),
        }
        out.end_block();
        out.look = Default::default();
    }
    let outline = out.finish();
    if is_mail {
        fields.extend(top.headers().message_id.filter(|_| !fields.is_empty()).map(|id| ("Message-ID", id)));
    } else {
        let title = page.title().or_else(|| title_in(page, &outline));
        let about = [("Title", title), ("Source", page.source_url()), ("Date", top.header("Date"))];
        let has_date = fields.iter().any(|(name, _)| *name == "Date");
        fields.extend(
            about
                .into_iter()
                .filter(|(name, _)| *name != "Date" || !has_date)
                .filter_map(|(name, value)| Some((name, value?))),
        );
    }
    fields.iter_mut().for_each(|(_, value)| *value = printable(value).replace('\n', " "));
    Ok(Outline { fields, ..outline })
}

/// OneNote saves no `<title>`.
fn title_in(page: &Page<'_>, outline: &Outline<'_>) -> Option<String> {
    page.root().and_then(|root| page.html_document(root)).filter(|root| office::is_from_onenote(root))?;
    let heading = outline.blocks.iter().find(|block| block.kind == Kind::Heading(1))?;
    Some(outline.line(&outline.spans_of(heading), Detail::Words))
}

/// The title of a page that has it only in its text.
#[cfg(feature = "batch")]
pub(crate) fn title_in_text(page: &Page<'_>) -> Option<String> {
    let root = page.html_document(page.root()?).filter(|root| office::is_from_onenote(root))?;
    title_in(page, &of_pages(page, &[root], None))
}

pub(crate) fn of_pages<'p>(
    page: &'p Page<'p>,
    firsts: &[&'p ResolvedDocument<'p>],
    borrower: Option<Borrower<'_, 'p>>,
) -> Outline<'p> {
    with_fallback(page, |cascade, budget| {
        let (mut out, mut pages) = (
            Builder::default(),
            PageReader { page, cascade, wants_article: false, seen: PartSet::default(), borrower, budget },
        );
        firsts.iter().try_for_each(|first| pages.add(first, &mut out)).map(|()| out.finish())
    })
}

/// The text of blocks of HTML, with the pages that they frame or link to.
pub(crate) fn text_of_pages<'p>(page: &'p Page<'p>, firsts: &[&'p ResolvedDocument<'p>], detail: Detail) -> String {
    of_pages(page, firsts, None).to_text(detail)
}

/// The text in the ranges `kept` of one page.
pub(crate) fn text_of_ranges<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    styles: &Styles<'_>,
    kept: &[Range<usize>],
    budget: &Budget,
) -> Result<String> {
    let mut out = Builder::default();
    from_html::add(page, resolved, styles, kept, &mut out, budget)?;
    Ok(out.finish().to_text(Detail::Body))
}

/// The text of a page that is in no message.
pub(crate) fn text_of_markup(html: &str, detail: Detail) -> Result<String> {
    let input = format!("Content-Type: text/html; charset=utf-8\r\n\r\n{html}");
    let message = Message::parse(input.as_bytes())?;
    let page = message.resolve()?;
    Ok(text_of_pages(&page, &Vec::from_iter(page.html_document(message.top())), detail))
}

fn add_rows(rows: &[(&str, String)], out: &mut Builder<'_>) {
    for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
        out.look.is_strong = true;
        out.flow(&format!("{name}:"));
        out.look.is_strong = false;
        out.flow(&format!(" {value}"));
        out.gap(Gap::Line);
    }
}

fn add_attachments<'p>(parts: &[Part<'p>], out: &mut Builder<'p>) {
    out.flow("Attachments:");
    for &part in parts {
        let (attachment, outer) = (Attachment::new(part), out.enter(Marker::Bullet));
        out.look.link = Some(out.target(Target::File(part)));
        out.flow(&attachment.name);
        out.look.link = None;
        out.flow(&format!(" ({})", attachment.type_and_size()));
        out.move_to(outer);
    }
}
