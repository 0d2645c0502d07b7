//! Why the search lacks the text of a file, or some of it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Unread {
    #[error("it has pictures or pages with no text")]
    NoText,
    #[error("it is of a kind that we cannot read")]
    UnknownKind,
    #[error("it is encrypted")]
    Encrypted,
    #[error("it is damaged, or more than our reader can take")]
    Damaged,
    #[error("it has files embedded in it")]
    HasFiles,
    #[error("it is too large")]
    TooLarge,
    #[error("reading it takes too long")]
    TooSlow,
    #[error("the reader of documents could not be started")]
    NoReader,
}

impl Unread {
    /// Those that the reader's process can tell of, with its exit status.
    pub(super) const STATUSES: [(Self, u8); 5] =
        [(Self::NoText, 10), (Self::UnknownKind, 11), (Self::Encrypted, 12), (Self::Damaged, 13), (Self::HasFiles, 14)];
}

/// In bytes: a smaller picture is hardly a page.
pub(in crate::archive) const SCAN: u64 = 10_000;

/// Whether `text` is no more than a stamp or a caption for so many pictures that may be pages.
pub(in crate::archive) fn is_mainly_pictures(text: &str, pictures: usize) -> bool {
    text.chars().filter(|sign| sign.is_alphanumeric()).take(100 * pictures).count() < 100 * pictures
}
