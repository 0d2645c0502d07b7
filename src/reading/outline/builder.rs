//! Gathers words into blocks, and collapses white space as a browser does.

use linkify::{LinkFinder, LinkKind};

use super::model::{Block, Cell, Kind, Look, Marker, Nest, NestId, Outline, Picture, Role, Run, Target, TargetId};
use crate::base::uri;
use crate::reading::plain;

/// Deeper lists and quotations are not indented further.
const DEEPEST: usize = 20;

#[derive(Default)]
pub(super) struct Builder<'p> {
    pub(super) outline: Outline<'p>,
    pub(super) look: Look,
    nest: NestId,
    /// Of the block in hand.
    kind: Kind,
    /// The first run of the block in hand, or of the cell.
    first_run: usize,
    /// In a cell, what would be blocks are lines.
    is_in_cell: bool,
    /// What is owed before the next word: a gap, white space that the page keeps, and in a cell an item's marker.
    gap: Gap,
    kept_space: String,
    marker: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    /// A space, if two words would run together otherwise. Chinese and Japanese need none.
    Word,
    Space,
    Line,
    Paragraph,
}

/// How far the outline had come when a table began.
#[derive(Clone, Copy)]
pub(super) struct TableStart {
    runs: usize,
    cells: usize,
}

/// Without what a terminal would act on.
pub(super) fn printable(text: &str) -> String {
    let is_line_end = |letter: char| matches!(letter, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n").replace(is_line_end, "\n");
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "")
}

/// Cuts at white space, but not at one space between ASCII words, which stays as it is.
fn between_gaps(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut end) = (rest?, 0);
        loop {
            let start = end;
            end += text[start..].bytes().take_while(u8::is_ascii_graphic).count();
            let mut letters = text[end..].chars();
            match letters.next() {
                Some(' ') if end > start && letters.as_str().starts_with(|next: char| next.is_ascii_graphic()) => {
                    end += 1
                }
                Some(letter) if !plain::is_blank(letter) => end += letter.len_utf8(),
                blank => {
                    rest = blank.map(|_| letters.as_str().trim_start_matches(plain::is_blank));
                    return Some(&text[..end]);
                }
            }
        }
    })
}

impl<'p> Builder<'p> {
    pub(super) fn gap(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    /// A second one in a row leaves an empty line.
    pub(super) fn line_break(&mut self) {
        if self.is_in_code() {
            self.gap = Gap::None;
            self.kept_space.push('\n');
        } else {
            self.kept_space.clear();
            self.gap(if self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line });
        }
    }

    pub(super) fn is_in_code(&self) -> bool {
        matches!(self.kind, Kind::Code(_))
    }

    pub(super) fn is_in_cell(&self) -> bool {
        self.is_in_cell
    }

    fn is_empty(&self) -> bool {
        self.outline.runs.len() == self.first_run
    }

    /// Whether the line in hand has more than `len` bytes.
    pub(super) fn is_line_longer_than(&self, len: usize) -> bool {
        let start = self.first_run.checked_sub(1).map_or(0, |before| self.outline.runs[before].end as usize);
        let text = &self.outline.text.as_bytes()[start..];
        text.len() > len && !text[text.len() - len..].contains(&b'\n')
    }

    pub(super) fn flow(&mut self, text: &str) {
        for (place, word) in between_gaps(text).enumerate() {
            self.gap(if place > 0 { Gap::Space } else { Gap::None });
            if word.is_ascii() {
                self.add(word);
            } else if !word
                .trim_matches(['\u{200c}', '\u{200d}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{2800}', '\u{ad}'])
                .is_empty()
            {
                self.add(&word.replace('\u{ad}', ""));
            }
        }
    }

    /// Adds text with its own lines, and with its own spaces too if it `keeps_spaces`.
    pub(super) fn lines(&mut self, text: &str, keeps_spaces: bool) {
        for (place, line) in printable(text).split('\n').enumerate() {
            if place > 0 {
                self.line_break();
            }
            if keeps_spaces {
                let (line, is_space) = (line.replace('\u{a0}', " "), |letter: char| letter == ' ' || letter == '\t');
                let (ink, end) = (line.trim_matches(is_space), line.trim_end_matches(is_space).len());
                self.kept_space.push_str(&line[..end - ink.len()]);
                self.add(ink);
                self.kept_space.push_str(&line[end..]);
            } else {
                self.flow(line);
            }
        }
    }

