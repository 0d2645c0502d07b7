use std::io::Write;
use std::process::Stdio;

use mhtml::batch::{Batch, Format, Progress};
use serde_json::Value;

use crate::support::*;

fn archive() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in/mail.mbox", sample("mailbox.mbox"));
    scratch.write("in/pages/index.mht", sample("encoded-labels.mhtml"));
    scratch.write("in/pages/Index.doc", sample("escaped-labels.mhtml"));
    scratch.write("in/notes.txt", "not a message");
    scratch.write("in/Maildir/cur/1.host", sample("broken.eml"));
    scratch.write("in/Maildir/new/2", format!("To: a\r\nSubject: <script>\r\n{}", html("<img src=cid:gone>")));
    scratch.write("in/Maildir/tmp/3", sample("broken.eml"));
    scratch
}

pub fn manifest(scratch: &Scratch, folder: &str) -> Vec<Value> {
    scratch.read(&format!("{folder}/manifest.jsonl")).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_page_in_an_mbox_is_listed_as_mail() {
    let scratch = Scratch::new();
    let header = "From a\nFrom: a@example.org\nSubject: Look\nContent-Location: https://example.org/\n";
    scratch.write("in.mbox", format!("{header}{}\n\n", html("<title>Page</title>")).repeat(2));
    assert_eq!(scratch.run("convert in.mbox -o out").status, 0);
    let entry = &manifest(&scratch, "out")[1];
    assert_eq!([&entry["subject"], &entry["from"]], ["Look", "a@example.org"]);
}

#[test]
fn a_mixed_archive_converts_the_same_with_any_number_of_jobs() {
    let scratch = archive();
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", scratch.path("in/pages/loop")).unwrap();
    let converted = scratch.run("convert in -o one --jobs 1");
    assert_eq!(converted.status, 0);
    assert_eq!(
        converted.stderr,
        "mhtml: in/notes.txt: skipped, since it is no message\nmhtml: 7 messages converted, 0 unchanged, 0 failed; 2 with links that find no part; 1 other file skipped\n"
    );
    let expected = [
        "Maildir/1.html",
        "Maildir/2.html",
        "index.html",
        "inventory.csv",
        "mail/000001.html",
        "mail/000002.html",
        "mail/000003.html",
        "manifest.jsonl",
        "pages/Index.html",
        "pages/index-2.html",
        "skipped.jsonl",
    ];
    assert_eq!(scratch.names("one"), expected);
    scratch.run("convert in -o many --jobs 7");
    assert!(scratch.files("one") == scratch.files("many"));
    assert_has(
        &scratch.read("one/index.html"),
        &["href=\"Maildir/2.html\"", ">&lt;script&gt;<", "1 picture is missing.", "2026-01-05 09:30"],
    );
}

#[test]
fn one_bad_message_does_not_stop_the_rest() {
    let scratch = archive();
    scratch.write("in/deep", "Content-Type: message/rfc822\n\n".repeat(200));
    let converted = scratch.run("convert in absent -o out --to dir");
    assert_eq!(converted.status, 1);
    assert_has(
        &converted.stderr,
        &["deep: part 1.1", "cannot read absent", "7 messages converted, 0 unchanged, 2 failed"],
    );
    assert_eq!(manifest(&scratch, "out").iter().filter(|entry| entry["error"].is_string()).count(), 2);
    assert!(scratch.path("out/in/mail/000001/timetable.csv").is_file());
}

#[test]
fn a_second_run_does_only_what_is_new_changed_or_gone() {
    let scratch = archive();
    scratch.run("convert in -o out");
    scratch.write("in/Maildir/new/2", sample("newsletter.eml"));
    scratch.write("in/pages/INDEX.eml", sample("broken.eml"));
    std::fs::remove_file(scratch.path("out/mail/000002.html")).unwrap();
    assert_has(&scratch.run("convert ./in/ -o out").stderr, &["3 messages converted, 5 unchanged"]);
    assert_has(&scratch.read("out/pages/Index.html"), &["Escaped labels"]);
    assert_eq!(manifest(&scratch, "out").len(), 9);
    assert_has(&scratch.read("out/Maildir/2.html"), &["&lt;script&gt;"]);
    assert_has(&scratch.run("convert in -o out --safe").stderr, &["8 messages converted"]);
}

#[test]
fn files_that_are_not_ours_stay() {
    let scratch = archive();
    scratch.write("out/mail/000001.html", "mine");
    for _ in 0..2 {
        assert_eq!(
            (scratch.run("convert in -o out").status, scratch.read("out/mail/000001.html").as_str()),
            (1, "mine")
        );
    }
    scratch.write("other/manifest.jsonl", "{\"format\":1,\"output\":\"../in\"}\n");
    assert_has(&scratch.run("convert in -o other").stderr, &["line 1 is not an entry"]);
}

#[test]
fn a_killed_run_ends_like_an_unbroken_one() {
    let (scratch, mbox) = (Scratch::new(), sample("mailbox.mbox").repeat(120));
    for (format, whole, broken, store) in [
        ("html", "a", "b", "b/_archive"),
        ("dir", "c", "d", "d/_archive"),
        ("warc", "e.warc", "f.warc", "f.warc.archive"),
    ] {
        let command = |out: &str| {
            let mut command = binary();
            command.current_dir(scratch.path("")).args(["convert", "-", "--quiet", "--to", format, "-o", out]);
            command
        };
        assert_eq!(finish(&mut command(whole), &mbox).status, 0);
        for given in [&mbox[..mbox.len() / 2], &mbox] {
            let log = scratch.path(store).join("log.jsonl");
            let log_len = || log.metadata().map_or(0, |found| found.len());
            let progress = log_len() + 1000;
            let mut child = command(broken).stdin(Stdio::piped()).spawn().unwrap();
            // The pipe stays open, so the run cannot end by itself.
            let pipe = child.stdin.take().unwrap();

            std::thread::scope(|scope| {
                scope.spawn(|| (&pipe).write_all(given));
                while log_len() < progress {
                    assert_eq!(child.try_wait().unwrap(), None);
                    std::thread::yield_now();
                }
                child.kill().unwrap();
                assert!(!child.wait().unwrap().success());
            });
            assert!(!scratch.path(broken).join("index.html").exists());
        }
        assert_eq!(finish(&mut command(broken), &mbox).status, 0);
        assert!(scratch.files(whole) == scratch.files(broken), "{format}");
    }
}

#[test]
fn half_a_line_in_the_manifest_is_read_past() {
    let scratch = archive();
    scratch.run("convert in -o out");
    let whole = scratch.files("out");
    scratch.write("out/manifest.jsonl", scratch.read("out/manifest.jsonl") + "{\"format\":1,\"sou");
    assert_has(&scratch.run("convert in -o out").stderr, &["0 messages converted, 7 unchanged"]);
    assert!(scratch.files("out") == whole);
}

#[test]
fn an_mbox_may_come_from_standard_input() {
    let scratch = Scratch::new();
    assert_eq!(
        finish(binary().args(["convert", "-", "-o"]).arg(scratch.path("out")), &sample("mailbox.mbox")).status,
        0
    );
    assert_has(&scratch.read("out/stdin/000003.html"), &["\nFrom February"]);
}

#[test]
fn another_source_of_the_same_name_replaces_nothing() {
    let scratch = Scratch::new();
    for (year, name) in [("2019", "broken.eml"), ("2020", "newsletter.eml")] {
        scratch.write(format!("{year}/1.eml"), sample(name));
        assert_eq!(
            finish(binary().current_dir(scratch.path(year)).args(["convert", ".", "-o", "../out"]), b"").status,
            0
        );
    }
    assert_eq!(scratch.names("out"), ["1-2.html", "1.html", "index.html", "inventory.csv", "manifest.jsonl"]);
    assert_has(&scratch.run("convert 2019 2020 -o out").stderr, &["0 messages converted, 2 unchanged"]);
    let pipe = |mbox: &[u8]| finish(binary().args(["convert", "-", "-o"]).arg(scratch.path("piped")), mbox).status;
    assert_eq!((pipe(&sample("mailbox.mbox")), pipe(b"From a 1:2\nTo: a\n\nFrom a 1:2\nTo: b\n")), (0, 0));
    assert_eq!(scratch.names("piped/stdin").len(), 5);
}

#[test]
fn a_changed_message_leaves_the_users_files_and_other_outputs_alone() {
    let scratch = Scratch::new();
    scratch.write("in/a/x.eml", sample("broken.eml"));
    scratch.run("convert in -o out --to dir");
    scratch.write("out/a/x/notes.txt", "mine");
    scratch.write("in/a/x.eml", sample("newsletter.eml"));
    scratch.write("in/a.eml", sample("broken.eml"));
    assert_eq!(scratch.run("convert in -o out --to dir").status, 0);
    let names = scratch.names("out").join(" ");
    assert_has(&names, &["a-2/index.html", "a/x/green.png", "a/x/notes.txt", "a/x-2/timetable.csv"]);
    scratch.write("in/a/x.eml", sample("broken.eml"));
    assert_has(&scratch.run("convert in -o out --to dir").stderr, &["0 messages converted"]);
    assert_eq!(scratch.names("out").join(" "), names);
}

#[test]
fn the_library_runs_a_batch_and_tells_of_its_progress() {
    let (scratch, told) = (archive(), std::sync::Mutex::new((0, 0, Vec::new())));
    scratch.write("in/deep", "Content-Type: message/rfc822\n\n".repeat(200));
    let batch = Batch::new(scratch.path("out")).format(Format::Folder).on_progress(|progress| {
        let (total, done, failures) = &mut *told.lock().unwrap();
        match progress {
            Progress::Started { bytes, .. } => *total = bytes,
            Progress::Advanced { bytes, .. } => *done += bytes,
            Progress::Failed { reason, .. } => failures.push(reason.to_owned()),
            other => panic!("{other:?}"),
        }
    });
    let summary = batch.run([scratch.path("in")]).unwrap();
    assert_eq!((summary.converted, summary.failed, summary.skipped), (7, 1, vec![scratch.path("in/notes.txt")]));
    let (total, done, failures) = &*told.lock().unwrap();
    assert!(*total > 0 && done == total);
    assert_has(&failures.concat(), &["deep: part 1.1", "(max-nesting"]);
    assert!(scratch.path("out/mail/000001/timetable.csv").is_file());
}

/// An mbox of mails from these people, each with an attachment of their own.
fn mbox_of(names: &[&str], status: &str) -> String {
    let mail = |name: &&str| {
        let file = part("text/csv", &format!("Content-Disposition: attachment; filename={name}.csv"), name);
        let header = format!("From - 1:2\r\n{status}From: {name}@example.org\r\nDate: 1 Jan 2024 10:00:00 +0000\r\n");
        format!("{header}{}\r\n", multipart("mixed", &[html(name), file]))
    };
    names.iter().map(mail).collect()
}

#[test]
fn after_an_mbox_is_compacted_each_message_keeps_its_output() {
    let scratch = Scratch::new();
    scratch.write("in", mbox_of(&["ann", "bob", "bob", "cy"], ""));
    scratch.run("convert in -o out --to dir");
    let before = scratch.files("out/in");
    scratch.write("in", mbox_of(&["bob", "bob", "cy", "di"], ""));
    assert_has(&scratch.run("convert in -o out --to dir").stderr, &["1 message converted, 3 unchanged"]);
    scratch.write("in", mbox_of(&["cy"], "X-Mozilla-Status: 0001\r\n"));
    assert_eq!(scratch.run("convert in -o out --to dir").status, 0);
    let mut after = scratch.files("out/in");
    assert!(
        after.remove("000004-2/di.csv").is_some() && after.remove("000004-2/index.html").is_some() && after == before
    );
    assert_eq!(manifest(&scratch, "out").len(), 5);
}

#[test]
fn an_mbox_of_one_message_is_a_batch_unless_it_is_named_as_one_mail() {
    let scratch = Scratch::new();
    for (names, summary) in
        [(&["ann"][..], "1 message converted, 0 unchanged"), (&["ann", "bob"], "1 message converted, 1 unchanged")]
    {
        scratch.write("inbox", mbox_of(names, ""));
        for out in ["folders --to dir", "pages", "all.warc"] {
            assert_has(&scratch.run(&format!("convert inbox -o {out}")).stderr, &[summary]);
        }
    }
    scratch.write("in/one.EML", mbox_of(&["ann"], ""));
    scratch.run("convert in/one.EML -o one --to dir");
    assert_eq!(scratch.names("one"), ["ann.csv", "index.html"]);
    scratch.run("convert in -o batch");
    assert_eq!(scratch.names("batch"), ["index.html", "inventory.csv", "manifest.jsonl", "one.html"]);
}

#[test]
fn what_has_become_readable_is_no_longer_failed() {
    let scratch = archive();
    assert_eq!(scratch.run("convert in later -o out").status, 1);
    scratch.write("later/1.eml", sample("broken.eml"));
    assert_eq!(scratch.run("convert in later -o out").status, 0);
    assert!(manifest(&scratch, "out").iter().all(|entry| entry["error"].is_null()));
}

#[test]
fn a_single_warc_file_gains_only_what_is_new() {
    for name in ["all.warc", "all.warc.gz"] {
        let scratch = Scratch::new();
        scratch.write("in", mbox_of(&["ann", "bob", "bob"], ""));
        scratch.write("more.eml", sample("newsletter.eml"));
        scratch.run(&format!("convert in -o {name}"));
        scratch.write("in", mbox_of(&["ann", "bob", "bob", "cy"], ""));
        assert_has(&scratch.run(&format!("convert in -o {name}")).stderr, &["1 message converted, 3 unchanged"]);
        assert_has(&scratch.run(&format!("convert more.eml -o {name}")).stderr, &["1 message converted, 0 unchanged"]);
        scratch.run(&format!("convert in more.eml -o whole-{name}"));
        let files = scratch.files("");
        assert!(files.len() == 6 && files[name] == files[&format!("whole-{name}")]);

        scratch.write(name, &files[name][..files[name].len() / 2]);
        assert_eq!(scratch.run(&format!("convert in more.eml -o {name}")).status, 0);
        assert_eq!(scratch.run(&format!("verify {name} in more.eml")).status, 0);
    }
}

#[test]
fn a_message_that_changes_in_its_place_in_an_mbox_is_converted_again() {
    let scratch = Scratch::new();
    for (names, summary) in [
        (["ann", "bob", "cyd"], "3 messages converted"),
        (["ann", "bob", "dee"], "1 message converted, 2 unchanged"),
        (["bob", "bob", "dee"], "1 message converted, 2 unchanged"),
        (["bob", "bob", "dee"], "0 messages converted, 3 unchanged"),
    ] {
        scratch.write("in", mbox_of(&names, ""));
        assert_has(&scratch.run("convert in -o out").stderr, &[summary]);
    }
    assert_eq!(manifest(&scratch, "out").len(), 5);
}

#[test]
fn equal_messages_are_described_alike_whichever_is_read() {
    let (scratch, page) = (Scratch::new(), html(&format!("<title>Tides</title>{}", "<p>Ebb and flood".repeat(2000))));
    (0..12).for_each(|copy| scratch.write(format!("in/{copy:02}.mhtml"), &page));
    for (format, out) in [("html", "a"), ("markdown", "b")] {
        assert_eq!(scratch.run(&format!("convert in -j1 --to {format} -o {out}")).status, 0);
        let lines = manifest(&scratch, out);
        assert_eq!(lines.len(), 12);
        assert!(lines.iter().all(|line| line["subject"] == "Tides" && line["fingerprint"] == lines[0]["fingerprint"]));
        assert_eq!(scratch.run(&format!("search --count flood {out}")).stdout.trim(), "1");
    }
    assert_eq!(scratch.read("a/_archive/texts"), scratch.read("b/_archive/texts"));
}
