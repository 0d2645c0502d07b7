//! `--since`, `--person` and the like.

use crate::support::*;

fn mailboxes() -> Scratch {
    let scratch = Scratch::new();
    let mails = [
        ("Inbox/eve", "From: ann@x.org\nDate: 31 Dec 2023 23:30 -0500"),
        ("Inbox/Work/first", "From: joann@x.org\nCc: =?utf-8?q?Ren=C3=A9?= <r@y>\nDate: 1 Jan 2024 00:30 +0100"),
        ("Inboxes/last", "From: b@y\nBcc: ANN@x.org\nX-Gmail-Labels: Work\nDate: 31 Dec 2024 23:59 +0000"),
        ("Trash/gone", "From: ann@x.org.uk\nDate: 1 Jan 2025 10:00 +0000"),
        ("undated", "From: ann@x.org"),
    ];
    mails.iter().for_each(|(name, fields)| scratch.write(format!("in/{name}"), format!("To: z@z\n{fields}\n\n{name}")));
    scratch
}

#[test]
fn each_flag_selects_and_counts_what_it_leaves_out() {
    let scratch = mailboxes();
    let cases = [
        ("--since 2024 --until 2024", "first last", "3 left out (2 by date, 1 undated)"),
        ("--since 2024-01-01T00:00:00Z --until 2024-12-31", "eve last", "3 left out"),
        ("--person ann@x.org", "eve last undated", "2 left out (2 by person)"),
        ("--person rene --person @x.org.uk", "first gone", "3 by person"),
        ("--folder inbox", "first eve", "3 by folder"),
        ("--folder Work --folder Trash --skip-deleted", "first last", "3 left out (1 deleted, 2 by folder)"),
    ];
    for (number, (flags, expected, counted)) in cases.into_iter().enumerate() {
        assert_has(&scratch.run(&format!("convert in -o {number} --to text {flags}")).stderr, &[counted]);
        let names = scratch.names(&number.to_string());
        let stems: Vec<_> = names.iter().filter_map(|name| name.rsplit('/').next()?.strip_suffix(".txt")).collect();
        assert_eq!(stems.join(" "), expected, "{flags}");
    }
    assert_has(&scratch.run("convert in -o out --since 2024-02-30").stderr, &["invalid date: \"2024-02-30\""]);
}

#[test]
fn the_first_copy_is_kept_whatever_the_jobs_and_the_runs() {
    let scratch = Scratch::new();
    let mail = |number: usize| format!("To: a@x\nMessage-ID: <{}@x>\nReceived: {number}\n\nText\n", number % 7);
    (10..70).for_each(|number| scratch.write(format!("in/{number}"), mail(number)));
    scratch.write("more/all.mbox", (0..9).map(|number| format!("From a 1:2\n{}\n", mail(number))).collect::<String>());
    assert_has(
        &scratch.run("convert in -o one --skip-duplicates -j 1").stderr,
        &["7 messages converted", "(53 duplicates)"],
    );
    scratch.run("convert in -o many --skip-duplicates -j 5");
    assert_has(&scratch.run("convert in -o many --skip-duplicates").stderr, &["7 unchanged", "(53 duplicates)"]);
    assert_has(
        &scratch.run("convert more -o many --skip-duplicates").stderr,
        &["0 messages converted", "(9 duplicates)"],
    );
    assert!(scratch.files("one") == scratch.files("many") && scratch.path("one/16.html").exists());
}
