use mhtml::{Message, Packer};

use crate::support::*;

fn packer(files: &[(&str, &str)]) -> Packer {
    let packer = Packer::new().from("a@example.org").to("b@example.org").date(mhtml::Date::from_timestamp(0));
    files.iter().fold(packer, |packer, (name, content)| packer.part(*name, *content))
}

/// The mail's HTML, and the media types of the parts beside it.
fn mailed(packer: &Packer, page: &str) -> (String, Vec<String>) {
    let mut mail = Vec::new();
    packer.pack_html(page, &mut mail).unwrap();
    let message = Message::parse(&mail).unwrap();
    let others = message.part("2").unwrap().children().skip(1).map(|part| part.media_type().into_owned());
    (message.part("2.1").unwrap().text().replace("\r\n", "\n"), others.collect())
}

fn inlined(css: &str, body: &str) -> String {
    mailed(&packer(&[("s.css", css)]), &format!("<link rel=stylesheet href=s.css>{body}")).0
}

#[test]
fn rules_are_inlined_in_the_order_of_the_cascade() {
    for (css, body, expected) in [
        ("#a{color:red}p{color:blue;margin:0}", "<p id=a>", r#"<p id=a style="margin:0;color:red">"#),
        ("p{color:red!important;top:0}", "<p style='color:blue;top:1px'>", r#"<p style="top:1px;color:red">"#),
        (".a{margin-top:1px}p{margin:0}", "<p class=a>", r#"<p class=a style="margin:0;margin-top:1px">"#),
        ("p{background:red;background:var(--x,blue)}", "<p>", r#"<p style="background:red;background:blue">"#),
        (
            "@layer a,b;p{top:0}@layer b{p{top:1px;left:1px}}@layer a{#a{left:2px}}",
            "<p id=a>",
            r#"<p id=a style="left:1px;top:0">"#,
        ),
        ("div{&>b,i{top:0}}", "<div><b></b><i></i></div>", r#"<div><b style="top:0"></b><i style="top:0"></i></div>"#),
        ("div{--c:red;--d:var(--c)}p{--c:blue;color:var(--d)}", "<div><p>", r#"<div><p style="color:red">"#),
        ("p{font:1em /* a;b */\n \"A B\"}", "<p>", r#"<p style="font:1em 'A B'">"#),
        ("body{margin:0}tbody{top:0}", "<table><tr>", r#"<body style="margin:0"><table><tbody style="top:0"><tr>"#),
        ("@media screen{br{top:0}}.unused{top:0}", "<br/>", r#"<br style="top:0"/>"#),
    ] {
        assert_eq!(inlined(css, body), expected, "{css}");
    }
}

#[test]
fn what_no_attribute_can_say_stays_a_rule_and_still_wins_or_loses() {
    let css = "p{width:50%}#a{width:10%}@media (max-width:600px){p,.unused{width:100%;top:0}}a:hover{color:red}\
        p::after{content:'</style>'}.ExternalClass{top:0}.wide{top:0}@font-face{font-family:No;src:url(no.ttf)}";
    assert_eq!(
        inlined(css, "<p><p id=a><a></a><!--[if mso]><i class=wide><![endif]-->"),
        "<style>\n@media (max-width:600px){p{width:100% !important;top:0}}\n\
         a:hover{color:red}p::after{content:'<\\/style>'}.ExternalClass{top:0}.wide{top:0}\n</style>\
         <p style=\"width:50%\"><p id=a style=\"width:10% !important\"><a></a><!--[if mso]><i class=wide><![endif]-->"
    );
    let themed = inlined(":root{--c:#000}@media (prefers-color-scheme:dark){:root{--c:#fff}}p{color:var(--c)}", "<p>");
    assert_has(&themed, &["--c:#fff !important", "<html style=\"--c:#000\">", "color:#000;color:var(--c)"]);
}

#[test]
fn only_pictures_and_used_fonts_travel_as_files() {
    let sheet = "@import 'b.css' print;@import 'a.css';p{background:url(i.gif);font-family:F}.no{background:url(gone.gif)}\
        @font-face{font-family:F;src:url(f.woff)}";
    let files = [
        ("c/a.css", sheet),
        ("c/b.css", "p{top:0}"),
        ("c/i.gif", "GIF89a"),
        ("c/f.woff", "f"),
        ("o.css", "td{top:1px}"),
        ("a.js", "x"),
    ];
    let page = format!(
        "<meta charset=latin1><link rel=icon href=gone.ico><link rel=stylesheet href=c/a.css><script src=a.js></script>\
         <!--[if mso]><link rel=stylesheet href=o.css><![endif]--><script>go()</script>\
         <p onclick=go()>é<img src='data:image/png;base64,{PNG}'><img src='data:image/png;base64,{PNG}'>"
    );
    let (html, others) = mailed(&packer(&files), &page);
    assert_eq!(others, ["image/png", "image/gif", "font/woff"]);
    assert_has(
        &html,
        &["@media print{p{top:0}}", "background:url(cid:", "<style>td{top:1px}</style>", "utf-8", "é<img src='cid:"],
    );
    assert_lacks(&html, &["<link", "script", "go()", "data:", "latin1"]);
}

#[test]
fn hyperlinks_become_absolute_but_for_anchors_and_the_fields_of_a_template() {
    let page = "<a href=/a>1</a><a href=#top>2</a><a href={{leave}}>3</a><a href=i.gif><img src=i.gif></a>";
    let (html, _) = mailed(&packer(&[("i.gif", "GIF89a")]).base("https://example.org/n/"), page);
    assert_has(
        &html,
        &["href=https://example.org/a>", "href=#top>", "href={{leave}}>", "href=https://example.org/n/i.gif>"],
    );
    let without_base = run("pack - --from a@example.org --to b@example.org", "<a href=/a>1</a>");
    assert_has(&without_base.stderr, &["\"/a\" is relative", "--base"]);
    assert_lacks(&without_base.stdout, &["http://mhtml.invalid"]);
}

#[test]
fn a_missing_picture_or_stylesheet_stops_a_mail() {
    for page in [
        "<img src=gone.png>",
        "<img src=file:///a.png>",
        "<img src=cid:logo>",
        "<link rel=stylesheet href=gone.css>",
        "<style>p{background:url(gone.png)}</style><p>",
    ] {
        let refused = run("pack - --from a@example.org --to b@example.org --base https://example.org/", page);
        assert_eq!((refused.status, &*refused.stdout), (2, ""), "{page}");
        assert_has(&refused.stderr, &["standard input", "allow-missing"]);
        assert_eq!(run("pack - --from a@example.org --to b@example.org --allow-missing", page).status, 0);
        assert_eq!(run("pack -", page).status, 0);
    }
    let remote = run(
        "pack - --from a@example.org --to b@example.org --base https://example.org/",
        "<img src=https://example.org/a.png>",
    );
    assert_eq!(remote.status, 0);
}

#[test]
fn a_mail_takes_fields_and_a_text_of_its_own() {
    let leave = format!("<https://example.org/{}>", "x".repeat(200));
    let packer = packer(&[])
        .to("c@bücher.example")
        .text("Plain\nwords")
        .header("List-Unsubscribe", &leave)
        .header("Message-ID", "<own@example.org>");
    let mut mail = Vec::new();
    let own = packer
        .clone()
        .header("Reply-To", "Jörg <j@example.org>")
        .header("List-Id", "Grüße <l.example.org>")
        .header("X-Note", "é");
    own.pack_html("<p>Hi", &mut mail).unwrap();
    assert_has(
        str::from_utf8(&mail).unwrap(),
        &[&leave, "<l.example.org>", "c@xn--bcher-kva.example", "Plain\r\nwords"],
    );
    let message = Message::parse(&mail).unwrap();
    assert!(mail.is_ascii() && message.fields().filter(|field| field.name() == "Message-ID").count() == 1);
    assert_eq!(message.headers().reply_to[0].to_string(), "Jörg <j@example.org>");
    for (name, value) in
        [("X-A", "a\r\nBcc: x@example.org"), ("X A", "a"), ("Content-Type", "text/plain"), ("to", "x@example.org")]
    {
        assert!(packer.clone().header(name, value).pack_html("<p>Hi", Vec::new()).is_err(), "{name}");
    }
}

#[test]
fn the_fields_of_a_template_stay_and_are_no_fault() {
    let packed = run("pack - --from a@example.org --to b@example.org", "<img src={{logo}}><a href={{leave}}>Leave</a>");
    assert_eq!((packed.status, packed.stderr.as_str()), (0, ""));
    let message = mhtml::Message::parse(packed.stdout.as_bytes()).unwrap();
    assert_has(&message.resolve().unwrap().root().unwrap().text(), &["{{logo}}", "{{leave}}"]);
}
