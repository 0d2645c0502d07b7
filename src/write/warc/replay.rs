//! The URLs under which a message's parts stand in a WARC file.

use foldhash::HashSet;

use crate::base::uri;
use crate::message::mime::{Message, Part, PartKind, PartSet};
use crate::page::resolve::{Page, ResolvedDocument, label_url};
use crate::page::scan::Syntax;
use crate::reading::layout::Layout;
use crate::write::html::Converter;
use crate::write::html::active::{self, Forbidden};
use crate::write::html::output::Addresses;
use crate::write::html::stored::{document_extension, linked_parts, stem_and_extension, url_of};
use crate::write::html::urls::rewritten;

#[derive(Default)]
pub(super) struct Replay<'p> {
    pub(super) addresses: Addresses,
    /// The documents that are written again with their links rewritten, besides the page itself.
    pub(super) copies: Vec<(&'p ResolvedDocument<'p>, String)>,
    /// The address that the page was saved from, where it replays too.
    pub(super) own_url: Option<String>,
    /// The parts that are stored as they are. One may have two URLs.
    pub(super) originals: Vec<(Part<'p>, String)>,
}

impl<'p> Replay<'p> {
    /// `site` is the URL of the page itself, and whatever has no web address gets one under it.
    pub(super) fn plan(options: &Converter, page: &'p Page<'p>, layout: &Layout<'p>, site: &str) -> Self {
        let linked = linked_parts(options, page, layout);
        let needed: PartSet = linked.iter().chain(&layout.attachments).copied().collect();
        let is_stored =
            |part: &Part<'_>| !part.is_container() || (part.kind() == PartKind::Message && needed.contains(*part));
        let attached: PartSet = layout.attachments.iter().copied().collect();
        let mut replay = Self::default();
        let mut own_urls = HashSet::default();
        let messages = page.messages();
        let tops: PartSet = messages.iter().map(|message| message.top()).collect();
        let made_for_browsers = linked.iter().filter(|part| !tops.contains(part.message().top()));
        for part in
            messages.iter().copied().flat_map(Message::parts).filter(is_stored).chain(made_for_browsers.copied())
        {
            // Another message may have the same URL with other content, so a copy links only to what is under `site`.
            let address = format!("{site}parts/{}.{}", part.id(), url_of(&stem_and_extension(part).1));
            // Replay tools compare URLs without case, and would take a later part for an earlier one.
            let own = own_url(part).filter(|url| own_urls.insert(url.to_lowercase()));
            // A page replays there as its copy, which runs no script and finds its parts.
            let own = match (own, page.html_document(part)) {
                (Some(url), Some(_)) if page.root() == Some(part) => replay.own_url.replace(url),
                (Some(url), Some(resolved)) => {
                    replay.copies.push((resolved, url));
                    None
                }
                (own, _) => own,
            };
            let is_linked_as_it_is = needed.contains(part) && rewritten(page, part).is_none();
            let needs_address = own.is_none() || is_linked_as_it_is || attached.contains(part);
            replay.originals.extend(own.map(|url| (part, url)));
            replay.originals.extend(needs_address.then(|| (part, address.clone())));
            replay.addresses.attached.insert(part.key(), address.clone());
            replay.addresses.linked.insert(part.key(), address);
        }
        for part in linked {
            // As a `data:` URL such an SVG still shows as a picture, in which nothing runs.
            if page.document(part).is_some_and(|resolved| resolved.document.syntax == Syntax::Svg)
                && would_run(options, part)
            {
                replay.addresses.linked.remove(&part.key());
                continue;
            }
            let Some(copy) = rewritten(page, part) else { continue };
            let mut address = site.to_owned();
            if page.root() != Some(copy.part) {
                address += &format!("view/{}.{}", copy.part.id(), document_extension(copy));
                replay.copies.push((copy, address.clone()));
            }
            replay.addresses.linked.insert(copy.part.key(), address);
        }
        replay
    }
}

/// Whether `part` could run a script that is not allowed, if a replay served it under its own type.
pub(super) fn would_run(options: &Converter, part: Part<'_>) -> bool {
    let forbidden = Forbidden { connections: false, requests: false, ..options.forbidden() };
    forbidden.scripts && may_replay_as_markup(part) && active::may_act(&part.body(), forbidden)
}

/// pywb takes plain text for HTML if it begins with a tag.
fn may_replay_as_markup(part: Part<'_>) -> bool {
    let media_type = part.detected_media_type();
    let begins_with_tag = || {
        let first_mark = |piece: &[u8]| piece.iter().copied().find(u8::is_ascii_graphic);
        part.body_pieces().find_map(|piece| first_mark(&piece)) == Some(b'<')
    };
    active::is_markup(&media_type) || (media_type == "text/plain" && begins_with_tag())
}

/// A part's absolute location, with nothing in it that could end a header line.
fn own_url(part: Part<'_>) -> Option<String> {
    let url = label_url(part, &part.label_base()).filter(|url| !uri::has_scheme(url, &["cid:", "thismessage:"]))?;
    // A sender must not put records into the replay of another message.
    if !uri::is_absolute(url.as_bytes()) || url.to_ascii_lowercase().contains(".mhtml.invalid") {
        return None;
    }
    let unsafe_octets = const { &percent_encoding::CONTROLS.add(b' ').add(b'<').add(b'>') };
    Some(percent_encoding::utf8_percent_encode(uri::split_fragment(&url).0, unsafe_octets).to_string())
}
