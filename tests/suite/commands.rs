use std::io::Read;
use std::process::Stdio;

use crate::support::*;

#[test]
fn links_and_parts_as_text() {
    let listings = [
        "links samples/legacy-query.mhtml",
        "parts samples/encoded-labels.mhtml",
        "links samples/mailbox.mbox",
        "parts samples/mailbox.mbox",
    ];
    insta::assert_snapshot!(listings.map(|arguments| format!("$ {arguments}\n{}", run(arguments, "").stdout)).concat());
}

#[test]
fn cat_finds_a_part_by_id_url_or_link() {
    let by_id = run("cat samples/escaped-labels.mhtml 2", "").bytes;
    assert!(by_id.starts_with(b"\x89PNG"));
    for name in ["harbour%20view.png", "HTTPS://example.org/escaped/./harbour%20view.png"] {
        assert_eq!(run(&format!("cat samples/escaped-labels.mhtml {name}"), "").bytes, by_id);
    }
    assert_eq!(run("cat - cid:harbour@example.org", sample("newsletter.eml")).bytes, by_id);
    assert_eq!(run("cat samples/mailbox.mbox --message 1 1.2.2", "").bytes, by_id);
    let absent = run("cat samples/newsletter.eml 1.9", "");
    assert_eq!((absent.status, absent.stderr.contains("no part is \"1.9\"")), (2, true));
}

