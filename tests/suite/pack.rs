use mhtml::{LabelMethod, MatchLevel, Message, OmissionReason, Packer, Severity};

use crate::support::*;

fn pack(scratch: &Scratch, packer: &Packer) -> (Vec<u8>, Vec<(String, OmissionReason)>) {
    let mut packed = Vec::new();
    let omissions = packer.pack(scratch.path("site/index.html"), &mut packed).unwrap();
    (packed, omissions.into_iter().map(|omission| (omission.link, omission.reason)).collect())
}

#[cfg(unix)]
#[test]
fn any_names_come_back_by_every_method() {
    const PIECES: [&str; 14] = ["a", " b", "ö", "日本", "%", "%20", "=?x?q?a?=", "(", ")", "&", "'", "#", "+", ".png"];
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..40 {
        let scratch = Scratch::new();
        let mut names: Vec<String> = (0..6)
            .map(|n| (0..random.usize(1..5)).fold(n.to_string(), |name, _| name + PIECES[random.usize(..14)]))
            .collect();
        names.extend(["=?x?q?a?=.png".into(), "n".repeat(200), vec!["é".repeat(100); 3].join("/")]);
        // Every other round the links are escaped as they should be, and in the rest written as they are.
        let link = |name: &str| {
            if round % 2 == 0 {
                name.replace('%', "%25").replace('?', "%3F").replace('#', "%23")
            } else {
                name.to_owned()
            }
        };
        let page: String =
            names.iter().map(|name| format!("<img src=\"{}\">\n", link(name).replace('&', "&amp;"))).collect();
        scratch.write("site/index.html", &page);
        names.iter().for_each(|name| scratch.write(format!("site/{name}"), name));
        for &method in LabelMethod::ALL {
            let (packed, omissions) = pack(&scratch, &Packer::new().labels(method));
            assert_eq!(omissions, []);
            assert!(
                packed.is_ascii()
                    && packed
                        .split_inclusive(|&byte| byte == b'\n')
                        .all(|line| line.ends_with(b"\r\n") && line.len() <= 1000)
            );
            let message = Message::parse(&packed).unwrap();
            let read = message.resolve_at(MatchLevel::Strict).unwrap();
            let bodies: Vec<String> =
                read.links().map(|link| String::from_utf8(link.target().unwrap().body().into()).unwrap()).collect();
            assert_eq!(bodies, names, "{method}");
            assert_eq!(
                read.check().unwrap().iter().find(|finding| finding.severity > Severity::Note),
                None,
                "{method}"
            );
            assert!(method != LabelMethod::Encode || read.root().unwrap().body() == page.as_bytes());
        }
    }
}

