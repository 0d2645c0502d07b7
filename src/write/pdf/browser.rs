//! A running browser, spoken to in the [DevTools protocol](https://chromedevtools.github.io/devtools-protocol/): JSON
//! with a zero octet after each message.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Child;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::launch::{Launched, launch};
use crate::base::diag::wording::quoted;
use crate::base::files::staged::Staged;

const LONGEST_START: Duration = Duration::from_secs(60);
const LONGEST_END: Duration = Duration::from_secs(5);

pub(super) enum Failure {
    TimedOut,
    /// The whole browser has ended.
    Gone,
    Other(String),
}

/// Who waits for what.
#[derive(PartialEq, Eq, Hash)]
enum Awaited {
    Answer(u64),
    /// Of one tab's session.
    Events(String),
}

/// `None` once the browser has ended.
type Listeners = Mutex<Option<HashMap<Awaited, Sender<Value>>>>;

pub(super) struct Browser {
    process: Child,
    /// A thread writes them, so that a browser that has stopped reading holds nobody up.
    commands: Sender<Vec<u8>>,
    listeners: Arc<Listeners>,
    next_id: AtomicU64,
    profile: Staged,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Browser {
    /// The error says why it did not start.
    pub(super) fn start(program: &Path) -> Result<Self, String> {
        let spawn = || -> std::io::Result<Self> {
            let profile = Staged::folder(&std::env::temp_dir())?;
            let Launched { process, commands: mut pipe, answers } =
                launch(program, profile.path(), File::create_new(profile.path().join("log"))?)?;
            let (listeners, (commands, queue)) = (Arc::new(Mutex::new(Some(HashMap::new()))), channel::<Vec<u8>>());
            let browser =
                Self { process, commands, listeners: Arc::clone(&listeners), next_id: AtomicU64::new(1), profile };
            std::thread::Builder::new().spawn(move || queue.iter().try_for_each(|command| pipe.write_all(&command)))?;
            std::thread::Builder::new().spawn(move || hand_out(answers, &listeners))?;
            Ok(browser)
        };
        let browser = spawn().map_err(|error| error.to_string())?;
        if browser.call("Browser.getVersion", json!({}), Instant::now() + LONGEST_START).is_ok() {
            return Ok(browser);
        }
        let log = fs::read_to_string(browser.profile.path().join("log")).unwrap_or_default();
        let gravest = log.lines().find(|line| line.contains("FATAL")).or(log.lines().next_back());
        Err(gravest.map_or("it does not answer as Chromium does".into(), |line| format!("it says {}", quoted(line))))
    }

    pub(super) fn is_gone(&self) -> bool {
        lock(&self.listeners).is_none()
    }

    fn listen(&self, awaited: Awaited, sender: Sender<Value>) {
        lock(&self.listeners).as_mut().map(|listeners| listeners.insert(awaited, sender));
    }

    /// The events of a session, and the answers to what is [sent](Self::send) in it.
    pub(super) fn events(&self, session: &str) -> Receiver<Value> {
        let (sender, receiver) = channel();
        self.listen(Awaited::Events(session.into()), sender);
        receiver
    }

    /// Sends a command without waiting, and returns its id.
    pub(super) fn send(&self, session: Option<&str>, method: &str, parameters: Value) -> u64 {
        let id = self.next_id.fetch_add(1, Relaxed);
        self.send_as(id, session, method, parameters);
        id
    }

    fn send_as(&self, id: u64, session: Option<&str>, method: &str, parameters: Value) {
        let mut command = json!({ "id": id, "method": method });
        command["params"] = parameters;
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        // If this fails the browser has ended, which whoever waits will see.
        let _ = self.commands.send((command.to_string() + "\0").into_bytes());
    }

    /// A command for the browser as a whole.
    pub(super) fn call(&self, method: &str, parameters: Value, deadline: Instant) -> Result<Value, Failure> {
        let (id, (sender, receiver)) = (self.next_id.fetch_add(1, Relaxed), channel());
        self.listen(Awaited::Answer(id), sender);
        self.send_as(id, None, method, parameters);
        Ok(receive(&receiver, deadline)?["result"].take())
    }
}

/// The next message, unless it tells of a failure.
pub(super) fn receive(receiver: &Receiver<Value>, deadline: Instant) -> Result<Value, Failure> {
    let message =
        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).map_err(|error| match error {
            RecvTimeoutError::Timeout => Failure::TimedOut,
            RecvTimeoutError::Disconnected => Failure::Gone,
        })?;
    match message["error"]["message"].as_str() {
        Some(error) => Err(Failure::Other(error.into())),
        None if message["method"] == "Inspector.targetCrashed" => Err(Failure::Other("the page crashed".into())),
        None => Ok(message),
    }
}

fn hand_out(answers: impl Read, listeners: &Listeners) {
    let texts = BufReader::with_capacity(128 << 10, answers).split(0).map_while(Result::ok);
    for message in texts.filter_map(|text| serde_json::from_slice::<Value>(&text).ok()) {
        let Some(listeners) = &mut *lock(listeners) else { break };
        let caller = message["id"].as_u64().and_then(|id| listeners.remove(&Awaited::Answer(id)));
        let session = Awaited::Events(message["sessionId"].as_str().unwrap_or_default().into());
        if let Some(sender) = caller.as_ref().or(listeners.get(&session)) {
            let _ = sender.send(message);
        }
    }
    *lock(listeners) = None;
}

impl Drop for Browser {
    /// Killed at once, it would leave helpers that write into the profile while that is removed.
    fn drop(&mut self) {
        self.send(None, "Browser.close", json!({}));
        let deadline = Instant::now() + LONGEST_END;
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
