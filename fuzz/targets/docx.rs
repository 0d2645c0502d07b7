//! The document around an MHTML chunk, in a ZIP that is whole.
#![no_main]

#[path = "../sources.rs"]
mod sources;

libfuzzer_sys::fuzz_target!(|input: &[u8]| sources::read(
    b"",
    &sources::zip(&[("[Content_Types].xml", b""), ("word/document.xml", input), ("a.mht", b"To: a")])
));
