//! A whole message as a page: its header, the parts of its body in order, and its attachments.

use super::documents::DocumentWriter;
use super::frames::FrameWriter;
use super::options::{Converter, Receiver};
use super::output::{Embedding, Output};
use super::page::{self, Role, Surroundings};
use super::tabs::Tabs;
use super::urls::Urls;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::message::mime::Part;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::layout::{Block, Layout, office, own_blocks};
use crate::write::markup::fit::Fit;
use crate::write::markup::{panels, paper, style, text};

const FRAME: &str = r#"<iframe style="display:block;width:100%;height:calc(100vh - 16px);border:0;resize:vertical""#;

/// Writes the file that a reader opens.
pub(in crate::write) fn write_index<'p>(
    options: &'p Converter,
    page: &'p Page<'p>,
    layout: &Layout<'p>,
    mut out: Output<'p>,
) -> Result<()> {
    let is_in_sections = first_page(&layout.blocks).is_some_and(|(_, main)| needs_sections(options, page, main, &out));
    let tabs = if opens_files(options, &out) || is_in_sections { Tabs::default() } else { Tabs::find(page) };
    let documents = DocumentWriter::new(Urls::new(options, page, tabs));
    MessageWriter { frames: documents.frames() }.write(&mut out, &layout.blocks)?;
    out.sink.flush()
}

/// Whether a hyperlink can lead to a page that is stored on its own.
fn opens_files(options: &Converter, out: &Output<'_>) -> bool {
    out.reaches_files() && options.receiver != Receiver::Mhtml
}

/// In one file no link can load a page into a frame, and neither can a workbook's script.
fn needs_sections<'p>(
    options: &Converter,
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    out: &Output<'_>,
) -> bool {
    let may_be_grid = resolved.document.facts.is_frameset() && !opens_files(options, out) && !options.allow_scripts;
    may_be_grid || office::is_workbook(page, resolved)
}

#[derive(Clone, Copy)]
struct MessageWriter<'a, 'p> {
    frames: FrameWriter<'a, 'p>,
}

