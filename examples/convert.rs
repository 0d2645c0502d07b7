//! Converts one message to HTML, and says what it lacks.
//!
//!     cargo run --example convert -- samples/encoded-labels.mhtml > page.html

use mhtml::{LinkStatus, Message};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: convert FILE > page.html")?;
    let bytes = std::fs::read(path)?;
    let message = Message::parse(&bytes)?;
    let page = message.resolve()?;
    for link in page.links().filter(|link| matches!(link.status(), LinkStatus::Missing | LinkStatus::Remote)) {
        eprintln!("no part for {:?}", link.text());
    }
    Ok(page.write_html(std::io::stdout())?)
}
