//! Reduces a page to allowed elements of bounded depth, with tickets for its URLs and its CSS set aside.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::allowed;
use super::bounded::BoundedMarkup;
use super::composed::{self, Setting, Step};
use super::confinement::Scope;
use super::controls::{self, Open};
use super::stylesheets::{Enclosure, Sheet, Stylesheets};
use super::tickets::Tickets;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::base::uri;
use crate::message::mime::{Budget, media};
use crate::page::resolve::{Link, MatchRule, Page, ResolvedDocument};
use crate::page::scan::tokens::{Attribute, Tag, Token, Tokenizer, without_cdata};
use crate::page::scan::{LinkKind, UrlSyntax, srcset};
use crate::reading::layout::office::{self, Vml, VmlPicture};
use crate::reading::layout::{Destination, Hyperlink, host_of};
use crate::reading::quotes::Cut;
use crate::write::markup::fit::Fit;
use crate::write::markup::{panels, repeats};

/// More attributes on one element than the allowed ones that make sense together.
const MOST_ATTRIBUTES: usize = 48;

/// Names and values, with character references undone.
pub(super) type Attributes = Vec<(&'static str, String)>;

/// Nothing in here is safe yet.
pub(super) struct Prepared<'p> {
    pub(super) markup: BoundedMarkup<'p>,
    pub(super) sheets: Vec<Sheet>,
    pub(super) html_attributes: Attributes,
    pub(super) body_attributes: Attributes,
    /// The pages that it frames or links to.
    pub(super) pages: Vec<&'p ResolvedDocument<'p>>,
}

struct Preparer<'a, 'p> {
    page: &'p Page<'p>,
    css: Stylesheets<'a, 'p>,
    setting: Setting,
    /// With the page that it is for.
    fit: (&'a Fit, &'p ResolvedDocument<'p>),
    out: Prepared<'p>,
}

pub(super) fn prepare<'p>(
    page: &'p Page<'p>,
    resolved: &'p ResolvedDocument<'p>,
    fold: Option<[Cut; 2]>,
    fit: &Fit,
    tickets: &mut Tickets<'p>,
    budget: &'p Budget,
) -> Result<Prepared<'p>> {
    let css = Stylesheets::new(page, resolved, tickets, budget);
    let markup = BoundedMarkup::new(page.message().limits().element_depth, budget);
    let (sheets, html_attributes, body_attributes, pages) = Default::default();
    let mut preparer = Preparer {
        page,
        css,
        setting: Setting::default(),
        fit: (fit, resolved),
        out: Prepared { markup, sheets, html_attributes, body_attributes, pages },
    };
    let running = office::headers_and_footers(page, resolved, preparer.css.budget)?;
    if let Some(running) = &running {
        running.headers.iter().try_for_each(|range| preparer.markup(running.resolved, range.clone()))?;
    }
    match (composed::steps(resolved, budget)?, fold) {
        (Some(steps), _) => preparer.composed_markup(resolved, steps)?,
        (None, Some(cuts)) => preparer.folded_markup(resolved, cuts)?,
        (None, None) => preparer.markup(resolved, resolved.document.whole())?,
    }
    if let Some(running) = &running {
        running.footers.iter().try_for_each(|range| preparer.markup(running.resolved, range.clone()))?;
    }
    Ok(Prepared { sheets: preparer.css.sheets, ..preparer.out })
}

