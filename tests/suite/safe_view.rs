//! What the view holds. That a browser loads and runs nothing from it is shown in tests/system/test_safe_view.py.

use mhtml::{Message, Renderer, View};

use crate::support::*;

fn view(renderer: &Renderer<'_>, input: impl AsRef<[u8]>) -> View {
    renderer.render(&Message::parse(input.as_ref()).unwrap().resolve().unwrap()).unwrap()
}

fn with_part_urls() -> Renderer<'static> {
    Renderer::new().part_url(|part| format!("/parts/{}?a&b", part.id()))
}

#[test]
fn a_newsletter_as_a_document_and_as_a_fragment() {
    insta::assert_debug_snapshot!(view(&with_part_urls(), sample("newsletter.eml")));
    insta::assert_snapshot!(view(&with_part_urls().fragment("m"), sample("newsletter.eml")).html);
}

#[test]
fn the_look_is_kept() {
    let markup = "<html dir=rtl><body bgcolor=red background=i><table background=i><td bgcolor=blue style='background:url(i)'><font face=A color=b>x</font>";
    let input = related(&[
        html(&format!("<link rel=stylesheet media=print href=s>{markup}")),
        at("s", "text/css", "p{color:red}"),
        png_at("i"),
    ]);
    let page = view(&with_part_urls(), &input).html;
    assert_has(
        &page,
        &[
            "<html dir=\"rtl\">",
            "@media print{p{color:red;}}",
            "<body bgcolor=\"red\" background=\"/parts/3?a&amp;b\">",
        ],
    );
    assert_has(
        &page,
        &["<td bgcolor=\"blue\" style=\"background:url(/parts/3?a&amp;b);\"><font face=\"A\" color=\"b\">"],
    );
    assert_has(
        &view(&with_part_urls().fragment("m"), &input).html,
        &["style=\"background-color:red;background-image:url(/parts/3?a&amp;b);\""],
    );
}

#[test]
fn remote_content_is_listed_and_can_be_proxied() {
    let input = html(
        "<link rel=stylesheet href=//a.example/s><img src=//a.example/i srcset='//a.example/j 2x'><p style='background:url(//a.example/i)'><iframe src=//a.example/f></iframe>",
    );
    let blocked = view(&Renderer::new(), &input);
    assert_eq!(blocked.blocked, ["s", "i", "j", "f"].map(|name| format!("http://a.example/{name}")));
    assert_lacks(&blocked.html, &["a.example"]);
    let proxied = view(&Renderer::new().remote_url(|url| Some(format!("https://proxy.example/?{url}\"><b>"))), &input);
    assert_eq!(proxied.blocked, ["http://a.example/s", "http://a.example/f"]);
    assert_has(
        &proxied.html,
        &["img-src data: https://proxy.example;", "src=\"https://proxy.example/?http://a.example/i%22%3E%3Cb%3E\""],
    );
}

#[test]
fn html_and_svg_parts_are_never_framed_or_linked_unsanitized() {
    let page = html("<iframe src=f></iframe><object data=s></object><a href=cid:f>f</a><a href=cid:s>s</a>");
    let framed = part(
        "text/html",
        "Content-ID: <f>\r\nContent-Location: http://example.org/f",
        "<style>p{color:red}</style><p onclick=evil>framed<script>evil</script>",
    );
    let svg = part("image/svg+xml", "Content-ID: <s>\r\nContent-Location: http://example.org/s", "<svg/>");
    let shown = view(&with_part_urls(), related(&[page, framed, svg])).html;
    assert_has(&shown, &["<img src=\"/parts/3", "href=\"#mhtml_2\"", ".mhtml_2_view p{color:red;}", "<p>framed"]);
    assert_lacks(&shown, &["evil", "<iframe", "<object", "/parts/2", "href=\"/parts"]);
}

#[test]
fn attachments_are_what_the_body_does_not_show() {
    let parts = [
        multipart(
            "alternative",
            &[
                part("text/plain", "", "> old\r\nnew text"),
                part("text/html", "", "<img src=cid:a>"),
                part("text/calendar", "", "x"),
            ],
        ),
        png("Content-ID: <a>\r\nContent-Disposition: attachment; filename=shown.png"),
        png("Content-Disposition: attachment; filename=\"=?utf-8?q?gr=C3=BCn.png?=\""),
    ];
    let shown = view(&Renderer::new(), format!("{MAIL}{}", multipart("mixed", &parts)));
    let listed: Vec<_> = shown
        .attachments
        .iter()
        .map(|one| (one.part.as_str(), one.name.as_str(), one.media_type.as_str(), one.size))
        .collect();
    assert_eq!(listed, [("1.3", "part-1.3.ics", "text/calendar", 1), ("3", "grün.png", "image/png", 74)]);
    assert_eq!(shown.preview, "new text");
}

#[test]
fn a_bad_prefix_is_refused() {
    let bytes = sample("broken.eml");
    assert!(Renderer::new().fragment("a\"b").render(&Message::parse(&bytes).unwrap().resolve().unwrap()).is_err());
}

