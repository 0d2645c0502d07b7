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
