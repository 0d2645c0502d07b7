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

impl List {
    /// Reads a list in UTF-8, or in UTF-16 with a byte order mark.
    ///
    /// # Errors
    /// [`Error::Read`], and [`Error::Invalid`] for a table with no column that names a message.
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
        of_input.into_iter().for_each(|name| self.in_inputs.add(*name, self.rows.len()));
        names.first().into_iter().for_each(|name| self.in_archive.add(*name, self.rows.len()));
        self.rows.push(row.into());
    }

    fn parse(text: &str) -> Result<Self, String> {
        // Excel names its separator in a first line of its own.
        let text = text.strip_prefix("sep=").and_then(|rest| rest.get(1..)).unwrap_or(text).trim_start();
        let first_line = text.split(['\r', '\n']).next().unwrap_or_default();
        let separator = [b',', b';', b'\t']
            .into_iter()
            .max_by_key(|separator| first_line.bytes().filter(|byte| byte == separator).count());
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator.unwrap_or(b','))
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let header = reader.headers().map_err(|error| error.to_string())?.clone();
        let columns = ["mail", "output_sha256", "message_id", "output", "source", "message"]
            .map(|name| header.iter().position(|own| own.eq_ignore_ascii_case(name)));
        if columns[..5].iter().all(Option::is_none) {
            let is_table = header.len() > 1 && !first_line.contains('@');
            return if is_table {
                Err("it has none of the columns mail, message_id, output, output_sha256 and source".into())
            } else {
                Ok(Self::of_message_ids(text.split(['\r', '\n'])))
            };
        }
        let mut list = Self::default();
        for row in reader.records() {
            let row = row.map_err(|error| error.to_string())?;
            // The inventory puts an apostrophe before what looks like a formula.
            let [mail, digest, id, output, source, number] = columns
                .map(|column| column.and_then(|column| row.get(column)).unwrap_or_default().trim_start_matches('\''));
            let is_own_file =
                !output.is_empty() && ![".mbox", ".warc", ".gz", ".jsonl"].iter().any(|end| output.ends_with(end));
            let names = [
                (mail.len() == 17).then_some(Name::Mail(mail)),
                is_own_file.then_some(Name::Output(output)),
                (digest.len() == 64).then_some(Name::OutputDigest(digest)),
                (!id.is_empty()).then_some(Name::MessageId(id)),
                (!source.is_empty()).then_some(Name::Place(source, number)),
            ];
            match &Vec::from_iter(names.into_iter().flatten())[..] {
                [] if row.iter().all(str::is_empty) => {}
                [] => return Err(format!("line {} names no message", row.position().map_or(0, csv::Position::line))),
                names => list.add(
                    [output, id, source, digest, mail].into_iter().find(|text| !text.is_empty()).unwrap_or_default(),
                    names,
                ),
            }
        }
        Ok(list)
    }

    /// The places of the rows that name an archive's `entry`.
    pub(super) fn rows_of(&self, entry: &Entry) -> Vec<usize> {
        self.in_archive.naming(entry, entry.message.fingerprint.as_slice())
    }
}
