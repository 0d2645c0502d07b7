//! A damaged source gives all the mail that can be had, and says what could not.

use std::io::Write;

use crate::support::*;

const WORDS: [&str; 3] = ["anemone", "barnacle", "cuttlefish"];

/// The run, and how many of the words have a message.
fn converted(name: &str, content: impl AsRef<[u8]>) -> (Run, usize) {
    let scratch = Scratch::new();
    scratch.write(name, content);
    let run = scratch.run(&format!("convert {name} -o out/"));
    let subjects =
        Vec::from_iter(crate::batch::manifest(&scratch, "out").into_iter().map(|entry| entry["subject"].clone()));
    (run, WORDS.iter().filter(|word| subjects.iter().any(|subject| subject == *word)).count())
}

#[test]
fn an_mbox_with_a_damaged_start_gives_the_rest() {
    let (run, count) = converted("in.mbox", format!("{}\n\n{}", "\0".repeat(700), mbox_of_words(&WORDS)));
    assert_eq!((run.status, count), (1, 3), "{}", run.stderr);
}

#[test]
fn bare_from_lines_part_messages() {
    let (run, count) = converted("in.mbox", mbox_of_words(&WORDS).replace("From a 1:2", "From "));
    assert_eq!((run.status, count), (0, 3), "{}", run.stderr);
}

#[test]
fn padding_after_a_gzip_is_no_loss() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(mbox_of_words(&WORDS).as_bytes()).unwrap();
    let (run, count) = converted("in.mbox.gz", [packer.finish().unwrap(), vec![0; 512]].concat());
    assert_eq!((run.status, count), (0, 3), "{}", run.stderr);
}

#[test]
fn a_zip_without_its_end_gives_its_whole_files_and_says_so() {
    let mut packer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for word in WORDS {
        packer.start_file(format!("{word}.mbox"), zip::write::SimpleFileOptions::default()).unwrap();
        packer.write_all(mbox_of_words(&[word]).as_bytes()).unwrap();
    }
    let whole = packer.finish().unwrap().into_inner();
    let last_file = whole.windows(4).rposition(|bytes| bytes == b"PK\x03\x04").unwrap();
    let (run, count) = converted("in.zip", &whole[..last_file + 20]);
    assert_eq!((run.status, count), (1, 2), "{}", run.stderr);
}

#[test]
fn a_mailbox_that_shrinks_while_it_is_read_is_a_failure() {
    let scratch = Scratch::new();
    scratch.write("in.mbox", mbox_of_words(&WORDS).repeat(10_000));
    let mut source = mhtml::source::Source::open(scratch.path("in.mbox")).unwrap();
    assert!(source.next().unwrap().is_ok());
    scratch.write("in.mbox", "");
    assert!(source.any(|message| message.is_err()));
}

#[test]
fn an_eml_with_a_from_line_is_no_folder_in_a_zip_either() {
    use std::io::Write;

    let (scratch, mut archive) = (Scratch::new(), zip::ZipWriter::new(std::io::Cursor::new(Vec::new())));
    for (name, words) in [("Inbox/one.eml", &["ann"][..]), ("Inbox/two.eml", &["bo", "cy"])] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(mbox_of_words(words).as_bytes()).unwrap();
    }
    scratch.write("mail.zip", archive.finish().unwrap().into_inner());
    scratch.run("convert mail.zip -o out");
    assert_has(&scratch.names("out").join(" "), &["mail/Inbox/one.html", "mail/Inbox/two/000002.html"]);
}
