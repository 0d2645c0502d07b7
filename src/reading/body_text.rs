//! The body of a message as plain text.

use std::borrow::Cow;
use std::cell::Cell;

use foldhash::HashSet;

use crate::base::codec::find_ignore_case;
use crate::message::conversation::is_reply;
use crate::page::resolve::{Page, ResolvedDocument};
use crate::reading::layout::{self, Block, Layout, Panels};
use crate::reading::outline::{Borrower, Detail, of_pages};
use crate::reading::quotes::Shortened;
use crate::reading::{plain, quotes};

/// In bytes. A longer plain version is the sender's own, whatever it says.
const LONGEST_STUB: usize = 600;

impl Page<'_> {
    /// The sender's plain-text version of the body, or else the text of the HTML as a browser shows it. It is not escaped.
    pub fn text(&self) -> String {
        BodyText::new(self, None).text
    }

    /// [`text`](Self::text) without the earlier mail that it quotes. A forward with no word of its own is kept whole.
    pub fn new_text(&self) -> String {
        Texts::new(self).new
    }

    /// [`new_text`](Self::new_text) without signatures and PGP's armour, which is what a ticket shows.
    pub fn own_text(&self) -> String {
        Texts::new(self).own
    }

    /// Up to 200 characters of [`new_text`](Self::new_text) on one line, for a list of messages.
    pub fn preview(&self) -> String {
        preview(&self.new_text())
    }
}

struct BodyText {
    text: String,
    is_from_html: bool,
}

impl BodyText {
    fn new<'p>(page: &'p Page<'p>, borrower: Option<Borrower<'_, 'p>>) -> Self {
        let is_html = |blocks: &[Block<'_>]| blocks.iter().all(|block| block.page().is_some());
        let blocks = layout::text_version(page);
        let own = Self { text: join(page, &blocks, borrower), is_from_html: is_html(&blocks) };
        let is_empty = own.text.trim().is_empty();
        if !is_empty && (own.is_from_html || own.text.len() > LONGEST_STUB || page.documents().is_empty()) {
            return own;
        }
        let shown = Layout::new(page, Panels::default()).blocks;
        let text = join(page, &shown, borrower);
        if is_empty || is_stub(&own.text, &text) {
            Self { text, is_from_html: shown.iter().any(|block| block.page().is_some()) }
        } else {
            own
        }
    }
}

/// [`Page::text`], [`Page::new_text`] and [`Page::own_text`].
pub(crate) struct Texts {
    pub(crate) whole: String,
    pub(crate) new: String,
    pub(crate) own: String,
}

impl Texts {
    /// HTML may mark history or a signature that its plain version does not.
    pub(crate) fn new<'p>(page: &'p Page<'p>) -> Self {
        if !page.message().is_mail() && page.source_url().is_some() {
            let whole = page.text();
            return Self { new: whole.clone(), own: whole.clone(), whole };
        }
        let (root, of_root) = (page.root().and_then(|root| page.html_document(root)), Cell::new(None));
        let shorten_root: Borrower<'_, 'p> = &|resolved, styles, budget| {
            if root.is_some_and(|root| std::ptr::eq(root, resolved)) {
                of_root.set(Some(quotes::shorten_styled(page, resolved, styles, budget)?));
            }
            Ok(())
        };
        let BodyText { text: whole, is_from_html } = BodyText::new(page, Some(shorten_root));
        let plain =
            if is_from_html { Shortened::default() } else { quotes::shorten_text(&whole, is_reply(page.message())) };
        let may_add = |html: &&ResolvedDocument<'_>| {
            plain.new.is_none()
                || (plain.own.is_none() && find_ignore_case(html.document.text(), "signature").is_some())
        };
        let html = root.filter(may_add).map(|root| of_root.take().unwrap_or_else(|| quotes::shorten_html(page, root)));
        let html = html.unwrap_or_default();
        let own = if plain.new.is_some() || html.new.is_none() { plain.own.or(html.own) } else { html.own };
        let new = plain.new.or(html.new).unwrap_or_else(|| whole.clone());
        let own = match without_armour(&new) {
            Cow::Owned(signed) => quotes::shorten_text(&signed, true).own.unwrap_or(signed),
            Cow::Borrowed(new) => own.unwrap_or_else(|| new.into()),
        };
        Self { own: own.trim_matches(plain::is_blank).into(), new, whole }
    }
}

