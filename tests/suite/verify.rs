//! What an archivist does before deleting the source, and after.

use std::fs;

use crate::support::*;

fn converted(flags: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in", mbox_of_words(&["anemone", "barnacle", "cuttlefish"]));
    assert_eq!(scratch.run(&format!("convert in {flags}")).status, 0);
    scratch
}

#[test]
fn verify_names_what_is_changed_gone_and_lacking_and_mends_it() {
    let scratch = converted("-o out");
    assert_eq!(scratch.run("verify out in").status, 0);
    scratch.write("out/in/000001.html", scratch.read("out/in/000001.html").replace("About", "Abort"));
    fs::remove_file(scratch.path("out/in/000002.html")).unwrap();
    scratch.write("in", mbox_of_words(&["anemone", "barnacle", "cuttlefish", "dogfish"]));
    let verified = scratch.run("verify out in");
    assert_eq!(verified.status, 1);
    assert_has(&verified.stdout, &["000001.html: changed", "000002.html: gone", "4: not in the archive"]);
    assert_eq!(scratch.run("verify out in --repair").status, 0);
    assert_has(&scratch.read("out/in/000001.html"), &["About anemone"]);
    assert_has(&scratch.read("out/in/000004.html"), &["About dogfish"]);
}

#[test]
fn a_run_mends_what_is_cut_short_and_leaves_what_is_edited() {
    let scratch = converted("-o out");
    let whole = scratch.files("out/in");
    scratch.write("out/in/000001.html", "");
    scratch.write("out/in/000002.html", &whole["000002.html"][..99]);
    scratch.write("out/in/000003.html", "My notes");
    assert_has(&scratch.run("convert in -o out").stderr, &["000003.html", "2 messages converted"]);
    assert_eq!(scratch.read("out/in/000003.html"), "My notes");
    scratch.run("convert in -o out --force");
    assert!(scratch.files("out/in") == whole);
}

#[test]
fn removed_mail_leaves_no_word_and_does_not_come_back() {
    for (out, flags) in [("out", "--keep-originals"), ("out", "--to markdown"), ("all.mbox", "-q"), ("all.warc", "-q")]
    {
        let scratch = converted(&format!("-o kept/{out} {flags}"));
        let everything = || {
            String::from_utf8_lossy(&files_in(&scratch.path("kept")).into_values().collect::<Vec<_>>().concat())
                .into_owned()
        };
        assert_has(&everything(), &["barnacle"]);
        scratch.write("list", "\u{feff}<barnacle@example.org>\r\n");
        assert_eq!(scratch.run(&format!("remove kept/{out} list")).status, 0);
        assert_has(
            &scratch.run(&format!("convert in -o kept/{out} --force {}", flags.replace("-q", "-j1"))).stderr,
            &["1 left out"],
        );
        assert_lacks(&everything(), &["barnacle"]);
        assert_has(&everything(), &["About anemone", "About cuttlefish"]);
        assert_eq!(scratch.run(&format!("verify kept/{out} in")).status, 0);
        assert_eq!(scratch.run(&format!("remove kept/{out} list")).status, 1);
    }
}

#[test]
fn rows_of_the_inventory_are_a_list_however_a_spreadsheet_saves_them() {
    for separator in [",", ";", "\t"] {
        let scratch = converted("-o out");
        let inventory = scratch.read("out/inventory.csv").replace(',', separator);
        scratch.write("list.csv", Vec::from_iter(inventory.lines().take(2)).join("\n"));
        assert_eq!(scratch.run("remove out list.csv").status, 0);
        assert_eq!(scratch.names("out/in"), ["000002.html", "000003.html"]);
    }
}

#[test]
fn an_archive_with_its_originals_needs_no_source() {
    let scratch = converted("-o out --keep-originals");
    let whole = scratch.files("out/in");
    for gone in ["in", "out/in/000002.html"] {
        fs::remove_file(scratch.path(gone)).unwrap();
    }
    assert_eq!(scratch.run("verify out --repair").status, 0);
    assert!(scratch.files("out/in") == whole);
    assert_has(&scratch.run("convert out --to text -o texts").stderr, &["3 messages converted"]);
}

