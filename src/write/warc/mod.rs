//! [WARC 1.1](https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/) (ISO 28500).

mod listed;
mod replay;

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::base::codec::{hex, sha256};
use crate::base::diag::{Error, Result};
use crate::base::uri;
use crate::message::mime::{Date, Part, media};
use crate::page::resolve::Page;
use crate::write::html::output::Output;
use crate::write::html::stored::document_extension;
use crate::write::html::{Converter, Receiver, documents, message};
pub(crate) use listed::ListedPage;
use replay::Replay;

/// Not `text/plain`, which pywb serves as HTML if it looks like that.
const SOURCE_TYPE: &str = "text/x-source";

/// Writes messages as WARC 1.1 records, the same ones on every run.
///
/// Each message gives a `warcinfo` record and these `resource` records: the message itself; each part, unchanged; and a
/// copy of each page and stylesheet with its links rewritten, because replay tools know nothing of `cid:` or of the
/// matching rules. The copies, and all that they link to, are under `http://HASH.mhtml.invalid/`. A page's own URL has
/// its copy, and any other part's the part. Unless the converter allows scripts, the copies have none, and a part that
/// may have one is stored as `text/x-source`.
///
/// ```
/// # let bytes = std::fs::read("samples/newsletter.eml")?;
/// let message = mhtml::Message::parse(&bytes)?;
/// let mut warc = mhtml::WarcWriter::new(Vec::new()).gzip(true);
/// let replay_url = warc.write(&message.resolve()?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct WarcWriter<W> {
    out: W,
    gzip: bool,
    fallback_date: Option<Date>,
    converter: Converter,
    salt: String,
    messages: u64,
}

enum Kind<'a> {
    Info,
    Resource(&'a str),
    Metadata,
}

/// What the records of one message share.
struct Capture {
    date: String,
    seed: String,
    records: u64,
}

impl<W: Write> WarcWriter<W> {
    /// A writer of uncompressed records. `out` should be buffered.
    pub fn new(out: W) -> Self {
        Self { out, gzip: false, fallback_date: None, converter: Converter::new(), salt: String::new(), messages: 0 }
    }

    /// Compresses each record by itself, as a `.warc.gz` file must.
    pub fn gzip(self, gzip: bool) -> Self {
        Self { gzip, ..self }
    }

    /// The WARC-Date of a message that has no date of its own. Without this it is the time of writing.
    pub fn fallback_date(self, date: Date) -> Self {
        Self { fallback_date: Some(date), ..self }
    }

    /// How the copies for replay are written. [`Converter::safe`] is refused, since a WARC keeps every part as it is.
    pub fn converter(self, converter: Converter) -> Self {
        Self { converter, ..self }
    }

    /// Names where the messages come from. Record ids depend on it, so that equal messages from two writers differ.
    pub fn source_name(self, name: impl Into<String>) -> Self {
        Self { salt: name.into(), ..self }
    }

    /// The output. Each message has been flushed to it.
    pub fn into_inner(self) -> W {
        self.out
    }

    /// Writes the records of one message, and returns the URL at which it replays.
    ///
    /// # Errors
    /// [`Error::Io`] and [`Error::Limit`]; some records may have been written.
    pub fn write(&mut self, page: &Page<'_>) -> Result<String> {
        if self.converter.safe {
            return Err(Error::invalid("converter", "a WARC keeps every part unchanged, so it cannot be safe"));
        }
        let (message, converter) = (page.message(), Converter { receiver: Receiver::Replay, ..self.converter.clone() });
        let original = message.original();
        let hash = sha256::of(&[&original]);
        let site = format!("http://{}.mhtml.invalid/", &hash[..24]);
        let mut capture = self.capture(&hash, message.headers().date.or_else(|| message.arrival_date()));

        let (layout, budget) = (converter.layout(page), page.budget());
        let Replay { addresses, copies, own_url, originals } = Replay::plan(&converter, page, &layout, &site);
        let listed = ListedPage {
            url: own_url.clone().filter(|url| uri::has_scheme(url, &["http:", "https:"])).unwrap_or(site.clone()),
            timestamp: capture.date.replace(|letter: char| !letter.is_ascii_digit(), ""),
            title: page.title().unwrap_or_default(),
        };
        self.record(&mut capture, Kind::Info, "application/warc-fields", listed.into_info().as_bytes())?;
        self.record(&mut capture, Kind::Resource(&format!("{site}message.eml")), "message/rfc822", &original)?;

        let mut text = Vec::new();
        message::write_index(
            &converter,
            page,
            &layout,
            Output::new(&mut text, message, &budget).with_addresses(&addresses),
        )?;
        for url in [&site].into_iter().chain(&own_url) {
            self.record(&mut capture, Kind::Resource(url), "text/html; charset=utf-8", &text)?;
        }
        for (copy, url) in copies {
            text.clear();
            documents::write_file(
                &converter,
                page,
                copy,
                Output::new(&mut text, message, &budget).with_addresses(&addresses),
            )?;
            let media_type = media::from_file_name(&format!(".{}", document_extension(copy))).unwrap_or_default();
            self.record(&mut capture, Kind::Resource(&url), &format!("{media_type}; charset=utf-8"), &text)?;
        }
        for (part, url) in originals {
            let content_type = content_type(page, part);
            // The octets stay as they are, so only their type can keep a replay from running them.
            let content_type = match content_type.split_once(';') {
                _ if !replay::would_run(&converter, part) => &content_type,
                Some((_, charset)) => &format!("{SOURCE_TYPE};{charset}"),
                None => SOURCE_TYPE,
            };
            self.record_in_pieces(&mut capture, Kind::Resource(&url), content_type, || part.body_pieces())?;
        }
        self.out.flush()?;
        Ok(site)
    }

