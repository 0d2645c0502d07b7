use std::fmt;

/// A part's IMAP section number, such as `1` or `2.1`.
///
/// IMAP gives no number to the multipart that is a message's whole body; it is `TEXT`, or `2.TEXT` in attached
/// message `2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PartId(pub(crate) String);

impl PartId {
    /// The id as IMAP writes it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for PartId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl PartialEq<&str> for PartId {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl AsRef<str> for PartId {
    fn as_ref(&self) -> &str {
        &self.0
    }
}
