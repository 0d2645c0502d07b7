//! The power goes at every step of a command in turn. Nothing that the archive had is lost, and the same command mends the rest.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::store::STEPS_LEFT;
use super::{Archive, Batch, List};
use crate::base::diag::Result;

fn mbox(names: &[&str]) -> String {
    names
        .iter()
        .map(|name| format!("From a 1:2\nTo: b@x\nMessage-ID: <{name}@x>\nSubject: {name}\n\nText of {name}\n\n"))
        .collect()
}

/// A WARC file has the input's time, so that is fixed.
fn write_input(folder: &Path, names: &[&str]) {
    fs::write(folder.join("in"), mbox(names)).unwrap();
    fs::File::options().write(true).open(folder.join("in")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
}

/// Without the store, whose bytes tell how the archive came about.
fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path)
            .into_iter()
            .map(|(name, content)| (Path::new(path.file_name().unwrap()).join(name), content))
            .collect(),
        false => vec![(path.file_name().unwrap().into(), fs::read(&path).unwrap())],
    };
    entries.filter(|path| !path.to_str().unwrap().ends_with("archive")).flat_map(read).collect()
}

/// `prepare` and `command` get the folder that has the input and the archive.
fn cut_at_every_step(prepare: impl Fn(&Path), command: impl Fn(&Path) -> Result<()>) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("work");
    let start = || {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).unwrap();
        prepare(&folder);
    };
    start();
    command(&folder).unwrap();
    let whole = files(&folder);
    for steps in 0.. {
        start();
        STEPS_LEFT.set(steps);
        let outcome = command(&folder);
        STEPS_LEFT.set(usize::MAX);
        if outcome.is_ok() {
            return assert!(steps > 0);
        }
        command(&folder).unwrap_or_else(|error| panic!("after {steps} steps: {error}"));
        let mended = files(&folder);
        assert_eq!(
            whole.keys().chain(mended.keys()).find(|name| whole.get(*name) != mended.get(*name)),
            None,
            "after {steps} steps"
        );
    }
}

#[test]
fn a_run_a_forced_run_and_a_removal_can_be_cut_anywhere() {
    for out in ["pages", "all.mbox", "all.warc.gz", "all.jsonl"] {
        let convert = |folder: &Path, safe: bool| {
            let batch =
                Batch::new(folder.join(out)).keep_originals(true).converter(crate::Converter::new().header_block(safe));
            batch.run([folder.join("in")]).map(drop)
        };
        let prepare = |folder: &Path| {
            write_input(folder, &["ann", "bo"]);
            convert(folder, true).unwrap();
            write_input(folder, &["ann", "bo", "cy"]);
        };
        cut_at_every_step(prepare, |folder| convert(folder, true));
        cut_at_every_step(prepare, |folder| convert(folder, false));
        cut_at_every_step(prepare, |folder| {
            Archive::open(folder.join(out))?.remove(&List::of_message_ids(["ann@x"])).map(drop)
        });
    }
}

#[test]
fn a_migration_can_be_cut_anywhere() {
    for out in ["archive-2", "all.mbox", "all.warc"] {
        let prepare = |folder: &Path| {
            let fixtures = Path::new("tests/fixtures/release-0.2");
            let pages = files(&fixtures.join("archive"))
                .into_iter()
                .map(|(name, content)| (Path::new("archive-2").join(name), content));
            for (name, content) in files(fixtures).into_iter().chain(pages) {
                fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
                fs::write(folder.join(name), content).unwrap();
            }
            write_input(folder, &["ann"]);
        };
        cut_at_every_step(prepare, |folder| {
            Batch::new(folder.join(out)).run([folder.join("in")])?;
            assert_eq!(Archive::open(folder.join(out))?.entries()?.len(), 4);
            Ok(())
        });
    }
}
