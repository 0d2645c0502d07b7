//! Every message of an input for a program's own loop, with an error for each thing that is none.

use std::path::{Path, PathBuf};

use super::item::Found;
use super::walk::{self, SourceFile};
use super::{Item, Source};
use crate::base::diag::{Error, Limits, Result};

fn no_mail(name: String, seems: &str) -> Error {
    Error::Read { name, cause: std::io::Error::new(std::io::ErrorKind::Unsupported, format!("skipped: {seems}")) }
}

/// The messages of `source`. What is no mail is an [`Error::Read`] of the kind `Unsupported`.
pub fn messages_in(source: Source, limits: Limits) -> impl Iterator<Item = Result<Item>> + Send {
    let mut source = source.limits(limits);
    let name = source.path().display().to_string();
    let other = source.other_content().map(|seems| Err(no_mail(name.clone(), seems)));
    let is_mail = other.is_none();
    let found = std::iter::from_fn(move || is_mail.then(|| source.next_found())?);
    other.into_iter().chain(found.map(move |found| match found {
        Found::Message(item) => Ok(item),
        Found::Failure(failure) => Err(failure.error),
        Found::Other { member, seems } => Err(no_mail(format!("{name} ({member})"), seems)),
    }))
}

/// The same for a file, or for all under a folder, each with its folder as a batch would give it.
pub fn messages_under(input: PathBuf, limits: Limits) -> Result<impl Iterator<Item = Result<Item>> + Send> {
    let of_file = move |file: SourceFile| {
        let (source, error) =
            Source::open(&file.path).map_or_else(|error| (None, Some(Err(error))), |source| (Some(source), None));
        let folders = file.mail_folders(source.as_ref().is_some_and(Source::is_mailbox));
        let put_under = move |mut item: Item| {
            item.state.put_under(&folders);
            item
        };
        source
            .into_iter()
            .flat_map(move |source| messages_in(source, limits))
            .map(move |item| item.map(&put_under))
            .chain(error)
    };
    let listing = walk::list(&[input], Path::new(""), &[])?;
    let skipped = listing.skipped.into_iter().map(|(path, seems)| Err(no_mail(path.display().to_string(), seems)));
    Ok(listing.files.into_iter().flat_map(of_file).chain(skipped))
}
