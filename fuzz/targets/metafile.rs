//! WMF.
#![no_main]

#[path = "../sources.rs"]
mod sources;

libfuzzer_sys::fuzz_target!(|input: &[u8]| sources::show(b"Content-Type: image/x-wmf", input));