impl<'p> Preparer<'_, 'p> {
    fn markup(&mut self, resolved: &'p ResolvedDocument<'p>, range: Range<usize>) -> Result<()> {
        let text = resolved.document.text();
        let mut tokens = resolved.document.tokens_in(range);
        let mut vml = Vml::new(resolved);
        let (mut inert_templates, mut last_start, mut media) = (0_usize, "".into(), Vec::new());
        let (mut is_listing, mut control) = (false, None);
        while let Some((token, span)) = tokens.next() {
            if let Some(ended) = control.take_if(|open: &mut Open| !open.take(&token, &text[span.clone()], &tokens)) {
                self.end_control(&ended.into_words())?;
            }
            match token {
                _ if control.is_some() => {}
                Token::End(name) if name != "textarea" && allowed::is_control(&name) => {}
                Token::Start(tag) if tag.name == "template" => {
                    let is_shadow = tokens.attribute("shadowmode").or(tokens.attribute("shadowrootmode")).is_some();
                    inert_templates += usize::from(inert_templates > 0 || !is_shadow);
                }
                Token::End(name) if name == "template" => inert_templates = inert_templates.saturating_sub(1),
                _ if inert_templates > 0 => {}
                Token::Start(tag) if let Some(open) = Open::new(&tag.name, &tokens) => {
                    self.start_tag(resolved, &Tag { is_self_closed: false, ..tag }, &tokens, &span)?;
                    control = Some(open);
                }
                Token::Start(tag) if tag.name == "input" => match controls::of_input(&tokens) {
                    Some(words) => {
                        self.start_tag(resolved, &Tag { is_self_closed: false, ..tag }, &tokens, &span)?;
                        self.end_control(&words)?;
                    }
                    None => self.dropped_tag(resolved, &tokens, &span)?,
                },
                Token::Start(tag) => {
                    if tag.name == "style" {
                        media = media_of(&tokens);
                    }
                    vml.at_tag(&tag.name, &tokens, &span).into_iter().for_each(|picture| self.vml_picture(picture));
                    self.start_tag(resolved, &tag, &tokens, &span)?;
                    is_listing = tag.name == "script" && tokens.has_word("type", "syntaxhighlighter");
                    last_start = if tag.is_self_closed { "".into() } else { tag.name };
                }
                Token::End(name) => {
                    last_start = "".into();
                    if let Some(name) = element_for(&name) {
                        self.out.markup.end_tag(name)?;
                    }
                }
                Token::Text | Token::RawText if last_start == "style" => {
                    self.css.add(resolved, without_cdata(text, span), media.clone())?
                }
                // Confluence keeps a listing in a script element, for its highlighter to show.
                Token::RawText if is_listing => {
                    let code = htmlize::unescape(&text[without_cdata(text, span)]);
                    self.out.markup.html.extend(["<pre>", &html(&code), "</pre>"]);
                }
                Token::Text | Token::RawText if last_start == "script" => {}
                Token::Text => write_text(&text[span], &mut self.out.markup.html),
                Token::RawText if last_start == "textarea" => {
                    self.out.markup.html.extend(["<pre>", &html(&htmlize::unescape(&text[span])), "</pre>"]);
                }
                Token::RawText if matches!(&*last_start, "xmp" | "plaintext") => {
                    self.out.markup.html.extend(["<pre>", &html(&text[span]), "</pre>"]);
                }
                Token::RawText if tokens.open_raw_element().is_none() => {
                    self.out.markup.html.push_str(&html(&text[without_cdata(text, span)]))
                }
                Token::Comment(inner) => {
                    vml.in_comment(inner, span.end).into_iter().for_each(|picture| self.vml_picture(picture))
                }
                Token::RawText | Token::Doctype | Token::Unfinished => {}
            }
        }
        control.map_or(Ok(()), |unclosed| self.end_control(&unclosed.into_words()))
    }

    fn end_control(&mut self, words: &str) -> Result<()> {
        self.out.markup.html.push_str(&html(words));
        self.out.markup.end_tag("span")
    }

    fn composed_markup(&mut self, resolved: &'p ResolvedDocument<'p>, steps: Vec<Step>) -> Result<()> {
        self.css.sheets.push(Sheet { css: ":where(slot){display:contents}".into(), ..Sheet::default() });
        for step in steps {
            match step {
                Step::Markup(range, setting) => {
                    (self.setting, self.css.scope) = (setting, setting.scope);
                    self.markup(resolved, range)?;
                }
                Step::End(name) => element_for(&name).into_iter().try_for_each(|name| self.out.markup.end_tag(name))?,
            }
        }
        Ok(())
    }

    /// History starts and ends at any depth, so the elements around each cut are ended there and begun again.
    fn folded_markup(&mut self, resolved: &'p ResolvedDocument<'p>, [start, end]: [Cut; 2]) -> Result<()> {
        self.markup(resolved, 0..start.offset)?;
        let pieces = [
            (panels::FOLD_START, start.open, start.offset..end.offset),
            (panels::FOLD_END, end.open, end.offset..resolved.document.text().len()),
        ];
        for (ours, open, range) in pieces {
            self.out.markup.end_all_before(ours);
            open.into_iter().chain([range]).try_for_each(|range| self.markup(resolved, range))?;
        }
        Ok(())
    }

    fn vml_picture(&mut self, picture: VmlPicture<'p>) {
        let _ = write!(
            self.out.markup.html,
            "<img src={}{}>",
            self.css.tickets.for_part(picture.part, ""),
            picture.attributes
        );
    }

    fn start_tag(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        tag: &Tag<'_>,
        tokens: &Tokenizer<'_>,
        span: &Range<usize>,
    ) -> Result<()> {
        if matches!(&*tag.name, "html" | "body") {
            for attribute in tokens.attributes().iter().take(MOST_ATTRIBUTES) {
                let Some((name, value)) = self.attribute(resolved, attribute) else { continue };
                let kept =
                    if tag.name == "html" { &mut self.out.html_attributes } else { &mut self.out.body_attributes };
                if kept.iter().all(|(known, _)| *known != name) {
                    kept.push((name, htmlize::unescape_attribute(value).into_owned()));
                }
            }
            return Ok(());
        }
        let Some(name) = element_for(&tag.name) else { return self.dropped_tag(resolved, tokens, span) };
        let start = self.out.markup.begin_tag(name, tag.is_self_closed)?;
        if self.setting.scope != Scope::All {
            self.out.markup.html.push_str(&self.setting.take_attributes());
        }
        if allowed::is_custom(&tag.name) {
            self.out.markup.html.extend([" data-mhtml-tag=\"", &tag.name, "\""]);
        }
        if tag.name == "dialog" && tokens.attribute("open").is_none() {
            self.out.markup.html.push_str(" hidden");
        }
        let replaced = self.write_shared_picture(resolved, name, span);
        let mut kept = 0;
        for attribute in tokens.attributes().iter().filter(|attribute| !replaced.contains(&&*attribute.name)) {
            if kept < MOST_ATTRIBUTES && self.write_attribute(resolved, name, attribute, span.end) {
                kept += 1;
            }
        }
        self.out.markup.html.extend(self.fit.0.attribute_at(span.start).filter(|_| std::ptr::eq(self.fit.1, resolved)));
        self.out.markup.finish_tag(name, tag.is_self_closed, start);
        Ok(())
    }

    /// Marks an element whose picture CSS supplies. Returns the attributes that this replaces.
    fn write_shared_picture(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        element: &str,
        span: &Range<usize>,
    ) -> &'static [&'static str] {
        if self.css.shared.is_empty() {
            return &[];
        }
        let mut links = resolved.links_in(span).filter(|link| link.site().syntax == UrlSyntax::Attribute);
        let Some(picture) = links.find_map(|link| repeats::shared_picture(link, &self.css.shared)) else { return &[] };
        let replaced: &[&str] = match element {
            "img" => &["src", "srcset"],
            "table" | "tr" | "td" | "th" if repeats::fits_in_property(picture) => &["background"],
            _ => return &[],
        };
        let source = if element == "img" {
            format!(" src={}", self.css.tickets.for_url(repeats::PLACEHOLDER))
        } else {
            String::new()
        };
        let _ = write!(self.out.markup.html, "{source} data-mhtml-picture={}", picture.key());
        replaced
    }

    /// An element that goes may still name a stylesheet, a page or a picture.
    fn dropped_tag(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        tokens: &Tokenizer<'_>,
        span: &Range<usize>,
    ) -> Result<()> {
        if let Some(framed) = resolved.inline_frame(span) {
            let start = self.out.markup.begin_tag("div", false)?;
            self.out.markup.finish_tag("div", false, start);
            self.markup(framed, framed.document.whole())?;
            return self.out.markup.end_tag("div");
        }
        for link in resolved.links_in(span).filter(|link| link.kind().is_resource()) {
            let Some(target) = link.other_part().filter(|_| link.site().syntax == UrlSyntax::Attribute) else {
                self.css.tickets.note_if_remote(link);
                continue;
            };
            match link.kind() {
                LinkKind::Stylesheet if !tokens.has_word("rel", "alternate") => {
                    self.css.add_linked(link, media_of(tokens))?
                }
                LinkKind::Frame | LinkKind::Object if media::is_web_picture(&target.detected_media_type()) => {
                    let _ = write!(
                        self.out.markup.html,
                        "<img src={}>",
                        self.css.tickets.for_part(target, link.fragment())
                    );
                }
                LinkKind::Frame | LinkKind::Object => self.out.pages.extend(self.page.html_document(target)),
                _ => {}
            }
        }
        Ok(())
    }

    fn write_attribute(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        element: &str,
        attribute: &Attribute<'_>,
        content: usize,
    ) -> bool {
        if attribute.name == "href"
            && matches!(element, "a" | "area")
            && let Some(link) = self.outside_link(resolved, attribute, content)
        {
            self.write_outside_link(link);
            return true;
        }
        let Some((name, value)) = self.attribute(resolved, attribute).filter(|(name, _)| *name != "target") else {
            return false;
        };
        let is_to_page = || {
            resolved
                .links_in(&attribute.value)
                .any(|link| link.target().is_some_and(|part| self.page.html_document(part).is_some()))
        };
        if name == "href" && matches!(element, "a" | "area") && !value.starts_with('#') && !is_to_page() {
            self.out.markup.html.push_str(if self.css.tickets.secret.is_ticket(&value) {
                " download"
            } else {
                " target=_blank"
            });
        }
        self.out.markup.html.extend([" ", name, "=\""]);
        self.out.markup.html.push_str(&if value.contains('"') { value.replace('"', "&quot;").into() } else { value });
        self.out.markup.html.push('"');
        true
    }

    /// `content` is where the attribute's tag ends.
    fn outside_link(
        &self,
        resolved: &'p ResolvedDocument<'p>,
        href: &Attribute<'_>,
        content: usize,
    ) -> Option<Hyperlink> {
        let link = resolved
            .links_in(&href.value)
            .next()
            .filter(|&link| matches!(Destination::of(self.page, link), Destination::Outside))?;
        let url = link.absolute_url().filter(|url| uri::has_scheme(url, &allowed::HYPERLINK_SCHEMES))?;
        Some(Hyperlink::new(link, url.into(), content))
    }

    fn write_outside_link(&mut self, link: Hyperlink) {
        let real_host = link.is_deceptive.then(|| host_of(&link.url)).flatten();
        let Some(url) = self.css.tickets.for_hyperlink(link) else { return };
        self.out.markup.html.extend([" target=_blank href=\"", &html(&url), "\""]);
        if let Some(host) = real_host {
            let _ = write!(self.out.markup.html, " data-mhtml-leads-to=\"{}\"", html(&host));
        }
    }

    /// An allowed attribute with its links replaced, still with its character references.
    fn attribute(
        &mut self,
        resolved: &'p ResolvedDocument<'p>,
        attribute: &Attribute<'_>,
    ) -> Option<(&'static str, Cow<'p, str>)> {
        let name = allowed::attribute(&attribute.name)?;
        let raw = &resolved.document.text()[attribute.value.clone()];
        let mut links = resolved.links_in(&attribute.value);
        let value = match (name, links.clone().next()) {
            ("href" | "src" | "srcset" | "poster" | "background", None) => return None,
            (_, None) => return Some((name, raw.into())),
            ("srcset", _) => {
                let value = htmlize::unescape_attribute(raw);
                let candidates = srcset::candidates(&value).zip(&mut links);
                let kept = candidates.filter_map(|(one, link)| {
                    Some(format!("{} {}", self.css.tickets.for_resource(link)?, one.descriptor))
                });
                Some(html(&kept.collect::<Vec<_>>().join(", ")).into_owned()).filter(|kept| !kept.is_empty())?
            }
            (_, Some(link)) if link.site().is_css() => self.css.with_tickets(resolved, attribute.value.clone()),
            (_, Some(link)) if link.kind().is_resource() && link.rule() != Some(MatchRule::SameDocument) => {
                self.css.tickets.for_resource(link)?
            }
            (_, Some(link)) => html(&self.hyperlink(link)?).into_owned(),
        };
        Some((name, value.into()))
    }

    fn hyperlink(&mut self, link: Link<'p>) -> Option<String> {
        match Destination::of(self.page, link) {
            Destination::Fragment(fragment) => Some(fragment),
            Destination::Page(resolved) => {
                self.out.pages.push(resolved);
                Some(self.css.tickets.for_section(resolved.part))
            }
            Destination::File(file) => self.css.tickets.for_linked_file(link, file),
            Destination::Outside => link.absolute_url().map(Into::into),
        }
    }
}

