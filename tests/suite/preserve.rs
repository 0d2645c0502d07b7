//! `--to eml` and `--to mbox`.

use mhtml::Mbox;

use crate::support::*;

const QUOTING: &str = "From: a@example.org\nDate: 5 Jan 2004 10:30 +0100\n\nFrom here\n>From there\n";

fn messages(scratch: &Scratch, mbox: &str) -> Vec<String> {
    Mbox::new(scratch.read(mbox).as_bytes()).map(|entry| String::from_utf8(entry.unwrap().bytes).unwrap()).collect()
}

#[test]
fn mime_comes_out_byte_for_byte_even_if_it_cannot_be_shown() {
    let unsplit = "\u{feff}Content-Type: multipart/mixed; boundary=b\r\r\n\r\r\nContent-Type: text/html\r\r\n";
    assert_eq!(run("convert -", unsplit).status, 2);
    for input in [sample("newsletter.eml"), unsplit.into(), QUOTING.replace('\n', "\r").into()] {
        assert_eq!(run("convert --to eml -", &input).bytes, input);
    }
    assert_eq!(run("convert --to eml --safe -", QUOTING).status, 2);
}

#[test]
fn an_mbox_quotes_so_that_it_can_be_undone() {
    let mbox = run("convert --to mbox -", QUOTING).stdout;
    assert!(
        mbox.starts_with("From a@example.org Mon Jan  5 09:30:00 2004\n")
            && mbox.ends_with("\n>From here\n>>From there\n\n"),
        "{mbox}"
    );
    assert_eq!(Mbox::new(mbox.as_bytes()).next().unwrap().unwrap().bytes, QUOTING.as_bytes());
}

#[test]
fn a_batch_writes_an_mbox_for_each_folder_or_one_for_all() {
    let scratch = Scratch::new();
    scratch.write("disk/Work/a.eml", QUOTING);
    scratch.write("disk/Work/b.eml", MAIL);
    scratch.write("disk/c.eml", MAIL);
    assert_eq!(scratch.run("convert disk --to mbox -o out").status, 0);
    assert_eq!(scratch.names("out"), ["Work.mbox", "index.html", "inventory.csv", "manifest.jsonl", "messages.mbox"]);
    assert_eq!(messages(&scratch, "out/Work.mbox"), [QUOTING, MAIL]);
    assert_eq!(scratch.run("convert disk --to mbox -o all.mbox").status, 0);
    assert_eq!(messages(&scratch, "all.mbox"), [MAIL, QUOTING, MAIL]);
    assert_eq!(scratch.read("all.mbox.manifest.jsonl").lines().count(), 3);
}

#[test]
fn a_later_run_adds_to_an_mbox_and_mends_only_its_own_tear() {
    let scratch = Scratch::new();
    let convert = |flags: &str| scratch.run(&format!("convert disk --to mbox -o all.mbox{flags}"));
    scratch.write("disk/a.eml", QUOTING);
    convert("");
    scratch.write("disk/b.eml", MAIL);
    assert_has(&convert("").stderr, &["1 message converted, 1 unchanged"]);
    let whole = scratch.read("all.mbox");
    assert_eq!(messages(&scratch, "all.mbox"), [QUOTING, MAIL]);

    scratch.write("all.mbox", &whole[..whole.len() - 9]);

    assert_has(&convert("").stderr, &["1 message converted, 1 unchanged"]);
    assert_eq!(scratch.read("all.mbox"), whole);

    scratch.write("all.mbox", format!("{whole}From someone else"));
    assert_has(&convert("").stderr, &["has been changed since we wrote it"]);
    assert!(scratch.read("all.mbox").ends_with("else"));
    assert_eq!((convert(" --force").status, scratch.read("all.mbox")), (0, whole));
    assert!(scratch.read("all.mbox.changed").ends_with("else"));

    scratch.write("mine.mbox", "Mine");
    assert_eq!(
        (scratch.run("convert disk --to mbox -o mine.mbox").status, scratch.read("mine.mbox")),
        (2, "Mine".into())
    );
}

