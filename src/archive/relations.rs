//! Which entries are copies of one message, and which messages make a conversation.

use super::line::Line;
use crate::message::conversation;

/// Messages are numbered from the oldest, and the copies of one have one number. A place is one in the lines.
pub(super) struct Relations<'l> {
    pub(super) lines: &'l [Line],
    /// All places. The copies of a message stand together, the original first.
    grouped: Vec<usize>,
    /// For each number, where its copies start and end in `grouped`.
    groups: Vec<(usize, usize)>,
    /// For each place, its number.
    numbers: Vec<usize>,
    /// For each number, that of the first message of its conversation.
    conversations: Vec<usize>,
}

impl<'l> Relations<'l> {
    pub(super) fn new(lines: &'l [Line]) -> Self {
        let mut grouped: Vec<usize> = (0..lines.len()).collect();
        grouped.sort_by_cached_key(|&place| (lines[place].fingerprint, lines[place].is_discarded));
        let mut end = 0;
        let mut groups: Vec<(usize, usize)> = grouped
            .chunk_by(|&one, &other| lines[one].fingerprint == lines[other].fingerprint)
            .map(|copies| {
                end += copies.len();
                (end - copies.len(), end)
            })
            .collect();
        groups.sort_by_cached_key(|&(start, _)| (lines[grouped[start]].clues.timestamp, grouped[start]));
        let mut numbers = vec![0; lines.len()];
        for (number, &(start, end)) in groups.iter().enumerate() {
            grouped[start..end].iter().for_each(|&place| numbers[place] = number);
        }
        let conversations = conversation::first_messages(groups.iter().map(|&(start, _)| &lines[grouped[start]].clues));
        Self { lines, grouped, groups, numbers, conversations }
    }

    pub(super) fn message_count(&self) -> usize {
        self.groups.len()
    }

    pub(super) fn number(&self, place: usize) -> usize {
        self.numbers[place]
    }

    /// The lines of a message, the original first.
    pub(super) fn copies(&self, number: usize) -> impl Iterator<Item = &'l Line> + Clone {
        let (start, end) = self.groups[number];
        self.grouped[start..end].iter().map(|&place| &self.lines[place])
    }

    pub(super) fn original(&self, number: usize) -> &'l Line {
        &self.lines[self.grouped[self.groups[number].0]]
    }

    /// The line that the one at `place` duplicates. The same message in another format is no duplicate.
    pub(super) fn duplicated_by(&self, place: usize) -> Option<&'l Line> {
        let line = &self.lines[place];
        self.copies(self.number(place)).find(|copy| copy.format == line.format).filter(|copy| copy.key != line.key)
    }

    pub(super) fn first_in_conversation(&self, number: usize) -> usize {
        self.conversations[number]
    }
}
