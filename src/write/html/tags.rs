//! Start tags, written again with their links replaced.

use std::ops::Range;

use super::dropped::{is_dropped_attribute, may_lose_attributes, overriding_attributes};
use super::frames::FrameWriter;
use super::links::LinkWriter;
use super::options::Receiver;
use super::output::{Embedding, Output};
use super::sprites::{self, Sprites};
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::base::uri;
use crate::page::resolve::{Link, ResolvedDocument};
use crate::page::scan::elements::is_void;
use crate::page::scan::tokens::{Attribute, Tag, Tokenizer};
use crate::page::scan::{LinkKind, Syntax, UrlSyntax, srcset};
use crate::reading::layout::Attachment;
use crate::write::markup::Escape;
use crate::write::markup::repeats::{self, SharedPictures};

/// What the page and the links of one tag ask of its attributes.
#[derive(Default)]
pub(super) struct Additions {
    /// Goes first in `style`, so that the page's own declarations win.
    style: String,
    /// Written first, so that they win over attributes of the same name.
    pub(super) attributes: String,
    /// Written after the tag's own.
    pub(super) last_attribute: Option<String>,
    /// The tag's hyperlink leads to the web, which a frame that shows the page may not load.
    opens_new_tab: bool,
    /// The attributes that a shared picture or a link to another tab replaces.
    replaced: Vec<&'static str>,
}

impl Additions {
    /// Replaces the tag's `style` by the same with nothing important in it.
    pub(super) fn take_importance_from(&mut self, style: &str) {
        let mut pieces = style.split('!');
        let first = pieces.next().unwrap_or_default();
        let plain = String::from_iter(
            [first].into_iter().chain(pieces.map(|piece| piece.find(';').map_or("", |end| &piece[end..]))),
        );
        self.attributes += &format!(" style=\"{}\"", html(&plain));
        self.replaced.push("style");
    }
}

/// Writes the start tags of one document.
pub(super) struct TagWriter<'a, 'p> {
    links: LinkWriter<'a, 'p>,
    frames: FrameWriter<'a, 'p>,
    resolved: &'p ResolvedDocument<'p>,
    embedding: Embedding,
    shared: &'a SharedPictures<'p>,
    pub(super) sprites: Sprites,
}

/// HTML has no empty-element tags, which XHTML uses even for `<script/>` and `<title/>`.
fn needs_end_tag(tag: &Tag<'_>) -> bool {
    tag.is_self_closed && !tag.is_foreign && !is_void(&tag.name)
}

/// Whether a tag may have to change although it has no link.
pub(super) fn changes_without_links(tag: &Tag<'_>) -> bool {
    needs_end_tag(tag) || matches!(&*tag.name, "template" | "iframe")
}

impl<'a, 'p> TagWriter<'a, 'p> {
    pub(super) fn new(
        frames: FrameWriter<'a, 'p>,
        resolved: &'p ResolvedDocument<'p>,
        embedding: Embedding,
        shared: &'a SharedPictures<'p>,
    ) -> Self {
        Self { links: frames.links, frames, resolved, embedding, shared, sprites: Sprites::default() }
    }

    pub(super) fn write(
        &mut self,
        out: &mut Output<'p>,
        tag: &Tag<'p>,
        tokens: &Tokenizer<'p>,
        span: Range<usize>,
        mut additions: Additions,
    ) -> Result<()> {
        let resolved = self.resolved;
        let links = resolved.links_in(&span);
        let has_match = links.clone().any(|link| link.target().is_some());
        for link in
            links.clone().filter(|link| link.site().syntax == UrlSyntax::Attribute && link.site().html_depth == 1)
        {
            self.plan_link(out, tag, link, &mut additions)?;
        }
        let text = resolved.document.text();
        out.write(&text[span.start..span.start + 1 + tag.name.len()])?;
        let options = self.links.urls.options;
        let may_lose = may_lose_attributes(options, tag);
        out.write(overriding_attributes(options, tag, tokens))?;
        out.write(&additions.attributes)?;
        for attribute in tokens.attributes() {
            match &*attribute.name {
                name if additions.replaced.contains(&name) => {}
                _ if may_lose && is_dropped_attribute(options, tag, tokens, attribute) => {}
                "srcdoc" => {
                    // Browsers ignore any second one.
                    if let Some(framed) = resolved.inline_frame(&attribute.value) {
                        self.frames.write_inline_frame(out, framed)?;
                    }
                }
                // The hash was of the text before its links were replaced, and CORS fails for data: and file: URLs.
                "integrity" | "crossorigin" if has_match => {}
                // Chromium saves shadow roots under names that it reads only in MHTML.
                "shadowmode" => out.write(&format!(" shadowrootmode=\"{}\"", html(&tokens.value(attribute))))?,
                "shadowdelegatesfocus" => out.write(" shadowrootdelegatesfocus")?,
                _ => self.write_attribute(out, tag, tokens, attribute, &mut additions.style)?,
            }
        }
        out.write(additions.last_attribute.as_deref().unwrap_or_default())?;
        if additions.opens_new_tab {
            out.write(" target=\"_blank\"")?;
        }
        if !additions.style.is_empty() {
            out.write(&format!(" style=\"{}\"", additions.style))?;
        }
        match tag.is_self_closed {
            true if needs_end_tag(tag) => out.write(&format!("></{}>", tag.name)),
            true => out.write(" />"),
            false => out.write(">"),
        }
    }

