//! The versions of an item's body.

use std::cell::Cell;

use crate::message::mime::write::Entity;
use crate::message::outlook::rtf::{self, Content, Embedded};
use crate::message::outlook::{Item, tag};

#[derive(Default)]
pub(super) struct Body {
    text: Option<String>,
    html: Option<String>,
    /// True RTF is kept, since our HTML has only a part of its formatting.
    rtf: Option<Vec<u8>>,
    /// How often the HTML has been searched.
    searches: Cell<usize>,
}

impl Body {
    pub(super) fn of(item: &Item, embedded: &mut Embedded, losses: &mut Vec<String>) -> Self {
        let text = item.properties.text(tag::BODY).map(String::from);
        let mut body =
            Self { text, html: item.html().map(|html| html.trim_end_matches('\0').into()), ..Self::default() };
        let Some(stored) =
            item.properties.binary(tag::RTF_COMPRESSED).filter(|stored| body.html.is_none() && !stored.is_empty())
        else {
            return body;
        };
        let Some(rtf) = rtf::decompress(stored) else {
            losses.push("the formatted text is damaged".into());
            return body;
        };
        if rtf::is_cut_short(stored, &rtf) {
            losses.push("the end of the formatted text is missing".into());
        } else if rtf::is_damaged(stored) {
            losses.push("the formatted text is damaged: its checksum is wrong".into());
            // One wrong octet garbles all that refers back to it.
            if body.text.is_some() {
                return body;
            }
        }
        match rtf::read_with(&rtf, embedded) {
            Content::WrappedHtml(html) => body.html = Some(html),
            Content::WrappedText(text) => body.text = body.text.or(Some(text)),
            Content::Formatted(html) => (body.html, body.rtf) = (Some(html), Some(rtf)),
        }
        body
    }

    /// Whether the HTML has `label` in it, as a link to a picture would. After many pictures the answer is no, which makes
    /// the next an attachment that its link still finds.
    pub(super) fn mentions(&self, label: &str) -> bool {
        const MOST_SEARCHES: usize = 128;
        self.searches.replace(self.searches.get() + 1) < MOST_SEARCHES
            && self.html.as_ref().is_some_and(|html| memchr::memmem::find(html.as_bytes(), label.as_bytes()).is_some())
    }

    /// `inline` are the parts that the HTML links to.
    pub(super) fn into_entity(self, inline: Vec<Entity>) -> Entity {
        let text = self.text.as_deref().map(|text| Entity::default().utf8("text/plain", text));
        let rtf = self.rtf.map(|rtf| Entity::default().content_type("text/rtf", &[]).binary(&rtf));
        let html = self.html.map(|html| {
            let html = Entity::default().utf8("text/html", &html);
            if inline.is_empty() {
                return html;
            }
            let parts: Vec<Entity> = [html].into_iter().chain(inline).collect();
            Entity::default().multipart("related", &Entity::fingerprint(&parts), &[("type", "text/html")], parts)
        });
        let mut versions: Vec<Entity> = [text, rtf, html].into_iter().flatten().collect();
        if versions.len() > 1 {
            return Entity::default().multipart("alternative", &Entity::fingerprint(&versions), &[], versions);
        }
        versions.pop().unwrap_or_else(|| Entity::default().utf8("text/plain", ""))
    }
}
