//! A part's body, decoded on demand.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

use super::node::Body;
use super::{ContentField, Part, TransferEncoding, media, parameters};
use crate::base::codec::{base64, charset, quoted_printable, replace, uuencode};

pub(super) struct Decoded<'m> {
    pub(super) octets: Cow<'m, [u8]>,
    /// Decoding looked for damage on its way, and met none.
    is_known_clean: bool,
}

impl<'m> Part<'m> {
    /// The body's octets with the transfer encoding undone. Text stays in its charset.
    pub fn body(&self) -> Cow<'m, [u8]> {
        if self.holds_owned_bodies() {
            return self.message().with_owned_bodies(self.body_span(), self.subtree()).into();
        }
        if let Some(text) = self.with_footer() {
            return text.into();
        }
        let Decoded { octets, is_known_clean } = self.decode(self.raw_body());
        if is_known_clean {
            self.mark_clean();
        }
        octets
    }

    /// The body of a mail that is one text in base64, if a list has put its footer after that.
    pub(super) fn with_footer(&self) -> Option<Vec<u8>> {
        let is_lone_text =
            self.transfer_encoding() == TransferEncoding::Base64 && self.is_message_top() && self.is_text();
        let (encoded, footer) = self.raw_body().split_at(is_lone_text.then(|| base64::find_footer(self.raw_body()))??);
        let mut text = self.decode(encoded).octets.into_owned();
        // Some clients decode on. If that could give them markup, we must see it too.
        let is_markup = |run: &[u8]| run.len() >= 6 && run.iter().any(|byte| b"<=/".contains(byte));
        let hides_markup =
            || self.decode(self.raw_body()).octets[text.len()..].split(|byte| !byte.is_ascii()).any(is_markup);
        let is_page = self.media_type() != "text/plain";
        if text.contains(&0) || (is_page && hides_markup()) {
            return None;
        }
        let footer = footer.trim_ascii();
        text.extend(if is_page {
            [b"<pre>", &replace(footer, b"<", b"&lt;")[..], b"</pre>"].concat()
        } else {
            [b"\r\n\r\n", footer].concat()
        });
        Some(text)
    }

    /// Whether this is a container whose span lacks the bodies inside it.
    pub(super) fn holds_owned_bodies(&self) -> bool {
        self.is_container() && self.message().has_owned_bodies()
    }

    /// Undoes the transfer encoding of the body, or of a piece of it.
    pub(super) fn decode(&self, raw: &'m [u8]) -> Decoded<'m> {
        // A file written in text mode has gained a CR before every LF.
        let undoubled = || match self.message().line_end() {
            "\r\r\n" => Cow::Owned(replace(raw, b"\r\n", b"\n")),
            _ => Cow::Borrowed(raw),
        };
        match self.transfer_encoding() {
            TransferEncoding::Identity => Decoded { octets: undoubled(), is_known_clean: false },
            TransferEncoding::Base64 => {
                let mut octets = Vec::new();
                base64::decode(raw, &mut octets);
                Decoded { octets: octets.into(), is_known_clean: false }
            }
            TransferEncoding::Uuencode => {
                let (octets, damage) = uuencode::decode(raw);
                Decoded { octets: octets.into(), is_known_clean: damage.is_none() }
            }
            TransferEncoding::QuotedPrintable => {
                let (octets, bad_escape) = quoted_printable::decode(&undoubled());
                Decoded { octets: octets.into(), is_known_clean: bad_escape.is_none() }
            }
        }
    }

    /// `encoded` with this part's transfer encoding undone.
    pub(crate) fn decoded(&self, encoded: &[u8]) -> Vec<u8> {
        let part: Part<'_> = *self;
        part.decode(encoded).octets.into_owned()
    }

    /// The media type to serve the body under: the declared one, unless the octets or the file name show that it is
    /// wrong or generic.
    pub fn detected_media_type(&self) -> Cow<'m, str> {
        // Every link to the part asks, and the answer may take reading long fields.
        match self.node().detected_type.load(Relaxed) {
            0 => {
                let detected = self.detect_media_type();
                self.node().detected_type.store(media::number(&detected), Relaxed);
                detected
            }
            number => media::from_number(number).map_or_else(|| self.media_type(), Cow::Borrowed),
        }
    }

    /// A quick test that spares most parts all others: a JPEG, PNG or GIF inside a message, known to be what it says.
    #[inline]
    pub(crate) fn is_plain_picture(&self) -> bool {
        let node = self.node();
        media::is_common_picture(node.declared_type)
            && node.detected_type.load(Relaxed) == node.declared_type
            && !self.is_message_top()
    }

    fn detect_media_type(&self) -> Cow<'m, str> {
        let declared = self.media_type();
        let is_generic = media::is_generic(&declared);
        let is_doubtful = is_generic || declared.starts_with("image/") || self.field(ContentField::Type).is_none();
        let sniffed = self.with_first_octets(media::sniff);
        // A signature outranks the label of a picture or of text, but an .ai or .docx file keeps its own type.
        if let Some(sniffed) = sniffed.filter(|_| is_doubtful || declared.starts_with("text/")) {
            return sniffed.into();
        }
        // With no octets to go by, a picture is what its type seems to mean.
        if self.is_absent()
            && let Some(meant) = declared.strip_prefix("image/").and_then(|subtype| {
                media::from_file_name(&format!(".{}", subtype.trim_start_matches("x-").replace("pjpeg", "jpeg")))
            })
        {
            return meant.into();
        }
        let name = || self.file_name().or_else(|| self.content_location());
        is_generic.then(name).flatten().and_then(|name| media::from_file_name(&name)).map_or(declared, Cow::Borrowed)
    }

    pub(super) fn with_first_octets<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let raw = self.raw_body();
        match self.transfer_encoding() {
            TransferEncoding::Identity => read(raw),
            TransferEncoding::Uuencode => read(&uuencode::decode(&raw[..raw.len().min(4096)]).0),
            TransferEncoding::QuotedPrintable => read(&quoted_printable::decode(&raw[..raw.len().min(72)]).0),
            TransferEncoding::Base64 => {
                let (raw, mut octets) = (raw.trim_ascii_start(), [0; 24]);
                let len = encodify::base64::LENIENT.decode_slice(&raw[..raw.len().min(24)], &mut octets);
                read(&octets[..len.unwrap_or(0)])
            }
        }
    }

    /// The length of [`body`](Self::body), or the length that an [absent](Self::is_absent) body would have.
    pub fn size(&self) -> usize {
        if let Body::Absent { size } = self.node().content {
            return size;
        }
        let counted = (self.transfer_encoding() == TransferEncoding::Base64)
            .then(|| encodify::base64::LENIENT.decoded_len(self.raw_body()).ok());
        counted.flatten().unwrap_or_else(|| self.body_pieces().map(|piece| piece.len()).sum())
    }

    /// The body as text, in the charset of its byte order mark, of its `charset` parameter, or that it seems to have.
    pub fn text(&self) -> String {
        self.decode_text(&self.body()).into_owned()
    }

    pub(crate) fn decode_text<'o>(&self, body: &'o [u8]) -> Cow<'o, str> {
        charset::choose(body, self.charset_label()).decoding.decode(body)
    }

    pub(crate) fn charset_label(&self) -> Option<Cow<'m, [u8]>> {
        parameters::octets(self.field(ContentField::Type)?, "charset")
    }

    pub(crate) fn transfer_encoding(&self) -> TransferEncoding {
        self.node().encoding
    }

    pub(crate) fn mark_clean(&self) {
        // An empty body reads cleanly, but may stand for one that is elsewhere.
        self.node().is_known_clean.store(!self.raw_body().trim_ascii_end().is_empty(), Relaxed);
    }
}