#[test]
fn derived_files_come_back_from_the_archive_alone() {
    for format in ["html", "text", "eml", "mbox", "warc"] {
        let scratch = converted(&format!("-o out/ --to {format}"));
        let whole = scratch.files("out");
        fs::remove_dir_all(scratch.path("out/_index")).unwrap();
        for gone in ["in", "out/index.html", "out/manifest.jsonl", "out/inventory.csv"] {
            fs::remove_file(scratch.path(gone)).unwrap();
        }
        assert_eq!((scratch.run("verify out").status, scratch.run("verify out --repair").status), (1, 0));
        assert!(scratch.files("out") == whole, "{format}");
    }
}

#[test]
fn a_selection_joins_other_mail_only_on_request() {
    let scratch = converted("-o out --person anemone@example.org");
    let refused = scratch.run("convert in -o out --person barnacle@example.org");
    assert_eq!((refused.status, scratch.names("out/in").len()), (2, 1));
    assert_has(&refused.stderr, &["holds 1 message that this selection leaves out", "--add"]);
    assert_eq!(scratch.run("convert in -o out --person barnacle@example.org --add").status, 0);
    assert_eq!(scratch.run("verify out in").status, 0);
}

#[test]
fn a_copy_with_another_bcc_is_not_skipped_and_a_live_copy_outranks_the_trash() {
    let (scratch, mail) = (Scratch::new(), mbox_of_words(&["anemone"]));
    scratch.write("in/Trash.mbox", &mail);
    scratch.write("in/Work.mbox", mail.clone() + &mail.replace("Subject", "Bcc: x@example.org\nSubject"));
    assert_eq!(scratch.run("convert in -o out --skip-duplicates").status, 0);
    assert!(!scratch.path("out/Trash").exists());
    assert_has(&scratch.read("out/inventory.csv"), &["x@example.org"]);
}

#[cfg(unix)]
#[test]
fn an_archive_is_as_private_as_its_input_and_names_no_path_that_was_not_typed() {
    let scratch = Scratch::new();
    scratch.write("in", mbox_of_words(&["anemone"]));
    let open =
        scratch.shell("umask 022; chmod 755 .; chmod 600 in; mhtml convert in -o out; find out -maxdepth 0 -perm /077");
    assert_eq!((open.status, open.stdout.as_str()), (0, ""));
    let everything = files_in(&scratch.path("out")).into_values().collect::<Vec<_>>().concat();
    assert_lacks(&String::from_utf8_lossy(&everything), &[scratch.0.path().to_str().unwrap()]);
    scratch.write("in", mbox_of_words(&["barnacle"]));
    let closed = scratch.shell("chmod -R go+rX out; mhtml convert in -o out; find out ! -perm -004");
    assert_eq!((closed.status, closed.stdout.as_str()), (0, ""));
}

#[test]
fn removed_mail_stays_out_when_the_one_file_is_made_afresh() {
    let scratch = Scratch::new();
    scratch.write("in.mbox", mbox_of_words(&["ann", "bo"]));
    scratch.write("list", "ann@example.org");
    scratch.run("convert in.mbox -o all.mbox");
    scratch.run("remove all.mbox list");
    std::fs::remove_file(scratch.path("all.mbox")).unwrap();
    assert_has(&scratch.run("convert in.mbox -o all.mbox").stderr, &["1 message converted", "(1 removed)"]);
    assert_lacks(&scratch.read("all.mbox"), &["ann"]);
}

#[test]
fn a_checkpoint_counts_only_while_it_and_the_log_are_whole() {
    let scratch = Scratch::new();
    scratch.write("in.mbox", mbox_of_words(&Vec::from_iter((0..100).map(|number| format!("w{number}")))));
    scratch.write("list", "w7@example.org");
    scratch.run("convert in.mbox -o out");
    let [log, checkpoint] = ["log.jsonl", "checkpoint"].map(|name| format!("out/_archive/{name}"));
    let whole = std::fs::read(scratch.path(&checkpoint)).unwrap();
    for damaged in [&whole[..], &whole[..whole.len() / 2], &[&whole[..5000], &[0; 99], &whole[5099..]].concat()] {
        scratch.write(&checkpoint, damaged);
        assert_has(&scratch.run("convert in.mbox -o out").stderr, &["0 messages converted, 100 unchanged"]);
    }
    scratch.write(&log, scratch.read(&log).replacen("{\"output\"", "[\"output\"", 1));
    assert_has(&scratch.run("verify out").stdout, &["log.jsonl: changed"]);
    scratch.run("remove out list");
    assert_lacks(&String::from_utf8_lossy(&std::fs::read(scratch.path(&checkpoint)).unwrap()), &["000008.html"]);
}

