//! As much of [CMS](https://www.rfc-editor.org/rfc/rfc5652#section-5) as it takes to find what was signed. It reads BER,
//! since mailers that stream write indefinite lengths and cut the content into pieces. It verifies nothing.

const OCTET_STRING: u8 = 0x04;
const SEQUENCE: u8 = 0x30;
const EXPLICIT_0: u8 = 0xa0;
const CONSTRUCTED: u8 = 0x20;
const DEEPEST: usize = 16;

const SIGNED_DATA: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";
const ENVELOPED_DATA: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03";
const AUTH_ENVELOPED_DATA: &[u8] = b"\x06\x0b\x2a\x86\x48\x86\xf7\x0d\x01\x09\x10\x01\x17";

/// The rest of the input. Only the front of each structure is wanted, so its end need not be known.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// An element's tag, and its length unless that is indefinite.
    fn header(&mut self) -> Option<(u8, Option<usize>)> {
        let &[tag, first] = self.0.split_off(..2)? else { return None };
        let len = match first {
            ..0x80 => Some(first.into()),
            0x80 => None,
            _ => {
                let mut digits = self.0.split_off(..usize::from(first & 0x7f))?.iter();
                Some(digits.try_fold(0_usize, |len, &digit| Some(len.checked_mul(256)? + usize::from(digit)))?)
            }
        };
        Some((tag, len))
    }

    fn enter(&mut self, wanted: u8) -> Option<()> {
        (self.header()?.0 == wanted).then_some(())
    }

    /// Moves past one element, and gives `take` each octet string in it.
    fn walk(&mut self, depth: usize, take: &mut impl FnMut(&'a [u8])) -> Option<()> {
        match self.header().filter(|_| depth < DEEPEST)? {
            (tag, Some(len)) if tag & CONSTRUCTED == 0 => {
                let content = self.0.split_off(..len)?;
                if tag == OCTET_STRING {
                    take(content);
                }
            }
            (_, Some(len)) => {
                let mut inner = Self(self.0.split_off(..len)?);
                while !inner.0.is_empty() {
                    inner.walk(depth + 1, take)?;
                }
            }
            (_, None) => {
                while !self.0.starts_with(&[0, 0]) {
                    self.walk(depth + 1, take)?;
                }
                self.0 = &self.0[2..];
            }
        }
        Some(())
    }

    fn skip(&mut self) -> Option<()> {
        self.walk(0, &mut |_| {})
    }
}

fn after_content_type<'a>(octets: &'a [u8], content_type: &[u8]) -> Option<Reader<'a>> {
    let mut reader = Reader(octets);
    reader.enter(SEQUENCE)?;
    reader.0.strip_prefix(content_type).map(Reader)
}

/// The first 18 octets are enough to tell.
pub(crate) fn is_encrypted(start: &[u8]) -> bool {
    [ENVELOPED_DATA, AUTH_ENVELOPED_DATA].iter().any(|content_type| after_content_type(start, content_type).is_some())
}

/// What follows the type of the signed content, which is the content if there is any.
fn after_signed_type(octets: &[u8]) -> Option<Reader<'_>> {
    let mut reader = after_content_type(octets, SIGNED_DATA)?;
    reader.enter(EXPLICIT_0)?;
    reader.enter(SEQUENCE)?;
    // The version, and the digest algorithms.
    reader.skip()?;
    reader.skip()?;
    let content_info_len = reader.header()?.1;
    let mut reader = Reader(content_info_len.map_or(Some(reader.0), |len| reader.0.get(..len))?);
    reader.skip().map(|()| reader)
}

/// Whether signed data has no content, as when it only carries certificates.
pub(crate) fn has_no_content(octets: &[u8]) -> bool {
    after_signed_type(octets).is_some_and(|rest| matches!(rest.0, [] | [0, 0, ..]))
}

/// `None` if the data is damaged, or is a signature without its content.
pub(crate) fn signed_content(octets: &[u8]) -> Option<Vec<u8>> {
    let mut reader = after_signed_type(octets)?;
    reader.enter(EXPLICIT_0)?;
    let mut content = Vec::new();
    reader.walk(0, &mut |piece| content.extend_from_slice(piece))?;
    Some(content)
}
