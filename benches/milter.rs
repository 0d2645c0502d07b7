//! The milter's rate and memory: 100,000 mails of 50 KB over 16 connections on loopback. `benches/run` runs it.

#[allow(dead_code)]
#[path = "../tests/suite/milter_client.rs"]
mod milter_client;

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use milter_client::Client;

const CONNECTIONS: usize = 16;
const ROUNDS: usize = 5;
const MAILS_A_ROUND: usize = 20_000;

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

fn measure(policy: &str, flags: &[&str]) -> io::Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mhtml"));
    let mut milter =
        command.args(["milter", "--listen", "inet:127.0.0.1:0"]).args(flags).stderr(Stdio::piped()).spawn()?;
    let mut log = BufReader::new(milter.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut address = String::new();
    log.read_line(&mut address)?;
    let address = address.trim_end().rsplit(' ').next().unwrap_or_default();
    std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));

    let (mail, start, mut memory) = (mail(), Instant::now(), Vec::new());
    for _ in 0..ROUNDS {
        std::thread::scope(|scope| {
            for mut client in (0..CONNECTIONS).map(|_| Client::connect(address)) {
                let mail = &mail;
                scope.spawn(move || {
                    (0..MAILS_A_ROUND / CONNECTIONS).for_each(|_| assert_eq!(client.deliver(mail).len(), 2))
                });
            }
        });
        memory.extend(resident_megabytes(milter.id()).map(|size| format!("{size:.1}")));
    }
    let rate = (ROUNDS * MAILS_A_ROUND) as f64 / start.elapsed().as_secs_f64();
    println!("| {policy} | {rate:.0} mails of {} bytes a second | {} MB |", mail.len(), memory.join(", "));
    milter.kill()?;
    milter.wait().map(drop)
}

fn main() -> io::Result<()> {
    // With no room for a message, the milter speaks the protocol and examines nothing.
    measure("do nothing", &["--max-message-size", "0"])?;
    measure("default", &[])
}
