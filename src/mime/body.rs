//! A part's body, decoded on demand.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;

use super::{Known, Part, TransferEncoding, media, parameters};
use crate::codec::{base64, charset, quoted_printable, replace};
use crate::diag::Code;

impl<'m> Part<'m> {
    /// The body's octets with the transfer encoding undone. Text stays in its charset.
    pub fn body(&self) -> Cow<'m, [u8]> {
        let raw = self.raw_body();
        // A file written in text mode has gained a CR before every LF.
        let undoubled = || match self.message().line_end() {
            "\r\r\n" => Cow::Owned(replace(raw, b"\r\n", b"\n")),
            _ => Cow::Borrowed(raw),
        };
        match self.transfer_encoding() {
            TransferEncoding::Identity => undoubled(),
            TransferEncoding::Base64 => {
                let mut octets = Vec::new();
                base64::decode(raw, &mut octets);
                octets.into()
            }
            TransferEncoding::QuotedPrintable => {
                let (octets, bad_escape) = quoted_printable::decode(&undoubled());
                if bad_escape.is_none() {
                    self.mark_clean();
                }
                octets.into()
            }
        }
    }

    /// The media type to serve the body under: the declared one, unless the octets or the file name show that it is
    /// wrong or generic.
    pub fn detected_media_type(&self) -> Cow<'m, str> {
        let declared = self.media_type();
        if self.transfer_encoding() == TransferEncoding::Base64
            && media::is_confirmed_by_base64(&declared, self.raw_body())
        {
            return declared;
        }
        let is_generic = media::is_generic(&declared);
        let is_doubtful = is_generic || declared.starts_with("image/") || self.field(Known::Type).is_none();
        let sniffed = self.with_first_octets(media::sniff);
        // A signature outranks the label of a picture or of text, but an .ai or .docx file keeps its own type.
        if let Some(sniffed) = sniffed.filter(|_| is_doubtful || declared.starts_with("text/")) {
            return sniffed.into();
        }
        let name = || self.file_name().or_else(|| self.content_location());
        is_generic.then(name).flatten().and_then(|name| media::from_file_name(&name)).map_or(declared, Cow::Borrowed)
    }

    fn with_first_octets<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let raw = self.raw_body();
        match self.transfer_encoding() {
            TransferEncoding::Identity => read(raw),
            TransferEncoding::QuotedPrintable => read(&quoted_printable::decode(&raw[..raw.len().min(72)]).0),
            TransferEncoding::Base64 => {
                let (raw, mut octets) = (raw.trim_ascii_start(), [0; 24]);
                let len = encodify::base64::LENIENT.decode_slice(&raw[..raw.len().min(24)], &mut octets);
                read(&octets[..len.unwrap_or(0)])
            }
        }
    }

    /// The length of [`body`](Self::body).
    pub fn size(&self) -> usize {
        let counted = (self.transfer_encoding() == TransferEncoding::Base64)
            .then(|| encodify::base64::LENIENT.decoded_len(self.raw_body()).ok());
        counted.flatten().unwrap_or_else(|| self.body().len())
    }

    /// The body of a text part that declares no charset within itself.
    pub(crate) fn plain_text(&self) -> String {
        let octets = self.body();
        charset::choose(&octets, self.charset_label()).decode(&octets).0.into_owned()
    }

    pub(crate) fn charset_label(&self) -> Option<Cow<'m, [u8]>> {
        parameters::octets(self.field(Known::Type)?, "charset")
    }

    pub(crate) fn transfer_encoding(&self) -> TransferEncoding {
        self.node().encoding
    }

    pub(crate) fn mark_clean(&self) {
        self.node().is_known_clean.store(true, Relaxed);
    }

    pub(super) fn body_damage(&self) -> Option<(Code, usize)> {
        let damage = match self.transfer_encoding() {
            _ if self.node().is_known_clean.load(Relaxed) => None,
            TransferEncoding::Identity => None,
            TransferEncoding::Base64 => base64::find_damage(self.raw_body()),
            TransferEncoding::QuotedPrintable => {
                quoted_printable::decode(self.raw_body()).1.map(|offset| (Code::QuotedPrintableBadEscape, offset))
            }
        };
        if damage.is_none() {
            self.mark_clean();
        }
        damage.map(|(code, offset)| (code, self.body_span().start + offset))
    }
}
