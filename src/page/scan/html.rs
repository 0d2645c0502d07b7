//! Where links stand in HTML and SVG.

use std::ops::Range;

use super::entities::Unescaped;
use super::facts::Facts;
use super::stretches::{PlainStretches, is_plain};
use super::tokens::{Attribute, Tag, Token, Tokenizer, is_conditional, without_cdata};
use super::{LinkKind, Site, Syntax, UrlSyntax, css, srcset};
use crate::base::uri;

#[derive(Default)]
pub(super) struct Scanned {
    pub(super) sites: Vec<Site>,
    pub(super) facts: Facts,
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    /// How deep `srcdoc` attributes may nest.
    pub(crate) nesting: usize,
    /// The scan stops, and so is of no use, once it has found more links than this.
    pub(crate) most_sites: usize,
}

/// `srcdoc` attributes are nested past the limit.
pub(super) struct TooDeep;

/// What an attribute's value holds.
#[derive(Clone, Copy)]
enum Content {
    Url(LinkKind),
    Candidates,
    Css,
    Html,
}

struct Scanner {
    found: Scanned,
    levels_left: usize,
    /// Each level of `srcdoc` is a copy of the next, so their total is bounded too.
    bytes_left: usize,
    most_sites: usize,
}

pub(super) fn scan(text: &str, syntax: Syntax, Bounds { nesting, most_sites }: Bounds) -> Result<Scanned, TooDeep> {
    let mut scanner = Scanner {
        found: Scanned::default(),
        levels_left: nesting,
        bytes_left: text.len() * 4 + (64 << 20),
        most_sites,
    };
    scanner.markup(text, 0..text.len(), syntax)?;
    Ok(scanner.found)
}

impl Scanner {
    fn markup(&mut self, text: &str, range: Range<usize>, syntax: Syntax) -> Result<(), TooDeep> {
        let mut stretches = PlainStretches::starting_at(range.start);
        let mut tokens = Tokenizer::new(text, range.clone(), syntax);
        let (mut in_style, mut in_title) = (false, false);
        let mut was_stateless = true;
        while self.found.sites.len() <= self.most_sites
            && let Some((token, span)) = tokens.next()
        {
            let first_site = self.found.sites.len();
            if span.end == range.end && hides_words(&token, &text[span.clone()], &tokens) {
                self.found.facts.unclosed = Some(span.start);
            }
            match &token {
                Token::Start(tag) => {
                    self.found.facts.note_start_tag(tag, &span, &tokens);
                    in_style = tag.name == "style" && !tag.is_self_closed;
                    in_title = tag.name == "title" && !tag.is_foreign;
                    self.tag(text, tag, &tokens)?;
                }
                Token::Doctype => self.found.facts.note_doctype(span.clone()),
                Token::End(_) => (in_style, in_title) = (false, false),
                Token::RawText if in_title => _ = self.found.facts.title.get_or_insert(span.clone()),
                Token::RawText if in_style => self.style_element(text, without_cdata(text, span.clone())),
                Token::Text if in_style => self.escaped(text, span.clone(), Content::Css)?,
                // A comment can hold only `<![if …]>`, and that holds no markup, so this recursion is shallow.
                Token::Comment(inner) if is_conditional(&text[inner.clone()]) => {
                    for site in self.apart(|scanner| scanner.markup(text, inner.clone(), Syntax::Html))? {
                        site.is_hidden = true;
                    }
                }
                _ => {}
            }
            if !was_stateless || !is_plain(text, &token, &span, &tokens, &self.found.sites[first_site..]) {
                stretches.interrupt(span);
            }
            was_stateless = tokens.is_stateless();
            if !in_style && !in_title {
                tokens.skip_text_and_end_tags();
            }
        }
        stretches.interrupt(range.end..range.end);
        self.found.facts.plain_stretches = stretches.found;
        Ok(())
    }

    /// Scans markup whose facts are not the document's. Returns the sites found in it.
    fn apart(&mut self, scan: impl FnOnce(&mut Self) -> Result<(), TooDeep>) -> Result<&mut [Site], TooDeep> {
        let first = self.found.sites.len();
        let facts = std::mem::take(&mut self.found.facts);
        scan(self)?;
        self.found.facts = facts;
        Ok(&mut self.found.sites[first..])
    }

