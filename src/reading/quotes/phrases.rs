//! What mail programs write above a quotation, in their main languages. All lines here are trimmed and in lower case.

use std::sync::OnceLock;

/// With a `|` between each two. Every line of a mail is held to them, so they are split only once.
struct Phrases(&'static str, OnceLock<Vec<&'static str>>);

impl Phrases {
    const fn new(list: &'static str) -> Self {
        Self(list, OnceLock::new())
    }

    fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.1.get_or_init(|| self.0.split('|').collect()).iter().copied()
    }
}

static FROM: Phrases = Phrases::new(
    "from|von|de|da|van|från|fra|frá|od|от|от кого|від|lähettäjä|feladó|kimden|gönderen|από|de la|dari|từ|\
    差出人|送信者|送信元|发件人|寄件者|寄件人|보낸 사람|보낸사람|מאת|من|จาก",
);
static SUBJECT: Phrases = Phrases::new(
    "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|efni|temat|předmět|predmet|тема|aihe|tárgy|\
    konu|θέμα|subiect|subjek|chủ đề|sujet|件名|題名|主题|主旨|主題|제목|נושא|الموضوع|เรื่อง",
);
static DATE: Phrases = Phrases::new(
    "date|datum|fecha|data|dato|дата|päivämäärä|dátum|tarih|ημερομηνία|日時|日付|时间|日期|날짜|תאריך|التاريخ|วันที่",
);
static SENT: Phrases = Phrases::new(
    "sent|gesendet|envoyé|envoyé le|enviado|enviado el|enviada em|enviada|enviadas|enviado em|inviato|verzonden|\
    skickat|sendt|wysłano|odesláno|отправлено|надіслано|lähetetty|elküldve|gönderildi|στάλθηκε|trimis|送信日時|发送时间|寄件日期|\
    傳送時間|보낸 날짜|보낸날짜|נשלח|تم الإرسال|ส่ง",
);
static OTHER: Phrases = Phrases::new(
    "to|cc|bcc|reply-to|importance|an|kopie|antwort an|à|pour|copie à|para|a|aan|till|kopia|til|kopi|do|dw|komu|кому|\
    копия|vastaanottaja|címzett|kime|προς|către|宛先|收件人|抄送|收件者|副本|받는 사람|받는사람|참조|אל|עותק|إلى|ถึง",
);

/// How the fields begin that are in a mail's source, and that no program shows above a quotation.
static OF_TRANSPORT: Phrases =
    Phrases::new("received:|return-path:|delivered-to:|message-id:|mime-version:|content-type:|dkim-signature:|x-");

static SEPARATORS: Phrases = Phrases::new(
    "original message|original appointment|original mail|original|reply message|forwarded message|forwarded by|\
    begin forwarded message|ursprüngliche nachricht|original-nachricht|originalnachricht|weitergeleitete nachricht|\
    anfang der weitergeleiteten nachricht|message d'origine|message d’origine|message original|mail original|message transféré|\
    début du message réexpédié|début du message transféré|mensaje original|mensaje reenviado|inicio del mensaje reenviado|\
    mensagem original|mensagem encaminhada|messaggio originale|messaggio inoltrato|inizio messaggio inoltrato|\
    oorspronkelijk bericht|origineel bericht|doorgestuurd bericht|ursprungligt meddelande|originalmeddelande|\
    oprindelig meddelelse|opprinnelig melding|alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna|původní zpráva|\
    původní e-mail|eredeti üzenet|исходное сообщение|пересылаемое сообщение|元のメッセージ|転送メッセージ|原始邮件|邮件原件|\
    原始郵件|回复的原邮件|转发的邮件|원본 메시지|원본 메일",
);

static WROTE: Phrases = Phrases::new(
    "wrote|writes|quoting|schrieb|geschrieben|écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|\
    kirjoitti|napisał|pisze|napsal|napísal|írta|yazdı|a scris|έγραψε|написал|написав|пишет|menulis|đã viết|va escriure|\
    写道|寫道|書きました|のメール|のメッセージ|작성|כתב|מאת|كتب|เขียนว่า",
);

/// How a line that says who wrote when begins, unless with a digit.
static OPENINGS: Phrases = Phrases::new("on |am |le |el |il |em |op |den |på |w dniu |dne |在|pada |vào ");

static SIGNATURES: Phrases = Phrases::new(
    "sent from|sent with|sent via|get outlook|von meinem|gesendet von|envoyé de|enviado desde|enviado do|\
    inviato da|verstuurd vanaf|verzonden vanaf|skickat från|sendt fra|отправлено с|iphoneから|发自我的",
);

static DEVICES: Phrases = Phrases::new(
    "phone|ipad|android|ios|mobil|móvil|celular|handy|telef|télép|galaxy|samsung|huawei|xperia|blackberry|\
    tablet|device|outlook|mail",
);

static GREETINGS: Phrases =
    Phrases::new("hi|hello|hey|dear|good|hallo|guten|liebe|lieber|sehr|bonjour|salut|hola|ciao|olá|hej|beste|привет");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    From,
    Subject,
    Date,
    /// A date with a time, under a name that only mail programs give it.
    Sent,
    Other,
}

