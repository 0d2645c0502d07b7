//! What a batch knows of its messages, and the index that it makes of that. tests/system has the index in browsers.

use serde_json::json;

use crate::batch::manifest;
use crate::support::*;

fn letter(id: &str, fields: &str, body: &str) -> String {
    let header = format!("From: Ann <ann@example.org>\r\nTo: bo@example.org\r\nMessage-ID: <{id}@example.org>\r\n");
    format!("{header}{fields}Date: 5 Jan 2026 09:30 +0100\r\n{body}")
}

fn with_file(text: &str, file: &str) -> String {
    multipart("mixed", &[part("text/plain", "", text), part("text/csv; name=a.csv", "", file)])
}

#[test]
fn the_manifest_has_people_references_and_attachments() {
    let scratch = Scratch::new();
    let fields = "Cc: c@x, D <d@x>\r\nBcc: e@x\r\nReferences: <r@x>\r\nIn-Reply-To: <s@x>\r\n";
    scratch.write("in/a", letter("a", fields, &with_file("Hello\r\n> Quoted", "1,2")));
    scratch.run("convert in -o out");
    let entry = &manifest(&scratch, "out")[0];
    let names = ["recipients", "cc", "bcc", "message_id", "references", "preview", "attachments"];
    let file = json!({"name": "a.csv", "size": 3});
    let expected =
        json!([["bo@example.org"], ["c@x", "D <d@x>"], ["e@x"], "a@example.org", ["r@x", "s@x"], "Hello", [file]]);
    assert_eq!(json!(names.map(|name| &entry[name])), expected);
}

#[test]
fn a_mail_is_known_again_in_another_container_but_not_by_its_id_alone() {
    let scratch = Scratch::new();
    let mail = letter("a", "Subject: Tides\r\n", &with_file("High at\r\nnoon", "1,2\r\n3,4"));
    let stored = mail.replace("\r\n", "\n").replace("at\nnoon", "at noon");
    scratch.write("in/a.eml", &mail);
    scratch.write("in/b.mbox", format!("From - 1:2\nX-Gmail-Labels: Inbox\nReceived: by x\n{stored}\n").repeat(2));
    scratch.write("in/c.eml", mail.replace("noon", "dawn"));
    scratch.write("in/d.eml", mail.replace("3,4", "3,5"));
    scratch.write("in/e.eml", letter("e", "Subject: Re: Tides\r\n", "\r\nThanks"));
    scratch.write("in/f.eml", letter("f", "Subject: Winds\r\n", "\r\nThanks"));
    scratch.run("convert in -o out");
    scratch.run("convert in/a.eml in/c.eml -o out --to eml");
    let mut entries = manifest(&scratch, "out");
    assert!(entries.extract_if(.., |entry| entry["to"] == "eml").all(|entry| entry["duplicate_of"].is_null()));
    let duplicates: Vec<_> = entries.iter().map(|entry| &entry["duplicate_of"]).collect();
    assert_eq!(json!(duplicates), json!([null, "a.html", "a.html", null, null, null, null]));
    let joined: Vec<_> = entries.iter().map(|entry| entry["conversation"] == entries[0]["conversation"]).collect();
    assert_eq!(joined, [true, true, true, true, true, true, false]);
}

#[test]
fn the_list_says_what_is_wrong_and_keeps_deleted_mail_apart() {
    let scratch = Scratch::new();
    scratch.write(
        "in/deep/untitled.mht",
        html("<link rel=icon href=i><img src=cid:a><style>@font-face{src:url(f)}</style>"),
    );
    scratch.write("in/cut.eml", fault("page-cut-off"));
    scratch.write("in/nested", "Content-Type: message/rfc822\n\n".repeat(200));
    scratch.write("in/Trash/gone.eml", letter("a", "Subject: Thrown away\r\n", "\r\nx"));
    for name in ["Trash/twice.eml", "Inbox/twice.eml"] {
        scratch.write(format!("in/{name}"), letter("b", "Subject: Twice {{version}}\r\n", "\r\nx"));
    }
    scratch.run("convert in -o out");
    let index = scratch.read("out/index.html");
    let minor = "minor\">1 favicon is only on the web.</span><span class=\"note minor\">1 font is";
    assert_in_order(&index, &[">untitled.mht<", "lost\">1 picture is missing.", minor]);
    assert_has(
        &index,
        &["“contract.pdf” may be cut short.", "Damaged: it breaks off", "Not converted: in/nested: part 1"],
    );
    assert_has(&index, &["With problems (3)", "Deleted and junk (1)", "\"Inbox/twice.html\""]);
    assert_lacks(&index, &["Thrown away", "Trash/twice.html"]);
    assert_eq!(index.matches("Twice {{version}}").count(), 1);
    assert_in_order(&index_files(&scratch, "out", "pages/discarded"), &["Thrown away", "<b>deleted</b>"]);
}

