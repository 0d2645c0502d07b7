//! The declarations of the few properties that decide what is read. All others are passed over.

use cssparser::{ParseError, Parser, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property {
    Display,
    FlexDirection,
    Float,
    Position,
    Visibility,
    Opacity,
    Animation,
    Overflow,
    Width,
    MaxWidth,
    Height,
    MaxHeight,
    MinHeight,
    PaddingTop,
    PaddingRight,
    PaddingBottom,
    PaddingLeft,
    MarginRight,
    MarginLeft,
    WhiteSpace,
    FontSize,
    FontWeight,
    FontStyle,
    FontFamily,
    TextDecoration,
    VerticalAlign,
    ListStyle,
    /// Word's `mso-list`.
    WordList,
}

pub(super) const PROPERTY_COUNT: usize = Property::WordList as usize + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Display {
    None,
    /// The element has no box, and its children stand in its place.
    Contents,
    Inline,
    /// A box within a line, such as an `inline-block`.
    InlineBox,
    Block,
    ListItem,
    /// A table, or a group of its rows, or a row.
    Table,
    /// One of several boxes side by side: a table's cell, a flex item or a float.
    Cell,
}

/// How an element lays out its children.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inside {
    Flow,
    Flex,
    Grid,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WhiteSpace {
    Collapsed,
    /// `pre-line`.
    Lines,
    /// `pre-wrap`.
    Wrapped,
    /// `pre`.
    Kept,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Text,
    Monospace,
    Symbol,
    Wingdings,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Raise {
    None,
    Super,
    Sub,
}

/// How the items of a list are marked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Numbering {
    Bullet,
    Decimal,
    LowerAlpha,
    UpperAlpha,
    LowerRoman,
    UpperRoman,
    LowerGreek,
}

/// What a paragraph or a span is in a list of Word's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WordList {
    None,
    Item { level: u8 },
    Marker,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Length {
    Pixels(f32),
    Em(f32),
    Rem(f32),
    Fraction(f32),
    /// It depends on what we do not compute, such as `calc()`. It is taken not to be small.
    Unknown,
    Auto,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    Inherit,
    Initial,
    /// Inherited or initial, as the property is by nature.
    Unset,
    /// What the browser's own stylesheet says.
    Revert,
    Flag(bool),
    Length(Length),
    Display(Display, Inside),
    WhiteSpace(WhiteSpace),
    Family(Family),
    Raise(Raise),
    Numbering(Numbering),
    WordList(WordList),
}

#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub(super) property: Property,
    pub(super) value: Value,
    pub(super) is_important: bool,
}

/// One component of a value.
#[derive(PartialEq)]
enum Piece {
    /// An identifier or a string, in lower case.
    Word(String),
    Number(f32),
    Length(Length),
    Comma,
    Slash,
}

impl Piece {
    fn word(&self) -> &str {
        if let Self::Word(word) = self { word } else { "" }
    }

    fn length(&self) -> Option<Length> {
        match self {
            Self::Length(length) => Some(*length),
            Self::Number(number) => Some(Length::Pixels(*number)),
            _ => matches!(self.word(), "auto" | "none" | "fit-content" | "max-content" | "min-content")
                .then_some(Length::Auto),
        }
    }
}

pub(super) fn dimension(number: f32, unit: &str) -> Length {
    match &*unit.to_ascii_lowercase() {
        "px" => Length::Pixels(number),
        "pt" => Length::Pixels(number * 4.0 / 3.0),
        "pc" => Length::Pixels(number * 16.0),
        "in" => Length::Pixels(number * 96.0),
        "cm" => Length::Pixels(number * 37.8),
        "mm" => Length::Pixels(number * 3.78),
        "em" => Length::Em(number),
        "ex" | "ch" => Length::Em(number / 2.0),
        "rem" => Length::Rem(number),
        _ if number == 0.0 => Length::Pixels(0.0),
        _ => Length::Unknown,
    }
}