    fn plan_link(
        &mut self,
        out: &mut Output<'p>,
        tag: &Tag<'_>,
        link: Link<'p>,
        additions: &mut Additions,
    ) -> Result<()> {
        let mut add = |attributes: String, replaced: &[&'static str]| {
            additions.attributes.push_str(&attributes);
            additions.replaced.extend(replaced);
        };
        if let Some(picture) = repeats::shared_picture(link, self.shared) {
            let (key, placeholder) = (picture.key(), repeats::PLACEHOLDER);
            match (&*tag.name, repeats::fits_in_property(picture)) {
                ("img", true) => {
                    add(format!(" src=\"{placeholder}\""), &["src", "srcset"]);
                    additions.style = format!("content:var(--mhtml-{key});");
                }
                ("img", false) if !self.sprites.is_in_template() => {
                    add(format!(" src=\"{placeholder}\" data-mhtml-picture=\"{key}\""), &["src", "srcset"])
                }
                ("body" | "table" | "tr" | "td" | "th", true) => {
                    add(String::new(), &["background"]);
                    additions.style = format!("background-image:var(--mhtml-{key});");
                }
                _ => {}
            }
            return Ok(());
        }
        let Some(target) = link.target() else {
            // In a replay, a saved page's links lead on through the archive.
            let may_stay = self.links.urls.options.receiver == Receiver::Replay && !self.links.urls.is_mail;
            if !may_stay && link.kind() == LinkKind::Hyperlink && uri::is_remote(&link.url()) {
                additions.opens_new_tab = true;
                additions.replaced.push("target");
            }
            return Ok(());
        };
        match link.kind() {
            LinkKind::Symbol if target != link.source() => {
                let Some(sprite) =
                    self.links.urls.page.document(target).filter(|resolved| resolved.document.syntax == Syntax::Svg)
                else {
                    return Ok(());
                };
                if self.sprites.insert(target.key()) {
                    sprites::write(self.links, out, sprite)?;
                }
                let id = sprites::id_prefix(target.key()) + link.fragment().trim_start_matches('#');
                add(format!(" href=\"#{}\"", html(&id)), &["href", "xlink:href"]);
            }
            // In a srcdoc frame a bare fragment would load the outer page.
            LinkKind::Hyperlink if target == link.source() && self.embedding == Embedding::Srcdoc => {
                add(format!(" href=\"about:srcdoc#{}\"", html(link.fragment().trim_start_matches('#'))), &["href"]);
            }
            LinkKind::Hyperlink if target != link.source() => {
                if let Some(fragment) = self
                    .links
                    .urls
                    .tabs
                    .fragment(self.links.urls.page, link, target)
                    .filter(|_| self.embedding != Embedding::DataUrl)
                {
                    let window = if self.embedding == Embedding::File { "_self" } else { "_top" };
                    add(format!(" href=\"{}\" target=\"{window}\"", html(&fragment)), &["href", "target"]);
                } else if self.links.urls.page.html_document(target).is_none() {
                    add(format!(" download=\"{}\"", html(&Attachment::name_of(target))), &["download"]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn write_attribute(
        &self,
        out: &mut Output<'p>,
        tag: &Tag<'_>,
        tokens: &Tokenizer<'p>,
        attribute: &Attribute<'p>,
        style: &mut String,
    ) -> Result<()> {
        let (resolved, text) = (self.resolved, self.resolved.document.text());
        let first_link = (!attribute.value.is_empty()).then(|| resolved.links_in(&attribute.value).next()).flatten();
        match (&*attribute.name, first_link) {
            ("srcset", Some(_)) => self.write_srcset(out, tokens, attribute),
            ("src", Some(link)) if link.kind() == LinkKind::Frame => {
                self.frames.write_source(out, &tag.name, link, tokens.attribute("srcdoc").is_some())
            }
            (name, Some(link)) if link.site().syntax == UrlSyntax::Attribute && link.site().html_depth == 1 => {
                self.write_url_attribute(out, name, link)
            }
            (name, _) => {
                out.write(" ")?;
                let has_value = attribute.span.end > attribute.span.start + name.len();
                if name == "style" && has_value {
                    out.write(&text[attribute.span.start..attribute.value.start])?;
                    out.write(&std::mem::take(style))?;
                    return self.links.write_spliced(
                        out,
                        resolved,
                        attribute.value.start..attribute.span.end,
                        self.shared,
                    );
                }
                match first_link {
                    Some(_) => self.links.write_spliced(out, resolved, attribute.span.clone(), &SharedPictures::new()),
                    None => out.write(&text[attribute.span.clone()]),
                }
            }
        }
    }

    fn write_url_attribute(&self, out: &mut Output<'p>, name: &str, link: Link<'p>) -> Result<()> {
        out.write(" ")?;
        out.write(name)?;
        out.write("=\"")?;
        self.links.write_quoted_url(out, link, Escape::QuotedUrl, self.shared)?;
        out.write("\"")
    }

    /// Browsers save only the candidate that they chose. On another screen they would choose one that is missing.
    fn write_srcset(&self, out: &mut Output<'p>, tokens: &Tokenizer<'p>, attribute: &Attribute<'p>) -> Result<()> {
        let value = tokens.value(attribute);
        let candidates = srcset::candidates(&value).zip(self.resolved.links_in(&attribute.value));
        let mut separator = " srcset=\"";
        for (candidate, link) in candidates {
            if self.links.urls.is_loadable(link) {
                out.write(std::mem::replace(&mut separator, ", "))?;
                self.links.write_quoted_url(out, link, Escape::BareUrl, &SharedPictures::new())?;
                out.write(format!(" {}", html(candidate.descriptor)).trim_end())?;
            }
        }
        out.write(if separator == ", " { "\"" } else { "" })
    }
}
