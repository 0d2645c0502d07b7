//! One output file, and the place in it that is being written.

use std::io::Write;

use foldhash::HashMap;

use crate::base::diag::{Error, Limit, Result};
use crate::message::mime::{Budget, Message, Part};
use crate::write::markup::{Escape, Sink};

/// The URLs of the parts that are stored on their own, by their keys.
#[derive(Default)]
pub(in crate::write) struct Addresses {
    /// For links, which get a page or stylesheet as it is rewritten.
    pub(in crate::write) linked: HashMap<usize, String>,
    /// For the list of attachments, which gets the sender's own octets.
    pub(in crate::write) attached: HashMap<usize, String>,
}

/// How the browser gets the document.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Embedding {
    File,
    Srcdoc,
    DataUrl,
}

pub(in crate::write) struct Output<'p> {
    pub(super) sink: Sink<'p>,
    /// `None` in a single file, and inside a `data:` URL, from where no file can be reached.
    addresses: Option<&'p Addresses>,
    /// The keys of the documents being written, outermost first.
    open: Vec<usize>,
    /// A tag has been written after which a browser may not read raw text as we do.
    pub(super) is_in_doubt: bool,
}

impl<'p> Output<'p> {
    pub(in crate::write) fn new(out: &'p mut dyn Write, message: &Message<'_>, budget: &'p Budget) -> Self {
        Self { sink: Sink::new(out, message, budget), addresses: None, open: Vec::new(), is_in_doubt: false }
    }

    /// For a file that has others beside it.
    pub(in crate::write) fn with_addresses(self, addresses: &'p Addresses) -> Self {
        Self { addresses: Some(addresses), ..self }
    }

    pub(super) fn without_addresses(self) -> Self {
        Self { addresses: None, ..self }
    }

    #[inline]
    pub(super) fn write(&mut self, text: &str) -> Result<()> {
        self.sink.write(text)
    }

    /// The files that can be reached from here.
    pub(super) fn addresses(&self) -> Option<&'p Addresses> {
        self.addresses
    }

    pub(super) fn reaches_files(&self) -> bool {
        self.addresses.is_some()
    }

    pub(super) fn is_inside(&self, part: Part<'_>) -> bool {
        self.open.contains(&part.key())
    }

    pub(super) fn address(&self, part: Part<'_>) -> Option<&'p str> {
        self.addresses?.linked.get(&part.key()).map(String::as_str)
    }

    /// Runs `write` with `part` marked as open. A part that is open already is a cycle, and writes nothing.
    pub(super) fn inside(&mut self, part: Part<'_>, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.is_inside(part) { Ok(()) } else { self.deeper(part, part.raw_body().len(), write) }
    }

    /// Runs `write` on `len` bytes of `part`, one level further in.
    pub(super) fn deeper(
        &mut self,
        part: Part<'_>,
        len: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let most = part.message().limits().document_nesting();
        if self.open.len() > most {
            return Err(Error::limit(Limit::Nesting, most, part.id()));
        }
        // Opening a document is work even if it is empty.
        self.sink.budget.spend_work(if self.open.is_empty() { 0 } else { 256 + len })?;
        self.open.push(part.key());
        write(self)?;
        self.open.pop();
        Ok(())
    }

    pub(super) fn escaped(&mut self, escape: Escape, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let addresses = self.addresses;
        self.addresses = addresses.filter(|_| escape == Escape::Attribute);
        self.sink.push(escape);
        write(self)?;
        self.sink.pop();
        self.addresses = addresses;
        Ok(())
    }
}
