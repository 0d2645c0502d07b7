//! Start tags: which are dropped, and how the others are written again.

use std::ops::Range;

use super::exporter::Exporter;
use super::links::NewUrl;
use super::page::{Embedding, Role, Walk};
use crate::codec::escape::html;
use crate::diag::Result;
use crate::html::{Escape, repeats};
use crate::layout::Attachment;
use crate::resolve::{Link, LinkStatus};
use crate::scan::elements::is_void;
use crate::scan::tokens::{Attribute, Tag, Tokenizer};
use crate::scan::{LinkKind, Syntax, UrlSyntax, srcset};

/// What the links of one tag ask of its other attributes.
#[derive(Default)]
struct Additions {
    /// Goes first in `style`, so that the page's own declarations win.
    style: String,
    /// Written first, so that they win over attributes of the same name.
    attributes: String,
    /// The attributes that a shared picture or a link to another tab replaces.
    replaced: Vec<&'static str>,
}

impl<'p> Exporter<'p> {
    pub(super) fn write_start_tag(
        &mut self,
        walk: &mut Walk<'p>,
        tag: &Tag<'p>,
        tokens: &Tokenizer<'p>,
        span: Range<usize>,
    ) -> Result<()> {
        let has_links = walk.has_link_before(span.end);
        if self.is_dropped(tag, tokens, walk.role) {
            return self.skip(walk, span);
        }
        if tag.name == "template" && !tag.is_self_closed {
            walk.sprites.push(Default::default());
        }
        // HTML has no empty-element tags, which XHTML uses even for <script/> and <title/>.
        let needs_end_tag = tag.is_self_closed && !tag.is_foreign && !is_void(&tag.name);
        if !has_links && !needs_end_tag && !matches!(&*tag.name, "template" | "iframe") {
            return Ok(());
        }
        self.skip(walk, span.clone())?;
        let resolved = walk.resolved;
        let links = resolved.links_in(&span);
        let (mut additions, has_match) = (Additions::default(), links.clone().any(|link| link.target().is_some()));
        for link in
            links.clone().filter(|link| link.site().syntax == UrlSyntax::Attribute && link.site().html_depth == 1)
        {
            self.plan_link(walk, tag, link, &mut additions)?;
        }
        let text = resolved.document.text();
        self.sink.write(&text[span.start..span.start + 1 + tag.name.len()])?;
        self.sink.write(&additions.attributes)?;
        for attribute in tokens.attributes() {
            match &*attribute.name {
                name if additions.replaced.contains(&name) => {}
                "srcdoc" => {
                    // Browsers ignore any second one.
                    if let Some(framed) = resolved.inline_frame(&attribute.value) {
                        self.write_inline_frame(framed)?;
                    }
                }
                // The hash was of the text before its links were replaced, and CORS fails for data: and file: URLs.
                "integrity" | "crossorigin" if has_match => {}
                // Chromium saves shadow roots under names that it reads only in MHTML.
                "shadowmode" => self.sink.write(&format!(" shadowrootmode=\"{}\"", html(&tokens.value(attribute))))?,
                "shadowdelegatesfocus" => self.sink.write(" shadowrootdelegatesfocus")?,
                _ => self.write_attribute(walk, tag, tokens, attribute, &mut additions.style)?,
            }
        }
        if !additions.style.is_empty() {
            self.sink.write(&format!(" style=\"{}\"", additions.style))?;
        }
        match tag.is_self_closed {
            true if needs_end_tag => self.sink.write(&format!("></{}>", tag.name)),
            true => self.sink.write(" />"),
            false => self.sink.write(">"),
        }
    }

    fn is_dropped(&self, tag: &Tag<'_>, tokens: &Tokenizer<'_>, role: Role<'_>) -> bool {
        let is_offline = !self.options.allow_network;
        let has_any = |attribute: &str, words: &[&str]| words.iter().any(|word| tokens.has_word(attribute, word));
        match &*tag.name {
            "base" => true,
            "html" | "head" => matches!(role, Role::Inset),
            // A policy stops neither a refresh nor a hint to connect early.
            "meta" => {
                tokens.attribute("charset").is_some()
                    || has_any("http-equiv", &["content-type", "content-security-policy"])
                    || (is_offline && has_any("http-equiv", &["refresh"]))
            }
            "link" => {
                let hints =
                    ["dns-prefetch", "preconnect", "prefetch", "prerender", "preload", "modulepreload", "manifest"];
                is_offline && has_any("rel", &hints) && !has_any("rel", &["stylesheet"])
            }
            // Under the policy no script runs, but the browser still hides what is meant for that case.
            "noscript" => !self.options.allow_scripts,
            _ => false,
        }
    }

