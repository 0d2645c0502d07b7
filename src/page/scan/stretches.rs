//! The stretches of a page that have nothing but text, everyday tags and pictures. They are most of most pages, and a
//! writer can copy them without reading their tokens again.

use std::ops::Range;

use super::elements::is_everyday;
use super::tokens::{Tag, Token, Tokenizer};
use super::{Site, UrlSyntax};

/// A shorter stretch is read again as fast as it is noted. A fuzzer would seldom make one so long.
const SHORTEST: usize = if cfg!(fuzzing) { 1 } else { 64 };

/// Stretches begin and end between tokens, outside SVG, MathML and raw text. Each link in them is the whole `src="…"` of an `<img>`.
pub(super) struct PlainStretches {
    pub(super) found: Vec<Range<usize>>,
    start: usize,
}

impl PlainStretches {
    pub(super) fn starting_at(start: usize) -> Self {
        Self { found: Vec::new(), start }
    }

    /// Ends the stretch in hand before `span`, and begins the next after it.
    pub(super) fn interrupt(&mut self, span: Range<usize>) {
        let stretch = std::mem::replace(&mut self.start, span.end)..span.start;
        if stretch.len() >= SHORTEST {
            self.found.push(stretch);
        }
    }
}

/// Of the token that `tokens` has just given, which has `sites` and stands at `span` of `text`.
#[inline]
pub(super) fn is_plain(
    text: &str,
    token: &Token<'_>,
    span: &Range<usize>,
    tokens: &Tokenizer<'_>,
    sites: &[Site],
) -> bool {
    let is_lone_picture = |tag: &Tag<'_>| {
        let [site] = sites else { return false };
        let depends_on_url = |name: &str| matches!(name, "integrity" | "crossorigin" | "srcset");
        tag.name == "img"
            && site.syntax == UrlSyntax::Attribute
            && text.as_bytes()[..site.range.start].ends_with(b" src=\"")
            && !tokens.attributes().iter().any(|attribute| depends_on_url(&attribute.name))
    };
    match token {
        Token::Start(tag) => {
            is_everyday(&tag.name) && !tag.is_self_closed && (sites.is_empty() || is_lone_picture(tag))
        }
        Token::End(name) => is_everyday(name),
        Token::Text => text.as_bytes()[span.start] != b'<',
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::page::scan::{Syntax, html};

    /// Whether `markup` stays within one stretch with the words around it.
    fn is_within_a_stretch(markup: &str, syntax: Syntax) -> bool {
        let page = format!("{0}{markup}{0}", "word ".repeat(20));
        let stretches = html::scan(&page, syntax, html::Bounds { nesting: 9, most_sites: usize::MAX })
            .ok()
            .unwrap()
            .facts
            .plain_stretches;
        stretches.first() == Some(&(0..page.len()))
    }

    #[test]
    fn everyday_tags_and_simple_pictures_do_not_end_a_stretch() {
        for markup in ["<P class=a title='<meta>'>b</p>", r#"<td><img alt=a src="b&amp;c"></TD >"#, "<a name=b>"] {
            assert!(is_within_a_stretch(markup, Syntax::Html), "{markup}");
        }
    }

    #[test]
    fn whatever_a_writer_may_have_to_change_ends_a_stretch() {
        let pictures = ["src=a", "src='a'", r#"src="a" srcset="""#, r#"src="a" crossorigin"#, r#"longdesc="a""#];
        let others = ["<a href=b>", "<p style='a:url(b)'>", "<meta>", "</body>", "< ", "<!---->", "<xmp></xmp>"];
        for markup in pictures.map(|picture| format!("<img {picture}>")).into_iter().chain(others.map(String::from)) {
            assert!(!is_within_a_stretch(&markup, Syntax::Html), "{markup}");
        }
        assert!(!is_within_a_stretch("<p/>", Syntax::Xhtml));
    }
}
