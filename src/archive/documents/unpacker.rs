//! Goes through an attachment and all that is packed into it, and gathers the text.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::time::{Duration, Instant};

use super::helper::DocumentReader;
use super::unread::Unread;
use crate::archive::describe::whole_text;
use crate::base::codec::charset;
use crate::base::diag::Limits;
use crate::base::file_type::{ArchiveFormat, Family, FileType, HTML, TELLING_LEN};
use crate::message::mime::{Message, Part, PartKind, media};
use crate::message::outlook::rtf;
use crate::page::resolve::Page;
use crate::reading::layout::{Attachment, Layout, Panels, only_in_plain_versions};
use crate::reading::outline::{Detail, text_of_markup};
use crate::reading::plain::calendar;
use crate::source::Source;
use crate::source::container::{Archive, Decompressed, SharedFile, each_file_in_tar};

/// How many archives and mails may stand around a file.
const DEEPEST: usize = 5;
/// In bytes, of one file.
const LARGEST: u64 = 128 << 20;
const MOST_MEMBERS: usize = 1000;
/// The time for an attachment is this, and as much again for each 2 MB of its message. All of them have six times that.
const PATIENCE: Duration = Duration::from_secs(10);

/// The first reason why something was not read. The rest has been read all the same.
type Outcome = Result<(), Unread>;

pub(super) struct Unpacker<'u> {
    /// Of the attachment in hand. Each piece begins with a line end.
    pub(super) text: String,
    /// The names of the files inside it.
    pub(super) members: Vec<String>,
    reader: &'u DocumentReader,
    limits: Limits,
    /// What is left to the attachment, in bytes of text, in bytes that are unpacked, and in time.
    room: usize,
    allowance: u64,
    deadline: Instant,
    patience: Duration,
    last_deadline: Instant,
    message_len: usize,
}

impl<'u> Unpacker<'u> {
    pub(super) fn new(reader: &'u DocumentReader, limits: Limits, message_len: usize) -> Self {
        let (now, patience) = (Instant::now(), PATIENCE.mul_f64(1.0 + message_len as f64 / 2e6));
        let last_deadline = now + limits.time.map_or(6 * patience, |time| time.min(6 * patience));
        let (text, members) = Default::default();
        Self {
            text,
            members,
            reader,
            limits,
            room: 0,
            allowance: 0,
            deadline: now,
            patience,
            last_deadline,
            message_len,
        }
    }

    /// Starts on the next attachment, which may give `room` bytes of text.
    pub(super) fn begin(&mut self, room: usize) {
        self.text.clear();
        (self.room, self.allowance) = (room, self.limits.output_for(self.message_len));
        self.deadline = self.last_deadline.min(Instant::now() + self.patience);
    }

    fn add(&mut self, text: &str) -> Outcome {
        let (text, room) = (text.trim(), self.room.saturating_sub(self.text.len() + 1));
        if !text.is_empty() && room > 0 {
            self.text.extend(["\n", &text[..text.floor_char_boundary(room)]]);
        }
        if text.len() > room { Err(Unread::TooLarge) } else { Ok(()) }
    }

    fn name_member(&mut self, path: &str) {
        let name = path.rsplit('/').next().unwrap_or_default();
        self.members.extend((self.members.len() < MOST_MEMBERS).then(|| name[..name.floor_char_boundary(255)].into()));
    }

    pub(super) fn part(&mut self, page: &Page<'_>, part: Part<'_>, depth: usize) -> Outcome {
        // An attached message is part of the body, and its files are among the attachments.
        if part.kind() == PartKind::Message || page.opened(part).is_some() {
            return Ok(());
        }
        if part.is_absent() {
            return Err(Unread::Damaged);
        }
        let mut content = Pieces { rest: part.body_pieces(), piece: Cursor::default() };
        self.file(&Attachment::name_of(part), part.charset_label().as_deref(), &mut content, depth)
    }

