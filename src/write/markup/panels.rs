//! The markup that we put around a message. It is styled inline, so that the message's own CSS has little hold on it.

use std::fmt::Write;

use super::Sink;
use crate::base::codec::escape::html;
use crate::base::diag::Result;
use crate::message::mime::{Part, media};
use crate::page::resolve::Page;
use crate::reading::layout::Attachment;

/// No rule outranks an important one in a `style` attribute.
const PANEL: &str = "all:initial!important;display:block!important;clear:both!important;position:relative!important;\
z-index:2147483647!important;font:14px/1.5 system-ui,sans-serif!important;overflow-wrap:anywhere!important;\
padding:8px 12px!important;margin:12px 0!important;border:1px solid #8886!important;border-radius:6px!important;\
color-scheme:inherit!important;color:CanvasText!important";
const GREY: &str = "linear-gradient(#8881,#8881) Canvas";
const YELLOW: &str = "linear-gradient(#fd04,#fd04) Canvas";

/// The start tag of a panel, without its `>`.
fn panel(class: &str, background: &str) -> String {
    format!("<div class=\"mhtml-{class}\" data-mhtml=panel style=\"{PANEL};background:{background}!important\"")
}

/// Opens the box around an attached message.
pub(crate) const ATTACHED_MESSAGE: &str =
    r#"<div class="mhtml-message" style="clear:both;margin:16px 0;padding-left:12px;border-left:3px solid #d0d7de">"#;

/// Go around history that is folded away.
pub(crate) const FOLD_START: &str = "<details class=\"mhtml-quote\"><summary style=\"cursor:pointer;margin:8px 0;font:13px system-ui,sans-serif\">Quoted text</summary>";
pub(crate) const FOLD_END: &str = "</details>";

/// Opens a picture that stands on its own, up to its URL.
pub(crate) const PICTURE: &str = r#"<p class="mhtml-picture"><img style="max-width:100%" src=""#;

/// What follows the URL of such a picture. Paper names it, since a PDF also holds its file.
pub(crate) fn picture_end(part: Part<'_>, is_named: bool) -> String {
    let caption =
        if is_named { format!("<br><small>{}</small>", html(&Attachment::name_of(part))) } else { String::new() };
    format!("\" alt=\"{}\">{caption}</p>\n", html(&part.file_name().unwrap_or_default()))
}

pub(crate) fn header_block(top: Part<'_>) -> String {
    rows_in_panel("header", &top.shown_fields())
}

pub(crate) fn invitation(rows: &[(&str, String)]) -> String {
    rows_in_panel("invitation", rows)
}

fn rows_in_panel(class: &str, rows: &[(&str, String)]) -> String {
    let mut block = String::new();
    for (name, value) in rows.iter().filter(|row| !row.1.is_empty()) {
        let _ = write!(
            block,
            "<div><b style=\"display:inline-block;min-width:5em\">{name}:</b> <bdi>{}</bdi></div>",
            html(value).replace('\n', "<br>")
        );
    }
    if block.is_empty() { block } else { format!("{}>{block}</div>\n", panel(class, GREY)) }
}

pub(crate) fn notice(text: &str) -> String {
    format!("{} role=\"note\">{}</div>\n", panel("notice", YELLOW), html(text))
}

/// In bytes. Chromium saves no longer `data:` URL.
const LARGEST_SAVED_COPY: usize = 1_400_000;

/// Lists attachments. `write_url` writes the URL that saves one, which with `are_files` is that of a file beside the page.
///
/// On disk a browser ignores `download`, and shows what it can. So such a file, if it is small, is in the page too.
pub(crate) fn write_attachments<'p>(
    attachments: &[Part<'p>],
    are_files: bool,
    sink: &mut Sink<'_>,
    mut write_url: impl FnMut(Part<'p>, &mut Sink<'_>) -> Result<()>,
) -> Result<()> {
    sink.write(&format!("{}><b>Attachments</b>", panel("attachments", GREY)))?;
    for &part in attachments {
        let (attachment, media_type) = (Attachment::new(part), part.detected_media_type());
        let (name, would_show) = (html(&attachment.name), are_files && media::is_shown_in_frame(&media_type));
        let has_copy = would_show && part.size() <= LARGEST_SAVED_COPY;
        let target = if would_show && !has_copy { " target=\"_blank\"" } else { "" };
        sink.write(&format!("\n<div><a{target} download=\"{name}\" href=\""))?;
        if has_copy {
            sink.write_data_url(part, &media_type)?
        } else {
            write_url(part, sink)?
        }
        sink.write(&format!("\"><bdi>{name}</bdi></a> ({})", attachment.type_and_size()))?;
        if has_copy {
            sink.write(" <a target=\"_blank\" href=\"")?;
            write_url(part, sink)?;
            sink.write("\">Open</a>")?;
        }
        sink.write("</div>")?;
    }
    sink.write("</div>\n")
}

/// For an MHTML file, out of which Chromium saves nothing.
pub(crate) fn attachment_names(attachments: &[Part<'_>]) -> String {
    let rows = attachments.iter().map(|&part| Attachment::new(part));
    let rows = String::from_iter(
        rows.map(|one| format!("\n<div><bdi>{}</bdi> ({})</div>", html(&one.name), one.type_and_size())),
    );
    let hint = "They are inside this file. To save them, convert it to HTML, or open it in a mail program.";
    format!("{}><b>Attachments</b>{rows}\n<div>{hint}</div></div>\n", panel("attachments", GREY))
}

/// The elements for `<head>` that keep where and when the page was saved.
pub(crate) fn provenance(page: &Page<'_>) -> String {
    let date = page.message().top().header("Date").filter(|date| !date.is_empty());
    let facts = [("source", page.source_url()), ("date", date)];
    let present = facts.iter().filter_map(|(name, value)| Some((name, value.as_deref()?)));
    present.map(|(name, value)| format!("<meta name=\"mhtml-{name}\" content=\"{}\">", html(value))).collect()
}

pub(crate) fn title(page: &Page<'_>) -> String {
    page.title().map(|title| format!("<title>{}</title>", html(&title))).unwrap_or_default()
}

/// The charset and the Content-Security-Policy, which go first in `<head>`.
pub(crate) fn charset_and_policy(policy: &str) -> String {
    format!("<meta charset=\"utf-8\"><meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">")
}
