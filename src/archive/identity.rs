//! What makes a message the same message, after mail programs have been at it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::entry::Description;
use super::fingerprint::{Fingerprint, lasting_hash};
use crate::base::codec::{find_ignore_case, sha256};
use crate::base::uri;
use crate::message::mime::header::{Field, fields, header_len};
use crate::message::mime::{Address, Headers, Part, PartSet, TransferEncoding};
use crate::page::resolve::Page;
use crate::page::scan::tokens::Token;

/// Mail programs write into these whether a message is read, flagged or deleted, and how long it is.
fn is_bookkeeping(field: &Field<'_>) -> bool {
    const NAMES: [&str; 12] = [
        "Status",
        "X-Status",
        "X-Mozilla-Status",
        "X-Mozilla-Status2",
        "X-Mozilla-Keys",
        "X-Keywords",
        "X-UID",
        "X-IMAP",
        "X-IMAPbase",
        "X-Gmail-Labels",
        "Content-Length",
        "Lines",
    ];
    NAMES.iter().any(|name| field.is(name))
}

/// The digest of `message` without those fields, if it has any.
pub(super) fn content_sha256(message: &[u8]) -> Option<String> {
    let (mut pieces, mut copied) = (Vec::new(), 0);
    for field in fields(&message[..header_len(message)]).filter(is_bookkeeping) {
        pieces.push(&message[copied..field.span.start]);
        copied = field.span.end;
    }
    pieces.push(&message[copied..]);
    (copied > 0).then(|| sha256::of(&pieces))
}

/// What is the same for one mail as a file, in an mbox and in an Outlook store, each of which changes its octets: who
/// sent it when, and what it says and carries. `text` gives all its text, without its layout.
pub(super) fn across_containers(
    page: &Page<'_>,
    headers: &Headers,
    attachments: &[Part<'_>],
    text: impl FnOnce() -> Vec<u8>,
) -> Fingerprint {
    let id = headers.message_id.as_deref().unwrap_or_default();
    if id.is_empty() && (headers.date.is_none() || !page.message().is_mail()) {
        return without_state_and_line_ends(page.message().top());
    }
    let addresses = |list: &[Address]| -> String {
        list.iter()
            .filter_map(|one| one.address.as_deref().or(one.name.as_deref()))
            .flat_map(|address| [address, ","])
            .collect::<String>()
            .to_lowercase()
    };
    // A store may add blind copies and rename recipients, so these count only where there is no id.
    let recipients = if id.is_empty() { addresses(&headers.to) + &addresses(&headers.cc) } else { String::new() };
    let date = headers.date.map(|date| date.timestamp().to_string()).unwrap_or_default();
    let subject = without_layout(headers.subject.as_deref().unwrap_or_default(), false);
    let urls: BTreeSet<&str> = page
        .links()
        .filter(|link| !link.site().is_lazy)
        .map(|link| link.text())
        .filter(|url| uri::is_remote(url) || uri::has_scheme(url, &["data:", "mailto:", "tel:"]))
        .collect();
    let (files, text) = (files(page, attachments), text());
    let from = addresses(&headers.from);
    let fields = [id.as_bytes(), from.as_bytes(), recipients.as_bytes(), date.as_bytes(), &subject, &text];
    Fingerprint::of(
        fields.into_iter().chain(urls.iter().map(|url| url.as_bytes())).chain(files.iter().map(AsRef::as_ref)),
    )
}

/// Stores wrap lines anew, and with them the marks of quotation. `parts_numbers` keeps "1 250" apart from "12 50".
pub(super) fn without_layout(text: &str, parts_numbers: bool) -> Vec<u8> {
    let text = if text.is_ascii() {
        Cow::Borrowed(text)
    } else {
        text.replace('\u{a0}', if parts_numbers { " " } else { "" }).into()
    };
    let (mut kept, mut len, mut is_after_gap) = (vec![0_u8; text.len()], 0, false);
    for (number, line) in text.split('\n').enumerate() {
        is_after_gap |= number > 0;
        for byte in line.trim_start_matches(['>', ' ']).bytes() {
            if byte.is_ascii_digit()
                && is_after_gap
                && parts_numbers
                && kept[..len].last().is_some_and(u8::is_ascii_digit)
            {
                (kept[len], len) = (b' ', len + 1);
            }
            // Each byte is written and then kept or not, since a branch at every space is slow.
            (kept[len], is_after_gap) = (byte, byte.is_ascii_whitespace());
            len += usize::from(!is_after_gap);
        }
    }
    kept.truncate(len);
    kept
}

/// Which cells of each row have text, which the text of a table that only lays out a page does not tell.
pub(super) fn shape_of_tables(page: &Page<'_>) -> Vec<u8> {
    let mut shape = Vec::new();
    let pages = page.documents().iter().map(|resolved| &resolved.document).filter(|document| document.syntax.is_page());
    for document in pages.filter(|document| find_ignore_case(document.text(), "<td").is_some()) {
        for (token, span) in document.tokens() {
            match token {
                Token::Start(tag) if matches!(&*tag.name, "td" | "th") => shape.push(b'|'),
                Token::Start(tag) if tag.name == "tr" => shape.push(b'\n'),
                Token::Text
                    if shape.last() == Some(&b'|') && !htmlize::unescape(&document.text()[span]).trim().is_empty() =>
                {
                    shape.push(b'x')
                }
                _ => {}
            }
        }
    }
    shape
}

/// What copies of one mail may differ in, as short hashes: To with Cc, Bcc, Reply-To, and what only the plain version says.
/// 0 stands for none.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Addressing([u32; 4]);

impl Addressing {
    pub(super) fn of(message: &Description) -> Self {
        let hash = |lists: &[&Vec<String>]| {
            let bare = lists.iter().copied().flatten().filter_map(|text| text.trim_end_matches('>').rsplit('<').next());
            let addresses = BTreeSet::from_iter(bare.filter(|address| address.contains('@')).map(str::to_lowercase));
            if addresses.is_empty() { 0 } else { lasting_hash(addresses) as u32 | 1 }
        };
        let plain = message.plain_version.map_or(0, |digest| digest.first_half() as u32 | 1);
        Self([hash(&[&message.recipients, &message.cc]), hash(&[&message.bcc]), hash(&[&message.reply_to]), plain])
    }

    /// Whether a copy with these tells nothing that one with `other` does not.
    pub(super) fn is_within(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(&own, other)| own == 0 || own == other)
    }
}

