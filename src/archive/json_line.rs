//! A message with its text as one line of JSON, for `--to jsonl`. docs/search.md has the fields.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::entry::{Description, Place};
use super::notes;
use crate::base::json_lines::write_line;

/// `text` is the message's, with that of its attachments.
pub(super) fn write(place: &Place, about: &Description, text: &str, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Line<'l> {
        #[serde(flatten)]
        place: &'l Place,
        #[serde(flatten)]
        about: Value,
        lacks: Vec<String>,
        text: &'l str,
        #[serde(skip_serializing_if = "str::is_empty")]
        only_in_plain_version: &'l str,
    }
    let ((body, plain, texts), mut fields) = (about.split(text), serde_json::to_value(about)?);
    let files = fields.get_mut("attachments").and_then(Value::as_array_mut).into_iter().flatten();
    files.zip(texts).for_each(|(file, text)| file["text"] = text.into());
    let lacks = notes::of_message(about).map(|note| note.text).collect();
    write_line(out, &Line { place, about: fields, lacks, text: body, only_in_plain_version: plain })
}
