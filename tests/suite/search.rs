//! `search`, and `convert` by a query or a list. tests/system holds the index's script to the same vectors.

use std::io::{Cursor, Write};

use base64::Engine;
use mhtml::batch::{Query, Search};
use serde_json::Value;

use crate::batch::manifest;
use crate::support::*;

fn vectors() -> (Scratch, Value) {
    let vectors: Value = serde_json::from_str(include_str!("../fixtures/search-vectors.json")).unwrap();
    let scratch = Scratch::new();
    vectors["mails"]
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, mail)| scratch.write(format!("in/{name}"), mail.as_str().unwrap()));
    (scratch, vectors)
}

fn found(scratch: &Scratch, query: &str, input: &str) -> String {
    let mut subjects = Vec::new();
    let search = Search::new(query.parse().unwrap());
    search
        .for_each([scratch.path(input)], |hit| {
            subjects.extend(hit.entry.message.subject);
            Ok(())
        })
        .unwrap();
    assert_eq!(search.count([scratch.path(input)]).unwrap().found, subjects.len(), "{query}");
    subjects.sort();
    subjects.join(" ")
}

fn converted(scratch: &Scratch, out: &str) -> String {
    let mut subjects =
        Vec::from_iter(manifest(scratch, out).iter().map(|line| line["subject"].as_str().unwrap().to_owned()));
    subjects.sort();
    subjects.join(" ")
}

#[test]
fn the_vectors_hold_in_an_index_in_a_store_and_in_the_inputs() {
    let (scratch, vectors) = vectors();
    scratch.run("convert in -o indexed");
    scratch.run("convert in -o all.warc");
    // So that only the index can answer.
    std::fs::remove_file(scratch.path("indexed/_archive/texts")).unwrap();
    for (query, subjects) in vectors["found"].as_object().unwrap() {
        for input in ["indexed", "all.warc", "in"] {
            assert_eq!(found(&scratch, query, input), *subjects, "{query} in {input}");
        }
    }
    for (query, reason) in vectors["refused"].as_object().unwrap() {
        assert_has(&query.parse::<Query>().unwrap_err().to_string(), &[reason.as_str().unwrap()]);
    }
}

#[test]
fn no_query_panics() {
    let pieces = [
        "a",
        "é",
        "北",
        "1",
        ".",
        ",",
        "@",
        "-",
        "*",
        "\"",
        "(",
        ")",
        " ",
        " OR ",
        "NOT ",
        "to:",
        "after:",
        "+",
        "#",
        "\u{301}",
        "filename:",
    ];
    let mut random = fastrand::Rng::with_seed(31);
    let queries =
        (0..20_000).map(|_| (0..random.usize(1..9)).map(|_| random.choice(pieces).unwrap()).collect::<String>());
    assert!((2000..18_000).contains(&queries.filter(|query| query.parse::<Query>().is_ok()).count()));
}

#[test]
fn an_index_that_is_damaged_or_older_than_the_log_is_passed_over() {
    let (scratch, _) = vectors();
    scratch.run("convert in/Inbox -o out");
    let earlier = (scratch.files("out/_index"), std::fs::read(scratch.path("out/_archive/places")).unwrap());
    scratch.run("convert in/Sent -o out");
    earlier.0.iter().for_each(|(name, content)| scratch.write(format!("out/_index/{name}"), content));
    scratch.write("out/_archive/places", earlier.1);
    assert_eq!(found(&scratch, "python", "out"), "B C");
    scratch.run("convert in/Sent -o out");
    let pieces = scratch.files("out/_index").into_keys().filter(|name| name.contains("terms-"));
    pieces.for_each(|name| scratch.write(format!("out/_index/{name}"), ""));
    assert_eq!(found(&scratch, "python", "out"), "B C");
}

#[test]
fn the_command_prints_a_list_json_csv_or_a_count() {
    let (scratch, _) = vectors();
    scratch.run("convert in -o out");
    let list = "2026-01-05\tAnn Lee <ann@example.org>\tG (deleted)\tout/Trash/G.html\n\
        2026-01-05\tAnn Lee <ann@example.org>\tA\tout/Inbox/A.html\n2025-12-31\tAnn Lee <ann@example.org>\tB\tout/Inbox/Old/B.html\n";
    assert_eq!(scratch.run("search perl out").stdout.replace('\\', "/"), list);
    assert_eq!(scratch.run("search perl out in --count").stdout, "3\n");
    assert_eq!(scratch.run("search --count -perl out").stdout, "7\n");
    assert!(scratch.read("out/manifest.jsonl").contains(&scratch.run("search --json costs out").stdout));
    let csv = scratch.run("search --csv costs out").stdout;
    assert!(csv.lines().count() == 2 && csv.lines().all(|row| scratch.read("out/inventory.csv").contains(row)));
    let statuses = ["perl out", "nowhere out", "form:a out", "perl absent", "-x absent in", "-j1 out in"]
        .map(|rest| scratch.run(&format!("search {rest}")).status);
    assert_eq!(statuses, [0, 1, 2, 2, 2, 2]);
}

