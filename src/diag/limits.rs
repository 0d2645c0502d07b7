use super::Limit;

/// Bounds on the work that one message may cause. Input past one is refused with [`Error::Limit`](crate::Error).
///
/// ```
/// let limits = mhtml::Limits::default().with(mhtml::Limit::Parts, 100);
/// mhtml::Message::parse_with(b"Subject: Hello\r\n\r\nHello", limits)?;
/// # Ok::<(), mhtml::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Nesting of parts, of frames and of imports: 100. Frames and imports stop at 250 even if this is higher; that
    /// depth takes 1 MiB of stack, or 4 MiB in a debug build.
    pub nesting: usize,
    /// Parts in one message: 1,000,000.
    pub parts: usize,
    /// Bytes in one header field: 1 MiB.
    pub header_field: usize,
    /// Bytes in a Content-Type or Content-Disposition field: 16 KiB.
    pub content_field: usize,
    /// Depth of elements in the safe view: 512.
    pub element_depth: usize,
    /// Bytes of output for one message. `None`, the default, means 64 times the input plus 256 MiB.
    pub output: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            nesting: 100,
            parts: 1_000_000,
            header_field: 1 << 20,
            content_field: 16 << 10,
            element_depth: 512,
            output: None,
        }
    }
}

impl Limits {
    /// These limits with one of them changed.
    #[must_use]
    pub fn with(self, limit: Limit, value: usize) -> Self {
        match limit {
            Limit::Nesting => Self { nesting: value, ..self },
            Limit::Parts => Self { parts: value, ..self },
            Limit::HeaderField => Self { header_field: value, ..self },
            Limit::ContentField => Self { content_field: value, ..self },
            Limit::ElementDepth => Self { element_depth: value, ..self },
            Limit::Output => Self { output: Some(value as u64), ..self },
        }
    }

    pub(crate) fn output_for(&self, input_len: usize) -> u64 {
        self.output.unwrap_or((input_len as u64).saturating_mul(64).saturating_add(256 << 20))
    }

    /// Documents inside documents are followed by recursion, so the stack sets a ceiling.
    pub(crate) fn document_nesting(&self) -> usize {
        self.nesting.min(250)
    }
}
