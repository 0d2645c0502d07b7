//! Has another process read one document.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::unread::Unread;
use crate::base::threads;

/// The program that reads attached PDF, Office and OpenDocument files, so that one which crashes it, hangs it or fills its
/// memory costs only itself.
///
/// The default is `mhtml read-document`, found on PATH. A program with the feature `documents` can name itself, with an
/// argument on which it calls `read_document`. If it does not start, such files are found by `has:unsearched`.
#[derive(Clone, Debug)]
pub struct DocumentReader {
    program: OsString,
    arguments: Vec<OsString>,
}

impl Default for DocumentReader {
    fn default() -> Self {
        Self::new("mhtml", ["read-document"])
    }
}

impl DocumentReader {
    /// It is started once for each document.
    pub fn new(program: impl Into<OsString>, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { program: program.into(), arguments: arguments.into_iter().map(Into::into).collect() }
    }

    /// Returns what text the process gave, up to a little more than `room` bytes, and whether that is all.
    pub(super) fn read(&self, document: &[u8], room: usize, time: Duration) -> (String, Result<(), Unread>) {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let Ok(mut child) = command.spawn() else { return (String::new(), Err(Unread::NoReader)) };
        let (pipes, (finished, on_finish)) = (Mutex::new(child.stdin.take().zip(child.stdout.take())), channel());
        let talk = || {
            let mut text = Vec::new();
            if let Some((mut input, output)) = pipes.lock().unwrap_or_else(PoisonError::into_inner).take() {
                // It reads all before it writes. If it ends sooner, its status says why.
                let _ = input.write_all(document);
                drop(input);
                let _ = output.take(room as u64 + 4).read_to_end(&mut text);
            }
            let _ = finished.send(text.len() <= room);
            String::from_utf8_lossy(&text).into_owned()
        };
        let watch = || {
            let has_ended = on_finish.recv_timeout(time);
            if has_ended != Ok(true) {
                let _ = child.kill();
            }
            let status = child.wait().ok().and_then(|status| status.code());
            let told = Unread::STATUSES.iter().find(|(_, own)| Some(i32::from(*own)) == status);
            match (has_ended, status) {
                (Err(_), _) => Err(Unread::TooSlow),
                (Ok(false), _) => Err(Unread::TooLarge),
                (Ok(true), Some(0)) => Ok(()),
                (Ok(true), _) => Err(told.map_or(Unread::Damaged, |(unread, _)| *unread)),
            }
        };
        let (outcome, text) = threads::side_by_side(watch, talk);
        (text, outcome)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn read_with(script: &str, seconds: f32) -> (String, Result<(), Unread>) {
        DocumentReader::new("sh", ["-c", script]).read(b"words", 10, Duration::from_secs_f32(seconds))
    }

    #[test]
    fn whatever_becomes_of_the_process_its_text_so_far_is_kept() {
        assert_eq!(read_with("cat", 60.0), ("words".into(), Ok(())));
        assert_eq!(read_with("cat; exit 12", 60.0), ("words".into(), Err(Unread::Encrypted)));
        assert_eq!(read_with("cat; kill -9 $$", 60.0), ("words".into(), Err(Unread::Damaged)));
        assert_eq!(read_with("exec yes", 60.0).1, Err(Unread::TooLarge));
        assert_eq!(read_with("exec sleep 600", 0.05).1, Err(Unread::TooSlow));
        assert_eq!(DocumentReader::new("/nowhere", [""; 0]).read(b"", 1, Duration::MAX).1, Err(Unread::NoReader));
    }
}
