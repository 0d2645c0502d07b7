//! Reduces a page to allowed elements of bounded depth, with tickets for its URLs and its CSS set aside.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashSet;

use super::allowed;
use super::nesting::Nesting;
use super::tickets::Tickets;
use crate::codec::escape::html;
use crate::diag::{Error, Limit, Result};
use crate::mime::media;
use crate::resolve::{Link, Linked, Page, Rule};
use crate::scan::tokens::{Attribute, Tag, Token, Tokenizer};
use crate::scan::{LinkKind, Syntax, srcset};
use crate::show::office::{self, Vml, VmlPicture};
use crate::show::repeats;
use crate::uri;

/// More attributes on one element than the allowed ones that make sense together.
const MOST_ATTRIBUTES: usize = 48;

/// Nothing in here is safe yet.
#[derive(Default)]
pub(super) struct Prepared<'p> {
    pub(super) html: String,
    /// Each stylesheet with the media queries that it stands under.
    pub(super) sheets: Vec<(String, Vec<String>)>,
    /// The attributes of `<html>` and `<body>`.
    pub(super) root_attributes: [Vec<(&'static str, String)>; 2],
    pub(super) doctype: Option<&'p str>,
    /// The pages that it frames or links to.
    pub(super) pages: Vec<&'p Linked<'p>>,
}

struct Preparer<'a, 'p> {
    page: &'p Page<'p>,
    tickets: &'a mut Tickets<'p>,
    out: Prepared<'p>,
    nesting: Nesting,
    shared: BTreeSet<usize>,
    seen_sheets: HashSet<usize>,
    /// Bytes of CSS that may still be copied; a sheet is copied once for each page that uses it.
    css_left: &'a mut u64,
}

pub(super) fn prepare<'p>(
    page: &'p Page<'p>,
    linked: &'p Linked<'p>,
    tickets: &mut Tickets<'p>,
    css_left: &mut u64,
) -> Result<Prepared<'p>> {
    let shared = if tickets.uses_data_urls() { repeats::find(page, linked) } else { BTreeSet::new() };
    let (out, nesting, seen_sheets) = Default::default();
    let mut preparer = Preparer { page, tickets, out, nesting, shared, seen_sheets, css_left };
    for index in preparer.shared.clone() {
        let ticket = preparer.tickets.for_part(page.message().part_at(index), "");
        preparer.out.sheets.push((format!("img[data-mhtml-picture=\"{index}\"]{{content:url({ticket})}}"), Vec::new()));
    }
    let margins = office::margins(page, linked);
    let whole = [0..linked.document.text().len()];
    let above = margins.iter().map(|margins| (margins.linked, &margins.headers[..]));
    let below = margins.iter().map(|margins| (margins.linked, &margins.footers[..]));
    for (linked, ranges) in above.chain([(linked, &whole[..])]).chain(below) {
        ranges.iter().try_for_each(|range| preparer.markup(linked, range.clone()))?;
    }
    Ok(preparer.out)
}

