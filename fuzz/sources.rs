//! What the targets for the readers of foreign formats share.

use std::io::Cursor;

use mhtml::source::Source;
use mhtml::{Error, Limit, Limits, Message};

/// Reads an input that begins with `signature`. The library contains a panic, but the fuzzer's hook sees it first.
pub fn read(signature: &[u8], input: &[u8]) {
    if !input.starts_with(signature) {
        return;
    }
    let limits = Limits::default().with(Limit::Output, 8 << 20).with(Limit::Work, 16 << 20);
    let Ok(source) = Source::from_reader("input", Cursor::new(input.to_vec())) else { return };
    for item in source.limits(limits).take(1000) {
        assert!(!matches!(item, Err(Error::Internal { .. })));
        if let Ok(item) = item {
            let _ = Message::parse_with(&item.bytes, limits).map(|message| message.defects());
        }
    }
}
