//! What a file is, by its content. Inputs, bodies and the filter's rules all go by this one table.
//!
//! MIME, mbox and .emlx have no signature: their readers say whether a text is theirs.

use super::codec::{find_ignore_case, starts_with_ignore_case, without_leading_blanks};

/// Enough of a file's start for every signature. That of a disc image stands 32 KiB in.
pub(crate) const TELLING_LEN: usize = 33 << 10;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct FileType {
    pub(crate) family: Family,
    pub(crate) extension: &'static str,
    /// The usual one first.
    pub(crate) media_types: &'static [&'static str],
    /// What the file is called after "it seems to be".
    pub(crate) called: &'static str,
}

/// The differences that callers act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Picture,
    Font,
    Pdf,
    Program,
    /// One compressed stream.
    Compressed(Compression),
    /// Files that `source::container` can list.
    Archive(ArchiveFormat),
    /// An archive or a disc image that we cannot list.
    Sealed,
    /// Microsoft's compound file, which an .msg and an old Office document both are.
    Ole,
    Tnef,
    Pst,
    /// Apple's property list, which a .webarchive is.
    PropertyList,
    /// A store of mail that we have no reader for.
    UnreadStore,
    /// A format whose signature is plain text, with which a mail's body may happen to begin.
    Text,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Xz,
    Bzip2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArchiveFormat {
    Zip,
    Tar,
}

macro_rules! row {
    ($family:expr, $extension:literal, $media_types:expr, $called:literal) => {
        &const { FileType { family: $family, extension: $extension, media_types: &$media_types, called: $called } }
    };
}

pub(crate) const ZIP: &FileType = row!(
    Family::Archive(ArchiveFormat::Zip),
    "zip",
    ["application/zip"],
    "a ZIP archive (as .docx and .maff files are)"
);
/// Each with where its mark stands. One file may have several of these, and another type's as well.
#[rustfmt::skip]
const CONTAINERS: [(usize, &[u8], &FileType); 18] = [
    (0, b"Rar!\x1a\x07", row!(Family::Sealed, "rar", ["application/vnd.rar", "application/x-rar-compressed"], "a RAR archive")),
    (0, b"7z\xbc\xaf\x27\x1c", row!(Family::Sealed, "7z", ["application/x-7z-compressed"], "a 7-Zip archive")),
    (0, b"MSCF\0", row!(Family::Sealed, "cab", ["application/vnd.ms-cab-compressed"], "a cabinet archive")),
    (0, b"\x28\xb5\x2f\xfd", row!(Family::Sealed, "zst", ["application/zstd"], "compressed with Zstandard")),
    (0, b"\x5d\0\0", row!(Family::Sealed, "lzma", ["application/x-lzma"], "compressed with LZMA")),
    (0, b"LZIP\x01", row!(Family::Sealed, "lz", ["application/x-lzip"], "compressed with lzip")),
    (0, b"\x04\x22\x4d\x18", row!(Family::Sealed, "lz4", ["application/x-lz4"], "compressed with LZ4")),
    (0, b"\x1f\x9d", row!(Family::Sealed, "z", ["application/x-compress"], "compressed with Unix compress")),
    (0, b"\x60\xea", row!(Family::Sealed, "arj", ["application/x-arj"], "an ARJ archive")),
    (0, b"MSWIM\0\0\0", row!(Family::Sealed, "wim", ["application/x-ms-wim"], "a Windows image")),
    (0, b"conectix\0", row!(Family::Sealed, "vhd", ["application/x-vhd"], "a virtual disk")),
    (0, b"vhdxfile", row!(Family::Sealed, "vhdx", ["application/x-vhdx"], "a virtual disk")),
    (2, b"-lh5-", row!(Family::Sealed, "lzh", ["application/x-lzh-compressed"], "an LHA archive")),
    (7, b"**ACE**", row!(Family::Sealed, "ace", ["application/x-ace-compressed"], "an ACE archive")),
    (257, b"ustar\0", TAR),
    (257, b"ustar  \0", TAR),
    (0x8000, b"\x01CD001", DISC_IMAGE),
    (0x8000, b"\0BEA01", DISC_IMAGE),
];
const TAR: &FileType = row!(Family::Archive(ArchiveFormat::Tar), "tar", ["application/x-tar"], "a tar archive");
const DISC_IMAGE: &FileType = row!(Family::Sealed, "iso", ["application/x-iso9660-image"], "a disc image");
pub(crate) const JAR: &FileType = row!(Family::Program, "jar", ["application/java-archive"], "a Java archive");
pub(crate) const OLM: &FileType =
    row!(Family::Archive(ArchiveFormat::Zip), "olm", [], "an archive of Outlook for Mac (.olm)");
pub(crate) const OFFICE: &FileType = row!(Family::Other, "ooxml", [], "an Office document");
pub(crate) const HTML: &FileType = row!(Family::Text, "html", ["text/html"], "plain HTML");

