//! Which messages belong together: by their references, and failing that by their subjects.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU64;
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::message::mime::{Date, Headers};

/// How long after a message a reply without references is still taken to be to it, in seconds.
const LONGEST_SILENCE: i64 = 180 * 24 * 60 * 60;

/// What mail programs put before a subject, in lower case.
pub(crate) const REPLY_MARKS: &str =
    "re aw sv vs antw odp res r rif ynt vá atb απ σχετ отв ответ השב رد 回复 回覆 答复 答覆 返信 회신 답장";
pub(crate) const FORWARD_MARKS: &str =
    "fw fwd wg tr rv vb vl enc i pd doorst ilt továbbítás πρθ пересл 转发 轉寄 転送 전달";

/// Groups messages into conversations, and gives each as places in `messages`.
///
/// Messages are joined by Message-ID, References and In-Reply-To. A reply that has no references joins the last message
/// of the same subject in the half year before it. Both the conversations and their messages are in order of date.
///
/// ```
/// let headers = |text: &str| mhtml::Message::parse(text.as_bytes()).map(|message| message.headers());
/// let messages = [
///     headers("Message-ID: <1@a>\nSubject: Lunch\n\n")?,
///     headers("Message-ID: <2@a>\nSubject: Tides\n\n")?,
///     headers("In-Reply-To: <1@a>\nSubject: Dinner instead\n\n")?,
/// ];
/// assert_eq!(mhtml::conversations(&messages), [vec![0, 2], vec![1]]);
/// # Ok::<(), mhtml::Error>(())
/// ```
pub fn conversations<'h>(messages: impl IntoIterator<Item = &'h Headers>) -> Vec<Vec<usize>> {
    let clues_of = |headers: &Headers| {
        let references = headers.references.iter().chain(&headers.in_reply_to);
        Clues::new(headers.message_id.as_deref(), references, headers.subject.as_deref(), headers.date)
    };
    let clues: Vec<Clues> = messages.into_iter().map(clues_of).collect();
    let mut by_date: Vec<usize> = (0..clues.len()).collect();
    by_date.sort_by_key(|&place| clues[place].timestamp);
    let mut groups = vec![Vec::new(); clues.len()];
    for (&place, first) in by_date.iter().zip(first_messages(by_date.iter().map(|&place| &clues[place]))) {
        groups[first].push(place);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// What places a message in a conversation. Texts are hashed, so that those of a whole archive fit in memory.
pub(crate) struct Clues {
    id: Option<NonZeroU64>,
    references: Box<[NonZeroU64]>,
    /// The subject without its marks.
    topic: Option<NonZeroU64>,
    is_marked: bool,
    pub(crate) timestamp: Option<i64>,
}

impl Clues {
    pub(crate) fn new<'r>(
        id: Option<&str>,
        references: impl Iterator<Item = &'r String>,
        subject: Option<&str>,
        date: Option<Date>,
    ) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        let hash = |text: &str| NonZeroU64::MIN | HASHER.hash_one(text);
        let subject = subject.unwrap_or_default().to_lowercase();
        let (topic, is_marked) = without_marks(&subject);
        let topic: String = topic.split_whitespace().collect();
        Self {
            id: id.filter(|id| !id.is_empty()).map(hash),
            references: references.map(|id| hash(id)).collect(),
            topic: (!topic.is_empty()).then(|| hash(&topic)),
            is_marked,
            timestamp: date.map(|date| date.timestamp()),
        }
    }

    fn may_answer(&self, earlier: &Self) -> bool {
        let is_soon = self.timestamp.zip(earlier.timestamp).is_none_or(|(own, other)| own - other <= LONGEST_SILENCE);
        self.is_marked && self.references.is_empty() && is_soon
    }
}

/// A subject in lower case without `re:`, `fwd:` and `[list]`, and whether it had one of the first two.
fn without_marks(mut subject: &str) -> (&str, bool) {
    let mut is_marked = false;
    loop {
        subject = subject.trim_start();
        if let Some(rest) = after_mark(subject, REPLY_MARKS).or_else(|| after_mark(subject, FORWARD_MARKS)) {
            (subject, is_marked) = (rest, true);
        } else if let Some(rest) = after_list_tag(subject) {
            subject = rest;
        } else {
            return (subject, is_marked);
        }
    }
}

