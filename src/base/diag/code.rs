use std::fmt;

use super::PartId;
use super::names::named_enum;

named_enum! {
    /// The stable code of a [`Defect`] or a [`Finding`](crate::Finding).
    #[derive(PartialOrd, Ord)]
    pub enum FindingCode as "finding code" {
        /// A byte order mark stands above the header.
        ByteOrderMark = "byte-order-mark",
        /// Blank lines stand above the header.
        LeadingBlankLines = "leading-blank-lines",
        /// Lines end in LF alone.
        LfLineEnds = "lf-line-ends",
        /// Lines end in CR alone.
        CrLineEnds = "cr-line-ends",
        /// Lines end in CR CR LF.
        DoubledCr = "doubled-cr",
        /// The whole file was saved as UTF-16.
        Utf16File = "utf16-file",
        /// No blank line ends a header.
        MissingBlankLine = "missing-blank-line",
        /// A line in a header is no field.
        StrayHeaderLine = "stray-header-line",
        /// A part has a Content- field twice.
        DuplicateField = "duplicate-field",
        /// A multipart's header names no boundary.
        MissingBoundary = "missing-boundary",
        /// A multipart's boundary never occurs.
        NoParts = "no-parts",
        /// A multipart has no closing delimiter.
        UnclosedMultipart = "unclosed-multipart",
        /// A `start` parameter names no part.
        DanglingStart = "dangling-start",
        /// The Content-Transfer-Encoding is not one of MIME's.
        UnknownTransferEncoding = "unknown-transfer-encoding",
        /// A base64 body has a character outside its alphabet.
        Base64StrayCharacter = "base64-stray-character",
        /// A base64 body goes on after its padding.
        Base64InnerPadding = "base64-inner-padding",
        /// A base64 body ends inside an octet.
        Base64Truncated = "base64-truncated",
        /// A quoted-printable body has an `=` that begins no escape.
        QuotedPrintableBadEscape = "quoted-printable-bad-escape",
        /// A link reaches no part.
        MissingPart = "missing-part",
        /// A picture, stylesheet or the like is on the network and not in the message.
        RemoteResource = "remote-resource",
        /// Only a tolerant rule finds a link's part.
        TolerantMatch = "tolerant-match",
        /// A URL is escaped in the header or in the body, but not in both.
        OneSidedEscape = "one-sided-escape",
        /// Nothing links to a part of a multipart/related.
        UnusedPart = "unused-part",
        /// Two parts in one scope have the same label.
        DuplicateLabel = "duplicate-label",
        /// A label has octets that may not stand in a header.
        IllegalLabel = "illegal-label",
        /// A multipart/related has no `type` parameter, or its root is not its first part.
        RelatedStructure = "related-structure",
        /// A part's header is there, but its body is not.
        AbsentBody = "absent-body",
        /// A part wraps content that could not be opened.
        UnopenedWrapping = "unopened-wrapping",
        /// A text or an encoded word names a charset that is not known.
        UnknownCharset = "unknown-charset",
        /// A multipart's boundary never occurs, but another does.
        WrongBoundary = "wrong-boundary",
        /// A uuencoded body has a line that is no uuencode, or lacks its end.
        UuencodeDamaged = "uuencode-damaged",
        /// The content is encrypted, and so is neither shown nor checked.
        Encrypted = "encrypted",
        /// The part is one piece of a message that was sent in several.
        PartialMessage = "partial-message",
        /// The message was made from another format, and a part of that could not be read.
        LostInConversion = "lost-in-conversion",
        /// A comment, or an element such as `<style>`, is never closed, and hides the rest of its page.
        UnclosedMarkup = "unclosed-markup",
        /// A hyperlink in a mail is relative, and so leads nowhere.
        RelativeHyperlink = "relative-hyperlink",
        /// A link in a mail names the sender's own machine or network.
        LocalAddress = "local-address",
        /// A mail links to a stylesheet, which webmail drops.
        LinkedStylesheet = "linked-stylesheet",
        /// A mail has a script, which no mail program runs.
        ScriptInMail = "script-in-mail",
        /// A mail has a picture in a `data:` URL, which Gmail does not show.
        DataPicture = "data-picture",
        /// A mail has an SVG picture, which Gmail and Outlook do not show.
        SvgPicture = "svg-picture",
        /// A mail's HTML is so long that Gmail clips it.
        ClippedHtml = "clipped-html",
        /// A mail is larger than servers usually take.
        OversizedMail = "oversized-mail",
    }
}

named_enum! {
    /// How much a defect or finding matters.
    #[derive(PartialOrd, Ord)]
    pub enum Severity as "severity" {
        /// Usual in files from well-known writers, and harmless.
        Note = "note",
        /// Something is lost, or other readers may lose it.
        Warning = "warning",
    }
}

impl FindingCode {
    /// The usual severity. A [`Finding`](crate::Finding) may have another, since it knows the context.
    pub fn severity(self) -> Severity {
        match self {
            Self::ByteOrderMark
            | Self::LeadingBlankLines
            | Self::LfLineEnds
            | Self::QuotedPrintableBadEscape
            | Self::RemoteResource
            | Self::RelatedStructure => Severity::Note,
            _ => Severity::Warning,
        }
    }

    /// Whether it tells a sender what will not show or arrive. A mail that has arrived is none the worse for it.
    pub fn is_for_senders(self) -> bool {
        (Self::RelativeHyperlink..=Self::OversizedMail).contains(&self)
    }

