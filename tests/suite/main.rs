//! Tests of the public API and of the real binary, in one executable so that it is linked once.

mod batch;
mod charsets;
mod check;
mod commands;
mod conversion_safety;
mod convert;
mod docs;
mod filter;
mod filter_safety;
mod interface;
mod layers;
mod limits;
mod matching;
mod message;
mod milter;
mod milter_client;
mod pack;
mod properties;
mod public_api;
mod regressions;
mod repair;
mod safe_view;
mod shared_data;
mod source_tree;
mod support;
mod warc;
