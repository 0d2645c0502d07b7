//! Puts the sanitized pages, texts and pictures of a message together.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::confinement::Confinement;
use super::dark::{self, ColorScheme};
use super::prepare::{Prepared, prepare};
use super::roots::{BOX_END, body_rules, box_start, doctype_like, root_tag};
use super::stylesheets::Sheet;
use super::tickets::Tickets;
use super::{Renderer, css, seams};
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::message::mime::{Budget, Part};
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::layout::{Block, Hyperlink, Layout, office};
use crate::reading::quotes;
use crate::write::markup::fit::Fit;
use crate::write::markup::frames::{self, Frameset};
use crate::write::markup::{Sink, colors, panels, paper, sheets, style, text};

/// What writing a view has found.
pub(super) struct Noted {
    pub(super) blocked: Vec<String>,
    pub(super) deceptive_links: Vec<Hyperlink>,
}

enum Piece<'p> {
    /// Markup of our own, or sanitized markup, with tickets.
    Markup(String),
    /// A message's attachments, whose `data:` URLs are too large to hold.
    Attachments(&'p [Part<'p>]),
    Text(Part<'p>),
}

struct Assembler<'p> {
    renderer: &'p Renderer<'p>,
    page: &'p Page<'p>,
    tickets: Tickets<'p>,
    pieces: Vec<Piece<'p>>,
    css: String,
    budget: &'p Budget,
    /// The page whose document it is.
    main: Option<Part<'p>>,
    /// With panels, the main page goes into a box like any other, so that it can neither hide nor cover what is ours.
    has_panels: bool,
    /// The doctype and the `<html>` tag.
    before_head: String,
    body_tag: String,
    seen: HashSet<usize>,
}

pub(super) fn write_view<'p>(
    renderer: &'p Renderer<'p>,
    page: &'p Page<'p>,
    layout: &'p Layout<'p>,
    sink: &mut Sink<'_>,
) -> Result<Noted> {
    let mut assembler = Assembler::new(renderer, page, page.root(), sink.budget);
    assembler.has_panels = layout.blocks.iter().any(Block::is_panel);
    layout.blocks.iter().try_for_each(|block| assembler.add_block(block))?;
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; img-src {0}; font-src {0}; media-src {0}",
        assembler.tickets.sources()
    );
    let head = panels::charset_and_policy(&policy)
        + r#"<meta name="referrer" content="no-referrer"><meta http-equiv="x-dns-prefetch-control" content="off">"#
        + &panels::title(page)
        + &panels::provenance(page)
        + &style::head(page, &layout.blocks, false)
        + &renderer
            .color_scheme
            .map_or_else(|| style::color_scheme(page, &layout.blocks), |chosen| style::root_scheme(chosen.in_css()));
    assembler.write(&head, sink)?;
    Ok(Noted { blocked: assembler.tickets.blocked, deceptive_links: assembler.tickets.deceptive_links })
}

pub(super) fn write_section<'p>(
    renderer: &'p Renderer<'p>,
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let mut assembler = Assembler::new(renderer, page, None, sink.budget);
    assembler.add_page_and_its_frames(resolved)?;
    assembler.write("", sink)
}

#[cfg(feature = "filter")]
pub(super) fn write_part<'p>(
    renderer: &'p Renderer<'p>,
    page: &'p Page<'p>,
    part: Part<'p>,
    head: &str,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let mut assembler = Assembler::new(renderer, page, Some(part), sink.budget);
    if let Some(resolved) = page.document(part) {
        assembler.add_page(resolved)?;
    }
    assembler.write(head, sink)
}

impl<'p> Assembler<'p> {
    fn new(renderer: &'p Renderer<'p>, page: &'p Page<'p>, main: Option<Part<'p>>, budget: &'p Budget) -> Self {
        Self {
            renderer,
            page,
            tickets: Tickets::new(renderer, page),
            pieces: Vec::new(),
            css: String::new(),
            budget,
            main: main.filter(|_| renderer.prefix.is_none()),
            has_panels: false,
            before_head: "<!DOCTYPE html>\n<html>".into(),
            body_tag: "<body>".into(),
            seen: HashSet::default(),
        }
    }

    fn add_block(&mut self, block: &'p Block<'p>) -> Result<()> {
        let piece = match block {
            Block::Html(resolved) => return self.add_page_and_its_frames(resolved),
            Block::Header(top) => Piece::Markup(panels::header_block(*top)),
            Block::Notice(text) => Piece::Markup(panels::notice(text)),
            Block::Invitation(rows) => Piece::Markup(panels::invitation(rows)),
            Block::Text(part) => Piece::Text(*part),
            Block::Picture(part) => Piece::Markup(
                [
                    panels::PICTURE,
                    &self.tickets.for_part(*part, ""),
                    &panels::picture_end(*part, self.renderer.is_for_paper),
                ]
                .concat(),
            ),
            Block::MessageStart { .. } => Piece::Markup(panels::ATTACHED_MESSAGE.into()),
            Block::MessageEnd => Piece::Markup("</div>".into()),
            Block::Attachments(parts) => Piece::Attachments(parts),
        };
        self.pieces.push(piece);
        Ok(())
    }

