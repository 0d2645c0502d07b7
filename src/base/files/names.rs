//! File names from untrusted text.

use crate::base::codec::nfc;
use foldhash::HashMap;

/// Leaves room for a counter and an extension within 255 bytes, and for folders within Windows' 260 characters.
const LONGEST_STEM: usize = 80;

/// The names in one folder: valid on Windows, macOS and Linux, unique without regard to case, and the same whenever
/// they are asked for in the same order.
///
/// ```
/// let mut names = mhtml::FileNames::new();
/// assert_eq!(names.claim("../Logo", "png"), "Logo.png");
/// assert_eq!(names.claim("logo", "png"), "logo-2.png");
/// assert_eq!(names.claim_whole("LOGO.png"), "LOGO-3.png");
/// assert_eq!(names.claim("nul", ""), "_nul");
/// ```
#[derive(Clone, Debug, Default)]
pub struct FileNames {
    /// Each name as file systems compare it, with the last counter that was tried after it.
    taken: HashMap<String, usize>,
}

fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { nfc(&name.to_uppercase().to_lowercase()).into() }
}

fn is_device(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port =
        ["com", "lpt"].iter().any(|port| name.strip_prefix(port).is_some_and(|number| number.chars().count() == 1));
    is_port || matches!(name.as_str(), "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
}

fn clean(text: &str, longest: usize) -> String {
    // Direction marks and other invisible characters can disguise an extension.
    let is_invisible = |character: char| matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}');
    let is_unsafe =
        |character: char| character.is_control() || is_invisible(character) || "<>:\"/\\|?*".contains(character);
    let name: String = nfc(text).chars().map(|character| if is_unsafe(character) { '_' } else { character }).collect();
    let name = name.trim_start_matches(['.', ' ', '-', '_']);
    name[..name.floor_char_boundary(longest)].trim_end_matches(['.', ' ']).to_owned()
}

impl FileNames {
    /// An empty folder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Marks `name` as taken.
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(folded(name)).or_insert(1);
    }

    /// Like [`claim`](Self::claim), for a name with its extension, such as an attachment's.
    pub fn claim_whole(&mut self, name: &str) -> String {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        self.claim(stem, extension)
    }

    /// Takes a free name that is as close as it can be to `stem` and `extension`, which may be empty.
    pub fn claim(&mut self, stem: &str, extension: &str) -> String {
        let stem = match clean(stem, LONGEST_STEM) {
            stem if stem.is_empty() => "file".to_owned(),
            stem if is_device(&stem) => format!("_{stem}"),
            stem => stem,
        };
        let extension = Some(clean(extension, 16))
            .filter(|text| !text.is_empty())
            .map(|text| format!(".{text}"))
            .unwrap_or_default();
        let mut name = format!("{stem}{extension}");
        let wanted = folded(&name);
        let mut counter = self.taken.get(&wanted).copied().unwrap_or(1);
        while self.taken.contains_key(&folded(&name)) {
            counter += 1;
            name = format!("{stem}-{counter}{extension}");
        }
        self.taken.insert(wanted, counter);
        self.reserve(&name);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_names_are_tamed() {
        let mut names = FileNames::new();
        let claimed =
            ["..", "C:\\a/b", "COM1.x", "a\u{202e}b\n. ", "É", "e\u{301}", "é-2"].map(|stem| names.claim(stem, "txt"));
        assert_eq!(claimed, ["file.txt", "C__a_b.txt", "_COM1.x.txt", "a_b_.txt", "É.txt", "é-2.txt", "é-2-2.txt"]);
        assert!(names.claim(&"日".repeat(500), &"/x".repeat(500)).len() < 120);
    }
}