    /// Adds text as it is, after whatever is owed.
    pub(super) fn add(&mut self, text: &str) {
        let may_have_control = text.bytes().fold(false, |found, byte| found | matches!(byte, ..b' ' | 0x7f | 0xc2));
        let text = if may_have_control && text.contains(char::is_control) { &printable(text) } else { text };
        if text.is_empty() {
            return;
        }
        if self.gap == Gap::Paragraph && self.kind == Kind::Paragraph && !self.is_in_cell {
            let indentation = std::mem::take(&mut self.kept_space);
            self.end_block();
            self.kept_space = indentation;
        }
        if self.gap != Gap::None || !self.kept_space.is_empty() || !self.marker.is_empty() {
            self.pay_what_is_owed(text);
        }
        self.push(text, self.look);
    }

    fn pay_what_is_owed(&mut self, next: &str) {
        let (gap, kept, marker) =
            (std::mem::take(&mut self.gap), std::mem::take(&mut self.kept_space), std::mem::take(&mut self.marker));
        let would_join = || {
            !self.outline.text.ends_with(['(', '[', '$', '€', '£', '#', '@', '/'])
                && next
                    .starts_with(|first: char| first.is_alphanumeric() && !('\u{3000}'..='\u{9fff}').contains(&first))
        };
        let (gap, kept) = match gap {
            _ if self.is_empty() => ("", kept.rsplit('\n').next().unwrap_or_default()),
            Gap::Line | Gap::Paragraph if !matches!(self.kind, Kind::Heading(_)) => {
                (if kept.contains('\n') { "" } else { "\n" }, &*kept)
            }
            Gap::None => ("", &*kept),
            Gap::Word if !would_join() => ("", &*kept),
            _ => (if kept.is_empty() { " " } else { "" }, &*kept),
        };
        // White space has only what the words on both its sides have.
        let (last, next) = (self.outline.runs.last().map(|run| run.look).unwrap_or_default(), self.look);
        let between = Look {
            link: last.link.filter(|_| last.link == next.link),
            is_strong: last.is_strong && next.is_strong,
            is_emphasized: last.is_emphasized && next.is_emphasized,
            is_struck: last.is_struck && next.is_struck,
            role: if next.role == Role::Code && (last.role == Role::Code || self.is_empty()) {
                Role::Code
            } else {
                Role::Words
            },
        };
        self.push(gap, between);
        self.push(kept, between);
        self.push(&marker, Look::default());
    }

    fn push(&mut self, text: &str, look: Look) {
        if text.is_empty() {
            return;
        }
        let is_empty = self.is_empty();
        let Outline { text: all, runs, .. } = &mut self.outline;
        all.push_str(text);
        match runs.last_mut().filter(|last| !is_empty && last.look == look && look.role != Role::Picture) {
            Some(last) => last.end = all.len() as u32,
            None => runs.push(Run { end: all.len() as u32, look }),
        }
    }

    /// Adds words of ours that stand apart.
    pub(super) fn add_as(&mut self, role: Role, text: &str) {
        let outer = std::mem::replace(&mut self.look.role, role);
        self.gap(Gap::Space);
        self.add(text);
        self.gap(Gap::Space);
        self.look.role = outer;
    }

    /// `name` is that of its file, where that tells the reader anything.
    pub(super) fn add_picture(&mut self, picture: Picture<'p>, name: &str) {
        let words = match &*picture.description {
            "" if name.is_empty() => "[Picture]".into(),
            "" => format!("[Picture: {name}]"),
            description if name.is_empty() || description.contains(name) => format!("[Picture: {description}]"),
            description => format!("[Picture: {description} ({name})]"),
        };
        self.add_as(Role::Picture, &words.replace(plain::is_blank, " "));
        self.outline.pictures.push((self.outline.runs.len() - 1, picture));
    }

    /// Adds plain text, with its lines, quotations and addresses.
    pub(super) fn add_plain(&mut self, text: &str) {
        let (mut nests, finder) = (vec![self.nest], LinkFinder::new());
        for (depth, line) in printable(text).lines().map(plain::unquote) {
            while nests.len() <= depth {
                self.enter(Marker::Quotation);
                nests.push(self.nest);
            }
            nests.truncate(depth + 1);
            self.move_to(nests[depth]);
            self.gap(if line.trim().is_empty() { Gap::Paragraph } else { Gap::Line });
            let mut add_span = |text: &str, is_url: bool| {
                self.look.link = (is_url && uri::is_remote(text)).then(|| self.target(Target::Url(text.into())));
                self.add(text);
            };
            if line.contains("://") {
                finder
                    .spans(line.trim_end())
                    .for_each(|span| add_span(span.as_str(), span.kind() == Some(&LinkKind::Url)));
            } else {
                add_span(line.trim_end(), false);
            }
        }
        self.look.link = None;
        self.move_to(nests[0]);
    }

