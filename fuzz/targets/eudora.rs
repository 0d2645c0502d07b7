//! Eudora's mailboxes.
#![no_main]

#[path = "../sources.rs"]
mod sources;

libfuzzer_sys::fuzz_target!(|input: &[u8]| sources::read(
    b"",
    &[b"From ???@??? Tue Mar 03 10:00:00 2026\r\n", input].concat()
));
