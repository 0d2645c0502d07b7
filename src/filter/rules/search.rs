//! Goes through all the files and pages in a message, however they are wrapped, packed or disguised.

use std::io::{self, Cursor, Read};

use foldhash::HashSet;

use super::disputes;
use super::files::{FileKinds, is_body, names_of, tidied, unpacked_name};
use super::opening::{Opening, has_namespace_of_a_page};
use crate::base::codec::cms;
use crate::base::diag::{Error, Limit, Result};
use crate::base::file_type::{Compression, Family, FileType, HTML, JAR, TELLING_LEN, ZIP};
use crate::filter::memory;
use crate::message::mime::header::header_len;
use crate::message::mime::{Budget, Message, Part, Wrapping};
use crate::page::resolve::{MatchLevel, Page};
use crate::page::scan::Syntax;
use crate::source::container::{Archive, Decompressed, MOST_MEMORY_FOR_XZ, SharedFile, each_file_in_tar};
use crate::source::mbox::Mbox;

/// How many archives and disguised messages may stand around a file. One can be made to hold itself.
const DEEPEST: usize = 8;
/// Setting up a decoder, in units of work.
const COST_OF_A_FILE: usize = 4 << 10;
/// An entry of a ZIP archive as we list it, for each byte that it may take at least.
const COPIES_OF_A_DIRECTORY: usize = 8;

/// Is told the path of each file, through the archives around it, and what it is. Says whether a rule names it.
pub(super) type OnFile<'s> = &'s mut dyn FnMut(&str, &FileKinds) -> bool;
/// Is told each page or message that only its name or its content shows to be one, with its path.
pub(super) type OnPage<'s> = &'s mut dyn FnMut(&Page<'_>, &str) -> Result<()>;

pub(super) struct Search<'s> {
    pub(super) budget: &'s Budget,
    pub(super) on_file: Option<OnFile<'s>>,
    pub(super) on_page: Option<OnPage<'s>>,
    /// The message could not be resolved as a whole, so its ordinary pages are looked at one by one too.
    pub(super) takes_every_page: bool,
    /// What could not be looked into. A sender must not hide one file by making another fail, so the search goes on.
    pub(super) errors: Vec<Error>,
}

/// A file that the search has come to.
#[derive(Clone)]
struct Place<'p> {
    /// The part that it is, or is packed in.
    part: Part<'p>,
    path: String,
    /// Its last name, tidied.
    name: String,
    depth: usize,
    /// It belongs to an office document or a book, whose markup no browser opens.
    is_in_document: bool,
    /// A double click gives it to a program that unpacks, whatever it holds.
    is_named_as_archive: bool,
}

impl Place<'_> {
    fn inner(&self, name: &str) -> Self {
        let shown = &name[name.ceil_char_boundary(name.len().saturating_sub(256))..];
        Self { path: format!("{}/{shown}", self.path), name: tidied(name), depth: self.depth + 1, ..*self }
    }

    fn unreadable(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid("attachment", format!("part {} ({}) cannot be looked into: {cause}", self.part.id(), self.path))
    }
}