/// The field that a line of a quoted header has.
pub(super) fn field(line: &str) -> Option<Field> {
    let (label, _) = line[..line.floor_char_boundary(40)].split_once([':', '：'])?;
    let label = label.trim_matches(|edge: char| edge.is_whitespace() || edge == '*');
    let sent = if has_time(line) { Field::Sent } else { Field::Date };
    let kinds =
        [(&FROM, Field::From), (&SUBJECT, Field::Subject), (&DATE, Field::Date), (&SENT, sent), (&OTHER, Field::Other)];
    kinds.into_iter().find(|(labels, _)| labels.iter().any(|known| known == label)).map(|(_, field)| field)
}

/// Whether a line is of a header as it travels, and not as a program shows it.
pub(super) fn is_of_source(line: &str) -> bool {
    (line.starts_with("date:") && has_zone(line))
        || (line.contains(": ") && OF_TRANSPORT.iter().any(|start| line.starts_with(start)))
}

/// Such as `-----Original Message-----`.
pub(super) fn is_separator(line: &str) -> bool {
    if !line.starts_with("--") && !line.ends_with([':', '：']) {
        return false;
    }
    let words = line.trim_matches(|edge: char| edge.is_whitespace() || "-_:：".contains(edge));
    SEPARATORS.iter().any(|known| {
        if known == "original" {
            words == known && line.starts_with("--")
        } else if line.starts_with("--") {
            words.starts_with(known)
        } else {
            words == known
        }
    })
}

pub(super) fn is_rule(line: &str) -> bool {
    line.len() >= 5 && line.bytes().all(|byte| b"-_=".contains(&byte))
}

/// Whether a line can be the end of one such as `On 5 May, Ann wrote:`.
pub(super) fn ends_attribution(line: &str) -> bool {
    let line = line.trim_end_matches(|last: char| last == '-' || last.is_whitespace());
    // "As you wrote:" is the author's own sentence.
    let is_ones_own = || has_first_or_second_person(line) && !has_digits(line);
    let has_verb = || WROTE.iter().any(|verb| line.contains(verb)) && !is_ones_own();
    if line.ends_with([':', '：']) {
        has_verb()
            || (line.contains('@') && (has_digits(line) || line.trim_end_matches([':', ' ']).ends_with('>')))
            || line == ">:"
    } else {
        (line.ends_with('>') && line.contains('@') && line.starts_with(|first: char| first.is_ascii_digit()))
            || ((line.contains('@') || has_digits(line))
                && WROTE.iter().any(|verb| line.trim_end_matches(['.', '。']).ends_with(verb)))
    }
}

pub(super) fn begins_attribution(line: &str) -> bool {
    has_digits(line)
        && (OPENINGS.iter().any(|opening| line.trim_start_matches(['-', ' ']).starts_with(opening))
            || (line.starts_with(|first: char| first.is_ascii_digit()) && (has_time(line) || line.contains('@')))
            || (has_time(line) && line.contains('<')))
}

/// Whether a line says who wrote or when as only a program does, whatever its other words are.
pub(super) fn names_origin(line: &str) -> bool {
    let has_address =
        line.split('<').skip(1).any(|rest| rest.split_once('>').is_some_and(|(inside, _)| inside.contains('@')));
    (has_address || (has_time(line) && has_zone(line))) && !has_first_or_second_person(line)
}

fn has_first_or_second_person(line: &str) -> bool {
    line.split(' ').any(|word| matches!(word, "i" | "you" | "we"))
}

fn has_time(line: &str) -> bool {
    line.as_bytes().windows(4).any(|four| four[0].is_ascii_digit() && four[1] == b':' && four[2].is_ascii_digit())
}

/// Such as `-0700`.
fn has_zone(line: &str) -> bool {
    let numbers = line.split([' ', ',']).filter_map(|word| word.strip_prefix(['+', '-']));
    numbers.into_iter().any(|number| number.len() == 4 && number.bytes().all(|byte| byte.is_ascii_digit()))
}

fn has_digits(line: &str) -> bool {
    line.bytes().filter(u8::is_ascii_digit).count() > 2
}

pub(super) fn begins_signature(line: &str) -> bool {
    line == "--" || (line.len() > 20 && is_rule(line))
}

/// Such as `Sent from my phone`.
pub(super) fn names_device(line: &str) -> bool {
    line.split(' ').count() <= 8 && !line.contains(": ") && SIGNATURES.iter().any(|start| line.starts_with(start))
}

/// The same, where a mistake would lose a sentence such as `Sent from our warehouse today`.
pub(super) fn names_known_device(line: &str) -> bool {
    names_device(line) && DEVICES.iter().any(|device| line.contains(device))
}

/// Whether a line is short, has letters, and is no sentence.
pub(super) fn may_be_name(line: &str) -> bool {
    line.contains(char::is_alphabetic) && (line.split(' ').count() <= 4 || !line.ends_with(['.', '!']))
}

pub(super) fn is_greeting(line: &str) -> bool {
    let first = line.split([' ', ',', '!']).next().unwrap_or_default();
    line.split(' ').count() <= 4 && GREETINGS.iter().any(|known| known == first)
}

pub(super) fn begins_postscript(line: &str) -> bool {
    ["ps:", "ps ", "ps.", "p.s", "pps", "p. s."].iter().any(|start| line.starts_with(start))
}
