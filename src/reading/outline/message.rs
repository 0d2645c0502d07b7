//! The outline of a whole message.

use super::builder::{Builder, Gap, printable};
use super::from_html::{self, name_of_picture, picture};
use super::model::{Container, Outline};
use crate::base::diag::Result;
use crate::message::mime::{Budget, Part, PartSet};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::layout::{self, Attachment, Block, Layout, office};
use crate::reading::plain;

pub(crate) fn outline<'p>(page: &'p Page<'p>, layout: &Layout<'p>, budget: &Budget) -> Result<Outline> {
    let (mut out, mut seen, mut fields) = (Builder::default(), PartSet::default(), Vec::new());
    for (place, block) in layout.blocks.iter().enumerate() {
        match block {
            Block::Header(top) if place == 0 => fields = top.shown_fields(),
            Block::Header(top) => add_rows(&top.shown_fields(), &mut out),
            Block::Invitation(rows) => add_rows(rows, &mut out),
            Block::Notice(notice) => out.flow(&format!("[{notice}]")),
            Block::Html(first) if seen.contains(first.part) => {}
            Block::Html(first) => add_pages(page, first, &mut seen, &mut out, budget)?,
            Block::Text(part) => plain::with_text(*part, |text| out.add_plain(text)),
            Block::Picture(part) => out.flow(&picture("", &name_of_picture(*part))),
            Block::MessageStart { .. } => {
                out.flow("[Attached message]");
                out.enter(Container::Quotation);
            }
            Block::MessageEnd => out.leave(),
            Block::Attachments(parts) => add_attachments(parts, &mut out),
        }
        out.end_paragraph();
    }
    let top = page.message().top();
    if page.message().is_mail() {
        fields.extend(top.headers().message_id.filter(|_| !fields.is_empty()).map(|id| ("Message-ID", id)));
    } else {
        let about = [("Title", page.title()), ("Source", page.source_url()), ("Date", top.header("Date"))];
        let has_date = fields.iter().any(|(name, _)| *name == "Date");
        fields.extend(
            about
                .into_iter()
                .filter(|(name, _)| *name != "Date" || !has_date)
                .filter_map(|(name, value)| Some((name, value?))),
        );
    }
    fields.iter_mut().for_each(|(_, value)| *value = printable(value).replace('\n', " "));
    Ok(Outline { fields, blocks: out.into_blocks() })
}

fn add_pages<'p>(
    page: &'p Page<'p>,
    first: &'p ResolvedDocument<'p>,
    seen: &mut PartSet,
    out: &mut Builder,
    budget: &Budget,
) -> Result<()> {
    let sheets = office::sheets(page, first);
    for resolved in layout::pages_of(page, first).into_iter().filter(|resolved| seen.insert(resolved.part)) {
        if let Some((name, _)) = sheets.iter().find(|(_, sheet)| sheet.part == resolved.part) {
            out.heading = Some(2);
            out.flow(name);
            out.end_paragraph();
            out.heading = None;
        }
        budget.spend_on_parsing(resolved.part, resolved.document.text().len())?;
        let running = office::headers_and_footers(page, resolved, budget)?;
        let above =
            running.iter().flat_map(|running| running.headers.iter().map(|range| (running.resolved, range.clone())));
        let below =
            running.iter().flat_map(|running| running.footers.iter().map(|range| (running.resolved, range.clone())));
        for (resolved, range) in above.chain([(resolved, resolved.document.whole())]).chain(below) {
            from_html::add(page, resolved, range, out, budget)?;
        }
    }
    Ok(())
}

fn add_rows(rows: &[(&str, String)], out: &mut Builder) {
    for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
        out.style.is_strong = true;
        out.flow(&format!("{name}:"));
        out.style.is_strong = false;
        out.flow(&format!(" {value}"));
        out.gap(Gap::Line);
    }
}

fn add_attachments(parts: &[Part<'_>], out: &mut Builder) {
    out.flow("Attachments:");
    for attachment in parts.iter().copied().map(Attachment::new) {
        let item = out.item(None);
        out.enter(item);
        out.flow(&format!("{} ({})", attachment.name, attachment.type_and_size()));
        out.leave();
    }
}