#[cfg(unix)]
#[test]
fn no_input_is_written_over_even_by_force() {
    for command in [
        "convert in/a.mbox --to mbox -o in",
        "convert in --to mbox -o in/a.mbox",
        "convert in -o in/c.warc",
        "convert in/b.txt in/b.eml --to eml -o in",
        "convert in --to eml -o in/sub",
        "convert in/b.eml in/index.html -o in",
        "convert in/b.eml in/_index/pages/d.eml -o in",
        "convert in/index.html --to dir -o in",
        "convert in/b.eml --to text -o in/b.eml",
        "convert link --to text -o in/b.eml",
        "convert - --to text -o in/b.eml < in/b.eml",
        "repair in/b.eml -o in/b.eml",
        "reply in/b.eml --from me@example.org --body in/b.txt -o in/b.txt",
        "forward in/b.eml --from me@example.org --to you@example.org -o in/./b.eml",
        "pack in/page.htm -o in/page.htm",
        "pack in/page.htm -o in/b.txt",
    ] {
        let scratch = Scratch::new();
        scratch.write("in/a.mbox", sample("mailbox.mbox"));
        scratch.write("in/page.htm", "<img src=b.txt>");
        for name in ["b.txt", "b.eml", "c.warc", "index.html", "sub/b.eml", "_index/pages/d.eml"] {
            scratch.write(format!("in/{name}"), format!("{MAIL}\r\n{name}"));
        }
        let before = scratch.files("in");
        let run = scratch.shell(&format!("ln -s in/b.eml link; mhtml {command} --force"));
        let after = scratch.files("in");
        // In one batch OUT is the folder that holds the inputs, and the index may go over any other file there.
        let is_input = |name: &&String| !name.contains("index") || command.contains("index");
        let lost: Vec<_> =
            before.keys().filter(is_input).filter(|name| after.get(*name) != before.get(*name)).collect();
        assert!(lost.is_empty() && run.status != 0, "{command}: {lost:?}");
        assert_has(&run.stderr, &["both an input and an output"]);
    }
}

#[test]
fn our_own_output_in_an_input_folder_can_be_made_again() {
    for out in ["--to mbox -o in/all.mbox", "-o in/all.warc", "-o in/out"] {
        let scratch = Scratch::new();
        scratch.write("in/a.mbox", sample("mailbox.mbox"));
        for flag in ["", " --force"] {
            assert_has(&scratch.run(&format!("convert in {out}{flag}")).stderr, &["3 messages converted"]);
        }
    }
}

#[test]
fn the_extension_of_out_chooses_the_format() {
    let scratch = Scratch::new();
    scratch.write("a", MAIL);
    scratch.write("many", sample("mailbox.mbox"));
    for (arguments, name, start) in [
        ("a", "b.EML", "From: a@example.org\r\n"),
        ("a", "b.md", "---\n"),
        ("a", "b.txt", "From: a@example.org\n"),
        ("a", "b.example.org", "<!DOCTYPE html>"),
        ("a --to html", "c.md", "<!DOCTYPE html>"),
        ("many", "all.mbox", "From "),
    ] {
        assert_eq!(scratch.run(&format!("convert {arguments} -o {name}")).status, 0);
        assert!(scratch.read(name).starts_with(start), "{name}");
    }
    for (arguments, cause) in
        [("a -o b.docx", "do not write"), ("many -o b.zip", "do not write"), ("many -o d.md", "a folder")]
    {
        let run = scratch.run(&format!("convert {arguments}"));
        assert_has(&run.stderr, &[cause]);
        assert!(run.status == 2 && !scratch.path(arguments.rsplit(' ').next().unwrap()).exists());
    }
    assert!(mhtml::batch::Batch::new(scratch.path("e.zip")).run([scratch.path("many")]).is_err());
    // A folder that exists stays one, whatever its name.
    scratch.write("old.mbox/note", "");
    assert!(scratch.run("convert many -o old.mbox").status == 0 && scratch.path("old.mbox/index.html").exists());
}
