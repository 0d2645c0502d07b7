//! A body that is decoded a piece at a time, so that a large one is never held whole.

use std::borrow::Cow;
use std::io::{self, Read};

use super::{Part, TransferEncoding};
use crate::base::codec::{base64, quoted_printable};

const PIECE: usize = 64 << 10;

impl<'m> Part<'m> {
    /// Reads the same octets as [`body`](Self::body), and holds only a piece of them at a time. It never fails.
    pub fn body_reader(&self) -> impl Read + use<'m> {
        BodyReader { pieces: self.body_pieces(), piece: io::Cursor::default() }
    }

    /// The pieces that together are [`body`](Self::body).
    pub(crate) fn body_pieces(&self) -> impl Iterator<Item = Cow<'m, [u8]>> + use<'m> {
        let assembled = self.holds_owned_bodies().then(|| self.body()).or_else(|| self.with_footer().map(Cow::Owned));
        let raw = if assembled.is_some() { &[] } else { self.raw_body() };
        assembled.into_iter().chain(self.decoded_pieces(raw))
    }

    /// The decoded pieces of an end of the raw body that decodes on its own.
    pub(crate) fn decoded_pieces(&self, raw: &'m [u8]) -> impl Iterator<Item = Cow<'m, [u8]>> + use<'m> {
        self.pieces_of(raw, PIECE)
    }

    /// The front of the body: what about `raw_len` bytes of it decode to.
    pub(crate) fn first_piece(&self, raw_len: usize) -> Cow<'m, [u8]> {
        let raw = self.raw_body();
        self.decode(&raw[..raw.len().min(raw_len)]).octets
    }

    fn pieces_of(&self, mut rest: &'m [u8], least: usize) -> impl Iterator<Item = Cow<'m, [u8]>> + use<'m> {
        let part = *self;
        std::iter::from_fn(move || {
            let len = match part.transfer_encoding() {
                _ if rest.is_empty() => return None,
                TransferEncoding::Uuencode => rest.len(),
                TransferEncoding::Base64 => base64::cut_after(rest, least),
                // That cut never parts a CR from its LF either.
                TransferEncoding::QuotedPrintable | TransferEncoding::Identity => {
                    quoted_printable::cut_after(rest, least)
                }
            };
            Some(part.decode(rest.split_off(..len)?).octets)
        })
    }
}

struct BodyReader<'m, P> {
    pieces: P,
    piece: io::Cursor<Cow<'m, [u8]>>,
}

impl<'m, P: Iterator<Item = Cow<'m, [u8]>>> Read for BodyReader<'m, P> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.position() == self.piece.get_ref().len() as u64 {
            let Some(next) = self.pieces.next() else { return Ok(0) };
            self.piece = io::Cursor::new(next);
        }
        self.piece.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use crate::Message;

    #[test]
    fn the_pieces_are_the_body_wherever_it_is_cut() {
        const BITS: [&str; 12] = ["QUJD", "A", "4", "=", "=41", "=\r\n", "\r\n", "\r\r\n", "\n", " ", "*", "é"];
        let mut random = fastrand::Rng::with_seed(11);
        for round in 0..6000 {
            let encoding = ["base64", "quoted-printable", "8bit"][round % 3];
            let line_end = ["\r\n", "\r\r\n"][round % 2];
            let body: String = (0..random.usize(..40)).map(|_| BITS[random.usize(..BITS.len())]).collect();
            let input =
                format!("Content-Type: a/b{line_end}Content-Transfer-Encoding: {encoding}{line_end}{line_end}{body}");
            let message = Message::parse(input.as_bytes()).unwrap();
            let pieces: Vec<_> = message.top().pieces_of(message.top().raw_body(), random.usize(1..9)).collect();
            assert_eq!(pieces.concat(), *message.top().body(), "{input:?}");
        }
    }
}