#[test]
fn a_folder_of_the_users_is_not_taken_for_the_index() {
    let scratch = Scratch::new();
    scratch.write("in/_index/a.eml", sample("broken.eml"));
    scratch.write("taken/_index/pages/mine", "mine");
    assert_has(&scratch.run("convert in -o taken").stderr, &["_index exists; use --force"]);
    scratch.run("convert in -o out");
    assert_has(&scratch.names("out").concat(), &["index/a.html"]);
}

/// The files in `_index` whose names begin with `start`, one after the other.
fn index_files(scratch: &Scratch, out: &str, start: &str) -> String {
    let files = scratch.files(&format!("{out}/_index")).into_iter().filter(|(name, _)| name.starts_with(start));
    String::from_utf8(files.flat_map(|(_, content)| content).collect()).unwrap()
}

#[test]
fn the_index_is_the_same_however_many_runs_it_took() {
    let scratch = Scratch::new();
    // Enough words for several segments.
    let words = |seed: usize| (0..8000).map(|word| format!("{:032} ", word * seed)).collect::<String>();
    let add = |number: usize| {
        scratch
            .write(format!("in/{number}"), letter(&number.to_string(), "", &format!("\r\n{}", words(number % 2 + 1))))
    };
    (10..46).filter(|number| number % 15 != 0).for_each(add);
    scratch.run("convert in -o grown");
    (10..46).for_each(add);

    assert_has(&scratch.run("convert in -o grown").stderr, &["3 messages converted"]);
    scratch.run("convert in -o whole");
    assert!(scratch.names("whole/_index/search").iter().filter(|name| name.ends_with(".json")).count() > 1);
    assert!(scratch.files("grown") == scratch.files("whole"));

    let piece = scratch.names("grown/_index/search").remove(0);
    std::fs::remove_file(scratch.path("grown/_index/search").join(piece)).unwrap();
    assert_has(&scratch.run("convert in -o grown").stderr, &["0 messages converted"]);
    assert!(scratch.files("grown") == scratch.files("whole"));
}

#[test]
fn a_run_writes_only_the_segment_and_the_pages_that_change() {
    let scratch = Scratch::new();
    let mail = |number: usize| {
        format!("From a 1:2\n{}\n", letter(&number.to_string(), "", &format!("\r\n{}\r\n", "word ".repeat(600))))
    };
    scratch.write("old.mbox", (0..1500).map(mail).collect::<String>());
    scratch.write("new.eml", letter("new", "Date: 1 Jan 2001 10:00 +0000\r\n", "\r\nOlder than all"));
    scratch.run("convert old.mbox -o out --to eml");
    let before = scratch.files("out/_index");
    scratch.run("convert new.eml -o out/ --to eml");
    let after = scratch.files("out/_index");
    for (kind, most) in [("summary.json", 1), (".html", 2)] {
        let (kept, new): (Vec<_>, Vec<_>) = after
            .iter()
            .filter(|(name, _)| name.ends_with(kind))
            .partition(|(name, content)| before.get(*name) == Some(content));
        assert!(kept.len() > 1 && (1..=most).contains(&new.len()), "{kind}: {} kept, {} new", kept.len(), new.len());
    }
}

#[test]
fn skipped_and_unreadable_files_are_listed_in_plain_words() {
    let scratch = Scratch::new();
    scratch.write("in/mail", sample("broken.eml"));
    scratch.write("in/&amp;.gif", "GIF89a");
    scratch.write("in/Inbox.dbx", b"\xcf\xad\x12\xfe\xc5");
    scratch.run("convert in -o out");
    let page = scratch.read("out/_index/pages/left-out.html");
    assert_in_order(
        &page,
        &[
            "could not be read",
            "an Outlook Express folder",
            "are no mail",
            "&amp;amp;.gif",
            "It seems to be a picture.",
        ],
    );
    assert_has(&scratch.read("out/index.html"), &["2 files left out"]);
}