impl<'p> Preparer<'_, 'p> {
    fn markup(&mut self, linked: &'p Linked<'p>, range: Range<usize>) -> Result<()> {
        let text = linked.document.text();
        let mut tokens = Tokenizer::new(text, range, linked.document.syntax.is_xml());
        let mut vml = Vml::new(linked);
        let (mut inert_templates, mut last_start, mut media) = (0_usize, "".into(), None);
        while let Some((token, span)) = tokens.next() {
            match token {
                Token::Start(tag) if tag.name == "template" => {
                    let is_shadow = tokens.attribute("shadowmode").or(tokens.attribute("shadowrootmode")).is_some();
                    inert_templates += usize::from(inert_templates > 0 || !is_shadow);
                }
                Token::End(name) if name == "template" => inert_templates = inert_templates.saturating_sub(1),
                _ if inert_templates > 0 => {}
                Token::Start(tag) => {
                    media = (tag.name == "style").then(|| tokens.attribute("media")).flatten();
                    vml.at_tag(&tag.name, &tokens, &span).into_iter().for_each(|picture| self.vml_picture(picture));
                    self.start_tag(linked, &tag, &tokens, &span)?;
                    last_start = if tag.is_self_closed { "".into() } else { tag.name };
                }
                Token::End(name) => {
                    last_start = "".into();
                    if let Some(name) = element_for(&name) {
                        self.nesting.end(name, &mut self.out.html);
                    }
                }
                Token::Text | Token::RawText if last_start == "style" => {
                    self.stylesheet(linked, span, media.iter().map(|media| media.to_string()).collect())?;
                }
                Token::Text if last_start == "script" => {}
                // Once a tag after it is dropped, a lone `<` could join the next text into a tag.
                Token::Text => match text[span.clone()].strip_prefix('<') {
                    Some(rest) => self.out.html.extend(["&lt;", rest]),
                    None => self.out.html.push_str(&text[span]),
                },
                Token::RawText if matches!(&*last_start, "xmp" | "plaintext" | "textarea") => {
                    self.out.html.extend(["<pre>", &html(&text[span]), "</pre>"]);
                }
                Token::Comment(inner) => {
                    vml.in_comment(inner, span.end).into_iter().for_each(|picture| self.vml_picture(picture))
                }
                Token::Doctype => _ = self.out.doctype.get_or_insert(&text[span]),
                Token::RawText | Token::Unfinished => {}
            }
        }
        Ok(())
    }

    fn vml_picture(&mut self, picture: VmlPicture<'p>) {
        let _ = write!(self.out.html, "<img src={}{}>", self.tickets.for_part(picture.part, ""), picture.attributes);
    }

    fn start_tag(
        &mut self,
        linked: &'p Linked<'p>,
        tag: &Tag<'_>,
        tokens: &Tokenizer<'_>,
        span: &Range<usize>,
    ) -> Result<()> {
        if let Some(root) = ["html", "body"].iter().position(|name| *name == tag.name) {
            for attribute in tokens.attributes().iter().take(MOST_ATTRIBUTES) {
                let Some((name, value)) = self.attribute(linked, attribute) else { continue };
                if self.out.root_attributes[root].iter().all(|(known, _)| *known != name) {
                    self.out.root_attributes[root].push((name, htmlize::unescape_attribute(value).into_owned()));
                }
            }
            return Ok(());
        }
        let Some(name) = element_for(&tag.name) else { return self.dropped_tag(linked, tokens, span) };
        self.nesting.start(name, tag.is_self_closed, &mut self.out.html);
        let most = self.page.message().limits().element_depth;
        if self.nesting.depth() > most {
            return Err(Error::limit(Limit::ElementDepth, most, linked.part.id()));
        }
        self.out.html.extend(["<", name]);
        let mut kept = 0;
        for attribute in tokens.attributes() {
            if kept < MOST_ATTRIBUTES && self.write_attribute(linked, name, attribute) {
                kept += 1;
            }
        }
        self.out.html.push('>');
        if tag.is_self_closed && !crate::scan::tokens::is_void(name) {
            self.out.html.extend(["</", name, ">"]);
        }
        Ok(())
    }

    /// An element that goes may still name a stylesheet, a page or a picture.
    fn dropped_tag(&mut self, linked: &'p Linked<'p>, tokens: &Tokenizer<'_>, span: &Range<usize>) -> Result<()> {
        for link in linked.links_in(span).filter(|link| link.kind().is_resource()) {
            let Some(target) = link.other_part().filter(|_| link.site().html_depth == 1) else {
                self.tickets.note_if_remote(link);
                continue;
            };
            let document = self.page.document(target);
            match link.kind() {
                LinkKind::Stylesheet if !tokens.has_word("rel", "alternate") => {
                    self.linked_sheet(link, tokens.attribute("media").iter().map(|media| media.to_string()).collect())?;
                }
                LinkKind::Frame | LinkKind::Object if media::is_web_picture(&target.detected_media_type()) => {
                    let _ = write!(self.out.html, "<img src={}>", self.tickets.for_part(target, link.fragment()));
                }
                LinkKind::Frame | LinkKind::Object => {
                    self.out.pages.extend(document.filter(|page| page.document.syntax.is_page()))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn write_attribute(&mut self, linked: &'p Linked<'p>, element: &str, attribute: &Attribute<'_>) -> bool {
        let link = linked.links_in(&attribute.value).next().filter(|_| matches!(&*attribute.name, "src" | "href"));
        let picture = link.filter(|_| element == "img").and_then(|link| repeats::shared_picture(link, &self.shared));
        if let Some(picture) = picture {
            let placeholder = self.tickets.for_url(repeats::PLACEHOLDER);
            let _ = write!(self.out.html, " src={placeholder} data-mhtml-picture={}", picture.index());
            return true;
        }
        let Some((name, value)) = self.attribute(linked, attribute).filter(|(name, _)| *name != "target") else {
            return false;
        };
        let is_to_page = link
            .and_then(|link| self.page.document(link.target()?))
            .is_some_and(|linked| linked.document.syntax.is_page());
        if name == "href" && !is_to_page && !value.starts_with('#') && matches!(element, "a" | "area") {
            self.out.html.push_str(if self.tickets.secret.is_ticket(&value) { " download" } else { " target=_blank" });
        }
        self.out.html.extend([" ", name, "=\""]);
        self.out.html.push_str(&if value.contains('"') { value.replace('"', "&quot;").into() } else { value });
        self.out.html.push('"');
        true
    }

    /// An allowed attribute with its links replaced, still with its character references.
    fn attribute(
        &mut self,
        linked: &'p Linked<'p>,
        attribute: &Attribute<'_>,
    ) -> Option<(&'static str, std::borrow::Cow<'p, str>)> {
        let name = allowed::attribute(&attribute.name)?;
        let raw = &linked.document.text()[attribute.value.clone()];
        let mut links = linked.links_in(&attribute.value);
        let value = match (name, links.clone().next()) {
            ("href" | "src" | "srcset" | "poster" | "background", None) => return None,
            (_, None) => return Some((name, raw.into())),
            ("srcset", _) => {
                let value = htmlize::unescape_attribute(raw);
                let candidates = srcset::candidates(&value).zip(&mut links);
                let kept = candidates
                    .filter_map(|(one, link)| Some(format!("{} {}", self.tickets.for_resource(link)?, one.descriptor)));
                Some(html(&kept.collect::<Vec<_>>().join(", ")).into_owned()).filter(|kept| !kept.is_empty())?
            }
            (_, Some(link)) if link.site().is_css() => self.css_with_tickets(linked, attribute.value.clone()),
            (_, Some(link)) if link.kind().is_resource() && link.rule() != Some(Rule::SameDocument) => {
                self.tickets.for_resource(link)?
            }
            (_, Some(link)) => html(&self.hyperlink(link)?).into_owned(),
        };
        Some((name, value.into()))
    }

    fn hyperlink(&mut self, link: Link<'p>) -> Option<String> {
        let Some(target) = link.target() else { return link.absolute_url().map(Into::into) };
        if target == link.source() {
            return Some(format!("#{}", link.fragment().trim_start_matches('#')));
        }
        let url = link.absolute_url().filter(|url| uri::is_remote(url));
        match self.page.document(target) {
            Some(page) if page.document.syntax.is_page() => {
                self.out.pages.push(page);
                Some(self.tickets.for_section(target))
            }
            // Opened on its own, SVG can run scripts.
            Some(_) => url.map(Into::into),
            None => Some(url.map_or_else(|| self.tickets.for_download(target), Into::into)),
        }
    }

    /// The CSS in `range` with a ticket for each URL that may load. The filter drops the other URLs.
    fn css_with_tickets(&mut self, linked: &'p Linked<'p>, range: Range<usize>) -> String {
        let (text, mut css, mut copied) = (linked.document.text(), String::new(), range.start);
        for link in linked.links_in(&range) {
            if let Some(ticket) = self.tickets.for_resource(link) {
                css.extend([&text[copied..link.site().range.start], &ticket]);
                copied = link.site().range.end;
            }
        }
        css + &text[copied..range.end]
    }

    fn linked_sheet(&mut self, link: Link<'p>, media: Vec<String>) -> Result<()> {
        let sheet = link
            .other_part()
            .and_then(|part| self.page.document(part))
            .filter(|sheet| sheet.document.syntax == Syntax::Css);
        let Some(sheet) = sheet.filter(|sheet| self.seen_sheets.insert(sheet.part.index())) else { return Ok(()) };
        let (message, len) = (self.page.message(), sheet.document.text().len());
        if media.len() > message.limits().document_nesting() {
            return Err(Error::limit(Limit::Nesting, message.limits().document_nesting(), sheet.part.id()));
        }
        *self.css_left = self.css_left.checked_sub(len as u64).ok_or_else(|| message.output_limit_error())?;
        self.stylesheet(sheet, 0..len, media)
    }

    /// Sets a stylesheet aside, after those that it imports.
    fn stylesheet(&mut self, linked: &'p Linked<'p>, range: Range<usize>, media: Vec<String>) -> Result<()> {
        for import in linked.links_in(&range).filter(|link| link.kind() == LinkKind::Stylesheet) {
            let after = linked.document.text()[import.site().range.end..range.end].chars().take(200);
            let condition: String = after.take_while(|&character| character != ';').collect();
            let condition = condition.trim_start_matches(['"', '\'', ')', ' ']).trim();
            let is_media = !condition.starts_with("layer") && !condition.starts_with("supports");
            self.linked_sheet(
                import,
                [&media[..], &[if is_media { condition.to_owned() } else { String::new() }]].concat(),
            )?;
        }
        let css = self.css_with_tickets(linked, range);
        self.out.sheets.push((css, media));
        Ok(())
    }
}

/// The element that stands for `name` in the view. Controls go, but keep their look and their text.
fn element_for(name: &str) -> Option<&'static str> {
    match name {
        "form" | "fieldset" | "marquee" => Some("div"),
        "button" | "legend" => Some("span"),
        _ => allowed::element(name),
    }
}
