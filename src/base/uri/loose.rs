//! The key under which the `loose` level compares URLs.

use crate::base::codec::nfc;

use super::unescape;

/// A canonical URL without regard to escapes, Unicode form and the case of its path.
pub(crate) fn key(url: &str) -> Vec<u8> {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let compose = |octets: Vec<u8>, fold_case: bool| match String::from_utf8(octets) {
        Ok(text) if fold_case => nfc(&text).to_lowercase().into_bytes(),
        Ok(text) => nfc(&text).as_bytes().into(),
        Err(error) if fold_case => error.into_bytes().to_ascii_lowercase(),
        Err(error) => error.into_bytes(),
    };
    // A bare % cannot come out of `undo_escapes`, so nothing in the path can look like this separator.
    [compose(undo_escapes(path), true), compose(undo_escapes(query), false)].join(&b"%?"[..])
}

/// Undoes every escape but those of `/` and `%`, which would change what the URL means.
pub(crate) fn undo_escapes(url: &str) -> Vec<u8> {
    let segments = url.split('/').map(|segment| {
        let mut octets = Vec::with_capacity(segment.len());
        for &octet in unescape(segment.as_bytes()).iter() {
            match octet {
                b'/' => octets.extend_from_slice(b"%2F"),
                b'%' => octets.extend_from_slice(b"%25"),
                _ => octets.push(octet),
            }
        }
        octets
    });
    segments.collect::<Vec<_>>().join(&b'/')
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn ignores_spelling_but_not_meaning() {
        assert_eq!(key("/%7Eme/CAFE%cc%81"), key("/~me/caf%C3%A9"));
        for (a, b) in [("/a%2Fb", "/a/b"), ("/a%2520b", "/a%20b"), ("/a?Q", "/a?q"), ("/a%3Fb", "/a?b")] {
            assert_ne!(key(a), key(b));
        }
    }
}
