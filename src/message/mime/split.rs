//! Cuts a message into parts in one pass, with a stack in place of recursion
//! ([RFC 2046, 5.1](https://www.rfc-editor.org/rfc/rfc2046#section-5.1)).

use std::borrow::Cow;
use std::num::NonZeroU32;

use super::boundary::{BoundarySearch, DASHES};
use super::header::{field_name, is_blank_line, line_end, looks_like_markup, plainly_continues, without_line_end};
use super::node::{Body, ContentField, Damage, FieldSpan, Node, PartKind, TransferEncoding, section_number};
use super::opening::{Opening, was_stray_first_line};
use super::{media, parameters};
use crate::base::codec::starts_with_ignore_case;
use crate::base::diag::{Error, FindingCode, Limit, Limits, Result};

const MAIL_FIELDS: [&str; 8] = ["From:", "To:", "Cc:", "Date:", "Subject:", "Message-ID:", "Reply-To:", "X-"];

pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) damage: Vec<Damage>,
}

/// A part whose end has not been seen.
struct Open<'a> {
    node: usize,
    state: PartState<'a>,
    children: u32,
}

enum PartState<'a> {
    /// In a body that only an outer multipart's delimiter can end.
    Body,
    /// A multipart in its preamble or its parts, waiting for the next delimiter.
    Parts { boundary: Cow<'a, [u8]> },
    /// A multipart past its closing delimiter.
    Epilogue,
}

impl Open<'_> {
    fn awaited_boundary(&self) -> Option<&[u8]> {
        match &self.state {
            PartState::Parts { boundary } => Some(boundary),
            PartState::Body | PartState::Epilogue => None,
        }
    }
}

/// What is known of the lines in a header that may be markup instead of fields, such as `<a href="http://…`.
#[derive(Clone, Copy)]
enum OddNames {
    /// Nobody has looked ahead yet.
    Undecided,
    /// Nothing but fields stands between here and the blank line, so they are fields.
    Fields,
    /// The header lacks its blank line, and the body begins with them.
    Markup,
}

/// What one line of a header is.
enum HeaderLine {
    /// The blank line that ends the header.
    Blank,
    /// The delimiter after a part that has no body.
    Delimiter,
    /// The first line of a body that no blank line sets off.
    Body,
    /// The start of a field, and of its value if it is one that describes the content.
    Field { content: Option<(ContentField, usize)> },
    /// No field, but the header goes on below it.
    Stray,
}

struct Delimiter {
    /// The multipart's place in the stack.
    depth: usize,
    is_closing: bool,
}

struct Splitter<'a> {
    input: &'a [u8],
    limits: &'a Limits,
    has_doubled_cr: bool,
    search: BoundarySearch,
    nodes: Vec<Node>,
    open: Vec<Open<'a>>,
    damage: Vec<Damage>,
}

pub(super) fn split(input: &[u8], opening: &Opening, limits: &Limits) -> Result<Tree> {
    let mut splitter = Splitter::new(input, opening, limits);
    splitter.run(opening.start)?;
    Ok(Tree { nodes: splitter.nodes, damage: splitter.damage })
}

/// What stands before the first part that is past a limit.
pub(crate) fn front_within_limits<'a>(input: &'a [u8], limits: &Limits) -> &'a [u8] {
    let opening = Opening::read(input);
    let mut splitter = Splitter::new(input, &opening, limits);
    match splitter.run(opening.start) {
        Ok(()) => input,
        Err(_) => &input[..splitter.nodes.last().map_or(0, |node| node.delimiter_start)],
    }
}

impl<'a> Splitter<'a> {
    fn new(input: &'a [u8], opening: &Opening, limits: &'a Limits) -> Self {
        let (has_doubled_cr, search) = (opening.line_end == "\r\r\n", BoundarySearch::new(input.len()));
        Self {
            input,
            limits,
            has_doubled_cr,
            search,
            nodes: Vec::new(),
            open: Vec::new(),
            damage: opening.damage.clone(),
        }
    }

