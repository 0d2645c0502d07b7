//! A frameset as a grid of sections, whose links work with no script, and which paper shows whole.

use std::collections::VecDeque;

use foldhash::HashSet;

use crate::page::resolve::{Page, ResolvedDocument};
use crate::page::scan::LinkKind;
use crate::page::scan::tokens::Token;

/// A frame shows the page that the address names, or else its first. A closed page is only clipped, so that its text can
/// still be found.
pub(crate) const STYLE: &str = "<style>@media screen{\
[data-mhtml=frame]:has(:target)>section:not(:has(:target)),[data-mhtml=frame]:not(:has(:target))>section+section\
{height:0;overflow:hidden}}@media screen and (min-width:601px){\
[data-mhtml=frames]{display:grid;height:100%;gap:1px;background:#8888}\
:not([data-mhtml=frames])>[data-mhtml=frames]{height:calc(100vh - 16px)}\
[data-mhtml=frame]{overflow:auto;padding:8px;background:Canvas}}</style>";

/// Of `<frame>` and `<frameset>` elements, in all the framesets of one.
const MOST_ELEMENTS: usize = 64;

pub(crate) enum Piece<'p> {
    Markup(String),
    /// The pages of a frame, each with a section to itself. The first is the one that it opens with.
    Frame(Vec<&'p ResolvedDocument<'p>>),
}

pub(crate) struct Frameset<'p> {
    pub(crate) pieces: Vec<Piece<'p>>,
    /// The name of each frame, with its place among the pieces.
    names: Vec<(String, usize)>,
    /// The keys of the pages that have their place.
    placed: HashSet<usize>,
}

impl<'p> Frameset<'p> {
    pub(crate) fn new(page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) -> Self {
        let mut frameset =
            Self { pieces: Vec::new(), names: Vec::new(), placed: HashSet::from_iter([resolved.part.key()]) };
        frameset.add_frames(page, resolved);
        frameset.add_linked_pages(page);
        frameset
    }

    fn add_frames(&mut self, page: &'p Page<'p>, resolved: &'p ResolvedDocument<'p>) {
        let (mut tokens, mut depth) = (resolved.document.tokens(), 0);
        while let Some((token, span)) = tokens.next().filter(|_| self.pieces.len() < 2 * MOST_ELEMENTS) {
            match token {
                Token::Start(tag) if tag.name == "frameset" => {
                    let [rows, columns] =
                        ["rows", "cols"].map(|name| tracks(&tokens.attribute(name).unwrap_or_default()));
                    self.pieces.push(Piece::Markup(format!(
                        "<div data-mhtml=frames style=\"grid-template:{rows}/{columns}\">"
                    )));
                    depth += 1;
                }
                Token::End(name) if name == "frameset" && depth > 0 => {
                    self.pieces.push(Piece::Markup("</div>".into()));
                    depth -= 1;
                }
                Token::Start(tag) if tag.name == "frame" => {
                    let framed = resolved.links_in(&span).find_map(|link| page.html_document(link.target()?));
                    match framed.filter(|framed| self.placed.insert(framed.part.key())) {
                        Some(inner) if inner.document.facts.is_frameset() => self.add_frames(page, inner),
                        framed => {
                            self.names.push((tokens.attribute("name").unwrap_or_default().into(), self.pieces.len()));
                            self.pieces.push(Piece::Frame(Vec::from_iter(framed)));
                        }
                    }
                }
                _ => {}
            }
        }
        self.pieces.push(Piece::Markup("</div>".repeat(depth)));
    }

    /// Each goes into the frame that the first link to it names, or else into that link's own.
    fn add_linked_pages(&mut self, page: &'p Page<'p>) {
        let mut pending = VecDeque::new();
        for (place, piece) in self.pieces.iter().enumerate() {
            if let Piece::Frame(pages) = piece {
                pending.extend(pages.iter().map(|first| (place, *first)));
            }
        }
        while let Some((own, resolved)) = pending.pop_front() {
            let (mut tokens, mut usual) = (resolved.document.tokens(), String::new());
            while let Some((token, span)) = tokens.next() {
                let Token::Start(tag) = token else { continue };
                let target = || tokens.attribute("target").map(String::from);
                if tag.name == "base" {
                    usual = target().unwrap_or_default();
                }
                let links = resolved.links_in(&span).filter(|link| link.kind() == LinkKind::Hyperlink);
                for linked in links.filter_map(|link| page.html_document(link.target()?)) {
                    let name = target().unwrap_or_else(|| usual.clone());
                    let place = self
                        .names
                        .iter()
                        .find(|frame| frame.0 == name && !name.is_empty())
                        .map_or(own, |frame| frame.1);
                    if let Piece::Frame(pages) = &mut self.pieces[place]
                        && self.placed.insert(linked.part.key())
                    {
                        pages.push(linked);
                        pending.push_back((place, linked));
                    }
                }
            }
        }
    }
}

/// `rows` or `cols` as the tracks of a grid.
fn tracks(sizes: &str) -> String {
    let track = |size: &str| {
        let digits = size.trim().split(|sign: char| !sign.is_ascii_digit()).next().unwrap_or_default();
        match (digits.parse::<u16>(), size.trim().chars().last()) {
            (Ok(number), Some('%')) => format!("minmax(0,{number}%)"),
            (Ok(number), Some('0'..='9' | 'x')) => format!("{number}px"),
            (number, _) => format!("minmax(0,{}fr)", number.unwrap_or(1)),
        }
    };
    Vec::from_iter(sizes.split(',').take(MOST_ELEMENTS).map(track)).join(" ")
}
