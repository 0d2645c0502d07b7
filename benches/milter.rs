//! The milter's rate and memory: 100,000 mails of 50 KB over 16 connections on loopback. `benches/run` runs it.

#[allow(dead_code)]
#[path = "../tests/suite/milter_client.rs"]
mod milter_client;

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use milter_client::Client;

const CONNECTIONS: usize = 16;
const ROUNDS: usize = 25;
const MAILS_A_ROUND: usize = 4_000;

/// The sample newsletter, grown to 50 KB with more text, links and picture.
fn mail() -> String {
    let row = "<p style=3D\"margin:0\">The ferry runs <a href=3D\"https://example.org/a\">again</a>.</p>\r\n";
    let picture = format!("{}\r\n", "QUFB".repeat(19));
    let sample = include_str!("../samples/newsletter.eml").replacen("<h1>", &(row.repeat(120) + "<h1>"), 1);
    sample.replacen("iVBOR", &(picture.repeat(470) + "iVBOR"), 1)
}

fn resident_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1e3)
}

struct Contestant {
    process: Child,
    address: String,
    time: Duration,
    megabytes: Vec<String>,
}

impl Contestant {
    fn start(flags: &[&str]) -> io::Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mhtml"));
        let mut process =
            command.args(["milter", "--listen", "inet:127.0.0.1:0"]).args(flags).stderr(Stdio::piped()).spawn()?;
        let mut log = BufReader::new(process.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let mut greeting = String::new();
        log.read_line(&mut greeting)?;
        std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        let address = greeting.trim_end().rsplit(' ').next().unwrap_or_default().into();
        Ok(Self { process, address, time: Duration::ZERO, megabytes: Vec::new() })
    }

    fn run_round(&mut self, mail: &str) {
        let start = Instant::now();
        std::thread::scope(|scope| {
            for mut client in (0..CONNECTIONS).map(|_| Client::connect(&self.address)) {
                scope.spawn(move || {
                    (0..MAILS_A_ROUND / CONNECTIONS).for_each(|_| assert_eq!(client.deliver(mail).len(), 2))
                });
            }
        });
        self.time += start.elapsed();
    }
}

fn main() -> io::Result<()> {
    // With no room for a message, the milter speaks the protocol and examines nothing.
    let (mut contestants, mail) = ([Contestant::start(&["--max-message-size", "0"])?, Contestant::start(&[])?], mail());
    for round in 1..=ROUNDS {
        for contestant in &mut contestants {
            contestant.run_round(&mail);
            let size = resident_megabytes(contestant.process.id()).filter(|_| round % 5 == 0);
            contestant.megabytes.extend(size.map(|size| format!("{size:.1}")));
        }
    }
    let baseline = contestants[0].time;
    for (policy, mut contestant) in ["do nothing", "default"].into_iter().zip(contestants) {
        let rate = (ROUNDS * MAILS_A_ROUND) as f64 / contestant.time.as_secs_f64();
        let share = baseline.div_duration_f64(contestant.time);
        println!("| {policy} | {rate:.0} a second, {share:.2} of the first | {} MB |", contestant.megabytes.join(", "));
        contestant.process.kill()?;
        contestant.process.wait()?;
    }
    Ok(())
}