const WINDOWS_PROGRAM: [&str; 4] = [
    "application/vnd.microsoft.portable-executable",
    "application/x-msdownload",
    "application/x-msdos-program",
    "application/x-dosexec",
];

fn has(start: &[u8], offset: usize, mark: &[u8]) -> bool {
    start.get(offset..).is_some_and(|rest| rest.starts_with(mark))
}

impl FileType {
    /// The type that the first octets of a file prove.
    pub(crate) fn of(start: &[u8]) -> Option<&'static Self> {
        Self::by_front(start).or_else(|| Self::containers(start).next()).or_else(|| Self::of_text(start))
    }

    /// Every type that fits. A tar archive or a disc image may begin as any other file does.
    pub(crate) fn all_of(start: &[u8]) -> impl Iterator<Item = &'static Self> + use<> {
        Self::by_front(start)
            .or_else(|| Self::of_text(start))
            .into_iter()
            .chain(Vec::from_iter(Self::containers(start)))
    }

    pub(crate) fn family_of(start: &[u8]) -> Option<Family> {
        Self::of(start).map(|found| found.family)
    }

    #[rustfmt::skip]
    fn by_front(start: &[u8]) -> Option<&'static Self> {
        use Compression::{Bzip2, Gzip, Xz};
        use Family::{Compressed, Font, Ole, Other, Pdf, Picture, Program, PropertyList, Pst, Tnef, UnreadStore};
        let has = |offset: usize, mark: &[u8]| has(start, offset, mark);
        Some(match start {
            [b'M', b'Z', rest @ ..] if rest.iter().take(62).any(|&octet| octet == 0) => row!(Program, "exe", WINDOWS_PROGRAM, "a program"),
            [0x7f, b'E', b'L', b'F', ..] => row!(Program, "elf", ["application/x-executable"], "a program"),
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => row!(Program, "macho", ["application/x-mach-binary"], "a program"),
            [0x4c, 0, 0, 0, 0x01, 0x14, 0x02, 0, ..] => row!(Program, "lnk", ["application/x-ms-shortcut"], "a Windows shortcut"),

            [0xff, 0xd8, 0xff, ..] => row!(Picture, "jpg", ["image/jpeg"], "a picture"),
            [0x89, b'P', b'N', b'G', ..] => row!(Picture, "png", ["image/png"], "a picture"),
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => row!(Picture, "gif", ["image/gif"], "a picture"),
            _ if has(0, b"RIFF") && has(8, b"WEBP") => row!(Picture, "webp", ["image/webp"], "a picture"),
            _ if has(0, b"II*\0") || has(0, b"MM\0*") => row!(Picture, "tif", ["image/tiff"], "a picture"),
            [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] => row!(Picture, "bmp", ["image/bmp"], "a picture"),
            [0, 0, 1, 0, _, 0, ..] => row!(Picture, "ico", ["image/x-icon"], "a picture"),
            [0xd7, 0xcd, 0xc6, 0x9a, ..] | [1 | 2, 0, 9, 0, 0, 1 | 3, ..] => row!(Picture, "wmf", ["image/x-wmf"], "a picture"),
            [1, 0, 0, 0, ..] if has(40, b" EMF") => row!(Picture, "emf", ["image/x-emf"], "a picture"),
            _ if has(0, b"<svg xmlns") => row!(Picture, "svg", ["image/svg+xml"], "a picture"),
            _ if has(0, b"wOF2") => row!(Font, "woff2", ["font/woff2"], "a font"),
            _ if has(0, b"wOFF") => row!(Font, "woff", ["font/woff"], "a font"),
            _ if has(0, b"%PDF-") => row!(Pdf, "pdf", ["application/pdf"], "a PDF document"),

            _ if has(0, b"PK\x03\x04") || has(0, b"PK\x05\x06") || has(0, b"PK\x07\x08PK\x03\x04") => ZIP,
            [0x1f, 0x8b, 0x08, ..] => row!(Compressed(Gzip), "gz", ["application/gzip"], "compressed with gzip"),
            _ if has(0, b"\xfd7zXZ\0") => row!(Compressed(Xz), "xz", ["application/x-xz"], "compressed with xz"),
            _ if has(0, b"BZh") && has(4, b"1AY&SY") => row!(Compressed(Bzip2), "bz2", ["application/x-bzip2"], "compressed with bzip2"),

            _ if has(0, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") => row!(Ole, "ole", [], "an Outlook .msg or another OLE file"),
            _ if has(0, b"\x78\x9f\x3e\x22") => row!(Tnef, "tnef", ["application/ms-tnef"], "Outlook's winmail.dat"),
            _ if has(0, b"!BDN") => row!(Pst, "pst", [], "an Outlook .pst file"),
            _ if has(0, b"bplist") => row!(PropertyList, "plist", [], "a Safari .webarchive or another property list"),
            _ if has(0, b"\xcf\xad\x12\xfe\xc5") => row!(UnreadStore, "dbx", [], "an Outlook Express folder (.dbx)"),
            _ if has(0, b"JMF6") => row!(UnreadStore, "mbx", [], "an Outlook Express 4 folder (.mbx)"),
            [0x1a, 0, 0, 4 | 3, 0, 0, ..] => row!(UnreadStore, "nsf", [], "a Lotus Notes database (.nsf)"),
            [1, 1, 1, 1, b'\r' | b'\n', ..] => row!(UnreadStore, "mmdf", [], "an MMDF mailbox"),
            _ if has(0, b"BABYL OPTIONS:") => row!(UnreadStore, "babyl", [], "a Babyl mailbox"),
            _ if has(0, b"\xe4\x52\x5c\x7b\x8c\xd8") => row!(Other, "one", ["application/onenote"], "a OneNote section"),
            _ if has(0, b"SQLite format") => row!(Other, "sqlite", [], "an SQLite database"),

            // These leave the first four octets free, so they yield to all of the above.
            _ if has(4, b"ftypavif") => row!(Picture, "avif", ["image/avif"], "a picture"),
            _ if has(4, b"ftypheic") || has(4, b"ftypheix") => row!(Picture, "heic", ["image/heic"], "a picture"),
            _ => return None,
        })
    }

    fn containers(start: &[u8]) -> impl Iterator<Item = &'static Self> {
        CONTAINERS.iter().filter(|(offset, mark, _)| has(start, *offset, mark)).map(|(.., found)| *found)
    }

    /// Whether what is `called` so has files that we cannot list.
    pub(crate) fn is_sealed(called: &str) -> bool {
        CONTAINERS.iter().any(|(.., found)| found.family == Family::Sealed && found.called == called)
    }

    #[cfg(feature = "filter")]
    pub(crate) fn sealed_with_extension(extension: &str) -> Option<&'static Self> {
        let mut all = CONTAINERS.iter().map(|(.., found)| *found);
        all.find(|found| found.family == Family::Sealed && found.extension == extension)
    }

    fn of_text(start: &[u8]) -> Option<&'static Self> {
        let top = without_leading_blanks(start);
        let top = &top[..top.len().min(1024)];
        let is_html = || {
            ["<!doctype html", "<html"].iter().any(|start| starts_with_ignore_case(top, start))
                || (top.starts_with(b"<?xml") && find_ignore_case(top, "<html").is_some())
        };
        Some(match top {
            _ if start.starts_with(b"#!/") => row!(Family::Text, "sh", ["application/x-sh"], "a shell script"),
            _ if start.starts_with(b"{\\rtf") => row!(Family::Text, "rtf", ["application/rtf"], "an RTF document"),
            _ if start.starts_with(b"WARC/") => row!(Family::Text, "warc", ["application/warc"], "a WARC file"),
            _ if start.starts_with(b"// <!-- <mdb:mork") => row!(Family::Text, "msf", [], "an index of Thunderbird's"),
            [b'<', ..] if is_html() => HTML,
            [b'<', ..] if find_ignore_case(top, "<plist").is_some() => row!(Family::PropertyList, "plist", [], "XML"),
            _ if top.starts_with(b"<?xml") => row!(Family::Text, "xml", [], "XML"),
            _ => return None,
        })
    }

    /// What a ZIP archive is, by the paths of its files.
    pub(crate) fn of_zip<'p>(paths: impl Iterator<Item = &'p str>) -> &'static Self {
        let by_path = |path: &str| match path {
            _ if path.contains("com.microsoft.__Messages/") => Some(OLM),
            "META-INF/MANIFEST.MF" => Some(JAR),
            "[Content_Types].xml" => Some(OFFICE),
            "mimetype" => Some(row!(Family::Other, "odf", [], "an OpenDocument or EPUB file")),
            _ => None,
        };
        // A program stays one, whatever else is packed beside it.
        paths.filter_map(by_path).min_by_key(|found| *found != JAR).unwrap_or(ZIP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tar_archive_may_begin_as_anything() {
        let tar = [&b"GIF89a"[..], &[0; 251], b"ustar\0"].concat();
        assert_eq!(Vec::from_iter(FileType::all_of(&tar).map(|found| found.extension)), ["gif", "tar"]);
        assert_eq!(FileType::of(b"MZ stands for Mozambique"), None);
    }

    #[test]
    fn a_jar_is_a_program_even_if_it_poses_as_a_document() {
        let of = |paths: &[&str]| FileType::of_zip(paths.iter().copied()).extension;
        assert_eq!([of(&["mimetype", "META-INF/MANIFEST.MF"]), of(&["mimetype"]), of(&["a"])], ["jar", "odf", "zip"]);
    }
}
