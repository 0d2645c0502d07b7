//! Turns an mbox into a folder for each message, and one WARC file of them all.
//!
//!     cargo run --example archive -- samples/mailbox.mbox archive

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use mhtml::{Converter, FileNames, LinkStatus, Mbox, Message, WarcWriter};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [mbox, out] = &arguments[..] else { return Err("usage: archive MBOX FOLDER".into()) };
    fs::create_dir_all(out)?;
    let mut names = FileNames::new();
    let mut warc =
        WarcWriter::new(BufWriter::new(File::create_new(out.join(names.claim("all", "warc.gz")))?)).gzip(true);
    for entry in Mbox::new(File::open(mbox)?) {
        let entry = entry?;
        // One bad message should not stop the rest.
        if let Err(error) = archive(&entry.bytes, out, &mut names, &mut warc) {
            eprintln!("message at byte {}: {error}", entry.offset);
        }
    }
    Ok(())
}

fn archive(
    bytes: &[u8],
    out: &Path,
    names: &mut FileNames,
    warc: &mut WarcWriter<BufWriter<File>>,
) -> mhtml::Result<()> {
    let message = Message::parse(bytes)?;
    let page = message.resolve()?;
    let name = names.claim(&page.title().unwrap_or_default(), "");
    Converter::new().write_folder(&page, out.join(&name))?;
    let url = warc.write(&page)?;
    let missing = page.links().filter(|link| link.status() == LinkStatus::Missing).count();
    println!("{name}: {missing} missing, replays at {url}");
    Ok(())
}