#[test]
fn inline_frames_custom_elements_and_a_sheet_for_two_media_are_kept() {
    let page = html(
        "<link rel=stylesheet media=print href=s><link rel=stylesheet media=screen href=s><a-b dir=rtl>x</a-b><iframe srcdoc='<img src=i>in'></iframe>",
    );
    let shown =
        view(&with_part_urls(), related(&[page, at("s", "text/css", "@import 's' tv;p{a:b}"), png_at("i")])).html;
    assert_has(
        &shown,
        &[
            "@media print{p{a:b;}}@media screen{p{a:b;}}",
            "<span data-mhtml-tag=\"a-b\" dir=\"rtl\">x</span>",
            "<img src=\"/parts/3?a&amp;b\">in",
        ],
    );
}

#[test]
fn a_picture_used_often_is_held_once() {
    let big = big_png_at("i");
    let uses = "<table><td background=i style='background:url(i)'><img src=i srcset='i 2x'></table>".repeat(50);
    let shown = view(&Renderer::new(), related(&[html(&uses), big])).html;
    assert_eq!((shown.matches("data:image/png").count(), shown.matches("var(--mhtml-2)").count()), (1, 52));
}

#[test]
fn markup_cannot_multiply_itself_in_memory() {
    let (long, limits) = ("a".repeat(30_000), mhtml::Limits::default().with(mhtml::Limit::Output, 4 << 20));
    let render =
        |markup: String| Renderer::new().render(&Message::parse_with(html(&markup).as_bytes(), limits)?.resolve()?);
    for opening in [format!("<p><b title={long}></p>"), format!("<table><b title={long}><tr>")] {
        assert!(render(opening + &"<tr><p>x</p>".repeat(2000)).unwrap().html.len() < 100_000);
    }
    let copied_media = format!("<svg><style media={long}>{}", "a<!>".repeat(2000));
    assert!(matches!(render(copied_media), Err(mhtml::Error::Limit { .. })));
}

#[test]
fn a_hyperlink_to_a_picture_in_the_message_reaches_the_part_in_every_writer() {
    let input = related(&[html("<a href=large.png>see</a><amp-img src=large.png></amp-img>"), png_at("large.png")]);
    assert_has(&convert(&input), &["href=\"data:image/png;base64,PNG\""]);
    let safe = convert_with(&mhtml::Converter::new().safe(true), &input);
    assert_has(&safe, &[&format!("href=\"data:application/octet-stream;base64,{PNG}\"")]);
    assert_eq!(safe.matches(PNG).count(), 1);
    let message = Message::parse(input.as_bytes()).unwrap();
    let view = Renderer::new().part_url(|part| format!("/parts/{}", part.id())).render(&message.resolve().unwrap());
    assert_has(&view.unwrap().html, &["href=\"/parts/2\""]);
}

#[test]
fn a_form_shows_what_was_filled_in_and_has_no_control() {
    let form = html(
        "<style>input[type=radio]{display:none}</style><form><input value='Ann <b>'><input type=checkbox checked>\
         <select><option>Monday<option selected>Tuesday</select><input type=password value=secret>\
         <select><option>Never closed<p>Signed",
    );
    let message = mhtml::Message::parse(form.as_bytes()).unwrap();
    let view = mhtml::Renderer::new().render(&message.resolve().unwrap()).unwrap().html;
    assert_has(&view, &[">[Ann &lt;b&gt;]</span>", ">[x]<", ">[Tuesday]<", ">[Never closed]</span><p>Signed"]);
    assert_has(&view, &[r#"span:where([data-mhtml-tag="input"])[type"#]);
    assert!(!["<input", "<select", "Monday", "secret"].iter().any(|gone| view.contains(gone)), "{view}");
}

#[test]
fn a_field_that_a_stylesheet_hides_by_its_name_stays_hidden() {
    let form = html("<style>[name=trap]{display:none}</style><input name=trap value=a><img name=cookie>");
    let message = mhtml::Message::parse(form.as_bytes()).unwrap();
    let view = mhtml::Renderer::new().render(&message.resolve().unwrap()).unwrap().html;
    assert_has(&view, &[r#"[name="trap"]{display:none;}"#, r#"data-mhtml-tag="input" name="trap""#]);
    assert_lacks(&view, &["cookie"]);
}

#[test]
fn a_form_shows_no_more_and_no_less_than_in_a_browser() {
    let form = html(
        "<textarea>R&amp;D</textarea><textarea hidden>token</textarea><select size=3><option>unchosen</select>\
         <select><option label=Short>longer</select><datalist><option>suggested</datalist><meter value=3 max=5>old</meter>.",
    );
    let message = mhtml::Message::parse(form.as_bytes()).unwrap();
    let view = mhtml::Renderer::new().render(&message.resolve().unwrap()).unwrap();
    assert_has(
        &view.html,
        &["<pre>R&amp;D</pre>", "hidden=\"\"><pre>token</pre></span>", ">[Short]<", ">[3 of 5]</span>."],
    );
    assert_has(&view.text, &["R&D", "[Short]", "[3 of 5]"]);
    for shown in [&view.html, &view.text] {
        assert_lacks(shown, &["unchosen", "longer", "suggested", "old<", "<textarea"]);
    }
}

#[test]
fn a_stylesheet_that_every_section_repeats_still_decides_the_words() {
    let section =
        "<style>p:not(.a) { display: none }</style><style>p { display: block }</style><p>hidden<p class=a>shown</p>";
    let page = html(&section.repeat(5000));
    let text = mhtml::Message::parse(page.as_bytes()).unwrap().resolve().unwrap().text();
    assert_eq!((text.matches("shown").count(), text.contains("hidden")), (5000, false));
}
