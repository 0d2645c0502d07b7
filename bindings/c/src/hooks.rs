//! The caller's functions for a view.

use std::ffi::{CStr, CString, c_char, c_void};

use mhtml::Renderer;

/// Each may be NULL. They are called on the caller's thread, and what one returns is copied before the next is called.
#[repr(C)]
pub struct MhtmlHooks {
    /// Passed to each.
    pub context: *mut c_void,
    /// The URL under which the caller serves a part. NULL ends the view with MHTML_STATUS_CALLBACK.
    pub part_url: Option<extern "C" fn(context: *mut c_void, id: *const c_char) -> *const c_char>,
    /// The URL to load in place of a remote one, or NULL to block it.
    pub remote_url: Option<extern "C" fn(context: *mut c_void, url: *const c_char) -> *const c_char>,
    /// Where a hyperlink is to lead, or NULL to keep only its text.
    pub hyperlink: Option<
        extern "C" fn(
            context: *mut c_void,
            url: *const c_char,
            text: *const c_char,
            is_deceptive: bool,
        ) -> *const c_char,
    >,
}

// SAFETY: a view is made on one thread, so the context never leaves the caller's.
unsafe impl Sync for MhtmlHooks {}

impl MhtmlHooks {
    pub(crate) fn add_to<'r>(&'r self, mut renderer: Renderer<'r>) -> Renderer<'r> {
        if let Some(hook) = self.part_url {
            renderer = renderer.try_part_url(move |part| {
                copied(hook(self.context(), for_c(part.id().as_str()).as_ptr())).ok_or("part_url returned NULL")
            });
        }
        if let Some(hook) = self.remote_url {
            renderer = renderer.remote_url(move |url| copied(hook(self.context(), for_c(url).as_ptr())));
        }
        if let Some(hook) = self.hyperlink {
            renderer = renderer.hyperlink(move |link| {
                let (url, text) = (for_c(&link.url), for_c(&link.text));
                copied(hook(self.context(), url.as_ptr(), text.as_ptr(), link.is_deceptive))
            });
        }
        renderer
    }

    fn context(&self) -> *mut c_void {
        self.context
    }
}

fn for_c(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// A hook may return its own argument, so this must be called while that lives.
fn copied(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches that its hooks return NULL or a text that ends in a NUL.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
}
