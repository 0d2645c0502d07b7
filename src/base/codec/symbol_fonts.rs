//! The characters that the fonts Symbol and Wingdings draw in the place of letters.

/// Each table is for the codes from 0x20 to 0xFF.
const SYMBOL: &str = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼ \
    ································\
    €ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪·⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭·";
/// Where Unicode's own match is in few fonts, a common sign of the same shape stands for it.
const WINGDINGS: &str = " ✏✂✁👓🔔📖🕯☎✆✉🖃📪📫📬📭📁📂📄🗏🗐🗄⌛⌨🖰🖲🖳🖴🖫🖬✇✍🖎✌👌👍👎☜☞☝☟🖐☺😐☹💣☠🏳🏱✈☼💧❄🕆✞🕈✠✡☪☯ॐ☸\
    ♈♉♊♋♌♍♎♏♐♑♒♓🙰🙵●❍■□◻❑❒⬧⧫◆❖⬥☒⍓⌘❀✿❝❞ \
    ⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿🙢🙠🙡🙣🙞🙜🙝🙟·•\
    ▪○🞆🞈◉◎🔿▪☐🟂✦★✶✴✹✵⯐⌖⟡⌑⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈➲⮉⮋\
    ←→↑↓↖↗↙↘⬅➔⬆⬇⬉⬈⬋⬊⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂▭▫✗✓☒☑⊞";

pub(crate) fn from_symbol(text: &str) -> String {
    drawn(text, SYMBOL)
}

pub(crate) fn from_wingdings(text: &str) -> String {
    drawn(text, WINGDINGS)
}

/// A code stands as its letter in Windows-1252, or in the private area where Word puts it.
fn drawn(text: &str, table: &str) -> String {
    let code = |letter: char| match u32::from(letter) {
        _ if letter.is_whitespace() => None,
        code @ (0x21..=0xff | 0xf021..=0xf0ff) => Some(code as u8),
        _ => match encoding_rs::WINDOWS_1252.encode(letter.encode_utf8(&mut [0; 4])) {
            (octets, _, false) if table == WINGDINGS => octets.first().copied().filter(|code| *code >= 0x80),
            _ => None,
        },
    };
    text.chars()
        .map(|letter| code(letter).and_then(|code| table.chars().nth(usize::from(code) - 0x20)).unwrap_or(letter))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_code_has_its_sign() {
        assert_eq!([SYMBOL, WINGDINGS].map(|table| table.chars().count()), [0xe0; 2]);
        assert_eq!(from_symbol("m W\u{f0b3}·Ö 5\u{a0}ж"), "μ Ω≥•√ 5\u{a0}ж");
        assert_eq!(from_wingdings("JL§Øàüþ\u{f06f}Ÿ"), "☺☹▪➢→✓☑□•");
    }
}