    pub(super) fn target(&mut self, target: Target<'p>) -> TargetId {
        self.outline.targets.push(target);
        TargetId::MIN.saturating_add(self.outline.targets.len() as u32 - 1)
    }

    /// Notes that an anchor is here.
    pub(super) fn place_anchor(&mut self, anchor: usize) {
        let starts_block =
            self.gap == Gap::Paragraph && !self.is_empty() && self.kind == Kind::Paragraph && !self.is_in_cell;
        self.outline.anchors[anchor].get_or_insert(self.outline.blocks.len() + usize::from(starts_block));
    }

    pub(super) fn end_block(&mut self) {
        if self.is_in_cell {
            return self.gap(Gap::Line);
        }
        if !self.is_empty() {
            self.push_block(self.first_run, self.kind);
        }
        (self.gap, self.first_run) = (Gap::None, self.outline.runs.len());
        self.kept_space.clear();
    }

    fn push_block(&mut self, first_run: usize, kind: Kind) {
        self.outline.blocks.push(Block {
            runs: first_run as u32..self.outline.runs.len() as u32,
            nest: self.nest,
            kind,
        });
    }

    /// Ends the block in hand, and returns its kind. A cell has only paragraphs.
    pub(super) fn begin(&mut self, kind: Kind) -> Kind {
        self.end_block();
        if self.is_in_cell { self.kind } else { std::mem::replace(&mut self.kind, kind) }
    }

    /// Makes the code that has just ended the block in hand again. An editor has an element for each line.
    pub(super) fn resume_code(&mut self) -> bool {
        let (is_next, nest) = (self.is_empty() && self.gap < Gap::Paragraph && !self.is_in_cell, self.nest);
        let Some(last) =
            self.outline.blocks.pop_if(|last| is_next && last.kind == Kind::Code(None) && last.nest == nest)
        else {
            return false;
        };
        (self.first_run, self.kind, self.gap) = (last.runs.start as usize, last.kind, Gap::Line);
        true
    }

    pub(super) fn add_rule(&mut self) {
        self.end_block();
        if !self.is_in_cell {
            self.push_block(self.first_run, Kind::Rule);
        }
    }

    pub(super) fn nest(&self) -> NestId {
        self.nest
    }

    /// Returns the nest to [`move_to`](Self::move_to) at its end.
    pub(super) fn enter(&mut self, marker: Marker) -> NestId {
        let before = self.nest;
        self.end_block();
        if self.is_in_cell {
            self.marker = marker.text();
        } else {
            let is_deepest = self.outline.nests_around(before).count() >= DEEPEST;
            let outer = self.outline.nest(before).filter(|_| is_deepest).map_or(before, |nest| nest.outer);
            self.outline.nests.push(Nest { outer, marker });
            self.nest = NestId(self.outline.nests.len() as u32);
        }
        before
    }

    pub(super) fn move_to(&mut self, nest: NestId) {
        if nest != self.nest || self.is_in_cell {
            self.end_block();
            self.marker.clear();
            self.nest = nest;
        }
    }

    pub(super) fn begin_table(&mut self) -> TableStart {
        self.end_block();
        self.is_in_cell = true;
        TableStart { runs: self.outline.runs.len(), cells: self.outline.cells.len() }
    }

    /// Returns whether the cell has anything in it.
    pub(super) fn end_cell(&mut self, column: u16, starts_row: bool) -> bool {
        let is_filled = !self.is_empty();
        self.outline.cells.extend(is_filled.then_some(Cell {
            runs_end: self.outline.runs.len() as u32,
            column,
            starts_row,
        }));
        (self.first_run, self.gap) = (self.outline.runs.len(), Gap::None);
        self.kept_space.clear();
        is_filled
    }

    /// The cells since `start` as a block.
    pub(super) fn table_since(&self, start: TableStart) -> Block {
        Block {
            runs: start.runs as u32..self.outline.runs.len() as u32,
            nest: self.nest,
            kind: Kind::Table(start.cells as u32),
        }
    }

    /// Unless the table `is_kept`, all since `start` is undone.
    pub(super) fn end_table(&mut self, start: TableStart, is_kept: bool) {
        if is_kept {
            self.outline.blocks.push(self.table_since(start));
        } else {
            let Outline { text, runs, cells, pictures, .. } = &mut self.outline;
            runs.truncate(start.runs);
            cells.truncate(start.cells);
            pictures.truncate(pictures.partition_point(|(run, _)| *run < start.runs));
            text.truncate(runs.last().map_or(0, |last| last.end as usize));
        }
        (self.is_in_cell, self.first_run, self.gap) = (false, self.outline.runs.len(), Gap::None);
    }

    pub(super) fn finish(mut self) -> Outline<'p> {
        self.end_block();
        self.outline
    }
}
