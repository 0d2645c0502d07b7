//! `--to text` and `--to markdown`.

use crate::support::*;

const NEWSLETTER: &str = r#"<style>.pre{display:none}.wide{display:none}@media (min-width:1px){.wide{display:block}}</style>
<div class=pre>Preheader</div><span style="font-size:1px">Tiny</span>
<table><tr><td style="font-size:0"><img src="http://t/logo.png" alt="Harbour"><td><img src=http://t/p width=1 height=1>
<tr><td><table role=presentation><tr><td><h1>Tides <i>and</i> ferries</h1><p class=wide>Read <a href="/a_(b)?c&amp;copy;">the
<b>whole </b>story</a>, or <a href="javascript:x">not</a>.<br>Bye<ol start=9><li>nine<ul><li>inner</ul><li><p>ten<p>more</ol>
<blockquote>Said<blockquote><pre>
 a ``` b</pre></blockquote></blockquote>
<table><caption>Fares</caption><tr><th>Route<th colspan=2>Price<tr><td rowspan=2>A|B<td>1<td><td>2<tr><td>3</table>
<p class=MsoNormal>Line one<p class=MsoNormal>Line two<p class=MsoNormal>&nbsp;
<p style="mso-list:l0 level1 lfo1"><span style="mso-list:Ignore">1.</span>Word
<p style="mso-list:l0 level2 lfo1"><span style="mso-list:Ignore">o</span>Below
</table></table><img src=cid:p alt=Boat>"#;

fn newsletter() -> String {
    let attached =
        part("message/rfc822", "", &format!("{MAIL}\r\nPlain http://a/b_c_\r\n> quoted\r\n\r\n    indented"));
    let body = related(&[html(NEWSLETTER), png("Content-ID: <p>\r\nContent-Disposition: inline; filename=boat.png")]);
    let header = format!("{MAIL}Date: Mon, 5 Jan 2026 09:30:00 +0100\r\nMessage-ID: <1@x>\r\n");
    header + &multipart("mixed", &[body, attached, part("application/pdf; name=fares.pdf", "", "%PDF")])
}

#[test]
fn a_newsletter_as_text() {
    insta::assert_snapshot!(run("convert - --to text", newsletter()).stdout);
}

#[test]
fn a_saved_page_has_its_title_frames_and_sheets() {
    let frames = related(&[
        html("<title>T</title>a<iframe src=f></iframe><iframe srcdoc=b></iframe>"),
        at("f", "text/html", "c"),
    ]);
    assert_eq!(
        run("convert - --to text", frames).stdout,
        "Title: T\nSource: http://example.org/index.html\n\na\n\nb\n\nc\n"
    );
    let main = html("<meta name='Excel Workbook Frameset'><link id=shLink href=s><frameset><frame src=s></frameset>");
    let workbook = related(&[main, at("s", "text/html", "<table><tr><td>a<td>1<tr><td>bb<td>2</table>")]);
    assert_has(&run("convert - --to text", workbook).stdout, &["\nSheet 1\n-------\n\na  | 1\nbb | 2\n"]);
}

#[test]
fn text_has_nothing_that_a_terminal_acts_on() {
    let text = run("convert - --to text", "To: a\r\nSubject: =?utf-8?q?a=1B[2J=0Ab?=\r\n\r\nc\x1b[2J\x07").stdout;
    assert_eq!(text, "To: a\nSubject: a[2J b\n\nc[2J\n");
}

#[test]
fn a_newsletter_as_markdown() {
    insta::assert_snapshot!(run("convert - --to markdown", newsletter()).stdout);
}

fn markdown(input: &str) -> String {
    let mut out = Vec::new();
    let message = mhtml::Message::parse(input.as_bytes()).unwrap();
    mhtml::Converter::new().write_markdown(&message.resolve().unwrap(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn front_matter_has_no_tag_and_no_link() {
    let text = markdown("To: A <a@x>\r\nSubject: \"\\ <img src=a@x> ![](http://t)\r\n\r\n");
    assert_eq!(text, "---\nto: \"A <a@x>\"\nsubject: \"\\\"\\\\ \\u003Cimg src=a@x> ![]\\u0028http://t)\"\n---\n\n");
}

#[test]
fn a_parser_finds_the_senders_text_and_no_markup_but_ours() {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    let pieces = "* ** _ __ ` ``` ~~ # - + = === 1. 2) &gt; &lt;b&gt; &lt;!-- &amp;lt; &amp; amp; [ ] ( ) ! | \\ : {#a} a é , \
        <br> <br> <b> </b> <i> </i> <s> </s> <code> </code> <a/href=http://a/(b)> </a> <p> <h2> </h2> <li> <blockquote>";
    let pieces: Vec<&str> = pieces.split(' ').chain([" "; 9]).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let chosen: Vec<&str> = (0..12).map(|_| *random.choice(&pieces).unwrap()).collect();
        let source = chosen.concat();
        let text = markdown(&part("text/html; charset=utf-8", "", &source));
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_HEADING_ATTRIBUTES;
        let mut found = String::new();
        for event in Parser::new_ext(text.strip_prefix("---\n---\n").unwrap(), options) {
            match event {
                Event::Text(text) | Event::Code(text) => found += &text,
                Event::Start(Tag::Image { .. } | Tag::CodeBlock(_) | Tag::Table(_)) => panic!("{source}\n{text}"),
                Event::Start(_) | Event::End(_) | Event::HardBreak => {}
                other => panic!("{other:?} in {source}\n{text}"),
            }
        }
        let written: String =
            chosen.iter().filter(|piece| !piece.starts_with('<')).map(|piece| htmlize::unescape(*piece)).collect();
        assert_eq!(found.replace(' ', ""), written.replace(' ', ""), "{source}\n{text}");
    }
}

#[test]
fn a_sheet_is_a_table_even_with_gaps_and_drawings() {
    let sheet = "<table style='table-layout:fixed'><col><tr><td>a<td><tr><td><td><table><tr><td>b</table></table>";
    assert_has(&markdown(&html(sheet)), &["| a |  |\n| --- | --- |\n|  | b |\n"]);
}

#[test]
fn numbers_and_addresses_keep_their_meaning() {
    let page =
        part("text/html", "", "10<sup>6</sup> 1<sup>st</sup> <s>100</s>80<pre>see <a href=http://a/>here</a></pre>");
    assert_has(&run("convert - --to text", page).stdout, &["10⁶ 1st [struck out: 100]80\n\nsee here <http://a/>\n"]);
}