    fn run(&mut self, start: usize) -> Result<()> {
        let mut at = self.open_part(0, start)?;
        while let Some((line_start, delimiter)) = self.next_delimiter(at) {
            let content_end = self.before_line_end(line_start);
            self.close_down_to(delimiter.depth + 1, content_end);
            at = line_end(self.input, line_start);
            if delimiter.is_closing {
                self.open[delimiter.depth].state = PartState::Epilogue;
            } else if self.has_part_at(at) {
                at = self.open_part(content_end, at)?;
            }
        }
        self.close_down_to(0, self.input.len());
        Ok(())
    }

    fn line(&self, start: usize) -> &'a [u8] {
        &self.input[start..line_end(self.input, start)]
    }

    /// Only a whole line is a delimiter, and an outer multipart's ends the inner ones.
    fn delimiter(&self, line: &[u8]) -> Option<Delimiter> {
        let text = line.strip_prefix(b"--")?.trim_ascii_end();
        self.open.iter().enumerate().rev().find_map(|(depth, open)| {
            let rest = text.strip_prefix(open.awaited_boundary()?)?;
            matches!(rest, b"" | b"--").then_some(Delimiter { depth, is_closing: !rest.is_empty() })
        })
    }

    fn next_delimiter(&self, mut line: usize) -> Option<(usize, Delimiter)> {
        if self.open.iter().all(|open| open.awaited_boundary().is_none()) {
            return None;
        }
        loop {
            if self.input[line..].starts_with(b"--")
                && let Some(delimiter) = self.delimiter(self.line(line))
            {
                return Some((line, delimiter));
            }
            line += DASHES.find(&self.input[line..])? + 1;
        }
    }

    /// The line end before a delimiter belongs to the delimiter.
    fn before_line_end(&self, line: usize) -> usize {
        match self.input[..line] {
            [.., b'\r', b'\r', b'\n'] if self.has_doubled_cr => line - 3,
            [.., b'\r', b'\n'] => line - 2,
            [.., b'\n'] => line - 1,
            _ => line,
        }
    }

    /// A doubled delimiter, or one at the very end, begins no part.
    fn has_part_at(&self, start: usize) -> bool {
        let rest = &self.input[start..];
        !(rest.trim_ascii_start().is_empty() || (rest.starts_with(b"--") && self.delimiter(self.line(start)).is_some()))
    }

    fn close_down_to(&mut self, depth: usize, mut end: usize) {
        let subtree_end = self.nodes.len() as u32;
        for open in self.open.drain(depth..).rev() {
            let node = &mut self.nodes[open.node];
            node.subtree_end = subtree_end;
            // With no body, the line end after the header is the delimiter's too.
            end = end.max(node.header.end);
            node.body = node.body.start.min(end)..end;
            if node.kind.is_multipart() && open.children == 0 {
                node.kind = PartKind::Unsplit;
                self.damage.push(Damage { code: FindingCode::NoParts, node: open.node, offset: node.body.start });
            } else if open.awaited_boundary().is_some() {
                self.damage.push(Damage { code: FindingCode::UnclosedMultipart, node: open.node, offset: end });
            }
        }
    }

    /// Reads the header at `start`, and those of the messages that it wraps. Returns where the body starts.
    fn open_part(&mut self, delimiter_start: usize, mut start: usize) -> Result<usize> {
        loop {
            let index = self.push_node(delimiter_start, start)?;
            self.read_header(index)?;
            self.classify(index);
            start = self.nodes[index].body.start;
            if self.nodes[index].kind != PartKind::Message {
                return Ok(start);
            }
            if self.input[start..].starts_with(b"From ") || self.input[start..].starts_with(b">From ") {
                start = line_end(self.input, start);
            }
        }
    }

    fn push_node(&mut self, delimiter_start: usize, start: usize) -> Result<usize> {
        let index = self.nodes.len();
        let mut number = 1;
        if let Some(open) = self.open.last_mut() {
            open.children += 1;
            number = open.children;
        }
        let parent = self.open.last().map(|open| open.node as u32);
        let container = parent.map(|parent| &self.nodes[parent as usize]);
        let multipart = container.filter(|container| container.kind != PartKind::Message);
        let message = multipart.map_or(index as u32, |multipart| multipart.message);
        let aggregate = match multipart {
            Some(multipart) if multipart.kind == PartKind::Related => parent,
            Some(multipart) => multipart.aggregate,
            None => None,
        };
        self.nodes.push(Node {
            delimiter_start,
            header: start..start,
            body: start..start,
            content: Body::Span,
            fields: Default::default(),
            parent,
            message,
            aggregate,
            subtree_end: 0,
            number,
            kind: PartKind::Leaf,
            wraps_message: false,
            has_guessed_boundary: false,
            declared_type: 1,
            encoding: TransferEncoding::Identity,
            is_known_clean: false.into(),
            detected_type: 0.into(),
            wrapping: 0.into(),
        });
        // The message itself is not one of its parts.
        self.check(Limit::Parts, index, self.limits.parts.min(u32::MAX as usize - 1))?;
        self.check(Limit::Nesting, self.open.len(), self.limits.nesting)?;
        self.open.push(Open { node: index, state: PartState::Body, children: 0 });
        Ok(index)
    }

    fn check(&self, limit: Limit, found: usize, most: usize) -> Result<()> {
        if found <= most {
            return Ok(());
        }
        Err(Error::limit(limit, most, section_number(&self.nodes, self.nodes.len() - 1)))
    }

    fn read_header(&mut self, index: usize) -> Result<()> {
        let start = self.nodes[index].header.start;
        // Mail servers take any legal name for a field, so in a message's own header we do too, if a blank line ends it.
        let is_message_top = self.nodes[index].message as usize == index;
        let (mut at, mut odd_names) = (start, if is_message_top { OddNames::Undecided } else { OddNames::Markup });
        let body_start = loop {
            let line = self.line(at);
            let kind = self.header_line(line, at, at == start, &mut odd_names);
            match kind {
                HeaderLine::Blank => break at + line.len(),
                HeaderLine::Delimiter => break at,
                HeaderLine::Body => {
                    self.report(FindingCode::MissingBlankLine, index, at);
                    break at;
                }
                HeaderLine::Field { .. } | HeaderLine::Stray => {}
            }
            let end = self.end_of_field(index, at, at + line.len());
            let len = without_line_end(&self.input[at..end]).len();
            self.check(Limit::HeaderField, len, self.limits.header_field)?;
            self.check(Limit::HeaderField, end - start, u32::MAX as usize)?;
            match kind {
                HeaderLine::Field { content: Some((field, value)) } => self.note_field(index, field, at, value..len)?,
                HeaderLine::Stray => self.report(FindingCode::StrayHeaderLine, index, at),
                _ => {}
            }
            at = end;
        };
        self.nodes[index].header.end = at;
        self.nodes[index].body = body_start..body_start;
        Ok(())
    }

    fn header_line(&self, line: &[u8], at: usize, is_first: bool, odd_names: &mut OddNames) -> HeaderLine {
        if is_blank_line(line) {
            return HeaderLine::Blank;
        }
        if line.starts_with(b"--") && self.delimiter(line).is_some() {
            return HeaderLine::Delimiter;
        }
        if let Some((name, value_start)) = field_name(line) {
            let content = ContentField::from_name(name).map(|field| (field, value_start));
            let is_odd = content.is_none() && looks_like_markup(name);
            if is_odd && matches!(odd_names, OddNames::Undecided) {
                *odd_names = if self.end_of_fields(at).is_some() { OddNames::Fields } else { OddNames::Markup };
            }
            if !is_odd || matches!(odd_names, OddNames::Fields) {
                return HeaderLine::Field { content };
            }
        }
        let goes_on = !is_first && (self.header_goes_on(at) || self.header_begins_below(at));
        if goes_on { HeaderLine::Stray } else { HeaderLine::Body }
    }

    /// Where the field at `start` ends, whose first line ends at `end`.
    fn end_of_field(&mut self, index: usize, start: usize, mut end: usize) -> usize {
        loop {
            match self.input[end..] {
                [b' ' | b'\t', ..] => {}
                [b'\r' | b'\n' | b'-', ..] | [b'C', b'o', b'n', b't', b'e', b'n', b't', b'-', ..] => return end,
                _ if plainly_continues(&self.input[start..end], &self.input[end..]) => {
                    self.report(FindingCode::StrayHeaderLine, index, end);
                }
                _ => return end,
            }
            end = line_end(self.input, end);
        }
    }

    /// Where the blank line is, if there is nothing but fields from `at` to there.
    fn end_of_fields(&self, mut at: usize) -> Option<usize> {
        loop {
            let line = self.line(at);
            if is_blank_line(line) {
                return (!line.is_empty()).then_some(at);
            }
            if (field_name(line).is_none() && !matches!(line, [b' ' | b'\t', ..])) || self.delimiter(line).is_some() {
                return None;
            }
            at += line.len();
        }
    }

    /// A stray line leaves the header open if a MIME field follows it closely, or the rest of a mail's header at once.
    fn header_goes_on(&self, mut at: usize) -> bool {
        for lines in 0..16 {
            let line = self.line(at);
            if is_blank_line(line) || line.starts_with(b"--") || line.starts_with(b"<") {
                return false;
            }
            let is_one_of = |names: &[&str]| names.iter().any(|name| starts_with_ignore_case(line, name));
            if is_one_of(&["Content-", "MIME-Version:"])
                || (lines == 1 && is_one_of(&MAIL_FIELDS) && self.end_of_fields(at).is_some())
            {
                return true;
            }
            at += line.len();
        }
        false
    }

    /// A message with a stray line on top reads the same after a filter has put its fields above that.
    fn header_begins_below(&self, at: usize) -> bool {
        let [message] = &self.nodes[..] else { return false };
        let is_first_stray_line = self.damage.iter().all(|damage| damage.code != FindingCode::StrayHeaderLine);
        is_first_stray_line && was_stray_first_line(&self.input[message.header.start..at], &self.input[at..])
    }

    fn note_field(
        &mut self,
        index: usize,
        field: ContentField,
        at: usize,
        value: std::ops::Range<usize>,
    ) -> Result<()> {
        if matches!(field, ContentField::Type | ContentField::Disposition) {
            self.check(Limit::ContentField, value.len(), self.limits.content_field)?;
        }
        let node = &mut self.nodes[index];
        let offset = at - node.header.start;
        match &mut node.fields[field as usize] {
            Some(_) => self.report(FindingCode::DuplicateField, index, at),
            slot => {
                let start = (offset + value.start) as u32;
                *slot = NonZeroU32::new((offset + value.end) as u32).map(|end| FieldSpan { start, end });
            }
        }
        Ok(())
    }

    /// Reports each code once for a part, so that the list cannot outgrow the input.
    fn report(&mut self, code: FindingCode, index: usize, offset: usize) {
        let mut of_this_part = self.damage.iter().rev().take_while(|damage| damage.node == index);
        if !of_this_part.any(|damage| damage.code == code) {
            self.damage.push(Damage { code, node: index, offset });
        }
    }

    fn classify(&mut self, index: usize) {
        let node = &self.nodes[index];
        let (header_start, body_start) = (node.header.start, node.body.start);
        let content_type = node.field(self.input, ContentField::Type);
        let encoding = transfer_encoding(node.field(self.input, ContentField::TransferEncoding).unwrap_or_default());
        let in_digest = node.parent.is_some_and(|parent| self.nodes[parent as usize].kind == PartKind::Digest);
        let media_type = content_type.map(parameters::main_value);
        let mut kind = match media_type {
            Some(media_type) => kind_of(media_type),
            None if in_digest => PartKind::Message,
            // Without this, a message that lost its Content-Type would show raw MIME as text.
            None if index == 0 && self.has_delimiter_near(body_start) => PartKind::Mixed,
            None => PartKind::Leaf,
        };
        if kind == PartKind::Message && encoding.is_some_and(|encoding| encoding != TransferEncoding::Identity) {
            kind = PartKind::Leaf;
            self.nodes[index].wraps_message = true;
        }
        if encoding.is_none() {
            self.report(FindingCode::UnknownTransferEncoding, index, header_start);
        }
        self.nodes[index].kind = kind;
        self.note_media_type(index, media_type.unwrap_or_default(), encoding);
        if !kind.is_multipart() {
            self.nodes[index].encoding = encoding.unwrap_or(TransferEncoding::Identity);
            return;
        }
        let boundary = self.boundary(index, content_type.unwrap_or_default());
        if let Some((open, boundary)) = self.open.last_mut().zip(boundary) {
            open.state = PartState::Parts { boundary };
        }
    }

    fn boundary(&mut self, index: usize, content_type: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        let (header_start, body_start) = (self.nodes[index].header.start, self.nodes[index].body.start);
        let (declared, mut search) = (declared_boundary(content_type), self.search);
        let guessed =
            search.other_than(declared.as_deref(), &self.input[body_start..], |line| self.delimiter(line).is_some());
        self.search = search;
        self.nodes[index].has_guessed_boundary = guessed.is_some();
        // What looked like a comment may be the end of a boundary that lacks its quotes.
        let is_unquoted =
            |guessed: &[u8]| guessed.ends_with(b")") && memchr::memmem::find(content_type, guessed).is_some();
        if declared.is_none() {
            self.report(FindingCode::MissingBoundary, index, header_start);
        } else if guessed.is_some_and(|guessed| !is_unquoted(guessed)) {
            self.report(FindingCode::WrongBoundary, index, header_start);
        }
        guessed.map(Cow::Borrowed).or(declared)
    }

    /// The start of the body is in the processor's cache now, and will not be when links ask for its type.
    fn note_media_type(&mut self, index: usize, declared: &[u8], encoding: Option<TransferEncoding>) {
        let node = &mut self.nodes[index];
        node.declared_type = media::number_if_common(declared);
        let body = &self.input[node.body.start..];
        if encoding == Some(TransferEncoding::Base64) && media::is_confirmed_by_base64(declared, body) {
            node.detected_type = node.declared_type.into();
        }
    }

    /// Whether a line near `at` looks like a delimiter with a part's header below it.
    fn has_delimiter_near(&self, mut at: usize) -> bool {
        for _ in 0..6 {
            let line = self.line(at);
            at += line.len();
            if starts_with_ignore_case(&self.input[at..], "Content-") {
                return line.starts_with(b"--") && line.trim_ascii_end().len() > 2;
            }
        }
        false
    }
}

