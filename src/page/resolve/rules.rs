use crate::base::diag::names::named_enum;

named_enum! {
    /// How far down the list of [`MatchRule`]s matching goes.
    #[derive(Default, PartialOrd, Ord)]
    #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
    pub enum MatchLevel as "match level" {
        /// Only what RFC 2557 and RFC 2392 prescribe.
        Strict = "strict",
        /// Also what real writers need.
        #[default]
        Compatible = "compatible",
        /// Also ignores escapes, case and Unicode form, which the standard forbids.
        Loose = "loose",
    }
}

named_enum! {
    /// The rule that found a link's part. They are tried in this order.
    pub enum MatchRule as "rule" {
        /// The link is only a fragment, so it means its own document.
        SameDocument = "same-document",
        /// A `cid:` or `mid:` URL equals the Content-ID.
        ContentId = "content-id",
        /// The canonical URLs are equal, and the label is also spelled like the link.
        SameSpelling = "same-spelling",
        /// The canonical URLs are equal.
        SameUrl = "same-url",
        /// One of the strict rules holds for a part outside the link's multipart/related.
        WiderScope = "wider-scope",
        /// A `cid:` URL equals the Content-Location.
        CidLocation = "cid-location",
        /// The ids differ in brackets, case or escaping.
        TidiedId = "tidied-id",
        /// The URLs are equal once the label loses its fragment.
        LabelFragment = "label-fragment",
        /// The URLs are equal once quotes, spaces, backslashes, a word inside the URL or a word's charset are allowed for.
        TidiedUrl = "tidied-url",
        /// The URLs are equal under Content-Base, a relative location or the base of the linking page.
        OtherBase = "other-base",
        /// A relative label is read against the page's address, or is the link's very text.
        LabelBesidePage = "label-beside-page",
        /// The URLs are equal with the query in UTF-8.
        Utf8Query = "utf8-query",
        /// An imported stylesheet is filed beside the page instead of beside the importing one.
        ImportBesidePage = "import-beside-page",
        /// A bare name or `cid:` URL is the file name of one part.
        FileName = "file-name",
        /// The URLs differ only in escapes, case or Unicode form.
        LooseUrl = "loose-url",
    }
}

impl MatchRule {
    /// The lowest level that has this rule.
    pub fn level(self) -> MatchLevel {
        match self {
            Self::SameDocument | Self::ContentId | Self::SameSpelling | Self::SameUrl => MatchLevel::Strict,
            Self::LooseUrl => MatchLevel::Loose,
            _ => MatchLevel::Compatible,
        }
    }
}
