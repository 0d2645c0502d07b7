//! What the control words of RTF stand for.

use super::html::Emphasis;

/// Where the text of a group goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Destination {
    #[default]
    Body,
    Nowhere,
    FontTable,
    /// A piece of the wrapped HTML's markup.
    Markup,
    FieldCode,
    Picture,
    /// A drawing. Only its text box and its picture count.
    Shape,
}

pub(super) fn destination(name: &[u8]) -> Option<Destination> {
    Some(match name {
        b"fonttbl" => Destination::FontTable,
        b"htmltag" => Destination::Markup,
        b"fldinst" => Destination::FieldCode,
        b"pict" => Destination::Picture,
        b"shppict" => Destination::Body,
        b"shp" | b"shpgrp" | b"shpinst" | b"do" => Destination::Shape,
        b"shptxt" | b"dptxbxtext" | b"annotation" => Destination::Body,
        b"colortbl" | b"stylesheet" | b"info" | b"nonshppict" | b"nonesttables" | b"objdata" => Destination::Nowhere,
        // How a list is numbered. Each item has its number as text too.
        b"pn" | b"pntxta" | b"pntxtb" | b"listtable" | b"listoverridetable" => Destination::Nowhere,
        b"xe" | b"tc" | b"revtbl" => Destination::Nowhere,
        _ => return None,
    })
}

pub(super) fn is_aside(name: &[u8]) -> bool {
    let side = name.strip_prefix(b"header").or(name.strip_prefix(b"footer"));
    matches!(name, b"footnote" | b"shptxt" | b"dptxbxtext" | b"annotation")
        || matches!(side, Some(b"" | b"l" | b"r" | b"f"))
}

pub(super) fn character(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"line" => "\n",
        b"tab" | b"nestcell" => "\t",
        b"~" => "\u{a0}",
        b"_" => "\u{2011}",
        b"emdash" => "—",
        b"endash" => "–",
        b"emspace" | b"enspace" => " ",
        b"bullet" => "•",
        b"lquote" => "‘",
        b"rquote" => "’",
        b"ldblquote" => "“",
        b"rdblquote" => "”",
        _ => return None,
    })
}

pub(super) fn emphasis(name: &[u8]) -> Option<Emphasis> {
    Some(match name {
        b"b" => Emphasis::Bold,
        b"i" => Emphasis::Italic,
        b"ul" | b"uld" | b"uldb" | b"ulw" | b"ulnone" => Emphasis::Underlined,
        b"strike" | b"striked" => Emphasis::Struck,
        b"deleted" => Emphasis::Deleted,
        b"revised" => Emphasis::Inserted,
        b"super" => Emphasis::Raised,
        b"sub" => Emphasis::Lowered,
        _ => return None,
    })
}

/// The code page of fonts that have signs in place of letters.
pub(super) const SYMBOLS: u16 = 42;

pub(super) fn code_page_of_font(charset: i32) -> Option<u16> {
    Some(match charset {
        0 => 1252,
        2 => SYMBOLS,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        254 => 437,
        _ => return None,
    })
}
