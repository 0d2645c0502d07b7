//! A line of manifest.jsonl. docs/manifest.md describes the fields.

use serde::Serialize;

use super::relations::Relations;
use crate::archive::entry::{Description, Entry, Place, Recipe};
use crate::archive::home::{Home, INDEX};
use crate::archive::log::RecordReader;
use crate::archive::notes::{Level, notes};
use crate::base::diag::Result;
use crate::base::json_lines::write_line;

#[derive(Serialize)]
pub(super) struct ManifestLine<'e> {
    format: u32,
    #[serde(flatten)]
    place: &'e Place,
    path: &'e str,
    #[serde(flatten)]
    recipe: Option<&'e Recipe>,
    pub(super) output: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output_sha256: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<[u64; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original: Option<&'e str>,
    pub(super) url: Option<&'e str>,
    #[serde(flatten)]
    message: &'e Description,
    #[serde(skip_serializing_if = "Option::is_none")]
    duplicate_of: Option<&'e str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<&'e str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) lacks: Vec<String>,
    error: Option<&'e str>,
}

impl<'e> ManifestLine<'e> {
    pub(super) fn new(entry: &'e Entry) -> Self {
        let (output, name) = (entry.output.as_ref(), entry.output_name());
        let mut files = Vec::new();
        if let Some((output, folder)) = output.zip(name).filter(|(output, name)| *name != output.main.path) {
            files.extend(output.files.iter().filter_map(|piece| piece.path.get(folder.len() + 1..)).chain([INDEX]));
            files.sort_unstable();
        }
        Self {
            format: 1,
            place: &entry.place,
            path: &entry.place.source,
            recipe: Some(&entry.recipe).filter(|recipe| !recipe.to.is_empty()),
            output: name,
            output_sha256: output.map(|output| &*output.main.sha256).filter(|digest| !digest.is_empty()),
            span: output.and_then(|output| output.main.span()),
            files,
            original: output.and_then(|output| Some(&*output.original.as_ref()?.path)),
            url: output.and_then(|output| output.url.as_deref()),
            message: &entry.message,
            duplicate_of: entry.duplicate_of.as_deref(),
            conversation: entry.conversation.as_deref(),
            lacks: notes(entry).into_iter().filter(|note| note.level != Level::Failed).map(|note| note.text).collect(),
            error: entry.error.as_deref(),
        }
    }
}

/// The manifest as the last record of a WARC file has it, which does not name that file.
pub(super) fn embedded(home: &Home, relations: &Relations<'_>) -> Result<Vec<u8>> {
    let (mut records, mut lines) = (RecordReader::new(&home.store), Vec::new());
    for place in 0..relations.lines.len() {
        let entry = relations.entry(place, &mut records)?;
        write_line(
            &mut lines,
            &ManifestLine { output: None, output_sha256: None, span: None, ..ManifestLine::new(&entry) },
        )?;
    }
    Ok(lines)
}

impl Entry {
    /// Its line of the manifest, without the line end.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&ManifestLine::new(self)).unwrap_or_default()
    }
}
