//! Windows's metafiles (WMF) as SVG, since no browser draws them.

pub(crate) fn is_metafile(media_type: &str) -> bool {
    let subtype = media_type.strip_prefix("image/").map(|subtype| subtype.trim_start_matches("x-"));
    matches!(subtype, Some("wmf" | "wmz" | "emf" | "emz")) || media_type == "application/x-msmetafile"
}

/// `None` if it is no WMF, or if nothing of it can be drawn. `may_take` is asked for the memory before it is taken.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn as_svg(octets: &[u8], mut may_take: impl FnMut(usize) -> bool) -> Option<Vec<u8>> {
    use std::io::Read;

    use wmf_core::converter::{SVGPlayer, WMFConverter};

    /// In bytes. Its drawing takes many times that.
    const LARGEST: usize = 8 << 20;
    const SHAPES: [&str; 9] = ["<path", "<rect", "<line", "<poly", "<ellipse", "<circle", "<text", "<image", "<use"];

    // A .wmz is one in gzip.
    let mut unpacked = Vec::new();
    let is_packed = flate2::read::GzDecoder::new(octets).take(LARGEST as u64 + 1).read_to_end(&mut unpacked).is_ok();
    let octets = if is_packed { &unpacked } else { octets };
    if octets.len() > LARGEST || !may_take((32 * octets.len()).max(64 << 10)) {
        return None;
    }
    let svg = WMFConverter::new(octets, SVGPlayer::new()).run().ok()?;
    SHAPES.iter().any(|shape| memchr::memmem::find(&svg, shape.as_bytes()).is_some()).then_some(svg)
}

#[cfg(target_family = "wasm")]
pub(crate) fn as_svg(_: &[u8], _: impl FnMut(usize) -> bool) -> Option<Vec<u8>> {
    None
}
