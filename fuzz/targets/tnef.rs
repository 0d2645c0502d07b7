//! TNEF, with its RTF.
#![no_main]

#[path = "../sources.rs"]
mod sources;

libfuzzer_sys::fuzz_target!(|input: &[u8]| sources::read(b"\x78\x9f\x3e\x22", input));