#[test]
fn an_archive_in_a_folder_is_searched_and_what_is_no_mail_is_named() {
    let (scratch, _) = vectors();
    scratch.run("convert in -o shelf/out");
    scratch.write("shelf/photo.gif", "GIF89a");
    let run = scratch.run("search --count perl shelf");
    assert_eq!((&*run.stdout, run.stderr.lines().count()), ("3\n", 1));
    assert_has(&run.stderr, &["photo.gif: skipped"]);
}

#[test]
fn what_cannot_be_read_is_named_and_is_not_nothing() {
    let (scratch, _) = vectors();
    scratch.write("in/deep", "Content-Type: message/rfc822\n\n".repeat(200));
    let run = scratch.run("search nowhere in");
    assert_eq!(run.status, 2);
    assert_has(&run.stderr, &["deep: part 1"]);
}

#[test]
fn a_query_selects_and_verify_knows_it() {
    let (scratch, _) = vectors();
    assert_has(&scratch.run("convert in -o out --query harbour --query -dues").stderr, &["11 left out (11 by query)"]);
    assert_eq!(converted(&scratch, "out"), "I");
    assert_eq!(scratch.run("verify out in").status, 0);
    assert_has(
        &scratch.run("convert in -o out --query perl").stderr,
        &["holds 1 message that this selection leaves out"],
    );
}

#[test]
fn a_reviewed_list_chooses_mails_with_all_their_copies() {
    let (scratch, _) = vectors();
    scratch.write("in/twin", scratch.read("in/Inbox/A").replace("Free", "Other"));
    scratch.run("convert in -o out");
    for (number, input) in ["in", "out"].into_iter().enumerate() {
        let csv = scratch.run(&format!("search --csv free-software {input}")).stdout;
        scratch.write("list.csv", csv.replace("\",\"", "\";\"").replacen(',', ";", 21));
        scratch.run(&format!("convert in -o only{number} --only list.csv"));
        assert_eq!(converted(&scratch, &format!("only{number}")), "A F F F");
        for _ in 0..2 {
            assert_eq!(
                scratch.run(&format!("convert in -o rest{number} --except list.csv --left-out left.csv")).status,
                0
            );
        }
        assert_eq!(converted(&scratch, &format!("rest{number}")), "A B C D E G H I J");
        assert_eq!(scratch.read("left.csv").matches(",list\r\n").count(), 4);
        assert_eq!(scratch.run(&format!("verify rest{number} in")).status, 0);
    }
    scratch.write("ids", "<C@ids.example>\nabsent@ids.example");
    let run = scratch.run("convert in -o ids.mbox --except ids --since 2026-02 --left-out ids");
    assert_has(&run.stderr, &["ids"]);
    assert_eq!(run.status, 2);
    let run = scratch.run("convert in -o by-id --except ids --since 2026-02");
    assert_has(&run.stderr, &["absent@ids.example is on the list, but not in the inputs"]);
    assert_lacks(&(run.stderr + &scratch.read("by-id/_archive/log.jsonl")), &["C@ids"]);
}

#[test]
fn a_list_that_would_not_withhold_its_mail_is_refused() {
    let (scratch, _) = vectors();
    let csv = scratch.run("search --csv costs in").stdout;
    let (_, row) = csv.split_once('\n').unwrap();
    let sheet = zip(&[("xl/workbook.xml", b"<a/>")]);
    for list in [&sheet[..], b"", row.as_bytes(), b"output,subject\nA.html,A", b"source,message\nin/Inbox/A,"] {
        scratch.write("list", list);
        assert_eq!(scratch.run("convert in --except list -o out").status, 2, "{}", String::from_utf8_lossy(list));
        assert!(!scratch.path("out").exists());
    }
    let mail = row.rsplit(',').nth(2).unwrap();
    for list in [&format!("Withheld, 2026\n\n,,\n{}Total,1", &csv[3..]), mail, "Subject;Message-ID\nA;A@ids.example"] {
        scratch.write("list", list);
        assert_has(&scratch.run("convert in --except list --to jsonl").stderr, &["1 left out"]);
    }
}

