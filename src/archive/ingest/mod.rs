//! One run: from its inputs, through the workers and the recorder, to the views.

mod claims;
mod copies;
mod examine;
mod expectations;
mod found;
mod inputs;
mod lacking;
mod left_out;
mod merge;
mod originals;
mod pipeline;
mod prepare;
mod recorder;
mod run;
mod scan;

pub(super) use inputs::Inputs;
pub(super) use lacking::{Lack, lacking};
pub(super) use merge::merge;
pub(super) use run::run;
pub(super) use scan::{scan, write_json_lines};
