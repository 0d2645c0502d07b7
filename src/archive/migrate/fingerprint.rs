//! The fingerprint as release 0.2 computed it, by which a new copy of a mail finds one that 0.2 has stored.

use crate::archive::fingerprint::Fingerprint;
use crate::archive::identity::{across_containers, shape_of_tables, without_layout};
use crate::message::mime::{Headers, PartSet};
use crate::page::resolve::{Page, Route};
use crate::page::scan::Document;
use crate::page::scan::elements::is_block;
use crate::page::scan::tokens::Token;
use crate::reading::layout::{Block, Layout, Panels, office};
use crate::reading::plain;

/// `None` for a mail with a table and no id, since 0.2 took such mails for equal when they were not.
pub(in crate::archive) fn earlier_fingerprint(page: &Page<'_>, headers: &Headers) -> Option<Fingerprint> {
    let (layout, mut texts, mut seen) = (Layout::new(page, Panels::default()), Vec::new(), PartSet::default());
    for block in &layout.blocks {
        match block {
            Block::Header(top) => {
                texts.extend(["Subject", "From", "To", "Cc"].iter().filter_map(|name| top.header(name)))
            }
            Block::Invitation(rows) => texts.extend(rows.iter().map(|(_, text)| text.clone())),
            Block::Text(part) => texts.push(plain::read(*part)),
            Block::Html(first) if !seen.contains(first.part) => {
                let mut pages = Vec::from_iter(office::sheets(page, first).into_iter().map(|(_, sheet)| sheet));
                pages.extend(pages.is_empty().then_some(*first));
                let steps = page.reach(pages.iter().map(|resolved| resolved.part), Route::Pages);
                pages.extend(steps.iter().filter_map(|step| page.html_document(step.target)));
                texts.extend(
                    pages
                        .iter()
                        .filter(|resolved| seen.insert(resolved.part))
                        .map(|resolved| letters(&resolved.document)),
                );
            }
            _ => {}
        }
    }
    let is_telling = headers.message_id.is_some() || headers.date.is_none() || shape_of_tables(page).is_empty();
    is_telling
        .then(|| across_containers(page, headers, &layout.attachments, || without_layout(&texts.join("\n"), false)))
}

/// All text between the tags, with a dash for each item and a line end wherever one could begin a quotation.
fn letters(document: &Document<'_>) -> String {
    let (mut text, mut is_in_pre, mut is_in_style) = (String::new(), false, false);
    let starts_line = |name: &str| {
        let others = [
            "address",
            "aside",
            "details",
            "dialog",
            "dir",
            "dl",
            "fieldset",
            "figcaption",
            "form",
            "hgroup",
            "listing",
            "main",
            "menu",
            "nav",
            "search",
            "summary",
        ];
        matches!(name, "table" | "tr") || (is_block(name) && !others.contains(&name))
    };
    for (token, span) in document.tokens() {
        match token {
            Token::Text if is_in_style => {}
            Token::Text if is_in_pre => text.push_str(&htmlize::unescape(&document.text()[span])),
            Token::Text => text.extend(
                htmlize::unescape(&document.text()[span]).split(plain::is_blank).filter(|word| *word != "\u{200c}"),
            ),
            Token::Start(tag) => {
                text.push_str(if tag.name == "li" {
                    "\n-"
                } else if tag.name == "br" || starts_line(&tag.name) {
                    "\n"
                } else {
                    ""
                });
                (is_in_pre, is_in_style) =
                    (is_in_pre || tag.name == "pre", tag.is_foreign && matches!(&*tag.name, "style" | "script"));
            }
            Token::End(name) => {
                text.push_str(if starts_line(&name) { "\n" } else { "" });
                (is_in_pre, is_in_style) = (is_in_pre && name != "pre", false);
            }
            _ => {}
        }
    }
    text
}
