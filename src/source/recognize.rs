//! What an input is, by its content alone.

use std::io::{self, BufReader};
use std::sync::Arc;

use super::allowance::Allowance;
use super::archive::{self, Archive, Entry};
use super::emlx;
use super::foreign;
use super::opened::Opened;
use super::webarchive;
use crate::base::diag::{Error, contain_panic};
use crate::message::mime::Message;
use crate::message::outlook::pst;
use crate::message::outlook::{msg, tnef};
use crate::source::mbox::is_mbox;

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
    Zip(Arc<Archive>),
    /// It holds mail, or may, and cannot be read.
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
        while opened.start.starts_with(b"\x1f\x8b\x08") && depth <= DEEPEST {
            let content = flate2::read::MultiGzDecoder::new(opened.into_stream());
            (opened, depth) = (Opened::stream(Box::new(allowance.spending(content)))?, depth + 1);
        }
        let kind = match &opened.start {
            _ if depth > DEEPEST => Kind::Unreadable(io::Error::other("it is packed into too many archives")),
            start if is_mbox(start) => Kind::Mbox,
            start if msg::is_compound_file(start) => kind_of_compound_file(&mut opened)?,
            start if tnef::is_tnef(start) => Kind::Tnef,
            start if emlx::is_emlx(start) => Kind::Emlx,
            start if webarchive::is_webarchive(start) => Kind::WebArchive,
            start if pst::is_store(start) => Kind::Pst,
            start if archive::is_zip(start) => kind_of_zip(&mut opened, depth, allowance)?,
            start => other_store(start).map_or(Kind::Plain, unreadable),
        };
        Ok(Self { opened, kind, depth })
    }

    /// Whether it holds any number of messages.
    pub(super) fn is_mailbox(&self) -> bool {
        matches!(self.kind, Kind::Mbox | Kind::Pst | Kind::Zip(_) | Kind::Unreadable(_))
    }

    /// What it seems to be, if it is neither a message nor a mailbox.
    pub(super) fn other_content(&self) -> Option<&'static str> {
        match matches!(self.kind, Kind::Plain).then(|| contain_panic(|| Message::parse(&self.opened.start)))? {
            Err(Error::NotAMessage { seems }) => Some(seems),
            _ => None,
        }
    }
}

fn unreadable(store: &str) -> Kind {
    Kind::Unreadable(io::Error::new(io::ErrorKind::Unsupported, format!("it is {store}, which we cannot read")))
}

fn other_store(start: &[u8]) -> Option<&'static str> {
    match start {
        [0xcf, 0xad, 0x12, 0xfe, 0xc5, ..] => Some("an Outlook Express folder (.dbx)"),
        [b'J', b'M', b'F', b'6', ..] => Some("an Outlook Express 4 folder (.mbx)"),
        [0x1a, 0, 0, 4 | 3, 0, 0, ..] => Some("a Lotus Notes database (.nsf)"),
        [1, 1, 1, 1, b'\r' | b'\n', ..] => Some("an MMDF mailbox"),
        _ if start.starts_with(b"BABYL OPTIONS:") => Some("a Babyl mailbox"),
        _ => None,
    }
}

fn kind_of_compound_file(opened: &mut Opened) -> io::Result<Kind> {
    let file = BufReader::new(opened.shared()?);
    Ok(if foreign::is_outlook_message(file, &opened.start) { Kind::Msg } else { Kind::Plain })
}

/// An archive with no mail in it is one file like any other, and so is a document that is a ZIP.
fn kind_of_zip(opened: &mut Opened, depth: usize, allowance: &Allowance) -> io::Result<Kind> {
    let archive = match Archive::open(opened.shared()?) {
        Ok(archive) => archive,
        // It is too short to hold a message, or a damaged document.
        Err(_) if opened.start.len() < 64 || memchr::memmem::find(&opened.start, b"[Content_Types].xml").is_some() => {
            return Ok(Kind::Plain);
        }
        Err(error) => {
            return Ok(Kind::Unreadable(io::Error::new(error.kind(), format!("the ZIP archive is damaged: {error}"))));
        }
    };
    if archive.files.keys().any(|path| path.contains("com.microsoft.__Messages/")) {
        return Ok(unreadable("an archive of Outlook for Mac (.olm)"));
    }
    let is_document = ["[Content_Types].xml", "mimetype", "META-INF/MANIFEST.MF"]
        .iter()
        .any(|path| archive.files.contains_key(*path));
    let may_be_mail = |entry: &Entry| {
        let member = archive.read(entry, allowance).and_then(Opened::stream);
        member
            .and_then(|member| Input::recognize(member, depth + 1, allowance))
            .map_or(true, |input| input.other_content().is_none())
    };
    Ok(if !is_document && archive.files.values().any(may_be_mail) { Kind::Zip(archive.into()) } else { Kind::Plain })
}
