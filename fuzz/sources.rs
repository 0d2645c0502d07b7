//! What the targets for the readers of foreign formats share.
#![allow(dead_code, reason = "each target uses only some of it")]

use std::io::{Cursor, Write};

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

/// Converts a mail that has this field and this body.
pub fn show(field: &[u8], body: &[u8]) {
    let input = [b"To: a@example.org\r\n", field, b"\r\n\r\n", body].concat();
    let limits = Limits::default().with(Limit::Output, 8 << 20).with(Limit::Work, 16 << 20);
    let _ = Message::parse_with(&input, limits).and_then(|message| message.resolve()?.write_html(std::io::sink()));
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        writer
            .start_file(
                *path,
                zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