impl<'p> MessageWriter<'_, 'p> {
    /// The message's first page is the document, if it can be.
    fn write(self, out: &mut Output<'p>, blocks: &[Block<'p>]) -> Result<()> {
        let urls = self.frames.links.urls;
        let is_alone = blocks.len() == 1 && urls.tabs.is_empty();
        // A frameset has no body to put anything into.
        let main = first_page(blocks).filter(|(_, main)| is_alone || !main.document.facts.is_frameset());
        let Some((place, main)) = main.filter(|(_, main)| !needs_sections(urls.options, urls.page, main, out)) else {
            let policy = panels::charset_and_policy(&urls.options.policy(out.reaches_files()));
            out.write(&format!(
                "<!DOCTYPE html>\n<html><head>{policy}{}</head><body>\n",
                self.head(blocks, None, false)
            ))?;
            self.write_last_blocks(out, blocks)?;
            return out.write("</body></html>\n");
        };
        let (before, after) = (&blocks[..place], &blocks[place + 1..]);
        let has_body = style::needs_body(urls.page, blocks);
        let (start, end) = if has_body { (style::BODY_START, style::BODY_END) } else { ("", "") };
        let fit = Fit::new(urls.page, main);
        // Apart from ours, since they have the sender's selectors.
        let own_rules = Some(fit.rules() + &paper::rules_for(urls.page, main)).filter(|rules| !rules.is_empty());
        let own_rules = own_rules.map(|rules| format!("<style>@layer{{{rules}}}</style>")).unwrap_or_default();
        let below = |out: &mut Output<'p>| out.write(end).and_then(|()| self.write_last_blocks(out, after));
        let surroundings = Surroundings {
            head: &(self.head(blocks, main.document.title(), has_body) + &own_rules),
            fit: Some(&fit),
            is_boxed: has_body,
            above: &|out| self.write_blocks(out, before).and_then(|()| out.write(start)),
            below: if end.is_empty() && after.is_empty() && urls.tabs.is_empty() { None } else { Some(&below) },
        };
        out.inside(main.part, |out| page::write(self.frames, out, main, Embedding::File, Role::Whole(surroundings)))
    }

    /// What goes into `<head>`. The first title counts, and a mail's is its subject.
    fn head(self, blocks: &[Block<'p>], own_title: Option<String>, has_body: bool) -> String {
        let page = self.frames.links.urls.page;

        let title = if page.title() == own_title { String::new() } else { panels::title(page) };
        // A saved page keeps its own colours.
        let is_saved_page = first_page(blocks).is_some() && !page.message().is_mail();
        let colors = if is_saved_page { String::new() } else { style::color_scheme(page, blocks) };
        let unfolded =
            if self.frames.links.urls.options.receiver == Receiver::Mhtml { style::WITHOUT_TABS } else { "" };
        panels::provenance(page) + &title + &style::head(page, blocks, has_body) + &colors + unfolded
    }

    fn write_last_blocks(self, out: &mut Output<'p>, blocks: &[Block<'p>]) -> Result<()> {
        self.write_blocks(out, blocks)?;
        self.frames.links.urls.tabs.write(out, |out, tab| self.frames.write_srcdoc(out, tab))
    }

    fn write_blocks(self, out: &mut Output<'p>, blocks: &[Block<'p>]) -> Result<()> {
        let mut depth = 0;
        for block in blocks {
            match *block {
                Block::Header(top) => out.write(&panels::header_block(top))?,
                Block::Notice(ref text) => out.write(&panels::notice(text))?,
                Block::Invitation(ref rows) => out.write(&panels::invitation(rows))?,
                Block::Html(resolved) if depth > 0 => self.write_section(out, resolved)?,
                Block::Html(resolved) => self.write_further_page(out, resolved)?,
                Block::Text(part) => text::write_html(part, false, &mut text::write_link_as_it_is, &mut out.sink)?,
                Block::Picture(part) => {
                    out.write(panels::PICTURE)?;
                    self.frames.links.write_part_url(out, part)?;
                    out.write(&panels::picture_end(part, false))?;
                }
                Block::MessageStart { .. } => {
                    depth += 1;
                    out.write(panels::ATTACHED_MESSAGE)?;
                }
                Block::MessageEnd => {
                    depth -= 1;
                    out.write("</div>\n")?;
                }
                Block::Attachments(ref parts) => write_attachments(out, parts, self.frames.links.urls.options)?,
            }
        }
        Ok(())
    }

    fn write_further_page(self, out: &mut Output<'p>, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        if needs_sections(self.frames.links.urls.options, self.frames.links.urls.page, resolved, out) {
            return self.write_section(out, resolved);
        }
        if resolved.document.facts.is_frameset() {
            out.write(FRAME)?;
            self.frames.write_srcdoc(out, resolved)?;
            return out.write("></iframe>\n");
        }
        let inset = Role::Inset(resolved.document.whole());
        out.inside(resolved.part, |out| page::write(self.frames, out, resolved, Embedding::File, inset))
    }

    /// A frame would keep the styles of two senders apart too, but cannot grow with its content, on screen or on paper.
    fn write_section(self, out: &mut Output<'p>, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        let Urls { options, page, .. } = self.frames.links.urls;
        let mut renderer = options.renderer(page);
        if let Some(addresses) = out.addresses() {
            renderer = renderer.part_url(|part| addresses.linked.get(&part.key()).cloned().unwrap_or_default());
        }
        renderer.write_section(page, resolved, &mut out.sink)
    }
}

fn write_attachments(out: &mut Output<'_>, parts: &[Part<'_>], options: &Converter) -> Result<()> {
    if options.receiver == Receiver::Mhtml {
        return out.write(&panels::attachment_names(parts));
    }
    let addresses = out.addresses();
    let are_files = addresses.is_some() && options.receiver == Receiver::Browser;
    panels::write_attachments(parts, are_files, &mut out.sink, |part, sink| {
        match addresses.and_then(|addresses| addresses.attached.get(&part.key())) {
            Some(address) => sink.write(&html(address)),
            None => sink.write_data_url(part, &part.detected_media_type()),
        }
    })
}

fn first_page<'p>(blocks: &[Block<'p>]) -> Option<(usize, &'p ResolvedDocument<'p>)> {
    own_blocks(blocks).find_map(|(place, block)| Some((place, block.page()?)))
}
