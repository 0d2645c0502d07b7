//! Outlook's .msg, with its RTF.
#![no_main]

#[path = "../sources.rs"]
mod sources;

libfuzzer_sys::fuzz_target!(|input: &[u8]| sources::read(b"\xd0\xcf\x11\xe0", input));
