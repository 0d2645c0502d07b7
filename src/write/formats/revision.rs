//! Which generation of the writers made an output.

/// Raised in each release that converts any message differently, so that a batch converts again what an earlier one made.
pub(crate) const REVISION: u32 = 2;

#[cfg(all(test, feature = "pdf"))]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    use super::REVISION;
    use crate::base::codec::sha256;
    use crate::write::formats::writer::{Content, Origin, Target};
    use crate::write::formats::{Format, Settings};
    use crate::{Converter, Date, MatchLevel, Message, Result};

    fn files_in(folder: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
        paths.sort();
        paths.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
    }

    fn output(input: &[u8], format: Format, converter: &Converter) -> Result<Vec<u8>> {
        let message = Message::parse(input)?;
        // The browser's bytes are its own. Ours are the page that it is given.
        if format == Format::Pdf {
            return Ok(converter.html_for_paper(&message.resolve()?, None)?.into());
        }
        let writer = Settings { converter: converter.clone(), ..Settings::default() }.writer_for(format)?;
        let content = Content::new(&message, MatchLevel::default(), writer.copies())?;
        let origin = Origin {
            path: Path::new(""),
            name: "",
            arrival_date: Some(Date::from_timestamp(0)),
            staging: None,
            is_archived: false,
        };
        let (mut out, folder) = (Vec::new(), tempfile::tempdir()?);
        let target = if writer.extension().is_some() { Target::File(&mut out) } else { Target::Folder(folder.path()) };
        writer.write(&content, origin, target)?;
        for path in files_in(folder.path()) {
            out.extend(path.file_name().unwrap().as_encoded_bytes().iter().chain(&fs::read(&path)?));
        }
        // The first record of a WARC names the release.
        let is_of_the_message = |record: &&str| !record.contains("software: mhtml/");
        let records =
            || String::from_utf8_lossy(&out).split("WARC/1.1\r\n").filter(is_of_the_message).collect::<String>();
        Ok(if format == Format::Warc { records().into() } else { out })
    }

    /// When this snapshot changes after a release, `REVISION` must rise.
    #[test]
    fn outputs_change_only_with_the_revision() {
        let folders = ["link-cases", "reports", "faults"].map(|name| Path::new("tests/fixtures").join(name));
        let inputs =
            Vec::from_iter(folders.iter().flat_map(|folder| files_in(folder)).map(|path| fs::read(path).unwrap()));
        let digest = |format: Format, converter: Converter| {
            let outputs = Vec::from_iter(inputs.iter().filter_map(|input| output(input, format, &converter).ok()));
            format!("{} outputs, {}", outputs.len(), &sha256::of(&[&outputs.concat()])[..16])
        };
        let mut lines = vec![
            format!("revision {REVISION}"),
            format!("safe: {}", digest(Format::Html, Converter::new().safe(true))),
        ];
        lines.extend(
            Format::ALL
                .iter()
                .filter(|format| **format != Format::JsonLines)
                .map(|&format| format!("{format}: {}", digest(format, Converter::new()))),
        );
        insta::assert_snapshot!(lines.join("\n"));
    }
}
