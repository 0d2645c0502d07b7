//! The C interface. cbindgen makes include/mhtml.h from this file.

// The header says once what every pointer must be.
#![allow(clippy::missing_safety_doc)]

mod hooks;
mod outcome;

use std::ffi::c_char;

pub use hooks::MhtmlHooks;
use mhtml::embed::{self, OwnedMessage, Question};
pub use outcome::{MhtmlBuffer, MhtmlStatus};
use outcome::{finish, null_pointer, text};

/// A saved page or a mail. Several threads may use one at once.
pub struct MhtmlMessage(OwnedMessage);

/// Reads MIME, .msg, TNEF, .emlx or .webarchive. The bytes are copied. On failure `*message` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_parse(
    bytes: *const u8,
    length: usize,
    options: *const c_char,
    message: Option<&mut *mut MhtmlMessage>,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    let parse = || {
        let message = message.ok_or_else(|| null_pointer("the place for the message"))?;
        *message = std::ptr::null_mut();
        let bytes = match (bytes.is_null(), length) {
            (_, 0) => &[],
            (true, _) => return Err(null_pointer("the input")),
            // SAFETY: the caller vouches for `length` bytes.
            (false, _) => unsafe { std::slice::from_raw_parts(bytes, length) },
        };
        // SAFETY: the caller vouches for the text.
        let parsed = OwnedMessage::with_options(bytes.into(), unsafe { text(options) }?)?;
        *message = Box::into_raw(Box::new(MhtmlMessage(parsed)));
        Ok(Vec::new())
    };
    // SAFETY: the caller vouches for `out`.
    unsafe { finish(out, parse) }
}

/// Frees a message. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn mhtml_message_free(message: Option<Box<MhtmlMessage>>) {
    drop(message);
}

unsafe fn answer(
    message: Option<&MhtmlMessage>,
    question: Question,
    argument: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    // SAFETY: the caller vouches for the text and for `out`.
    unsafe {
        finish(out, || Ok(message.ok_or_else(|| null_pointer("the message"))?.0.answer(question, text(argument)?)?))
    }
}

/// JSON: the header fields, parsed and as a list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_headers(message: Option<&MhtmlMessage>, out: *mut MhtmlBuffer) -> MhtmlStatus {
    unsafe { answer(message, Question::Headers, std::ptr::null(), out) }
}

/// JSON: `title`, `source_url`, `is_mail` and `attachments`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_summary(message: Option<&MhtmlMessage>, out: *mut MhtmlBuffer) -> MhtmlStatus {
    unsafe { answer(message, Question::Summary, std::ptr::null(), out) }
}

/// JSON: every part, containers before their contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_parts(message: Option<&MhtmlMessage>, out: *mut MhtmlBuffer) -> MhtmlStatus {
    unsafe { answer(message, Question::Parts, std::ptr::null(), out) }
}

/// JSON: every link, with the part that it reaches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_links(message: Option<&MhtmlMessage>, out: *mut MhtmlBuffer) -> MhtmlStatus {
    unsafe { answer(message, Question::Links, std::ptr::null(), out) }
}

/// JSON: what is wrong, the damage that was read past included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_check(
    message: Option<&MhtmlMessage>,
    options: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    unsafe { answer(message, Question::Check, options, out) }
}

/// The decoded octets of the part with an id, a label or a `cid:` URL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_body(
    message: Option<&MhtmlMessage>,
    part: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    unsafe { answer(message, Question::Body, part, out) }
}

/// One HTML file with the resources inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_html(
    message: Option<&MhtmlMessage>,
    options: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    unsafe { answer(message, Question::Html, options, out) }
}

/// Plain text or Markdown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_text(
    message: Option<&MhtmlMessage>,
    options: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    unsafe { answer(message, Question::Text, options, out) }
}

/// JSON: the reply as `message`, and those who are `left_out` for lack of a usable address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_reply(
    message: Option<&MhtmlMessage>,
    options: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    unsafe { answer(message, Question::Reply, options, out) }
}

/// A message that forwards this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_forward(
    message: Option<&MhtmlMessage>,
    options: *const c_char,
    out: *mut MhtmlBuffer,
) -> MhtmlStatus {
    unsafe { answer(message, Question::Forward, options, out) }
}

/// HTML that is safe to show. `hooks` may be NULL. `notes` is filled like `out`, with JSON: the URLs that are `blocked`, and
/// `deceptive_links`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_view(
    message: Option<&MhtmlMessage>,
    options: *const c_char,
    hooks: Option<&MhtmlHooks>,
    out: *mut MhtmlBuffer,
    notes: *mut MhtmlBuffer,
) -> MhtmlStatus {
    let mut noted = Vec::new();
    let view = || {
        // SAFETY: the caller vouches for the text.
        let renderer = embed::renderer(unsafe { text(options) }?)?;
        let renderer = hooks.into_iter().fold(renderer, |renderer, hooks| hooks.add_to(renderer));
        let (html, json) = message.ok_or_else(|| null_pointer("the message"))?.0.view(&renderer)?;
        noted = json;
        Ok(html.into())
    };
    // SAFETY: the caller vouches for `out` and `notes`.
    unsafe {
        let status = finish(out, view);
        finish(notes, || Ok(noted));
        status
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_header_is_what_cbindgen_makes() {
        let folder = env!("CARGO_MANIFEST_DIR");
        let builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_root_or_default(folder));
        let header = builder.with_src(format!("{folder}/src/lib.rs")).generate().unwrap();
        assert!(
            !header.write_to_file(format!("{folder}/include/mhtml.h")),
            "include/mhtml.h was out of date, and is new now"
        );
    }
}