    /// The view has no frames: a framed or linked page follows the page that names it, once.
    fn add_page_and_its_frames(&mut self, first: &'p ResolvedDocument<'p>) -> Result<()> {
        let mut sheets = office::sheets(self.page, first);
        sheets.retain(|(_, sheet)| self.seen.insert(sheet.part.key()));
        if sheets.is_empty() {
            // Its links would take over the host page's fragment.
            let may_switch = !self.renderer.has_host() && !self.renderer.is_for_paper;
            if may_switch && first.document.facts.is_frameset() && self.seen.insert(first.part.key()) {
                return self.add_frameset(first);
            }
            return self.add_unseen(vec![first]);
        }
        // The frameset only holds the sheets.
        self.seen.insert(first.part.key());
        let mut tabs = Vec::new();
        for (name, sheet) in sheets {
            self.pieces.push(Piece::Markup(sheets::sheet_start(&name)));
            let named = self.add_page(sheet)?;
            self.add_unseen(named)?;
            self.pieces.push(Piece::Markup(sheets::SHEET_END.into()));
            tabs.push((name, self.tickets.section_name(sheet.part)));
        }
        // Tabs would take over the host page's fragment.
        self.pieces.extend(
            (!self.renderer.has_host() && !self.renderer.is_for_paper).then(|| Piece::Markup(sheets::tab_bar(&tabs))),
        );
        Ok(())
    }

    fn add_frameset(&mut self, resolved: &'p ResolvedDocument<'p>) -> Result<()> {
        let mut named = Vec::new();
        self.pieces.push(Piece::Markup(frames::STYLE.into()));
        for piece in Frameset::new(self.page, resolved).pieces {
            match piece {
                frames::Piece::Markup(markup) => self.pieces.push(Piece::Markup(markup)),
                frames::Piece::Frame(mut pages) => {
                    pages.retain(|framed| self.seen.insert(framed.part.key()));
                    self.pieces.push(Piece::Markup("<div data-mhtml=frame>".into()));
                    for framed in pages {
                        self.pieces.push(Piece::Markup("<section>".into()));
                        named.extend(self.add_page(framed)?);
                        self.pieces.push(Piece::Markup("</section>".into()));
                    }
                    self.pieces.push(Piece::Markup("</div>".into()));
                }
            }
        }
        // What has no frame follows: the pages of inline frames, and of more frames than a grid takes.
        named.extend(resolved.links().filter_map(|link| self.page.html_document(link.other_part()?)));
        self.add_unseen(named)
    }

    fn add_unseen(&mut self, pages: Vec<&'p ResolvedDocument<'p>>) -> Result<()> {
        let mut pending = VecDeque::from(pages);
        while let Some(resolved) = pending.pop_front() {
            if self.seen.insert(resolved.part.key()) {
                pending.extend(self.add_page(resolved)?);
            }
        }
        Ok(())
    }

    /// Returns the pages that this one frames or links to.
    fn add_page(&mut self, resolved: &'p ResolvedDocument<'p>) -> Result<Vec<&'p ResolvedDocument<'p>>> {
        let fold = self.renderer.folds_quotes.then(|| quotes::foldable_in_html(self.page, resolved)).flatten();
        // Its rules are for a whole window. Paper is measured, and a mail program fits mail by itself.
        let is_for_window = self.renderer.prefix.is_none() && !self.renderer.is_for_paper && !self.renderer.is_for_mail;
        let fit = if is_for_window { Fit::new(self.page, resolved) } else { Fit::default() };
        let mut prepared = prepare(self.page, resolved, fold, &fit, &mut self.tickets, self.budget)?;
        if is_for_window {
            self.css.push_str(&fit.rules());
            prepared.sheets.push(Sheet { css: paper::rules_for(self.page, resolved), ..Sheet::default() });
        }
        let confinement = self.confine(resolved);
        self.add_css(resolved, &prepared, &confinement)?;
        let content = seams::sanitize(prepared.markup.into_pieces(), &confinement, self.budget)?;
        let root = root_tag("html", &prepared.html_attributes, &confinement);
        let body = root_tag("body", &prepared.body_attributes, &confinement);
        if confinement.is_main {
            let doctype = resolved.document.doctype().map_or("", doctype_like);
            self.before_head = format!("{doctype}{}", if confinement.prefix.is_some() { "<html>" } else { &root });
        }
        let (start, end) = match &confinement.prefix {
            Some(prefix) => (
                box_start(prefix, resolved, self.scheme_of_box(resolved)) + &root + &body,
                format!("</div></div>{BOX_END}"),
            ),
            None => {
                self.body_tag = body;
                Default::default()
            }
        };
        self.pieces.extend([start].into_iter().chain(content).chain([end]).map(Piece::Markup));
        Ok(prepared.pages)
    }

