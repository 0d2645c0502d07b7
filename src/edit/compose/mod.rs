//! Replies and forwards, made in memory.

mod body;
mod copy;
mod header;
mod options;

use std::io::Write;

use header::Kind;
pub use options::Composer;

use crate::base::codec::stable_hash;
use crate::base::diag::{Result, unguessable};
use crate::message::mime::write::given::File;
use crate::message::mime::{Address, Date, Disposition};
use crate::page::resolve::Page;
use crate::reading::layout::Layout;

impl Composer {
    /// Writes a reply to Reply-To or else From, or to the recipients if the original is the author's own. Returns those
    /// who are left out since the original has no usable address for them.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a bad address, no recipient or a needed part that is
    /// [absent](crate::Part::is_absent); [`Error::Limit`](crate::Error::Limit); [`Error::Io`](crate::Error::Io).
    /// Nothing is written unless the whole message could be made.
    pub fn reply(&self, original: &Page<'_>, out: impl Write) -> Result<Vec<Address>> {
        self.write(Kind::Reply, original, out)
    }

    /// Like [`reply`](Self::reply), with a copy to all in To and Cc but the author, or to Mail-Followup-To instead.
    pub fn reply_all(&self, original: &Page<'_>, out: impl Write) -> Result<Vec<Address>> {
        self.write(Kind::ReplyToAll, original, out)
    }

    /// Writes a forward with the original's attachments and attached messages. It fails as [`reply`](Self::reply) does.
    pub fn forward(&self, original: &Page<'_>, out: impl Write) -> Result<()> {
        self.write(Kind::Forward, original, out).map(drop)
    }

    fn write(&self, kind: Kind, page: &Page<'_>, mut out: impl Write) -> Result<Vec<Address>> {
        let chance = if self.date.is_some() { 0 } else { unguessable() };
        let files: Vec<u64> = self.attachments.iter().map(|file| stable_hash(&file.content)).collect();
        let facts = format!("{self:?} {files:?} {} {} {chance}", kind as u8, stable_hash(page.message().input()));
        let unique = format!("{:016x}", stable_hash(facts.as_bytes()));

        let (top, unreachable) =
            header::write(self, kind, page.message(), self.date.or(self.now).unwrap_or_else(Date::now), &unique)?;
        let layout = Layout::of_outermost(page);
        let body = body::write(self, kind, page, &layout, &unique)?;
        let mut attachments = match kind {
            Kind::Forward if self.quotes => layout
                .attachments
                .iter()
                .map(|&part| copy::copy(self, part, Disposition::Attachment))
                .collect::<Result<_>>()?,
            Kind::Forward => vec![copy::whole(self, page.message())?],
            _ => Vec::new(),
        };
        attachments.extend(self.attachments.iter().map(File::to_attachment));
        out.write_all(&top.with_content(body, attachments).with_eight_bits_declared().into_bytes())?;
        out.flush()?;
        Ok(unreachable)
    }
}
