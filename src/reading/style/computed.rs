//! An element's style, from the declarations that won, its parent's style, and a browser's own stylesheet.

use super::rules::KeyBits;
use super::values::{
    Display, Family, Inside, Length, Numbering, PROPERTY_COUNT, Property, Raise, Value, WhiteSpace, WordList, family,
};
use crate::page::scan::elements::is_block;
use crate::page::scan::tree::Node;

/// In pixels.
const MEDIUM: f32 = 16.0;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) display: Display,
    /// What its children become, if they are flex or grid items.
    items: Option<Display>,
    pub(crate) is_floated: bool,
    /// `visibility`, which a child may set back.
    pub(crate) is_visible: bool,
    /// Nothing in it is seen: it is transparent, or clipped to no size.
    pub(crate) is_collapsed: bool,
    /// In pixels, where they are stated. What depends on other boxes is infinite.
    pub(crate) width: Option<f32>,
    pub(crate) height: Option<f32>,
    /// Its margin or padding keeps it from what stands before it in the line, and from what follows.
    pub(crate) is_spaced: [bool; 2],
    pub(crate) white_space: WhiteSpace,
    pub(crate) font_size: f32,
    root_font_size: f32,
    pub(crate) is_bold: bool,
    pub(crate) is_italic: bool,
    pub(crate) family: Family,
    pub(crate) is_struck: bool,
    pub(crate) raise: Raise,
    pub(crate) numbering: Numbering,
    pub(crate) word_list: WordList,
    /// Of the element and those around it.
    pub(super) keys: KeyBits,
}

/// The value of each property that has one.
pub(super) type Cascaded = [Option<Value>; PROPERTY_COUNT];

impl Style {
    /// What the root inherits from.
    pub(crate) fn initial() -> Self {
        Self {
            display: Display::Inline,
            items: None,
            is_floated: false,
            is_visible: true,
            is_collapsed: false,
            width: None,
            height: None,
            is_spaced: [false; 2],
            white_space: WhiteSpace::Collapsed,
            font_size: MEDIUM,
            root_font_size: MEDIUM,
            is_bold: false,
            is_italic: false,
            family: Family::Text,
            is_struck: false,
            raise: Raise::None,
            numbering: Numbering::Bullet,
            word_list: WordList::None,
            keys: KeyBits::default(),
        }
    }

    /// Whether neither the element nor anything in it can be seen.
    pub(crate) fn hides_all(&self) -> bool {
        self.display == Display::None || self.is_collapsed
    }

    pub(crate) fn is_inline(&self) -> bool {
        matches!(self.display, Display::Inline | Display::InlineBox | Display::Contents)
    }

    /// Whether the text that stands directly in `element`, whose style this is, can be read.
    pub(crate) fn shows_text_of(&self, element: Node<'_>) -> bool {
        // A wrapper is given a tiny font to close the gaps between its boxes, and its own words are small print at worst.
        self.is_visible
            && (self.font_size > 2.0 || (self.font_size >= 0.5 && element.child_elements().next().is_some()))
    }

    /// `is_quirky` says that the page is in quirks mode.
    pub(super) fn new(element: Node<'_>, parent: &Self, cascaded: Option<&Cascaded>, is_quirky: bool) -> Self {
        let mut style = Self::by_default(element, parent, is_quirky);
        if let Some(cascaded) = cascaded {
            style.apply_inherited(parent, cascaded);
            style.apply_box(parent, cascaded);
        }
        if element.parent().is_none() {
            style.root_font_size = style.font_size;
        }
        match (style.display, parent.items) {
            (Display::Contents, items) => style.items = items,
            (Display::Inline | Display::InlineBox | Display::Block | Display::Cell, Some(items)) => {
                style.display = items
            }
            _ => {}
        }
        style
    }