#[test]
fn a_label_names_a_charset_that_is_true() {
    let scratch = Scratch::new();
    scratch.write(
        "site/index.html",
        b"<meta charset=windows-1252><img src='a b'><img src=\xe9><link rel=stylesheet href=css/s.css>",
    );
    scratch.write("site/css/s.css", "@charset \"utf-8\"; @import 's.css'; a{b:url(../ö)}");
    ["a b", "é", "ö"].iter().for_each(|name| scratch.write(format!("site/{name}"), "x"));
    let (packed, _) = pack(&scratch, &Packer::new().labels(LabelMethod::Encode).base("http://a.example/"));
    let labels = [
        "=?US-ASCII?Q?http://a.example/a_b?=",
        "=?windows-1252?Q?http://a.example/=E9?=",
        "=?UTF-8?Q?http://a.example/=C3=B6?=",
    ];
    assert_has(str::from_utf8(&packed).unwrap(), &labels);
    assert_eq!(Message::parse(&packed).unwrap().parts().len(), 6);
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_folder_is_read_or_named() {
    let scratch = Scratch::new();
    scratch.write("secret", "secret");
    scratch.write(
        "site/index.html",
        "<img src=../secret><img src=%2e%2e/secret><img src=link><img src=..%2Fsecret><img src=//a.example/i>",
    );
    std::os::unix::fs::symlink("../secret", scratch.path("site/link")).unwrap();
    let (packed, omissions) = pack(&scratch, &Packer::new());
    let reasons: Vec<_> = omissions.iter().map(|omission| omission.1.name()).collect();
    assert_eq!(reasons, ["outside-root", "outside-root", "outside-root", "not-found", "remote"]);
    assert_lacks(
        str::from_utf8(&packed).unwrap(),
        &["c2VjcmV0", scratch.0.path().file_name().unwrap().to_str().unwrap()],
    );
    let (packed, omissions) = pack(&scratch, &Packer::new().root(scratch.path("")));
    assert_eq!((omissions.len(), str::from_utf8(&packed).unwrap().matches("c2VjcmV0").count()), (2, 1));
}

#[test]
fn a_mail_is_reproducible_and_has_a_text_version() {
    let arguments = "pack samples/site/index.html --from Jörg<a@example.org> --to b@example.org,c@example.org --subject Grüße --date 2026-01-05";
    let mail = run(arguments, "").bytes;
    assert_eq!(mail, run(arguments, "").bytes);
    let message = Message::parse(&mail).unwrap();
    let view = mhtml::Renderer::new().render(&message.resolve().unwrap()).unwrap();
    assert_eq!(
        (view.headers.from[0].name.as_deref(), view.headers.to.len(), view.headers.subject.as_deref()),
        (Some("Jörg"), 2, Some("Grüße"))
    );
    assert_eq!(view.text, "The harbour\n\nThe ferry runs every hour. See the timetable <https://example.org/ferry>.");
}

#[test]
fn a_line_break_cannot_add_a_header() {
    for flags in [
        "--subject a\r\nBcc:x@example.org",
        "--from a@example.org\nBcc:x --to b@example.org",
        "--from a@example.org --to b@example.org\nBcc:x",
    ] {
        let refused = run(&format!("pack samples/site/index.html {flags}"), "");
        assert_eq!((refused.status, refused.stdout.as_str()), (2, ""));
        assert_has(&refused.stderr, &["line break"]);
    }
    let long = run(&format!("pack samples/site/index.html --subject {}", "x".repeat(3000)), "").stdout;
    assert!(long.lines().all(|line| line.len() < 100));
}

#[test]
fn mail_text_has_crlf_and_is_never_utf16() {
    let scratch = Scratch::new();
    let page = "\u{feff}<link rel=stylesheet href=a.css>\n<p>Grüße\r<script src=a.js></script>";
    scratch.write("index.html", Vec::from_iter(page.encode_utf16().flat_map(u16::to_le_bytes)));
    scratch.write("a.css", "a{}\nb{}\r\n");
    scratch.write("a.js", "a\nb");
    let mail = scratch.run("pack index.html --from a@example.org --to b@example.org").bytes;
    let message = Message::parse(&mail).unwrap();
    let body = |id: &str| String::from_utf8(message.part(id).unwrap().body().into_owned()).unwrap();
    assert_has(&body("2.1"), &["\r\n<p>Grüße\r\n"]);
    assert_eq!(message.part("2.1").unwrap().parameter("charset").unwrap(), "utf-8");
    let mail = scratch.run("pack index.html --labels encode --from a@example.org --to b@example.org").bytes;
    let message = Message::parse(&mail).unwrap();
    assert_eq!(["2.2", "2.3"].map(|id| message.part(id).unwrap().text()), ["a{}\r\nb{}\r\n", "a\r\nb"]);
}

#[test]
fn a_word_names_the_charset_of_the_document_that_has_the_link() {
    let scratch = Scratch::new();
    scratch.write("index.html", b"<meta charset=shift_jis><img src=\"\x93\xfa.png\">");
    scratch.write("日.png", "x");
    assert_has(&scratch.run("pack index.html --labels encode").stdout, &["=?Shift_JIS?Q?", "=93=FA.png?="]);
}

#[test]
fn a_mail_is_packed_from_memory_with_copies_and_attachments() {
    let packer = mhtml::Packer::new()
        .from("a@x")
        .to("b@x")
        .cc("C <c@x>")
        .attach("é.pdf", "%PDF-1")
        .part("a/s.css", "p{background:url(i.gif)}");
    let mut mail = Vec::new();
    let omissions = packer
        .part("./a/i.gif", "GIF89a")
        .allow_missing(true)
        .pack_html("<link rel=stylesheet href=a/s.css><p>é<img src=Cargo.toml>", &mut mail)
        .unwrap();
    assert_eq!(omissions.iter().map(|omission| &*omission.link).collect::<Vec<_>>(), ["Cargo.toml"]);
    assert_eq!(reached_bodies(&mail, mhtml::MatchLevel::Strict), [b"GIF89a"]);
    let message = mhtml::Message::parse(&mail).unwrap();
    let page = message.resolve().unwrap();
    assert_eq!(
        [&*message.headers().cc[0].to_string(), &page.attachments()[0].name, page.text().trim()],
        ["C <c@x>", "é.pdf", "é"]
    );
}

fn saved(page: &str, files: &[(&str, &str)], method: LabelMethod) -> Vec<u8> {
    let packer =
        files.iter().fold(Packer::new().labels(method), |packer, (name, content)| packer.part(*name, *content));
    let mut packed = Vec::new();
    assert_eq!(packer.pack_html(page, &mut packed).unwrap(), []);
    packed
}

#[test]
fn a_saved_page_loses_what_would_shut_out_its_parts_and_encode_changes_nothing() {
    let page = "<base href=/><meta http-equiv=Content-Security-Policy content=\"default-src 'self'; img-src https:\">\
        <link rel=stylesheet integrity=sha256-x href=a.css><svg><use href=s.svg#i /><use href=s.svg#j /></svg>\
        <img src=s.svg#v><p style='filter:url(s.svg#f)'><audio src=a.wav></audio>";
    let files = [
        ("a.css", "@font-face{src:url(f.ttf?#iefix)}"),
        ("f.ttf", "f"),
        ("s.svg", "<svg><g id='i'>é</g></svg>"),
        ("a.wav", "w"),
    ];
    let labels = |message: &Message<'_>| {
        Vec::from_iter(message.parts().filter_map(|part| Some(part.content_location()?[21..].to_owned())))
    };
    let packed = saved(page, &files, LabelMethod::Escape);
    let message = Message::parse(&packed).unwrap();
    insta::assert_snapshot!(message.part("1").unwrap().text().replace("><", ">\n<"));
    assert_eq!(labels(&message), ["index.html", "a.css", "s.svg", "f.ttf", "s.svg#v"]);
    assert!(message.resolve().unwrap().check().unwrap().iter().all(|finding| finding.severity == Severity::Note));

    let packed = saved(page, &files, LabelMethod::Encode);
    let message = Message::parse(&packed).unwrap();
    assert_eq!(message.part("1").unwrap().text(), page);
    assert!(labels(&message).contains(&"f.ttf?#iefix".into()));
}

#[test]
fn copies_for_fragments_count_against_the_limit_on_output() {
    let page: String = (0..20_000).map(|number| format!("<img src=s.svg#{number}>")).collect();
    let packer = Packer::new().part("s.svg", format!("<svg>{}</svg>", " ".repeat(1 << 20)));
    assert!(matches!(packer.pack_html(&page, Vec::new()), Err(mhtml::Error::Limit { .. })));
}
