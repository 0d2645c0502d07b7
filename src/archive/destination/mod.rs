//! Where outputs go: each into a file or folder of its own, into a Maildir, or one after the other into an mbox or a WARC file.

mod cdxj;
pub(super) mod containers;
mod files;
pub(super) mod maildir;
mod names;
mod put;
mod shifted;
pub(super) mod wacz;
pub(super) mod warc_reader;

pub(super) use put::{Destination, Put, Wish};

use super::home::Home;
use super::store::Store;
use crate::base::diag::Result;
use crate::write::formats::{Format, name_ends_with};

/// `extension` is that of a message's own file, or `None` if it gets a folder.
pub(super) fn of(store: &mut Store, format: Format, extension: Option<&'static str>) -> Result<Box<dyn Destination>> {
    Ok(if format == Format::Mbox || store.home().single.is_some() {
        of_containers(store.home())
    } else if format == Format::Maildir {
        Box::new(maildir::Maildir::new(&store.state))
    } else {
        Box::new(files::Files::new(store, extension)?)
    })
}

/// The one for the files of many messages that an archive has, whatever format a run writes.
pub(super) fn of_containers(home: &Home) -> Box<dyn Destination> {
    Box::new(containers::Containers::new(is_one_warc(home)))
}

pub(super) fn is_one_warc(home: &Home) -> bool {
    home.single.is_some() && [".warc", ".gz", ".wacz"].iter().any(|end| name_ends_with(&home.out, end))
}

/// Whether any release has made an archive at `home`. A WARC file shows that by itself.
pub(super) fn has_archive(home: &Home) -> bool {
    home.exists() || (is_one_warc(home) && warc_reader::read(&home.out).is_ok())
}
