//! The flags that several commands have.

use std::path::PathBuf;

use clap::Args;

use crate::{Limit, Limits, MatchLevel};

#[derive(Args)]
pub(crate) struct Destination {
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// Overwrite files that exist
    #[arg(short, long)]
    pub(crate) force: bool,
}

#[derive(Args)]
pub(crate) struct Matching {
    /// How tolerant matching is
    #[arg(long = "match", value_name = "LEVEL", default_value_t)]
    pub(crate) level: MatchLevel,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub(crate) struct LimitFlags {
    /// Nesting of parts, frames and imports; the last two stop at 250 in any case [default: 100]
    #[arg(long, value_name = "N")]
    max_nesting: Option<usize>,
    /// Parts in a message [default: 1000000; 10000 for filter and milter]
    #[arg(long, value_name = "N")]
    max_parts: Option<usize>,
    /// Length of a header field; K, M or G may follow the number [default: 1M]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    max_header_field: Option<usize>,
    /// Length of a Content-Type or Content-Disposition [default: 16K]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    max_content_field: Option<usize>,
    /// Depth of elements in the safe view, past which they are flattened [default: 512]
    #[arg(long, value_name = "N")]
    max_element_depth: Option<usize>,
    /// Output for one message [default: 64 times the input plus 256M]
    #[arg(long, value_name = "BYTES", value_parser = size)]
    max_output: Option<usize>,
    /// Work for one message, where copying a byte is 1 [default: 64 times the input plus 256M]
    #[arg(long, value_name = "UNITS", value_parser = size)]
    max_work: Option<usize>,
    /// Time for one message [default: none; 60 for printing; 10 for filter and milter]
    #[arg(long, value_name = "SECONDS")]
    max_time: Option<usize>,
}

impl LimitFlags {
    pub(crate) fn get(&self) -> Limits {
        self.given().fold(Limits::default(), |limits, (limit, value)| limits.with(limit, value))
    }

    pub(crate) fn given(&self) -> impl Iterator<Item = (Limit, usize)> {
        let flags = [
            (Limit::Nesting, self.max_nesting),
            (Limit::Parts, self.max_parts),
            (Limit::HeaderField, self.max_header_field),
            (Limit::ContentField, self.max_content_field),
            (Limit::ElementDepth, self.max_element_depth),
            (Limit::Output, self.max_output),
            (Limit::Work, self.max_work),
            (Limit::Time, self.max_time),
        ];
        flags.into_iter().filter_map(|(limit, value)| Some((limit, value?)))
    }
}

pub(super) fn size(text: &str) -> Result<usize, &'static str> {
    let digits = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let unit = ["", "K", "M", "G"]
        .iter()
        .position(|unit| text[digits.len()..].trim_end_matches("iB").eq_ignore_ascii_case(unit));
    let bytes = unit.and_then(|unit| digits.parse::<usize>().ok()?.checked_mul(1 << (10 * unit)));
    bytes.ok_or("expected a number of bytes, such as 4096, 16K or 2G")
}

/// Calls a builder's method if its flag was given.
pub(crate) fn set<B, T>(builder: B, value: Option<T>, method: fn(B, T) -> B) -> B {
    value.into_iter().fold(builder, method)
}

/// The name and the value of a header field.
pub(super) fn field(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(':').map(|(name, value)| (name.trim().into(), value.into())).ok_or("it is not like 'Name: value'")
}
