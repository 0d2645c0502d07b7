//! What is wrong with a message, in words for someone who does not know MIME.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::archive::entry::{Description, Entry, MissingLink};
use crate::base::diag::{FindingCode, Severity};
use crate::reading::layout::lacks::{self, Lack};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Failed,
    /// Something that a reader wants is lost, or may be.
    Lost,
    Minor,
}

#[derive(Serialize)]
pub(super) struct Note {
    pub(super) level: Level,
    pub(super) text: String,
}

/// The worst first.
pub(super) fn notes(entry: &Entry) -> Vec<Note> {
    let failure =
        entry.error.iter().map(|error| Note { level: Level::Failed, text: format!("Not converted: {error}") });
    let mut notes: Vec<Note> = failure.chain(of_message(&entry.message)).collect();
    notes.sort_by_key(|note| note.level);
    notes
}

/// Whether any of its notes is more than minor.
pub(super) fn has_problems(message: &Description) -> bool {
    of_message(message).any(|note| note.level != Level::Minor)
}

pub(super) fn of_message(message: &Description) -> impl Iterator<Item = Note> {
    cut_attachments(message).chain(defects(message)).chain(lacks(message))
}

fn cut_attachments(message: &Description) -> impl Iterator<Item = Note> {
    let cut = message.attachments.iter().filter(|attachment| attachment.cut_short);
    cut.map(|file| Note {
        level: Level::Lost,
        text: format!("The attachment \u{201c}{}\u{201d} may be cut short.", file.name),
    })
}

fn lacks(message: &Description) -> impl Iterator<Item = Note> {
    let lack = |link: &MissingLink| Some(Lack::new(link.kind.parse().ok()?, link.status.parse().ok()?, link.optional));
    Lack::sentences(message.missing.iter().filter_map(lack)).map(|(lack, text)| {
        // A mail never had what it leaves on the web. A saved page should have.
        let is_minor = lack.is_minor || (lack.is_remote && message.from.is_some());
        Note { level: if is_minor { Level::Minor } else { Level::Lost }, text }
    })
}

fn defects(message: &Description) -> impl Iterator<Item = Note> {
    let mut first_parts: BTreeMap<FindingCode, &str> = BTreeMap::new();
    for defect in &message.defects {
        if let Some(code) = defect.code.parse().ok().filter(|code: &FindingCode| code.severity() == Severity::Warning) {
            first_parts.entry(code).or_insert(&defect.part);
        }
    }
    first_parts.into_iter().filter_map(|(code, part)| {
        let text = match code {
            // How a file was saved changes nothing in it.
            FindingCode::CrLineEnds | FindingCode::DoubledCr | FindingCode::Utf16File => return None,
            FindingCode::UnclosedMultipart => "Damaged: it breaks off before its end.".into(),
            FindingCode::Base64Truncated => format!("Damaged: part {part} is cut short."),
            FindingCode::AbsentBody => format!("The content of part {part} is missing."),
            FindingCode::Encrypted => "It is encrypted, so its content cannot be shown.".into(),
            FindingCode::PartialMessage => "It is only one piece of a message that was sent in several.".into(),
            FindingCode::UnclosedMarkup => lacks::UNCLOSED_MARKUP.into(),
            FindingCode::LostInConversion => "Some of the original could not be read.".into(),
            FindingCode::UnknownCharset => "Its character set is unknown, so some letters may be wrong.".into(),
            code => format!("Damaged: {} (part {part}).", code.summary()),
        };
        Some(Note { level: Level::Lost, text })
    })
}
