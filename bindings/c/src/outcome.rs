//! How a call ends.

use std::ffi::{CStr, c_char};

use mhtml::embed::{self, ErrorKind};

/// Later releases may add others.
#[repr(C)]
#[derive(Debug, PartialEq)]
pub enum MhtmlStatus {
    Ok = 0,
    /// The input has no message header.
    NotAMessage = 1,
    /// The message cannot be used.
    Damaged = 2,
    /// It is past a limit.
    Limit = 3,
    /// An argument or option is wrong.
    Invalid = 4,
    /// One of the hooks failed.
    Callback = 5,
    /// A bug in the library, which can still be used.
    Internal = 6,
}

/// A result, or the text of an error. A NUL follows the data, and is not counted.
#[repr(C)]
pub struct MhtmlBuffer {
    pub data: *mut c_char,
    pub length: usize,
}

/// Frees a buffer's data and empties it. NULL and an empty buffer are allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mhtml_buffer_free(buffer: Option<&mut MhtmlBuffer>) {
    if let Some(buffer) = buffer.filter(|buffer| !buffer.data.is_null()) {
        // SAFETY: `finish` made it from a box of this length.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(buffer.data, buffer.length + 1)) });
        *buffer = MhtmlBuffer { data: std::ptr::null_mut(), length: 0 };
    }
}

pub(crate) struct Failure(MhtmlStatus, String);

impl From<mhtml::Error> for Failure {
    fn from(error: mhtml::Error) -> Self {
        let (kind, text) = embed::explain(&error);
        let status = match kind {
            ErrorKind::NotAMessage => MhtmlStatus::NotAMessage,
            ErrorKind::Limit => MhtmlStatus::Limit,
            ErrorKind::Invalid => MhtmlStatus::Invalid,
            ErrorKind::Callback => MhtmlStatus::Callback,
            ErrorKind::Internal => MhtmlStatus::Internal,
            _ => MhtmlStatus::Damaged,
        };
        Self(status, text)
    }
}

pub(crate) fn null_pointer(what: &str) -> Failure {
    Failure(MhtmlStatus::Invalid, format!("{what} is NULL"))
}

/// NULL is the empty text.
pub(crate) unsafe fn text<'t>(text: *const c_char) -> Result<&'t str, Failure> {
    // SAFETY: the caller vouches that it ends in a NUL.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    text.to_str().map_err(|_| Failure(MhtmlStatus::Invalid, "an argument is not UTF-8".into()))
}

/// Runs `work`, and lets no panic out. What `out` points to may be uninitialized.
pub(crate) unsafe fn finish(out: *mut MhtmlBuffer, work: impl FnOnce() -> Result<Vec<u8>, Failure>) -> MhtmlStatus {
    let (status, mut bytes) = match mhtml::contain_panic(|| Ok(work())).unwrap_or_else(|bug| Err(bug.into())) {
        Ok(bytes) => (MhtmlStatus::Ok, bytes),
        Err(Failure(status, text)) => (status, text.into_bytes()),
    };
    if !out.is_null() {
        let length = bytes.len();
        bytes.push(0);
        // SAFETY: the caller vouches that there is room for a buffer.
        unsafe { out.write(MhtmlBuffer { data: Box::into_raw(bytes.into_boxed_slice()).cast(), length }) };
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(unsafe { finish(std::ptr::null_mut(), || panic!("a bug")) }, MhtmlStatus::Internal);
    }
}
