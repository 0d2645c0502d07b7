//! Removes unfinished output when a signal ends the process.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this is held no signal is acted on, and once one is, it is never released.
pub fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn remove(path: &Path) {
    if fs::remove_file(path).is_err() {
        // Under another name, nothing more can be added to the folder while it is emptied.
        let doomed = path.with_extension("removed");
        let _ = fs::remove_dir_all(if fs::rename(path, &doomed).is_ok() { &doomed } else { path });
    }
}

#[cfg(unix)]
pub fn watch() {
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
            let unfinished = unfinished();
            unfinished.iter().for_each(|path| remove(path));
            // The thread that touched the lost page faults again and again until this exit.
            if signal == SIGBUS {
                crate::terminal::error(format!("{}: the file shrank while it was read", crate::input::mapped_names()));
                signal_hook::low_level::exit(crate::UNUSABLE.into());
            }
            crate::terminal::error("interrupted; no unfinished file is left");
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        });
    });
}

#[cfg(not(unix))]
pub fn watch() {}
