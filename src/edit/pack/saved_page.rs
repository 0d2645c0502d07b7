//! The parts of a saved page, as Chromium needs them. `page::chromium` says how it reads such a file.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use encoding_rs::UTF_8;
use indexmap::IndexSet;

use super::LabelMethod;
use super::gather::{Content, Item};
use super::links::Names;
use crate::base::codec::escape::html;
use crate::base::codec::{Splices, charset, find_ignore_case};
use crate::base::diag::{Error, Limit, PartId, Result};
use crate::base::uri::{self, Base, label};
use crate::message::mime::ContentField;
use crate::message::mime::write::Entity;
use crate::page::rewrite;
use crate::page::scan::tokens::{Tag, Token, Tokenizer};
use crate::page::scan::{Document, LinkKind, Syntax, UrlSyntax};
use crate::write::html::Converter;
use crate::write::html::sprites::{self, Sprites};

/// Chromium frames no URL over 2 MiB.
const LARGEST_FRAMED_COPY: usize = 1_400_000;

struct Writer<'w> {
    names: Names<'w>,
    /// The items that links still name, each with the fragments that they name it by.
    linked: RefCell<Vec<Option<IndexSet<String>>>>,
    /// How many bytes of copies the limit still allows.
    room: Cell<u64>,
}

pub(super) fn parts(names: Names<'_>, room: u64) -> Result<Vec<Entity>> {
    let writer = Writer { names, linked: vec![None; names.items.len()].into(), room: room.into() };
    writer.note_link(0, "");
    let bodies = (0..names.items.len()).map(|index| writer.body(index)).collect::<Result<Vec<_>>>()?;
    let (mut parts, mut copies) = (Vec::new(), Vec::new());
    for (index, (body, fragments)) in bodies.into_iter().zip(writer.linked.take()).enumerate() {
        let Some(fragments) = fragments else { continue };
        // Chromium looks a part up with the link's fragment, and every other reader without it.
        for fragment in fragments {
            writer.pay_for_copy(index)?;
            let url = Base::this_message().resolve(&(names.url_of(index) + &fragment), UTF_8).into_owned();
            copies.push(
                body.clone().field(ContentField::Location.name(), &label::to_field(url.as_bytes(), None, "\r\n")),
            );
        }
        parts.push(names.label(index, body));
    }
    Ok(parts.into_iter().chain(copies).collect())
}

impl Writer<'_> {
    fn note_link(&self, target: usize, fragment: &str) {
        self.linked.borrow_mut()[target]
            .get_or_insert_default()
            .extend((!fragment.is_empty()).then(|| fragment.into()));
    }

    fn pay_for_copy(&self, index: usize) -> Result<()> {
        let Some(room) = self.room.get().checked_sub(self.names.items[index].octets().len() as u64 + 1024) else {
            let value =
                self.names.packer.limits.output_for(self.names.items.iter().map(|item| item.octets().len()).sum());
            return Err(Error::Limit { limit: Limit::Output, value, part: PartId((index + 1).to_string()) });
        };
        self.room.set(room);
        Ok(())
    }

    fn body(&self, index: usize) -> Result<Entity> {
        let item = &self.names.items[index];
        let document = match &item.content {
            Content::Octets(octets) => return Ok(Entity::default().content_type(item.media_type, &[]).binary(octets)),
            Content::Document(document) => document,
        };
        let urls = (0..document.sites.len()).map(|site| self.new_link(index, document, site));
        let mut urls = urls.collect::<Result<Vec<_>>>()?;
        let mut splices = rewrite::url_splices(document, |site| urls[site].take());
        if self.names.packer.method() != LabelMethod::Encode && document.syntax != Syntax::Css {
            let changes = self.changed_tags(index, document)?;
            let changes = Vec::from_iter(changes.iter().map(|(span, text)| (span.clone(), &**text)));
            splices.extend(rewrite::ascii_splices(document, &changes));
        }
        let octets = splices.apply(document.source());
        let part = Entity::default().content_type(item.media_type, &[("charset", document.charset.name())]);
        Ok(match document.legacy_body().filter(|_| octets == document.source()) {
            // The document itself names its charset.
            Some(body) => Entity::default().content_type(item.media_type, &[]).text(body),
            None if charset::is_utf16(document.charset) => part.binary(&octets),
            None => part.text(&octets),
        })
    }

    /// `None` if it stays as it is.
    fn new_link(&self, index: usize, document: &Document<'_>, site: usize) -> Result<Option<String>> {
        let Some(target) = self.names.items[index].targets[site] else { return Ok(None) };
        let (kind, fragment) = (document.sites[site].kind, self.names.fragment(target, document, site));
        let syntax = self.names.items[target].document().map(|document| document.syntax);
        if self.names.packer.method() == LabelMethod::Encode {
            self.note_link(target, if kind.is_resource() { fragment } else { "" });
            return Ok(None);
        }
        let is_effect = document.sites[site].syntax == UrlSyntax::CssMask && !fragment.is_empty();
        let is_framed_drawing = matches!(kind, LinkKind::Frame | LinkKind::Object)
            && syntax == Some(Syntax::Svg)
            && self.names.items[target].octets().len() < LARGEST_FRAMED_COPY;
        let url = match kind {
            LinkKind::Hyperlink | LinkKind::Reference
                if target == index && self.names.packer.method() == LabelMethod::Cid =>
            {
                fragment.into()
            }
            LinkKind::Hyperlink | LinkKind::Reference => {
                self.note_link(target, "");
                self.names.link_to(target, index, document, site) + fragment
            }
            _ if target == index && kind != LinkKind::Frame && !fragment.is_empty() => fragment.into(),
            LinkKind::Symbol if syntax == Some(Syntax::Svg) => {
                format!("#{}{}", sprites::id_prefix(target), fragment.trim_start_matches('#'))
            }
            // Chromium plays no part, takes no filter or clip path from one, and in a framed one finds no gradient.
            _ if kind == LinkKind::Media || is_effect || is_framed_drawing => {
                self.pay_for_copy(target)?;
                let item = &self.names.items[target];
                let absolute = |drawing: &Document<'_>| {
                    rewrite::url_splices(drawing, |site| self.absolute_link(target, drawing, site))
                        .apply(drawing.source())
                };
                uri::data_url(item.media_type, &item.document().map_or_else(|| item.octets().into(), absolute))
                    + fragment
            }
            _ => {
                let fragment = if syntax.is_some_and(|syntax| syntax != Syntax::Css) { fragment } else { "" };
                self.note_link(target, fragment);
                self.names.link_to(target, index, document, site) + fragment
            }
        };
        Ok(Some(url).filter(|url| !url.is_empty() && url != document.link_text(site)))
    }

    /// For a link in a copy of a drawing, which has no address of its own.
    fn absolute_link(&self, index: usize, drawing: &Document<'_>, site: usize) -> Option<String> {
        let target = self.names.items[index].targets[site]?;
        let fragment = self.names.fragment(target, drawing, site);
        self.note_link(target, fragment);
        Some(self.names.url_of(target) + fragment)
    }

    /// In order, and all ASCII.
    fn changed_tags(&self, index: usize, document: &Document<'_>) -> Result<Vec<(Range<usize>, String)>> {
        let (item, mut changes) = (&self.names.items[index], Vec::new());
        let (mut tokens, mut sprites) = (document.tokens(), Sprites::default());
        while let Some((token, span)) = tokens.next() {
            match token {
                Token::End(name) if name == "template" => _ = sprites.leave_template(),
                Token::Start(tag) if tag.name == "template" && !tag.is_self_closed => sprites.enter_template(),
                Token::Start(tag) => {
                    let symbols =
                        document.sites_in(&span).filter(|&site| document.sites[site].kind == LinkKind::Symbol);
                    for target in symbols.filter_map(|site| item.targets[site]).filter(|&target| target != index) {
                        if sprites.insert(target) {
                            changes.push((span.start..span.start, self.copy_of_sprite(target)?));
                        }
                    }
                    changes.extend(changed_attributes(item, document, &tag, &tokens));
                }
                _ => {}
            }
        }
        Ok(changes)
    }

    /// In a saved page `<use>` draws only from its own document.
    fn copy_of_sprite(&self, index: usize) -> Result<String> {
        let item = &self.names.items[index];
        let Some(sprite) = item.document().filter(|sprite| sprite.syntax == Syntax::Svg) else {
            return Ok(String::new());
        };
        self.pay_for_copy(index)?;
        let mut splices = Splices::default();
        sprites::edits(&Converter::new(), sprite, index)
            .into_iter()
            .for_each(|(span, text)| splices.replace(span, text));
        for (place, site) in sprite.sites.iter().enumerate() {
            if let Some(url) = self.absolute_link(index, sprite, place) {
                splices.replace(site.range.clone(), rewrite::escape_for(site, &url));
            }
        }
        let markup = splices.apply(sprite.text().as_bytes());
        Ok(format!("<defs>{}</defs>", in_ascii(&String::from_utf8_lossy(&markup))))
    }
}