    /// What is wrong, in a phrase.
    pub fn summary(self) -> &'static str {
        self.texts().0
    }

    /// What to do about it, in a phrase.
    pub fn advice(self) -> &'static str {
        self.texts().1
    }

    fn texts(self) -> (&'static str, &'static str) {
        const SEND_CRLF: &str = "use CRLF line ends if the file is to be sent or opened in a browser";
        const GET_AGAIN: &str = "check the part, and get a fresh copy if it is damaged";
        match self {
            Self::ByteOrderMark => ("a byte order mark stands above the header", "save the file without it"),
            Self::LeadingBlankLines => ("blank lines stand above the header", "remove them"),
            Self::LfLineEnds => ("lines end in LF alone", SEND_CRLF),
            Self::CrLineEnds => ("lines end in CR alone", SEND_CRLF),
            Self::DoubledCr => ("lines end in CR CR LF", "write the file in binary mode"),
            Self::Utf16File => ("the file was saved as UTF-16", "save it as UTF-8"),
            Self::MissingBlankLine => ("no blank line ends the header", "add one before the body"),
            Self::StrayHeaderLine => ("a line in the header is no field", "indent it if it continues the line above"),
            Self::DuplicateField => ("a Content- field stands twice, and the first counts", "remove one"),
            Self::MissingBoundary => ("the header names no boundary", "add the boundary parameter to Content-Type"),
            Self::NoParts => ("the multipart's boundary never occurs", GET_AGAIN),
            Self::UnclosedMultipart => {
                ("the multipart has no closing delimiter", "check the last part, since the file may be cut short")
            }
            Self::DanglingStart => ("the start parameter names no part", "make it equal the root's Content-ID"),
            Self::UnknownTransferEncoding => {
                ("the transfer encoding is unknown, so the body is taken as it stands", "use one that MIME defines")
            }
            Self::Base64StrayCharacter => ("a stray character in base64 is skipped", GET_AGAIN),
            Self::Base64InnerPadding => ("base64 goes on after its padding", "encode the body in one piece"),
            Self::Base64Truncated => ("base64 ends inside an octet", GET_AGAIN),
            Self::QuotedPrintableBadEscape => ("an = in quoted-printable begins no escape", "write it as =3D"),
            Self::AbsentBody => ("the part's body is not in the message", "fetch it, or get a whole copy"),
            Self::UnopenedWrapping => {
                ("what the part wraps cannot be opened, so it is only an attachment", "save it, and open it on its own")
            }
            Self::UnknownCharset => (
                "the charset is unknown, so the text is read by a guess",
                "check the text, and convert it if it is garbled",
            ),
            Self::WrongBoundary => (
                "the header names another boundary than the body has",
                "correct the boundary parameter of Content-Type",
            ),
            Self::UuencodeDamaged => ("uuencode has a stray line or lacks its end", GET_AGAIN),
            Self::Encrypted => ("the content is encrypted", "decrypt it with the recipient's key first"),
            Self::PartialMessage => ("this is one piece of a message that was sent in several", "join the pieces"),
            Self::LostInConversion => {
                ("a part of the original could not be converted", "see the field X-MHTML-Lost, and keep the original")
            }
            Self::UnclosedMarkup => {
                ("an unclosed comment or element hides the rest of the page", "close it, or read the part's source")
            }
            Self::RelativeHyperlink => {
                ("a hyperlink is relative", "write the whole URL, or give `mhtml pack` a --base")
            }
            Self::LocalAddress => (
                "a link names the sender's own machine",
                "give it a public URL, or let `mhtml pack` put the file in the mail",
            ),
            Self::LinkedStylesheet => {
                ("a stylesheet is linked", "inline its rules, as `mhtml pack` does with a local file")
            }
            Self::ScriptInMail => ("the mail has a script", "remove it, and link to a page that does its work"),
            Self::DataPicture => ("a picture is in a data: URL", "make it a part, as `mhtml pack` does"),
            Self::SvgPicture => ("a picture is SVG", "use PNG, JPEG or GIF"),
            Self::ClippedHtml => {
                ("the HTML is so long that Gmail clips it", "shorten it, or take out comments and repeated styles")
            }
            Self::OversizedMail => {
                ("the mail is larger than servers usually take", "shrink its pictures, or link to large files")
            }
            Self::MissingPart => ("a link reaches no part", "add the part, or correct the link"),
            Self::RemoteResource => ("a resource is on the network only", "save the page again with it, if it matters"),
            Self::TolerantMatch => ("only a tolerant rule finds a link's part", "run `mhtml repair`"),
            Self::OneSidedEscape => {
                ("a URL is escaped on one side only", "spell it alike in the link and in Content-Location")
            }
            Self::RelatedStructure => {
                ("the multipart/related lacks its type, or its root is not first", "run `mhtml repair --fix cid`")
            }
            Self::UnusedPart => ("nothing links to the part", "link to it, make it an attachment or remove it"),
            Self::DuplicateLabel => ("two parts have one label, and the first wins", "give each its own"),
            Self::IllegalLabel => ("the label may not stand in a header as it is", "run `mhtml repair --fix labels`"),
        }
    }
}

/// Damage in a message that was read past.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Defect {
    /// What is wrong.
    pub code: FindingCode,
    /// The part that has it.
    pub part: PartId,
    /// Where, in bytes from the start of the message.
    pub offset: usize,
}

impl fmt::Display for Defect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "part {}, byte {}: {} [{}]", self.part, self.offset, self.code.summary(), self.code)
    }
}