/// The longhands that a name sets.
fn longhands(name: &str) -> &'static [Property] {
    use Property::*;
    match name {
        "display" => &[Display],
        "flex-direction" | "flex-flow" => &[FlexDirection],
        "float" => &[Float],
        "position" => &[Position],
        "visibility" => &[Visibility],
        "opacity" => &[Opacity],
        "animation" | "animation-name" | "-webkit-animation" => &[Animation],
        "overflow" | "overflow-x" | "overflow-y" => &[Overflow],
        "width" => &[Width],
        "max-width" => &[MaxWidth],
        "height" => &[Height],
        "max-height" => &[MaxHeight],
        "min-height" | "aspect-ratio" => &[MinHeight],
        "padding" => &[PaddingTop, PaddingRight, PaddingBottom, PaddingLeft],
        "padding-top" => &[PaddingTop],
        "padding-right" | "padding-inline-end" => &[PaddingRight],
        "padding-bottom" => &[PaddingBottom],
        "padding-left" | "padding-inline-start" => &[PaddingLeft],
        "margin" => &[MarginRight, MarginLeft],
        "margin-right" | "margin-inline-end" => &[MarginRight],
        "margin-left" | "margin-inline-start" => &[MarginLeft],
        "white-space" | "white-space-collapse" => &[WhiteSpace],
        "font" => &[FontStyle, FontWeight, FontSize, FontFamily],
        "font-size" => &[FontSize],
        "font-weight" => &[FontWeight],
        "font-style" => &[FontStyle],
        "font-family" => &[FontFamily],
        "text-decoration" | "text-decoration-line" => &[TextDecoration],
        "vertical-align" => &[VerticalAlign],
        "list-style" | "list-style-type" => &[ListStyle],
        "mso-list" => &[WordList],
        "all" => &[Display, Visibility, WhiteSpace, FontStyle, FontWeight, FontSize, FontFamily, TextDecoration],
        _ => &[],
    }
}

/// Reads one declaration up to the end of `parser`. One that is not valid, or is of no interest, gives none.
pub(super) fn read_declaration(parser: &mut Parser<'_>) -> Result<Vec<Declaration>, ParseError<()>> {
    let name = parser.expect_ident_cloned()?;
    let lowered = name.contains(|letter: char| letter.is_ascii_uppercase()).then(|| name.to_ascii_lowercase());
    let name = lowered.as_deref().unwrap_or(&name);
    if longhands(name).is_empty() {
        return Err(ParseError::unexpected_token());
    }
    parser.expect_colon()?;
    let (mut pieces, mut is_important) = (Vec::new(), false);
    while let Ok(token) = parser.next() {
        pieces.push(match token {
            Token::Ident(word) | Token::QuotedString(word) => Piece::Word(word.to_ascii_lowercase()),
            Token::Number { value, .. } => Piece::Number(*value),
            Token::Dimension { value, unit, .. } => Piece::Length(dimension(*value, unit)),
            Token::Percentage { unit_value, .. } => Piece::Length(Length::Fraction(*unit_value)),
            Token::Comma => Piece::Comma,
            Token::Delim('/') => Piece::Slash,
            Token::Delim('!') => {
                parser.expect_ident_matching("important")?;
                is_important = true;
                break;
            }
            _ => Piece::Length(Length::Unknown),
        });
        if pieces.len() > 200 {
            break;
        }
    }
    let declared =
        |&property: &Property| Some(Declaration { property, value: value(name, property, &pieces)?, is_important });
    Ok(longhands(name).iter().filter_map(declared).collect())
}