    /// `label` names the charset, if it is a text.
    fn file(&mut self, name: &str, label: Option<&[u8]>, content: &mut dyn Read, depth: usize) -> Outcome {
        if Instant::now() > self.deadline {
            return Err(Unread::TooSlow);
        }
        let mut octets = Vec::new();
        self.take(content, TELLING_LEN as u64, &mut octets)?;
        let (found, by_name) = (FileType::of(&octets), media::from_file_name(name).unwrap_or_default());
        // Readers of PDF allow some text before its mark.
        let is_pdf = by_name == "application/pdf" && memchr::memmem::find(&octets, b"%PDF-").is_some();
        match found.map(|found| found.family).or(is_pdf.then_some(Family::Pdf)) {
            _ if depth > DEEPEST => Err(Unread::TooLarge),
            Some(Family::Compressed(compression)) => {
                let mut inner = Decompressed::new(compression, Cursor::new(octets).chain(content));
                self.file(name.rsplit_once('.').map_or(name, |(stem, _)| stem), None, &mut inner, depth + 1)
            }
            Some(Family::Archive(ArchiveFormat::Tar)) => self.tar(&mut Cursor::new(octets).chain(content), depth),
            Some(Family::Archive(ArchiveFormat::Zip)) => {
                self.whole(content, octets).and_then(|all| self.zip(all, depth))
            }
            Some(Family::Pdf) => self.whole(content, octets).and_then(|all| self.document(&all)),
            Some(Family::Ole | Family::Tnef | Family::Pst) => {
                let all = self.whole(content, octets)?;
                self.mail(&all, depth).unwrap_or_else(|| self.document(&all))
            }
            Some(Family::Picture) if found.is_some_and(|found| found.extension != "svg") => Err(Unread::NoText),
            Some(Family::Picture | Family::Text) => self.text_file(content, octets, label, by_name, depth),
            None if is_text(&octets) => self.text_file(content, octets, label, by_name, depth),
            _ => Err(Unread::UnknownKind),
        }
    }

    /// Reads up to `len` more bytes, and pays for them.
    fn take(&mut self, content: &mut dyn Read, len: u64, octets: &mut Vec<u8>) -> Outcome {
        let before = octets.len();
        let read = content.take(len.min(self.allowance + 1)).read_to_end(octets);
        let left = self.allowance.checked_sub((octets.len() - before) as u64);
        self.allowance = left.unwrap_or(0);
        left.ok_or(Unread::TooLarge).and(read.map(drop).map_err(|_| Unread::Damaged))
    }

    fn whole(&mut self, rest: &mut dyn Read, mut start: Vec<u8>) -> Result<Vec<u8>, Unread> {
        self.take(rest, LARGEST, &mut start)?;
        if start.len() as u64 > LARGEST { Err(Unread::TooLarge) } else { Ok(start) }
    }

    fn text_file(
        &mut self,
        rest: &mut dyn Read,
        mut octets: Vec<u8>,
        label: Option<&[u8]>,
        by_name: &str,
        depth: usize,
    ) -> Outcome {
        let found = FileType::of(&octets);
        let is_rtf = found.is_some_and(|found| found.extension == "rtf");
        let is_page = found == Some(HTML) || media::is_html(by_name) || by_name == "image/svg+xml";
        let is_plain = !is_rtf && !is_page && by_name.starts_with("text/");
        // Two bytes may make one of text.
        let most = if is_plain { 2 * self.room as u64 } else { LARGEST };
        let read = self.take(rest, most, &mut octets).and(if octets.len() as u64 > most {
            Err(Unread::TooLarge)
        } else {
            Ok(())
        });
        if !is_plain && let Some(outcome) = self.mail(&octets, depth) {
            return read.and(outcome);
        }
        let added = match is_rtf.then(|| rtf::read(&octets)) {
            Some(rtf::Content::WrappedText(text)) => self.add(&text),
            Some(rtf::Content::WrappedHtml(html) | rtf::Content::Formatted(html)) => self.page(&html),
            None if is_page => self.page(&charset::decode_short(&octets, label)),
            None => self.add(&unfolded(charset::decode_short(&octets, label).into())),
        };
        read.and(added)
    }

    fn page(&mut self, html: &str) -> Outcome {
        self.add(&text_of_markup(html, Detail::Words).map_err(|_| Unread::TooLarge)?)
    }

    fn document(&mut self, octets: &[u8]) -> Outcome {
        let time = self.deadline.saturating_duration_since(Instant::now());
        let (text, outcome) = self.reader.read(octets, self.room.saturating_sub(self.text.len()), time);
        outcome.and(self.add(&text))
    }

