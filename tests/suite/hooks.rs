//! What a mail client can choose of a view.

use mhtml::{Error, Message, Renderer, View};

use crate::support::*;

fn render(renderer: Renderer<'_>, input: &str) -> mhtml::Result<View> {
    renderer.render(&Message::parse(input.as_bytes())?.resolve()?)
}

#[test]
fn the_hyperlink_hook_sees_html_and_plain_text() {
    let page = part(
        "text/html",
        "",
        "<a href='http://a/?x&amp;y'>One <b>two</b></a><a href=mailto:b@x>Mail</a><a href=#top>Top</a>",
    );
    let input = multipart("mixed", &[page, part("text/plain", "", "See http://c/ or d@x.org")]);
    let renderer = Renderer::new()
        .hyperlink(|link| link.url.starts_with("http").then(|| format!("/out?{}&{}", link.url, link.text)));
    let html = render(renderer, &input).unwrap().html;
    assert_in_order(
        &html,
        &[
            "href=\"/out?http://a/?x&amp;y&amp;One%20two\"",
            "#top",
            "href=\"/out?http://c/&amp;http://c/\"",
            "or d@x.org",
        ],
    );
    assert_lacks(&html, &["mailto:", "download", "'self'"]);
}

#[test]
fn a_link_that_shows_another_host_is_flagged() {
    let deceptive = [
        "https://bank.example/",
        "Go to WWW.bank.example!",
        "ba<b>nk&shy;.</b>com",
        "https://evil.org@bank.de",
        "notevil.org",
    ];
    let honest = [
        "https://www.evil.org/a",
        "a.b.evil.org",
        "report.pdf",
        "Node.js",
        "a@bank.com",
        "News of bank.com",
        "1.5",
        "<img>",
    ];
    let links: String = deceptive
        .iter()
        .chain(&honest)
        .map(|text| format!("<a href=https://bank.example@evil.org/>{text}</a>"))
        .collect();
    let view = render(Renderer::new(), &part("text/html", "", &links)).unwrap();
    let texts: Vec<&str> = view.deceptive_links.iter().map(|link| &*link.text).collect();
    assert_eq!(texts, deceptive.map(|text| text.replace("<b>", "").replace("</b>", "").replace("&shy;", "")));
    assert_eq!(view.html.matches("data-mhtml-leads-to=\"evil.org\"").count(), deceptive.len());
}

#[test]
fn the_error_of_a_callback_ends_the_view() {
    let input = related(&[html("<img src=a.png><img src=b.png><a href=c>c</a>"), png_at("a.png")]);
    let renderers = [
        Renderer::new().try_part_url(|_| Err(std::fmt::Error)),
        Renderer::new().try_remote_url(|_| Err(std::fmt::Error)),
        Renderer::new().try_hyperlink(|_| Err(std::fmt::Error)),
    ];
    for renderer in renderers {
        assert!(
            matches!(render(renderer, &input), Err(Error::Callback { cause, .. }) if cause.is::<std::fmt::Error>())
        );
    }
}

#[test]
fn a_view_can_be_streamed() {
    let (input, mut out) = (sample("newsletter.eml"), Vec::new());
    let message = Message::parse(&input).unwrap();
    let page = message.resolve().unwrap();
    let (streamed, whole) =
        (Renderer::new().render_to(&page, &mut out).unwrap(), Renderer::new().render(&page).unwrap());
    assert_eq!((out, streamed.blocked, &*streamed.html), (whole.html.into_bytes(), whole.blocked, ""));
}

#[test]
fn plain_text_is_preferred_unless_it_is_empty() {
    let shown = |text: &str| {
        let versions = [part("text/plain", "", text), related(&[html("Rich<img src=a.png>"), png_at("a.png")])];
        render(Renderer::new().prefer_text(true), &(MAIL.to_owned() + &multipart("alternative", &versions)))
            .unwrap()
            .html
    };
    assert_in_order(&shown("Plain"), &["Plain", PNG]);
    assert!(!shown("Plain").contains("Rich") && shown(" ").contains("Rich"));
}
