//! The body of a message as plain text.

use crate::mime::PartKind;
use crate::mime::structure::Version;
use crate::resolve::Page;
use crate::text::{self, from_html};

impl Page<'_> {
    /// The sender's plain-text version of the body, or else the text of the HTML. It is not escaped.
    pub fn text(&self) -> String {
        plain_version(self)
    }

    /// Up to 200 characters of [`text`](Self::text) on one line, without quotations, for a list of messages.
    pub fn preview(&self) -> String {
        preview(&self.text())
    }
}

fn plain_version(page: &Page<'_>) -> String {
    let join = |version: Version| {
        let parts = page.message().top().shown_parts(version).into_iter();
        let texts = parts.filter(|part| part.kind() != PartKind::Message && part.is_text()).map(|part| {
            match page.document(part) {
                Some(resolved) => from_html(&resolved.document, resolved.document.whole(), true),
                None => text::read(part),
            }
        });
        texts.collect::<Vec<_>>().join("\n")
    };
    Some(join(Version::Text)).filter(|text| !text.trim().is_empty()).unwrap_or_else(|| join(Version::Html))
}

pub(crate) fn preview(text: &str) -> String {
    let words = text.lines().filter(|line| !line.starts_with('>')).flat_map(str::split_whitespace);
    let words = words.filter(|word| !word.starts_with("<http") && !word.starts_with("[cid:"));
    let preview: String = words.flat_map(|word| word.chars().chain([' '])).take(200).collect();
    preview.trim_end().to_owned()
}
