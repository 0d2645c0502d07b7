//! Which messages belong together, by their references and failing that by their subjects, and in which order they read.

mod clues;
mod marks;

use std::num::NonZeroU64;

pub(crate) use clues::{Clues, Fields};
use foldhash::{HashMap, HashSet};
pub(crate) use marks::{FORWARD_MARKS, REPLY_MARKS, after_mark};

use crate::message::mime::{Headers, Message};

/// How long after a message a reply without references is still taken to be to it, in seconds.
const LONGEST_SILENCE: i64 = 180 * 24 * 60 * 60;
/// How long before a message such a reply may be dated.
const SLOWEST_CLOCK: i64 = 24 * 60 * 60;

/// Groups messages into conversations, and gives each as places in `messages`.
///
/// Messages are joined by Message-ID, References and In-Reply-To. A reply that has no references joins the last message
/// of the half year before it that has the same subject and one of its people. The conversations and their messages are
/// in order of date, but a reply stands after its parent whatever its date says.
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
    let clues: Vec<Clues> = messages.into_iter().map(clues_of).collect();
    let mut by_date: Vec<usize> = (0..clues.len()).collect();
    by_date.sort_by_key(|&place| clues[place].timestamp);
    let found = Conversations::new(&Vec::from_iter(by_date.iter().map(|&place| &clues[place])));
    found.iter().map(|members| members.iter().map(|&member| by_date[member as usize]).collect()).collect()
}

/// Whether the header says that a message answers or forwards another.
pub(crate) fn is_reply(message: &Message<'_>) -> bool {
    ["In-Reply-To", "References"].iter().any(|name| message.header(name).is_some())
        || message.header("Subject").is_some_and(|subject| marks::without_marks(&subject).1)
}

fn clues_of(headers: &Headers) -> Clues {
    let named = [&headers.from, &headers.to, &headers.cc, &headers.bcc].into_iter().flatten();
    Clues::new(Fields {
        id: headers.message_id.as_deref(),
        references: headers.references.iter().chain(&headers.in_reply_to).map(String::as_str).collect(),
        people: named.filter_map(|person| person.address.as_deref().or(person.name.as_deref())).collect(),
        subject: headers.subject.as_deref(),
        date: headers.date,
    })
}

/// Messages are known by their places in a list that is in order of date.
pub(crate) struct Conversations {
    /// Those of a conversation stand together, in the order of reading.
    ordered: Vec<u32>,
    /// For each message, the first of its conversation.
    firsts: Vec<u32>,
}

impl Conversations {
    pub(crate) fn new(messages: &[&Clues]) -> Self {
        let mut family = Family::new(messages.len());
        let orphans = family.join_by_references(messages);
        family.join_by_subject(messages, &orphans);
        let mut ordered = family.parents_first();
        let (mut firsts, mut ranks) = (vec![0; messages.len()], vec![None; messages.len()]);
        for (rank, &place) in (0_u32..).zip(&ordered) {
            firsts[place as usize] = *ranks[family.groups.first(place) as usize].get_or_insert(rank);
        }
        let first_places = Vec::from_iter(firsts.iter().map(|&rank| ordered[rank as usize]));
        ordered.sort_by_key(|&place| firsts[place as usize]);
        Self { ordered, firsts: first_places }
    }

    pub(crate) fn first(&self, place: usize) -> usize {
        self.firsts[place] as usize
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.ordered.chunk_by(|&one, &other| self.firsts[one as usize] == self.firsts[other as usize])
    }
}

/// What is known so far of who belongs together, and who answers whom.
struct Family {
    groups: Groups,
    parents: Vec<Option<u32>>,
    /// Those that `parents` connects, by which a circle is noticed.
    trees: Groups,
}

impl Family {
    fn new(count: usize) -> Self {
        Self { groups: Groups::new(count), parents: vec![None; count], trees: Groups::new(count) }
    }

    fn adopt(&mut self, parent: u32, child: u32) {
        self.groups.join(parent, child);
        if self.parents[child as usize].is_none() && self.trees.join(parent, child) {
            self.parents[child as usize] = Some(parent);
        }
    }

    /// Returns the replies that have no references.
    fn join_by_references(&mut self, messages: &[&Clues]) -> HashSet<u32> {
        let mut owners = HashMap::<NonZeroU64, u32>::with_capacity_and_hasher(messages.len(), Default::default());
        for (place, message) in (0..).zip(messages) {
            let owner = message.id.map(|id| *owners.entry(id).or_insert(place));
            // Some programs give all their mail one id.
            if let Some(owner) = owner.filter(|&owner| messages[owner as usize].topic == message.topic) {
                self.groups.join(owner, place);
            }
        }
        let (mut first_to_name, mut orphans) = (HashMap::<NonZeroU64, u32>::default(), HashSet::default());
        for (place, message) in (0..).zip(messages) {
            let mut has_references = false;
            for id in message.references().iter().rev() {
                match owners.get(id) {
                    Some(&owner) => self.adopt(owner, place),
                    // Some programs name the author of the parent there.
                    None if message.people().contains(id) => continue,
                    None => _ = self.groups.join(*first_to_name.entry(*id).or_insert(place), place),
                }
                has_references = true;
            }
            orphans.extend((message.is_marked && !has_references).then_some(place));
        }
        orphans
    }

