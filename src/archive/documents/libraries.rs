//! What runs in the reader's own process.

use std::io::{self, BufReader, BufWriter, Cursor, Read, Write};

use office_oxide::DocumentFormat;
use pdf_extract::{Object, PlainTextOutput};
use quick_xml::events::Event;

use super::unread::Unread;
use crate::base::diag::contain_panic;
use crate::base::file_type::{Family, FileType};
use crate::source::container::{Archive, SharedFile};

type Outcome = Result<(), Unread>;

/// Does the work of a [`DocumentReader`](super::DocumentReader): reads a document from standard input, writes its text to
/// standard output, and returns the status to exit with.
///
/// Call it only in a process that has no other work, since on Unix it caps the memory and the time of the whole process.
pub fn read_document() -> u8 {
    #[cfg(unix)]
    confine();
    let (mut octets, mut out) = (Vec::new(), BufWriter::new(io::stdout().lock()));
    let outcome = io::stdin().read_to_end(&mut octets).map_err(damaged).and_then(|_| write_text(octets, &mut out));
    let outcome = outcome.and(out.flush().map_err(damaged));
    Unread::STATUSES.iter().find(|(unread, _)| outcome == Err(*unread)).map_or(0, |(_, status)| *status)
}

/// The cap on time is for a process whose parent has been killed.
#[cfg(unix)]
fn confine() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    for (resource, most) in [(Resource::Data, 1 << 30), (Resource::Cpu, 900), (Resource::Core, 0)] {
        let most = Some(getrlimit(resource).current.map_or(most, |current| current.min(most)));
        let _ = setrlimit(resource, Rlimit { current: most, maximum: most });
    }
}

fn damaged<E>(_: E) -> Unread {
    Unread::Damaged
}

fn write_text(octets: Vec<u8>, out: &mut dyn Write) -> Outcome {
    let format = match FileType::family_of(&octets) {
        Some(Family::Ole) => {
            let file = cfb::CompoundFile::open(Cursor::new(&octets)).map_err(damaged);
            let has = |name: &str| match &file {
                Ok(file) => file.exists(name),
                // The other library forgives more.
                Err(_) => {
                    memchr::memmem::find(&octets, &Vec::from_iter(name.bytes().flat_map(|byte| [byte, 0]))).is_some()
                }
            };
            match () {
                () if has("EncryptedPackage") => return Err(Unread::Encrypted),
                () if has("WordDocument") => DocumentFormat::Doc,
                () if has("PowerPoint Document") || has("PP97_DUALSTORAGE") => DocumentFormat::Ppt,
                () if has("Workbook") || has("Book") => DocumentFormat::Xls,
                () => return Err(Unread::UnknownKind),
            }
        }
        Some(Family::Archive(_)) => {
            let archive = SharedFile::new(Cursor::new(octets.clone())).and_then(Archive::zip).map_err(damaged)?;
            let has = |folder: &str| archive.under(folder).next().is_some();
            match () {
                () if has("word/") => DocumentFormat::Docx,
                () if has("xl/") => DocumentFormat::Xlsx,
                () if has("ppt/") => DocumentFormat::Pptx,
                () if has("content.xml") => return open_document(&archive, out),
                () => return Err(Unread::UnknownKind),
            }
        }
        _ => return pdf(&octets, out),
    };
    let document = office_oxide::Document::from_reader(Cursor::new(octets), format).map_err(damaged)?;
    let text = document.plain_text();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(damaged)?;
    match document.damage().iter().any(|damage| damage.is_loss()) {
        true => Err(Unread::Damaged),
        false => has_words(&text).then_some(()).ok_or(Unread::NoText),
    }
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// Page by page, since the library panics at much that it does not know.
fn pdf(octets: &[u8], out: &mut dyn Write) -> Outcome {
    let mut document = pdf_extract::Document::load_mem(octets).map_err(damaged)?;
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| Unread::Encrypted)?;
    }
    // It would take a picture's pixels for drawing commands.
    for object in document.objects.values_mut() {
        if let Object::Stream(stream) = object
            && stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Image")
        {
            stream.set_plain_content(Vec::new());
        }
    }
    let (mut outcome, mut has_text) = (Ok(()), false);
    for (number, id) in document.get_pages() {
        let mut text = String::new();
        let read =
            contain_panic(|| Ok(pdf_extract::output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number)));
        writeln!(out, "{text}").and_then(|()| out.flush()).map_err(damaged)?;
        let is_scan = !has_words(&text) && document.get_page_images(id).is_ok_and(|pictures| !pictures.is_empty());
        outcome = outcome.and(read.map_err(damaged).and_then(|read| read.map_err(damaged)));
        outcome = outcome.and(if is_scan { Err(Unread::NoText) } else { Ok(()) });
        has_text |= has_words(&text);
    }
    outcome.and(has_text.then_some(()).ok_or(Unread::NoText))
}

/// The body, the headers and footers, and the objects such as charts.
fn open_document(archive: &Archive, out: &mut dyn Write) -> Outcome {
    let mut has_text = false;
    for (_, entry) in archive.files.iter().filter(|(path, _)| path.ends_with("content.xml") || *path == "styles.xml") {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.open(entry).map_err(damaged)?));
        let (mut buffer, mut paragraphs) = (Vec::new(), 0_usize);
        loop {
            buffer.clear();
            let event = reader.read_event_into(&mut buffer).map_err(damaged)?;
            let text = match &event {
                Event::Eof => break,
                Event::Start(tag) if matches!(tag.name().0, "text:p" | "text:h") => {
                    paragraphs += 1;
                    "\n".into()
                }
                Event::End(tag) if matches!(tag.name().0, "text:p" | "text:h") => {
                    paragraphs = paragraphs.saturating_sub(1);
                    "\n".into()
                }
                Event::Start(tag) | Event::Empty(tag) if WORD_BREAKS.contains(&tag.name().0) => " ".into(),
                Event::Text(text) if paragraphs > 0 => text.to_string(),
                Event::GeneralRef(name) if paragraphs > 0 => htmlize::unescape(format!("&{};", &**name)).into(),
                _ => continue,
            };
            has_text |= has_words(&text);
            out.write_all(text.as_bytes()).map_err(damaged)?;
        }
    }
    has_text.then_some(()).ok_or(Unread::NoText)
}

const WORD_BREAKS: [&str; 7] =
    ["text:s", "text:tab", "text:line-break", "text:note-citation", "office:annotation", "dc:date", "draw:frame"];