    fn tar(&mut self, stream: &mut dyn Read, depth: usize) -> Outcome {
        let (mut outcome, mut bounded) = (Ok(()), stream.take(self.allowance));
        let read = each_file_in_tar(&mut bounded, |path, content| {
            self.name_member(path);
            outcome = outcome.and(self.file(path, None, content, depth + 1));
        });
        let skipped_all = bounded.limit() == 0;
        self.allowance = self.allowance.min(bounded.limit());
        if skipped_all { Err(Unread::TooLarge) } else { outcome.and(read.map_err(|_| Unread::Damaged)) }
    }

    fn zip(&mut self, octets: Vec<u8>, depth: usize) -> Outcome {
        let octets = std::sync::Arc::<[u8]>::from(octets);
        let file = SharedFile::new(Cursor::new(octets.clone())).map_err(|_| Unread::Damaged)?;
        let (archive, mut outcome) = match Archive::zip(file.clone()) {
            Ok(archive) => (archive, Ok(())),
            Err(_) => (Archive::zip_from_front(file), Err(Unread::Damaged)),
        };
        let has = |path: &str| archive.files.contains_key(path);
        if has("[Content_Types].xml") || (has("mimetype") && has("content.xml")) {
            return self.document(&octets);
        }
        for (path, entry) in archive.files.iter().filter(|(path, _)| !path.starts_with("__MACOSX/")) {
            self.name_member(path);
            let content = archive
                .open(entry)
                .map_err(|_| if entry.is_encrypted() { Unread::Encrypted } else { Unread::UnknownKind });
            outcome = outcome.and(content.and_then(|mut content| self.file(path, None, &mut content, depth + 1)));
        }
        outcome
    }

    /// `None` if it is no mail and no mailbox.
    fn mail(&mut self, octets: &[u8], depth: usize) -> Option<Outcome> {
        let source = Source::from_reader("", Cursor::new(octets.to_vec())).ok()?.limits(self.limits);
        let mut outcome = source.other_content().is_none().then_some(Ok(()))?;
        for item in source {
            if Instant::now() > self.deadline {
                return Some(Err(Unread::TooSlow));
            }
            outcome = outcome.and(item.map_err(|_| Unread::Damaged).and_then(|item| self.message(&item.bytes, depth)));
        }
        Some(outcome)
    }

    fn message(&mut self, octets: &[u8], depth: usize) -> Outcome {
        let message = Message::parse_with(octets, self.limits).map_err(|_| Unread::Damaged)?;
        let page = message.resolve().map_err(|_| Unread::Damaged)?;
        let layout = Layout::new(&page, Panels { header: true, ..Panels::default() });
        let text = whole_text(&page, &layout, None);
        let mut outcome = self.add(&text).and_then(|()| self.add(&only_in_plain_versions(&page, &layout, &text)));
        for part in layout.files().into_iter().filter(|part| !part.is_signature()) {
            self.name_member(&Attachment::name_of(part));
            outcome = outcome.and(self.part(&page, part, depth + 1));
        }
        outcome
    }
}

/// A calendar and a business card break their lines anywhere, and escape their own line ends.
fn unfolded(text: String) -> String {
    let is_folded = text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("BEGIN:V"));
    if is_folded { calendar::unescape(&calendar::unfold(&text)) } else { text }
}

fn is_text(start: &[u8]) -> bool {
    let text = charset::decode_short(&start[..start.len().min(4096)], None);
    let odd = text.chars().filter(|letter| letter.is_control() && !letter.is_whitespace() && *letter != '\u{1b}');
    odd.count() * 50 <= text.len()
}

/// A body as a stream, so that only as much of it is decoded as is needed.
struct Pieces<'m, I> {
    rest: I,
    piece: Cursor<Cow<'m, [u8]>>,
}

impl<'m, I: Iterator<Item = Cow<'m, [u8]>>> Read for Pieces<'m, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let len = self.piece.read(buffer)?;
            match (len == 0 && !buffer.is_empty()).then(|| self.rest.next()).flatten() {
                Some(next) => self.piece = Cursor::new(next),
                None => return Ok(len),
            }
        }
    }
}