    fn style_element(&mut self, text: &str, span: Range<usize>) {
        let first = self.found.sites.len();
        css::scan(&text[span.clone()], &mut self.found.sites, self.most_sites);
        for site in &mut self.found.sites[first..] {
            site.range = span.start + site.range.start..span.start + site.range.end;
        }
    }

    fn tag(&mut self, text: &str, tag: &Tag<'_>, tokens: &Tokenizer<'_>) -> Result<(), TooDeep> {
        if tag.name == "base" {
            return Ok(());
        }
        for (place, attribute) in tokens.attributes().iter().enumerate() {
            let is_lazy = tag.name == "img"
                && LAZY_ATTRIBUTES.contains(&&*attribute.name)
                && is_first_real_address(attribute, tokens);
            let Some(content) = content_of(tag, attribute).or(is_lazy.then_some(Content::Url(LinkKind::Image))) else {
                continue;
            };
            // Browsers ignore all but the first of a name. Looking backwards finds a twin soonest.
            if tokens.attributes()[..place].iter().rev().any(|earlier| earlier.name == attribute.name) {
                continue;
            }
            let content = match content {
                Content::Url(_) if tag.name == "link" => Content::Url(kind_of_link_element(tokens)),
                content => content,
            };
            let first = self.found.sites.len();
            self.escaped(text, attribute.value.clone(), content)?;
            self.found.sites[first..].iter_mut().for_each(|site| site.is_lazy |= is_lazy);
            if matches!(content, Content::Css) {
                for site in &mut self.found.sites[first..] {
                    site.has_utf8_query = true;
                    if !matches!(&*attribute.name, "style" | "cursor") {
                        site.syntax = UrlSyntax::CssMask;
                    }
                }
            }
        }
        Ok(())
    }

    /// Scans text in which character references count, and maps the sites back to it.
    fn escaped(&mut self, text: &str, range: Range<usize>, content: Content) -> Result<(), TooDeep> {
        let value = Unescaped::new(&text[range.clone()]);
        let inner: &str = &value.text;
        let first = self.found.sites.len();
        match content {
            Content::Url(_) if uri::trim(inner).is_empty() => {}
            Content::Url(kind) => self.found.sites.push(Site::new(0..inner.len(), kind, UrlSyntax::Attribute)),
            Content::Candidates => {
                let sites =
                    srcset::candidates(inner).map(|one| Site::new(one.url, LinkKind::Image, UrlSyntax::Candidate));
                self.found.sites.extend(sites.take(self.most_sites.saturating_add(1)));
            }
            Content::Css => css::scan(inner, &mut self.found.sites, self.most_sites),
            Content::Html => {
                self.levels_left = self.levels_left.checked_sub(1).ok_or(TooDeep)?;
                self.bytes_left = self.bytes_left.checked_sub(inner.len()).ok_or(TooDeep)?;
                self.apart(|scanner| scanner.markup(inner, 0..inner.len(), Syntax::Html))?;
                self.levels_left += 1;
                self.found.facts.srcdocs.push(range.clone());
            }
        }
        for site in &mut self.found.sites[first..] {
            let inner_range = site.range.clone();
            site.range = range.start + value.source_offset(inner_range.start)
                ..range.start + value.source_offset(inner_range.end);
            site.html_depth += 1;
            if site.unescaped.is_none()
                && value.has_references()
                && text[site.range.clone()] != inner[inner_range.clone()]
            {
                site.unescaped = Some(inner[inner_range].into());
            }
        }
        Ok(())
    }
}

/// Whether the last token of a page has swallowed text that was meant to be read.
fn hides_words(token: &Token<'_>, text: &str, tokens: &Tokenizer<'_>) -> bool {
    let has_words_after_a_tag = || {
        text.split('>').skip(1).any(|rest| rest.split('<').next().is_some_and(|run| run.contains(char::is_alphabetic)))
    };
    match token {
        Token::Unfinished => {
            text.starts_with("<!--") && (has_words_after_a_tag() || text.split_whitespace().count() > 4)
        }
        Token::RawText => {
            matches!(tokens.open_raw_element(), Some("style" | "title" | "iframe" | "noframes" | "script"))
                && text.contains("</")
                && has_words_after_a_tag()
        }
        _ => false,
    }
}

