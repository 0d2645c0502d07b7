//! The entry ids that hold a whole address ([MS-OXCDATA, 2.2.5.1 and 2.3.3](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxcdata)).

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use super::octets::Octets;

const ONE_OFF: &[u8] = b"\x81\x2b\x1f\xa4\xbe\xa3\x10\x19\x9d\x6e\x00\xdd\x01\x0f\x54\x02";

/// The name and the address. `None` for an entry of an address book.
pub(crate) fn read(entry: &[u8]) -> Option<(String, String)> {
    let is_unicode = entry.get(23).filter(|_| entry[4..].starts_with(ONE_OFF))? & 0x80 != 0;
    let text = if is_unicode { UTF_16LE } else { WINDOWS_1252 }.decode_without_bom_handling(&entry[24..]).0;
    let mut strings = text.split('\0');
    Some((strings.next()?.into(), strings.nth(1)?.into()))
}

/// The entries of a flat list.
pub(crate) fn each_in(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Octets(list.get(8..).unwrap_or_default());
    std::iter::from_fn(move || {
        let len = rest.u32()? as usize;
        rest.padded(len)
    })
}