/// Writes text in the spelling that ammonia reads fastest: LF line ends, and no character reference that it can do
/// without. A lone `<` or `&` is escaped, since it could join the next text once a tag between them is dropped.
fn write_text(source: &str, out: &mut String) {
    let is_plain = memchr::memchr3(b'&', b'<', b'\r', source.as_bytes()).is_none();
    if is_plain {
        return out.push_str(source);
    }
    let (text, mut written) = (htmlize::unescape(source), 0);
    for at in memchr::memchr3_iter(b'&', b'<', b'\r', text.as_bytes()) {
        let replacement = match text.as_bytes()[at..] {
            [b'&', ..] => "&amp;",
            [b'<', ..] => "&lt;",
            [_, b'\n', ..] => "",
            _ => "\n",
        };
        out.extend([&text[written..at], replacement]);
        written = at + 1;
    }
    out.push_str(&text[written..]);
}

fn media_of(tokens: &Tokenizer<'_>) -> Vec<Enclosure> {
    let queries = tokens.attribute("media").filter(|queries| !queries.trim().is_empty());
    queries.into_iter().map(|queries| ("media", queries.into())).collect()
}

/// The element that stands for `name` in the view. Controls and custom elements go, but keep their look and their text.
fn element_for(name: &str) -> Option<&'static str> {
    match name {
        "form" | "fieldset" | "marquee" | "dialog" => Some("div"),
        _ if matches!(name, "button" | "legend") || allowed::is_control(name) => Some("span"),
        _ => allowed::element(name).or_else(|| (name.contains('-') || name == "slot").then_some("span")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_keeps_its_meaning_and_cannot_become_markup() {
        let mut out = String::new();
        write_text("<a\r\nb\rc&eacute;&lt;i&gt;&amp;lt; &am", &mut out);
        assert_eq!(out, "&lt;a\nb\ncé&lt;i>&amp;lt; &amp;am");
    }
}