    fn join_by_subject(&mut self, messages: &[&Clues], orphans: &HashSet<u32>) {
        let topics = HashSet::from_iter(orphans.iter().filter_map(|&place| messages[place as usize].topic));
        // For each subject and person: the last message, and the reply before which there was none.
        let (mut latest, mut early) = (HashMap::<_, u32>::default(), HashMap::<_, u32>::default());
        for (place, message) in (0..).zip(messages) {
            let Some(topic) = message.topic.filter(|topic| topics.contains(topic)) else { continue };
            let keys = || message.people().iter().map(|&person| (topic, person));
            let is_within = |seconds: i64, earlier: u32| {
                let times = message.timestamp.zip(messages[earlier as usize].timestamp);
                times.is_none_or(|(own, other)| own - other <= seconds)
            };
            if orphans.contains(&place) {
                let last = keys().filter_map(|key| latest.get(&key).copied()).max();
                match last.filter(|&last| is_within(LONGEST_SILENCE, last)) {
                    Some(parent) => self.adopt(parent, place),
                    None => early.extend(keys().map(|key| (key, place))),
                }
            } else if !message.is_marked {
                let replies = keys().filter_map(|key| early.remove(&key));
                replies.filter(|&reply| is_within(SLOWEST_CLOCK, reply)).for_each(|reply| self.adopt(place, reply));
            }
            latest.extend(keys().map(|key| (key, place)));
        }
    }

    /// All places in their order, but a message that is dated before its parent waits for it.
    fn parents_first(&self) -> Vec<u32> {
        let (mut ordered, mut is_placed) = (Vec::with_capacity(self.parents.len()), vec![false; self.parents.len()]);
        let mut waiting = HashMap::<u32, Vec<u32>>::default();
        for (place, parent) in (0..).zip(&self.parents) {
            let mut next = ordered.len();
            match parent.filter(|&parent| !is_placed[parent as usize]) {
                Some(parent) => waiting.entry(parent).or_default().push(place),
                None => ordered.push(place),
            }
            while let Some(&placed) = ordered.get(next) {
                is_placed[placed as usize] = true;
                ordered.extend(waiting.remove(&placed).unwrap_or_default());
                next += 1;
            }
        }
        ordered
    }
}

/// Disjoint sets. Each message points to an earlier one of its group, and the first to itself.
struct Groups(Vec<u32>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn first(&mut self, mut place: u32) -> u32 {
        while self.0[place as usize] != place {
            self.0[place as usize] = self.0[self.0[place as usize] as usize];
            place = self.0[place as usize];
        }
        place
    }

    /// Returns whether they were apart.
    fn join(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other) as usize] = one.min(other);
        one != other
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::mime::Message;

    fn grouped(headers: &[&str]) -> Vec<Vec<usize>> {
        let read = |text: &&str| {
            Message::parse(
                format!(
                    "{}{text}\n\n",
                    if text.contains("To: ") && !text.contains("-To") { "" } else { "To: ann@x\n" }
                )
                .as_bytes(),
            )
            .unwrap()
            .headers()
        };
        conversations(&headers.iter().map(read).collect::<Vec<_>>())
    }

    #[test]
    fn references_join_even_if_the_parent_is_absent_or_later() {
        let messages =
            ["References: <gone@x>", "In-Reply-To: <b@x>", "Message-ID: <b@x>", "References: <o@x> <gone@x>"];
        assert_eq!(grouped(&messages), [[0, 3], [2, 1]]);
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
    fn a_subject_joins_only_mails_that_share_a_person() {
        let messages = [
            "To: a@x\nSubject: Bill",
            "To: b@x\nSubject: Bill",
            "To: c@x\nCc: A@x\nSubject: Re: Bill",
            "To: d@x\nSubject: Fwd: Bill",
        ];
        assert_eq!(grouped(&messages), [vec![0, 2], vec![1], vec![3]]);
    }

    #[test]
    fn the_address_of_a_recipient_is_no_reference() {
        let messages = ["Subject: A", "Subject: Re: A\nIn-Reply-To: <ann@x>", "Subject: Re: B\nIn-Reply-To: <ann@x>"];
        assert_eq!(grouped(&messages), [vec![0, 1], vec![2]]);
    }

    #[test]
    fn a_reply_stands_after_its_parent_whatever_its_clock_says() {
        let mail = |id: u32, parent: u32, hour: u32| {
            format!("Message-ID: <{id}@x>\nIn-Reply-To: <{parent}@x>\nDate: 1 Jan 2026 {hour}:00 +0000")
        };
        assert_eq!(grouped(&[&mail(3, 2, 10), &mail(2, 1, 11), &mail(1, 0, 12), &mail(4, 1, 13)]), [[2, 1, 0, 3]]);
        assert_eq!(grouped(&[&mail(1, 2, 10), &mail(2, 1, 11), &mail(3, 3, 12)]), [vec![1, 0], vec![2]]);
        let by_subject = ["Subject: Re: A\nDate: 1 Jan 2026 10:00 +0000", "Subject: A\nDate: 1 Jan 2026 15:00 +0000"];
        assert_eq!(grouped(&by_subject), [[1, 0]]);
    }

    #[test]
    fn one_id_on_different_mails_joins_nothing() {
        assert_eq!(grouped(&["Message-ID: <1@x>\nSubject: A", "Message-ID: <1@x>\nSubject: B"]), [[0], [1]]);
    }
}