/// With character references, which count everywhere in SVG and in any attribute.
fn in_ascii(markup: &str) -> String {
    let written = |letter: char| if letter.is_ascii() { letter.into() } else { format!("&#{};", u32::from(letter)) };
    markup.chars().map(written).collect()
}

const POLICY: &str = "content-security-policy";

fn changed_attributes(
    item: &Item,
    document: &Document<'_>,
    tag: &Tag<'_>,
    tokens: &Tokenizer<'_>,
) -> Vec<(Range<usize>, String)> {
    let mut changes = Vec::new();
    for attribute in tokens.attributes() {
        let (name, value) = (&*attribute.name, || tokens.value(attribute));
        let set = |value: &str| (attribute.span.clone(), format!("{name}=\"{}\"", in_ascii(&html(value))));
        match (&*tag.name, name) {
            // Chromium would resolve it against the path of the file.
            ("base", "href") if !uri::is_absolute(uri::trim(&value()).as_bytes()) => {
                changes.push(set(item.base.as_str()))
            }
            // It fails for any part, even where the hash is true.
            ("link" | "script", "integrity") => changes.push((attribute.span.clone(), String::new())),
            ("meta", "content") if tokens.has_word("http-equiv", POLICY) => {
                changes.push(set(&policy_for_parts(&value())))
            }
            // The page in it is under the policy of this one as well.
            ("iframe", "srcdoc") => {
                let text = &document.text()[attribute.value.clone()];
                let found = find_ignore_case(text, POLICY).filter(|&at| text[..at].contains("http-equiv"));
                changes.extend(found.map(|at| attribute.value.start + at).map(|at| (at..at, "x-".into())));
            }
            _ => {}
        }
    }
    changes
}

/// A saved page has no origin, so `'self'` and the like would shut out its own parts. What bars scripts and forms stays.
fn policy_for_parts(policy: &str) -> String {
    let sources = |name: &str| {
        let mut directives = policy.split(';').map(|directive| directive.trim().split_once(char::is_whitespace));
        directives
            .find_map(|directive| directive.filter(|(own, _)| own.eq_ignore_ascii_case(name)))
            .map(|(_, sources)| sources)
    };
    let kept =
        [("script-src", sources("script-src").or(sources("default-src"))), ("form-action", sources("form-action"))];
    Vec::from_iter(kept.iter().filter_map(|(name, sources)| Some(format!("{name} {}", (*sources)?)))).join("; ")
}
