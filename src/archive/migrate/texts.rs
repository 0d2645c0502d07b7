//! The words of messages that an earlier release stored without their text.

use std::fs;
use std::io::Read;
use std::path::Path;

use foldhash::HashMap;

use crate::archive::describe::describe_body;
use crate::archive::entry::{Description, Piece, TextRef};
use crate::archive::home::INDEX_FILES;
use crate::archive::store::Store;
use crate::base::diag::{Result, contain_panic};
use crate::message::mime::Message;
use crate::reading::outline::{Detail, text_of_markup};
use crate::write::formats::Format;

/// From the output itself, in the formats that we can read.
pub(super) fn of_output(root: &Path, main: &Piece, format: Format) -> Option<String> {
    let mut octets = Vec::new();
    main.open(root).and_then(|mut content| content.read_to_end(&mut octets)).ok()?;
    let text = contain_panic(|| match format {
        Format::Html | Format::Folder => text_of_markup(&String::from_utf8_lossy(&octets), Detail::Words).map(Some),
        Format::Text | Format::Markdown => Ok(Some(String::from_utf8_lossy(&octets).into())),
        Format::Eml | Format::Mbox | Format::Maildir | Format::Mhtml => {
            let message = Message::parse(&octets)?;
            Ok(Some(
                describe_body(
                    &mut Description::default(),
                    &message,
                    &message.headers(),
                    message.resolve().ok().as_ref(),
                    None,
                )
                .0,
            ))
        }
        Format::Pdf | Format::Warc | Format::JsonLines => Ok(None),
    });
    text.ok().flatten()
}

/// Stores the words that the search index of release 0.2 has for each message, in no order. Returns them by the short
/// form of the message's fingerprint.
pub(super) fn from_index(store: &mut Store, root: &Path) -> Result<HashMap<String, TextRef>> {
    let mut texts = HashMap::default();
    let files =
        fs::read_dir(root.join(INDEX_FILES).join("search")).into_iter().flatten().flatten().map(|file| file.path());
    for path in files.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
        for terms in terms_of_segment(&path).unwrap_or_default() {
            let words = Vec::from_iter(terms.lines().filter(|term| !term.starts_with([':', '='])));
            if let Some(id) = terms.lines().find_map(|term| term.strip_prefix("=id=")) {
                texts.insert(id.into(), store.add_text(&words.join(" ")));
            }
        }
        store.mark_as_archive()?;
        store.commit()?;
    }
    Ok(texts)
}

/// For each message of the segment that the file `description` is of, its terms on lines of their own.
///
/// A piece of the segment is a script around a list of strings: a term, a space, and the gaps between its messages, five bits at
/// a time from the lowest, as digits of base64 whose sixth bit says that more follow.
fn terms_of_segment(description: &Path) -> Option<Vec<String>> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let segment: serde_json::Value = serde_json::from_slice(&fs::read(description).ok()?).ok()?;
    let mut messages = vec![String::new(); segment["members"].as_array()?.len()];
    for piece in 0..segment["table"]["firsts"].as_array()?.len() {
        let name = format!("{}-{piece}.js", description.file_stem()?.to_str()?);
        let script = fs::read_to_string(description.with_file_name(name)).ok()?;
        for line in serde_json::from_str::<Vec<String>>(script.split_once('(')?.1.rsplit_once(')')?.0).ok()? {
            let (term, gaps) = line.rsplit_once(' ')?;
            let (mut number, mut shift) = (0_usize, 0);
            for value in gaps.bytes().filter_map(|digit| memchr::memchr(digit, DIGITS)) {
                number = number.checked_add((value % 32).checked_shl(shift)?)?;
                shift = if value < 32 { 0 } else { shift + 5 };
                messages.get_mut(number)?.extend([term, "\n"].into_iter().filter(|_| value < 32));
            }
        }
    }
    Some(messages)
}
