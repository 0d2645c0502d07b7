use std::time::Duration;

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
    /// Depth of elements in the safe view: 512. Deeper markup is flattened, not refused.
    pub element_depth: usize,
    /// Bytes of output for one message. `None`, the default, means 64 times the input plus 256 MiB.
    pub output: Option<u64>,
    /// Work for one message, in units of what it takes to copy a byte. It counts what an input can multiply: elements,
    /// URLs under a long base, and documents that are gone through again. `None` means as many as for `output`'s default.
    pub work: Option<u64>,
    /// Time for one message. `None`, the default, means no limit; the filter's policy has 10 seconds.
    pub time: Option<Duration>,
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
            work: None,
            time: None,
        }
    }
}

impl Limits {
    /// These limits with one of them changed. Time is in seconds.
    #[must_use]
    pub fn with(self, limit: Limit, value: usize) -> Self {
        match limit {
            Limit::Nesting => Self { nesting: value, ..self },
            Limit::Parts => Self { parts: value, ..self },
            Limit::HeaderField => Self { header_field: value, ..self },
            Limit::ContentField => Self { content_field: value, ..self },
            Limit::ElementDepth => Self { element_depth: value, ..self },
            Limit::Output => Self { output: Some(value as u64), ..self },
            Limit::Work => Self { work: Some(value as u64), ..self },
            Limit::Time => Self { time: Some(Duration::from_secs(value as u64)), ..self },
        }
    }

    pub(crate) fn output_for(&self, input_len: usize) -> u64 {
        self.output.unwrap_or(in_proportion_to(input_len))
    }

    pub(crate) fn work_for(&self, input_len: usize) -> u64 {
        self.work.unwrap_or(in_proportion_to(input_len))
    }

    /// Documents inside documents are followed by recursion, so the stack sets a ceiling.
    pub(crate) fn document_nesting(&self) -> usize {
        self.nesting.min(250)
    }
}

fn in_proportion_to(input_len: usize) -> u64 {
    (input_len as u64).saturating_mul(64).saturating_add(256 << 20)
}
