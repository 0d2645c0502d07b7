use crate::support::*;

fn faulty_mail() -> String {
    let links = "<img src=cid:gone>\r\n<img src=Logo.PNG> <img src=%7Ea><img src='b c'><img src=cid:ID><img src=d><img src=//tracker.example/t>";
    let parts = [
        html(links),
        png_at("logo.png"),
        png_at("~a"),
        png_at("b%20c"),
        png("Content-ID: <id>"),
        png_at("d"),
        png_at("d"),
        png_at("é"),
    ];
    format!("{MAIL}{}", related(&parts).replacen("AAAAsA", "AAAA*sA", 1))
}

#[test]
fn each_kind_of_finding_is_explained() {
    let checked = run("check --notes -", faulty_mail());
    assert_eq!(checked.status, 1);
    insta::assert_snapshot!(checked.stdout);
}

#[test]
fn clean_files_give_no_noise() {
    let chromium = [
        part(
            "text/html",
            "Content-Location: http://example.org/",
            "<link rel=stylesheet href=cid:css-1@mhtml.blink><picture><source srcset='i, j 2x'><img src=k></picture>",
        ),
        part(
            "text/css",
            "Content-Location: cid:css-1@mhtml.blink",
            "a{background:url(unused.png)}b{background:url(i)}",
        ),
        png_at("i"),
        png_at("loaded-by-script"),
    ];
    let saved = format!("From: <Saved by Blink>\n{}", related(&chromium).replace('\r', ""));
    let checked =
        run("check - samples/newsletter.eml samples/encoded-labels.mhtml samples/escaped-labels.mhtml", saved);
    assert_eq!((checked.status, checked.stdout.as_str(), checked.stderr.as_str()), (0, "", ""));
}

#[test]
fn an_unusable_file_does_not_stop_the_others() {
    assert_eq!(run("check README.md", "").status, 2);
    let checked = run("check README.md samples/mailbox.mbox", "");
    assert_eq!(checked.status, 1);
    assert_has(&checked.stdout, &["samples/mailbox.mbox, message 2: warning"]);
}

fn codes_for_senders(input: &str) -> Vec<&'static str> {
    let findings = mhtml::Message::parse(input.as_bytes()).unwrap().resolve().unwrap().check().unwrap();
    findings
        .iter()
        .filter(|finding| finding.severity > mhtml::Severity::Note)
        .map(|finding| finding.code.name())
        .collect()
}

#[test]
fn a_sender_is_told_what_will_not_show() {
    let long = "<p>words</p>\r\n".repeat(8000);
    for (markup, expected) in [
        ("<a href=/leave>", &["relative-hyperlink"][..]),
        ("<base href=https://example.org/><a href=www.example.org>", &["relative-hyperlink"]),
        ("<img src=http://localhost:3000/a.png>", &["local-address"]),
        ("<img src=http://192.168.0.2/a.png><a href=http://[::1]/>", &["local-address"; 2]),
        ("<img src=C:\\a.png><img src=file:///a.png>", &["local-address"; 2]),
        ("<link rel=stylesheet href=https://example.org/a.css>", &["linked-stylesheet"]),
        ("<script>a</script><script>b</script><p onclick=a><a href=javascript:a>", &["script-in-mail"; 3]),
        ("<img src=data:image/png;base64,AAAA>", &["data-picture"]),
        ("<img src=https://example.org/a.SVG?1><svg></svg>", &["svg-picture"; 2]),
        (&long, &["clipped-html"]),
        ("<a href=#top><a href=mailto:a@example.org><img src=https://localhost.example.org/a.png>", &[]),
        (
            "<script type=application/ld+json>{}</script><link rel=stylesheet href=https://fonts.googleapis.com/css>",
            &[],
        ),
    ] {
        assert_eq!(codes_for_senders(&format!("{MAIL}{}", html(markup))), expected, "{markup}");
    }
    let large =
        multipart("mixed", &[part("text/plain", "", "Hello"), part("text/csv", "", &"1,2\r\n".repeat(2_100_000))]);
    assert_eq!(codes_for_senders(&format!("{MAIL}{large}")), ["oversized-mail"]);
    assert_eq!(codes_for_senders(&at("http://localhost/", "text/html", "<a href=/a><script>a</script>")), [""; 0]);
}

#[test]
fn what_is_for_senders_marks_no_mail_in_an_archive_and_is_no_trigger() {
    let scratch = Scratch::new();
    scratch.write("in/a.eml", format!("{MAIL}{}", html("<a href=/leave>Leave</a><script>a</script>")));
    assert_eq!(scratch.run("convert in -o out").status, 0);
    assert_lacks(&scratch.read("out/manifest.jsonl"), &["lacks", "relative-hyperlink"]);
    scratch.write("policy.toml", "[[rule]]\non = ['relative-hyperlink']\naction = 'reject'");
    assert_has(&scratch.run("filter --config policy.toml --check-config").stderr, &["relative-hyperlink"]);
}
