//! One run: from its inputs, through the workers and the recorder, to the views.

mod claims;
mod copies;
mod found;
mod inputs;
mod lacking;
mod merge;
mod originals;
mod pipeline;
mod prepare;
mod recorder;
mod run;

pub(super) use inputs::Inputs;
pub(super) use lacking::lacking;
pub(super) use merge::merge;
pub(super) use run::run;