#[test]
fn an_archive_does_not_tell_whom_or_what_its_selection_named() {
    let scratch = Scratch::new();
    scratch.write("in/a.mbox", mbox_of_words(&["anemone", "barnacle"]));
    assert_eq!(scratch.run("convert in -o out --query=-barnacle --person example.org --person limpet").status, 0);
    for (path, content) in files_in(&scratch.path("out")) {
        assert!(!["barnacle", "limpet"].iter().any(|word| String::from_utf8_lossy(&content).contains(word)), "{path}");
    }
    assert_eq!(scratch.run("verify out in").status, 0);

    // New mail cannot be held to that selection, so a repair names it and does not release it.
    scratch.write("in/b.mbox", mbox_of_words(&["barnacles"]));
    std::fs::remove_file(scratch.path("out/a/000001.html")).unwrap();
    let repaired = scratch.run("verify --repair out in");
    assert_has(&repaired.stdout, &["b.mbox, message 1: not in the archive"]);
    assert_eq!((repaired.status, scratch.names("out/a").len(), scratch.path("out/b").exists()), (1, 1, false));
}

#[test]
fn a_source_with_an_archive_that_is_not_read_may_not_be_deleted() {
    let scratch = converted("-o out");
    scratch.write("more/old.7z", b"7z\xbc\xaf\x27\x1c\0\x04");
    scratch.write("more/old.tar.zst", b"\x28\xb5\x2f\xfd\0\x04");
    let verified = scratch.run("verify out in more");
    assert_eq!(verified.status, 1);
    assert_has(&verified.stdout, &["old.7z is a 7-Zip archive, which is not read", "old.tar.zst is compressed"]);
}

#[test]
fn a_repair_doubles_no_mail_that_both_the_archive_and_the_inputs_have() {
    for flags in
        ["-o out.mbox", "-o out --to mbox", "-o out --to eml", "-o out --to maildir", "-o out --keep-originals"]
    {
        let (scratch, out) = (converted(flags), flags.split(' ').nth(1).unwrap());
        assert_has(&scratch.run(&format!("verify {out} in --repair")).stderr, &["is whole"]);
        assert_has(&scratch.run(&format!("verify {out}")).stderr, &["is whole: 3 outputs"]);
    }
    let scratch = converted("-o out --to eml");
    scratch.write("out/in/000002.eml", "Edited");
    assert_eq!(scratch.run("verify out in --repair").status, 0);
    assert_eq!(scratch.read("out/manifest.jsonl").lines().count(), 3);
    assert_has(&scratch.run("convert out in -o out --to text").stderr, &["3 messages converted, 0 unchanged"]);
}

#[test]
fn a_later_run_on_another_input_releases_nothing_that_a_selection_withheld() {
    for selection in ["--query anemone", "--person anemone@example.org", "--only list"] {
        let scratch = Scratch::new();
        scratch.write("in/a.mbox", mbox_of_words(&["anemone", "barnacle"]));
        scratch.write("list", "anemone@example.org");
        scratch.write("other.mbox", mbox_of_words(&["cuttlefish"]));
        scratch.run(&format!("convert ./in/ -o out {selection}"));
        scratch.run("convert other.mbox -o out");
        scratch.write("other.mbox", mbox_of_words(&["cuttlefish", "dogfish"]));
        assert_eq!(scratch.run("verify out in other.mbox").stdout, "other.mbox, message 2: not in the archive\n");
        assert_has(&scratch.run("verify out in other.mbox --repair").stderr, &["lacks nothing"]);

        fs::rename(scratch.path("in"), scratch.path("moved")).unwrap();
        assert_eq!(scratch.run("verify out moved --repair").status, 0);
        scratch.write("moved/b.mbox", mbox_of_words(&["barnacles"]));
        assert_has(&scratch.run("verify out moved --repair").stderr, &["run your convert command again"]);
        assert_lacks(&scratch.read("out/manifest.jsonl"), &["barnacle"]);
    }
}

