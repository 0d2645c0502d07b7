//! How much one input may expand, with all the archives inside it together: for each message as far as the limit on output,
//! and in all by [`MOST_RATIO`].

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::diag::Limits;

/// A mailbox of cron's reports packs some 250 to 1, and gzip cannot do better than 1,032 to 1.
const MOST_RATIO: u64 = 4096;

#[derive(Clone, Default)]
pub(crate) struct Allowance(Arc<Mutex<Account>>);

#[derive(Default)]
struct Account {
    limits: Limits,
    /// Of a pipe, as much as has come so far.
    input_len: u64,
    /// Since the last message.
    expanded: u64,
    /// Up to that message.
    expanded_before: u64,
}

impl Account {
    fn most(&self) -> u64 {
        self.limits.output_for(self.input_len.try_into().unwrap_or(usize::MAX))
    }
}

impl Allowance {
    fn account(&self) -> MutexGuard<'_, Account> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn set_limits(&self, limits: Limits) {
        self.account().limits = limits;
    }

    pub(crate) fn limits(&self) -> Limits {
        self.account().limits
    }

    pub(crate) fn add_input(&self, len: u64) {
        self.account().input_len += len;
    }

    /// The limit for an input of the size of this one.
    pub(crate) fn most(&self) -> u64 {
        self.account().most()
    }

    pub(crate) fn spend(&self, len: usize) -> io::Result<()> {
        let mut account = self.account();
        account.expanded += len as u64;
        let in_all = account.most().max(account.input_len.saturating_mul(MOST_RATIO));
        match account.most() {
            most if account.expanded > most => {
                Err(io::Error::other(format!("it expands past the limit of {most} bytes (max-output)")))
            }
            _ if account.expanded + account.expanded_before > in_all => {
                Err(io::Error::other(format!("it expands to over {MOST_RATIO} times its size (max-output)")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn end_message(&self) {
        let mut account = self.account();
        account.expanded_before += std::mem::take(&mut account.expanded);
    }

    /// `reader`, with all that it gives counted as input.
    pub(crate) fn earning<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let allowance = self.clone();
        Metered(reader, move |len: usize| {
            allowance.add_input(len as u64);
            Ok(())
        })
    }

    /// `reader`, with all that it gives paid for.
    pub(crate) fn spending<R: Read>(&self, reader: R) -> impl Read + use<R> {
        let allowance = self.clone();
        Metered(reader, move |len: usize| allowance.spend(len))
    }
}

struct Metered<R, F>(R, F);

impl<R: Read, F: Fn(usize) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1(len).map(|()| len)
    }
}
