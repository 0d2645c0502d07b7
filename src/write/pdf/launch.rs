//! Finds a browser and starts it with a pipe for the DevTools protocol. A port would be open to every user of the machine.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

const NAMES: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
];

const FLATPAKS: [&str; 4] = [
    "org.chromium.Chromium",
    "com.google.Chrome",
    "com.microsoft.Edge",
    "io.github.ungoogled_software.ungoogled_chromium",
];

/// Under the root, the home folder, or Windows' folders for programs.
const PLACES: [&str; 9] = [
    "Applications/Chromium.app/Contents/MacOS/Chromium",
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "opt/google/chrome/chrome",
    "opt/microsoft/msedge/msedge",
    "snap/bin/chromium",
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
];

const FLAGS: [&str; 14] = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-background-networking",
    "--disable-component-update",
    "--password-store=basic",
    "--use-mock-keychain",
    // No name or address leads anywhere, whatever the system's proxy.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
];

pub(super) struct Launched {
    pub(super) process: Child,
    pub(super) commands: Box<dyn Write + Send>,
    pub(super) answers: Box<dyn Read + Send>,
}

/// The best first, and each once.
pub(super) fn find() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = NAMES.iter().chain(&FLATPAKS).flat_map(|name| {
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        folders.map(move |folder| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)))
    });
    let variables = ["HOME", "ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
    let roots = cfg!(unix).then(|| "/".into()).into_iter().chain(variables.iter().filter_map(std::env::var_os));
    let usual = roots.flat_map(|root| PLACES.map(|place| Path::new(&root).join(place)));
    let for_user = std::env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    let installations = for_user.into_iter().chain(["/var/lib".into()]);
    let flatpaks = installations.flat_map(|root| FLATPAKS.map(|name| root.join("flatpak/exports/bin").join(name)));
    let mut seen = HashSet::new();
    // Snap starts every program through one file, by the name of the link.
    let is_new = |path: &PathBuf| {
        path.canonicalize()
            .is_ok_and(|real| real.is_file() && seen.insert((real, path.file_name().map(OsString::from))))
    };
    on_path.chain(usual).chain(flatpaks).filter(is_new).collect()
}

/// `profile` is an empty folder that we have made. What the browser says goes into `log`.
pub(super) fn launch(browser: &Path, profile: &Path, log: std::fs::File) -> io::Result<Launched> {
    let mut profile_flag = OsString::from("--user-data-dir=");
    profile_flag.push(profile);
    spawn(browser, profile, |command| _ = command.args(FLAGS).arg(profile_flag).stderr(log))
}

#[cfg(unix)]
fn spawn(browser: &Path, profile: &Path, add_flags: impl FnOnce(&mut Command)) -> io::Result<Launched> {
    use std::os::unix::fs::MetadataExt;

    let ((their_commands, commands), (answers, their_answers)) = (io::pipe()?, io::pipe()?);
    // The browser wants the pipes as descriptors 3 and 4, which safe Rust cannot give it.
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh"]).arg(browser);
    add_flags(&mut command);
    // Its sandbox refuses to start for root.
    command.args((profile.metadata()?.uid() == 0).then_some("--no-sandbox"));
    let process = command.stdin(Stdio::from(their_commands)).stdout(their_answers).spawn()?;
    Ok(Launched { process, commands: Box::new(commands), answers: Box::new(answers) })
}

#[cfg(windows)]
fn spawn(browser: &Path, _: &Path, add_flags: impl FnOnce(&mut Command)) -> io::Result<Launched> {
    use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};

    use interprocess::os::windows::unnamed_pipe::CreationOptions;

    let pipe = || CreationOptions::new().inheritable(true).create();
    // A copy of a handle is not inherited.
    let ours = |end: OwnedHandle| end.as_handle().try_clone_to_owned().map(std::fs::File::from);
    let ((commands, their_commands), (their_answers, answers)) = (pipe()?, pipe()?);
    let (commands, answers) = (ours(commands.into())?, ours(answers.into())?);
    let (theirs_in, theirs_out) = (OwnedHandle::from(their_commands), OwnedHandle::from(their_answers));
    let mut command = Command::new(browser);
    add_flags(&mut command);
    command.arg(format!(
        "--remote-debugging-io-pipes={},{}",
        theirs_in.as_raw_handle() as usize,
        theirs_out.as_raw_handle() as usize
    ));
    let process = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?;
    Ok(Launched { process, commands: Box::new(commands), answers: Box::new(answers) })
}

#[cfg(not(any(unix, windows)))]
fn spawn(_: &Path, _: &Path, _: impl FnOnce(&mut Command)) -> io::Result<Launched> {
    Err(io::ErrorKind::Unsupported.into())
}