/// Where scripts that load pictures late keep the address.
const LAZY_ATTRIBUTES: [&str; 5] = ["data-src", "data-lazy-src", "data-original", "data-actualsrc", "data-lazy"];

/// Whether `attribute` is the first of those, on a picture that was saved with its placeholder.
fn is_first_real_address(attribute: &Attribute<'_>, tokens: &Tokenizer<'_>) -> bool {
    let is_first = tokens
        .attributes()
        .iter()
        .take(64)
        .find(|one| LAZY_ATTRIBUTES.contains(&&*one.name))
        .is_some_and(|first| first.span == attribute.span);
    let is_placeholder = |src: &str| {
        let name = src.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
        let words = ["blank", "placeholder", "spacer", "lazy", "loading", "pixel", "transparent", "1x1", "empty"];
        src.is_empty()
            || (uri::is_inline(src) && src.len() < 2000)
            || words.iter().any(|word| name.contains(word) && name.len() < 40)
    };
    let src = || tokens.attribute("src").unwrap_or_default();
    is_first
        && tokens.value(attribute).contains(['.', '/', ':'])
        && tokens.value(attribute) != src()
        && is_placeholder(uri::trim(&src()))
}

fn content_of(tag: &Tag<'_>, attribute: &Attribute<'_>) -> Option<Content> {
    let kind = match (&*attribute.name, &*tag.name) {
        ("style", _) => return Some(Content::Css),
        ("src", "script") => LinkKind::Script,
        ("src", "iframe" | "frame") => LinkKind::Frame,
        ("src", "embed") | ("data", "object") => LinkKind::Object,
        ("src", "video" | "audio" | "source" | "track" | "bgsound") => LinkKind::Media,
        ("src", "img" | "image" | "input") | ("poster", "video") => LinkKind::Image,
        ("src", vml) if vml.starts_with("v:") => LinkKind::Image,
        ("background", "body" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th") => LinkKind::Image,
        ("href" | "xlink:href", "a" | "area") => LinkKind::Hyperlink,
        ("href" | "xlink:href", "image" | "feimage") => LinkKind::Image,
        ("href" | "xlink:href", "use") => LinkKind::Symbol,
        ("href" | "xlink:href", "script") => LinkKind::Script,
        ("href" | "xlink:href" | "src" | "o:href", _)
        | ("action", "form")
        | ("formaction", "button" | "input")
        | ("cite", "blockquote" | "q" | "ins" | "del")
        | ("longdesc", "img" | "iframe" | "frame") => LinkKind::Reference,
        ("srcset", "img" | "source") => return Some(Content::Candidates),
        ("srcdoc", "iframe") => return Some(Content::Html),
        (
            "fill" | "stroke" | "filter" | "mask" | "clip-path" | "marker-start" | "marker-mid" | "marker-end"
            | "cursor",
            _,
        ) if tag.is_foreign => {
            return Some(Content::Css);
        }
        _ => return None,
    };
    Some(Content::Url(kind))
}

fn kind_of_link_element(tokens: &Tokenizer<'_>) -> LinkKind {
    if tokens.has_word("rel", "stylesheet") {
        LinkKind::Stylesheet
    } else if tokens.has_word("rel", "icon") {
        LinkKind::Icon
    } else {
        LinkKind::Reference
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_keeps_its_place_through_every_layer_of_escapes() {
        let html = r#"<iframe srcdoc="<p style=&quot;a:url(&amp;quot;x&amp;amp;\79&amp;quot;)&quot;>"></iframe>"#;
        let site = &scan(html, Syntax::Html, Bounds { nesting: 9, most_sites: usize::MAX }).ok().unwrap().sites[0];
        assert_eq!((site.text(html), &html[site.range.clone()], site.html_depth), ("x&y", r"x&amp;amp;\79", 2));
    }

    #[test]
    fn only_the_first_of_two_attributes_counts() {
        let html = "<img src=a SRC=b><svg><style>a{fill:url(c&amp;d)}</style></svg>";
        let sites = scan(html, Syntax::Html, Bounds { nesting: 9, most_sites: usize::MAX }).ok().unwrap().sites;
        assert_eq!(sites.iter().map(|site| site.text(html)).collect::<Vec<_>>(), ["a", "c&d"]);
    }
}
