use mhtml::Converter;

use crate::support::*;

#[test]
fn samples_convert_to_these_pages() {
    for (path, bytes) in messages_in("samples") {
        let page = convert(bytes);
        let shorten = |piece: &str| {
            format!("…{}", piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/=".contains(c)))
        };
        let pieces: Vec<String> = page
            .split("base64,")
            .enumerate()
            .map(|(place, piece)| if place == 0 { piece.into() } else { shorten(piece) })
            .collect();
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), pieces.join("base64,"));
    }
}

#[test]
fn reported_faults_of_other_tools_do_not_occur() {
    for (path, bytes) in messages_in("tests/fixtures/reports") {
        let expected: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let list =
            |key: &str| expected[key].as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect::<Vec<_>>();
        let page = convert_with(&Converter::new(), bytes);
        assert_has(&page, &[list("text"), list("contains")].concat());
        assert_lacks(&page, &list("lacks"));
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_page() {
    for (path, bytes) in messages_in("samples") {
        let text = String::from_utf8(bytes).unwrap();
        let variants = [
            text.replace("\r\n", "\n").into_bytes(),
            text.replace("\r\n", "\r").into_bytes(),
            text.replace("\r\n", "\r\r\n").into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            format!("\u{feff}\r\n \r\n{text}\r\n\r\n").into_bytes(),
            text.replace("Content-", "CONTENT-")
                .replace("multipart/", "Multipart/")
                .replace("boundary", "BOUNDARY")
                .replace("base64", "BASE64")
                .into_bytes(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for (number, variant) in variants.iter().enumerate() {
            assert_eq!(convert(variant), convert(&text), "{path:?}, variant {number}");
        }
    }
}

#[test]
fn imports_nest_and_a_cycle_ends() {
    let page = convert(related(&[
        html("<link rel=stylesheet media=print href=a integrity=x crossorigin>"),
        at("a", "text/css", "@charset \"koi8-r\";@import 'b' screen;p{content:'</style>'}"),
        at("b", "text/css", "@import url(a);q{background:url(i#x)}"),
        png_at("i"),
    ]));
    assert_has(
        &page,
        &["media=print href=\"data:text/css;charset=utf-8,@import 'data:", "%3C/style>", "base64,PNG%2523x"],
    );
    assert_lacks(&page, &["integrity", "crossorigin", "koi8"]);
}

#[test]
fn frames_take_the_form_that_shows_them_right() {
    let page = convert(related(&[
        html(
            "<iframe src=modern></iframe><iframe src=quirks></iframe><iframe src=index.html></iframe><iframe src=gone></iframe>",
        ),
        at("modern", "text/html", "<!doctype html><a href=#x>\"</a><img src=i>"),
        at("quirks", "text/html", "<p>old"),
        png_at("i"),
    ]));
    assert_in_order(
        &page,
        &["srcdoc=\"<!doctype html>", "about:srcdoc#x", "base64,PNG", "src=\"data:text/html", "old"],
    );
    assert_has(
        &page,
        &[
            "<iframe data-mhtml-src=\"http://example.org/index.html\">",
            "<iframe data-mhtml-src=\"http://example.org/gone\">",
        ],
    );
}

#[test]
fn a_frame_too_large_for_a_url_gets_srcdoc() {
    let page = convert(related(&[html("<iframe src=big></iframe>"), at("big", "text/html", &"x".repeat(2_000_000))]));
    assert_has(&page, &["<iframe srcdoc="]);
}

#[test]
fn shadow_roots_srcset_and_sprites_work_outside_mhtml() {
    let page = convert(related(&[
        html(
            "<div><template shadowmode=closed><img srcset='gone 1x, i 2x'></template></div><svg><use href=s.svg#a /><use href=s.svg#a /></svg>",
        ),
        png_at("i"),
        at("s.svg", "image/svg+xml", "<?xml version='1.0'?><svg><g id='a' fill='url(#b)'/></svg>"),
    ]));
    assert_has(
        &page,
        &["shadowrootmode=\"closed\"", "srcset=\"data:image/png;base64,PNG 2x\"", "<use href=\"#mhtml-3-a\" />"],
    );
    assert_eq!(page.matches("<defs><svg><g id='mhtml-3-a' fill='url(#mhtml-3-b)'/></svg></defs>").count(), 1);
}

#[test]
fn a_picture_used_often_is_held_once() {
    let big = big_png_at("i");
    let with_uses = |count: usize| {
        convert(related(&[
            html(&"<img src=i style='a:b'><p style='background:url(&quot;i&quot;)'>".repeat(count)),
            big.clone(),
        ]))
    };
    assert_has(&with_uses(2), &["<img src=\"data:image/png;base64,QUFB"]);
    let page = with_uses(100);
    assert!(page.len() < 80_000);
    assert!(page.contains("style='content:var(--mhtml-2);a:b'") && page.contains("background:var(--mhtml-2)"));
}

#[test]
fn nothing_in_a_part_can_break_out_of_its_url() {
    let body = format!("{}\r\n\"><script>alert(1)</script>\r\n{0}", "QUFB".repeat(19));
    let evil = part("image/png\"><script>", "Content-Transfer-Encoding: base64\r\nContent-ID: <a>", &body);
    assert_lacks(&convert(related(&[html("<img src=cid:a>"), evil])), &["<script"]);
}

#[test]
fn scripts_and_the_network_are_off_unless_allowed() {
    let input = related(&[
        html(
            "<meta http-equiv=refresh content='0;url=//a.example'><link rel=preconnect href=//a.example><script src=s></script><noscript>none</noscript>",
        ),
        at("s", "text/javascript", "run()"),
    ]);
    let page = convert(&input);
    assert_has(&page, &["default-src data:;", "script-src 'none'", "</script>none"]);
    assert_lacks(&page, &["refresh", "preconnect", "text/javascript"]);
    let page = convert_with(&Converter::new().allow_scripts(true).allow_network(true), &input);
    assert_has(
        &page,
        &["script-src data: http: https: 'unsafe-inline'", "data:text/javascript;base64,cnVuKCk=", "<noscript>"],
    );
}

#[test]
fn the_charset_comes_early_and_once() {
    let page = convert(html(&format!(
        "<!-- {} --><!DOCTYPE html><html><head><meta charset=koi8-r><title>T</title>",
        "x".repeat(2000)
    )));
    assert!(page.starts_with("<!DOCTYPE html><meta charset=\"utf-8\">"));
    assert_eq!((page.matches("charset").count(), page.matches("DOCTYPE").count()), (1, 1));
}

#[test]
fn xhtml_empty_elements_swallow_nothing() {
    assert_has(
        &convert(part("application/xhtml+xml", "", "<html><title/><body><div/>text<br/></body></html>")),
        &["<title></title>", "<div></div>text<br/>"],
    );
}

#[test]
fn word_shows_vml_pictures_once_and_its_headers_and_footers() {
    let vml = |id: &str| {
        format!(
            "<!--[if gte vml 1]><v:shape id={id} style='top:1pt;width:9pt'><v:imagedata src=i /></v:shape><![endif]-->"
        )
    };
    let main = format!(
        "<style>@page{{mso-header:url(h) h1}}</style><body>text{}{}<![if !vml]><img src=i v:shapes=b><![endif]></body>",
        vml("a"),
        vml("b")
    );
    let margins = "<div style='mso-element:footer'>foot</div><div style='mso-element:header'><div>head</div></div><div style='mso-element:endnote-separator'>rule</div>";
    let page = convert(related(&[html(&main), at("h", "text/html", margins), png_at("i")]));
    assert_in_order(
        &page,
        &["<body>", ">head<", "text", "base64,PNG\" style=\"width:9pt\"", "base64,PNG", ">foot<", "</body>"],
    );
    assert_eq!((page.matches("base64,PNG").count(), page.matches("rule").count()), (2, 0));
}

#[test]
fn every_sheet_of_a_workbook_is_a_tab() {
    let main = "<meta name='Excel Workbook Frameset'><link id=shLink href=s1><link id=shLink href=s2>\
        <!--[if gte mso 9]><x:ExcelWorksheet><x:Name>Q1 &amp; Q2</x:Name><![endif]--><frameset><frame src=s1></frameset>";
    let page =
        convert(related(&[html(main), at("s1", "text/html", "one <a href=s2>next</a>"), at("s2", "text/html", "two")]));
    assert_in_order(&page, &["id=\"mhtml_2\"", "one <a href=\"#mhtml_3\"", "two", ">Q1 &amp; Q2</a>", ">Sheet 2</a>"]);
    assert_lacks(&page, &["<frameset"]);
}

#[test]
fn mail_shows_header_body_pictures_attached_messages_and_attachments() {
    let attached =
        part("message/rfc822", "", &format!("Subject: inner\r\n{}", html("<style>p{color:red}</style>inside")));
    let parts = [
        part("text/html", "", "<p>first<!-- never closed"),
        png("Content-Disposition: inline; filename=\"a<b>.png\""),
        part("text/plain; format=flowed", "", "second \r\npart"),
        attached,
        part("text/html", "Content-Disposition: attachment; filename*=utf-8''%22%3E%3Cb%3E", "file"),
    ];
    let input = format!(
        "From: =?utf-8?q?=3Cb=3E?= <a@example.org>\r\nTo: b@example.org\r\nSubject: </title><b>\r\n{}",
        multipart("mixed", &parts)
    );
    let page = convert(&input);
    assert_in_order(
        &page,
        &[
            "From:",
            "&lt;b&gt;&quot; &lt;a@example.org&gt;",
            "first",
            "base64,PNG",
            "second part",
            "inner",
            "data-mhtml=box",
            "inside",
            "download=\"&quot;&gt;&lt;b&gt;\"",
            "ZmlsZQ==",
        ],
    );
    assert_lacks(&page, &["</title><b>", "a<b>", "<!-- never"]);
    assert_lacks(&convert_with(&Converter::new().header_block(false), &input), &["From:"]);
}

#[test]
fn an_unlinked_picture_is_shown_in_mail_but_not_in_a_saved_page() {
    let body = related(&[html("<p>text"), png_at("spare")]);
    assert_in_order(&convert(format!("{MAIL}{body}")), &["mhtml-header", "text", "base64,PNG"]);
    assert_lacks(&convert(format!("From: <Saved by Blink>\r\n{body}")), &["mhtml-header", "PNG"]);
}

#[test]
fn signed_mail_and_delivery_reports_show_their_text() {
    let signed = multipart("signed", &[part("text/plain", "", "hello"), part("application/pgp-signature", "", "sig")]);
    assert_in_order(&convert(format!("{MAIL}{signed}")), &["hello", "part-2.asc"]);
    let report =
        multipart("report", &[part("text/plain", "", "failed"), part("message/delivery-status", "", "Status: 5.1.1")]);
    assert_in_order(&convert(format!("{MAIL}{report}")), &["failed", "Status: 5.1.1"]);
}

#[test]
fn an_attached_message_in_base64_is_shown_too() {
    let inner = part("message/rfc822", "Content-Transfer-Encoding: base64", "U3ViamVjdDogaW5uZXIKCmluc2lkZQ==");
    let input = format!("{MAIL}{}", multipart("mixed", &[part("text/plain", "", "outside"), inner]));
    for converter in [Converter::new(), Converter::new().safe(true)] {
        assert_in_order(&convert_with(&converter, &input), &["outside", "inner", "inside", "part-2.eml"]);
    }
}

#[test]
fn a_folder_holds_each_content_once_under_a_safe_name() {
    let scratch = Scratch::new();
    let parts = [
        html(
            "<link rel=stylesheet href=s.php><img src=a.jpg><img src=copy><iframe src=INDEX.html></iframe><img src=file:///etc/x>",
        ),
        at("s.php", "text/css", "p{background:url(copy)}"),
        png_at("a.jpg"),
        png_at("copy"),
        at("INDEX.html", "text/html", "framed"),
        part("application/pdf", "Content-Disposition: attachment; filename=\"../../con.exe\"", "%PDF-1"),
    ];
    scratch.write("in", format!("{MAIL}{}", related(&parts)));
    assert_eq!(scratch.run("convert in --to dir -o out").status, 0);
    assert_eq!(
        scratch.names(""),
        ["in", "out/INDEX-2.html", "out/_con.pdf", "out/a.png", "out/index.html", "out/s.css"]
    );
    assert_has(
        &scratch.read("out/index.html"),
        &[
            "href=\"s.css\">",
            "<img src=\"a.png\"><img src=\"a.png\"><iframe src=\"INDEX-2.html\">",
            "<img src=\"data:,\">",
        ],
    );
    assert_has(&scratch.read("out/s.css"), &["url(a.png)"]);
    assert_has(&scratch.run("convert in --to dir -o out").stderr, &["--force"]);
    assert_eq!(scratch.run("convert in --safe --to dir -o safe").status, 0);
    assert_eq!(scratch.names("safe"), ["_con.pdf", "copy.png", "index.html"]);
}

#[test]
fn dropping_a_tag_turns_no_text_into_markup_and_nested_markup_is_cleaned_too() {
    let refresh = "meta http-equiv=refresh content=0;url=a>";
    let page = convert(related(&[
        html(&format!(
            "a<<base>{refresh}<iframe srcdoc='<{refresh}<img srcset=\"gone, i 2x\">'></iframe><svg><use href=s#a /></svg>"
        )),
        at("s", "image/svg+xml", &format!("<svg><{refresh}</svg>")),
        png_at("i"),
    ]));
    assert_has(&page, &["a&lt;meta", "srcset=&quot;data:image/png;base64,PNG 2x"]);
    assert_eq!(page.matches("refresh").count(), 1);
}

#[test]
fn attachments_are_neither_swallowed_nor_taken_for_shown() {
    let pdf = part("application/pdf", "Content-ID: <d>\r\nContent-Disposition: attachment; filename=d.pdf", "%PDF-");
    let page = html("<link rel=icon href=cid:d><!--[if mso]><img src=cid:d><![endif]--><div hidden><table><td>");
    assert_in_order(&convert(format!("{MAIL}{}", related(&[page, pdf]))), &["<td></table></div>", ">d.pdf<"]);
}

#[test]
fn cdata_in_xhtml_is_text() {
    let input = part("application/xhtml+xml", "", "<style><![CDATA[p{color:red}]]></style><p><![CDATA[a<b]]></p>");
    for converter in [Converter::new(), Converter::new().safe(true)] {
        assert_has(&convert_with(&converter, &input), &["<style>p{color:red", "a&lt;b"]);
    }
}

#[test]
fn a_page_says_what_it_lacks() {
    for converter in [Converter::new(), Converter::new().safe(true)] {
        let said =
            ["Subject:", "1 picture is missing.", "the attachment “contract.pdf” may be cut short", "The contract."];
        assert_in_order(&convert_with(&converter, fault("page-cut-off")), &said);
        let body = html("<link rel=icon href=i><body background=b><img src=x><img src=x><p style='background:url(c)'>");
        let cut = part("application/pdf; name=a.pdf", "Content-Transfer-Encoding: base64", "JVBER");
        let page = convert_with(&converter, MAIL.to_owned() + &multipart("mixed", &[body, cut]));
        assert_has(&page, &[">2 pictures are only on the web. The attachment “a.pdf” is cut short.<"]);
        assert_lacks(&convert_with(&converter, sample("broken.eml")), &["mhtml-notice"]);
    }
}

#[test]
fn hyperlinks_to_the_web_open_a_new_tab() {
    let page = html("<a target=_top href=http://a/>web</a><a href=#here>here</a>");
    assert_has(
        &convert(format!("{MAIL}{page}")),
        &[r#"<a href="http://a/" target="_blank">web"#, r##"<a href="#here">"##],
    );
    assert_has(&convert(page), &[r#"target="_blank">web"#, r##"<a href="#here">"##]);
}

#[test]
fn in_plain_text_a_url_ends_at_full_width_punctuation() {
    let page = convert(format!(
        "{MAIL}\r\n見て https://example.org/渡し。次は（https://example.org/map）です、a@example.org！"
    ));
    assert_in_order(
        &page,
        &[">https://example.org/渡し</a>。次は（", ">https://example.org/map</a>）です、", ">a@example.org</a>！"],
    );
}