    fn by_default(element: Node<'_>, parent: &Self, is_quirky: bool) -> Self {
        let Self {
            is_visible,
            white_space,
            font_size,
            root_font_size,
            is_bold,
            is_italic,
            family,
            is_struck,
            numbering,
            keys,
            ..
        } = *parent;
        let inherited = Self {
            is_visible,
            white_space,
            font_size,
            root_font_size,
            is_bold,
            is_italic,
            family,
            is_struck,
            numbering,
            keys,
            ..Self::initial()
        };
        let mut style = Self { display: default_display(element), ..inherited };
        match element.name() {
            "b" | "strong" => style.is_bold = true,
            "i" | "em" | "cite" | "var" | "dfn" => style.is_italic = true,
            "s" | "strike" | "del" => style.is_struck = true,
            "sup" => style.raise = Raise::Super,
            "sub" => style.raise = Raise::Sub,
            "code" | "kbd" | "samp" | "tt" => style.family = Family::Monospace,
            "pre" | "xmp" | "plaintext" | "listing" => {
                (style.family, style.white_space) = (Family::Monospace, WhiteSpace::Kept)
            }
            "textarea" => (style.font_size, style.white_space) = (MEDIUM, WhiteSpace::Wrapped),
            "button" | "input" | "select" => (style.font_size, style.is_spaced) = (MEDIUM, [true; 2]),
            "ul" | "menu" | "dir" => style.numbering = Numbering::Bullet,
            "ol" => style.numbering = Numbering::Decimal,
            "table" if is_quirky => {
                (style.font_size, style.white_space, style.is_bold, style.is_italic) =
                    (MEDIUM, WhiteSpace::Collapsed, false, false)
            }
            _ => {}
        }
        if element.attribute_count() > 0 {
            style.apply_attributes(element);
        }
        style
    }

    fn apply_attributes(&mut self, element: Node<'_>) {
        match element.name() {
            "font" => {
                if element.has_attribute("face") {
                    self.family = family(&element.attribute("face").to_ascii_lowercase());
                }
                if element.has_attribute("size") {
                    self.font_size = MEDIUM;
                }
            }
            "ol" | "li" => {
                self.numbering = match element.attribute("type").trim() {
                    "1" => Numbering::Decimal,
                    "a" => Numbering::LowerAlpha,
                    "A" => Numbering::UpperAlpha,
                    "i" => Numbering::LowerRoman,
                    "I" => Numbering::UpperRoman,
                    _ => self.numbering,
                }
            }
            "img" | "iframe" | "embed" | "object" | "video" | "input" | "image" | "table" | "td" => {
                let size = |name: &str| {
                    let value = element.attribute(name);
                    (!value.trim().is_empty())
                        .then(|| value.trim().trim_end_matches("px").parse().unwrap_or(f32::INFINITY))
                };
                (self.width, self.height) = (size("width"), size("height"));
            }
            _ => {}
        }
    }

    fn apply_inherited(&mut self, parent: &Self, cascaded: &Cascaded) {
        let initial = Self::initial();
        macro_rules! inherited {
            ($property:ident, $field:ident, $variant:ident) => {
                match cascaded[Property::$property as usize] {
                    Some(Value::$variant(value)) => self.$field = value,
                    Some(Value::Inherit | Value::Unset) => self.$field = parent.$field,
                    Some(Value::Initial) => self.$field = initial.$field,
                    _ => {}
                }
            };
        }
        inherited!(Visibility, is_visible, Flag);
        inherited!(WhiteSpace, white_space, WhiteSpace);
        inherited!(FontWeight, is_bold, Flag);
        inherited!(FontStyle, is_italic, Flag);
        inherited!(FontFamily, family, Family);
        inherited!(ListStyle, numbering, Numbering);
        self.font_size = match cascaded[Property::FontSize as usize] {
            Some(Value::Length(Length::Fraction(times))) => times * parent.font_size,
            Some(Value::Length(length)) => parent.pixels(length).filter(|size| size.is_finite()).unwrap_or(MEDIUM),
            Some(Value::Inherit | Value::Unset) => parent.font_size,
            Some(Value::Initial) => MEDIUM,
            _ => self.font_size,
        };
        match cascaded[Property::TextDecoration as usize] {
            // A line runs through all that its element holds, whatever that says.
            Some(value) if value != Value::Revert => self.is_struck = parent.is_struck || value == Value::Flag(true),
            _ => {}
        }
    }