    fn plan_link(
        &mut self,
        walk: &mut Walk<'p>,
        tag: &Tag<'_>,
        link: Link<'p>,
        additions: &mut Additions,
    ) -> Result<()> {
        let mut add = |attributes: String, replaced: &[&'static str]| {
            additions.attributes.push_str(&attributes);
            additions.replaced.extend(replaced);
        };
        if let Some(picture) = repeats::shared_picture(link, &walk.shared) {
            let (index, placeholder) = (picture.key(), repeats::PLACEHOLDER);
            match (&*tag.name, repeats::fits_in_property(picture)) {
                ("img", true) => {
                    add(format!(" src=\"{placeholder}\""), &["src", "srcset"]);
                    additions.style = format!("content:var(--mhtml-{index});");
                }
                ("img", false) if walk.sprites.len() == 1 => {
                    add(format!(" src=\"{placeholder}\" data-mhtml-picture=\"{index}\""), &["src", "srcset"])
                }
                ("body" | "table" | "tr" | "td" | "th", true) => {
                    add(String::new(), &["background"]);
                    additions.style = format!("background-image:var(--mhtml-{index});");
                }
                _ => {}
            }
            return Ok(());
        }
        let Some(target) = link.target() else { return Ok(()) };
        match link.kind() {
            LinkKind::Symbol if target != link.source() => {
                let Some(sprite) =
                    self.page.document(target).filter(|resolved| resolved.document.syntax == Syntax::Svg)
                else {
                    return Ok(());
                };
                if walk.sprites.last_mut().is_some_and(|inlined| inlined.insert(target.key())) {
                    self.write_sprite(sprite)?;
                }
                let id = super::sprites::id_prefix(target) + link.fragment().trim_start_matches('#');
                add(format!(" href=\"#{}\"", html(&id)), &["href", "xlink:href"]);
            }
            // In a srcdoc frame a bare fragment would load the outer page.
            LinkKind::Hyperlink if target == link.source() && walk.embedding == Embedding::Srcdoc => {
                add(format!(" href=\"about:srcdoc#{}\"", html(link.fragment().trim_start_matches('#'))), &["href"]);
            }
            LinkKind::Hyperlink if target != link.source() => {
                if let Some(fragment) =
                    self.tabs.fragment(self.page, link, target).filter(|_| walk.embedding != Embedding::DataUrl)
                {
                    add(format!(" href=\"{}\" target=\"_top\"", html(&fragment)), &["href", "target"]);
                } else if self.page.html_document(target).is_none() {
                    add(format!(" download=\"{}\"", html(&Attachment::name_of(target))), &["download"]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn write_attribute(
        &mut self,
        walk: &Walk<'p>,
        tag: &Tag<'_>,
        tokens: &Tokenizer<'p>,
        attribute: &Attribute<'p>,
        style: &mut String,
    ) -> Result<()> {
        let (resolved, text) = (walk.resolved, walk.resolved.document.text());
        let first_link = (!attribute.value.is_empty()).then(|| resolved.links_in(&attribute.value).next()).flatten();
        match (&*attribute.name, first_link) {
            ("srcset", Some(_)) => self.write_srcset(walk, tokens, attribute),
            ("src", Some(link)) if link.kind() == LinkKind::Frame => {
                self.write_frame_source(&tag.name, link, tokens.attribute("srcdoc").is_some())
            }
            (name, Some(link)) if link.site().syntax == UrlSyntax::Attribute && link.site().html_depth == 1 => {
                self.write_url_attribute(walk, name, link)
            }
            (name, _) => {
                self.sink.write(" ")?;
                let has_value = attribute.span.end > attribute.span.start + name.len();
                if name == "style" && has_value {
                    self.sink.write(&text[attribute.span.start..attribute.value.start])?;
                    self.sink.write(&std::mem::take(style))?;
                    return self.write_spliced(resolved, attribute.value.start..attribute.span.end, &walk.shared);
                }
                match first_link {
                    Some(_) => self.write_spliced(resolved, attribute.span.clone(), &Default::default()),
                    None => self.sink.write(&text[attribute.span.clone()]),
                }
            }
        }
    }

    fn write_url_attribute(&mut self, walk: &Walk<'p>, name: &str, link: Link<'p>) -> Result<()> {
        self.sink.write(" ")?;
        self.sink.write(name)?;
        self.sink.write("=\"")?;
        self.write_quoted_url(link, Escape::QuotedUrl, &walk.shared)?;
        self.sink.write("\"")
    }

    pub(super) fn write_quoted_url(
        &mut self,
        link: Link<'p>,
        escape: Escape,
        shared: &crate::html::repeats::SharedPictures<'p>,
    ) -> Result<()> {
        match self.new_url(link) {
            NewUrl::Unchanged => self.sink.write(&html(link.text())),
            NewUrl::Text(url) => self.sink.write(&html(&url)),
            NewUrl::Embedded(part) => {
                self.write_data_url(part, escape, shared)?;
                self.sink.write(&html(link.fragment()))
            }
        }
    }

    /// Browsers save only the candidate that they chose. On another screen they would choose one that is missing.
    fn write_srcset(&mut self, walk: &Walk<'p>, tokens: &Tokenizer<'p>, attribute: &Attribute<'p>) -> Result<()> {
        let value = tokens.value(attribute);
        let candidates = srcset::candidates(&value).zip(walk.resolved.links_in(&attribute.value));
        let mut separator = " srcset=\"";
        for (candidate, link) in candidates {
            let is_available = match link.status() {
                LinkStatus::Matched | LinkStatus::Inline => true,
                LinkStatus::Remote => self.options.allow_network,
                _ => false,
            };
            if is_available {
                self.sink.write(std::mem::replace(&mut separator, ", "))?;
                self.write_quoted_url(link, Escape::BareUrl, &Default::default())?;
                self.sink.write(format!(" {}", html(candidate.descriptor)).trim_end())?;
            }
        }
        self.sink.write(if separator == ", " { "\"" } else { "" })
    }
}
