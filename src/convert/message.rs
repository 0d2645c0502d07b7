//! A whole message as a page: its header, the parts of its body in order, and its attachments.

use super::exporter::Exporter;
use super::markup::{Embedding, Role};
use crate::codec::escape::html;
use crate::diag::Result;
use crate::html::{Escape, panels, text};
use crate::layout::encoded;
use crate::mime::{Part, PartKind};

const FRAME: &str = r#"<iframe style="display:block;width:100%;height:calc(100vh - 16px);border:0;resize:vertical""#;

impl<'p> Exporter<'p> {
    fn body(&self, top: Part<'p>) -> impl Iterator<Item = Part<'p>> + use<'p> {
        let page = self.page;
        page.contents(top).body.iter().map(move |&index| page.message().part_at(index))
    }

    /// Writes a document for the message that `top` heads. Its first HTML part is that document, if it can be.
    pub(super) fn write_message(&mut self, top: Part<'p>, embedding: Embedding) -> Result<()> {
        let first_page = self.body(top).find_map(|part| self.page.html_document(part));
        let is_alone = self.body(top).count() == 1
            && self.page.contents(top).attachments.is_empty()
            && self.tabs.is_empty()
            && !self.shows_header(top);
        // A frameset has no body to put anything into.
        if let Some(main) = first_page.filter(|main| is_alone || !main.document.facts.is_frameset()) {
            let whole = main.document.whole();
            return self.inside(main.part, |this| this.write_page(main, whole, embedding, Role::Main(top)));
        }
        self.sink.write(&format!("<!DOCTYPE html>\n<html><head>{}", panels::charset_and_policy(&self.policy())))?;
        if top.parent().is_none() {
            self.sink.write(&(panels::provenance(self.page) + &panels::title(self.page)))?;
        }
        self.sink.write("</head><body>\n")?;
        self.write_above(top, None, embedding)?;
        self.write_below(top, None, embedding)?;
        self.sink.write("</body></html>\n")
    }

    fn shows_header(&self, top: Part<'_>) -> bool {
        top.parent().is_some() || self.options.shows_header(self.page)
    }

    /// The header block, and the parts of the body before `main`.
    pub(super) fn write_above(&mut self, top: Part<'p>, main: Option<Part<'p>>, embedding: Embedding) -> Result<()> {
        if self.shows_header(top) {
            self.sink.write(&panels::header_block(top))?;
        }
        self.body(top).take_while(|&part| Some(part) != main).try_for_each(|part| self.write_body_part(part, embedding))
    }

    /// The parts of the body after `main`, and the attachments.
    pub(super) fn write_below(&mut self, top: Part<'p>, main: Option<Part<'p>>, embedding: Embedding) -> Result<()> {
        let after = self.body(top).skip_while(|&part| Some(part) != main);
        after.skip(1).try_for_each(|part| self.write_body_part(part, embedding))?;
        let addresses = self.addresses;
        panels::write_attachments(self.page, top, &mut self.sink, |part, sink| {
            match addresses.and_then(|addresses| addresses.attached.get(&part.index())) {
                Some(address) => sink.write(&html(address)),
                None => sink.write_data_url(part, &part.detected_media_type()),
            }
        })?;
        if top.parent().is_none() { self.write_tabs() } else { Ok(()) }
    }

    fn write_body_part(&mut self, part: Part<'p>, embedding: Embedding) -> Result<()> {
        if let Some(top) = part.children().next().filter(|_| part.kind() == PartKind::Message) {
            self.sink.write(panels::ATTACHED_MESSAGE)?;
            self.inside(part, |this| this.write_attached_message(top, embedding))?;
            return self.sink.write("</div>\n");
        }
        match self.page.html_document(part) {
            Some(_) if self.tabs.is_workbook && self.page.root() == Some(part) => Ok(()),
            Some(resolved) if resolved.document.facts.is_frameset() => {
                self.sink.write(FRAME)?;
                self.write_srcdoc(resolved)?;
                self.sink.write("></iframe>\n")
            }
            Some(resolved) => {
                self.inside(part, |this| this.write_page(resolved, resolved.document.whole(), embedding, Role::Inset))
            }
            None if part.is_encoded_message() => {
                let converter = self.options.clone().header_block(true);
                let Some(page) =
                    encoded::show(part, self.sink.budget.left, |page, out| converter.write_html(page, out))
                else {
                    return Ok(());
                };
                self.sink.write(&format!("{}{FRAME} srcdoc=\"", panels::ATTACHED_MESSAGE))?;
                self.escaped(Escape::Attribute, |this| this.sink.write(&page))?;
                self.sink.write("\"></iframe></div>\n")
            }
            None if part.is_text() => text::write_html(part, &mut self.sink),
            None => {
                self.sink.write(panels::PICTURE)?;
                self.write_part_url(part)?;
                self.sink.write(&panels::picture_end(part))
            }
        }
    }

    /// An attached message with HTML gets a frame, so that its styles and its carrier's stay apart.
    fn write_attached_message(&mut self, top: Part<'p>, embedding: Embedding) -> Result<()> {
        if self.body(top).all(|part| self.page.html_document(part).is_none()) {
            self.write_above(top, None, embedding)?;
            return self.write_below(top, None, embedding);
        }
        self.sink.write(&format!("{FRAME} srcdoc=\""))?;
        self.escaped(Escape::Attribute, |this| this.write_message(top, Embedding::Srcdoc))?;
        self.sink.write("\"></iframe>")
    }
}
