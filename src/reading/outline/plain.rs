//! An outline as plain text.

use std::convert::Infallible;

use super::model::{Block, Kind, Outline, Role, Span, Target};

/// In characters. A longer cell does not widen its column.
const WIDEST_COLUMN: usize = 40;

/// How much besides the words a text has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// For a file that stands for the message: pictures are named, and headings underlined.
    Full,
    /// For a mail's plain version: each link's address, and nothing else of ours that is not needed.
    Body,
    /// For search and for comparing: no addresses, and each cell after the other.
    Words,
}

impl<'p> Outline<'p> {
    pub(crate) fn write_text<E>(&self, detail: Detail, write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        let label = |label: &str| (format!("{label} "), label.chars().count() + 1);
        self.write_lines(label, |_, block| Ok(self.render(block, detail)), write)
    }

    /// With no line end at its end.
    pub(crate) fn to_text(&self, detail: Detail) -> String {
        let mut text = String::with_capacity(self.text.len());
        let Ok(()) = self.write_text(detail, |piece| {
            text.push_str(piece);
            Ok::<(), Infallible>(())
        });
        text.truncate(text.trim_end().len());
        text
    }

    /// The words of the message's HTML, as [`text_of_pages`](super::text_of_pages) gives them, if this has them apart.
    pub(crate) fn into_words_of_html(mut self) -> Option<String> {
        self.blocks = self.blocks.drain(self.of_html.take()?).collect();
        Some(self.to_text(Detail::Words))
    }

    fn render(&self, block: &Block, detail: Detail) -> String {
        match block.kind {
            Kind::Heading(level) if detail == Detail::Full => {
                let text = self.line(&self.spans_of(block), detail);
                format!("{text}\n{}", if level == 1 { "=" } else { "-" }.repeat(text.chars().count().min(72)))
            }
            Kind::Code(_) => self.code(block, detail),
            Kind::Heading(_) | Kind::Paragraph => self.line(&self.spans_of(block), detail),
            Kind::Table(_) => self.table(block, detail),
            Kind::Rule if detail == Detail::Full => "* * *".into(),
            Kind::Rule => String::new(),
        }
    }

    /// The links that a highlighter adds to a program are no part of it. Those in a preformatted letter are.
    pub(crate) fn code(&self, block: &Block, detail: Detail) -> String {
        let mut spans = self.spans_of(block);
        let is_program = self.language(block).is_some();
        spans
            .iter_mut()
            .filter(|span| is_program || span.look.role == Role::Code)
            .for_each(|span| span.look.link = None);
        self.line(&spans, detail)
    }

    /// Each link's address follows its text, unless that says the same.
    pub(crate) fn line(&self, spans: &[Span<'_, 'p>], detail: Detail) -> String {
        let (mut line, mut has_dropped) = (String::new(), false);
        for same_link in spans.chunk_by(|one, other| one.look.link == other.look.link) {
            let url = same_link[0]
                .look
                .link
                .and_then(|id| if let Target::Url(url) = self.target(id) { Some(url) } else { None });
            let (url, start) = (url.filter(|_| detail != Detail::Words), line.len());
            let is_all_pictures = || same_link.iter().all(|span| span.picture.is_some() || span.text.trim().is_empty());
            let names_pictures = detail == Detail::Body && url.is_some() && is_all_pictures();
            for alike in same_link.chunk_by(|one, other| one.look.is_struck == other.look.is_struck) {
                let is_struck = alike[0].look.is_struck
                    && alike.iter().any(|span| span.picture.is_none() && !span.text.trim().is_empty());
                line.push_str(if is_struck { "[struck out: " } else { "" });
                for span in alike {
                    let text = match span.picture {
                        Some(picture) if names_pictures => &picture.description,
                        Some(_) if detail != Detail::Full => "",
                        // The space after a picture that is left out.
                        _ if has_dropped && line.chars().next_back().is_none_or(char::is_whitespace) => {
                            span.text.trim_start()
                        }
                        _ => span.text,
                    };
                    has_dropped = text.is_empty();
                    line.push_str(text);
                }
                line.push_str(if is_struck { "]" } else { "" });
            }
            if let Some(url) =
                url.filter(|url| !line[start..].trim().is_empty() && !is_spelled_out(url, line[start..].trim()))
            {
                line.extend([" <", url, ">"]);
            }
        }
        line.truncate(line.trim_end().len());
        line
    }

    fn table(&self, block: &Block, detail: Detail) -> String {
        let rows = || self.rows(block).map(|row| Vec::from_iter(row.iter().map(|cell| self.line(cell, detail))));
        let (mut widths, mut lines, mut len, mut count) = (Vec::new(), 0, 0, 0);
        for row in rows().take_while(|_| detail != Detail::Words) {
            widths.resize(row.len(), 0);
            for (width, cell) in widths.iter_mut().zip(&row) {
                *width = cell
                    .lines()
                    .map(|line| line.chars().count())
                    .filter(|&own| own <= WIDEST_COLUMN)
                    .fold(*width, usize::max);
            }
            (lines, len, count) = (lines + height(&row), len + row.iter().map(String::len).sum::<usize>(), count + 1);
        }
        // Padding must not make a table many times its size.
        let is_aligned = !widths.is_empty()
            && lines.saturating_mul(widths.iter().map(|width| width + 3).sum()) <= 4 * len + (64 << 10);
        let mut table = String::new();
        for row in rows() {
            if is_aligned {
                write_aligned(&row, &widths, &mut table);
            } else {
                table.push_str(row.join(" | ").trim_end());
                table.push('\n');
            }
            table.push_str(if lines > count { "\n" } else { "" });
        }
        table.truncate(table.trim_end().len());
        table
    }
}

fn height(row: &[String]) -> usize {
    row.iter().map(|cell| cell.lines().count()).max().unwrap_or(0).max(1)
}

fn write_aligned(row: &[String], widths: &[usize], table: &mut String) {
    let mut cells = Vec::from_iter(row.iter().map(|cell| cell.lines()));
    for _ in 0..height(row) {
        let padded =
            cells.iter_mut().zip(widths).map(|(lines, &width)| format!("{:width$}", lines.next().unwrap_or_default()));
        table.push_str(Vec::from_iter(padded).join(" | ").trim_end());
        table.push('\n');
    }
}

fn is_spelled_out(url: &str, label: &str) -> bool {
    let (url, label) = (url.trim_end_matches('/'), label.trim_end_matches('/'));
    url == label || url.split_once(':').is_some_and(|(_, rest)| rest.trim_start_matches('/') == label)
}
