//! What an outline is made of.

use std::rc::Rc;

pub(crate) struct Outline {
    /// The header fields, by the names that a reader knows.
    pub(crate) fields: Vec<(&'static str, String)>,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) struct Block {
    /// What it stands in, outermost first.
    pub(crate) nest: Vec<Container>,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Heading(usize, Vec<Span>),
    Paragraph(Vec<Span>),
    Preformatted(String),
    /// Rows of equally many cells.
    Table(Vec<Vec<Vec<Span>>>),
    Rule,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Container {
    Quotation,
    /// `serial` tells it from every other item.
    Item {
        number: Option<u32>,
        serial: usize,
    },
}

/// Text of one style. It has no control character but the line feed and the tab.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) text: String,
    pub(crate) style: Style,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Style {
    pub(crate) link: Option<Rc<str>>,
    pub(crate) is_strong: bool,
    pub(crate) is_emphasized: bool,
}

impl Container {
    /// What it puts before its first line, or before any other.
    fn prefix(self, is_first: bool) -> String {
        let marker = match self {
            Self::Quotation => return "> ".into(),
            Self::Item { number: Some(number), .. } => format!("{number}. "),
            Self::Item { number: None, .. } => "- ".into(),
        };
        if is_first { marker } else { " ".repeat(marker.len()) }
    }
}

impl Outline {
    /// Goes through the lines that `render` makes of each block, with the marks of lists and quotations before them. Those
    /// are the same in plain text and in Markdown.
    pub(crate) fn write_lines<E>(
        &self,
        render: impl Fn(&Content) -> String,
        mut write: impl FnMut(&str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut previous: Option<&[Container]> = None;
        for Block { nest, content } in &self.blocks {
            let shared = previous.unwrap_or_default().iter().zip(nest).take_while(|(one, other)| one == other).count();
            let prefix = |depth: usize, new_from: usize| -> String {
                nest[..depth].iter().enumerate().map(|(level, container)| container.prefix(level >= new_from)).collect()
            };
            if previous.is_some_and(|previous| !continues_list(previous, nest, shared)) {
                write(&format!("{}\n", prefix(shared, shared).trim_end()))?;
            }
            let (first, others) = (prefix(nest.len(), shared), prefix(nest.len(), nest.len()));
            for (place, line) in render(content).split('\n').enumerate() {
                let prefix = if place == 0 { &first } else { &others };
                write(&format!("{}{line}\n", if line.is_empty() { prefix.trim_end() } else { prefix }))?;
            }
            previous = Some(nest);
        }
        Ok(())
    }
}

/// No blank line parts the items of a list. Markdown needs one before a list that does not start at 1.
fn continues_list(previous: &[Container], nest: &[Container], shared: usize) -> bool {
    match (previous.get(shared), nest.get(shared)) {
        (Some(Container::Item { number: before, .. }), Some(Container::Item { number, .. })) => {
            before.is_some() == number.is_some()
        }
        (None, Some(Container::Item { number: None | Some(1), .. })) => {
            matches!(previous.last(), Some(Container::Item { .. }))
        }
        _ => false,
    }
}