fn value(name: &str, property: Property, pieces: &[Piece]) -> Option<Value> {
    let first = pieces.first()?;
    let has = |word: &str| pieces.iter().any(|piece| piece.word() == word);
    let flag = |yes: &[&str], no: &[&str]| {
        Some(yes.contains(&first.word())).filter(|&is_yes| is_yes || no.contains(&first.word())).map(Value::Flag)
    };
    match (first.word(), property) {
        ("inherit", _) => Some(Value::Inherit),
        ("initial", _) => Some(Value::Initial),
        ("unset", _) => Some(Value::Unset),
        ("revert" | "revert-layer", _) => Some(Value::Revert),
        _ if name == "all" => None,
        _ if name == "font" => in_font(property, pieces),
        _ if name == "aspect-ratio" => Some(Value::Length(Length::Unknown)),
        (_, Property::Display) => display(pieces),
        (_, Property::FlexDirection) => Some(Value::Flag(has("column") || has("column-reverse"))),
        (_, Property::Float) => flag(&["left", "right", "inline-start", "inline-end"], &["none"]),
        (_, Property::Position) => flag(&["absolute", "fixed"], &["static", "relative", "sticky"]),
        (_, Property::Visibility) if *first == Piece::Length(Length::Unknown) => Some(Value::Inherit),
        (_, Property::Visibility) => flag(&["visible"], &["hidden", "collapse"]),
        (_, Property::Opacity) => {
            Some(Value::Flag(!matches!(first.length()?, Length::Pixels(..=0.0) | Length::Fraction(..=0.0))))
        }
        (word, Property::Animation) => Some(Value::Flag(word != "none")),
        (_, Property::Overflow) => flag(&["hidden", "clip"], &["visible", "auto", "scroll"]),
        (word, Property::WhiteSpace) => Some(Value::WhiteSpace(match word {
            "normal" | "nowrap" | "collapse" => WhiteSpace::Collapsed,
            "pre-line" | "preserve-breaks" => WhiteSpace::Lines,
            "pre-wrap" | "break-spaces" | "preserve" => WhiteSpace::Wrapped,
            "pre" => WhiteSpace::Kept,
            _ => return None,
        })),
        (_, Property::FontSize) => font_size(first).map(Value::Length),
        (_, Property::FontWeight) => is_bold(first).map(Value::Flag),
        (_, Property::FontStyle) => flag(&["italic", "oblique"], &["normal"]),
        (_, Property::FontFamily) => Some(Value::Family(family_of(pieces))),
        (_, Property::TextDecoration) => Some(Value::Flag(has("line-through"))),
        ("super", Property::VerticalAlign) => Some(Value::Raise(Raise::Super)),
        ("sub", Property::VerticalAlign) => Some(Value::Raise(Raise::Sub)),
        (_, Property::VerticalAlign) => Some(Value::Raise(Raise::None)),
        (_, Property::ListStyle) => {
            Some(Value::Numbering(pieces.iter().find_map(|piece| numbering(piece.word())).unwrap_or(Numbering::Bullet)))
        }
        ("ignore", Property::WordList) => Some(Value::WordList(WordList::Marker)),
        (_, Property::WordList) => {
            let level = pieces.iter().find_map(|piece| piece.word().strip_prefix("level")?.parse::<u8>().ok());
            Some(Value::WordList(level.map_or(WordList::None, |level| WordList::Item { level: level.clamp(1, 9) })))
        }
        _ => side(property, pieces).length().map(Value::Length),
    }
}

/// The piece for one side of a box. A longhand has only one.
fn side(property: Property, pieces: &[Piece]) -> &Piece {
    let places: &[usize] = match property {
        Property::PaddingRight | Property::MarginRight => &[1],
        Property::PaddingBottom => &[2],
        Property::PaddingLeft | Property::MarginLeft => &[3, 1],
        _ => &[],
    };
    places.iter().find_map(|&place| pieces.get(place)).unwrap_or(&pieces[0])
}