impl Search<'_> {
    fn note(&mut self, outcome: Result<()>) {
        // The first few say enough, and a limit among them is one for the rules.
        self.errors.extend(outcome.err().filter(|error| self.errors.len() < 8 || matches!(error, Error::Limit { .. })));
        self.errors.truncate(16);
    }

    pub(super) fn message(&mut self, message: &Message<'_>) {
        self.message_at(message, None);
    }

    fn message_at(&mut self, message: &Message<'_>, outer: Option<&Place<'_>>) {
        for part in message.parts() {
            if let Err(error) = self.budget.check_time() {
                return self.note(Err(error));
            }
            let asked = disputes::Asked { files: self.on_file.is_some(), markup: self.on_page.is_some() };
            self.note(disputes::refuse(part, asked, self.budget));
            if !part.kind().is_multipart() {
                self.part(part, outer);
            }
        }
    }

    /// Looks at `part` as a file, and into it unless it is an attached message, whose parts have their own turn.
    fn part(&mut self, part: Part<'_>, outer: Option<&Place<'_>>) {
        let place = self.look_at(part, outer);
        if part.media_type() == "message/partial" {
            self.note(Err(place.unreadable("it is one piece of a message that was sent in several")));
        } else if part.holds_raw_mime() {
            self.note(Err(Error::NoParts { part: part.id() }));
        }
        match part.is_wrapping().then(|| part.open_message()) {
            Some(Ok(inner)) => self.message_at(inner, outer),
            Some(Err(error @ Error::Limit { .. })) => self.note(Err(error)),
            Some(Err(_)) if part.wrapping() == Some(Wrapping::Signed) && cms::has_no_content(&part.body()) => {}
            Some(Err(error)) => self.note(Err(place.unreadable(error))),
            None => {}
        }
        if self.on_file.is_some() && part.is_message_top() && part.losses().iter().any(|loss| loss.contains("damaged"))
        {
            self.note(Err(place.unreadable("its Outlook data is damaged")));
        }
    }

    /// Looks at `part` as a file, and into the archive or disguised page that it may be, but not into a wrapping.
    fn look_at<'p>(&mut self, part: Part<'p>, outer: Option<&Place<'p>>) -> Place<'p> {
        let name = names_of(part).next().unwrap_or_default();
        let shown = if name.is_empty() { format!("part {}", part.id()) } else { name.clone() };
        let place = match outer {
            Some(outer) => Place { name: tidied(&name), depth: outer.depth, ..outer.inner(&shown) },
            None => Place {
                part,
                path: shown,
                name: tidied(&name),
                depth: 0,
                is_in_document: false,
                is_named_as_archive: false,
            },
        };
        if self.on_file.is_some() || self.on_page.is_some() {
            let outcome = self.file(
                &Place { part, ..place.clone() },
                FileKinds::claimed_by(part),
                &mut part.body_reader(),
                Some(part),
            );
            self.note(outcome);
        }
        place
    }

    /// Looks at one part alone. What it wraps counts too, unless the actions reach that by themselves.
    pub(super) fn attachment(&mut self, part: Part<'_>) {
        match part.wrapping() {
            Some(Wrapping::Outlook | Wrapping::FirstPiece) => self.part(part, None),
            _ => _ = self.look_at(part, None),
        }
    }

    /// `part` is set if the file is a part, and not packed in one.
    fn file(
        &mut self,
        place: &Place<'_>,
        mut kinds: FileKinds,
        content: &mut dyn Read,
        part: Option<Part<'_>>,
    ) -> Result<()> {
        let mut front = Vec::new();
        // A file that breaks off is what its start says. If it is a container, reading on meets the damage again.
        let _ = content.take(TELLING_LEN as u64).read_to_end(&mut front);
        let is_body = part.is_some_and(is_body);
        let types = FileType::all_of(&front)
            .filter(|found| !is_body || !matches!(found.family, Family::Text | Family::Picture));
        let (mut openings, mut sealed) = (Vec::new(), Vec::new());
        let endings = std::mem::take(&mut kinds.endings);
        let named_sealed = Vec::from_iter(endings.iter().filter_map(|ending| FileType::sealed_with_extension(ending)));
        let named = Vec::from_iter(endings.iter().filter_map(|ending| Opening::by_ending(ending)));
        let is_named_as_archive = named.contains(&Opening::Zip) || !named_sealed.is_empty();
        let place = &Place { is_named_as_archive, ..place.clone() };
        for found in types {
            // What a ZIP archive is depends on what is in it.
            if found != ZIP {
                kinds.add_type(found);
            }
            openings.extend(Opening::by_content(found));
            sealed.extend((found.family == Family::Sealed).then_some(found));
        }
        self.tell(place, &kinds);
        // Their programs find them behind whatever stands in front.
        if openings.is_empty()
            && sealed.is_empty()
            && !front.is_empty()
            && !part.is_some_and(|part| part.is_container())
        {
            sealed = named_sealed;
        }
        for found in sealed {
            if !self.is_decided(place, found) {
                self.note(Err(place.unreadable(format!("it is {}", found.called))));
            }
        }
        self.budget.spend_work(COST_OF_A_FILE + front.len())?;
        let proved = openings.len();
        let is_nameless_page = endings.is_empty() && !is_body && FileType::of(&front) == Some(HTML);
        let is_xml = part.is_some_and(|part| matches!(&*part.media_type(), "text/xml" | "application/xml"));
        let likely = [is_nameless_page.then_some(Opening::Page("text/html")), is_xml.then_some(Opening::Xml)];
        for opening in named.into_iter().chain(likely.into_iter().flatten()) {
            openings.extend(Some(opening).filter(|opening| !openings.contains(opening)));
        }
        let mut openings = Vec::from_iter(openings.into_iter().enumerate().map(|(place, one)| (one, place < proved)));
        if let Some(part) = part {
            let declared = Syntax::of(&part.media_type()).filter(|syntax| *syntax != Syntax::Css);
            let is_read_anyway = |opening: &Opening| match opening {
                Opening::Message | Opening::Wrapping(_) => part.is_container() || part.is_wrapping(),
                Opening::Page(_) | Opening::Xml => declared.is_some(),
                _ => false,
            };
            openings.retain(|(opening, _)| !is_read_anyway(opening));
            let own_type = if declared == Some(Syntax::Svg) { "image/svg+xml" } else { "text/html" };
            openings.extend((self.takes_every_page && declared.is_some()).then_some((Opening::Page(own_type), false)));
        }
        openings.retain(|(opening, _)| !opening.is_page() || (self.on_page.is_some() && !place.is_in_document));
        if !openings.is_empty() && place.depth >= DEEPEST {
            return Err(Error::limit(Limit::Nesting, DEEPEST, place.part.id()));
        }
        let _scope = self.budget.memory_scope();
        let mut content = Paid { content: Cursor::new(front).chain(content), budget: self.budget, failure: None };
        let outcome = match openings[..] {
            [] => Ok(()),
            [(only, is_proved)] => self.open(place, only, &mut content, is_proved),
            // It is two things at once, and can be read only once.
            _ => self.held(&mut content).and_then(|octets| {
                let open =
                    |&(opening, is_proved): &(Opening, bool)| self.open(place, opening, &mut &octets[..], is_proved);
                Vec::from_iter(openings.iter().map(open)).into_iter().collect()
            }),
        };
        // A limit that was met on the way looks like damage to whatever was reading.
        content.failure.map_or(outcome, Err)
    }

    fn tell(&mut self, place: &Place<'_>, kinds: &FileKinds) -> bool {
        self.on_file.as_mut().is_some_and(|on_file| on_file(&place.path, kinds))
    }

    /// A rule that names this kind of archive has decided on all that may be in it. What else it claims to be does not count.
    fn is_decided(&mut self, place: &Place<'_>, sealed: &FileType) -> bool {
        let mut kinds = FileKinds::default();
        kinds.add_type(sealed);
        self.tell(place, &kinds)
    }

    /// Unless its content has `proved` the format, a file that is not what its name says is only a file.
    fn open(&mut self, place: &Place<'_>, opening: Opening, content: &mut dyn Read, is_proved: bool) -> Result<()> {
        let outcome = match opening {
            Opening::Zip => self.zip(place, content, is_proved),
            Opening::Tar => {
                each_file_in_tar(content, |name, file| self.packed_file(&place.inner(name), &[name], Ok(file)))
                    .map_err(Error::from)
            }
            Opening::Decompress(compression) => self.decompress(place, compression, content),
            Opening::Message => self.held(content).and_then(|octets| self.disguised(place, opening, octets)),
            Opening::Mailbox => self.mailbox(place, content),
            Opening::Wrapping(media_type) | Opening::Page(media_type) => {
                self.with_type(media_type, content).and_then(|octets| self.disguised(place, opening, octets))
            }
            Opening::Xml => self.with_type("application/xhtml+xml", content).and_then(|octets| {
                let _scope = self.budget.memory_scope();
                self.budget.take_memory(2 * octets.len())?;
                let is_page = has_namespace_of_a_page(&octets[header_len(&octets) + "\r\n".len()..]);
                if is_page { self.disguised(place, opening, octets) } else { Ok(()) }
            }),
        };
        match outcome {
            Err(Error::Io(cause)) if cause.kind() == io::ErrorKind::OutOfMemory => Err(cause.into()),
            Err(error @ Error::Limit { .. }) => Err(error),
            Err(error) if is_proved => Err(place.unreadable(error)),
            _ => Ok(()),
        }
    }

    /// All of `content`, in memory that is paid for.
    fn held(&self, content: &mut dyn Read) -> Result<Vec<u8>> {
        const STEP: usize = 64 << 10;
        let mut octets = Vec::new();
        loop {
            self.budget.take_memory(STEP)?;
            if content.take(STEP as u64).read_to_end(&mut octets)? < STEP {
                return Ok(octets);
            }
        }
    }

    /// `content` as a message of one part.
    fn with_type(&self, media_type: &str, content: &mut dyn Read) -> Result<Vec<u8>> {
        self.held(&mut format!("Content-Type: {media_type}\r\n\r\n").as_bytes().chain(content))
    }

    fn mailbox(&mut self, place: &Place<'_>, content: &mut dyn Read) -> Result<()> {
        let octets = self.held(content)?;
        self.budget.take_memory(2 * octets.len())?;
        for entry in Mbox::new(&octets[..]) {
            self.budget.spend_work(COST_OF_A_FILE)?;
            let _scope = self.budget.memory_scope();
            let outcome = self.open(place, Opening::Message, &mut &entry?.bytes[..], false);
            self.note(outcome);
        }
        Ok(())
    }

    fn packed_file(&mut self, place: &Place<'_>, names: &[&str], content: io::Result<&mut dyn Read>) {
        let mut kinds = FileKinds::default();
        names.iter().for_each(|name| kinds.add_name(name));
        let outcome = match content {
            Ok(content) => self.file(place, kinds, content, None),
            // A password hides no name. But it does hide the names in an archive inside.
            Err(cause) => {
                self.tell(place, &kinds);
                let is_container = |ending: &String| {
                    Opening::by_ending(ending).is_some_and(|opening| !opening.is_page())
                        || FileType::sealed_with_extension(ending).is_some_and(|sealed| !self.is_decided(place, sealed))
                };
                let hides_files = unpacked_name(&place.name).is_some() || kinds.endings.iter().any(is_container);
                if hides_files { Err(place.unreadable(cause)) } else { Ok(()) }
            }
        };
        self.note(outcome);
    }

    fn decompress(&mut self, place: &Place<'_>, compression: Compression, content: &mut dyn Read) -> Result<()> {
        self.budget.take_memory(match compression {
            Compression::Gzip => 64 << 10,
            Compression::Bzip2 => 4 << 20,
            Compression::Xz => MOST_MEMORY_FOR_XZ,
        })?;
        let mut content = Decompressed::new(compression, content);
        let mut first = Vec::new();
        (&mut content).take(1).read_to_end(&mut first)?;
        let by_name = unpacked_name(&place.name).unwrap_or_default();
        let name = content.stored_name().unwrap_or_else(|| by_name.clone());
        let inner = place.inner(&name);
        self.packed_file(&inner, &[&name, &by_name], Ok(&mut first.chain(content)));
        Ok(())
    }

    /// Programs that unpack go by the directory or by the headers before the files, so both count.
    fn zip(&mut self, place: &Place<'_>, content: &mut dyn Read, is_proved: bool) -> Result<()> {
        let octets = self.held(content)?;
        let headers = memchr::memmem::find_iter(&octets, b"PK").count();
        self.budget.take_memory((headers * 256).min(octets.len() * COPIES_OF_A_DIRECTORY))?;
        let file = SharedFile::new(Cursor::new(octets))?;
        let listed = Archive::zip(file.clone());
        let (is_listed, from_front) = (listed.is_ok(), Archive::zip_from_front(file));
        let readings = Vec::from_iter(listed.into_iter().chain([from_front]));
        let paths = || readings.iter().flat_map(Archive::all_paths);
        if is_proved || paths().next().is_some() {
            let (found, mut kinds) = (FileType::of_zip(paths()), FileKinds::default());
            kinds.add_type(found);
            // Adding a manifest must not get an archive past a rule against archives.
            if found == JAR {
                kinds.add_type(ZIP);
            }
            self.tell(place, &kinds);
            let is_document = found.family == Family::Other && !place.is_named_as_archive;
            let place = Place { is_in_document: place.is_in_document || is_document, ..place.clone() };
            let mut seen = HashSet::default();
            for archive in &readings {
                for (path, entry) in
                    archive.files.iter().filter(|(path, entry)| seen.insert((*path, &entry.other_path, entry.start)))
                {
                    self.budget.spend_work(COST_OF_A_FILE)?;
                    let names = [&**path, entry.other_path.as_deref().unwrap_or(path)];
                    match archive.open(entry) {
                        Ok(mut content) => self.packed_file(&place.inner(path), &names, Ok(&mut content)),
                        Err(cause) => {
                            // Only a password keeps the content from the reader too.
                            self.note(if entry.is_encrypted() {
                                Ok(())
                            } else {
                                Err(place.inner(path).unreadable(&cause))
                            });
                            self.packed_file(&place.inner(path), &names, Err(cause))
                        }
                    }
                }
            }
        }
        if is_listed || paths().next().is_some() { Ok(()) } else { Err(io::Error::other("it is damaged").into()) }
    }

    /// `octets` are a message.
    fn disguised(&mut self, place: &Place<'_>, opening: Opening, octets: Vec<u8>) -> Result<()> {
        let message = place.part.message().parse_alike(octets)?;
        memory::open_all(&message, self.budget)?;
        // A page alone has been told of as a file already.
        if opening.is_page() {
            let asked = disputes::Asked { files: false, markup: true };
            self.note(disputes::refuse(message.top(), asked, self.budget));
        } else {
            self.message_at(&message, Some(&Place { depth: place.depth + 1, ..place.clone() }));
        }
        match &mut self.on_page {
            Some(on_page) => on_page(&message.resolve_within(MatchLevel::default(), self.budget)?, &place.path),
            None => Ok(()),
        }
    }
}

/// A stream of which each byte is paid for as work.
struct Paid<'b, R> {
    content: R,
    budget: &'b Budget,
    failure: Option<Error>,
}

impl<R: Read> Read for Paid<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.content.read(buffer)?;
        self.budget
            .spend_work(len)
            .map(|()| len)
            .map_err(|error| io::Error::other(self.failure.insert(error).to_string()))
    }
}
