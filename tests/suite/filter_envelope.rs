use mhtml::filter::{Direction, Envelope, Policy};

use crate::support::*;

pub const POLICY: &str = "
[actions]
block-remote = true

[[override]]
from = '*@partner.example'
actions = { block-remote = false }

[[override]]
to = ['abuse@*', 'press@example.org']
direction = 'inbound'
actions = { block-remote = false, sanitize = true }

[[rule]]
name = 'sent without a picture'
direction = 'outbound'
on = ['missing-part']
action = 'mark'

[[rule]]
to = 'strict@*'
on = ['missing-part']
action = 'quarantine'
";

pub fn mail() -> String {
    html("<img src=//tracker.example/t><img src=cid:gone>")
}

fn logged(envelope: Envelope) -> String {
    let report = Policy::from_toml(POLICY).unwrap().for_envelope(envelope).apply(mail().as_bytes()).report;
    assert_lacks(&report.to_string(), &["rule", "override"]);
    format!("{report:#}").split_once("verdict=").unwrap().1.into()
}

#[test]
fn the_first_override_that_fits_replaces_what_it_names() {
    let to_abuse = || Envelope::new().recipient("<Abuse@example.org>");
    assert_eq!(logged(Envelope::new()), "pass; done=block-remote");
    assert_eq!(logged(to_abuse()), "pass; done=sanitize; override=2");
    assert_eq!(logged(to_abuse().sender("a@Partner.example")), "pass; done=none; override=1");
    assert_eq!(logged(Envelope::new().sender("a@partner.example.net")), "pass; done=block-remote");
    assert_eq!(
        logged(to_abuse().direction(Direction::Outbound)),
        "mark; done=block-remote; rule=\"sent without a picture\"; on=missing-part; link=\"cid:gone\""
    );
}

#[test]
fn recipients_that_differ_all_get_the_strictest_of_each() {
    assert_eq!(
        logged(Envelope::new().recipient("abuse@example.org").recipient("strict@example.org")),
        "quarantine; done=block-remote,sanitize; rule=\"2\"; on=missing-part; link=\"cid:gone\"; override=2"
    );
}
