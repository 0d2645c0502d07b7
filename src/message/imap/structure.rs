//! A [BODYSTRUCTURE](https://www.rfc-editor.org/rfc/rfc9051#section-7.5.2) as a tree of parts with their sections.

use super::syntax::Value;
use crate::base::codec::find_ignore_case;
use crate::message::mime::write::field;

const CRLF: &str = "\r\n";

#[derive(Default)]
pub(super) struct Node {
    /// The section that has its body.
    pub(super) section: String,
    /// The section that has its header.
    pub(super) header_section: String,
    /// In lower case.
    pub(super) media_type: String,
    /// Its Content-Type, with no boundary.
    pub(super) content_type: Vec<u8>,
    /// Its other fields, as far as the server tells of them.
    pub(super) other_fields: Vec<u8>,
    /// About how long its body is once it is decoded.
    pub(super) size: usize,
    /// The server has described it in a way that cannot be trusted, so it is fetched whole and read by us.
    pub(super) is_odd: bool,
    /// Empty if the server can only give its body whole.
    pub(super) children: Vec<Node>,
}

impl Node {
    /// The part that has the header of a message. `prefix` is empty for the outermost, and else ends in a dot.
    pub(super) fn of_message(values: &[Value], prefix: &str) -> Option<Self> {
        let (is_multipart, header) = (matches!(values.first()?, Value::List(_)), format!("{prefix}HEADER"));
        let section = format!("{prefix}{}", if is_multipart { "TEXT" } else { "1" });
        Some(Self::new(values, section, header.clone()).unwrap_or_else(|| Self::odd(format!("{prefix}TEXT"), header)))
    }

    fn odd(section: String, header_section: String) -> Self {
        let mut node = Self { section, header_section, is_odd: true, ..Self::default() };
        node.set_type(b"application", b"octet-stream", None);
        node
    }

    fn new(values: &[Value], section: String, header_section: String) -> Option<Self> {
        let node = Self { section, header_section, ..Self::default() };
        match values.iter().take_while(|value| matches!(value, Value::List(_))).count() {
            0 => node.into_single(values),
            count => node.into_multipart(&values[..count], &values[count..]),
        }
    }

    fn into_multipart(mut self, parts: &[Value], rest: &[Value]) -> Option<Self> {
        self.set_type(b"multipart", rest.first()?.text(), rest.get(1));
        self.add_extensions(rest.get(2..).unwrap_or_default());
        let prefix = self.section.strip_suffix("TEXT").map_or(format!("{}.", self.section), String::from);
        for (part, number) in parts.iter().zip(1..) {
            let (section, header) = (format!("{prefix}{number}"), format!("{prefix}{number}.MIME"));
            let described = Self::new(part.list(), section.clone(), header.clone());
            self.children.push(described.unwrap_or_else(|| Self::odd(section, header)));
        }
        // A server makes up an empty part after a stray delimiter, and where it finds none. There we may do better.
        let has_name = |child: &Self| {
            [&child.content_type, &child.other_fields].iter().any(|fields| find_ignore_case(fields, "name").is_some())
        };
        self.children.pop_if(|child| child.size == 0 && child.media_type == "text/plain" && !has_name(child));
        Some(self)
    }

    fn into_single(mut self, values: &[Value]) -> Option<Self> {
        let [kind, subtype, parameters, id, _description, encoding, size, rest @ ..] = values else { return None };
        if kind.text().is_empty() || subtype.text().is_empty() {
            return None;
        }
        self.set_type(kind.text(), subtype.text(), Some(parameters));
        self.add_field("Content-ID", id.text());
        self.add_field("Content-Transfer-Encoding", encoding.text());
        let is_encoded = |name: &[u8]| encoding.text().eq_ignore_ascii_case(name);
        let size: usize = str::from_utf8(size.text()).ok()?.parse().ok()?;
        // A line of base64 has 57 octets in 78.
        self.size = if is_encoded(b"base64") { size / 78 * 57 + size % 78 * 3 / 4 } else { size };
        let before_extensions = match rest {
            [_envelope, Value::List(message), _lines, ..]
                if self.media_type.starts_with("message/") && matches!(rest[0], Value::List(_)) =>
            {
                if !is_encoded(b"base64") && !is_encoded(b"quoted-printable") {
                    self.children.extend(Self::of_message(message, &format!("{}.", self.section)));
                }
                4
            }
            _ if self.media_type.starts_with("text/") => 2,
            _ => 1,
        };
        self.add_extensions(rest.get(before_extensions..).unwrap_or_default());
        Some(self)
    }

    fn set_type(&mut self, kind: &[u8], subtype: &[u8], parameters: Option<&Value>) {
        self.media_type = String::from_utf8_lossy(&[kind, b"/", subtype].concat()).to_ascii_lowercase();
        self.content_type = line("Content-Type", &with_parameters(self.media_type.as_bytes(), parameters));
    }

    /// The disposition, the languages and the location.
    fn add_extensions(&mut self, values: &[Value]) {
        match values.first().map(|disposition| (disposition.list(), disposition.text())) {
            Some(([kind, parameters @ ..], _)) => {
                self.add_field("Content-Disposition", &with_parameters(kind.text(), parameters.first()))
            }
            // Exchange leaves out the list around it.
            Some(([], kind)) => self.add_field("Content-Disposition", kind),
            None => {}
        }
        self.add_field("Content-Location", values.get(2).map(Value::text).unwrap_or_default());
    }

    fn add_field(&mut self, name: &str, value: &[u8]) {
        if !value.is_empty() {
            self.other_fields.extend(line(name, value));
        }
    }
}

/// Whatever the server has sent, it is one field.
fn line(name: &str, value: &[u8]) -> Vec<u8> {
    field::line(name, value.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect::<Vec<_>>(), CRLF)
}

fn with_parameters(main_value: &[u8], parameters: Option<&Value>) -> Vec<u8> {
    let mut value = main_value.to_vec();
    for [name, text] in parameters.map(Value::list).unwrap_or_default().as_chunks().0 {
        if !name.text().eq_ignore_ascii_case(b"boundary") {
            value.extend([b"; ", name.text(), b"=\""].concat());
            value.extend(
                text.text().iter().flat_map(|&byte| b"\"\\".contains(&byte).then_some(b'\\').into_iter().chain([byte])),
            );
            value.push(b'"');
        }
    }
    value
}
