//! One message of an mbox in the dialect mboxrd, whose quoting can be undone exactly.

use std::io::{BufWriter, Write};

use super::writer::{Content, Origin, Target, Writer, Written};
use crate::base::diag::Result;
use crate::message::mime::{Date, Message};

pub(super) struct Mbox;

impl Writer for Mbox {
    fn extension(&self) -> Option<&'static str> {
        Some("mbox")
    }

    fn write(&self, content: &Content<'_>, origin: Origin<'_>, target: Target<'_>) -> Result<Written> {
        write_entry(content.message, origin, target)
    }

    fn copies(&self) -> bool {
        true
    }
}

fn write_entry(message: &Message<'_>, origin: Origin<'_>, target: Target<'_>) -> Result<Written> {
    let headers = message.headers();
    let is_one_word = |address: &&str| {
        address.bytes().all(|byte| byte.is_ascii_graphic())
            && address.len() < 255
            && address.contains('@')
            && !address.starts_with(':')
    };
    let sender = headers.from.first().and_then(|from| from.address.as_deref()).filter(is_one_word);
    let date =
        origin.arrival_date.or_else(|| message.arrival_date()).or(headers.date).unwrap_or(Date::from_timestamp(0));
    let mut out = BufWriter::with_capacity(128 << 10, target.into_file()?);
    writeln!(out, "From {} {}", sender.unwrap_or("MAILER-DAEMON"), date.in_utc().clock().strftime("%a %b %e %T %Y"))?;
    // A byte order mark or an old `From ` line would stand in the header's way.
    let content = &message.input()[message.top().span().start..];
    for line in content.split_inclusive(|&byte| byte == b'\n') {
        if line[line.iter().take_while(|&&byte| byte == b'>').count()..].starts_with(b"From ") {
            out.write_all(b">")?;
        }
        out.write_all(line)?;
    }
    out.write_all(if content.ends_with(b"\n") { b"\n" } else { b"\n\n" })?;
    out.flush()?;
    Ok(Written::default())
}
