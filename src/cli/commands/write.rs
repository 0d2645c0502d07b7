//! `pack` and `repair`.

use std::io::{self, Write};

use crate::base::diag::wording::{counted, visible};
use crate::cli::args::{self, set};
use crate::cli::input;
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::edit::pack::pack_unless;
use crate::source::naming::name_of;
use crate::source::{Item, Source};
use crate::{Message, Packer, Repairer};

pub(crate) fn pack(args: &args::Pack) -> Status {
    let mut packer = args.to.iter().fold(Packer::new().limits(args.limits.get()), Packer::to);
    packer = args.cc.iter().fold(packer, Packer::cc);
    for path in &args.attach {
        let (name, content) = input::named_file(path)?;
        packer = packer.attach(name, content);
    }
    packer = set(packer, args.labels, Packer::labels);
    packer = set(packer, args.base.as_ref(), Packer::base);
    packer = set(packer, args.root.as_ref(), Packer::root);
    packer = set(packer, args.from.as_ref(), Packer::from);
    packer = set(packer, args.subject.as_ref(), Packer::subject);
    packer = set(packer, args.date, Packer::date);
    let omissions = args.destination.write(|out| {
        pack_unless(&packer, &args.page, |files| args.destination.spare(files.iter().chain(&args.attach)), out)
            .map_err(|error| Failure::between(args.page.display(), args.destination.name(), &error))
    })?;
    for omission in omissions {
        terminal::warn(format!("{}: not included: {omission}", args.page.display()));
    }
    Ok(DONE)
}

pub(crate) fn repair(args: &args::Repair) -> Status {
    let source = Source::open(&args.file)?.mapper(input::map).limits(args.limits.get()).keep_mbox_whole();
    let too_many =
        || Failure::new(format!("{}: this is a mailbox, and repair takes one message", name_of(&args.file, None)));
    if source.is_mailbox() {
        return Err(too_many());
    }
    let Item { name, bytes, .. } = source.into_only_item()?;
    if crate::is_mbox(&bytes) && crate::Mbox::new(&bytes[..]).nth(1).is_some() {
        return Err(too_many());
    }
    let fixes = (!args.fix.is_empty()).then(|| args.fix.clone());
    let repairer = set(Repairer::new(), fixes, Repairer::fixes).break_signatures(args.break_signatures);
    let repaired = Message::parse_with(&bytes, args.limits.get()).and_then(|message| repairer.repair(&message));
    let repaired = repaired.map_err(Failure::in_message(&name))?;
    bytes.confirm_unchanged()?;
    if !args.dry_run {
        args.destination.spare([&args.file])?;
        args.destination.write_bytes(&repaired.bytes)?;
    }
    for line in repaired.changes.iter().map(|change| format!("{name}: {change}")) {
        match args.dry_run {
            true => writeln!(io::stdout(), "{}", visible(&line))?,
            false => terminal::tell(line),
        }
    }
    if repaired.is_withheld {
        terminal::warn(format!(
            "{name}: left unchanged, since the repair would break a signature (--break-signatures allows it)"
        ));
    } else if repaired.tolerant_link_count > 0 {
        let hint = if args.fix == [crate::Fix::Labels] { "; try --fix cid" } else { "" };
        terminal::warn(format!(
            "{name}: a strict reader still misses {}{hint}",
            counted(repaired.tolerant_link_count, "link")
        ));
    }
    Ok(DONE)
}