/// The words of a text that is signed in the clear ([RFC 9580, 7](https://www.rfc-editor.org/rfc/rfc9580#section-7)).
fn without_armour(text: &str) -> Cow<'_, str> {
    const START: &str = "-----BEGIN PGP SIGNED MESSAGE-----";
    if !text.contains(START) {
        return text.into();
    }
    let (mut words, mut is_in_header, mut is_in_signature) = (String::new(), false, false);
    for line in text.split_inclusive('\n') {
        match line.trim_end() {
            START => is_in_header = true,
            "-----BEGIN PGP SIGNATURE-----" => is_in_signature = true,
            "-----END PGP SIGNATURE-----" => is_in_signature = false,
            field
                if is_in_header
                    && ["Hash: ", "Charset: ", "NotDashEscaped: "].iter().any(|name| field.starts_with(name)) => {}
            _ if is_in_signature => {}
            _ => {
                is_in_header = false;
                words.push_str(
                    line.strip_prefix("- ")
                        .filter(|rest| rest.starts_with('-') || rest.starts_with("From "))
                        .unwrap_or(line),
                );
            }
        }
    }
    words.into()
}

/// Whether a short plain version only points to the HTML, whose text is `shown`.
fn is_stub(plain: &str, shown: &str) -> bool {
    let (plain, shown) = (plain.to_lowercase(), shown.to_lowercase());
    let words = |text: &'_ str| -> HashSet<String> {
        let runs = text.split_whitespace().filter(|run| !run.contains("://"));
        runs.flat_map(|run| run.split(|letter: char| !letter.is_alphanumeric()))
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect()
    };
    let (own, others) = (words(&plain), words(&shown));
    let names_html = ["html", "browser", "mime"].iter().any(|word| own.contains(*word)) && own.len() > 3;
    let missing = others.difference(&own).count();
    missing * 2 > others.len() && (names_html || missing > 3 * own.len() + 20)
}

fn join<'p>(page: &'p Page<'p>, blocks: &[Block<'p>], borrower: Option<Borrower<'_, 'p>>) -> String {
    let blocks = Vec::from_iter(layout::own_blocks(blocks).map(|(_, block)| block));
    let texts = blocks.chunk_by(|one, other| one.page().is_some() && other.page().is_some()).filter_map(|alike| {
        match alike[0] {
            Block::Html(_) => {
                let firsts = Vec::from_iter(alike.iter().filter_map(|block| block.page()));
                Some(of_pages(page, &firsts, borrower).to_text(Detail::Body))
            }
            Block::Notice(text) => Some(text.clone()),
            Block::Invitation(rows) => Some(rows.iter().map(|(label, text)| format!("{label}: {text}\n")).collect()),
            Block::Text(part) => Some(plain::read(*part)),
            _ => None,
        }
    });
    texts.collect::<Vec<_>>().join("\n")
}

pub(crate) fn preview(text: &str) -> String {
    let is_rule = |word: &str| {
        word == "|" || (word.chars().count() > 2 && word.chars().all(|sign| "-_=*~#+.·—–─═<>/\\|:".contains(sign)))
    };
    let is_invisible = |letter: char| matches!(letter, '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{2800}');
    let text = without_armour(text);
    let lines = text.lines().map(|line| plain::unquote(line).1);
    let has_words = |line: &str| {
        let is_word = |word: &str| word.contains(char::is_alphanumeric) && !word.contains("://");
        !(line.trim().starts_with("[image:") && line.trim().ends_with(']')) && line.split(plain::is_blank).any(is_word)
    };
    let first = lines.clone().position(has_words).unwrap_or(0);
    let words = lines.skip(first).flat_map(|line| line.split(plain::is_blank));
    let words = words.filter(|word| {
        !word.starts_with("<http") && !word.starts_with("[cid:") && !is_rule(word) && !word.chars().all(is_invisible)
    });
    let preview: String =
        words.flat_map(|word| word.chars().chain([' '])).filter(|letter| *letter != '\u{ad}').take(200).collect();
    preview.trim_end().to_owned()
}
