//! The delimiters of a multipart ([RFC 2046, 5.1.1](https://www.rfc-editor.org/rfc/rfc2046#section-5.1.1)). Each begins
//! with a line end, which belongs to it and not to the part before.

pub(crate) fn delimiter(boundary: &[u8], line_end: &str) -> Vec<u8> {
    [line_end.as_bytes(), b"--", boundary, line_end.as_bytes()].concat()
}

/// The parts, each after a delimiter.
pub(crate) fn delimited(parts: &[&[u8]], boundary: &[u8], line_end: &str) -> Vec<u8> {
    let delimiter = delimiter(boundary, line_end);
    parts.iter().flat_map(|part| [&delimiter[..], part]).collect::<Vec<_>>().concat()
}

/// Without a line end after it, since that may belong to an outer delimiter.
pub(crate) fn close_delimiter(boundary: &[u8], line_end: &str) -> Vec<u8> {
    [line_end.as_bytes(), b"--", boundary, b"--"].concat()
}

/// Whether a line of `body` could end its part early. Some readers take a delimiter by its start alone.
pub(crate) fn may_have_delimiter(body: &[u8], boundaries: &[impl AsRef<[u8]>]) -> bool {
    let mut candidates = body.split(|byte| b"\r\n".contains(byte)).filter_map(|line| line.strip_prefix(b"--"));
    candidates.any(|rest| boundaries.iter().any(|boundary| rest.starts_with(boundary.as_ref())))
}
