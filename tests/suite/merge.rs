//! A batch in shares.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mhtml::batch::{Batch, Format};

use crate::support::*;

fn collection() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in/box.mbox", sample("mailbox.mbox"));
    scratch.write("in/notes.txt", "no mail");
    scratch.write("in/damaged.eml", "Content-Type: multipart/mixed; boundary=b\n\nContent-Type: a/b");
    (0..12).for_each(|number| {
        scratch.write(format!("in/{}/{number}.eml", number % 2), format!("{MAIL}\r\nword{}", number / 2))
    });
    scratch
}

fn convert_in_shares(scratch: &Scratch, format: Format) -> mhtml::batch::Summary {
    let shares = [0, 1, 2].map(|number| {
        let out = scratch.path(format!("share{number}"));
        Batch::new(&out).format(format).share(number, 3.try_into().unwrap()).run([scratch.path("in")]).unwrap();
        out
    });
    let summary = Batch::new(scratch.path("merged")).merge(&shares).unwrap();
    assert!(!shares.iter().any(|share| share.exists()));
    summary
}

#[test]
fn merged_shares_are_the_archive_that_one_run_makes() {
    for format in [Format::Html, Format::Folder, Format::Text, Format::Markdown] {
        let scratch = collection();
        let whole = Batch::new(scratch.path("whole")).format(format).run([scratch.path("in")]).unwrap();
        for _ in 0..2 {
            let merged = convert_in_shares(&scratch, format);
            assert_eq!((merged.converted, merged.failed), (whole.converted, 1));
            assert!(scratch.files("merged") == scratch.files("whole"), "{format}");
        }
    }
}

#[test]
fn outputs_of_one_name_both_stay() {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        scratch.write(format!("{name}/mail.eml"), format!("{MAIL}\r\nfrom {name}"));
        Batch::new(scratch.path(format!("{name}-out"))).run([scratch.path(name)]).unwrap();
    }
    let merged = Batch::new(scratch.path("merged"));
    assert!(merged.merge([scratch.path("a")]).is_err() && merged.merge([scratch.path("merged")]).is_err());
    merged.merge([scratch.path("a-out"), scratch.path("b-out")]).unwrap();
    assert_has(&scratch.read("merged/mail.html"), &["from a"]);
    assert_has(&scratch.read("merged/mail-2.html"), &["from b"]);
}

#[test]
fn a_run_that_is_stopped_goes_on_in_the_next() {
    let (scratch, asked) = (collection(), AtomicUsize::new(0));
    let batch = || Batch::new(scratch.path("out")).jobs(1.try_into().unwrap());
    let error = batch().stop_if(|| asked.fetch_add(1, Relaxed) == 3).run([scratch.path("in")]).unwrap_err();
    assert!(matches!(error, mhtml::Error::Io(cause) if cause.kind() == std::io::ErrorKind::Interrupted));
    // It is also asked while it waits for a message, so a slow machine stops sooner.
    let kept = mhtml::batch::Archive::open(scratch.path("out")).map_or(0, |archive| archive.output_count());
    let next = batch().run([scratch.path("in")]).unwrap();
    assert!(kept <= 3 && next.unchanged == kept && next.converted > 0, "{kept} {next:?}");
}

#[test]
fn a_large_mailbox_is_dealt_out_and_a_later_share_takes_only_what_is_new() {
    let folder = tempfile::tempdir().unwrap();
    let (mbox, out) = (folder.path().join("all.mbox"), folder.path().join("out"));
    let round = |count: usize| {
        let mail = |number: usize| {
            format!("From a Mon Jan  5 10:00:00 2026\nSubject: {}\n\n{}\n", number / 2, "text\n".repeat(4000))
        };
        std::fs::write(&mbox, (0..count).map(mail).collect::<String>()).unwrap();
        let shares = [0, 1].map(|number| {
            let share = folder.path().join(number.to_string());
            let batch = mhtml::batch::Batch::new(&share).share(number, 2.try_into().unwrap()).lacking_in(&out);
            (batch.run([&mbox]).unwrap().converted, share)
        });
        mhtml::batch::Batch::new(&out).merge(shares.iter().map(|(_, share)| share)).unwrap();
        let archive = mhtml::batch::Archive::open(&out).unwrap();
        assert_eq!((archive.output_count(), archive.verify([&mbox]).unwrap()), (count, vec![]));
        shares.map(|(converted, _)| converted)
    };
    assert!(round(20).iter().all(|&converted| converted > 0));
    assert_eq!(round(22).iter().sum::<usize>(), 2);
}