/// The content of each attachment and picture. A wrapping counts by what is in it.
fn files(page: &Page<'_>, attachments: &[Part<'_>]) -> BTreeSet<Fingerprint> {
    let attached: PartSet = attachments.iter().copied().collect();
    let is_file = |part: &Part<'_>| attached.contains(*part) || !part.media_type().starts_with("text/");
    let leaves = page.messages().into_iter().flat_map(|message| message.parts()).filter(|part| !part.is_container());
    leaves.filter(|part| page.opened(*part).is_none() && is_file(part)).map(content).collect()
}

fn content(part: Part<'_>) -> Fingerprint {
    if part.media_type().starts_with("text/") || part.transfer_encoding() != TransferEncoding::Base64 {
        let body = part.body();
        // An mbox changes the line ends of whatever is not in base64.
        if simdutf8::basic::from_utf8(&body).is_ok() || part.media_type().starts_with("text/") {
            return Fingerprint::of([crate::base::codec::replace(body.trim_ascii_end(), b"\r", b"")]);
        }
    }
    let mut digest = blake3::Hasher::new();
    part.body_pieces().for_each(|piece| _ = digest.update(&piece));
    digest.into()
}

pub(super) fn without_state_and_line_ends(top: Part<'_>) -> Fingerprint {
    let header =
        fields(top.raw_header()).filter(|field| !is_bookkeeping(field)).flat_map(|field| [field.name, field.value]);
    // As `Fingerprint::of` would take them, without a copy of the whole body.
    let (mut digest, mut kept) = (blake3::Hasher::new(), Vec::new());
    for piece in header.chain([top.raw_body().trim_ascii_end()]) {
        digest.update(&((piece.len() - memchr::memchr_iter(b'\r', piece).count()) as u64).to_le_bytes());
        for chunk in piece.chunks(128 << 10) {
            let mut start = 0;
            for end in memchr::memchr_iter(b'\r', chunk).chain([chunk.len()]) {
                kept.extend_from_slice(&chunk[std::mem::replace(&mut start, end + 1)..end]);
            }
            digest.update(&kept);
            kept.clear();
        }
    }
    digest.into()
}
