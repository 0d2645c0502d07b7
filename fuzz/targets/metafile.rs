//! WMF.
#![no_main]

#[path = "../sources.rs"]
mod sources;

/// wmf-core overflows on absurd coordinates if it is built with checks. The library contains that, which the fuzzer's hook
/// would not wait for. A panic that gets out of the library still ends the run.
fn let_the_decoder_unwind() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_in_decoder = panic.location().is_some_and(|place| place.file().contains("wmf-core"));
        if !(is_in_decoder && panic.payload_as_str().is_some_and(|cause| cause.ends_with("with overflow"))) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: let_the_decoder_unwind(), |input: &[u8]| {
    sources::show(b"Content-Type: image/x-wmf", input)
});
