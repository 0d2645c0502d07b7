//! How the items are named in the message, and what each link to them becomes.

use super::folder::relative_url;
use super::gather::Item;
use super::{LabelMethod, Packer};
use crate::base::codec::charset;
use crate::base::uri::{self, label};
use crate::message::mime::ContentField;
use crate::message::mime::write::{Disposition, Entity, field};
use crate::page::scan::Document;

#[derive(Clone, Copy)]
pub(super) struct Names<'n> {
    pub(super) packer: &'n Packer,
    pub(super) items: &'n [Item],
    /// Tells this message's ids from those of any other.
    pub(super) unique: &'n str,
}

impl Names<'_> {
    fn content_id(self, index: usize) -> String {
        format!("part{}.{}@mhtml.invalid", index + 1, self.unique)
    }

    /// The URL that reaches an item from anywhere.
    pub(super) fn url_of(self, index: usize) -> String {
        match self.packer.method() {
            LabelMethod::Cid => uri::cid_url(self.content_id(index).as_bytes()),
            _ => uri::Base::this_message().resolve_octets(&self.items[index].label).into_owned(),
        }
    }

    /// Adds the fields that name an item.
    pub(super) fn label(self, index: usize, mut part: Entity) -> Entity {
        let (item, method) = (&self.items[index], self.packer.method());
        // Hyperlinks to what was not packed still need a page's address, unless they have been made absolute.
        let needs_base = item.document().is_some() && self.packer.base.is_some() && !self.packer.is_for_webmail();
        if method != LabelMethod::Cid || needs_base {
            part = part.field(ContentField::Location.name(), &label::to_field(&item.label, item.label_charset, "\r\n"));
        }
        if method == LabelMethod::Cid {
            part = part.field(ContentField::Id.name(), &format!("<{}>", self.content_id(index)));
        }
        if method == LabelMethod::Cid && index > 0 {
            let name = item.steps.last().map(|name| charset::decode_short(name, None)).unwrap_or_default();
            part = part.field(ContentField::Disposition.name(), &field::disposition(Disposition::Inline, &name));
        }
        part
    }

    /// What a link in the item `index` says of its target, without the fragment.
    pub(super) fn link_to(self, target: usize, index: usize, document: &Document<'_>, site: usize) -> String {
        if self.packer.method() == LabelMethod::Cid {
            return self.url_of(target);
        }
        // Under method (a) a link stays if it is legal and exact as it stands.
        let (item, text, url) =
            (&self.items[index], uri::split_fragment(document.link_text(site)).0, self.url_of(target));
        let reaches = |text: &str| item.base.resolve(text, document.query_charset(site)) == url;
        if label::is_legal(text.as_bytes()) && !text.contains('\\') && reaches(text) {
            return text.into();
        }
        Some(relative_url(&item.steps, &self.items[target].steps)).filter(|relative| reaches(relative)).unwrap_or(url)
    }

    /// A link's fragment, unless its `#` is part of the file's name.
    pub(super) fn fragment<'d>(self, target: usize, document: &'d Document<'_>, site: usize) -> &'d str {
        let fragment = uri::split_fragment(uri::trim(document.link_text(site))).1;
        if self.items[target].steps.last().is_some_and(|name| name.ends_with(fragment.as_bytes())) {
            ""
        } else {
            fragment
        }
    }
}
