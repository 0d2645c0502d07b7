//! What an input is, by its content alone.

use std::io::{self, BufReader};
use std::sync::Arc;

use super::container::{Allowance, Archive, Decompressed, Entry};
use super::emlx;
use super::foreign;
use super::opened::Opened;
use super::{warc, webarchive, word_chunk};
use crate::base::diag::{Error, contain_panic};
use crate::base::file_type::{ArchiveFormat, Family, FileType, OFFICE, OLM, ZIP};
use crate::message::mime::Message;
use crate::source::mbox::{has_separator, is_mbox};

/// How many archives may stand around an input. One can be made to hold itself.
const DEEPEST: usize = 6;

pub(super) enum Kind {
    /// MIME, or something that we have no reader for.
    Plain,
    Mbox,
    Msg,
    Tnef,
    Emlx,
    WebArchive,
    Pst,
    Tar,
    /// One that we have written.
    Warc,
    Olm(Arc<Archive>, Option<io::Error>),
    /// With what is wrong with it, if its files had to be found from its front.
    Zip(Arc<Archive>, Option<io::Error>),
    /// An input that holds mail, or may, and cannot be read.
    Unreadable(io::Error),
}

pub(super) struct Input {
    pub(super) opened: Opened,
    pub(super) kind: Kind,
    /// How many times it has been unpacked.
    pub(super) depth: usize,
}

impl Input {
    pub(super) fn recognize(mut opened: Opened, mut depth: usize, allowance: &Allowance) -> io::Result<Self> {
        while let Some(Family::Compressed(compression)) = FileType::family_of(&opened.start)
            && depth <= DEEPEST
        {
            let content = Decompressed::new(compression, opened.into_stream());
            (opened, depth) = (Opened::stream(Box::new(allowance.spending(content)))?, depth + 1);
        }
        // A tar archive begins with a name, which may look like anything.
        let found = FileType::all_of(&opened.start).find(|found| found.family == Family::Archive(ArchiveFormat::Tar));
        let found = found.or_else(|| FileType::of(&opened.start));
        let kind = match found.map(|found| found.family) {
            _ if depth > DEEPEST => Kind::Unreadable(io::Error::other("it is packed into too many archives")),
            _ if is_mbox(&opened.start) => Kind::Mbox,
            Some(Family::Ole) => kind_of_compound_file(&mut opened)?,
            Some(Family::Tnef) => Kind::Tnef,
            Some(Family::PropertyList) if webarchive::is_webarchive(&opened.start) => Kind::WebArchive,
            Some(Family::Pst) => Kind::Pst,
            Some(Family::Archive(ArchiveFormat::Zip)) => kind_of_zip(&mut opened, depth, allowance)?,
            Some(Family::Archive(ArchiveFormat::Tar)) => Kind::Tar,
            _ if warc::is_ours(&opened.start) => Kind::Warc,
            Some(Family::UnreadStore) => found.map_or(Kind::Plain, unreadable),
            _ if emlx::is_emlx(&opened.start) => Kind::Emlx,
            None if is_mbox_with_damaged_start(&opened.start) => Kind::Mbox,
            _ => Kind::Plain,
        };
        Ok(Self { opened, kind, depth })
    }

    /// Whether it holds any number of messages.
    pub(super) fn is_mailbox(&self) -> bool {
        matches!(
            self.kind,
            Kind::Mbox | Kind::Pst | Kind::Tar | Kind::Warc | Kind::Olm(..) | Kind::Zip(..) | Kind::Unreadable(_)
        )
    }

    /// What the input seems to be, if it is neither a message nor a mailbox.
    pub(super) fn other_content(&self) -> Option<&'static str> {
        match matches!(self.kind, Kind::Plain).then(|| contain_panic(|| Message::parse(&self.opened.start)))? {
            Err(Error::NotAMessage { seems }) => Some(seems),
            _ => None,
        }
    }
}

fn is_mbox_with_damaged_start(start: &[u8]) -> bool {
    let is_no_message = || {
        start.first() == Some(&0)
            || matches!(contain_panic(|| Message::parse(start).map(drop)), Err(Error::NotAMessage { .. }))
    };
    has_separator(start) && is_no_message()
}

fn unreadable(store: &FileType) -> Kind {
    Kind::Unreadable(io::Error::new(
        io::ErrorKind::Unsupported,
        format!("it is {}, which we cannot read", store.called),
    ))
}

fn kind_of_compound_file(opened: &mut Opened) -> io::Result<Kind> {
    let file = BufReader::new(opened.shared()?);
    Ok(if foreign::is_outlook_message(file, &opened.start) { Kind::Msg } else { Kind::Plain })
}

/// An archive with no mail in it is one file like any other, and so is a document that is a ZIP.
fn kind_of_zip(opened: &mut Opened, depth: usize, allowance: &Allowance) -> io::Result<Kind> {
    let (archive, damage) = match Archive::zip(opened.shared()?) {
        Ok(archive) if archive.lists_first_file() => (archive, None),
        // It is too short to hold a message, or a damaged document.
        _ if opened.start.len() < 64 || memchr::memmem::find(&opened.start, b"[Content_Types].xml").is_some() => {
            return Ok(Kind::Plain);
        }
        // The directory that was found is that of an archive inside this one, or there is none.
        _ => {
            let archive = Archive::zip_from_front(opened.shared()?);
            let count = archive.files.len();
            let cause =
                format!("the ZIP archive is damaged: its end is lost, and with it any file after the first {count}");
            (archive, Some(io::Error::new(io::ErrorKind::InvalidData, cause)))
        }
    };
    let found = FileType::of_zip(archive.files.keys().map(String::as_str));
    if found == OLM {
        return Ok(Kind::Olm(archive.into(), damage));
    }
    if let Some(path) = (found == OFFICE).then(|| word_chunk::find(&archive, allowance)).flatten() {
        *opened = Opened::stream(archive.read(&archive.files[&path], allowance)?)?;
        return Ok(Kind::Plain);
    }
    let may_be_mail = |entry: &Entry| {
        let member = archive.read(entry, allowance).and_then(Opened::stream);
        member
            .and_then(|member| Input::recognize(member, depth + 1, allowance))
            .map_or(true, |input| input.other_content().is_none())
    };
    Ok(if found == ZIP && (damage.is_some() || archive.files.values().any(may_be_mail)) {
        Kind::Zip(archive.into(), damage)
    } else {
        Kind::Plain
    })
}
