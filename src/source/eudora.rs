//! A message as Eudora stores it. The header is as it came, but the body is decoded and is only its text or HTML, between marks
//! such as `<x-html>`. Each attachment is a line that names a file in the folder `attach`.

use super::siblings::Siblings;
use crate::base::codec::{charset, find_ignore_case, starts_with_ignore_case, with_crlf};
use crate::message::mime::from_outlook::LOSS_FIELD;
use crate::message::mime::write::{Disposition, Entity};
use crate::message::mime::{ContentField, Date, Message};

const FROM_LINE: &[u8] = b"From ???@???";
/// Each with the type of what it marks.
const MARKS: [(&str, &str); 4] =
    [("x-html", "text/html"), ("x-rich", "text/enriched"), ("x-flowed", "text/plain"), ("x-charset", "text/plain")];
/// How a line begins that names a file, and the folders that have such files on Windows and on a Mac.
const FILE_LINES: [(&str, &[&str]); 2] = [
    ("Attachment Converted:", &["attach", "Attach", "Attachments Folder"]),
    ("Embedded Content:", &["Embedded", "embedded", "Parts Folder"]),
];
/// Mailboxes stand in folders, and those folders beside all of them.
const MOST_LEVELS_UP: usize = 6;

pub(super) fn has_from_line(start: &[u8]) -> bool {
    start.starts_with(FROM_LINE)
}

/// `None` if it is MIME as it stands. `arrival` is the date of its `From ` line, which is all that sent mail has.
pub(super) fn to_mime(octets: &[u8], arrival: Option<Date>, siblings: &Siblings<'_>) -> Option<Vec<u8>> {
    let message = Message::parse(octets).ok()?;
    let top = message.top();
    if top.children().next().is_some()
        && top.boundary().is_some_and(|boundary| memchr::memmem::find(top.raw_body(), &boundary).is_some())
        && find_mark(top.raw_body()).is_none()
    {
        return None;
    }
    let stated = find_mark(top.raw_body()).and_then(|_| {
        let rest = &top.raw_body()[find_ignore_case(top.raw_body(), "<x-charset ")? + "<x-charset ".len()..];
        Some(rest[..memchr::memchr(b'>', rest)?].to_vec().into())
    });
    let mut text = charset::choose(top.raw_body(), stated.into_iter().chain(top.charset_label()))
        .decoding
        .decode(top.raw_body())
        .into_owned();
    let (mut header, mut files) =
        (Entity::with_fields_of(top, |field| !field.describes_content() && !field.is("MIME-Version")), Vec::new());
    if let Some(date) = arrival.or(message.arrival_date()).filter(|_| top.raw_field("Date").is_none()) {
        header = header.field("Date", &date.to_rfc5322());
    }
    let mut ids = Vec::from_iter(
        text.split("cid:").skip(1).filter_map(|rest| rest.split(['"', '\'', '>', ' ', ')']).next()).map(String::from),
    );
    ids = indexmap::IndexSet::<String>::from_iter(ids).into_iter().rev().collect();
    let sent = top.header("X-Attachments").unwrap_or_default();
    let sent =
        sent.split(';').filter(|path| !path.trim().is_empty()).map(|path| (file_name(path), FILE_LINES[0].1, false));
    let named = Vec::from_iter(text.lines().filter_map(file_in).chain(sent));
    for (name, folders, is_embedded) in named {
        let id =
            ids.pop_if(|_| is_embedded).filter(|id| id.len() < 900 && id.bytes().all(|byte| byte.is_ascii_graphic()));
        let mut places = (0..MOST_LEVELS_UP).flat_map(|up| folders.iter().map(move |folder| (up, folder)));
        match places.find_map(|(up, folder)| siblings.read(up, folder, Some(&name))) {
            Some(content) => {
                let labelled = id
                    .iter()
                    .fold(Entity::default(), |part, id| part.field(ContentField::Id.name(), &format!("<{id}>")));
                files.push(labelled.file(
                    &name,
                    None,
                    if is_embedded { Disposition::Inline } else { Disposition::Attachment },
                    &content,
                ));
            }
            None => {
                header = header.text_field(
                    LOSS_FIELD,
                    &format!("Eudora kept the attachment \"{name}\" as a file, which is not there"),
                )
            }
        }
    }
    text = Vec::from_iter(text.lines().filter(|line| file_in(line).is_none())).join("\n");
    let body = body(text, top.media_type() == "text/html");
    Some(header.field("MIME-Version", "1.0").with_content(body.with_last_line_ended(), files).into_bytes())
}

/// The first mark, if the body begins with one.
fn find_mark(body: &[u8]) -> Option<&'static str> {
    let rest = body.trim_ascii_start().strip_prefix(b"<")?;
    MARKS.iter().find(|(mark, _)| starts_with_ignore_case(rest, mark)).map(|(mark, _)| *mark)
}

fn body(mut text: String, is_html: bool) -> Entity {
    let has = |mark: &str| find_ignore_case(&text, &format!("<{mark}")).is_some();
    let marked = MARKS.iter().find(|(mark, _)| has(mark)).map(|(_, media_type)| *media_type);
    let is_html = is_html || starts_with_ignore_case(text.trim_start(), "<html");
    let (media_type, is_flowed) = (marked.unwrap_or(if is_html { "text/html" } else { "text/plain" }), has("x-flowed"));
    for tag in MARKS.iter().flat_map(|(mark, _)| [format!("<{mark}"), format!("</{mark}")]) {
        let pieces = Vec::from_iter(text.split(&tag));
        let after_tags = pieces[1..]
            .iter()
            .map(|rest| rest.split_once('>').map_or(*rest, |(_, after)| after.strip_prefix('\n').unwrap_or(after)));
        text = [pieces[0]].into_iter().chain(after_tags).collect();
    }
    let format = [("charset", "utf-8"), ("format", "flowed")];
    let parameters = &format[..if is_flowed && media_type == "text/plain" { 2 } else { 1 }];
    Entity::default().content_type(media_type, parameters).text(&with_crlf(text.as_bytes()))
}

/// The file that a line names, its possible folders, and whether it is a picture in the HTML.
fn file_in(line: &str) -> Option<(String, &'static [&'static str], bool)> {
    let (place, (start, folders)) =
        FILE_LINES.iter().enumerate().find(|(_, (start, _))| starts_with_ignore_case(line, start))?;
    let rest = line[start.len()..].trim();
    // After the name come numbers on Windows, and the type and the creator on a Mac.
    let path =
        if place == 1 { rest.rsplit_once(": ") } else { rest.split_once(" (").filter(|_| !rest.starts_with('"')) };
    Some((file_name(path.map_or(rest, |(path, _)| path)), folders, place == 1))
}

fn file_name(path: &str) -> String {
    path.trim().trim_matches('"').rsplit(['\\', '/', ':']).next().unwrap_or_default().into()
}
