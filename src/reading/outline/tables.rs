//! Tells a table of data from one that only lays a page out.

use super::model::{Block, Outline, Role, Span};
use crate::base::diag::Result;
use crate::message::mime::Budget;
use crate::page::scan::tree::Node;

const MOST_COLUMNS: usize = 256;
/// In bytes. More than this in a cell of a table without headings or lines is a column of text.
const LONGEST_PLAIN_CELL: usize = 120;

/// A table that may hold data, by its markup.
pub(super) struct Table {
    /// It has headings or lines, or is a spreadsheet.
    is_declared: bool,
}

impl Table {
    pub(super) fn new(table: Node<'_>, budget: &Budget) -> Result<Option<Self>> {
        let is_layout = |node: Node<'_>| matches!(node.name(), "table" | "h1" | "h2" | "h3" | "blockquote" | "iframe");
        // Excel puts its drawings into tables of their own.
        let is_sheet = table.descendants().take(8).any(|node| node.name() == "col")
            && table.attribute("style").contains("table-layout:");
        let first_layout = table.descendants().position(|node| !is_sheet && is_layout(node));
        budget.spend_work(first_layout.unwrap_or(table.descendants().len()))?;
        let is_wide_row = |row: Node<'_>| row.name() == "tr" && row.child_elements().nth(1).is_some();
        if first_layout.is_some() || !table.descendants().any(is_wide_row) || has_strays(table) {
            return Ok(None);
        }
        let has_headings = table.descendants().any(|node| matches!(node.name(), "th" | "thead" | "caption"));
        let has_lines = table.attribute("border").parse::<u8>().is_ok_and(|width| width > 0);
        let is_declared = is_sheet || has_headings || has_lines || table.attribute("class").contains("Grid");
        Ok(Some(Self { is_declared: is_declared && table.attribute("role") != "presentation" }))
    }

    /// `block` has its cells.
    pub(super) fn holds_data(&self, outline: &Outline<'_>, block: &Block) -> bool {
        let cells = outline.cells_of(block);
        let rows = cells.iter().filter(|cell| cell.starts_row).count();
        let columns = foldhash::HashSet::from_iter(cells.iter().map(|cell| cell.column)).len();
        if rows < 2 || columns < 2 || rows * columns > 20 * cells.len() {
            return false;
        }
        let is_value = |cell: &&Vec<Span<'_, '_>>| {
            cell.iter()
                .any(|span| span.look.link.is_none() && span.look.role != Role::Picture && !span.text.trim().is_empty())
        };
        let is_long =
            |cell: &&Vec<Span<'_, '_>>| cell.iter().map(|span| span.text.len()).sum::<usize>() > LONGEST_PLAIN_CELL;
        let is_regular = || {
            let count = |(full_rows, long_cells): (usize, usize), row: Vec<Vec<Span<'_, '_>>>| {
                (
                    full_rows + usize::from(row.iter().filter(is_value).count() > 1),
                    long_cells + row.iter().filter(is_long).count(),
                )
            };
            let (full_rows, long_cells) = outline.rows(block).fold((0, 0), count);
            full_rows > 1 && full_rows * 2 > rows && long_cells * 4 < full_rows
        };
        self.is_declared || is_regular()
    }
}

/// Whether anything that is shown stands outside the cells.
fn has_strays(parent: Node<'_>) -> bool {
    parent.children().any(|child| match child.name() {
        "td" | "th" | "caption" | "style" | "script" | "template" => false,
        "tr" | "thead" | "tbody" | "tfoot" => has_strays(child),
        _ => child
            .descendants()
            .chain([child])
            .any(|node| !node.text().trim().is_empty() || matches!(node.name(), "img" | "input")),
    })
}

/// Where each cell stands, when others reach across rows and columns.
#[derive(Default)]
pub(super) struct Grid {
    row: usize,
    column: usize,
    /// For each column, the first row that no cell above reaches into.
    free_from: Vec<usize>,
    /// Of the row in hand.
    pub(super) has_filled_cell: bool,
}

impl Grid {
    /// `None` if the row is too long.
    pub(super) fn column_of(&mut self, cell: Node<'_>) -> Option<u16> {
        let column = self.column
            + self.free_from.iter().skip(self.column).take_while(|&&free_from| free_from > self.row).count();
        let reach = |name: &str| usize::from(cell.attribute(name).trim().parse::<u16>().unwrap_or(1).max(1));
        self.column = (column < MOST_COLUMNS).then_some(MOST_COLUMNS.min(column + reach("colspan")))?;
        self.free_from.resize(self.free_from.len().max(self.column), 0);
        self.free_from[column..self.column].fill(self.row + reach("rowspan"));
        Some(column as u16)
    }

    pub(super) fn end_row(&mut self) {
        (self.row, self.column, self.has_filled_cell) = (self.row + usize::from(self.column > 0), 0, false);
    }
}
