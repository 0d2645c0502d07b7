//! Reads every document of a message once, pages before what they link to, and matches its links.

use std::collections::VecDeque;
use std::ops::Range;

use super::ahead::{ScannedAhead, scan_up_to};
use super::bases::Inherited;
use super::document::Match;
use super::index::Index;
use super::matcher::Matcher;
use super::{MatchLevel, ResolvedDocument};
use crate::base::codec::charset::Charset;
use crate::base::diag::Result;
use crate::base::threads::side_by_side;
use crate::base::uri::Base;
use crate::message::mime::{Budget, COST_OF_PARSING, Message, Part, PartKind, media};
use crate::page::scan::{Document, LinkKind, Site, Syntax};

/// From this many links on, matching them takes long enough to pay for a second thread.
const MANY_LINKS: usize = 1024;

/// The budget, and with it the clock, is asked before each round of so many links.
const LINKS_IN_A_ROUND: usize = 8192;

/// What a stylesheet or frame inherits from the first page that links to it.
#[derive(Clone)]
struct Referrer {
    charset: Charset,
    base: Base,
    page_base: Base,
}

/// A document that is still to be read.
struct Pending<'m> {
    part: Part<'m>,
    syntax: Syntax,
    referrer: Option<Referrer>,
}

struct Reader<'b, 'm> {
    index: Index<'m>,
    level: MatchLevel,
    pending: VecDeque<Pending<'m>>,
    scanned_ahead: ScannedAhead<'m>,
    is_taken: Vec<bool>,
    budget: &'b Budget,
}

/// The documents in the order of their parts.
pub(super) fn read_documents<'m>(
    message: &'m Message<'m>,
    level: MatchLevel,
    budget: &Budget,
) -> Result<Vec<ResolvedDocument<'m>>> {
    let inherited = Inherited::new(message, |len| budget.spend_work(len))?;
    let mut candidates: Vec<_> = message.parts().filter_map(|part| Some((part, declared_syntax(part)?))).collect();
    let root = message.top().root();
    candidates.sort_by_key(|&(part, syntax)| (Some(part) != root, !syntax.is_page()));
    let ahead = if budget.counts_memory() { &[] } else { &candidates[..] };
    let (scanned_ahead, index) = ScannedAhead::while_making(ahead, || Index::new(message, inherited));
    let is_taken = vec![false; message.parts().len()];
    let mut reader = Reader { index, level, pending: VecDeque::new(), scanned_ahead, is_taken, budget };
    let mut documents = Vec::new();
    for (part, syntax) in candidates {
        reader.take(part, syntax, || None);
        while let Some(Pending { part, syntax, referrer }) = reader.pending.pop_front() {
            documents.push(reader.read(part, syntax, referrer)?);
        }
    }
    documents.sort_by_key(|resolved| resolved.part.index());
    Ok(documents)
}

/// Nothing tells how many links a document has before it is scanned. So memory is taken for some, and for more if need be.
fn scan_and_pay<'m>(
    part: Part<'m>,
    syntax: Syntax,
    inherited_charset: Option<Charset>,
    budget: &Budget,
) -> Result<Document<'m>> {
    let len = part.raw_body().len();
    let mut most_sites = (len / 64).clamp(16, 16 << 10);
    loop {
        let scope = budget.memory_scope();
        // The decoded octets, and their text, which may be twice as long.
        budget.take_memory(len.saturating_mul(3).saturating_add(most_sites.saturating_mul(Site::MEMORY)))?;
        let document = scan_up_to(most_sites, part, syntax, inherited_charset)?;
        drop(scope);
        if document.sites.len() <= most_sites {
            return budget.take_memory(document.memory()).map(|()| document);
        }
        budget.check_time()?;
        most_sites *= 4;
    }
}

/// Each URL may be as long as its base, and whoever asks for it holds it. No honest base is long.
fn cost_under_base(len: usize) -> usize {
    len + len.saturating_sub(512) * COST_OF_PARSING
}

fn declared_syntax(part: Part<'_>) -> Option<Syntax> {
    let syntax = Syntax::of(&part.media_type()).filter(|_| part.kind() == PartKind::Leaf)?;
    // A server's error page is sometimes a picture, and the other way round.
    Syntax::of(&part.detected_media_type()).map(|_| syntax)
}

/// The syntax of a part whose type says little, by the way it is used.
fn syntax_by_use(target: Part<'_>, kind: LinkKind) -> Option<Syntax> {
    match kind {
        _ if !target.may_be_any_document() || !kind.is_resource() => declared_syntax(target),
        LinkKind::Stylesheet => Some(Syntax::Css),
        // Internet Explorer types a frame by the extension of its address.
        LinkKind::Frame | LinkKind::Object if media::is_generic(&target.media_type()) && begins_like_html(target) => {
            Some(Syntax::Html)
        }
        _ => Syntax::of(&target.detected_media_type()),
    }
}

fn begins_like_html(part: Part<'_>) -> bool {
    let start = part.first_piece(1024);
    let text = encoding_rs::UTF_8.decode(&start).0.to_ascii_lowercase();
    let has_tag =
        ["<!doctype html", "<html", "<head", "<body", "<frameset", "<div", "<p>", "<table", "<script", "<meta", "<!--"];
    text.trim_start().starts_with('<') && !text.contains("<svg xmlns") && has_tag.iter().any(|tag| text.contains(tag))
}

