//! A list of messages, as a person has reviewed it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use super::fingerprint::Fingerprint;
use crate::base::diag::{Error, Result};
use crate::source::naming::cannot_read;

/// Some messages: the rows of an inventory or of a search's CSV, also after a spreadsheet has saved it, or one Message-ID a line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct List {
    /// Each row as people would name it.
    pub(super) rows: Vec<String>,
    /// The rows by their most exact names.
    in_archive: Rows,
    /// The same by the names that a message has before it is converted.
    pub(super) in_inputs: Rows,
    /// The first row that has no such name.
    pub(super) only_in_archive: Option<String>,
    /// The first row that names one copy, and nothing by which the others could be known.
    pub(super) only_one_copy: Option<String>,
}

/// The places of a list's rows, by digests of their names. So an archive that stores them does not tell what it lacks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rows(BTreeMap<Fingerprint, Vec<usize>>);

/// What a row is known by, the most exact first.
#[derive(Clone, Copy)]
enum Name<'n> {
    /// What all copies of a mail share.
    Mail(&'n str),
    Output(&'n str),
    OutputDigest(&'n str),
    MessageId(&'n str),
    /// A file, and a number in it or nothing.
    Place(&'n str, &'n str),
}

impl Name<'_> {
    fn digest(self) -> Fingerprint {
        match self {
            Self::Mail(id) => Fingerprint::of(["mail", &id.to_ascii_lowercase()]),
            Self::Output(path) => Fingerprint::of(["output", path]),
            Self::OutputDigest(digest) => Fingerprint::of(["digest", &digest.to_ascii_lowercase()]),
            Self::MessageId(id) => Fingerprint::of(["id", bare(id)]),
            Self::Place(source, number) => Fingerprint::of(["place", source, number]),
        }
    }
}

impl Rows {
    fn add(&mut self, name: Name<'_>, row: usize) {
        self.0.entry(name.digest()).or_default().push(row);
    }

    /// The places of the rows that name `entry`, whose mail may be known by any of `fingerprints`.
    pub(super) fn naming(&self, entry: &Entry, fingerprints: &[Fingerprint]) -> Vec<usize> {
        let (source, number) =
            (entry.place.file(), entry.place.number.map(|number| number.to_string()).unwrap_or_default());
        let ids =
            Vec::from_iter(fingerprints.iter().map(|fingerprint| Fingerprint::in_cell(fingerprint.first_half(), 'm')));
        let names = [
            entry.output_name().map(Name::Output),
            entry.output.as_ref().map(|output| Name::OutputDigest(&output.main.sha256)),
            entry.message.message_id.as_deref().map(Name::MessageId),
            Some(Name::Place(&source, &number)),
        ];
        let names = names.into_iter().flatten().chain(ids.iter().map(|id| Name::Mail(id)));
        names.filter_map(|name| self.0.get(&name.digest())).flatten().copied().collect()
    }
}

fn bare(id: &str) -> &str {
    id.trim().trim_start_matches('<').trim_end_matches('>')
}

fn is_mail(cell: &str) -> bool {
    cell.strip_prefix('m')
        .is_some_and(|digits| digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// A row of a table, a title and a piece of a binary file are none.
fn is_message_id(line: &str) -> bool {
    let is_bracketed = line.starts_with('<') && line.ends_with('>');
    let is_odd = |sign: char| sign.is_control() || sign == char::REPLACEMENT_CHARACTER;
    !line.contains(is_odd) && (is_bracketed || !line.contains([',', ';', ' ']))
}

/// The columns by which a row is known, the most exact first.
const KEYS: [&str; 6] = ["mail", "output_sha256", "message_id", "output", "source", "message"];
/// How many lines may stand above a table's header.
const MOST_TITLES: usize = 20;

fn table(text: &str) -> csv::Reader<&[u8]> {
    let first_line = text.split(['\r', '\n']).next().unwrap_or_default();
    let count = |separator: &u8| first_line.bytes().filter(|byte| byte == separator).count();
    let separator = [b';', b'\t', b','].into_iter().max_by_key(count).unwrap_or(b',');
    csv::ReaderBuilder::new().delimiter(separator).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes())
}

/// The place of each of [`KEYS`], if `text` begins with a header that has one.
fn key_columns(text: &str) -> Option<[Option<usize>; 6]> {
    let header = table(text).headers().ok()?.clone();
    let columns =
        KEYS.map(|name| header.iter().position(|own| own.replace(['-', ' '], "_").eq_ignore_ascii_case(name)));
    columns[..5].iter().any(Option::is_some).then_some(columns)
}

impl List {
    /// Reads a list in UTF-8, or in UTF-16 with a byte order mark.
    ///
    /// # Errors
    /// [`Error::Read`], and [`Error::Invalid`] for a file that is empty or no such list.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let octets = std::fs::read(path).map_err(cannot_read(path))?;
        Self::parse(&encoding_rs::UTF_8.decode(&octets).0)
            .map_err(|reason| Error::invalid("list", format!("{}: {reason}", path.display())))
    }

    /// The messages with these ids, with or without their brackets.
    pub fn of_message_ids(ids: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut list = Self::default();
        for id in ids.into_iter().filter(|id| !bare(id.as_ref()).is_empty()) {
            list.add(bare(id.as_ref()), &[Name::MessageId(id.as_ref())]);
        }
        list
    }

    /// `names` are the row's, the most exact first.
    fn add(&mut self, row: &str, names: &[Name<'_>]) {
        let of_input = names.iter().find(|name| !matches!(name, Name::Output(_) | Name::OutputDigest(_)));
        match of_input {
            Some(name) => self.in_inputs.add(*name, self.rows.len()),
            None => _ = self.only_in_archive.get_or_insert_with(|| row.into()),
        }
        names.first().into_iter().for_each(|name| self.in_archive.add(*name, self.rows.len()));
        self.rows.push(row.into());
    }

    fn parse(text: &str) -> Result<Self, String> {
        let is_line_start = |at: &usize| text[*at..].starts_with(|first| !matches!(first, '\r' | '\n'));
        let starts =
            [0].into_iter().chain(text.match_indices(['\r', '\n']).map(|(at, _)| at + 1)).filter(is_line_start);
        match starts.take(MOST_TITLES).find_map(|start| Some((&text[start..], key_columns(&text[start..])?))) {
            Some((text, columns)) => Self::of_table(text, columns).map_err(|error| error.to_string()),
            None => Self::of_lines(text),
        }
    }

    fn of_lines(text: &str) -> Result<Self, String> {
        let mut list = Self::default();
        for line in text.split(['\r', '\n']).map(|line| line.trim().trim_matches('"')).filter(|line| !line.is_empty()) {
            if !is_message_id(line) {
                let keys = KEYS[..5].join(", ");
                return Err(format!("it is neither CSV with one of the columns {keys}, nor one Message-ID a line"));
            }
            list.add(bare(line), &[if is_mail(line) { Name::Mail(line) } else { Name::MessageId(line) }]);
        }
        if list.rows.is_empty() { Err("it is empty".into()) } else { Ok(list) }
    }

    fn of_table(text: &str, columns: [Option<usize>; 6]) -> csv::Result<Self> {
        let mut list = Self::default();
        for row in table(text).records() {
            let row = row?;
            // The inventory puts an apostrophe before what looks like a formula.
            let [mail, digest, id, output, source, number] = columns
                .map(|column| column.and_then(|column| row.get(column)).unwrap_or_default().trim_start_matches('\''));
            let is_own_file =
                !output.is_empty() && ![".mbox", ".warc", ".gz", ".jsonl"].iter().any(|end| output.ends_with(end));
            let names = [
                is_mail(mail).then_some(Name::Mail(mail)),
                is_own_file.then_some(Name::Output(output)),
                (digest.len() == 64).then_some(Name::OutputDigest(digest)),
                (!id.is_empty()).then_some(Name::MessageId(id)),
                (!source.is_empty()).then_some(Name::Place(source, number)),
            ];
            let names = Vec::from_iter(names.into_iter().flatten());
            let Some(label) = [output, id, source, digest, mail].into_iter().chain(&row).find(|text| !text.is_empty())
            else {
                continue;
            };
            // Where there is a column `mail`, only a message that could not be read has it empty.
            if columns[0].is_none() && id.is_empty() {
                list.only_one_copy.get_or_insert_with(|| label.into());
            }
            if names.is_empty() { list.rows.push(label.into()) } else { list.add(label, &names) }
        }
        Ok(list)
    }

    /// The places of the rows that name an archive's `entry`.
    pub(super) fn rows_of(&self, entry: &Entry) -> Vec<usize> {
        self.in_archive.naming(entry, entry.message.fingerprint.as_slice())
    }
}