#[test]
fn what_the_first_release_converted_is_found_even_if_its_input_is_gone() {
    let scratch = Scratch::new();
    scratch.write("out/manifest.jsonl", std::fs::read(project("tests/fixtures/release-0.1/manifest.jsonl")).unwrap());
    scratch.write("out/mailbox/000001.html", "<p>Only in the old p&auml;ge");
    scratch.write("in/new.eml", sample("broken.eml"));
    scratch.run("convert in -o out");
    for query in ["old-page", "subject:january", "from:news@example.org"] {
        assert_has(&scratch.run(&format!("search {query} out")).stdout, &["000001.html"]);
    }
    assert_has(&scratch.read("out/index.html"), &["mailbox/000001.html", "All messages (4)"]);
}

#[test]
fn the_catalog_counts_each_message_once_in_each_of_its_lists() {
    let scratch = Scratch::new();
    let mail = letter("a", "Subject: Tides\r\nX-Gmail-Labels: Work\r\n", &with_file("x", "y"));
    scratch.write("in/Inbox/a", &mail);
    scratch.write("in/Saved/a", &mail);
    scratch.write("in/Trash/b", letter("b", "Subject: Re: Tides\r\n", "\r\nx"));
    scratch.run("convert in -o out");
    assert_has(
        &scratch.read("out/_index/lists/catalog.js"),
        &[
            r#"{"all":[1,1],"attachments":[1,0],"conversations":[1,0],"discarded":[0,1],"folder/Inbox":[1,0],"#,
            r#""folder/Saved":[1,0],"folder/Trash":[0,1],"label/Work":[1,0],"year/2026":[1,1]}"#,
        ],
    );
    assert_has(&index_files(&scratch, "out", "lists/"), &[r#"[["ann@example.org","Ann",1],["bo@example.org","",1]]"#]);
}

#[test]
fn the_inventory_has_a_row_for_each_message() {
    use sha2::Digest;

    let scratch = Scratch::new();
    let mail = letter("a", "Subject: =?utf-8?q?=3D1+=E6=97=A5?=\r\nCc: c@x, d@x\r\n", &with_file("x", "1,2"));
    scratch.write("in/Inbox/a", &mail);
    scratch.write("in/Trash/a", &mail);
    scratch.write("in/cut", fault("page-cut-off"));
    scratch.write("in/deep", "Content-Type: message/rfc822\n\n".repeat(200));
    scratch.run("convert in -o out --to eml");
    let digest: String = sha2::Sha256::digest(&mail).iter().map(|octet| format!("{octet:02x}")).collect();
    insta::assert_snapshot!(scratch.read("out/inventory.csv").replace(&digest, "DIGEST OF THE OUTPUT"));
    assert_eq!(manifest(&scratch, "out")[0]["output_sha256"], digest);

    for saved in ["\u{feff}source,message,my notes", "\u{feff}\"source\",\"message\",\"my notes\""] {
        scratch.write("out/inventory.csv", saved);
        assert_has(&scratch.run("convert in -o out").stderr, &["inventory.csv is not as we wrote it"]);
    }
}

#[test]
fn a_later_run_mends_the_rows_of_earlier_messages_and_of_an_edited_inventory() {
    let scratch = Scratch::new();
    scratch.write("in/b", letter("b", "Subject: Re: Tides\r\nReferences: <a@example.org>\r\n", "\r\nx"));
    scratch.write("in/c", letter("c", "Subject: Winds\r\n", "\r\nx"));
    scratch.run("convert in -o grown");
    scratch.write("in/a", letter("a", "Subject: Tides\r\n", "\r\nx"));
    scratch.write("in/a2", letter("c", "Subject: Winds\r\n", "\r\nx"));
    scratch.run("convert in -o whole");
    for _ in 0..2 {
        scratch.run("convert in -o grown");
        assert!(scratch.files("grown") == scratch.files("whole"));
        scratch.write("grown/inventory.csv", scratch.read("grown/inventory.csv").replace("Winds", "Wands"));
    }
}

#[test]
fn mails_without_an_id_differ_by_any_recipient_picture_or_sign() {
    let scratch = Scratch::new();
    let mails = [
        ("Ann", "a b"),
        ("Bo", "a b"),
        ("Ann", "a &gt; b"),
        ("Ann", "a b<img src=data:,1>"),
        ("Ann", "a b<img src=data:,2>"),
    ];
    for (number, (to, body)) in mails.iter().enumerate() {
        scratch.write(
            format!("in/{number}"),
            format!("From: a@x\r\nTo: {to}\r\nDate: 1 Jan 2026 10:00 +0000\r\n{}", html(body)),
        );
    }
    assert_has(&scratch.run("convert in -o out --skip-duplicates").stderr, &["5 messages converted"]);
}