    fn apply_box(&mut self, parent: &Self, cascaded: &Cascaded) {
        let is = |property: Property| cascaded[property as usize] == Some(Value::Flag(true));
        match cascaded[Property::Display as usize] {
            Some(Value::Display(display, inside)) => {
                self.display = display;
                let is_row = inside == Inside::Flex && !is(Property::FlexDirection);
                self.items = (inside != Inside::Flow).then_some(if is_row { Display::Cell } else { Display::Block });
            }
            Some(Value::Inherit) => (self.display, self.items) = (parent.display, parent.items),
            Some(Value::Initial | Value::Unset) => self.display = Display::Inline,
            _ => {}
        }
        self.is_floated = is(Property::Float);
        if (self.is_floated || is(Property::Position)) && matches!(self.display, Display::Inline | Display::InlineBox) {
            self.display = Display::Cell;
        }
        // A stylesheet that resets `vertical-align` raises `<sup>` in another way.
        if let Some(Value::Raise(raise @ (Raise::Super | Raise::Sub))) = cascaded[Property::VerticalAlign as usize] {
            self.raise = raise;
        }
        if let Some(Value::WordList(role)) = cascaded[Property::WordList as usize] {
            self.word_list = role;
        }
        self.apply_sizes(parent, cascaded);
        let is_transparent = cascaded[Property::Opacity as usize] == Some(Value::Flag(false));
        // An animation is mostly there to bring its element in.
        self.is_collapsed = (self.is_collapsed || is_transparent) && !is(Property::Animation);
    }

    fn apply_sizes(&mut self, parent: &Self, cascaded: &Cascaded) {
        let font = *self;
        let length = |property: Property, otherwise: Option<f32>| match cascaded[property as usize] {
            Some(Value::Length(length)) => font.pixels(length),
            _ => otherwise,
        };
        let least = |size: Option<f32>, most: Option<f32>| {
            size.into_iter().chain(most.filter(|most| most.is_finite())).reduce(f32::min)
        };
        self.width = least(length(Property::Width, self.width), length(Property::MaxWidth, None));
        self.height = least(length(Property::Height, self.height), length(Property::MaxHeight, None));
        let sum =
            |properties: &[Property]| properties.iter().filter_map(|&property| length(property, None)).sum::<f32>();
        let sides = [[Property::MarginLeft, Property::PaddingLeft], [Property::MarginRight, Property::PaddingRight]];
        self.is_spaced =
            [0, 1].map(|side| self.is_spaced[side] || (sum(&sides[side]) >= 4.0 && self.family != Family::Monospace));
        let is_flat = self.height.is_some_and(|height| {
            height + sum(&[Property::MinHeight, Property::PaddingTop, Property::PaddingBottom]) < 1.5
        });
        let is_thin =
            self.width.is_some_and(|width| width + sum(&[Property::PaddingLeft, Property::PaddingRight]) < 1.5)
                && parent.items.is_none();
        // A size does not bound a line's text, a table or a cell.
        let is_set_free = [Property::Float, Property::Position]
            .iter()
            .any(|&property| cascaded[property as usize] == Some(Value::Flag(true)));
        let is_bounded = matches!(self.display, Display::Block | Display::InlineBox | Display::ListItem)
            || (self.display == Display::Cell && is_set_free);
        self.is_collapsed =
            is_bounded && (is_flat || is_thin) && cascaded[Property::Overflow as usize] == Some(Value::Flag(true));
    }

    /// `em` is by this style's font.
    fn pixels(&self, length: Length) -> Option<f32> {
        Some(match length {
            Length::Pixels(pixels) => pixels,
            Length::Em(count) => count * self.font_size,
            Length::Rem(count) => count * self.root_font_size,
            Length::Fraction(0.0) => 0.0,
            Length::Fraction(_) | Length::Unknown => f32::INFINITY,
            Length::Auto => return None,
        })
    }
}

fn default_display(element: Node<'_>) -> Display {
    match element.name() {
        _ if element.attribute_count() > 0
            && element.has_attribute("hidden")
            && !element.has_word("hidden", "until-found") =>
        {
            Display::None
        }
        _ if element.attribute_count() > 0 && element.has_attribute("popover") => Display::None,
        "head" | "datalist" | "rp" | "area" => Display::None,
        "dialog" if !element.has_attribute("open") => Display::None,
        "slot" => Display::Contents,
        "li" => Display::ListItem,
        "table" | "tbody" | "thead" | "tfoot" | "tr" => Display::Table,
        "td" | "th" => Display::Cell,
        "button" | "input" | "select" | "textarea" | "marquee" => Display::InlineBox,
        "html" | "body" | "caption" | "legend" | "xmp" | "plaintext" | "frameset" | "frame" => Display::Block,
        name if is_block(name) => Display::Block,
        _ => Display::Inline,
    }
}