pub(super) fn declared_boundary(content_type: &[u8]) -> Option<Cow<'_, [u8]>> {
    let boundary = parameters::octets(content_type, "boundary")?.trim_ascii_end().to_vec();
    (!boundary.is_empty()).then_some(boundary.into())
}

pub(super) fn kind_of(media_type: &[u8]) -> PartKind {
    if !matches!(media_type.first(), Some(b'm' | b'M')) {
        return PartKind::Leaf;
    }
    match media_type.to_ascii_lowercase().as_slice() {
        b"message/rfc822" | b"message/global" | b"message/news" => PartKind::Message,
        b"multipart/related" => PartKind::Related,
        b"multipart/alternative" => PartKind::Alternative,
        b"multipart/digest" => PartKind::Digest,
        b"multipart/signed" => PartKind::Signed,
        other if other.starts_with(b"multipart/") => PartKind::Mixed,
        _ => PartKind::Leaf,
    }
}

pub(crate) fn transfer_encoding(field: &[u8]) -> Option<TransferEncoding> {
    let name = parameters::main_value(field);
    let is_one_of = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
    if name == b"base64" || is_one_of(&["base64"]) {
        Some(TransferEncoding::Base64)
    } else if is_one_of(&["quoted-printable"]) {
        Some(TransferEncoding::QuotedPrintable)
    } else if is_one_of(&["uuencode", "x-uuencode", "uue", "x-uue", "uuencoded", "x-uuencoded"]) {
        Some(TransferEncoding::Uuencode)
    } else {
        is_one_of(&["", "7bit", "8bit", "binary", "7-bit", "8-bit"]).then_some(TransferEncoding::Identity)
    }
}

