//! A whole message as a page: its header, the parts of its body in order, and its attachments.

use super::exporter::Exporter;
use super::page::{Embedding, Role};
use crate::codec::escape::html;
use crate::diag::Result;
use crate::html::{Escape, panels, text};
use crate::layout::{Block, own_blocks};
use crate::resolve::ResolvedDocument;

const FRAME: &str = r#"<iframe style="display:block;width:100%;height:calc(100vh - 16px);border:0;resize:vertical""#;

impl<'p> Exporter<'p> {
    /// Writes a document for one message's blocks. Its first page is that document, if it can be.
    pub(super) fn write_message(
        &mut self,
        blocks: &'p [Block<'p>],
        is_outermost: bool,
        embedding: Embedding,
    ) -> Result<()> {
        let is_alone = blocks.len() == 1 && self.tabs.is_empty();
        // A frameset has no body to put anything into.
        if let Some((place, main)) =
            first_page(blocks).filter(|(_, main)| is_alone || !main.document.facts.is_frameset())
        {
            let role = Role::Main { above: &blocks[..place], below: &blocks[place + 1..], is_outermost };
            return self.inside(main.part, |this| this.write_page(main, main.document.whole(), embedding, role));
        }
        self.sink.write(&format!("<!DOCTYPE html>\n<html><head>{}", panels::charset_and_policy(&self.policy())))?;
        if is_outermost {
            self.sink.write(&(panels::provenance(self.page) + &panels::title(self.page)))?;
        }
        self.sink.write("</head><body>\n")?;
        self.write_below(blocks, is_outermost, embedding)?;
        self.sink.write("</body></html>\n")
    }

    pub(super) fn write_below(
        &mut self,
        blocks: &'p [Block<'p>],
        is_outermost: bool,
        embedding: Embedding,
    ) -> Result<()> {
        self.write_blocks(blocks, embedding)?;
        if is_outermost { self.write_tabs() } else { Ok(()) }
    }

    pub(super) fn write_blocks(&mut self, blocks: &'p [Block<'p>], embedding: Embedding) -> Result<()> {
        for (place, block) in own_blocks(blocks) {
            match *block {
                Block::Header(top) => self.sink.write(&panels::header_block(top))?,
                Block::Html(resolved) => self.write_further_page(resolved, embedding)?,
                Block::Text(part) => text::write_html(part, &mut self.sink)?,
                Block::Picture(part) => {
                    self.sink.write(panels::PICTURE)?;
                    self.write_part_url(part)?;
                    self.sink.write(&panels::picture_end(part))?;
                }
                Block::MessageStart { part, len } => {
                    self.sink.write(panels::ATTACHED_MESSAGE)?;
                    self.inside(part, |this| this.write_attached_message(&blocks[place + 1..][..len], embedding))?;
                    self.sink.write("</div>\n")?;
                }
                Block::MessageEnd => {}
                Block::Attachments(ref parts) => {
                    let addresses = self.addresses;
                    panels::write_attachments(parts, &mut self.sink, |part, sink| {
                        match addresses.and_then(|addresses| addresses.attached.get(&part.key())) {
                            Some(address) => sink.write(&html(address)),
                            None => sink.write_data_url(part, &part.detected_media_type()),
                        }
                    })?;
                }
            }
        }
        Ok(())
    }

    fn write_further_page(&mut self, resolved: &'p ResolvedDocument<'p>, embedding: Embedding) -> Result<()> {
        if self.tabs.is_workbook && self.page.root() == Some(resolved.part) {
            return Ok(());
        }
        if resolved.document.facts.is_frameset() {
            self.sink.write(FRAME)?;
            self.write_srcdoc(resolved)?;
            return self.sink.write("></iframe>\n");
        }
        self.inside(resolved.part, |this| this.write_page(resolved, resolved.document.whole(), embedding, Role::Inset))
    }

    /// An attached message with HTML gets a frame, so that its styles and its carrier's stay apart.
    fn write_attached_message(&mut self, blocks: &'p [Block<'p>], embedding: Embedding) -> Result<()> {
        if first_page(blocks).is_none() {
            return self.write_blocks(blocks, embedding);
        }
        self.sink.write(&format!("{FRAME} srcdoc=\""))?;
        self.escaped(Escape::Attribute, |this| this.write_message(blocks, false, Embedding::Srcdoc))?;
        self.sink.write("\"></iframe>")
    }
}

fn first_page<'p>(blocks: &[Block<'p>]) -> Option<(usize, &'p ResolvedDocument<'p>)> {
    own_blocks(blocks).find_map(|(place, block)| match block {
        Block::Html(resolved) => Some((place, *resolved)),
        _ => None,
    })
}