#[test]
fn an_edit_of_one_message_in_a_file_costs_no_other() {
    for out in ["all.mbox", "all.jsonl"] {
        for edited in ["About a", "About an anemone of some length"] {
            let scratch = converted(&format!("-o {out}"));
            let whole = scratch.read(out);
            scratch.write(out, whole.replace("About anemone", edited));
            scratch.write("in", mbox_of_words(&["anemone"]));
            assert_has(&scratch.run(&format!("verify {out} in --repair")).stderr, &["lacks nothing", "3 outputs"]);
            assert_eq!(scratch.read(out).len(), whole.len());
            let aside = scratch.read(&format!("{out}.changed"));
            assert!(aside.contains(edited) && !aside.contains("barnacle"), "{aside}");
        }
    }
}

#[test]
fn a_mail_that_a_mail_program_has_deleted_from_an_mbox_costs_no_other() {
    for deleted in 0..2 {
        let scratch = Scratch::new();
        scratch.write("in", mbox_of_words(&["anemone", "barnacle", "cod"]));
        scratch.run("convert in -o all.mbox");
        let mut mails =
            Vec::from_iter(scratch.read("all.mbox").split("From ").skip(1).map(|mail| format!("From {mail}")));
        mails.remove(deleted);
        scratch.write("all.mbox", mails.concat());
        scratch.write("other", mbox_of_words(&["dogfish"]));
        assert_eq!(scratch.run("convert other -o all.mbox --force").status, 0);
        assert!(scratch.read("all.mbox").starts_with(&mails.concat()));
        assert_eq!(scratch.run("verify all.mbox").stdout.lines().count(), 1);
    }
}

#[test]
fn the_latest_selection_on_an_input_holds() {
    for selection in ["--except list", "--query=-dogfish"] {
        let scratch = converted("-o out");
        scratch.write("in", mbox_of_words(&["anemone", "barnacle", "cuttlefish", "dogfish"]));
        scratch.write("list", "dogfish@example.org");
        assert_eq!(scratch.run(&format!("convert in -o out {selection}")).status, 0);
        assert_has(&scratch.run("verify out in --repair").stderr, &["lacks nothing"]);
        assert_eq!(scratch.names("out/in").len(), 3);
    }
}

#[test]
fn an_input_that_was_never_converted_may_not_be_deleted() {
    let scratch = converted("-o out --folder in");
    scratch.write("other", mbox_of_words(&["dogfish", "eel"]));
    assert_eq!(scratch.run("verify out other").stdout.lines().count(), 2);
    scratch.run("convert other -o older");
    assert_has(&scratch.run("verify out older").stdout, &["keeps no original of 2"]);
    scratch.run("convert other -o out");
    assert_eq!(scratch.run("verify out older").status, 0);
}

#[test]
fn a_repair_adds_no_copy_and_mends_from_any() {
    let scratch = converted("-o out");
    scratch.write("copy", scratch.read("in"));
    fs::remove_file(scratch.path("out/in/000002.html")).unwrap();
    for inputs in ["copy", "in copy"] {
        assert_eq!(scratch.run(&format!("verify out {inputs} --repair")).status, 0);
        assert_eq!(scratch.read("out/manifest.jsonl").lines().count(), 3);
    }
}

#[test]
fn a_reordered_file_is_not_cut_by_its_old_spans() {
    let scratch = converted("-o all.jsonl");
    let reversed = String::from_iter(scratch.read("all.jsonl").split_inclusive('\n').rev());
    scratch.write("all.jsonl", &reversed);
    scratch.write("list", "anemone@example.org");
    assert_eq!((scratch.run("remove all.jsonl list").status, scratch.read("all.jsonl")), (2, reversed));
    assert_eq!(scratch.run("verify all.jsonl --repair").status, 0);
    assert_eq!(scratch.run("remove all.jsonl list").status, 0);
    assert_in_order(&scratch.read("all.jsonl"), &["About cuttlefish", "About barnacle"]);
    assert_lacks(&scratch.read("all.jsonl"), &["anemone"]);
}

