//! The WebAssembly module that src/engine.ts drives. It holds messages by the numbers that the engine gives them.

#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use mhtml::embed::{self, OwnedMessage};
use mhtml::{Error, Mbox, Renderer};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Takes a copy of the result of a call, or of its error.
    fn deliver(start: *const u8, len: usize);

    /// Calls the function that has the number `hook`, and leaves what it returns, if anything, as an argument.
    /// Returns false if it threw.
    fn ask(hook: u32, url: *const u8, url_len: usize, text: *const u8, text_len: usize, is_deceptive: bool) -> bool;

    /// Copies the next bytes of the mailbox in hand, and returns how many.
    fn read(buffer: *mut u8, len: usize) -> usize;
}

/// In bytes of messages, which one call takes out of a mailbox.
const BATCH: usize = 4 << 20;

struct HostReader;

impl std::io::Read for HostReader {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        // SAFETY: the host writes no more than that many bytes, during the call.
        Ok(unsafe { read(buffer.as_mut_ptr(), buffer.len()) })
    }
}

const PART_URL: u32 = 1;
const REMOTE_URL: u32 = 2;
const HYPERLINK: u32 = 4;

thread_local! {
    static ARGUMENTS: RefCell<Vec<Vec<u8>>> = RefCell::default();
    /// A hook may cause a message to be closed while it is being rendered.
    static MESSAGES: RefCell<BTreeMap<u32, Rc<OwnedMessage>>> = RefCell::default();
}

/// Adds an argument for the next call, and returns where its bytes are to be written.
#[unsafe(no_mangle)]
pub extern "C" fn push(len: usize) -> *mut u8 {
    ARGUMENTS.with_borrow_mut(|arguments| arguments.push_mut(vec![0; len]).as_mut_ptr())
}

fn pop() -> Option<Vec<u8>> {
    ARGUMENTS.with_borrow_mut(Vec::pop)
}

fn pop_text() -> Option<String> {
    pop().map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// An error is its kind, a space and its text.
fn finish(outcome: mhtml::Result<Vec<u8>>) -> bool {
    let succeeded = outcome.is_ok();
    let bytes = outcome.unwrap_or_else(|error| {
        let (kind, text) = embed::explain(&error);
        format!("{kind} {text}").into()
    });
    tell(&bytes, succeeded)
}

fn tell(bytes: &[u8], succeeded: bool) -> bool {
    // SAFETY: the host only reads those bytes, during the call.
    unsafe { deliver(bytes.as_ptr(), bytes.len()) };
    succeeded
}

fn message(id: u32) -> Result<Rc<OwnedMessage>, Error> {
    MESSAGES.with_borrow(|all| all.get(&id).cloned()).ok_or_else(|| std::io::Error::other("it is not open").into())
}

/// Takes 16 random bytes.
#[unsafe(no_mangle)]
pub extern "C" fn seed() -> bool {
    let seed = pop().and_then(|bytes| bytes.try_into().ok());
    seed.map(mhtml::seed_randomness).is_some()
}

/// Takes a message and options.
#[unsafe(no_mangle)]
pub extern "C" fn open(id: u32) -> bool {
    let (options, bytes) = (pop_text().unwrap_or_default(), pop().unwrap_or_default());
    if embed::is_mailbox(&bytes) {
        return tell(b"mailbox this is a mailbox of several messages; read it with readMailbox", false);
    }
    let keep = |message: OwnedMessage| MESSAGES.with_borrow_mut(|all| all.insert(id, message.into()));
    finish(OwnedMessage::with_options(bytes, &options).map(keep).map(|_| Vec::new()))
}

#[unsafe(no_mangle)]
pub extern "C" fn close(id: u32) {
    MESSAGES.with_borrow_mut(|all| all.remove(&id));
}

/// Takes options.
#[unsafe(no_mangle)]
pub extern "C" fn pack() -> bool {
    finish(embed::pack(&pop_text().unwrap_or_default()))
}

/// Takes what the headers of the messages say.
#[unsafe(no_mangle)]
pub extern "C" fn conversations() -> bool {
    finish(embed::conversations(&pop_text().unwrap_or_default()))
}

/// Reads some messages of the mailbox in hand. The result has each after its length, and last how many bytes of the
/// mailbox they took, or 0 at its end. Each number has four bytes, the lowest first.
#[unsafe(no_mangle)]
pub extern "C" fn split() -> bool {
    let mut batch = Vec::new();
    let mut fill = || {
        for entry in Mbox::new(HostReader) {
            let entry = entry?;
            if batch.len() > BATCH {
                return Ok(entry.offset as u32);
            }
            batch.extend((entry.bytes.len() as u32).to_le_bytes().into_iter().chain(entry.bytes));
        }
        Ok(0)
    };
    let taken: mhtml::Result<u32> = fill();
    finish(taken.map(|taken| [&batch[..], &taken.to_le_bytes()].concat()))
}

/// Takes a question and its argument.
#[unsafe(no_mangle)]
pub extern "C" fn answer(id: u32) -> bool {
    let (argument, question) = (pop_text().unwrap_or_default(), pop_text().unwrap_or_default());
    finish(question.parse().and_then(|question| message(id)?.answer(question, &argument)))
}

/// Takes options. `hooks` is the sum of those that the caller has. The result is a line of JSON, and then the HTML.
#[unsafe(no_mangle)]
pub extern "C" fn view(id: u32, hooks: u32) -> bool {
    let renderer = embed::renderer(&pop_text().unwrap_or_default());
    let view = renderer.and_then(|renderer| message(id)?.view(&with_hooks(renderer, hooks)));
    finish(view.map(|(html, notes)| [&notes, &b"\n"[..], html.as_bytes()].concat()))
}

fn with_hooks(mut renderer: Renderer<'_>, hooks: u32) -> Renderer<'_> {
    if hooks & PART_URL != 0 {
        renderer = renderer.try_part_url(|part| {
            call(PART_URL, part.id().as_str(), &part.detected_media_type(), false).map(Option::unwrap_or_default)
        });
    }
    if hooks & REMOTE_URL != 0 {
        renderer = renderer.try_remote_url(|url| call(REMOTE_URL, url, "", false));
    }
    if hooks & HYPERLINK != 0 {
        renderer = renderer.try_hyperlink(|link| call(HYPERLINK, &link.url, &link.text, link.is_deceptive));
    }
    renderer
}

fn call(hook: u32, url: &str, text: &str, is_deceptive: bool) -> Result<Option<String>, &'static str> {
    // SAFETY: the host only reads those bytes, during the call.
    let has_returned = unsafe { ask(hook, url.as_ptr(), url.len(), text.as_ptr(), text.len(), is_deceptive) };
    if has_returned { Ok(pop_text()) } else { Err("it threw") }
}