    fn confine(&self, resolved: &'p ResolvedDocument<'p>) -> Confinement {
        let (is_main, color_scheme) = (self.main == Some(resolved.part), self.renderer.color_scheme);
        let is_boxed = !is_main || self.has_panels || color_scheme.is_some();
        let may_be_dark = color_scheme.is_some_and(|scheme| scheme != ColorScheme::Light);
        let is_adapted = may_be_dark && colors::scheme(self.page, resolved) == "light";
        let prefix = is_boxed.then(|| self.tickets.section_name(resolved.part));
        Confinement { is_main, color_scheme, is_adapted, ..Confinement::new(self.tickets.secret.clone(), prefix) }
    }

    /// With none, a fragment takes the colours of its host.
    fn scheme_of_box(&self, resolved: &'p ResolvedDocument<'p>) -> Option<&'static str> {
        match (colors::scheme(self.page, resolved), self.renderer.color_scheme) {
            ("dark", _) => Some("dark"),
            (_, Some(chosen)) => Some(chosen.in_css()),
            ("light", None) if self.renderer.has_host() => None,
            (own, None) => Some(own),
        }
    }

    fn add_css(
        &mut self,
        resolved: &ResolvedDocument<'_>,
        prepared: &Prepared<'_>,
        confinement: &Confinement,
    ) -> Result<()> {
        if let Some(prefix) = &confinement.prefix {
            if self.renderer.is_section {
                self.css.push_str(&format!(".{prefix}_view *{{all:revert-layer}}"));
            }
            self.css.push_str(&body_rules(&prepared.body_attributes, confinement));
            if confinement.is_adapted {
                self.css.push_str(&dark::rule_for_pictures(&format!(".{prefix}_view")));
                self.css.push_str(&css::stylesheet(&dark::rules_for_attributes(&resolved.document), &[], confinement));
            }
        }
        for sheet in &prepared.sheets {
            self.budget.check_time()?;
            let scoped = Confinement { scope: sheet.scope, ..confinement.clone() };
            self.css.push_str(&css::stylesheet(&sheet.css, &sheet.within, &scoped));
        }
        Ok(())
    }

    fn write(&mut self, head: &str, sink: &mut Sink<'_>) -> Result<()> {
        self.tickets.check()?;
        let is_document = self.renderer.prefix.is_none();
        if is_document {
            self.tickets.redeem(&self.before_head, "&amp;", sink)?;
            sink.write(&format!("<head>{head}"))?;
        } else {
            sink.write(&match self.renderer.color_scheme {
                _ if self.renderer.is_section => "<div style=\"all:initial;display:block\">".into(),
                Some(chosen) => {
                    format!("<div style=\"color-scheme:{};color:CanvasText;background:Canvas\">", chosen.in_css())
                }
                None => "<div>".to_owned(),
            })?;
        }
        if !self.css.is_empty() {
            self.tickets.redeem(&format!("<style>{}</style>", self.css), "&", sink)?;
        }
        if is_document {
            self.tickets.redeem(&format!("</head>\n{}", self.body_tag), "&amp;", sink)?;
        }
        for piece in &self.pieces {
            match piece {
                Piece::Markup(markup) => self.tickets.redeem(markup, "&amp;", sink)?,
                Piece::Text(part) => {
                    let mut write_link = |link: Hyperlink, sink: &mut Sink<'_>| {
                        let label = link.text.clone();
                        let markup = self
                            .tickets
                            .for_hyperlink(link)
                            .map_or_else(|| html(&label).into(), |url| text::anchor(&url, &label));
                        self.tickets.redeem(&markup, "&amp;", sink)
                    };
                    text::write_html(*part, self.renderer.folds_quotes, &mut write_link, sink)?;
                }
                Piece::Attachments(parts) => {
                    panels::write_attachments(parts, self.renderer.is_in_folder, sink, |part, sink| {
                        let ticket = self.tickets.for_download(part);
                        self.tickets.redeem(&ticket, "&amp;", sink)
                    })?
                }
            }
        }
        self.tickets.check()?;
        sink.write(if is_document { "</body></html>\n" } else { "</div>" })?;
        sink.flush()
    }
}