#[test]
fn mail_that_a_mail_program_has_marked_stays_in_its_mbox() {
    let scratch = converted("-o out --to mbox");
    let marked = scratch.read("out/in.mbox").replace("Subject:", "Status: RO\nSubject:");
    scratch.write("out/in.mbox", marked.clone() + &mbox_of_words(&["dogfish"]));
    assert_has(&scratch.run("convert out -o again.mbox").stderr, &["4 messages converted"]);
    scratch.write("other", mbox_of_words(&["eel"]));
    assert_has(&scratch.run("convert other -o out --to mbox --force").stderr, &["is now in out/in.mbox.changed"]);
    assert_eq!((scratch.read("out/in.mbox"), scratch.run("verify out in").status), (marked, 0));
}

#[cfg(unix)]
#[test]
fn mail_that_a_mail_program_has_renamed_or_moved_is_still_ours() {
    let scratch = converted("-o out --to maildir");
    let moves = "mkdir -p out/.Trash/cur; mv $(grep -l barnacle out/.in/cur/*) out/.Trash/cur/1.host:2,S; \
        for file in out/.in/cur/*; do mv $file ${file}S; done";
    assert_eq!(scratch.shell(moves).status, 0);
    assert_eq!(scratch.run("verify out in").status, 0);
    assert_has(&scratch.run("convert out -o again.mbox").stderr, &["3 messages converted, 0 unchanged, 0 failed"]);
    assert_has(&scratch.run("convert in -o out --to maildir").stderr, &["0 messages converted, 3 unchanged"]);
    scratch.write("list", "anemone@example.org\nbarnacle@example.org");
    assert_eq!(scratch.run("remove out list").status, 0);
    assert_eq!(scratch.shell("grep -rl -e anemone -e barnacle out").stdout, "");
}

#[test]
fn a_repair_without_inputs_keeps_what_is_left_of_a_cut_web_archive() {
    let scratch = converted("-o all.warc");
    let whole = fs::read(scratch.path("all.warc")).unwrap();
    scratch.write("all.warc", &whole[..whole.len() / 2]);
    assert_eq!(scratch.run("verify all.warc --repair").status, 1);
    assert_eq!(scratch.run("verify all.warc in --repair").status, 0);
}

#[test]
fn a_repair_never_adds_what_was_once_withheld() {
    let scratch = converted("-o out");
    scratch.write("in", mbox_of_words(&["dogfish", "eel"]));
    assert_eq!(scratch.run("convert in -o out --query=-eel --add").status, 0);
    assert_has(&scratch.run("verify out in --repair").stderr, &["run your convert command again"]);
    assert_eq!(scratch.read("out/manifest.jsonl").lines().count(), 4);
}

#[test]
fn remove_names_each_file_that_was_set_aside() {
    let scratch = converted("-o all.mbox");
    for _ in 0..2 {
        scratch.write("all.mbox", scratch.read("all.mbox") + &mbox_of_words(&["dogfish"]));
        assert_eq!(scratch.run("verify all.mbox --repair").status, 0);
    }
    scratch.write("list", "anemone@example.org");
    assert_has(
        &scratch.run("remove all.mbox list").stderr,
        &["all.mbox.changed is not ours", "all.mbox.changed-2 is not ours"],
    );
}

#[test]
fn verify_names_a_file_that_may_hold_mail_and_is_not_read() {
    let maff = crate::sources::zip(&[("1/index.rdf", b"<?xml version='1.0'?>"), ("1/mail.eml", MAIL.as_bytes())]);
    for (name, content) in [("old.maff", &maff[..]), ("old.rar", b"Rar!\x1a\x07\0\0")] {
        let scratch = Scratch::new();
        scratch.write("in/box", mbox_of_words(&["anemone"]));
        scratch.write(format!("in/{name}"), content);
        scratch.run("convert in -o out");
        let verified = scratch.run("verify out in");
        assert_eq!(verified.status, 1);
        assert_has(&verified.stdout, &[name, "may hold mail"]);
    }
}
