//! The rule list, applied to one link.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};

use encoding_rs::UTF_8;

use super::bases::Bases;
use super::document::Match;
use super::index::{Index, Scope, Table, label_url, last_segment, named_id, spelling_key, tidied_id};
use super::{MatchLevel, MatchRule};
use crate::base::uri::{self, Base, before_fragment, label, loose};
use crate::message::mime::Part;
use crate::page::scan::{Document, LinkKind};

/// A rule breaks with the part that it found, or with nothing if its guess fits two parts.
type Step = ControlFlow<Option<Match>>;

/// Matches the links of one document.
pub(super) struct Matcher<'a, 'm> {
    index: &'a Index<'m>,
    level: MatchLevel,
    part: Part<'m>,
    document: &'a Document<'m>,
    bases: &'a Bases,
    /// The base of the page that a stylesheet serves.
    page_base: &'a Base,
    scopes: Vec<Scope>,
    own_url: Option<Cow<'m, str>>,
    message_id: Option<Cow<'m, [u8]>>,
}

/// A link's canonical URLs under one base, without the fragment.
struct Forms<'t> {
    wire: Cow<'t, str>,
    /// Present if it differs from the wire form.
    source: Option<String>,
}

impl Forms<'_> {
    fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        [Some(&*self.wire), self.source.as_deref()].into_iter().flatten()
    }
}

impl<'a, 'm> Matcher<'a, 'm> {
    pub(super) fn new(
        index: &'a Index<'m>,
        level: MatchLevel,
        part: Part<'m>,
        document: &'a Document<'m>,
        bases: &'a Bases,
        page_base: &'a Base,
    ) -> Self {
        let own_url = label_url(part, &index.inherited.around(part).strict);
        let has_mid_link =
            (0..document.sites.len()).any(|site| uri::has_scheme(uri::trim(document.link_text(site)), &["mid:"]));
        let message_id =
            has_mid_link.then(|| label::bracketed_id(part.message_top().raw_field("Message-ID")?)).flatten();
        Self { index, level, part, document, bases, page_base, scopes: Scope::chain(part), own_url, message_id }
    }

    /// The index of the part that a site's link means, and the rule that says so.
    pub(super) fn find(&self, site: usize) -> Option<Match> {
        let text = uri::trim(self.document.link_text(site));
        // Most mail has only Content-IDs, and many links to the web.
        if !self.index.has_locations && text.starts_with("https://") {
            return None;
        }
        if text.starts_with('#') {
            return Some(Match::new(self.part, MatchRule::SameDocument));
        }
        if uri::is_inline(text) {
            return None;
        }
        let step =
            if uri::has_scheme(text, &["cid:", "mid:"]) { self.by_id(site, text) } else { self.by_url(site, text) };
        step.break_value().flatten()
    }

    /// A link that reaches nothing is looked for in each scope.
    pub(super) fn cost_of_a_link(&self) -> usize {
        32 * self.scopes.len()
    }

    /// The multipart/related scopes, and the rest of the message.
    fn split_scopes(&self) -> (&[Scope], &[Scope]) {
        self.scopes.split_at(self.scopes.len() - 1)
    }

    fn stop_below(&self, level: MatchLevel) -> Step {
        if self.level < level { Break(None) } else { Continue(()) }
    }

    fn probe_in<K: AsRef<[u8]>>(
        &self,
        scopes: &[Scope],
        table: Table,
        keys: impl Iterator<Item = K> + Clone,
        rule: MatchRule,
    ) -> Step {
        let in_scope = |&scope: &Scope| keys.clone().find_map(|key| self.index.get(table, scope, key.as_ref()));
        match scopes.iter().find_map(in_scope) {
            Some(slot) => Break((!slot.is_ambiguous).then_some(Match { part: slot.part, rule })),
            None => Continue(()),
        }
    }

    fn probe<K: AsRef<[u8]>>(
        &self,
        table: Table,
        keys: impl IntoIterator<Item = K, IntoIter: Clone>,
        rule: MatchRule,
    ) -> Step {
        self.probe_in(&self.scopes, table, keys.into_iter(), rule)
    }