impl<'m> Reader<'_, 'm> {
    fn take(&mut self, part: Part<'m>, syntax: Syntax, referrer: impl FnOnce() -> Option<Referrer>) {
        if !std::mem::replace(&mut self.is_taken[part.index()], true) {
            self.pending.push_back(Pending { part, syntax, referrer: referrer() });
        }
    }

    fn read(&mut self, part: Part<'m>, syntax: Syntax, referrer: Option<Referrer>) -> Result<ResolvedDocument<'m>> {
        self.budget.check_time()?;
        let inherited_charset = referrer.as_ref().filter(|_| syntax != Syntax::Svg).map(|referrer| referrer.charset);
        let document = if self.budget.counts_memory() {
            scan_and_pay(part, syntax, inherited_charset, self.budget)?
        } else {
            self.scanned_ahead.take_or_scan(part, syntax, inherited_charset)?
        };

        let around = self.index.inherited.around(part);
        let mut bases = around.enter(part);
        // Chromium moves <style> and srcdoc into parts with no usable location; their links keep the page's base.
        if let Some(referrer) = referrer.as_ref().filter(|_| bases.meant == around.meant) {
            let is_located = part.location_octets().is_some_and(|label| super::named_id(&label).is_none());
            bases.meant = if is_located { bases.meant } else { referrer.base.clone() };
        }
        if let Some(href) = &document.facts.base_href {
            bases = bases.with_base_element(href);
        }
        let page_base =
            referrer.filter(|_| syntax == Syntax::Css).map_or(bases.meant.clone(), |referrer| referrer.page_base);
        let longest = [&bases.strict, &bases.meant, &page_base].map(|base| base.as_str().len()).into_iter().max();
        self.budget.spend_work(cost_under_base(longest.unwrap_or(0)).saturating_mul(document.sites.len() + 1))?;

        let matcher = Matcher::new(&self.index, self.level, part, &document, &bases, &page_base);
        let target = |site: usize| to_leaf(part, matcher.find(site)?, document.sites[site].kind);
        let targets = self.match_links(document.sites.len(), matcher.cost_of_a_link(), target)?;
        let base = if self.level == MatchLevel::Strict { bases.strict.clone() } else { bases.meant.clone() };
        for (site, found) in document.sites.iter().zip(&targets) {
            let Some(found) = found else { continue };
            let target = part.message().part_at(found.part as usize);
            if site.kind.is_resource()
                && !target.is_plain_picture()
                && let Some(syntax) = syntax_by_use(target, site.kind)
            {
                let referrer =
                    || Referrer { charset: document.charset, base: bases.meant.clone(), page_base: page_base.clone() };
                self.take(target, syntax, || Some(referrer()));
            }
        }
        let resolved =
            ResolvedDocument { part, document, base, strict_base: bases.strict, targets, inline_frames: Vec::new() };
        self.with_inline_frames(resolved, 1)
    }

    fn match_links(
        &self,
        count: usize,
        cost_of_a_link: usize,
        target: impl Fn(usize) -> Option<Match> + Sync,
    ) -> Result<Vec<Option<Match>>> {
        let targets_of = |sites: Range<usize>| sites.map(&target).collect::<Vec<_>>();
        let mut targets = Vec::with_capacity(count);
        while targets.len() < count {
            let round = targets.len()..count.min(targets.len() + LINKS_IN_A_ROUND);
            self.budget.spend_work(cost_of_a_link.saturating_mul(round.len()))?;
            if round.len() < MANY_LINKS {
                targets.extend(round.map(&target));
            } else {
                let middle = round.start.midpoint(round.end);
                let (front, back) = side_by_side(|| targets_of(round.start..middle), || targets_of(middle..round.end));
                targets.extend(front.into_iter().chain(back));
            }
        }
        Ok(targets)
    }

    /// Gives each `srcdoc` a document of its own, which shares the outer one's matches.
    fn with_inline_frames(&mut self, mut outer: ResolvedDocument<'m>, depth: usize) -> Result<ResolvedDocument<'m>> {
        for srcdoc in &outer.document.facts.srcdocs {
            // Each level around this one has scanned it too.
            self.budget.spend_work((srcdoc.len() + 512).saturating_mul(depth))?;
            let targets = outer.targets[outer.document.sites_in(srcdoc)].to_vec();
            self.budget.take_memory(size_of::<ResolvedDocument<'_>>() + srcdoc.len() + targets.len() * Site::MEMORY)?;
            if let Some(document) =
                outer.document.inline_frame(srcdoc).filter(|inner| inner.sites.len() == targets.len())
            {
                let (base, strict_base) = (outer.base.clone(), outer.strict_base.clone());
                let inner = ResolvedDocument {
                    part: outer.part,
                    document,
                    base,
                    strict_base,
                    targets,
                    inline_frames: Vec::new(),
                };
                outer.inline_frames.push((srcdoc.start, self.with_inline_frames(inner, depth + 1)?));
            }
        }
        Ok(outer)
    }
}

/// A link to a multipart reaches its root, and one to versions of the same content the last that suits it.
fn to_leaf(from: Part<'_>, found: Match, kind: LinkKind) -> Option<Match> {
    let part = from.message().part_at(found.part as usize);
    let versions = || part.versions().filter(|version| !version.is_container());
    let leaf = match kind {
        _ if !part.kind().is_multipart()
            && part.parent().is_none_or(|parent| parent.kind() != PartKind::Alternative) =>
        {
            Some(part)
        }
        LinkKind::Image => versions().filter(|version| media::is_web_picture(&version.detected_media_type())).last(),
        LinkKind::Frame | LinkKind::Hyperlink => {
            versions().filter(|version| media::is_html(&version.media_type())).last().filter(|_| !part.is_container())
        }
        _ => None,
    };
    let usual = || if part.kind().is_multipart() { part.root().or_else(|| part.children().next()) } else { Some(part) };
    Some(Match::new(leaf.or_else(usual)?, found.rule))
}
