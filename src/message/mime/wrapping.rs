//! The parts whose content is reached by opening them.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use memchr::memmem::Finder;

use super::{Part, PartKind, media};
use crate::base::codec::{cms, uuencode};
use crate::base::file_type::{Family, FileType};
use crate::message::outlook::msg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrapping {
    /// An attached message in base64 or quoted-printable.
    Message,
    /// Text with uuencoded files in it.
    Uuencoded,
    /// S/MIME with the content inside the signature.
    Signed,
    /// The first piece of a message/partial.
    FirstPiece,
    /// Outlook's `winmail.dat`.
    Tnef,
    /// An attached .msg or .oft.
    Outlook,
}

impl Wrapping {
    const ALL: &[Self] = &[Self::Message, Self::Uuencoded, Self::Signed, Self::FirstPiece, Self::Tnef, Self::Outlook];

    /// Whether its content belongs to the message around it, and so is shown in its place with no header of its own.
    pub(crate) fn is_transparent(self) -> bool {
        !matches!(self, Self::Message | Self::Outlook)
    }
}

impl Part<'_> {
    #[inline]
    pub(crate) fn wrapping(&self) -> Option<Wrapping> {
        if self.is_plain_picture() { None } else { self.remembered_wrapping() }
    }

    fn remembered_wrapping(&self) -> Option<Wrapping> {
        match self.node().wrapping.load(Relaxed) {
            0 => {
                let found = self.find_wrapping().filter(|found| {
                    self.message().lineage.opens_outlook_formats || !matches!(found, Wrapping::Tnef | Wrapping::Outlook)
                });
                self.node().wrapping.store(found.map_or(u8::MAX, |found| found as u8 + 1), Relaxed);
                found
            }
            number => Wrapping::ALL.get(usize::from(number) - 1).copied(),
        }
    }

    pub(crate) fn is_wrapping(&self) -> bool {
        self.wrapping().is_some()
    }

    fn find_wrapping(&self) -> Option<Wrapping> {
        if self.node().wraps_message {
            return Some(if self.is_outlook_message() { Wrapping::Outlook } else { Wrapping::Message });
        }
        if self.kind() != PartKind::Leaf || self.is_absent() {
            return None;
        }
        match &*self.detected_media_type() {
            "text/plain" if self.has_uuencoded_file() => Some(Wrapping::Uuencoded),
            "application/ms-tnef" | "application/vnd.ms-tnef" => Some(Wrapping::Tnef),
            generic
                if media::is_generic(generic) && self.with_first_octets(FileType::family_of) == Some(Family::Tnef) =>
            {
                Some(Wrapping::Tnef)
            }
            other
                if (media::is_generic(other) || other.contains("outlook") || other.ends_with("msg"))
                    && self.is_outlook_message() =>
            {
                Some(Wrapping::Outlook)
            }
            "message/partial" if self.piece_number() == Some(1) => Some(Wrapping::FirstPiece),
            "application/pkcs7-mime" | "application/x-pkcs7-mime" => {
                let has_only_certificates =
                    self.parameter("smime-type").is_some_and(|kind| kind.eq_ignore_ascii_case("certs-only"));
                (!has_only_certificates && !self.is_encrypted()).then_some(Wrapping::Signed)
            }
            _ => None,
        }
    }

    /// Which piece of a message/partial this is.
    pub(crate) fn piece_number(&self) -> Option<u32> {
        self.parameter("number")?.trim().parse().ok()
    }

    /// Whether this is the ciphertext of S/MIME, or a multipart/encrypted, as PGP sends.
    pub(crate) fn is_encrypted(&self) -> bool {
        match &*self.detected_media_type() {
            "multipart/encrypted" => true,
            "application/pkcs7-mime" | "application/x-pkcs7-mime" => self.with_first_octets(cms::is_encrypted),
            // Exchange turns that multipart into a mixed one.
            "application/pgp-encrypted" => {
                self.parent().is_none_or(|parent| parent.media_type() != "multipart/encrypted")
            }
            _ => false,
        }
    }

    /// Whether this is a detached signature of PGP or S/MIME.
    pub(crate) fn is_signature(&self) -> bool {
        matches!(
            &*self.media_type(),
            "application/pgp-signature" | "application/pkcs7-signature" | "application/x-pkcs7-signature"
        )
    }

    fn is_outlook_message(&self) -> bool {
        self.with_first_octets(FileType::family_of) == Some(Family::Ole)
            && self.body_pieces().any(|piece| msg::names_a_property(&piece))
    }

    fn has_uuencoded_file(&self) -> bool {
        // Most texts have neither mark, and are spared being held whole.
        static MARKS: LazyLock<[Finder<'_>; 2]> = LazyLock::new(|| ["begin 6", "\nend"].map(Finder::new));
        let has_mark = |piece: &[u8]| MARKS.iter().any(|mark| mark.find(piece).is_some());
        !self.has_attachment_disposition()
            && self.body_pieces().any(|piece| has_mark(&piece))
            && !uuencode::blocks(&self.body()).is_empty()
    }
}
