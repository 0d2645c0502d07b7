//! Windows's device-independent bitmaps, which RTF and OLE keep without the header of a .bmp file.

const FILE_HEADER_LEN: usize = 14;

/// `None` if `bitmap` does not begin as one does.
pub(crate) fn with_file_header(bitmap: &[u8]) -> Option<Vec<u8>> {
    let number = |at: usize| Some(u32::from_le_bytes(*bitmap.get(at..)?.first_chunk()?) as usize);
    let (header_len, planes_and_depth) = (number(0).filter(|len| [40, 108, 124].contains(len))?, number(12)?);
    let depth =
        Some(planes_and_depth >> 16).filter(|depth| planes_and_depth & 0xffff == 1 && (1..=32).contains(depth))?;
    let colors = Some(number(32)?).filter(|&used| used > 0).unwrap_or(if depth <= 8 { 1 << depth } else { 0 });
    let masks = if header_len == 40 && number(16)? == 3 { 3 } else { 0 };
    let pixels = FILE_HEADER_LEN + header_len + 4 * (colors.min(1 << 16) + masks);
    let [len, pixels] = [FILE_HEADER_LEN + bitmap.len(), pixels].map(|number| (number as u32).to_le_bytes());
    Some([b"BM", &len[..], &[0; 4], &pixels, bitmap].concat())
}
