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
    grouped: Vec<usize>,
    /// For each number, where its copies start and end in `grouped`.
    groups: Vec<(usize, usize)>,
    /// For each place, its number.
    numbers: Vec<usize>,
    pub(in crate::archive) conversations: Conversations,
    /// An original can be named by its output.
    has_own_files: bool,
}

impl<'l> Relations<'l> {
    pub(in crate::archive) fn new(lines: &'l [Line<'l>], has_own_files: bool) -> Self {
        let mut grouped: Vec<usize> = (0..lines.len()).collect();
        grouped.sort_by_cached_key(|&place| (lines[place].fingerprint(), lines[place].is_discarded()));
        let mut end = 0;
        let mut groups: Vec<(usize, usize)> = grouped
            .chunk_by(|&one, &other| lines[one].fingerprint() == lines[other].fingerprint())
            .map(|copies| {
                end += copies.len();
                (end - copies.len(), end)
            })
            .collect();
        groups.sort_by_cached_key(|&(start, _)| (clues(lines[grouped[start]]).timestamp, grouped[start]));
        let mut numbers = vec![0; lines.len()];
        for (number, &(start, end)) in groups.iter().enumerate() {
            grouped[start..end].iter().for_each(|&place| numbers[place] = number);
        }
        let conversations =
            Conversations::new(&Vec::from_iter(groups.iter().map(|&(start, _)| clues(lines[grouped[start]]))));
        Self { lines, grouped, groups, numbers, conversations, has_own_files }
    }

    pub(in crate::archive) fn message_count(&self) -> usize {
        self.groups.len()
    }

    pub(in crate::archive) fn number(&self, place: usize) -> usize {
        self.numbers[place]
    }

    /// The lines of a message, the original first.
    pub(in crate::archive) fn copies(&self, number: usize) -> impl Iterator<Item = Line<'l>> + Clone {
        let (start, end) = self.groups[number];
        self.grouped[start..end].iter().map(|&place| self.lines[place])
    }

    pub(in crate::archive) fn original(&self, number: usize) -> Line<'l> {
        self.lines[self.grouped[self.groups[number].0]]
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
        self.original(self.first_in_conversation(self.number(place))).fingerprint()
    }

    /// The line at `place` with what it has to do with the others.
    pub(in crate::archive) fn entry(&self, place: usize, records: &mut RecordReader) -> Result<Entry> {
        let line = self.lines[place];
        // The letter keeps a spreadsheet from taking it for a number.
        let conversation = line.message().map(|_| format!("c{}", self.first_of_conversation(place).short()));
        Ok(Entry { conversation, duplicate_of: self.duplicate_of(place), ..records.entry(line)? })
    }

    pub(in crate::archive) fn first_in_conversation(&self, number: usize) -> usize {
        self.conversations.first(number)
    }
}