fn display(pieces: &[Piece]) -> Option<Value> {
    let words = Vec::from_iter(pieces.iter().map(Piece::word)).join("-");
    let (display, inside) = match words.trim_start_matches("block-").trim_start_matches("-webkit-") {
        "none" | "table-column" | "table-column-group" if pieces.len() == 1 => (Display::None, Inside::Flow),
        "contents" => (Display::Contents, Inside::Flow),
        "inline" | "inline-flow" | "ruby" | "ruby-text" | "math" => (Display::Inline, Inside::Flow),
        "inline-block" | "inline-table" | "inline-flow-root" | "inline-box" => (Display::InlineBox, Inside::Flow),
        "inline-flex" => (Display::InlineBox, Inside::Flex),
        "inline-grid" => (Display::InlineBox, Inside::Grid),
        "block" | "flow" | "flow-root" | "box" | "table-caption" => (Display::Block, Inside::Flow),
        "flex" => (Display::Block, Inside::Flex),
        "grid" => (Display::Block, Inside::Grid),
        "list-item" => (Display::ListItem, Inside::Flow),
        "table" | "table-row" | "table-row-group" | "table-header-group" | "table-footer-group" => {
            (Display::Table, Inside::Flow)
        }
        "table-cell" => (Display::Cell, Inside::Flow),
        // A `var()` may well show what another rule hides.
        "" if pieces[0] == Piece::Length(Length::Unknown) => return Some(Value::Revert),
        _ => return None,
    };
    Some(Value::Display(display, inside))
}

fn font_size(piece: &Piece) -> Option<Length> {
    Some(match piece.word() {
        "smaller" => Length::Em(0.83),
        "larger" => Length::Em(1.2),
        "xx-small" | "x-small" | "small" => Length::Pixels(12.0),
        "medium" | "large" => Length::Pixels(16.0),
        "x-large" | "xx-large" | "xxx-large" => Length::Pixels(28.0),
        _ => piece.length().filter(|length| !matches!(length, Length::Auto | Length::Pixels(..0.0)))?,
    })
}

fn is_bold(piece: &Piece) -> Option<bool> {
    match (piece, piece.word()) {
        (Piece::Number(weight @ 1.0..), _) => Some(*weight >= 600.0),
        (_, "bold" | "bolder") => Some(true),
        (_, "normal" | "lighter") => Some(false),
        _ => None,
    }
}

/// What the shorthand `font` says of one longhand. Style and weight stand before the size, and the family after it.
fn in_font(property: Property, pieces: &[Piece]) -> Option<Value> {
    let is_size = |piece: &Piece| !matches!(piece, Piece::Number(100.0..)) && font_size(piece).is_some();
    let (before, [size, after @ ..]) = pieces.split_at(pieces.iter().position(is_size)?) else { return None };
    Some(match property {
        Property::FontStyle => Value::Flag(before.iter().any(|piece| matches!(piece.word(), "italic" | "oblique"))),
        Property::FontWeight => Value::Flag(before.iter().any(|piece| is_bold(piece) == Some(true))),
        Property::FontSize => Value::Length(font_size(size)?),
        _ => Value::Family(family_of(if let [Piece::Slash, _, family @ ..] = after { family } else { after })),
    })
}

fn family_of(pieces: &[Piece]) -> Family {
    let names = pieces
        .split(|piece| *piece == Piece::Comma)
        .map(|words| Vec::from_iter(words.iter().map(Piece::word)).join(" "));
    family(&Vec::from_iter(names).join(","))
}

/// `names` are in lower case, with commas between them.
pub(super) fn family(names: &str) -> Family {
    match names.split(',').next().unwrap_or_default().trim().trim_matches(['"', '\'']) {
        "symbol" => Family::Symbol,
        "wingdings" => Family::Wingdings,
        first
            if names.contains("monospace")
                || ["courier", "consolas", "menlo", " mono"].iter().any(|name| first.contains(name)) =>
        {
            Family::Monospace
        }
        _ => Family::Text,
    }
}

fn numbering(word: &str) -> Option<Numbering> {
    Some(match word {
        "" | "inside" | "outside" => return None,
        "none" | "disc" | "circle" | "square" => Numbering::Bullet,
        "lower-alpha" | "lower-latin" => Numbering::LowerAlpha,
        "upper-alpha" | "upper-latin" => Numbering::UpperAlpha,
        "lower-roman" => Numbering::LowerRoman,
        "upper-roman" => Numbering::UpperRoman,
        "lower-greek" => Numbering::LowerGreek,
        // The name of another way to count, and no string such as "→".
        _ if word.len() > 3 && word.is_ascii() && !word.starts_with("disclosure") => Numbering::Decimal,
        _ => Numbering::Bullet,
    })
}
