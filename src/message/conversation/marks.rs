//! The marks of replies, forwards and lists in front of a subject.

/// What mail programs put before a subject, in lower case.
pub(crate) const REPLY_MARKS: &str =
    "re aw sv vs antw odp res r rif ynt vá atb απ σχετ отв ответ השב رد 回复 回覆 答复 答覆 返信 회신 답장";
pub(crate) const FORWARD_MARKS: &str =
    "fw fwd wg tr rv vb vl enc i pd doorst ilt továbbítás πρθ пересл 转发 轉寄 転送 전달";

/// A subject in lower case without `re:`, `fwd:` and `[list]`, and whether it had one of the first two.
pub(super) fn without_marks(mut subject: &str) -> (&str, bool) {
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

/// A mark may have a count, as in `re[2]:` or `re2:`. In `VS 2022:` the number makes it a subject.
pub(crate) fn after_mark<'s>(subject: &'s str, marks: &str) -> Option<&'s str> {
    let (before, _) = subject[..subject.floor_char_boundary(32)].split_once([':', '：'])?;
    let mark = before.trim_end_matches(|last: char| last.is_ascii_digit() || "[]()^ ".contains(last));
    let count = before[mark.len()..].trim();
    let digits = count.bytes().filter(u8::is_ascii_digit).count();
    if digits > 2 || (digits > 0 && digits == count.len() && !mark.eq_ignore_ascii_case("re")) {
        return None;
    }
    let mark = mark.to_lowercase();
    marks.split(' ').any(|known| known == mark).then(|| subject[before.len()..].trim_start_matches([':', '：']))
}

fn after_list_tag(subject: &str) -> Option<&str> {
    let (_, rest) = subject.strip_prefix('[')?.split_once(']')?;
    (!rest.trim_start().is_empty()).then_some(rest)
}
