//! Our tokenizer beside two others, on seeded random markup.

use std::cell::RefCell;
use std::ops::Range;

use html5ever::tokenizer::{self, BufferQueue, TagKind, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use markup5ever_rcdom::{Handle, RcDom};

use super::Syntax;
use super::tokens::{Token, Tokenizer};

fn our_values(html: &str) -> Vec<Range<usize>> {
    let mut tokens = Tokenizer::new(html, 0..html.len(), Syntax::Html);
    let mut values = Vec::new();
    while let Some((token, _)) = tokens.next() {
        if matches!(token, Token::Start(_)) {
            values.extend(tokens.attributes().iter().map(|attribute| attribute.value.clone()));
        }
    }
    values.retain(|value| !value.is_empty());
    values
}

fn lol_html_values(html: &str) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let settings =
        lol_html::RewriteStrSettings::new().append_element_content_handler(lol_html::element!("*", |element| {
            let spans = element.attributes().iter().filter_map(|attribute| attribute.value_source_location());
            values.extend(spans.map(|span| span.bytes()).filter(|span| !span.is_empty()));
            Ok(())
        }));
    lol_html::rewrite_str(html, settings).unwrap();
    values
}

#[test]
fn attribute_values_stand_where_lol_html_finds_them() {
    const PIECES: [&str; 28] = [
        "<img src=a>",
        "<A HREF = 'b c' x",
        "<p q=\"é>\"",
        ">",
        "/>",
        " y=z",
        "<",
        "</",
        "<!--",
        "-->",
        "--!>",
        "-",
        "<script>",
        "</script>",
        "</SCRIPT ",
        "<style>",
        "</style>",
        "<textarea>",
        "</textarea>",
        "<?x",
        "<!x",
        "\"",
        "'",
        "=",
        " ",
        "é",
        "<title>",
        "</title>",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..5000 {
        let html: String = (0..random.usize(..12)).map(|_| PIECES[random.usize(..28)]).collect();
        assert_eq!(our_values(&html), lol_html_values(&html), "{html}");
    }
}

#[test]
fn svg_has_no_raw_text() {
    assert_eq!(our_values("<svg><style><a b=c></style></svg><style><a b=d></style>"), vec![17..18]);
}

/// Notes the start tags on their way to the tree builder, which steers the tokenizer.
struct Listener {
    builder: TreeBuilder<Handle, RcDom>,
    names: RefCell<Vec<String>>,
}

impl TokenSink for Listener {
    type Handle = Handle;

    fn process_token(&self, token: tokenizer::Token, line: u64) -> TokenSinkResult<Handle> {
        if let tokenizer::TagToken(tag) = &token
            && tag.kind == TagKind::StartTag
        {
            self.names.borrow_mut().push(tag.name.to_string());
        }
        self.builder.process_token(token, line)
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

fn html5ever_tags(html: &str) -> Vec<String> {
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let listener = Listener { builder: TreeBuilder::new(RcDom::default(), options), names: RefCell::default() };
    let (tokenizer, input) = (tokenizer::Tokenizer::new(listener, Default::default()), BufferQueue::default());
    input.push_back(html.into());
    while !matches!(tokenizer.feed(&input), html5ever::TokenizerResult::Done) {}
    tokenizer.sink.names.take()
}

fn our_tags(html: &str) -> Vec<String> {
    let names = Tokenizer::new(html, 0..html.len(), Syntax::Html).filter_map(|(token, _)| match token {
        Token::Start(tag) => Some(tag.name.into_owned()),
        _ => None,
    });
    names.collect()
}

#[test]
fn the_tags_are_those_that_html5ever_sees() {
    // html5ever departs from the standard in letting the end tag of an inline HTML element close SVG or MathML text, so no
    // piece makes an HTML element whose end tag is a piece too.
    let pieces = "<svg> <svg> </svg> <math> <math> </math> <math><mi> </mi> <mtext> <mo> <mglyph> <annotation-xml> <svg/> \
        <annotation-xml/encoding=Text/HTML> <svg><foreignObject> </foreignObject> <desc> <svg><g> </g> <title> </title> <style> </style> \
        <style/> <textarea> </textarea> <xmp> </xmp> <script> </script> <iframe> </iframe> <![CDATA[ ]]> <!-- --> <font> \
        <font/size=1> <p> </p> </br> <div> </div> <table><tr><td> </td> </table> <meta> x";
    let pieces: Vec<&str> = pieces.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(13);
    let mut differing = Vec::new();
    for _ in 0..20_000 {
        let html: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        // The ends show whether each takes raw text and CDATA for what they are.
        let html = format!("<!DOCTYPE html><body>{html}<![CDATA[><u>]]><style><i></style>");
        // It also lets `</br>` close an annotation that holds HTML.
        let is_disputed = html.contains("</br>") && html.contains("encoding");
        if !is_disputed && our_tags(&html) != html5ever_tags(&html) {
            differing.push(html);
        }
    }
    differing.sort_by_key(String::len);
    assert!(differing.is_empty(), "{} differ: {:#?}", differing.len(), &differing[..differing.len().min(12)]);
}