    /// Writes a `metadata` record, such as a list of what the file holds. Its date is the fallback date.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `media_type` is not like `type/subtype`, and [`Error::Io`].
    pub fn write_metadata(&mut self, media_type: &str, content: &[u8]) -> Result<()> {
        if !media::is_well_formed(media_type) {
            return Err(Error::invalid("media type", format!("{media_type:?} is not like type/subtype")));
        }
        let mut capture = self.capture(&sha256::of(&[content]), None);
        self.record(&mut capture, Kind::Metadata, media_type, content)?;
        Ok(self.out.flush()?)
    }

    fn capture(&mut self, hash: &str, date: Option<Date>) -> Capture {
        let date = date.or(self.fallback_date).unwrap_or_else(Date::now);
        self.messages += 1;
        let seed = format!("{hash} {} {}", self.salt, self.messages);
        Capture { date: date.in_utc().to_string(), seed, records: 0 }
    }

    fn record(&mut self, capture: &mut Capture, kind: Kind<'_>, content_type: &str, block: &[u8]) -> Result<()> {
        self.record_in_pieces(capture, kind, content_type, || std::iter::once(block))
    }

    /// The header has the block's length and digest, so `pieces` is called twice.
    fn record_in_pieces<P: Iterator<Item: AsRef<[u8]>>>(
        &mut self,
        capture: &mut Capture,
        kind: Kind<'_>,
        content_type: &str,
        pieces: impl Fn() -> P,
    ) -> Result<()> {
        let (mut hasher, mut len) = (Sha256::new(), 0);
        for piece in pieces() {
            hasher.update(&piece);
            len += piece.as_ref().len();
        }
        // A digest is a token, which the padding of base32 may not stand in.
        let digest = format!("sha256:{}", hex(&hasher.finalize()));
        let own = match kind {
            Kind::Resource(url) => format!(
                "resource\r\nWARC-Target-URI: {url}\r\nWARC-Warcinfo-ID: {}\r\nWARC-Payload-Digest: {digest}",
                record_id(&capture.seed, 0)
            ),
            Kind::Info => "warcinfo".to_owned(),
            Kind::Metadata => "metadata".to_owned(),
        };
        let header = format!(
            "WARC/1.1\r\nWARC-Type: {own}\r\nWARC-Record-ID: {}\r\nWARC-Date: {}\r\nWARC-Block-Digest: {digest}\r\n\
             Content-Type: {content_type}\r\nContent-Length: {}\r\n\r\n",
            record_id(&capture.seed, capture.records),
            capture.date,
            len
        );
        capture.records += 1;
        let write_to = |out: &mut dyn Write| {
            out.write_all(header.as_bytes())?;
            pieces().try_for_each(|piece| out.write_all(piece.as_ref()))?;
            out.write_all(b"\r\n\r\n")
        };
        if self.gzip {
            let mut member = GzEncoder::new(&mut self.out, Compression::default());
            write_to(&mut member)?;
            member.finish()?;
        } else {
            write_to(&mut self.out)?;
        }
        Ok(())
    }
}

fn content_type(page: &Page<'_>, part: Part<'_>) -> String {
    let declared = || encoding_rs::Encoding::for_label_no_replacement(&part.charset_label()?);
    // The record has the body as it came, and a browser knows no name for such a charset.
    if page.document(part).is_some_and(|linked| linked.document.legacy_body().is_some()) {
        return part.detected_media_type().into_owned();
    }
    let (media_type, charset) = match page.document(part) {
        Some(linked) if linked.document.syntax == crate::page::scan::Syntax::Css => {
            ("text/css".into(), Some(linked.document.charset))
        }
        linked => (part.detected_media_type(), linked.map(|linked| linked.document.charset).or_else(declared)),
    };
    match charset.filter(|_| media_type.starts_with("text/")) {
        Some(charset) => format!("{media_type}; charset={}", charset.name()),
        None => media_type.into_owned(),
    }
}

/// A UUID of version 8, which RFC 9562 leaves to names hashed with SHA-256.
fn record_id(seed: &str, number: u64) -> String {
    let id = sha256::of(&[format!("{seed} {number}").as_bytes()]);
    format!("<urn:uuid:{}-{}-8{}-8{}-{}>", &id[..8], &id[8..12], &id[12..15], &id[15..18], &id[18..30])
}
