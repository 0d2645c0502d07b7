//! Packs standard input with xz, for build.js. Node has no encoder, and not every system has the command.

use std::io;

use lzma_rust2::{CheckType, XzOptions, XzWriter};

fn main() -> io::Result<()> {
    let mut options = XzOptions::with_preset(6);
    options.set_check_sum_type(CheckType::Crc32);
    let mut writer = XzWriter::new(io::stdout(), options)?;
    io::copy(&mut io::stdin(), &mut writer)?;
    io::Write::flush(&mut writer.finish()?)
}
