//! [MS-OXRTFCP](https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxrtfcp). The compressed-rtf
//! crate panics on short input, and allocates whatever size the header claims.

use crate::message::outlook::octets::Octets;

const WINDOW: usize = 4096;

/// What the window holds at the start.
const PRESET: &[u8; 207] = b"{\\rtf1\\ansi\\mac\\deff0\\deftab720{\\fonttbl;}{\\f0\\fnil \\froman \\fswiss \\fmodern \
    \\fscript \\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\\colortbl\\red0\\green0\\blue0\r\n\\par \
    \\pard\\plain\\f0\\fs20\\b\\i\\u\\tab\\tx";

/// As much as can be read, which is at most nine times as long as `stored`.
pub(crate) fn decompress(stored: &[u8]) -> Option<Vec<u8>> {
    let mut rest = Octets(stored);
    let (_stored_len, _len, method, _checksum) = (rest.u32()?, rest.u32()?, rest.take(4)?, rest.u32()?);
    match method {
        b"MELA" => Some(rest.0.to_vec()),
        b"LZFu" => {
            let mut text = PRESET.to_vec();
            while expand_eight(&mut rest, &mut text).is_some() {}
            Some(text.split_off(PRESET.len()))
        }
        _ => None,
    }
}

/// Whether `rtf` is less than `stored` claims to hold. Some writers count their header and padding too.
pub(crate) fn is_cut_short(stored: &[u8], rtf: &[u8]) -> bool {
    stored.get(4..).and_then(|rest| Octets(rest).u32()).is_some_and(|claimed| claimed as usize > rtf.len() + 32)
}

/// Whether the checksum in the header of compressed text is not that of its data.
pub(crate) fn is_damaged(stored: &[u8]) -> bool {
    let mut rest = Octets(stored);
    let (Some(len), _, Some(b"LZFu"), Some(stated @ 1..)) = (rest.u32(), rest.u32(), rest.take(4), rest.u32()) else {
        return false;
    };
    // This CRC-32 is inverted neither before nor after.
    let mut crc = crc32fast::Hasher::new_with_initial(!0);
    crc.update(&rest.0[..rest.0.len().min((len as usize).saturating_sub(12))]);
    !crc.finalize() != stated
}

/// One octet says which of the next eight are references into the window. Returns `None` at the end.
fn expand_eight(rest: &mut Octets<'_>, text: &mut Vec<u8>) -> Option<()> {
    let flags = rest.u8()?;
    for bit in 0..8 {
        if flags >> bit & 1 == 0 {
            text.push(rest.u8()?);
            continue;
        }
        let reference = usize::from(u16::from_be_bytes(rest.array()?));
        let distance = Some(text.len().wrapping_sub(reference >> 4) % WINDOW).filter(|&distance| distance > 0)?;
        for _ in 0..(reference & 0xf) + 2 {
            text.push(text.len().checked_sub(distance).map_or(0, |from| text[from]));
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_reach_the_preset_and_overlap_their_own_output() {
        // `{\rtf1` from the preset, a literal, that literal five times more, and the end.
        let stored = b"\0\0\0\0\xff\xff\xff\xffLZFu\0\0\0\0\x0d\x00\x04a\x0d\x53\x0d\xb0more";
        assert_eq!(decompress(stored).unwrap(), b"{\\rtf1aaaaaa");
        assert!(is_cut_short(stored, b"a") && !is_cut_short(b"\0\0\0\0\x01\0\0\0", b"a"));
        assert_eq!(decompress(b"short"), None);
    }
}
