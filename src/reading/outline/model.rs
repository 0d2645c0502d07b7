//! What an outline is made of. All its text is one string, since a large table has millions of cells.

use std::ops::Range;

use crate::message::mime::Part;
use crate::page::resolve::Link;

#[derive(Default)]
pub(crate) struct Outline<'p> {
    /// The header fields, by the names that a reader knows.
    pub(crate) fields: Vec<(&'static str, String)>,
    pub(crate) blocks: Vec<Block>,
    /// It has no control character but the line feed and the tab.
    pub(super) text: String,
    pub(super) runs: Vec<Run>,
    pub(super) cells: Vec<Cell>,
    pub(super) nests: Vec<Nest>,
    pub(super) targets: Vec<Target<'p>>,
    /// Each with the place of its run.
    pub(super) pictures: Vec<(usize, Picture<'p>)>,
    /// For each place that a link in its page names, the block that it is in or before, once that is known.
    pub(crate) anchors: Vec<Option<usize>>,
    pub(super) languages: Vec<String>,
    /// The blocks that come from a message's HTML, if that is one block of its own body and was read whole.
    pub(super) of_html: Option<Range<usize>>,
}

pub(crate) struct Block {
    pub(super) runs: Range<u32>,
    pub(super) nest: NestId,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Paragraph,
    Heading(u8),
    /// With its place among the languages, if it names one.
    Code(Option<u32>),
    /// Its cells begin at this place, and are as many as its runs fill.
    Table(u32),
    Rule,
}

/// Text of one look, from the end of the run before it.
pub(super) struct Run {
    pub(super) end: u32,
    pub(super) look: Look,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Look {
    pub(crate) link: Option<TargetId>,
    pub(crate) is_strong: bool,
    pub(crate) is_emphasized: bool,
    pub(crate) is_struck: bool,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Words,
    Code,
    /// Ours, such as the `[x]` of a ticked box.
    Mark,
    /// The words that stand for a picture.
    Picture,
}

/// One more than a place among the targets.
pub(crate) type TargetId = std::num::NonZeroU32;

pub(crate) enum Target<'p> {
    Url(String),
    /// A place among the anchors.
    Anchor(usize),
    /// An attachment, or another part that a link leads to.
    File(Part<'p>),
}

pub(crate) struct Picture<'p> {
    pub(crate) description: String,
    pub(crate) source: Option<Source<'p>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'p> {
    Part(Part<'p>),
    /// A link that is a `data:` URL.
    Data(Link<'p>),
    Remote(Link<'p>),
}

/// A cell that is not empty. Its runs begin where those of the one before it end.
pub(super) struct Cell {
    pub(super) runs_end: u32,
    pub(super) column: u16,
    pub(super) starts_row: bool,
}

/// One more than a place among the nests, or 0 for the outside.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct NestId(pub(super) u32);

/// A quotation or a list's item.
pub(super) struct Nest {
    pub(super) outer: NestId,
    pub(super) marker: Marker,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Marker {
    Quotation,
    Bullet,
    Number(u32),
    /// Such as `b.` or `2.1`, for which Markdown has no list.
    Label(Box<str>),
}

#[derive(Clone, Copy)]
pub(crate) struct Span<'o, 'p> {
    pub(crate) text: &'o str,
    pub(crate) look: Look,
    pub(crate) picture: Option<&'o Picture<'p>>,
}

impl Marker {
    /// What it puts before its first line.
    pub(super) fn text(&self) -> String {
        match self {
            Self::Quotation => "> ".into(),
            Self::Bullet => "- ".into(),
            Self::Number(number) => format!("{number}. "),
            Self::Label(label) => format!("{label} "),
        }
    }
}

impl<'p> Outline<'p> {
    pub(crate) fn target(&self, id: TargetId) -> &Target<'p> {
        &self.targets[id.get() as usize - 1]
    }

    pub(crate) fn language(&self, block: &Block) -> Option<&str> {
        let Kind::Code(Some(place)) = block.kind else { return None };
        Some(&self.languages[place as usize])
    }

    pub(crate) fn spans_of(&self, block: &Block) -> Vec<Span<'_, 'p>> {
        self.spans(block.runs.clone()).collect()
    }

    pub(super) fn spans(&self, runs: Range<u32>) -> impl Iterator<Item = Span<'_, 'p>> + Clone {
        runs.map(|place| place as usize).map(|place| {
            let (start, Run { end, look }) =
                (place.checked_sub(1).map_or(0, |before| self.runs[before].end), &self.runs[place]);
            let found =
                (look.role == Role::Picture).then(|| self.pictures.binary_search_by_key(&place, |(run, _)| *run).ok());
            Span {
                text: &self.text[start as usize..*end as usize],
                look: *look,
                picture: found.flatten().map(|found| &self.pictures[found].1),
            }
        })
    }

    pub(super) fn cells_of(&self, table: &Block) -> &[Cell] {
        let Kind::Table(first) = table.kind else { return &[] };
        let cells = &self.cells[first as usize..];
        &cells[..cells.partition_point(|cell| cell.runs_end <= table.runs.end)]
    }

    /// The rows of a table, with equally many cells. Rows and columns that are empty throughout are left out.
    pub(crate) fn rows(&self, table: &Block) -> impl Iterator<Item = Vec<Vec<Span<'_, 'p>>>> {
        let cells = self.cells_of(table);
        let columns = Vec::from_iter(std::collections::BTreeSet::from_iter(cells.iter().map(|cell| cell.column)));
        let mut start = table.runs.start;
        cells.chunk_by(|_, next| !next.starts_row).map(move |row| {
            let mut row = row.iter().peekable();
            let runs = columns.iter().map(|&column| {
                row.next_if(|cell| cell.column == column)
                    .map_or(0..0, |cell| std::mem::replace(&mut start, cell.runs_end)..cell.runs_end)
            });
            runs.map(|runs| self.spans(runs).collect()).collect()
        })
    }

    pub(super) fn nest(&self, id: NestId) -> Option<&Nest> {
        self.nests.get((id.0 as usize).checked_sub(1)?)
    }

    /// From `innermost` outward.
    pub(super) fn nests_around(&self, innermost: NestId) -> impl Iterator<Item = (NestId, &Marker)> {
        let ids = std::iter::successors(Some(innermost), |&id| Some(self.nest(id)?.outer));
        ids.filter_map(|id| Some((id, &self.nest(id)?.marker)))
    }

    /// Goes through the lines that `render` makes of each block, with the marks of lists and quotations before them.
    /// Those are the same in plain text and in Markdown, but for what `label` makes of one such as `b.`.
    pub(crate) fn write_lines<E>(
        &self,
        label: impl Fn(&str) -> (String, usize),
        mut render: impl FnMut(usize, &Block) -> Result<String, E>,
        mut write: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut previous: Option<Vec<(NestId, &Marker)>> = None;
        for (place, block) in self.blocks.iter().enumerate() {
            let text = render(place, block)?;
            if text.is_empty() {
                continue;
            }
            let mut nest = Vec::from_iter(self.nests_around(block.nest));
            nest.reverse();
            let shared = previous.iter().flatten().zip(&nest).take_while(|(one, other)| one.0 == other.0).count();
            let mark = |marker: &Marker, is_first: bool| match marker {
                Marker::Label(own) if is_first => label(own).0,
                Marker::Label(own) => " ".repeat(label(own).1),
                _ if is_first || *marker == Marker::Quotation => marker.text(),
                _ => " ".repeat(marker.text().len()),
            };
            let prefix = |depth: usize, new_from: usize| -> String {
                nest[..depth].iter().enumerate().map(|(level, (_, marker))| mark(marker, level >= new_from)).collect()
            };
            if previous.as_ref().is_some_and(|previous| !continues_list(previous, &nest, shared)) {
                write(prefix(shared, shared).trim_end()).and_then(|()| write("\n"))?;
            }
            let (first, others) = (prefix(nest.len(), shared), prefix(nest.len(), nest.len()));
            for (place, line) in text.split('\n').enumerate() {
                let prefix = if place == 0 { &first } else { &others };
                [if line.is_empty() { prefix.trim_end() } else { prefix }, line, "\n"]
                    .into_iter()
                    .try_for_each(&mut write)?;
            }
            previous = Some(nest);
        }
        Ok(())
    }
}

/// No blank line parts the items of a list. Markdown needs one before a list that does not start at 1.
fn continues_list(previous: &[(NestId, &Marker)], nest: &[(NestId, &Marker)], shared: usize) -> bool {
    match (previous.get(shared).map(|one| one.1), nest.get(shared).map(|one| one.1)) {
        (_, None | Some(Marker::Quotation)) => false,
        (Some(before), Some(marker)) => std::mem::discriminant(before) == std::mem::discriminant(marker),
        (None, Some(Marker::Number(number))) if *number != 1 => false,
        (None, Some(_)) => previous.last().is_some_and(|(_, last)| **last != Marker::Quotation),
    }
}