    fn by_id(&self, site: usize, text: &str) -> Step {
        let octets = self.document.link_octets(site);
        let mut written: Vec<Vec<u8>> = Vec::new();
        for url in [text.as_bytes(), octets.trim_ascii()] {
            let url: Vec<u8> = url.iter().copied().filter(|byte| !b"\t\r\n".contains(byte)).collect();
            written.push(named_id(&url).map_or_else(|| self.id_in_mid(&url), |id| Continue(id.to_vec()))?);
        }
        written.dedup();
        let ids: Vec<Cow<'_, [u8]>> = written.iter().map(|id| uri::unescape(before_fragment(id))).collect();
        let (aggregates, rest) = self.split_scopes();
        self.probe_in(aggregates, Table::Id, ids.iter(), MatchRule::ContentId)?;
        self.stop_below(MatchLevel::Compatible)?;
        self.probe_in(rest, Table::Id, ids.iter(), MatchRule::WiderScope)?;
        self.probe(Table::CidLocation, &ids, MatchRule::CidLocation)?;
        // Writers do not escape a % or # in an id, so the link's text may be the id as it stands.
        self.probe(Table::Id, &written, MatchRule::TidiedId)?;
        let tidied: Vec<Vec<u8>> =
            written.iter().flat_map(|id| [tidied_id(before_fragment(id)), tidied_id(id)]).collect();
        self.probe(Table::TidiedId, &tidied, MatchRule::TidiedId)?;
        self.probe(Table::FoldedId, tidied.iter().map(|id| id.to_ascii_lowercase()), MatchRule::TidiedId)?;
        self.probe(Table::FileName, &tidied, MatchRule::FileName)?;
        self.probe(Table::RelativeName, &tidied, MatchRule::FileName)
    }

    /// `mid:MESSAGE-ID/CONTENT-ID` names a part of this message only, and `mid:MESSAGE-ID` all of it.
    fn id_in_mid(&self, url: &[u8]) -> ControlFlow<Option<Match>, Vec<u8>> {
        let mut ids = url.get(4..).unwrap_or_default().splitn(2, |&byte| byte == b'/');
        if ids.next().map(|id| uri::unescape(before_fragment(id))) != self.message_id {
            return Break(None);
        }
        ids.next()
            .map_or(Break(Some(Match::new(self.part.message_top(), MatchRule::ContentId))), |id| Continue(id.to_vec()))
    }

