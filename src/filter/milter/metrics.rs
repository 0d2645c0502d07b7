//! Counters, in [Prometheus's text format](https://prometheus.io/docs/instrumenting/exposition_formats/).

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use crate::filter::Report;
use crate::filter::tally::Tally;

/// The upper ends of the histogram's buckets, in seconds.
const BUCKETS: [f64; 6] = [0.001, 0.01, 0.1, 1.0, 10.0, f64::INFINITY];

#[derive(Clone, Default)]
pub(super) struct Metrics {
    tally: Tally,
    within_bucket: [u64; BUCKETS.len()],
    seconds: f64,
    pub(super) dropped_connections: u64,
    pub(super) open_connections: usize,
    pub(super) buffered_bytes: usize,
    pub(super) is_dry_run: bool,
}

impl Metrics {
    pub(super) fn add(&mut self, report: &Report, took: Duration) {
        self.tally.add(report);
        self.seconds += took.as_secs_f64();
        for (count, end) in self.within_bucket.iter_mut().zip(BUCKETS) {
            *count += u64::from(took.as_secs_f64() <= end);
        }
    }
}

struct Exposition<'e, 'f>(&'e mut Formatter<'f>);

impl Exposition<'_, '_> {
    fn describe(&mut self, name: &str, kind: &str, help: &str) -> fmt::Result {
        writeln!(self.0, "# HELP mhtml_{name} {help}\n# TYPE mhtml_{name} {kind}")
    }

    fn single(&mut self, name: &str, value: impl Display, help: &str) -> fmt::Result {
        self.describe(name, if name.ends_with("_total") { "counter" } else { "gauge" }, help)?;
        writeln!(self.0, "mhtml_{name} {value}")
    }

    fn by_label(
        &mut self,
        name: &str,
        label: &str,
        counts: &BTreeMap<impl AsRef<str>, u64>,
        help: &str,
    ) -> fmt::Result {
        self.describe(name, "counter", help)?;
        // The names are printable ASCII, which `Debug` escapes as the format does.
        counts
            .iter()
            .try_for_each(|(value, count)| writeln!(self.0, "mhtml_{name}{{{label}={:?}}} {count}", value.as_ref()))
    }
}

impl Display for Metrics {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let (mut out, tally) = (Exposition(formatter), &self.tally);
        out.by_label("messages_total", "verdict", &tally.verdicts, "Messages by verdict.")?;
        out.by_label("actions_total", "action", &tally.actions, "Messages that an action changed.")?;
        out.by_label("rules_total", "rule", &tally.rules, "Messages that a rule applied to.")?;
        out.by_label("broken_signatures_total", "kind", &tally.broken, "Messages whose signature was broken.")?;
        out.single("withheld_total", tally.withheld, "Messages in which a signature kept an action from being done.")?;
        out.single("errors_total", tally.errors, "Messages that could not be examined or changed.")?;
        out.single(
            "dropped_connections_total",
            self.dropped_connections,
            "Connections that were broken, idle or too many.",
        )?;
        out.single("connections", self.open_connections, "Open connections.")?;
        out.single("buffered_bytes", self.buffered_bytes, "What is taken of --max-buffered.")?;
        out.single("dry_run", u8::from(self.is_dry_run), "Whether verdicts and actions are only counted.")?;
        out.describe("decision_seconds", "histogram", "From the end of a message to its verdict.")?;
        for (count, end) in self.within_bucket.iter().zip(BUCKETS) {
            let end = if end.is_finite() { end.to_string() } else { "+Inf".into() };
            writeln!(formatter, "mhtml_decision_seconds_bucket{{le=\"{end}\"}} {count}")?;
        }
        let [.., count] = self.within_bucket;
        writeln!(formatter, "mhtml_decision_seconds_sum {}\nmhtml_decision_seconds_count {count}", self.seconds)
    }
}
