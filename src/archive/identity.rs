//! What makes a message the same message, after mail programs have been at it.

use std::collections::BTreeSet;

use super::fingerprint::Fingerprint;
use crate::base::codec::sha256;
use crate::base::uri;
use crate::message::mime::header::{Field, fields, header_len};
use crate::message::mime::{Address, Headers, Part, PartSet, TransferEncoding};
use crate::page::resolve::Page;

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
/// sent it when, and what it says and carries. `text` is all its text.
pub(super) fn across_containers(
    page: &Page<'_>,
    headers: &Headers,
    attachments: &[Part<'_>],
    text: &str,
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
    let subject = without_layout(headers.subject.as_deref().unwrap_or_default());
    let urls: BTreeSet<&str> = page
        .links()
        .map(|link| link.text())
        .filter(|url| uri::is_remote(url) || uri::has_scheme(url, &["data:", "mailto:", "tel:"]))
        .collect();
    let files = files(page, attachments);
    let (from, text) = (addresses(&headers.from), without_layout(text));
    let fields = [id.as_bytes(), from.as_bytes(), recipients.as_bytes(), date.as_bytes(), &subject, &text];
    Fingerprint::of(
        fields.into_iter().chain(urls.iter().map(|url| url.as_bytes())).chain(files.iter().map(AsRef::as_ref)),
    )
}

/// Stores wrap lines anew, and with them the marks of quotation.
fn without_layout(text: &str) -> Vec<u8> {
    let mut kept = if text.is_ascii() { text.into() } else { text.replace('\u{a0}', "").into_bytes() };
    let mut is_in_margin = true;
    kept.retain(|&byte| {
        is_in_margin = byte == b'\n' || (is_in_margin && b"> ".contains(&byte));
        !is_in_margin && !byte.is_ascii_whitespace()
    });
    kept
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

fn without_state_and_line_ends(top: Part<'_>) -> Fingerprint {
    let header =
        fields(top.raw_header()).filter(|field| !is_bookkeeping(field)).flat_map(|field| [field.name, field.value]);
    let pieces = header.chain([top.raw_body().trim_ascii_end()]);
    Fingerprint::of(pieces.map(|piece| crate::base::codec::replace(piece, b"\r", b"")))
}