/// A mark may have a count, as in `re[2]:`.
pub(crate) fn after_mark<'s>(subject: &'s str, marks: &str) -> Option<&'s str> {
    let (before, _) = subject[..subject.floor_char_boundary(32)].split_once([':', '：'])?;
    let mark = before.trim_end_matches(|last: char| last.is_ascii_digit() || "[]()^ ".contains(last));
    let mark = mark.to_lowercase();
    marks.split(' ').any(|known| known == mark).then(|| subject[before.len()..].trim_start_matches([':', '：']))
}

fn after_list_tag(subject: &str) -> Option<&str> {
    let (_, rest) = subject.strip_prefix('[')?.split_once(']')?;
    (!rest.trim_start().is_empty()).then_some(rest)
}

/// For each of `messages`, which are in order of date, the place of the first message of its conversation.
pub(crate) fn first_messages<'c>(messages: impl ExactSizeIterator<Item = &'c Clues>) -> Vec<usize> {
    let mut groups = Groups((0..messages.len()).collect());
    // For each id the first message that has or names it, and the first whose own it is.
    let mut by_id: HashMap<NonZeroU64, (usize, Option<&Clues>)> = HashMap::default();
    let mut by_topic: HashMap<NonZeroU64, (usize, &Clues)> = HashMap::default();
    for (place, message) in messages.enumerate() {
        if let Some(id) = message.id {
            let (first, owner) = by_id.entry(id).or_insert((place, None));
            // Some programs give all their mail one id.
            if owner.get_or_insert(message).topic == message.topic {
                groups.join(*first, place);
            }
        }
        for &id in &message.references {
            groups.join(by_id.entry(id).or_insert((place, None)).0, place);
        }
        let last = message.topic.and_then(|topic| by_topic.insert(topic, (place, message)));
        if let Some((last, _)) = last.filter(|(_, earlier)| message.may_answer(earlier)) {
            groups.join(last, place);
        }
    }
    (0..groups.0.len()).map(|place| groups.first(place)).collect()
}

/// Disjoint sets. Each message points to an earlier one of its group, and the first to itself.
struct Groups(Vec<usize>);

impl Groups {
    fn first(&mut self, mut place: usize) -> usize {
        while self.0[place] != place {
            self.0[place] = self.0[self.0[place]];
            place = self.0[place];
        }
        place
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::mime::Message;

    fn grouped(headers: &[&str]) -> Vec<Vec<usize>> {
        let read = |text: &&str| Message::parse(format!("To: a\n{text}\n\n").as_bytes()).unwrap().headers();
        conversations(&headers.iter().map(read).collect::<Vec<_>>())
    }

    #[test]
    fn references_join_even_if_the_parent_is_absent_or_later() {
        let messages =
            ["References: <gone@x>", "In-Reply-To: <b@x>", "Message-ID: <b@x>", "References: <o@x> <gone@x>"];
        assert_eq!(grouped(&messages), [[0, 3], [1, 2]]);
    }

    #[test]
    fn a_subject_joins_only_a_reply_that_has_no_references() {
        let messages = [
            "Subject: Report",
            "Subject: [team] Report",
            "Subject: AW: Re[2]: [team]  report",
            "Subject: 回复：Report",
            "Subject: Re: Report\nReferences: <other@x>",
            "Subject: Re:",
            "Subject: Re:",
        ];
        assert_eq!(grouped(&messages), [vec![0], vec![1, 2, 3], vec![4], vec![5], vec![6]]);
    }

    #[test]
    fn a_subject_does_not_join_across_years() {
        let dated = |subject: &str, year: u32| format!("Subject: {subject}\nDate: 1 Jan {year} 10:00 +0000");
        assert_eq!(
            grouped(&[&dated("Re: Hi", 2020), &dated("Hi", 2010), &dated("Re: Hi", 2010)]),
            [vec![1, 2], vec![0]]
        );
    }

    #[test]
    fn one_id_on_different_mails_joins_nothing() {
        assert_eq!(grouped(&["Message-ID: <1@x>\nSubject: A", "Message-ID: <1@x>\nSubject: B"]), [[0], [1]]);
    }
}
