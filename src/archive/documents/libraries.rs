//! What runs in the reader's own process.

use std::io::{self, BufReader, BufWriter, Cursor, Read, Write};

use office_oxide::DocumentFormat;
use pdf_extract::{Object, PlainTextOutput};
use quick_xml::events::Event;

use super::unread::{SCAN, Unread, is_mainly_pictures};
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
    let mut pictures = 0;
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
            pictures = archive
                .files
                .iter()
                .filter(|(path, entry)| path.contains("/media/") && entry.is_as_large_as(SCAN))
                .count();
            match () {
                () if has("word/") => deleted_text(&archive, out).map(|()| DocumentFormat::Docx)?,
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
        false => (has_words(&text) && !is_mainly_pictures(&text, pictures)).then_some(()).ok_or(Unread::NoText),
    }
}

/// What Word shows struck out when changes are tracked.
fn deleted_text(archive: &Archive, out: &mut dyn Write) -> Outcome {
    let Some(entry) = archive.files.get("word/document.xml") else { return Ok(()) };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.open(entry).map_err(damaged)?));
    let (mut buffer, mut is_deleted) = (Vec::new(), false);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(Event::Start(tag)) => is_deleted = tag.name().0 == "w:delText",
            Ok(Event::Text(text)) if is_deleted => write!(out, "{}", &*text).map_err(damaged)?,
            Ok(Event::GeneralRef(_)) if is_deleted => write!(out, " ").map_err(damaged)?,
            Ok(Event::End(tag)) if tag.name().0 == "w:del" => writeln!(out).map_err(damaged)?,
            Ok(_) => is_deleted = false,
        }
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
        let read = read.map_err(damaged).and_then(|read| read.map_err(damaged));
        if read.is_err() {
            // This reader is cruder, so the page still counts as damaged.
            text.extend(contain_panic(|| Ok(document.extract_text(&[number]).ok())).ok().flatten());
        }
        writeln!(out, "{text}\n{}", unhyphenated(&text)).and_then(|()| out.flush()).map_err(damaged)?;
        let pictures = document.get_page_images(id).unwrap_or_default();
        let large = pictures.iter().filter(|picture| picture.width.saturating_mul(picture.height) > 300_000).count();
        let is_scan = (!has_words(&text) && !pictures.is_empty()) || is_mainly_pictures(&text, large.min(1));
        outcome = outcome.and(read);
        outcome = outcome.and(if is_scan { Err(Unread::NoText) } else { Ok(()) });
        has_text |= has_words(&text);
    }
    for object in document.objects.values() {
        let Ok(fields) = object.as_dict() else { continue };
        // What is typed into a form, and comments.
        let typed = [("FT", "V"), ("Parent", "V"), ("Rect", "Contents")].into_iter().find_map(|(mark, key)| {
            let value = fields.get_deref(key.as_bytes(), &document).ok().filter(|_| fields.has(mark.as_bytes()))?;
            pdf_extract::decode_text_string(value).ok()
        });
        typed.iter().try_for_each(|text| writeln!(out, "{text}")).map_err(damaged)?;
        has_text |= typed.is_some();
        outcome = outcome.and(if fields.has(b"EF") { Err(Unread::HasFiles) } else { Ok(()) });
    }
    let has_files = |object: &Object| object.as_stream().is_ok_and(|stream| stream.dict.has_type(b"EmbeddedFile"));
    outcome = outcome.and(if document.objects.values().any(has_files) { Err(Unread::HasFiles) } else { Ok(()) });
    outcome.and(has_text.then_some(()).ok_or(Unread::NoText))
}

/// The words that a hyphen parts at the end of a line, each made whole.
fn unhyphenated(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()));
    let joined = lines.windows(2).filter_map(|pair| {
        let front =
            pair[0].strip_suffix(['-', '\u{2010}', '\u{ad}'])?.rsplit(|sign: char| !sign.is_alphabetic()).next()?;
        let back = pair[1].split(|sign: char| !sign.is_alphabetic()).next()?;
        (!front.is_empty() && back.starts_with(char::is_lowercase)).then(|| format!("{front}{back}\n"))
    });
    joined.collect()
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
