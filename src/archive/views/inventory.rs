//! inventory.csv: the manifest for a spreadsheet.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::manifest::ManifestLine;
use crate::archive::entry::Entry;
use crate::archive::fingerprint::Fingerprint;
use crate::base::diag::Result;
use crate::base::files::staged;
use crate::base::uri;

/// Without the byte order mark Excel reads it in the system's code page.
pub(crate) const HEADER: &str = "\u{feff}\"source\",message,folder,labels,flags,date,from,to,cc,bcc,subject,message_id,\
conversation,attachments,attachment_sizes,output,output_sha256,duplicate_of,lacks,error,mail,unsearched,url\r\n";

/// In bytes. Excel takes 32,767 characters.
const LONGEST_CELL: usize = 32_000;

/// A spreadsheet saves the first two cells both with quotes or both without, so a copy that someone has worked in is not
/// ours either. What a power failure has left of one is.
pub(in crate::archive) fn refuse_if_not_ours(path: &Path) -> Result<()> {
    let start: String = HEADER.split_inclusive(',').take(2).collect();
    let mut found = Vec::new();
    let read = File::open(path).and_then(|file| file.take(start.len() as u64).read_to_end(&mut found));
    if staged::exists(path)
        && (read.is_err() || !found.iter().zip(start.bytes()).all(|(found, wanted)| [wanted, 0].contains(found)))
    {
        return Err(staged::in_the_way(format!("{} is not as we wrote it; move it, or use force", path.display())));
    }
    Ok(())
}

pub(crate) fn row_of(entry: &Entry) -> String {
    row(entry, &ManifestLine::new(entry))
}

pub(super) fn row(entry: &Entry, line: &ManifestLine<'_>) -> String {
    fn text(value: &Option<String>) -> &str {
        value.as_deref().unwrap_or_default()
    }
    let unsearched = entry.unsearched_files().map(|(name, reason)| format!("{name} ({reason})"));
    let (names, sizes): (Vec<_>, Vec<_>) =
        entry.message.attachments.iter().map(|file| (&*file.name, file.size.to_string())).unzip();
    let cells = [
        &*entry.place.file(),
        &entry.place.number.map(|number| number.to_string()).unwrap_or_default(),
        &entry.place.folder,
        &entry.place.labels.join("; "),
        &entry.place.flags.join("; "),
        text(&entry.message.date),
        text(&entry.message.from),
        &entry.message.recipients.join("; "),
        &entry.message.cc.join("; "),
        &entry.message.bcc.join("; "),
        text(&entry.message.subject),
        text(&entry.message.message_id),
        text(&entry.conversation),
        &names.join("; "),
        &sizes.join("; "),
        line.output.unwrap_or_default(),
        line.output_sha256.unwrap_or_default(),
        text(&entry.duplicate_of),
        &line.lacks.join(" "),
        text(&entry.error),
        &entry.message.fingerprint.map(|mail| Fingerprint::in_cell(mail.first_half(), 'm')).unwrap_or_default(),
        &Vec::from_iter(unsearched).join("; "),
        // A replay tool shows only a web address.
        entry
            .message
            .source_url
            .as_deref()
            .filter(|url| line.url.is_none() || uri::is_remote(url))
            .or(line.url)
            .unwrap_or_default(),
    ];
    let mut row = String::with_capacity(512);
    for cell in cells {
        write_cell(cell, &mut row);
        row.push(',');
    }
    row.pop();
    row + "\r\n"
}

/// An apostrophe goes before whatever could start a formula. Where the decimal mark is a comma, Excel starts a cell at
/// each semicolon too.
fn write_cell(text: &str, row: &mut String) {
    let kept = &text[..text.floor_char_boundary(LONGEST_CELL)];
    let starts_formula = |text: &str| {
        text.trim_start_matches(|first: char| first.is_whitespace() || first.is_control() || first == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let is_plain = kept
        .bytes()
        .fold(true, |is_plain, byte| is_plain & (byte >= b' ') & !matches!(byte, b'"' | b';' | 0x7f | 0xc2));
    row.push_str(if starts_formula(kept) { "\"'" } else { "\"" });
    if is_plain {
        row.push_str(kept);
    } else {
        for (place, letter) in kept.char_indices() {
            match letter {
                '"' => row.push_str("\"\""),
                ';' if starts_formula(&kept[place + 1..]) => row.push_str(";'"),
                _ if letter.is_control() => row.push(' '),
                _ => row.push(letter),
            }
        }
    }
    row.push_str(if kept.len() < text.len() { "…\"" } else { "\"" });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_is_a_formula_and_none_breaks_its_row() {
        let cell = |text: &str| {
            let mut row = String::new();
            write_cell(text, &mut row);
            row
        };
        let cells = ["=1+1", "\t@SUM(A1)", "a;=1", "a; b-c", "\"x\"\r\n日本"].map(cell);
        assert_eq!(cells, [r#""'=1+1""#, r#""' @SUM(A1)""#, r#""a;'=1""#, r#""a; b-c""#, r#""""x""  日本""#]);
        assert!(cell(&"é".repeat(20_000)).ends_with("é…\""));
    }
}
