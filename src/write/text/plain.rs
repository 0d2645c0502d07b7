//! An outline as plain text.

use crate::base::diag::Result;
use crate::reading::outline::{Content, Outline, Span};
use crate::write::markup::Sink;

/// In characters. A longer cell does not widen its column.
const WIDEST_COLUMN: usize = 40;

pub(super) fn write(outline: &Outline, sink: &mut Sink<'_>) -> Result<()> {
    outline.fields.iter().try_for_each(|(name, value)| sink.write(&format!("{name}: {value}\n")))?;
    sink.write(if outline.fields.is_empty() { "" } else { "\n" })?;
    outline.write_lines(render, |line| sink.write(line))?;
    sink.flush()
}

fn render(content: &Content) -> String {
    match content {
        Content::Heading(level, spans) => {
            let text = line(spans);
            let rule = if *level == 1 { "=" } else { "-" };
            format!("{text}\n{}", rule.repeat(text.chars().count().min(72)))
        }
        Content::Paragraph(spans) => line(spans),
        Content::Preformatted(text) => text.clone(),
        Content::Table(rows) => table(rows),
        Content::Rule => "* * *".into(),
    }
}

/// Each link's address follows its text, unless that says the same.
fn line(spans: &[Span]) -> String {
    let mut line = String::new();
    for same_link in spans.chunk_by(|one, other| one.style.link == other.style.link) {
        let text: String = same_link.iter().map(|span| &*span.text).collect();
        let label = text.trim_end();
        match same_link[0].style.link.as_deref().filter(|url| !is_spelled_out(url, label)) {
            Some(url) => line.extend([label, " <", url, ">", &text[label.len()..]]),
            None => line.push_str(&text),
        }
    }
    line
}

fn is_spelled_out(url: &str, label: &str) -> bool {
    let (url, label) = (url.trim_end_matches('/'), label.trim_end_matches('/'));
    url == label || url.split_once(':').is_some_and(|(_, rest)| rest.trim_start_matches('/') == label)
}

fn table(rows: &[Vec<Vec<Span>>]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| line(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).filter(|&width| width <= WIDEST_COLUMN).max()
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(|column| width(column).unwrap_or(0)).collect();
    let padded = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        cells.join(" | ").trim_end().to_owned()
    };
    rows.iter().map(padded).collect::<Vec<_>>().join("\n")
}