    fn forms<'t>(&self, site: usize, text: &'t str, octets: &[u8], base: &Base) -> Forms<'t> {
        let wire = uri::without_fragment(base.resolve(text, self.document.query_charset(site)));
        let source = (!text.is_ascii()).then(|| uri::without_fragment(base.resolve_octets(octets)).into_owned());
        Forms { source: source.filter(|source| *source != wire), wire }
    }

    fn by_url(&self, site: usize, text: &str) -> Step {
        if !self.index.has_locations {
            self.stop_below(MatchLevel::Compatible)?;
            return self.by_file_name(text);
        }
        let octets = self.document.link_octets(site);
        let strict = self.forms(site, text, &octets, &self.bases.strict);
        let spellings = [before_fragment(octets.trim_ascii()), before_fragment(text.as_bytes())];
        let (aggregates, rest) = self.split_scopes();
        if let Some(found) = aggregates.iter().find_map(|&scope| self.equal_url(scope, &strict, spellings)) {
            return Break(Some(found));
        }
        if self.own_url.as_deref() == Some(&strict.wire) {
            return Break(Some(Match::new(self.part, MatchRule::SameUrl)));
        }
        self.stop_below(MatchLevel::Compatible)?;
        if let Some(found) = self.equal_url(rest[0], &strict, spellings) {
            return Break(Some(Match { rule: MatchRule::WiderScope, ..found }));
        }
        let meant = (self.bases.meant != self.bases.strict).then(|| self.forms(site, text, &octets, &self.bases.meant));
        let both = || strict.iter().chain(meant.iter().flat_map(Forms::iter));
        self.by_tidied_url(site, text, &strict)?;
        self.probe(Table::OtherBase, both(), MatchRule::OtherBase)?;
        if let Some(meant) = &meant {
            self.probe_any_reading(meant, MatchRule::OtherBase)?;
        }
        self.probe(Table::BesidePage, both(), MatchRule::LabelBesidePage)?;
        self.probe(
            Table::RelativeText,
            spellings.map(uri::from_octets).iter().map(|text| &**text),
            MatchRule::LabelBesidePage,
        )?;
        self.by_guess(site, text, &octets)?;
        self.stop_below(MatchLevel::Loose)?;
        self.probe(Table::Loose, both().map(loose::key), MatchRule::LooseUrl)
    }

    /// The two strict rules for URLs, in one scope.
    fn equal_url(&self, scope: Scope, forms: &Forms<'_>, spellings: [&[u8]; 2]) -> Option<Match> {
        let mut found = None;
        for url in forms.iter().map(str::as_bytes) {
            let Some(first) = self.index.get(Table::Url, scope, url) else { continue };
            if spellings.iter().any(|spelling| first.is_spelled(spelling)) {
                return Some(Match { part: first.part, rule: MatchRule::SameSpelling });
            }
            let twin = |spelling: &[u8]| {
                self.index
                    .has_equal_urls
                    .then(|| self.index.get(Table::Spelling, scope, &spelling_key(url, spelling)))?
            };
            if let Some(twin) = spellings.into_iter().find_map(twin) {
                return Some(Match { part: twin.part, rule: MatchRule::SameSpelling });
            }
            let relative = spellings.into_iter().filter(|spelling| !uri::is_absolute(spelling));
            found = found.or(relative.map(last_segment).find_map(twin)).or(Some(first));
        }
        found.map(|slot| Match { part: slot.part, rule: MatchRule::SameUrl })
    }

    fn probe_any_reading(&self, forms: &Forms<'_>, rule: MatchRule) -> Step {
        [Table::Url, Table::Fragment, Table::TidiedUrl]
            .into_iter()
            .try_for_each(|table| self.probe(table, forms.iter(), rule))
    }

    fn by_tidied_url(&self, site: usize, text: &str, strict: &Forms<'_>) -> Step {
        if text.contains('#') {
            let with_fragment = self.bases.strict.resolve(text, self.document.query_charset(site));
            self.probe(Table::Url, [&*with_fragment], MatchRule::LabelFragment)?;
        }
        self.probe(Table::Fragment, strict.iter(), MatchRule::LabelFragment)?;
        self.probe(Table::TidiedUrl, strict.iter(), MatchRule::TidiedUrl)?;
        if text.contains('\\') || text.as_bytes().get(1) == Some(&b':') {
            let slashed = String::from_utf8_lossy(&label::with_slashes(text.as_bytes())).into_owned();
            let octets = crate::base::codec::charset::encode(&slashed, self.document.charset)
                .unwrap_or(slashed.as_bytes().into());
            for base in [&self.bases.strict, &self.bases.meant] {
                self.probe_any_reading(&self.forms(site, &slashed, &octets, base), MatchRule::TidiedUrl)?;
            }
        }
        Continue(())
    }

    fn by_guess(&self, site: usize, text: &str, octets: &[u8]) -> Step {
        if !text.is_ascii() {
            for base in [&self.bases.strict, &self.bases.meant] {
                let forms = Forms { wire: uri::without_fragment(base.resolve(text, UTF_8)), source: None };
                self.probe_any_reading(&forms, MatchRule::Utf8Query)?;
            }
        }
        if self.document.sites[site].kind == LinkKind::Stylesheet && *self.page_base != self.bases.meant {
            self.probe_any_reading(&self.forms(site, text, octets, self.page_base), MatchRule::ImportBesidePage)?;
        }
        self.by_file_name(text)
    }

    fn by_file_name(&self, text: &str) -> Step {
        let name = before_fragment(text.as_bytes());
        if !name.iter().any(|byte| b"/\\:?".contains(byte)) && !uri::is_remote(self.bases.meant.as_str()) {
            self.probe(Table::FileName, [name, &uri::unescape(name)], MatchRule::FileName)?;
            self.probe(Table::TidiedId, [name], MatchRule::FileName)?;
        }
        Continue(())
    }
}
