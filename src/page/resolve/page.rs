use std::fmt;

use foldhash::{HashMap, HashSet};

use super::reader::read_documents;
use super::{Link, LinkStatus, MatchLevel, ResolvedDocument, label_url};
use crate::base::diag::{Defect, Error, FindingCode, Result};
use crate::base::uri::{self, Base};
use crate::message::mime::{Budget, Message, Part, Spent};

/// A [`Message`] whose links have been matched to its parts. Every output is made from this.
pub struct Page<'m> {
    message: &'m Message<'m>,
    level: MatchLevel,
    /// Of the message and of those in `opened`, in the order of their parts' keys.
    documents: Vec<ResolvedDocument<'m>>,
    /// The messages in wrapped parts, by the key of the wrapping.
    opened: HashMap<usize, &'m Message<'m>>,
    spent: Spent,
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
        self.resolve_within(level, &Budget::new(self))
    }

    pub(crate) fn resolve_within(&self, level: MatchLevel, budget: &Budget) -> Result<Page<'_>> {
        if self.top().holds_raw_mime() {
            return Err(Error::NoParts { part: self.top().id() });
        }
        let documents = read_documents(self, level, budget)?;
        let mut page = Page { message: self, level, documents, opened: HashMap::default(), spent: Spent::default() };
        page.open_wrapped_parts(budget)?;
        page.spent = budget.spent();
        Ok(page)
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

    /// Every link in every HTML, SVG and CSS part, in the order of the input. Those in wrapped messages, such as one that
    /// is attached in base64, come last; their source is a part of an [opened](Part::open_message) message.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        self.documents.iter().flat_map(ResolvedDocument::links)
    }

    /// The links that stand in the input itself, where an edit can reach them.
    pub(crate) fn own_links(&self) -> impl Iterator<Item = Link<'_>> + Clone {
        self.own_documents().iter().flat_map(ResolvedDocument::links)
    }

    /// The links whose targets the message lacks, each text once for a part, and first those that are nowhere to be had.
    pub fn lacking_links(&self) -> Vec<Link<'_>> {
        let mut seen = HashSet::default();
        let failed = self.links().filter(|link| matches!(link.status(), LinkStatus::Missing | LinkStatus::Remote));
        let mut links: Vec<_> = failed.filter(|link| seen.insert((link.source().key(), link.text()))).collect();
        links.sort_by_cached_key(|link| link.status() == LinkStatus::Remote);
        links
    }

    /// The damage in the message's pages, which [`Message::defects`] does not read.
    pub(crate) fn defects_of_markup(&self) -> impl Iterator<Item = Defect> {
        let damaged = self.documents.iter().filter(|resolved| resolved.document.facts.unclosed.is_some());
        damaged.map(|resolved| Defect {
            code: FindingCode::UnclosedMarkup,
            part: resolved.part.id(),
            offset: resolved.part.body_span().start,
        })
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
        let url = label_url(root, &root.label_base())?;
        (!uri::has_scheme(&url, &["thismessage:", "cid:"])).then(|| url.into_owned())
    }

    /// The part that `url` names: a `cid:` URL, a label, or a link as it stands in a document.
    pub fn find(&self, url: &str) -> Option<Part<'m>> {
        let base =
            self.root().and_then(|root| self.document(root)).map_or_else(Base::this_message, |root| root.base.clone());
        let wanted = uri::without_fragment(base.resolve(url, encoding_rs::UTF_8));
        let id = super::named_id(url.as_bytes()).map(|id| uri::from_octets(&uri::unescape(id)).into_owned());
        let by_link = |is_it: &dyn Fn(&Link<'_>) -> bool| {
            let target = self.own_links().filter(is_it).find_map(|link| link.target())?;
            Some(self.message.part_at(target.index()))
        };
        let is_labelled = |part: &Part<'_>| {
            (id.is_some() && part.content_id() == id)
                || part.content_location().is_some_and(|label| label == url)
                || label_url(*part, &part.label_base()).is_some_and(|label| uri::split_fragment(&label).0 == wanted)
        };
        by_link(&|link| link.text() == url)
            .or_else(|| self.message.parts().filter(|part| !part.kind().is_multipart()).find(is_labelled))
            .or_else(|| by_link(&|link| link.url() == wanted))
    }

    /// A wrapping that cannot be opened is still an attachment.
    fn open_wrapped_parts(&mut self, budget: &Budget) -> Result<()> {
        let mut pending = vec![self.message];
        while let Some(message) = pending.pop() {
            for part in message.parts().filter(Part::is_wrapping) {
                let Some(inner) = part.open_message().ok().filter(|inner| !inner.top().holds_raw_mime()) else {
                    continue;
                };
                self.documents.extend(read_documents(inner, self.level, budget)?);
                self.opened.insert(part.key(), inner);
                pending.push(inner);
            }
        }
        self.documents.sort_by_key(|resolved| resolved.part.key());
        Ok(())
    }

    /// What matching has left for any one output.
    pub(crate) fn budget(&self) -> Budget {
        Budget::after(self.message, self.spent)
    }

    /// Why a wrapped message has not been opened, if a limit is the cause.
    #[cfg(feature = "filter")]
    pub(crate) fn wrapping_past_limit(&self) -> Option<Error> {
        let wrappings = self.messages().into_iter().flat_map(Message::parts).filter(Part::is_wrapping);
        wrappings.filter_map(|part| part.open_message().err()).find(|error| matches!(error, Error::Limit { .. }))
    }

    /// The message that `part` wraps.
    pub(crate) fn opened(&self, part: Part<'_>) -> Option<&'m Message<'m>> {
        self.opened.get(&part.key()).copied()
    }

    /// The message, and then those that its parts wrap.
    pub(crate) fn messages(&self) -> Vec<&'m Message<'m>> {
        let mut messages: Vec<_> = self.opened.values().copied().chain([self.message]).collect();
        messages.sort_by_key(|message| message.top().key());
        messages
    }

    pub(crate) fn documents(&self) -> &[ResolvedDocument<'m>] {
        &self.documents
    }

    /// The documents that stand in the input itself, and not in a wrapped message.
    pub(crate) fn own_documents(&self) -> &[ResolvedDocument<'m>] {
        &self.documents[..self.documents.partition_point(|resolved| self.is_own(resolved.part))]
    }

    /// Whether `part` stands in the input itself.
    pub(crate) fn is_own(&self, part: Part<'_>) -> bool {
        std::ptr::eq(part.message(), self.message)
    }

    pub(crate) fn document(&self, part: Part<'_>) -> Option<&ResolvedDocument<'m>> {
        let place = self.documents.binary_search_by_key(&part.key(), |resolved| resolved.part.key());
        self.documents.get(place.ok()?)
    }

    pub(crate) fn html_document(&self, part: Part<'_>) -> Option<&ResolvedDocument<'m>> {
        self.document(part).filter(|resolved| resolved.document.syntax.is_page())
    }
}

impl fmt::Debug for Page<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Page").field("root", &self.root()).field("level", &self.level).finish_non_exhaustive()
    }
}
