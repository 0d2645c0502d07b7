//! The words that we take from HTML are those that a browser shows.

use mhtml::{Converter, Limit, Limits, Message};

use crate::support::*;

fn page(markup: &str) -> String {
    part("text/html; charset=utf-8", "", markup)
}

fn written(input: &str, write: impl FnOnce(&Converter, &mhtml::Page<'_>, &mut Vec<u8>) -> mhtml::Result<()>) -> String {
    let (message, mut out) = (Message::parse(input.as_bytes()).unwrap(), Vec::new());
    write(&Converter::new(), &message.resolve().unwrap(), &mut out).unwrap();
    String::from_utf8(out).unwrap().trim_start_matches("---\n---\n").trim().to_owned()
}

fn text(markup: &str) -> String {
    written(&page(markup), |converter, page, out| converter.write_text(page, out))
}

fn markdown(markup: &str) -> String {
    written(&page(markup), |converter, page, out| converter.write_markdown(page, out))
}

#[test]
fn the_cascade_decides_what_is_shown() {
    let body = "<div id=o class=w><p class=a>Kept</p><p class='a b' data-x=1>Gone</p></div>";
    for css in [
        ".b{display:none}",
        "body>div#o p:last-child{visibility:hidden}",
        "p{display:none}.a:not([data-x]){display:block}",
        ".b{display:none!important}#o .b{display:block}",
        "@layer x,y;@layer y{.b{display:none}}@layer x{#o .b{display:block}}",
        "@layer x{.b{display:none!important}}.b{display:block!important}",
        ".b{display:none}@layer x{#o .b{display:block}}",
        "@media (min-width:800px){.b{display:none}}@media print,(max-width:600px){p{display:none}}",
        ".w{color:red;& .a+.a{opacity:0}}",
        ".w:has(.b) .b{max-height:0;overflow:hidden}.a:first-child{height:0;overflow:hidden;padding-bottom:50%}",
        ".w{font:0/0 a}.a:not(.b){font-size:1rem}",
        ".b{content:';';display:none}_:-ms-lang(x),.a{display:none}.a:hover,.a::after{display:none}",
        "<!-- .B{display:none} -->",
    ] {
        assert_eq!(text(&format!("<style>{css}</style>{body}")), "Kept", "{css}");
    }
    assert_eq!(text("<div style=visibility:hidden>Gone <b style=visibility:visible>Kept</b></div>"), "Kept");
    let in_table = "<div style=font-size:0><table><td>Kept</table></div>";
    assert_eq!((text(in_table), text(&format!("<!DOCTYPE html>{in_table}"))), ("Kept".into(), "".into()));
}

#[test]
fn saved_stylesheets_and_their_imports_count() {
    let input = related(&[
        html("<link rel=stylesheet href=a.css><link rel=stylesheet href=p.css media=print><p class=a>Gone<p>Kept"),
        at("a.css", "text/css", "@import 'b.css' layer(x) screen; @import 'p.css' print; @import 'a.css';"),
        at("b.css", "text/css", ".a{display:none}"),
        at("p.css", "text/css", "p{display:none}"),
    ]);
    assert_eq!(Message::parse(input.as_bytes()).unwrap().resolve().unwrap().text(), "Kept");
}

#[test]
fn shadow_roots_fill_their_slots_and_keep_their_styles() {
    let root = "<style>.in,::slotted(.off),:host(.x) i{display:none}</style>To <slot name=to>nowhere</slot> for <slot name=no>free</slot>\
        <b class=in>Gone</b><i>Gone</i><u class=out>.</u><slot></slot>";
    let host = format!(
        "<x-y class=x><template shadowrootmode=open>{root}</template><b slot=to class=in>Northsand</b><b slot=z>Gone</b><b class=off>Gone</b></x-y>"
    );
    assert_eq!(text(&format!("<style>.out{{display:none}}</style>{host}")), "To Northsand for free.");
}

#[test]
fn signs_numbers_and_states_keep_their_meaning() {
    for (markup, expected) in [
        ("5 <font face=Symbol>m</font>g <span style='font-family:\"Wingdings\"'>J</span>", "5 μg ☺"),
        (
            "10<sup>2</sup> H<sub>2</sub>O 1<sup>st</sup> 2<sup>Q+1</sup> m<span style=vertical-align:super>3</span>",
            "10² H₂O 1st 2^(Q+1) m³",
        ),
        (
            "1<math><mfrac><mn>1</mn><mrow><mi>x</mi><mo>+</mo><mn>2</mn></mrow></mfrac><msqrt><msup><mi>y</mi><mn>3</mn></msup></msqrt></math>",
            "1 1/(x+2) √(y³)",
        ),
        (
            "<span><span hidden><math><msup><mn>2</mn><mn>8</mn></msup></math></span><span aria-hidden=true>28</span></span>",
            "2⁸",
        ),
        ("<ruby>港<rp>(<rt>みなと<rp>)</ruby>へ", "港(みなと)へ"),
        (
            "<ol type=a start=26><li>z<li>aa<ol style=list-style:upper-roman start=4><li>x</ol></ol>",
            "z. z\naa. aa\n    IV. x",
        ),
        ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        (
            "<input type=checkbox checked>a<input value=Ann><input type=password value=x><select><option>1<option selected>2</select>",
            "[x] a [Ann] [2]",
        ),
        ("<span style=text-decoration:line-through>500</span> 400", "[struck out: 500] 400"),
        (
            "<div style=display:flex><b>2</b><b>15.00</b></div><span style=margin-right:1em>3</span>4<b>5</b>",
            "2 15.00\n3 45",
        ),
        ("<div style=white-space:pre>if a:\n  b()</div>", "if a:\n  b()"),
        (
            "<table border=1><tr><td>Step<td>Do<tr><td>1<td>cd x<br>rm y</table>",
            "Step | Do\n\n1    | cd x\n     | rm y",
        ),
    ] {
        assert_eq!(text(markup), expected);
    }
}

#[test]
fn markdown_keeps_code_emphasis_and_links_within_the_page() {
    for (markup, expected) in [
        ("Run <code>a `*`</code> <s>100</s> <span style=font-weight:700>now</span>", "Run `` a `*` `` ~~100~~ **now**"),
        ("<b style=font-weight:normal>a <i>b</i></b> <b>注意：</b>本", "a *b* **注意**：本"),
        ("<pre><code class=language-js>go()\n  <b>x</b></code></pre>", "```js\ngo()\n  x\n```"),
        ("<div><script type=syntaxhighlighter class='brush: sh'><![CDATA[ls]]></script>", "```sh\nls\n```"),
        (
            "<a href=#f>Go</a> <a href=#n>1</a> <a href=#gone>x</a><h2 id=f>The fares!</h2><p id=n>Note",
            "[Go](#the-fares) [1](#_2) x\n\n## The fares!\n\n<a id=\"_2\"></a>Note",
        ),
        (
            "<table><tr><th>a<th>b<tr><td><ul><li>x<li>y</ul><td><pre>c | d\ne</pre></table>",
            "| a | b |\n| --- | --- |\n| - x<br>- y | `c \\| d`<br>`e` |",
        ),
        ("Wow!<img src=https://example.org/a.png alt=Chart>", "Wow! [Picture: Chart](https://example.org/a.png)"),
        ("<img src='data:,' data-src=https://example.org/b.png alt=B>", "[Picture: B](https://example.org/b.png)"),
    ] {
        assert_eq!(markdown(markup), expected);
    }
}

#[test]
fn notes_have_their_files_beside_them_and_equal_ones_once() {
    let body = related(&[html("<img src=a.png alt=A><img src=b.png alt=B>"), png_at("a.png"), png_at("b.png")]);
    let mail = format!("{MAIL}{}", multipart("mixed", &[body, part("text/csv; name=\"../fares (1).csv\"", "", "1,2")]));
    let scratch = Scratch::new();
    scratch.write("in/1.eml", &mail);
    scratch.write("in/2.eml", mail.replace("alt=A", "alt=C"));
    scratch.write("one/keep", "");
    assert_eq!(
        (scratch.run("convert in --to markdown -o all").status, scratch.run("convert in/1.eml -o one/1.md").status),
        (0, 0)
    );
    for folder in ["all", "one"] {
        let (note, files) = (scratch.read(&format!("{folder}/1.md")), scratch.names(&format!("{folder}/_files")));
        assert_eq!(files.len(), 2, "{files:?}");
        let picture = files.iter().find(|name| name.ends_with(".png")).unwrap();
        assert_has(&note, &[&format!("![A](_files/{picture}) ![B](_files/{picture})"), "/fares%20%281%29.csv)"]);
    }
}

#[test]
fn main_content_leaves_the_menus_out_and_keeps_a_page_with_no_article() {
    let story = "<p>The ferry to Northsand leaves at nine, and is back before the shops close, in any weather. "
        .repeat(3)
        .replace(". <p>", ". ")
        .repeat(6);
    let around = |content: &str| {
        html(&format!(
            "<div class=menu><a href=/a>Home</a></div>{content}<div class=footer><a href=/p>Privacy</a></div>"
        ))
    };
    let article =
        run("convert - --to text --main-content", around(&format!("<article><h1>Tides</h1>{story}</article>"))).stdout;
    assert_has(&article, &["Tides", "Northsand"]);
    assert_lacks(&article, &["Home", "Privacy"]);
    assert_has(
        &run("convert - --to text --main-content", around("<p>Closed.")).stdout,
        &["Home", "Closed.", "Privacy"],
    );
}

#[test]
fn a_page_of_onenote_gets_its_title() {
    let note = markdown("<meta name=ProgId content=OneNote.File><p style=font-size:16pt>Plans</p><p>Paint");
    assert_eq!(note, "---\ntitle: \"Plans\"\n---\n\n# Plans\n\nPaint");
}

#[test]
fn the_view_has_the_same_words() {
    let preview = |input: String| Message::parse(input.as_bytes()).unwrap().resolve().unwrap().preview();
    assert_eq!(preview(page("<div hidden>Gone</div><p>&shy;&zwnj;&#847; 10<sup>2</sup> steps")), "10² steps");
    assert_eq!(preview(part("text/plain", "", "------\r\nLate.")), "Late.");
    let with_plain = |words: &str| {
        preview(multipart("alternative", &[part("text/plain", "", words), page("Order 4711 is broken.")]))
    };
    assert_eq!(
        [with_plain("You need an HTML reader."), with_plain("Broken: 4711")],
        ["Order 4711 is broken.", "Broken: 4711"]
    );
}

#[test]
fn a_costly_stylesheet_is_refused_for_text_and_passed_over_for_a_preview() {
    let input = page(&format!("<style>{}</style>{}", "p~*~*[x]~p{display:none}".repeat(50), "<p>a".repeat(500)));
    let message = Message::parse_with(input.as_bytes(), Limits::default().with(Limit::Work, 200_000)).unwrap();
    let page = message.resolve().unwrap();
    assert!(Converter::new().write_html(&page, Vec::new()).is_ok() && page.preview().starts_with("a a"));
    assert!(matches!(
        Converter::new().write_text(&page, Vec::new()),
        Err(mhtml::Error::Limit { limit: Limit::Work, .. })
    ));
}

#[test]
fn no_depth_of_markup_overflows_the_stack() {
    for opening in [
        "<div>",
        "<ul><li>",
        "<table><td>a<td>",
        "<sup><a href=#a><q>",
        "<x-y><template shadowmode=open><div><slot></slot></div></template>",
    ] {
        assert!(
            markdown(&format!("<style>* *{{display:inherit}}</style>{}end", opening.repeat(1000))).contains("end"),
            "{opening}"
        );
    }
    assert!(text(&format!("<math>{}<mi>x", "<mrow>".repeat(1000))).contains('x'));
}

#[test]
fn a_photo_that_stands_by_itself_is_listed_and_a_linked_picture_is_not() {
    let photo = png("Content-Disposition: inline; filename=IMG_1.png");
    let input = format!("{MAIL}{}", multipart("mixed", &[related(&[html("<img src=a.png>"), png_at("a.png")]), photo]));
    let files = Message::parse(input.as_bytes()).unwrap().resolve().unwrap().attachments();
    assert_eq!(Vec::from_iter(files.iter().map(|file| &*file.name)), ["IMG_1.png"]);
}

#[test]
fn what_hides_or_garbles_the_end_of_a_text_is_dealt_with() {
    for markup in ["Hello <!--#x>the rest", "Hello <style>p{}<p>the rest</p>"] {
        assert_has(&text(markup), &["Hello", "unclosed comment or element"]);
        assert_has(&run("check -", page(markup)).stdout, &["unclosed-markup"]);
    }
    for media_type in ["text/plain", "text/html"] {
        let input = binary_part(media_type, b"Hello there.") + "\r\n\r\n______\r\nTalk mailing list\r\n";
        let text = run("convert - --to text", input).stdout;
        assert!(text.is_ascii() && text.contains("Hello there.") && text.contains("Talk mailing list"), "{text}");
    }
}
