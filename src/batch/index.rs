//! index.html, to browse the result of a batch.

use std::fmt::Write as _;
use std::io::Write as _;

use htmlize::escape_all_quotes as html;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::entry::Entry;
use super::out_folder::{INDEX, MANIFEST, OutFolder};
use crate::diag::Result;
use crate::diag::wording::counted;
use crate::mime::Date;
use crate::staged::{Staged, cannot_write};

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width"><title>Archive</title>
<style>
body{font:14px/1.5 system-ui,sans-serif;color:#1f2328;margin:24px auto;max-width:1200px;padding:0 16px}
table{border-collapse:collapse;table-layout:fixed;width:100%;margin-top:12px}
th{position:sticky;top:0;background:#f6f8fa;text-align:left}
th,td{padding:4px 8px;border-bottom:1px solid #d0d7de;overflow:hidden;text-overflow:ellipsis;white-space:nowrap}
a{color:#0969da;text-decoration:none}a:hover{text-decoration:underline}
.missing td:last-child{color:#9a6700}.failed td:last-child{color:#cf222e}.remote td:last-child{color:#57606a}
#only:checked~table .whole{display:none}
</style></head><body><h1>Archive</h1>
"#;

pub(super) fn write(folder: &OutFolder, entries: &[Entry]) -> Result<()> {
    let mut page = format!(
        "{HEAD}<p>{}: {} with links that find no part, {} failed. <a href=\"{}\">The manifest</a> has the details.</p>\n\
         <input type=\"checkbox\" id=\"only\"> <label for=\"only\">Show only those</label>\n<table>\n\
         <tr><th style=\"width:10.5em\">Date<th style=\"width:28%\">From<th>Subject or title<th style=\"width:13em\">Lacks\n",
        counted(entries.len(), "message"),
        entries.iter().filter(|entry| !entry.missing.is_empty()).count(),
        entries.iter().filter(|entry| entry.error.is_some()).count(),
        MANIFEST,
    );
    let mut newest_first: Vec<&Entry> = entries.iter().collect();
    newest_first
        .sort_by_cached_key(|entry| std::cmp::Reverse(entry.date.as_ref().and_then(|date| date.parse::<Date>().ok())));
    newest_first.into_iter().for_each(|entry| write_row(&mut page, entry));
    page.push_str("</table></body></html>\n");
    let path = folder.path.join(INDEX);
    let (staged, mut file) = Staged::file(&folder.staging).map_err(cannot_write(&path))?;
    file.write_all(page.as_bytes()).map_err(cannot_write(&path))?;
    staged.publish_file(&path, true)
}

fn write_row(page: &mut String, entry: &Entry) {
    let source = entry.message.map_or(entry.source.clone(), |number| format!("{}, message {number}", entry.source));
    let mut title = html(entry.subject.as_deref().unwrap_or(&source)).into_owned();
    if let Some(output) = &entry.output {
        let page = if entry.to == "dir" { "/index.html" } else { "" };
        title = format!("<a href=\"{}{page}\">{title}</a>", utf8_percent_encode(output, IN_PATH));
    }
    let remote = entry.missing.iter().filter(|link| link.status == "remote").count();
    let (class, mark) = match (entry.missing.len() - remote, remote) {
        _ if entry.error.is_some() => ("failed", "✖ failed".to_owned()),
        (0, 0) => ("whole", String::new()),
        (0, remote) => ("remote", format!("{remote} remote")),
        (missing, 0) => ("missing", format!("⚠ {missing} missing")),
        (missing, remote) => ("missing", format!("⚠ {missing} missing, {remote} remote")),
    };
    let first_links = || {
        entry
            .missing
            .iter()
            .take(10)
            .map(|link| &link.text[..link.text.floor_char_boundary(100)])
            .collect::<Vec<_>>()
            .join("\n")
    };
    let date = entry.date.as_deref().and_then(|date| date.get(..16)).unwrap_or_default().replace('T', " ");
    let from = entry.from.as_deref().or(entry.source_url.as_deref()).unwrap_or_default();
    let _ = writeln!(
        page,
        "<tr class=\"{class}\"><td>{}<td><bdi>{}</bdi><td title=\"{}\"><bdi>{title}</bdi><td title=\"{}\">{mark}",
        html(date),
        html(from),
        html(&source),
        html(entry.error.clone().unwrap_or_else(first_links)),
    );
}