#[cfg(test)]
mod tests {
    use crate::Message;

    /// Each leaf as `id=body`, then each defect as `code@part:offset`.
    fn outline(input: &str) -> String {
        let message = Message::parse(input.as_bytes()).unwrap();
        let leaves = message.parts().filter(|part| !part.is_container());
        let leaves = leaves.map(|part| format!("{}={}", part.id(), part.body().escape_ascii()));
        let defects = message.defects().into_iter().filter(|defect| defect.code != crate::FindingCode::LfLineEnds);
        let defects = defects.map(|defect| format!("{}@{}:{}", defect.code, defect.part, defect.offset));
        leaves.chain(defects).collect::<Vec<_>>().join(" ")
    }

    const TOP: &str = "Content-Type: multipart/mixed; boundary=B\n\n";

    #[test]
    fn only_a_whole_line_is_a_delimiter() {
        assert_eq!(outline(&format!("{TOP}--B \n\n<!--B-->\n--Bx\n--B\n--B\n\ny\n--B--")), r"1=<!--B-->\n--Bx 2=y");
    }

    #[test]
    fn an_outer_delimiter_ends_an_unclosed_multipart() {
        let input = format!("{TOP}--B\nContent-Type: multipart/mixed; boundary=B2\n\n--B2\n\nx\n--B\n\ny\n--B--");
        assert_eq!(outline(&input), "1.1=x 2=y unclosed-multipart@1:98");
    }

