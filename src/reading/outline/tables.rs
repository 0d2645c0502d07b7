//! Tells a table of data from one that only lays a page out.

use super::model::Span;
use crate::page::scan::tree::Node;

const MOST_COLUMNS: usize = 256;
/// In bytes. More than this in a cell of a table without headings or lines is a column of text.
const LONGEST_PLAIN_CELL: usize = 120;

pub(super) type Rows = Vec<Vec<Vec<Span>>>;

/// The rows of `table`, if it holds data. `read` gives a cell's text, and `is_shown` says whether an element is seen.
pub(super) fn data<'t>(
    table: Node<'t>,
    is_shown: impl Fn(Node<'t>) -> bool,
    mut read: impl FnMut(Node<'t>) -> Vec<Span>,
) -> Option<Rows> {
    let is_layout = |node: Node<'_>| matches!(node.name(), "table" | "h1" | "h2" | "h3" | "blockquote" | "iframe");
    // Excel puts its drawings into tables of their own.
    let is_sheet = table.attribute("style").contains("table-layout:")
        && table.descendants().take(8).any(|node| node.name() == "col");
    if !is_sheet && table.descendants().any(is_layout) {
        return None;
    }
    let has_headings = table.descendants().any(|node| matches!(node.name(), "th" | "thead" | "caption"));
    let has_lines = table.attribute("border").parse::<u8>().is_ok_and(|width| width > 0);
    let is_declared = (is_sheet || has_headings || has_lines || table.attribute("class").contains("Grid"))
        && table.attribute("role") != "presentation";
    let mut grid = Grid::default();
    for row in rows(table, &is_shown)? {
        grid.add_row(row.into_iter().map(|cell| (cell, read(cell))))?;
    }
    let rows = grid.without_empty_rows_and_columns()?;
    let len = |cell: &Vec<Span>| cell.iter().map(|span| span.text.len()).sum::<usize>();
    let is_value =
        |cell: &&Vec<Span>| cell.iter().any(|span| span.style.link.is_none() && !span.text.starts_with("[Picture"));
    let full_rows = rows.iter().filter(|row| row.iter().filter(is_value).count() > 1).count();
    let is_terse = rows.iter().flatten().filter(|cell| len(cell) > LONGEST_PLAIN_CELL).count() * 4 < full_rows;
    let is_regular = full_rows > 1 && full_rows * 2 > rows.len() && is_terse;
    (rows.len() > 1 && rows[0].len() > 1 && (is_declared || is_regular)).then_some(rows)
}

/// The cells of each row, unless the table has text outside them.
fn rows<'t>(parent: Node<'t>, is_shown: &impl Fn(Node<'t>) -> bool) -> Option<Vec<Vec<Node<'t>>>> {
    let (mut found, mut cells) = (Vec::new(), Vec::new());
    for child in parent.children().filter(|&child| is_shown(child)) {
        match child.name() {
            "td" | "th" => cells.push(child),
            "tr" | "thead" | "tbody" | "tfoot" => {
                found.push(std::mem::take(&mut cells));
                found.extend(rows(child, is_shown)?);
            }
            "caption" => {}
            _ if child
                .descendants()
                .chain([child])
                .all(|node| node.text().trim().is_empty() && node.name() != "img") => {}
            _ => return None,
        }
    }
    found.push(cells);
    found.retain(|cells| !cells.is_empty());
    Some(found)
}

#[derive(Default)]
struct Grid {
    /// Each row's cells that have text, with their columns.
    rows: Vec<Vec<(usize, Vec<Span>)>>,
    /// For each column, the first row that no cell above reaches into.
    free_from: Vec<usize>,
}

impl Grid {
    fn add_row<'t>(&mut self, cells: impl Iterator<Item = (Node<'t>, Vec<Span>)>) -> Option<()> {
        let (number, mut row, mut column) = (self.rows.len(), Vec::new(), 0);
        for (cell, text) in cells {
            column += self.free_from.iter().skip(column).take_while(|&&free_from| free_from > number).count();
            let reach = |name: &str| usize::from(cell.attribute(name).trim().parse::<u16>().unwrap_or(1).max(1));
            let end = (column < MOST_COLUMNS).then_some(MOST_COLUMNS.min(column + reach("colspan")))?;
            self.free_from.resize(self.free_from.len().max(end), 0);
            self.free_from[column..end].fill(number + reach("rowspan"));
            row.extend((!text.is_empty()).then_some((column, text)));
            column = end;
        }
        self.rows.push(row);
        Some(())
    }

    /// `None` if nearly all cells would be empty.
    fn without_empty_rows_and_columns(mut self) -> Option<Rows> {
        self.rows.retain(|row| !row.is_empty());
        let mut columns: Vec<usize> = self.rows.iter().flatten().map(|(column, _)| *column).collect();
        let filled = columns.len();
        columns.sort_unstable();
        columns.dedup();
        let spread = |row: Vec<(usize, Vec<Span>)>| {
            let mut cells = row.into_iter().peekable();
            columns
                .iter()
                .map(|column| cells.next_if(|(own, _)| own == column).map(|(_, text)| text).unwrap_or_default())
                .collect()
        };
        (self.rows.len() * columns.len() <= 20 * filled).then(|| self.rows.into_iter().map(spread).collect())
    }
}
