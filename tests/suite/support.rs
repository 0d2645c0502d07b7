//! Made-up messages, and a way to run the binary.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mhtml::{Converter, MatchLevel, Message, Part};

pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAsAAAAICAIAAACgWpLfAAAAEUlEQVR4nGOYHnUCP2IYUSoAfaiXmV8chQ8AAAAASUVORK5CYII=";
pub const MAIL: &str = "From: a@example.org\r\nTo: b@example.org\r\nSubject: Hello\r\n";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn sample(name: &str) -> Vec<u8> {
    fs::read(project("samples").join(name)).unwrap()
}

/// The messages in a folder of the project, with their paths.
pub fn messages_in(folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<_> = fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "eml" || extension == "mhtml"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// An mbox of short mails, each with one of these words as its id, its subject and its text.
pub fn mbox_of_words(words: &[impl AsRef<str>]) -> String {
    let mail = |word: &str| {
        format!(
            "From a 1:2\nFrom: {word}@example.org\nMessage-ID: <{word}@example.org>\nSubject: {word}\n\nAbout {word}.\n\n"
        )
    };
    words.iter().map(|word| mail(word.as_ref())).collect()
}

/// `headers` are further lines without the last line end.
pub fn part(media_type: &str, headers: &str, body: &str) -> String {
    format!("Content-Type: {media_type}\r\n{headers}{}\r\n{body}", if headers.is_empty() { "" } else { "\r\n" })
}

pub fn at(name: &str, media_type: &str, body: &str) -> String {
    part(media_type, &format!("Content-Location: http://example.org/{name}"), body)
}

pub fn html(body: &str) -> String {
    at("index.html", "text/html", body)
}

pub fn png(headers: &str) -> String {
    part(
        "image/png",
        &format!("Content-Transfer-Encoding: base64\r\n{headers}"),
        &format!("{}\r\n{}", &PNG[..76], &PNG[76..]),
    )
}

pub fn png_at(name: &str) -> String {
    png(&format!("Content-Location: http://example.org/{name}"))
}

/// A picture of 30 KB, large enough for repeats of it to be shared.
pub fn big_png_at(name: &str) -> String {
    let headers = format!("Content-Transfer-Encoding: base64\r\nContent-Location: http://example.org/{name}");
    part("image/png", &headers, &"QUFB".repeat(10_000))
}

pub fn multipart(subtype: &str, parts: &[String]) -> String {
    let boundary = format!("b{}", parts.concat().len());
    let body: String = parts.iter().map(|part| format!("--{boundary}\r\n{part}\r\n")).collect();
    format!("Content-Type: multipart/{subtype}; boundary={boundary}\r\n\r\n{body}--{boundary}--\r\n")
}

pub fn related(parts: &[String]) -> String {
    multipart("related; type=\"text/html\"", parts)
}

pub fn convert_with(converter: &Converter, input: impl AsRef<[u8]>) -> String {
    let mut out = Vec::new();
    converter.write_html(&Message::parse(input.as_ref()).unwrap().resolve().unwrap(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The page with the test picture's base64 shortened to `PNG`.
pub fn convert(input: impl AsRef<[u8]>) -> String {
    convert_with(&Converter::new(), input).replace(PNG, "PNG")
}

/// For each link that reaches a part, that part's body without the text of its own links, which a repair may rewrite.
pub fn reached_bodies(input: &[u8], level: MatchLevel) -> Vec<Vec<u8>> {
    let message = Message::parse(input).unwrap();
    let page = message.resolve_at(level).unwrap();
    let without_links = |part: Part<'_>| {
        let spans: Vec<_> = page.links().filter(|link| link.source() == part).map(|link| link.span()).collect();
        let mut body = part.body().into_owned();
        for span in spans.into_iter().rev() {
            body.drain(span);
        }
        body
    };
    let mut bodies: Vec<_> = page.links().filter_map(|link| link.target()).map(without_links).collect();
    bodies.sort();
    bodies
}

pub struct Run {
    pub status: i32,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

pub fn binary() -> Command {
    Command::new(env!("CARGO_BIN_EXE_mhtml"))
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout).into(), String::from_utf8(output.stderr).unwrap());
    Run { status: output.status.code().unwrap(), bytes: output.stdout, stdout, stderr }
}

/// Runs the binary in the project's folder, with `arguments` split at spaces.
pub fn run(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    finish(binary().current_dir(project("")).args(arguments.split(' ')), input.as_ref())
}

pub struct Scratch(pub tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        finish(binary().current_dir(self.0.path()).args(arguments.split(' ')), b"")
    }

    /// Runs a shell script that has `mhtml` on its PATH.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        let folder = Path::new(env!("CARGO_BIN_EXE_mhtml")).parent().unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        finish(Command::new("sh").current_dir(self.0.path()).env("PATH", path).args(["-c", script]), b"")
    }

    /// Without an archive's own records, which tell how it came about.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = files_in(&self.path(folder));
        files.retain(|name, _| !name.contains("_archive/") && !name.contains(".archive/"));
        files
    }

    /// Without the index's own files.
    pub fn names(&self, folder: &str) -> Vec<String> {
        self.files(folder).into_keys().filter(|name| !name.starts_with("_index/")).collect()
    }
}

/// Every file under a folder, by its relative path.
pub fn files_in(top: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut files, mut pending) = (BTreeMap::new(), vec![top.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files
                .insert(path.strip_prefix(top).unwrap().to_str().unwrap().replace('\\', "/"), fs::read(&path).unwrap());
        }
    }
    files
}

#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "{piece:?} is not in:\n{}", &text[..text.floor_char_boundary(4000)]);
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(!text.contains(piece), "{piece:?} is in:\n{}", &text[..text.floor_char_boundary(4000)]);
    }
}

#[track_caller]
pub fn assert_in_order(mut text: &str, pieces: &[&str]) {
    for piece in pieces {
        text = text.split_once(piece).unwrap_or_else(|| panic!("{piece:?} is not in the rest:\n{text}")).1;
    }
}

#[test]
fn a_swapped_stylesheet_is_noticed() {
    let reached = |name: &str| {
        let sheets = [at("red", "text/css", "a{color:red}"), at("blue", "text/css", "a{color:blue}")];
        let input = related(&[&[html(&format!("<link rel=stylesheet href={name}>"))], &sheets[..]].concat());
        reached_bodies(input.as_bytes(), MatchLevel::Strict)
    };
    assert_ne!(reached("red"), reached("blue"));
}

/// `message` as a part that is attached in base64.
pub fn in_base64(message: &str) -> String {
    binary_part("message/rfc822", message.as_bytes())
}

pub fn binary_part(media_type: &str, octets: &[u8]) -> String {
    let encoded = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, octets);
    part(media_type, "Content-Transfer-Encoding: base64", &encoded)
}

pub fn fault(name: &str) -> Vec<u8> {
    fs::read(project("tests/fixtures/faults").join(name).with_extension("eml")).unwrap()
}
