//! `url`.

use std::io::{self, Write};

use crate::base::diag::wording::visible;
use crate::cli::args;
use crate::cli::status::DONE;
use crate::cli::terminal::{Failure, Status};
use crate::{UrlContext, UrlResolver, json};

pub(crate) fn run(args: &args::Url) -> Status {
    let mut resolver = UrlResolver::new().charset(&args.charset).map_err(Failure::new)?;
    if let Some(base) = &args.base {
        resolver = resolver.base(base).map_err(Failure::new)?;
    }
    let url = resolver.resolve(&args.url, args.context).map_err(Failure::new)?;
    let contexts = UrlContext::ALL.iter().map(|&context| (context, resolver.resolve(&args.url, context)));
    let mut out = io::stdout().lock();
    if args.json && args.explain {
        json::write_explained_url(&resolver, &args.url, args.context, out)?;
    } else if args.json {
        json::write_url(&resolver, &args.url, args.context, out)?;
    } else if args.explain {
        for (context, url) in contexts {
            writeln!(out, "{context:<16} {}", visible(&url.unwrap_or_else(|error| format!("({error})"))))?;
        }
    } else {
        writeln!(out, "{url}")?;
    }
    Ok(DONE)
}
