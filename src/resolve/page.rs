use std::fmt;
use std::sync::OnceLock;

use super::contents::Contents;
use super::reader::read_documents;
use super::{Attachment, Link, MatchLevel, MatchRule, label_base, label_url};
use crate::diag::{Error, Result};
use crate::mime::{Message, Part};
use crate::scan::Document;
use crate::uri::{self, Base};

/// A document with the part that each of its links reaches.
pub(crate) struct ResolvedDocument<'m> {
    pub(crate) part: Part<'m>,
    pub(crate) document: Document<'m>,
    /// The base at the level of matching.
    pub(crate) base: Base,
    pub(crate) strict_base: Base,
    /// One for each of the document's sites.
    pub(super) targets: Vec<Option<(u32, MatchRule)>>,
    /// The pages in its `srcdoc` attributes, by offset.
    pub(super) inline_frames: Vec<(usize, ResolvedDocument<'m>)>,
}

impl<'m> ResolvedDocument<'m> {
    pub(crate) fn link(&self, site: usize) -> Link<'_> {
        Link::new(self, site)
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        (0..self.targets.len()).map(|site| self.link(site))
    }

    /// The page in the `srcdoc` that begins within `range`, its end included.
    pub(crate) fn inline_frame(&self, range: &std::ops::Range<usize>) -> Option<&Self> {
        let (offset, frame) =
            self.inline_frames.get(self.inline_frames.partition_point(|frame| frame.0 < range.start))?;
        (*offset <= range.end).then_some(frame)
    }

    /// The links that begin in `range` of the text.
    pub(crate) fn links_in(
        &self,
        range: &std::ops::Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Link<'_>> + Clone + use<'_, 'm> {
        self.document.sites_in(range).map(|site| self.link(site))
    }
}

/// A [`Message`] whose links have been matched to its parts. Every output is made from this.
pub struct Page<'m> {
    message: &'m Message<'m>,
    level: MatchLevel,
    documents: Vec<ResolvedDocument<'m>>,
    contents: OnceLock<foldhash::HashMap<usize, Contents>>,
}

impl Message<'_> {
    /// Finds every link and the part that it means, at the [`Compatible`](MatchLevel::Compatible) level.
    ///
    /// # Errors
    /// [`Error::NoParts`] and [`Error::Limit`]. A link that reaches no part is no error.
    pub fn resolve(&self) -> Result<Page<'_>> {
        self.resolve_at(MatchLevel::default())
    }

    /// Like [`resolve`](Self::resolve), at another level.
    pub fn resolve_at(&self, level: MatchLevel) -> Result<Page<'_>> {
        if self.top().holds_raw_mime() {
            return Err(Error::NoParts { part: self.top().id() });
        }
        Ok(Page { message: self, level, documents: read_documents(self, level)?, contents: OnceLock::new() })
    }
}

impl<'m> Page<'m> {
    /// The message.
    pub fn message(&self) -> &'m Message<'m> {
        self.message
    }

    /// The level that the links were matched at.
    pub fn level(&self) -> MatchLevel {
        self.level
    }

    /// The page, or failing that the text, that a reader sees first.
    pub fn root(&self) -> Option<Part<'m>> {
        self.message.top().root()
    }

    /// Every link in every HTML, SVG and CSS part, attached messages included, in the order of the input.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        self.documents.iter().flat_map(ResolvedDocument::links)
    }

    /// The subject of a mail, or the title of a saved page.
    pub fn title(&self) -> Option<String> {
        let in_page = || self.document(self.root()?)?.document.title();
        let subject = || self.message.top().header("Subject").filter(|subject| !subject.is_empty());
        if self.message.is_mail() { subject().or_else(in_page) } else { in_page().or_else(subject) }
    }

    /// The address that the page was saved from.
    pub fn source_url(&self) -> Option<String> {
        let root = self.root()?;
        let url = label_url(root, &label_base(root))?;
        (!uri::has_scheme(&url, &["thismessage:", "cid:"])).then(|| url.into_owned())
    }

    /// The true attachments: the files that the body does not show, followed by those of the attached messages.
    pub fn attachments(&self) -> Vec<Attachment> {
        self.all_attachments().into_iter().map(Attachment::new).collect()
    }

    /// The parts of a multipart/related that no link reaches, other than its root and attachments.
    pub fn unused_parts(&self) -> Vec<Part<'m>> {
        super::contents::unused_parts(self)
    }

    /// The part that `url` names: a `cid:` URL, a label, or a link as it stands in a document.
    pub fn find(&self, url: &str) -> Option<Part<'m>> {
        let base =
            self.root().and_then(|root| self.document(root)).map_or_else(Base::this_message, |root| root.base.clone());
        let wanted = uri::without_fragment(base.resolve(url, encoding_rs::UTF_8));
        let id = super::named_id(url.as_bytes()).map(|id| uri::from_octets(&uri::unescape(id)).into_owned());
        let by_link = |is_it: &dyn Fn(&Link<'_>) -> bool| {
            let target = self.links().filter(is_it).find_map(|link| link.target())?;
            Some(self.message.part_at(target.index()))
        };
        let is_labelled = |part: &Part<'_>| {
            (id.is_some() && part.content_id() == id)
                || part.content_location().is_some_and(|label| label == url)
                || label_url(*part, &label_base(*part)).is_some_and(|label| uri::split_fragment(&label).0 == wanted)
        };
        by_link(&|link| link.text() == url)
            .or_else(|| self.message.parts().filter(|part| !part.kind().is_multipart()).find(is_labelled))
            .or_else(|| by_link(&|link| link.url() == wanted))
    }

    /// The attachments of the message and of the messages attached to it.
    pub(crate) fn all_attachments(&self) -> Vec<Part<'m>> {
        let tops = self.message.message_tops();
        tops.flat_map(|top| &self.contents(top).attachments).map(|&index| self.message.part_at(index)).collect()
    }

    pub(crate) fn documents(&self) -> &[ResolvedDocument<'m>] {
        &self.documents
    }

    pub(crate) fn document(&self, part: Part<'_>) -> Option<&ResolvedDocument<'m>> {
        let place = self.documents.binary_search_by_key(&part.index(), |resolved| resolved.part.index());
        self.documents.get(place.ok()?)
    }

    pub(crate) fn html_document(&self, part: Part<'_>) -> Option<&ResolvedDocument<'m>> {
        self.document(part).filter(|resolved| resolved.document.syntax.is_page())
    }

    /// What a reader sees of the message that `top` heads.
    pub(crate) fn contents(&self, top: Part<'_>) -> &Contents {
        self.contents
            .get_or_init(|| Contents::of_each_message(self))
            .get(&top.index())
            .unwrap_or(const { &Contents::EMPTY })
    }
}

impl fmt::Debug for Page<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Page").field("root", &self.root()).field("level", &self.level).finish_non_exhaustive()
    }
}
