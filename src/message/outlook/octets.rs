//! Little-endian numbers from octets that may end anywhere.

/// What is still to be read.
#[derive(Clone, Copy)]
pub(super) struct Octets<'a>(pub(super) &'a [u8]);

impl<'a> Octets<'a> {
    pub(super) fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    /// `len` octets, after which as many follow as make a multiple of four.
    pub(super) fn padded(&mut self, len: usize) -> Option<&'a [u8]> {
        let value = self.take(len)?;
        self.take(len.next_multiple_of(4) - len);
        Some(value)
    }

    /// Up to a zero, which is passed.
    pub(super) fn string(&mut self) -> Option<&'a [u8]> {
        let text = self.take(memchr::memchr(0, self.0)? + 1)?;
        Some(&text[..text.len() - 1])
    }

    pub(super) fn array<const LEN: usize>(&mut self) -> Option<[u8; LEN]> {
        self.take(LEN)?.try_into().ok()
    }

    pub(super) fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub(super) fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    /// A number of up to eight octets.
    #[cfg(feature = "source")]
    pub(super) fn number(&mut self, len: usize) -> Option<u64> {
        Some(self.take(len)?.iter().rev().fold(0, |number, &octet| number << 8 | u64::from(octet)))
    }

    pub(super) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }
}
