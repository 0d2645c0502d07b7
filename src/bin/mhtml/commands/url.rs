//! `url`.

use std::io::{self, Write};

use mhtml::{UrlContext, UrlResolver};
use serde_json::{Map, Value, json};

use crate::terminal::{Failure, visible};
use crate::{DONE, Status, args};

pub fn run(args: &args::Url) -> Status {
    let mut resolver = UrlResolver::new().charset(&args.charset).map_err(Failure::new)?;
    if let Some(base) = &args.base {
        resolver = resolver.base(base).map_err(Failure::new)?;
    }
    let url = resolver.resolve(&args.url, args.context).map_err(Failure::new)?;
    let contexts = UrlContext::ALL.iter().map(|&context| (context, resolver.resolve(&args.url, context)));
    let mut out = io::stdout().lock();
    if args.json {
        let mut record = json!({"text": args.url, "context": args.context.name(), "url": url});
        if args.explain {
            record["contexts"] = contexts
                .map(|(context, url)| (context.to_string(), Value::from(url.ok())))
                .collect::<Map<_, _>>()
                .into();
        }
        crate::json::write_line(out, &record)?;
    } else if args.explain {
        for (context, url) in contexts {
            writeln!(out, "{context:<16} {}", visible(&url.unwrap_or_else(|error| format!("({error})"))))?;
        }
    } else {
        writeln!(out, "{url}")?;
    }
    Ok(DONE)
}
