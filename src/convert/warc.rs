//! WARC 1.1 (ISO 28500).

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use foldhash::HashSet;
use sha2::{Digest, Sha256};

use super::Converter;
use super::exporter::{Addresses, Exporter};
use super::stored::{document_extension, linked_parts, stem_and_extension, url_of};
use crate::diag::{Error, Result};
use crate::mime::{Date, Part, PartKind};
use crate::resolve::{Page, label_base, label_url};
use crate::uri;

/// Writes messages as WARC 1.1 records, the same ones on every run.
///
/// Each message gives a `warcinfo` record and these `resource` records: the message itself; each part, unchanged,
/// under its own URL; and a copy of each page and stylesheet with its links rewritten, because replay tools know
/// nothing of `cid:` or of the matching rules. Whatever has no web address gets one under `http://HASH.mhtml.invalid/`.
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
        let message = page.message();
        let original = message.original();
        let hash = hex(&Sha256::digest(&original));
        let site = format!("http://{}.mhtml.invalid/", &hash[..24]);
        let mut capture = self.capture(&hash, message.headers().date);

        let info = concat!("software: mhtml/", env!("CARGO_PKG_VERSION"), "\r\nformat: WARC File Format 1.1\r\n");
        self.record(&mut capture, Kind::Info, "application/warc-fields", info.as_bytes())?;
        self.record(&mut capture, Kind::Resource(&format!("{site}message.eml")), "message/rfc822", &original)?;

        let linked = linked_parts(&self.converter, page);
        let mut addresses = Addresses::default();
        let attached = page.all_attachments();
        let needed: HashSet<usize> = linked.iter().chain(&attached).map(Part::index).collect();
        let mut own_urls = HashSet::default();
        let mut originals = Vec::new();
        for part in message
            .parts()
            .filter(|part| !part.is_container() || (part.kind() == PartKind::Message && needed.contains(&part.index())))
        {
            let made_up = format!("{site}parts/{}.{}", part.id(), url_of(&stem_and_extension(part).1));
            // Replay tools compare URLs without case, and would take a later part for an earlier one.
            let own = own_url(part).filter(|url| own_urls.insert(url.to_lowercase()));
            let is_replayable = own.as_ref().is_some_and(|url| uri::has_scheme(url, &["http:", "https:"]));
            let address = own.clone().filter(|_| is_replayable).unwrap_or(made_up);
            let is_copied =
                own.is_some() && !is_replayable && needed.contains(&part.index()) && page.document(part).is_none();
            originals.push((part, own.unwrap_or(address.clone())));
            originals.extend(is_copied.then(|| (part, address.clone())));
            addresses.attached.insert(part.index(), address.clone());
            addresses.linked.insert(part.index(), address);
        }
        let copies: Vec<_> = linked.iter().filter_map(|&part| Exporter::rewritten(page, part)).collect();
        for copy in &copies {
            let name = format!("view/{}.{}", copy.part.id(), document_extension(copy));
            addresses.linked.insert(
                copy.part.index(),
                if page.root() == Some(copy.part) { site.clone() } else { site.clone() + &name },
            );
        }

        let (converter, mut text) = (self.converter.clone(), Vec::new());
        let mut left = Exporter::new(&converter, page, Some(&addresses), &mut text).write_index()?;
        self.record(&mut capture, Kind::Resource(&site), "text/html; charset=utf-8", &text)?;
        for copy in copies.into_iter().filter(|copy| page.root() != Some(copy.part)) {
            text.clear();
            left = Exporter::new(&converter, page, Some(&addresses), &mut text).write_file(copy, left)?;
            let media_type =
                crate::mime::media::from_file_name(&format!(".{}", document_extension(copy))).unwrap_or_default();
            self.record(
                &mut capture,
                Kind::Resource(&addresses.linked[&copy.part.index()]),
                &format!("{media_type}; charset=utf-8"),
                &text,
            )?;
        }
        for (part, url) in originals {
            self.record(&mut capture, Kind::Resource(&url), &content_type(page, part), &part.body())?;
        }
        self.out.flush()?;
        Ok(site)
    }

    /// Writes a `metadata` record, such as a list of what the file holds. Its date is the fallback date.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `media_type` is not like `type/subtype`, and [`Error::Io`].
    pub fn write_metadata(&mut self, media_type: &str, content: &[u8]) -> Result<()> {
        if !crate::mime::media::is_well_formed(media_type) {
            return Err(Error::invalid("media type", format!("{media_type:?} is not like type/subtype")));
        }
        let mut capture = self.capture(&hex(&Sha256::digest(content)), None);
        self.record(&mut capture, Kind::Metadata, media_type, content)?;
        Ok(self.out.flush()?)
    }

    fn capture(&mut self, hash: &str, date: Option<Date>) -> Capture {
        let date = date.or(self.fallback_date).unwrap_or_else(Date::now);
        self.messages += 1;
        let seed = format!("{hash} {} {}", self.salt, self.messages);
        Capture { date: Date::from_timestamp(date.timestamp()).to_string(), seed, records: 0 }
    }

    fn record(&mut self, capture: &mut Capture, kind: Kind<'_>, content_type: &str, block: &[u8]) -> Result<()> {
        let digest = format!("sha256:{}", encodify::base32::STANDARD.encode(Sha256::digest(block)));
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
            block.len()
        );
        capture.records += 1;
        let write_to = |out: &mut dyn Write| {
            [header.as_bytes(), block, b"\r\n\r\n"].iter().try_for_each(|piece| out.write_all(piece))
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

/// A part's absolute location, with nothing in it that could end a header line.
fn own_url(part: Part<'_>) -> Option<String> {
    let url = label_url(part, &label_base(part)).filter(|url| !uri::has_scheme(url, &["cid:", "thismessage:"]))?;
    let unsafe_octets = const { &percent_encoding::CONTROLS.add(b' ').add(b'<').add(b'>') };
    Some(percent_encoding::utf8_percent_encode(uri::split_fragment(&url).0, unsafe_octets).to_string())
}

fn content_type(page: &Page<'_>, part: Part<'_>) -> String {
    let declared = || encoding_rs::Encoding::for_label(&part.charset_label()?);
    let (media_type, charset) = match page.document(part) {
        Some(linked) if linked.document.syntax == crate::scan::Syntax::Css => {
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
    let id = hex(&Sha256::digest(format!("{seed} {number}")));
    format!("<urn:uuid:{}-{}-8{}-8{}-{}>", &id[..8], &id[8..12], &id[12..15], &id[15..18], &id[18..30])
}

fn hex(octets: &[u8]) -> String {
    octets.iter().map(|octet| format!("{octet:02x}")).collect()
}
