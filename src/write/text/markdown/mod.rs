//! An outline as CommonMark with GitHub's tables and strikethrough.

mod escape;
mod inline;
mod places;

use inline::Setting;
pub use places::NoteFile;
use places::Places;
pub(super) use places::Store;

use crate::base::diag::Result;
use crate::message::mime::Date;
use crate::reading::outline::{Block, Detail, Kind, Outline};
use crate::write::markup::Sink;

/// Without a `store`, pictures and attachments are only named.
pub(super) fn write(outline: &Outline<'_>, store: Option<Store<'_>>, sink: &mut Sink<'_>) -> Result<()> {
    // Even when it is empty, since a body that began with a rule would be taken for it.
    sink.write("---\n")?;
    for (name, value) in &outline.fields {
        let date = value.parse::<Date>().ok().filter(|_| *name == "Date").map(|date| date.to_string());
        sink.write(&format!(
            "{}: {}\n",
            name.to_lowercase().replace('-', "_"),
            escape::yaml(date.as_ref().unwrap_or(value))
        ))?;
    }
    sink.write("---\n\n")?;
    let mut places = Places::new(outline, store.map(|store| store as Store<'_>), sink.budget);
    let label = |label: &str| {
        let mut text = String::new();
        escape::write_text(label, " ", &mut text);
        (format!("- {text} "), "- ".len())
    };
    outline.write_lines(label, |place, block| render(outline, place, block, &mut places), |piece| sink.write(piece))
}

fn render<'p>(outline: &Outline<'p>, place: usize, block: &Block, places: &mut Places<'_, 'p>) -> Result<String> {
    let mut text = String::new();
    match block.kind {
        Kind::Heading(_) | Kind::Paragraph => {
            let setting = Setting { is_in_cell: false, is_bold_anyway: block.kind != Kind::Paragraph };
            inline::write(&outline.spans_of(block), setting, places, &mut text)?;
        }
        Kind::Code(_) => {
            let code = outline.code(block, Detail::Full);
            text = format!("{0}{1}\n{code}\n{0}", escape::fence(&code, 3), outline.language(block).unwrap_or_default());
        }
        Kind::Table(_) => write_table(outline, block, places, &mut text)?,
        Kind::Rule => text.push_str("***"),
    }
    // A heading has an id by its words. Any other block needs an element for one.
    let anchor = places
        .ids
        .get(&place)
        .filter(|id| id.starts_with('_'))
        .map(|id| format!("<a id=\"{id}\"></a>"))
        .unwrap_or_default();
    Ok(match block.kind {
        Kind::Heading(level) => format!("{} {anchor}{text}", "#".repeat(level.into())),
        _ if anchor.is_empty() => text,
        Kind::Paragraph => anchor + &text,
        _ => format!("{anchor}\n\n{text}"),
    })
}

fn write_table<'p>(outline: &Outline<'p>, block: &Block, places: &mut Places<'_, 'p>, out: &mut String) -> Result<()> {
    for (number, row) in outline.rows(block).enumerate() {
        out.push_str(if number == 0 { "|" } else { "\n|" });
        for cell in &row {
            out.push(' ');
            inline::write(cell, Setting { is_in_cell: true, is_bold_anyway: number == 0 }, places, out)?;
            out.push_str(" |");
        }
        if number == 0 {
            out.extend(["\n|", &" --- |".repeat(row.len())]);
        }
    }
    Ok(())
}
