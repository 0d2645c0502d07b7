//! A list of messages, as a person has reviewed it.

use std::path::Path;

use foldhash::HashMap;

use super::entry::Entry;
use crate::base::diag::{Error, Result};
use crate::source::naming::cannot_read;

/// Some messages of an archive: the rows of an inventory, also after a spreadsheet has saved it, or one Message-ID a line.
#[derive(Clone, Debug, Default)]
pub struct List {
    /// Each row as people would name it.
    pub(super) rows: Vec<String>,
    /// The rows that have each name.
    by_name: HashMap<Name, Vec<usize>>,
}

/// What a row is known by, the most exact first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Name {
    OutputDigest(String),
    MessageId(String),
    Output(String),
    Place(String, String),
}

fn bare(id: &str) -> String {
    id.trim().trim_start_matches('<').trim_end_matches('>').into()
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
        ids.into_iter()
            .map(|id| bare(id.as_ref()))
            .filter(|id| !id.is_empty())
            .for_each(|id| list.add(id.clone(), Name::MessageId(id)));
        list
    }

    fn add(&mut self, row: String, name: Name) {
        self.by_name.entry(name).or_default().push(self.rows.len());
        self.rows.push(row);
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
        let columns = ["output_sha256", "message_id", "output", "source", "message"]
            .map(|name| header.iter().position(|own| own.eq_ignore_ascii_case(name)));
        if columns[..4].iter().all(Option::is_none) {
            let is_table = header.len() > 1 && !first_line.contains('@');
            return if is_table {
                Err("it has none of the columns message_id, output, output_sha256 and source".into())
            } else {
                Ok(Self::of_message_ids(text.split(['\r', '\n'])))
            };
        }
        let mut list = Self::default();
        for row in reader.records() {
            let row = row.map_err(|error| error.to_string())?;
            // The inventory puts an apostrophe before what looks like a formula.
            let [digest, id, output, source, number] = columns
                .map(|column| column.and_then(|column| row.get(column)).unwrap_or_default().trim_start_matches('\''));
            let is_own_file = !output.is_empty() && ![".mbox", ".warc", ".gz"].iter().any(|end| output.ends_with(end));
            let name = match () {
                () if digest.len() == 64 => Name::OutputDigest(digest.to_ascii_lowercase()),
                () if is_own_file => Name::Output(output.into()),
                () if !id.is_empty() => Name::MessageId(bare(id)),
                () if !source.is_empty() => Name::Place(source.into(), number.into()),
                () if row.iter().all(str::is_empty) => continue,
                () => return Err(format!("line {} names no message", row.position().map_or(0, csv::Position::line))),
            };
            list.add(
                [output, id, source, digest].into_iter().find(|text| !text.is_empty()).unwrap_or_default().into(),
                name.clone(),
            );
            // Two messages can have equal outputs, and a later run may have written this one anew.
            if matches!(name, Name::OutputDigest(_)) && is_own_file {
                list.by_name.get_mut(&name).map(Vec::pop);
                list.by_name.entry(Name::Output(output.into())).or_default().push(list.rows.len() - 1);
            }
        }
        Ok(list)
    }

    /// The places of the rows that name `entry`.
    pub(super) fn rows_of(&self, entry: &Entry) -> impl Iterator<Item = usize> {
        let (place, number) = (&entry.place, entry.place.number.map(|number| number.to_string()).unwrap_or_default());
        let source =
            place.member.as_ref().map_or_else(|| place.source.clone(), |member| format!("{}/{member}", place.source));
        let names = [
            entry.output.as_ref().map(|output| Name::OutputDigest(output.main.sha256.clone())),
            entry.message.message_id.as_deref().map(|id| Name::MessageId(bare(id))),
            entry.output_name().map(|name| Name::Output(name.into())),
            Some(Name::Place(source, number)),
        ];
        names.into_iter().flatten().filter_map(|name| self.by_name.get(&name)).flatten().copied()
    }
}
