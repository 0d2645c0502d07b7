//! Gives a printed PDF its title, author and date, and the message's files.

use std::borrow::Cow;

use lopdf::{Dictionary, Document, Object, Stream, dictionary, text_string};

use crate::base::diag::names::named_enum;
use crate::base::files::FileNames;
use crate::message::mime::{Address, Date};
use crate::page::resolve::Page;
use crate::reading::layout::Attachment;

named_enum! {
    /// Which files a PDF holds besides its pages.
    #[derive(Default)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum Embed as "choice of files" {
        /// No file.
        None = "none",
        /// The attachments, which its pages name.
        #[default]
        Attachments = "attachments",
        /// Those and the original message, which outlives any blacking out of the pages.
        All = "all",
    }
}

struct EmbeddedFile<'m> {
    name: String,
    media_type: Cow<'m, str>,
    /// How it stands to the document ([ISO 32000-2](https://pdfa.org/resource/iso-32000-2/), 14.13).
    relationship: &'static str,
    content: Cow<'m, [u8]>,
}

/// The browser's own account of when and by what it was made goes, so that the result is the same on every run.
pub(super) fn complete(mut document: Document, page: &Page<'_>, embedded: Embed) -> lopdf::Result<Document> {
    let info =
        document.trailer.get(b"Info").and_then(Object::as_reference).unwrap_or_else(|_| document.new_object_id());
    document.set_object(info, information(page));
    document.trailer.set("Info", info);
    document.trailer.remove(b"ID");

    let mut names = Vec::new();
    for file in files(page, embedded) {
        names.push((text_string(&file.name), embed(&mut document, file)));
    }
    document.version = "1.7".into();
    if names.is_empty() {
        return Ok(document);
    }
    names.sort_by(|(one, _), (other, _)| one.as_str().ok().cmp(&other.as_str().ok()));
    let associated: Vec<Object> = names.iter().map(|(_, file)| file.clone()).collect();
    let tree = dictionary! { "Names" => names.into_iter().flat_map(|(name, file)| [name, file]).collect::<Vec<_>>() };
    let mut trees =
        document.catalog()?.get_deref(b"Names", &document).and_then(Object::as_dict).cloned().unwrap_or_default();
    trees.set("EmbeddedFiles", tree);
    let catalog = document.catalog_mut()?;
    catalog.set("Names", trees);
    catalog.set("AF", associated);
    Ok(document)
}

fn information(page: &Page<'_>) -> Dictionary {
    let (message, headers) = (page.message(), page.message().headers());
    let author = Some(Address::join(&headers.from)).filter(|_| message.is_mail());
    let date = headers.date.or_else(|| message.arrival_date()).map(in_pdf_form);
    let facts = [
        ("Title", page.title()),
        ("Author", author),
        ("Subject", page.source_url()),
        ("CreationDate", date),
        ("Creator", Some("mhtml".into())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, text_string(&value?)))).collect()
}

/// `D:20260105093000+01'00'`
fn in_pdf_form(date: Date) -> String {
    let (sign, minutes) = (if date.offset() < 0 { '-' } else { '+' }, date.offset().abs() / 60);
    let zone = if minutes == 0 { "Z".into() } else { format!("{sign}{:02}'{:02}'", minutes / 60, minutes % 60) };
    format!("D:{}{zone}", date.clock().strftime("%Y%m%d%H%M%S"))
}

fn files<'p>(page: &'p Page<'p>, embedded: Embed) -> Vec<EmbeddedFile<'p>> {
    let mut names = FileNames::new();
    let attached = page.sent_files().into_iter().filter(|_| embedded != Embed::None).map(|part| EmbeddedFile {
        name: names.claim_whole(&Attachment::name_of(part)),
        media_type: part.detected_media_type(),
        relationship: "Supplement",
        content: part.body(),
    });
    let mut files: Vec<_> = attached.collect();
    files.extend((embedded == Embed::All).then(|| EmbeddedFile {
        name: names.claim("original", if page.message().is_mail() { "eml" } else { "mhtml" }),
        media_type: "message/rfc822".into(),
        relationship: "Source",
        content: page.message().original(),
    }));
    files
}

fn embed(document: &mut Document, file: EmbeddedFile<'_>) -> Object {
    let about = dictionary! {
        "Type" => "EmbeddedFile",
        "Subtype" => &*file.media_type,
        "Params" => dictionary! { "Size" => file.content.len() as i64 },
    };
    let mut stream = Stream::new(about, file.content.into_owned());
    // It is whole either way.
    let _ = stream.compress();
    let stream = document.add_object(stream);
    let ascii_name = file.name.replace(|letter: char| !letter.is_ascii(), "_");
    let specification = dictionary! {
        "Type" => "Filespec",
        "F" => Object::string_literal(ascii_name),
        "UF" => text_string(&file.name),
        "AFRelationship" => file.relationship,
        "EF" => dictionary! { "F" => stream, "UF" => stream },
    };
    document.add_object(specification).into()
}
