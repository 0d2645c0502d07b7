//! What a browser's parser finds in a conversion, on seeded random markup.

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, NodeData, RcDom};
use mhtml::Converter;

use crate::support::*;

pub const PIECES: &str = r#"<svg> <svg> </svg> <math> </math> <mi> </mi> <mtext> <mglyph> <annotation-xml> <foreignObject>
    <annotation-xml/encoding=text/html> </foreignObject> <desc> <title> </title> <style> <style> </style> <style/> <textarea>
    </textarea> <xmp> </xmp> <script> </script> <iframe> </iframe> <noembed> </noembed> <noscript> </noscript> <![CDATA[ ]]> <!-- -->
    <font/size=1> <p> </p> <b> </b> <div> </div> <table> <td> </table> <select> </select> <template> <col> </template> <frameset>
    <form> </form> <button> <li> <a> <meta/charset=x> <p/title=" "> < <use/href=sprite#a> <iframe/srcdoc=' '>"#;

/// Each element that a browser finds in `html` and its `srcdoc`s, as its name and attributes in lower case.
pub fn elements(html: &str) -> Vec<String> {
    let document = html5ever::parse_document(RcDom::default(), Default::default()).one(html).document;
    let (mut found, mut pending): (_, Vec<Handle>) = (Vec::new(), vec![document.clone()]);
    while let Some(node) = pending.pop() {
        pending.extend(node.children.borrow().iter().cloned());
        let NodeData::Element { name, attrs, template_contents, .. } = &node.data else { continue };
        pending.extend(template_contents.borrow().clone());
        let mut element = name.local.to_string();
        for attribute in attrs.borrow().iter() {
            if &*attribute.name.local == "srcdoc" {
                found.extend(elements(&attribute.value).into_iter().filter(|_| &*name.local == "iframe"));
            } else {
                element += &format!(" {}={}", attribute.name.local, attribute.value.replace(['=', ' '], "_"));
            }
        }
        found.push(element.to_lowercase());
    }
    found
}

/// Messages whose page, sprite and further part are random markup with `baits` in it.
pub fn baited_messages(baits: &[&str], count: usize) -> impl Iterator<Item = String> {
    let pieces: Vec<&str> = PIECES.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(14);
    (0..count).map(move |round| {
        let [page, sprite, further] = [14, 6, 4].map(|most| -> String {
            let piece = |_| {
                if random.usize(..5) == 0 {
                    baits[random.usize(..baits.len())]
                } else {
                    pieces[random.usize(..pieces.len())]
                }
            };
            (0..most).map(piece).collect()
        });
        let page = at("index", if round % 4 == 0 { "application/xhtml+xml" } else { "text/html" }, &page);
        multipart("mixed", &[related(&[page, at("sprite", "image/svg+xml", &sprite)]), part("text/html", "", &further)])
    })
}

fn is_live(element: &str) -> bool {
    let has = |name: &str, piece: &str| element.split(' ').next() == Some(name) && element.contains(piece);
    has("meta", " http-equiv=refresh")
        || has("base", " href")
        || has("link", " rel=preconnect")
        || has("link", "_preconnect")
}

#[test]
fn no_refresh_base_or_hint_survives() {
    let baits = [
        "<meta http-equiv=refresh content=0>",
        "<base href=//a.example/>",
        "<link rel=preconnect>",
        "<link rel=stylesheet&#32;preconnect>",
    ];
    assert!(baits.iter().all(|bait| elements(bait).iter().any(|element| is_live(element))));
    let fixture = String::from_utf8(fault("refresh-in-mathml")).unwrap();
    // What stands beside so long a text is copied without a second look, if it is plain.
    let long = format!("<p>{}", "word ".repeat(20));
    let among_words: Vec<&str> = baits.into_iter().chain([&*long; 6]).collect();
    for input in baited_messages(&baits, 5000).chain(baited_messages(&among_words, 3000)).chain([fixture]) {
        let page = convert_with(&Converter::new(), &input);
        assert_eq!(elements(&page).into_iter().find(|element| is_live(element)), None, "{input}\n\n{page}");
    }
}

#[test]
fn a_frame_that_we_do_not_read_cannot_hold_a_hint() {
    let svg =
        "<svg xmlns='http://www.w3.org/2000/svg'><link xmlns='http://www.w3.org/1999/xhtml' rel='preconnect'/></svg>";
    let frames = "<iframe src='data:text/html,%3Clink rel=preconnect>'></iframe><embed src=a><iframe src='data:text/html,hi'></iframe>";
    let page = convert(related(&[html(frames), at("a", "image/svg+xml", svg)]));
    assert_has(&page, &["<iframe></iframe><embed src=\"data:,\"><iframe src=\"data:text/html,hi\">"]);
}

#[test]
fn text_that_is_guarded_keeps_its_meaning() {
    let page = convert(html(
        "<svg><style><![CDATA[a<b&c]]></style></svg><style><!-- a{content:'<b>'} --></style><textarea><i></textarea>",
    ));
    assert_has(
        &page,
        &["<style>a&lt;b&amp;c</style>", r"<style>  a{content:'\3c b>'} --></style>", "<textarea>&lt;i></textarea>"],
    );
}

#[test]
fn a_label_cannot_turn_a_link_into_a_script() {
    let input = part("text/html", "Content-Location: javascript://a/%0Aalert(1)//", "<a href=b>c</a>");
    assert_has(&convert(input), &["<a href=\"b\">"]);
}

#[test]
fn a_page_has_the_same_elements_whether_its_text_is_long_enough_to_be_copied_or_not() {
    let pieces: Vec<&str> = PIECES.split_whitespace().collect();
    let plain =
        ["~", "~", "<p>~", "</p>", r#"<img alt='"' src="a">"#, r#"<img src="b&amp;#c" src="a">"#, "<img src=a>"];
    let mut random = fastrand::Rng::with_seed(21);
    for _ in 0..2000 {
        let piece = |_| if random.usize(..4) == 0 { random.choice(&pieces) } else { random.choice(&plain) };
        let markup: String = (0..12).filter_map(piece).copied().collect();
        let long = "~".repeat(80);
        let [copied, read] = [markup.replace('~', &long), markup.clone()].map(|page| {
            let page = convert(related(&[at("index", "text/html", &page), at("a", "image/gif", "GIF89a")]));
            elements(&page.replace(&long, "~"))
        });
        assert_eq!(copied, read, "{markup}");
    }
}
