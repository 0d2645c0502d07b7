//! Removes unfinished output when a signal ends the process.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

fn mapped_files() -> MutexGuard<'static, Vec<PathBuf>> {
    static MAPPED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    MAPPED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, a bus error is taken to mean that the file has shrunk.
pub(crate) struct MappedFile(PathBuf);

impl MappedFile {
    pub(crate) fn watch(path: &Path) -> Self {
        watch();
        mapped_files().push(path.into());
        Self(path.into())
    }
}

impl Drop for MappedFile {
    fn drop(&mut self) {
        mapped_files().retain(|path| *path != self.0);
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call sets or reads the disposition of a signal")]
pub(crate) fn watch() {
    use signal_hook::consts::{SIGBUS, SIGHUP, SIGINT, SIGTERM};

    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        // SAFETY: setting a standard disposition, or reading one, involves no handler of ours.
        let is_ignored = unsafe {
            // Past `ulimit -f`, a write should fail as on a full disk.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            // The standard library's handler, which ours would call, kills the process at the next fault.
            libc::signal(SIGBUS, libc::SIG_DFL);
            let mut hangup: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGHUP, std::ptr::null(), &mut hangup) == 0 && hangup.sa_sigaction == libc::SIG_IGN
        };
        // Under nohup a hangup stays ignored.
        let wanted = [SIGINT, SIGTERM, SIGBUS].into_iter().chain((!is_ignored).then_some(SIGHUP));
        let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
        let _ = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            crate::base::files::staged::abandon_all();
            // The thread that touched the lost page faults again and again until this exit.
            if signal == SIGBUS {
                let names: Vec<String> = mapped_files().iter().map(|path| path.display().to_string()).collect();
                crate::cli::terminal::error(format!("{}: the file shrank while it was read", names.join(" or ")));
                signal_hook::low_level::exit(crate::cli::status::UNUSABLE.into());
            }
            crate::cli::terminal::error("interrupted; no unfinished file is left");
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    });
}

#[cfg(not(unix))]
pub(crate) fn watch() {}