    #[test]
    fn a_missing_blank_line_loses_nothing() {
        let input = format!("{TOP}--B\nContent-Type: text/html\n<a href=\"http://a\">\n--B--");
        assert_eq!(outline(&input), r#"1=<a href=\"http://a\"> missing-blank-line@1:71"#);
    }

    #[test]
    fn any_legal_name_is_a_field_unless_the_body_plainly_begins_with_it() {
        assert_eq!(outline("To: a\nX-{id}: 1\nX-{: 2\n<x>:3\nCc: b\n\nx"), "1=x");
        assert_eq!(outline("To: a\n<o:p>\nx\n\ny"), r"1=<o:p>\nx\n\ny missing-blank-line@1:6");
        assert_eq!(
            outline(&format!("{TOP}--B\nX-{{id}}: 1\np{{a:b}}\n\n--B--")),
            r"1=p{a:b}\n missing-blank-line@1:57"
        );
    }

    #[test]
    fn a_stray_line_does_not_end_the_header() {
        assert_eq!(outline(&format!("Subject: a\nb c\n{TOP}--B\n\nx\n--B--")), "1=x stray-header-line@TEXT:11");
    }

    #[test]
    fn a_lost_boundary_is_found_again() {
        let input = "Subject: a\n\n--B\nContent-Type: text/plain\n\nx\n--B--";
        assert_eq!(outline(input), "1=x missing-boundary@TEXT:0");
    }

    #[test]
    fn digests_and_attached_messages_are_numbered_as_in_imap() {
        let input = format!(
            "Content-Type: multipart/digest; boundary=D\n\n--D\n\nTo: a\n\nx\n--D\n\n{TOP}--B\n\ny\n--B--\n--D--"
        );
        assert_eq!(outline(&input), "1.1=x 2.1=y");
    }

    #[test]
    fn binary_bodies_keep_their_line_ends() {
        let input = "Content-Type: multipart/mixed; boundary=B\r\n\r\n--B\r\n\r\n\0\n\r\r\n--B--\r\n";
        assert_eq!(outline(input), r"1=\x00\n\r");
        assert_eq!(outline(&input.replace('\n', "\r\n")), r"1=\x00\n\r doubled-cr@TEXT:41");
    }
}