#[test]
fn lines_of_json_have_the_text_in_a_stream_a_file_and_a_folder() {
    let (scratch, _) = vectors();
    let stream = scratch.run("convert in --to jsonl --query dues").stdout;
    let line: Value = serde_json::from_str(&stream).unwrap();
    assert_eq!(
        [&line["text"], &line["attachments"][1]["text"], &line["folder"]],
        ["See the files", "rise sharply", "Inbox"]
    );
    scratch.run("convert in --to jsonl --query dues -o folder");
    assert_eq!(scratch.read("folder/Inbox/H.json"), stream);
    scratch.run("convert in -o all.jsonl");
    assert_eq!(scratch.read("all.jsonl"), scratch.run("convert in --to jsonl").stdout);
    scratch.write("list", "H@ids.example");
    scratch.run("remove all.jsonl list");
    assert_eq!((scratch.read("all.jsonl").lines().count(), found(&scratch, "harbour", "all.jsonl")), (11, "I".into()));
    assert_eq!(scratch.run("convert in --to jsonl --skip-duplicates").stdout.lines().count(), 11);
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Its one page has `commands`, and a form `/X` that draws itself.
fn pdf(commands: &str) -> Vec<u8> {
    let stream =
        |extra: &str, content: &str| format!("<<{extra}/Length {}>>\nstream\n{content}\nendstream", content.len());
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".into(),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>/XObject<</X 6 0 R>>>>>>".into(),
        stream("", commands),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
        stream("/Subtype/Form/BBox[0 0 9 9]", "/X Do"),
    ];
    let (mut file, mut table) = (String::from("%PDF-1.4\n"), String::from("xref\n0 7\n0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<</Size 7/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len()).into()
}

fn with_files(subject: &str, files: &[(&str, &[u8])]) -> String {
    let file = |(name, content): &(&str, &[u8])| {
        let encoded = base64::engine::general_purpose::STANDARD.encode(content);
        part(&format!("application/octet-stream; name=\"{name}\""), "Content-Transfer-Encoding: base64", &encoded)
    };
    let parts = Vec::from_iter([part("text/plain", "", "Attached")].into_iter().chain(files.iter().map(file)));
    format!("From: a@example.org\r\nSubject: {subject}\r\n{}", multipart("mixed", &parts))
}

#[test]
fn attachments_are_searched_inside_whatever_they_are_called() {
    let word = zip(&[
        ("[Content_Types].xml", br#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>"#),
        ("_rels/.rels", br#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>"#),
        ("word/document.xml", br#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>Tide ta</w:t></w:r><w:r><w:t>bles</w:t></w:r></w:p></w:body></w:document>"#),
    ]);
    let open = zip(&[
        ("mimetype", b""),
        ("content.xml", b"<a><text:p>Tide<text:s/>t&#97;<text:span>bles</text:span></text:p></a>"),
    ]);
    let printed = pdf("BT /F 9 Tf (Tide tables) Tj ET");
    let utf16 = Vec::from_iter("\u{feff}Tide tables".encode_utf16().flat_map(u16::to_le_bytes));
    let forwarded = with_files("Inner", &[("deep.pdf", &printed)]);
    let files: [(&str, &[u8]); 11] = [
        ("aside.rtf", br"{\rtf1{\header a}Tide{\footnote tables}b}"),
        ("ics.ics", b"BEGIN:VCALENDAR\r\nDESCRIPTION:a\\nTide ta\r\n bles\r\n"),
        ("docx.doc", &word),
        ("odt.odt", &open),
        ("pdf", &printed),
        ("rtf.doc", br"{\rtf1 Tide {\b ta}bles}"),
        ("html.xls", b"<html><style>p{}</style><p>Tide <b>ta</b>bles"),
        ("utf16.txt", &utf16),
        ("zip.zip", &zip(&[("a/inner.docx", &word)])),
        ("mail.eml", forwarded.as_bytes()),
        ("zipped-mail.zip", &zip(&[("a.eml", forwarded.as_bytes())])),
    ];
    let scratch = Scratch::new();
    files.iter().for_each(|file| scratch.write(format!("in/{}.eml", file.0), with_files(file.0, &[*file])));
    scratch.run("convert in -o out");
    assert_eq!(found(&scratch, "-\"tide tables\" OR has:unsearched", "out"), "");
    assert_eq!(found(&scratch, "filename:inner.docx OR filename:deep.pdf", "out"), "mail.eml zip.zip zipped-mail.zip");
    assert_eq!(scratch.run("search --count tide-tables in").stdout, "11\n");
}

#[test]
fn a_word_that_a_line_end_parts_is_found_and_a_scan_in_the_body_is_unsearched() {
    let scratch = Scratch::new();
    let printed = pdf("BT /F 9 Tf 0 50 Td (compen-) Tj 0 -20 Td (sation) Tj ET");
    scratch.write("in/a.eml", with_files("Parted", &[("a.pdf", &printed)]));
    let picture = part("image/gif", "Content-ID: <a>", &format!("GIF89a{}", "x".repeat(20_000)));
    let scan = multipart("related", &[part("text/html", "", "<img src=cid:a>Sent from my phone"), picture]);
    scratch.write("in/b.eml", format!("From: a@example.org\r\nSubject: Scan\r\n{scan}"));
    scratch.run("convert in -o out");
    assert_eq!([found(&scratch, "compensation", "out"), found(&scratch, "has:unsearched", "out")], ["Parted", "Scan"]);
}

#[test]
fn a_hostile_attachment_costs_only_itself() {
    let nested = (0..8).fold(b"x".to_vec(), |inner, _| zip(&[("a.zip", &inner)]));
    let files: [(&str, &[u8]); 6] = [
        ("endless.pdf", &pdf("/X Do")),
        ("panic.pdf", &pdf("BT /Absent 9 Tf (a) Tj ET")),
        ("bomb.zip", &zip(&[("a", &[b'a'; 3 << 20])])),
        ("nested.zip", &nested),
        ("blank.pdf", &pdf("")),
        ("good.pdf", &pdf("BT /F 9 Tf (Survivor) Tj ET")),
    ];
    let scratch = Scratch::new();
    scratch.write("in/a", with_files("Hostile", &files));
    let run = scratch.run("convert in -o out --max-output 1M");
    assert_eq!((run.status, run.stderr.lines().count()), (0, 1), "{}", run.stderr);
    assert_eq!(found(&scratch, "survivor has:unsearched", "out"), "Hostile");
    let line = manifest(&scratch, "out").remove(0);
    let reasons = line["attachments"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| format!("{}: {}\n", file["name"], file["unsearched"]));
    insta::assert_snapshot!(reasons.collect::<String>());
}

#[test]
fn what_only_the_plain_version_says_is_found_and_withholds_its_mail() {
    let scratch = Scratch::new();
    let versions =
        [part("text/plain", "", "The Ferry leaves.\r\n\r\nAsk the barrister."), html("<p>The ferry leaves.")];
    scratch.write("in/a.eml", format!("To: a@example.org\r\nSubject: A\r\n{}", multipart("alternative", &versions)));
    assert_eq!(scratch.run("convert in -o out").status, 0);
    assert_eq!([found(&scratch, "barrister", "in"), found(&scratch, "barrister", "out")], ["A", "A"]);
    assert_has(&scratch.run("convert in --query=-barrister --to eml -o request").stderr, &["1 left out"]);
    let line: Value = serde_json::from_str(&scratch.run("convert in --to jsonl").stdout).unwrap();
    assert_eq!([&line["text"], &line["only_in_plain_version"]], ["The ferry leaves.", "Ask the barrister.\n"]);
}

#[test]
fn a_plain_version_is_found_by_its_phrases_and_in_any_copy() {
    let scratch = Scratch::new();
    let page = html("<p>We accept 19.95 and do not ask.");
    for (name, plain) in [("a", "We accept 19.95"), ("b", "We do not\r\naccept"), ("c", "95.19"), ("d", "do not ask")] {
        let body = multipart("alternative", &[part("text/plain", "", plain), page.clone()]);
        scratch.write(
            format!("in/{name}.eml"),
            format!("From: a@example.org\r\nMessage-ID: <a@x>\r\nSubject: A\r\n{body}"),
        );
    }
    for out in ["out", "all.mbox"] {
        let converted = scratch.run(&format!("convert in --skip-duplicates -o {out}"));
        assert_has(&converted.stderr, &["3 messages converted"]);
        for query in ["95.19", "\"we do not accept\"", "19.95"] {
            assert_eq!(found(&scratch, query, out), "A", "{query}");
        }
    }
}
