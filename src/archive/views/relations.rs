//! Which entries are copies of one message, and which messages make a conversation.

use std::sync::LazyLock;

use crate::archive::entry::Entry;
use crate::archive::fingerprint::Fingerprint;
use crate::archive::log::{Line, RecordReader};
use crate::base::diag::Result;
use crate::message::conversation::{Clues, Conversations};

fn clues(line: Line<'_>) -> &Clues {
    static OF_A_FAILURE: LazyLock<Clues> = LazyLock::new(Clues::default);
    line.message().map_or(&OF_A_FAILURE, |message| &message.clues)
}

/// Messages are numbered from the oldest, and the copies of one have one number. A place is one in the lines.
pub(in crate::archive) struct Relations<'l> {
    pub(in crate::archive) lines: &'l [Line<'l>],
    /// All places. The copies of a message stand together, the original first.
    grouped: Vec<u32>,
    /// For each number, where its copies start and end in `grouped`.
    groups: Vec<(u32, u32)>,
    /// For each place, its number.
    numbers: Vec<u32>,
    pub(in crate::archive) conversations: Conversations,
    /// An original can be named by its output.
    has_own_files: bool,
}

impl<'l> Relations<'l> {
    pub(in crate::archive) fn new(lines: &'l [Line<'l>], has_own_files: bool) -> Self {
        let line = |place: u32| lines[place as usize];
        let mut sorted = Vec::from_iter(
            lines.iter().zip(0_u32..).map(|(line, place)| (line.fingerprint(), line.is_discarded(), place)),
        );
        sorted.sort_unstable();
        let mut end = 0;
        let mut groups = Vec::from_iter(sorted.chunk_by(|one, other| one.0 == other.0).map(|copies| {
            end += copies.len() as u32;
            (end - copies.len() as u32, end)
        }));
        let grouped = Vec::from_iter(sorted.iter().map(|(.., place)| *place));
        drop(sorted);
        let original = |&(start, _): &(u32, u32)| grouped[start as usize];
        groups.sort_by_cached_key(|group| (clues(line(original(group))).timestamp, original(group)));
        let mut numbers = vec![0; lines.len()];
        for (number, &(start, end)) in (0..).zip(&groups) {
            grouped[start as usize..end as usize].iter().for_each(|&place| numbers[place as usize] = number);
        }
        let conversations =
            Conversations::new(&Vec::from_iter(groups.iter().map(|group| clues(line(original(group))))));
        Self { lines, grouped, groups, numbers, conversations, has_own_files }
    }

    pub(in crate::archive) fn message_count(&self) -> usize {
        self.groups.len()
    }

    fn number(&self, place: usize) -> usize {
        self.numbers[place] as usize
    }

    /// The lines of a message, the original first.
    pub(in crate::archive) fn copies(&self, number: usize) -> impl Iterator<Item = Line<'l>> + Clone {
        let (start, end) = self.groups[number];
        self.grouped[start as usize..end as usize].iter().map(|&place| self.lines[place as usize])
    }

    /// The same as entries, without what they have to do with other lines.
    pub(in crate::archive) fn entries(&self, number: usize, records: &mut RecordReader) -> Result<Vec<Entry>> {
        self.copies(number).map(|line| records.entry(line)).collect()
    }

    pub(in crate::archive) fn place_of_original(&self, number: usize) -> usize {
        self.grouped[self.groups[number].0 as usize] as usize
    }

    pub(in crate::archive) fn original(&self, number: usize) -> Line<'l> {
        self.lines[self.place_of_original(number)]
    }

    /// The output or source of the line that the one at `place` duplicates. The same message in another format is no duplicate.
    pub(in crate::archive) fn duplicate_of(&self, place: usize) -> Option<String> {
        let line = self.lines[place];
        let original = self
            .copies(self.number(place))
            .find(|copy| copy.format() == line.format())
            .filter(|copy| copy.key() != line.key())?;
        Some(
            match (
                original.output().filter(|output| self.has_own_files && output.start.is_none()),
                original.format(),
                original.number(),
            ) {
                (Some(output), Some(format), _) => format.output_around(&output.path).into(),
                (_, _, 0) => original.source().into(),
                (_, _, number) => format!("{}, message {number}", original.source()),
            },
        )
    }

    pub(in crate::archive) fn first_of_conversation(&self, place: usize) -> Fingerprint {
        self.original(self.conversations.first(self.number(place))).fingerprint()
    }

    /// The line at `place` with what it has to do with the others.
    pub(in crate::archive) fn entry(&self, place: usize, records: &mut RecordReader) -> Result<Entry> {
        let line = self.lines[place];
        let conversation =
            line.message().map(|_| Fingerprint::in_cell(self.first_of_conversation(place).first_half(), 'c'));
        Ok(Entry { conversation, duplicate_of: self.duplicate_of(place), ..records.entry(line)? })
    }
}