#[test]
fn what_is_no_message_is_named() {
    let cases: [(&[u8], &str); 6] = [
        (b"<!DOCTYPE html>", "HTML"),
        (b"PK\x03\x04", "ZIP"),
        (b"%PDF-1.7", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Outlook .msg"),
        (b"", "empty"),
        (b"name: value\n", "text"),
    ];
    for (input, seems) in cases {
        let refused = run("convert -", input);
        assert_eq!((refused.status, refused.stdout.as_str()), (2, ""));
        assert_has(&refused.stderr, &["standard input: not a MIME message", seems]);
    }
}

#[test]
fn raw_mime_is_refused_rather_than_shown() {
    let refused = run("convert -", "Content-Type: multipart/related; boundary=b\n\nContent-Type: text/html\n\n<p>=3D");
    assert_eq!(refused.status, 2);
    assert_has(&refused.stderr, &["boundary never occurs"]);
}

#[test]
fn missing_links_and_damage_are_warnings_that_stay_text() {
    let converted = run("convert -", related(&[html("<img src='cid:\x1b[2J'>")]).trim_end_matches(['-', '\r', '\n']));
    assert_eq!(converted.status, 0);
    assert_has(&converted.stderr, &["image \"cid:\\u{1b}[2J\" finds no part", "[unclosed-multipart]"]);
    assert_lacks(&converted.stderr, &["\x1b"]);
    assert_lacks(&run("links --json -", html("<img src='\u{9b}\u{2028}'>")).stdout, &["\u{9b}", "\u{2028}"]);
}

#[test]
fn nothing_is_overwritten_without_force() {
    let scratch = Scratch::new();
    scratch.write("in", sample("broken.eml"));
    scratch.write("out.html", "mine");
    assert_eq!((scratch.run("convert in -o out.html").status, scratch.read("out.html").as_str()), (2, "mine"));
    assert_eq!(scratch.run("convert in -o out.html --force").status, 0);
    assert_has(&scratch.read("out.html"), &["Boats for hire"]);
    assert_has(&scratch.run("convert absent -o other.html").stderr, &["cannot read absent"]);
    assert_eq!(scratch.names(""), ["in", "out.html"]);
}

fn large_message() -> String {
    related(&[html("<img src=i>"), part("image/png", "Content-Location: http://example.org/i", &"x".repeat(6 << 20))])
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    scratch.write("in", large_message());
    let mut child =
        binary().arg("convert").arg(scratch.path("in")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_no_file() {
    let scratch = Scratch::new();
    scratch.write("in", large_message());
    for format in ["html", "dir", "warc"] {
        let failed = scratch.shell(&format!("ulimit -f 100; mhtml convert in --to {format} -o out"));
        assert_eq!(failed.status, 2);
        assert_has(&failed.stderr, &["too large"]);
        assert_eq!(scratch.names(""), ["in"]);
    }
}

/// Stops a long conversion once its temporary file is there, lets `upset` act, and lets it go on.
#[cfg(unix)]
fn upset_conversion(upset: impl FnOnce(&Scratch, &dyn Fn(&str))) -> String {
    let scratch = Scratch::new();
    let picture = part("image/png", "Content-Location: http://example.org/i", &"x".repeat(6 << 20));
    // The fragments keep the picture from being shared, so there is much to write.
    scratch.write("in", related(&[html(&"<img src=i#a>".repeat(70)), picture]));
    let child = binary()
        .current_dir(scratch.path(""))
        .args(["convert", "in", "-o", "out.html"])
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let signal = |name: &str| assert_eq!(scratch.shell(&format!("kill -{name} {}", child.id())).status, 0);
    while std::fs::read_dir(scratch.path("")).unwrap().count() == 1 {
        std::thread::yield_now();
    }
    signal("STOP");
    upset(&scratch, &signal);
    signal("CONT");
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success());
    assert_eq!(scratch.names(""), ["in"]);
    String::from_utf8(output.stderr).unwrap()
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_file() {
    assert_has(&upset_conversion(|_, signal| signal("INT")), &["interrupted"]);
}

#[cfg(unix)]
#[test]
fn an_input_that_shrinks_leaves_no_file() {
    assert_has(&upset_conversion(|scratch, _| scratch.write("in", "")), &["in: the file shrank"]);
}

#[test]
fn url_shows_each_context() {
    insta::assert_snapshot!(
        run("url a\\e\u{301}?e\u{301}☃ --base http://bücher.example/ --charset windows-1258 --explain", "").stdout
    );
    assert_eq!(run("url http://a/e\u{301} --context iri", "").stdout, "http://a/e%CC%81\n");
    assert_has(&run("url a.png", "").stderr, &["needs a base"]);
}

#[test]
fn the_manual_and_completions_come_from_the_definitions() {
    assert_has(&run("man", "").stdout, &[".TH mhtml", "mhtml\\-convert"]);
    assert_has(&run("man convert", "").stdout, &["\\-\\-allow\\-network"]);
    assert_has(&run("completions bash", "").stdout, &["--allow-network"]);
    assert_has(&run("convert --help", "").stdout, &["Examples:"]);
}

#[test]
fn pdf_without_a_browser_says_what_to_install_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.write("in/a.eml", sample("broken.eml"));
    for arguments in ["in/a.eml -o a.pdf", "in --to pdf -o out"] {
        let failed = scratch.run(&format!("convert {arguments} --browser ./absent"));
        assert_has(&failed.stderr, &["cannot start ./absent", "Chromium, Chrome or Edge; install one"]);
        assert_eq!((failed.status, scratch.names("")), (2, vec!["in/a.eml".to_owned()]));
    }
}

#[test]
fn view_fills_in_its_templates() {
    let view = |flags: &str| run(&format!("view samples/newsletter.eml {flags}"), "").stdout;
    let proxied = view("--fragment m --part-url /p/{id}/x --remote-url /proxy?u={url}");
    assert_has(&proxied, &["\"m-banner\" src=\"/p/1.2.2/x\"", "/proxy?u=https%3A%2F%2Ftracker.example.com%2Fopen.gif"]);
    assert_has(
        &view("--remote-url {url} --part-url /p/"),
        &["src=\"https://tracker.example.com/open.gif\"", "\"/p/1.2.2\""],
    );
    assert_has(&view("--json"), &["\"blocked\":[\"https://tracker.example.com/open.gif\"]"]);
}
