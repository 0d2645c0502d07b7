//! A body in its transfer encoding.

use crate::base::codec::{base64, quoted_printable};
use crate::message::mime::TransferEncoding;

/// In place of uuencode it gives quoted-printable, which the header must then name.
pub(super) fn encode(octets: &[u8], encoding: TransferEncoding, line_end: &str) -> Vec<u8> {
    match encoding {
        TransferEncoding::Identity => octets.to_vec(),
        TransferEncoding::QuotedPrintable | TransferEncoding::Uuencode => quoted_printable::encode(octets, line_end),
        TransferEncoding::Base64 => base64::encode_lines(octets, line_end),
    }
}
