//! Outlook for Mac's XML, in a ZIP that is whole.
#![no_main]

#[path = "../sources.rs"]
mod sources;

libfuzzer_sys::fuzz_target!(|input: &[u8]| sources::read(
    b"",
    &sources::zip(&[("Local/com.microsoft.__Messages/a.xml", input)])
));
