use std::io::Write;

use crate::filter::report;
use crate::support::*;
use crate::tnef;

const PROGRAM: &[u8] = b"MZ\x90\0\x03\0\0\0";

fn fires(condition: &str, input: &str) -> bool {
    let report = report(&format!("[[rule]]\n{condition}\naction = 'mark'"), input);
    assert_lacks(&report, &["error"]);
    report.contains("verdict=mark")
}

#[test]
fn rules_on_markup_fire_wherever_it_stands() {
    for (on, markup) in [
        ("script", "<SCRIPT>a()</script>"),
        ("script", "<script type=module src=a></script>"),
        ("script", "<img src=a OnError=b>"),
        ("script", "<a href=' java&#9;script:a'>"),
        ("script", "<iframe srcdoc='&lt;script>'></iframe>"),
        ("script", "<!--[if IE]><script></script><![endif]-->"),
        ("form", "<noscript><form>"),
        ("password-field", "<input TYPE=' Password'>"),
        ("deceptive-link", "<a href=//evil.example>https://<b>bank</b>.example/</a>"),
    ] {
        let attached = multipart(
            "mixed",
            &[part("text/plain", "", "Hi"), part("text/html", "Content-Disposition: attachment", markup)],
        );
        let in_tnef = tnef::mail("", &tnef::tnef(&[(0x1013_0102, markup.as_bytes())], &[]));
        let as_file = |name: &str, content: &str| {
            binary_part(&format!("application/octet-stream; name={name}"), content.as_bytes())
        };
        let disguised =
            [as_file("a.HTM", markup), as_file("a", &format!("<html>{markup}")), as_file("a.eml", &html(markup))];
        for input in [html(markup), in_base64(&html(markup)), attached, in_tnef].into_iter().chain(disguised) {
            assert!(fires(&format!("on = ['{on}']"), &input), "{input}");
        }
    }
    assert!(fires(
        "on = ['script']",
        &part("image/svg+xml", "", "<svg xmlns='http://www.w3.org/2000/svg' onload='a'/>")
    ));
}

#[test]
fn harmless_markup_fires_none() {
    let body =
        "<script type=application/ld+json>{}</script><!-- <form> --><p only>&lt;script> onclick=<input name=password>
        <a href=https://www.shop.example/a>https://shop.example</a><a href=https://shop.example>Read more</a>";
    assert!(!fires("on = ['script', 'form', 'password-field', 'deceptive-link']", &html(body)));
}

fn zip_of(names: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"content").unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_program_is_found_by_name_or_content_and_inside_wrappings() {
    let disguised = binary_part("image/png; name=a.png", PROGRAM);
    for input in [
        part("text/plain", "Content-Disposition: attachment; filename=\"a.pdf.EXE. \"", "x"),
        part("text/plain; name=a.exe", "Content-Disposition: attachment; filename=a.txt", "x"),
        binary_part("text/plain", PROGRAM),
        binary_part("application/octet-stream", &zip_of(&["a.txt", "b/c.exe"])),
        in_base64(&disguised),
        binary_part("application/octet-stream; name=a.eml", disguised.as_bytes()),
        part("text/plain", "Content-Disposition: attachment; filename=a.exe; filename*=utf-8''a.txt", "x"),
        tnef::mail("", &tnef::tnef(&[], &[tnef::attachment(&[(0x3701_0102, PROGRAM)])])),
        part("text/plain", "", "Hi\r\nbegin 644 a.exe\r\n#86)C\r\n`\r\nend\r\n"),
    ] {
        for written in ["exe", ".EXE", "*.exe"] {
            assert!(fires(&format!("attachment-extensions = ['{written}']"), &input), "{input}");
        }
    }
    assert!(fires("attachment-types = ['application/x-msdownload']", &disguised));
    assert!(fires("attachment-types = 'image/*'", &disguised));
    assert!(fires("attachment-extensions = 'tar.gz'", &part("text/plain; name=a.tar.gz", "", "x")));
    assert!(fires("attachment-extensions = 'html'", &part("text/html; name=a.htm", "", "x")));
    assert!(!fires("attachment-extensions = 'com'", &part("message/rfc822; name=\"From shop.com\"", "", &html(""))));
}

#[test]
fn a_body_is_no_attachment_and_a_document_is_no_archive() {
    let rule = "attachment-types = ['text/html', 'application/zip']\nattachment-extensions = ['exe', 'html', 'zip']";
    assert!(!fires(rule, &multipart("alternative", &[part("text/plain", "", "MZ is a.exe"), html("<html>")])));
    assert!(!fires(rule, &binary_part("application/octet-stream; name=a.docx", &zip_of(&["[Content_Types].xml"]))));
    assert!(fires(rule, &binary_part("application/octet-stream; name=a.docx", &zip_of(&["a.txt"]))));
    let jar = binary_part("application/octet-stream; name=a.docx", &zip_of(&["mimetype", "META-INF/MANIFEST.MF"]));
    assert!(fires(rule, &jar) && fires("attachment-extensions = 'jar'", &jar));
}

#[test]
fn a_rule_can_hold_what_a_signature_kept_from_an_action() {
    let policy = "actions.block-remote = 'trackers'\nrule = [{on = ['withheld'], action = 'quarantine'}]";
    let tracked = html("<img src=//tracker.example/t width=1>");
    assert_has(&report(policy, format!("DKIM-Signature: v=1\r\n{tracked}")), &["verdict=quarantine"]);
    assert_has(&report(policy, tracked), &["verdict=pass"]);
}
