//! Seeded series of runs, kills, moves and changed inputs. No mail that a run has taken in is lost, doubled or renamed.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::time::Duration;

use mhtml::batch::Archive;

use crate::support::*;

/// Each message's word, with the file that has it.
fn stored(scratch: &Scratch, out: &str) -> BTreeMap<String, String> {
    let (archive, mut files) = (Archive::open(scratch.path(out)).unwrap(), BTreeMap::new());
    for entry in archive.entries().unwrap() {
        let (word, mut output) = (entry.message.subject.clone().unwrap(), String::new());
        archive.output(&entry).unwrap().read_to_string(&mut output).unwrap();
        assert_has(&output, &[&format!("About {word}.")]);
        assert_eq!(files.insert(word, entry.file().unwrap().to_owned()), None);
    }
    files
}

fn series(seed: u64, out: &str) {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(seed));
    let (mut folder, mut words, mut known) = ("disk".to_owned(), Vec::<String>::new(), BTreeMap::new());
    for round in 0..10 {
        match random.u8(..4) {
            0 => words.clear(),
            1 => words.retain(|_| random.bool()),
            2 => random.shuffle(&mut words),
            _ if round > 0 => {
                let earlier = std::mem::replace(&mut folder, format!("disk{round}"));
                fs::rename(scratch.path(earlier), scratch.path(&folder)).unwrap();
            }
            _ => {}
        }
        words.extend((0..random.usize(2..9)).map(|number| format!("word{round}x{number}")));
        scratch.write(format!("{folder}/inbox.mbox"), mbox_of_words(&words));
        let command = format!("convert {folder} --quiet -o {out}{}", random.choice(["", "", " --force"]).unwrap());
        for _ in 0..random.u8(..3) {
            let mut child = binary().current_dir(scratch.path("")).args(command.split(' ')).spawn().unwrap();
            std::thread::sleep(Duration::from_micros(random.u64(..40_000)));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        let converted = scratch.run(&command);
        assert_eq!(converted.status, 0, "seed {seed}, round {round}: {}", converted.stderr);
        let now = stored(&scratch, out);
        assert!(words.iter().all(|word| now.contains_key(word)), "seed {seed}, round {round}");
        assert!(known.iter().all(|(word, file)| now.get(word) == Some(file)), "seed {seed}, round {round}");
        known = now;
    }
    assert_eq!(Archive::open(scratch.path(out)).unwrap().verify([scratch.path(folder)]).unwrap(), []);
}

#[test]
fn no_series_of_runs_loses_a_page() {
    (0..3).for_each(|seed| series(seed, "pages"));
}

#[test]
fn no_series_of_runs_loses_a_message_of_one_file() {
    (3..7).for_each(|seed| series(seed, if seed % 2 == 0 { "all.mbox" } else { "all.warc" }));
}
