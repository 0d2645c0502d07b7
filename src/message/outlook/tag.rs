//! The numbers of the properties that we read. [MS-OXPROPS] has each under `PidTag` and a name like ours.
//!
//! [MS-OXPROPS]: https://learn.microsoft.com/en-us/openspecs/exchange_server_protocols/ms-oxprops

pub(crate) const IMPORTANCE: u16 = 0x0017;
pub(crate) const MESSAGE_CLASS: u16 = 0x001a;
pub(crate) const SUBJECT: u16 = 0x0037;
pub(crate) const CLIENT_SUBMIT_TIME: u16 = 0x0039;
pub(crate) const ORIGINAL_SUBJECT: u16 = 0x0049;
pub(crate) const ORIGINAL_SUBMIT_TIME: u16 = 0x004e;
pub(crate) const REPLY_RECIPIENT_ENTRIES: u16 = 0x004f;
pub(crate) const REPLY_RECIPIENT_NAMES: u16 = 0x0050;
pub(crate) const START_DATE: u16 = 0x0060;
pub(crate) const END_DATE: u16 = 0x0061;
pub(crate) const TRANSPORT_MESSAGE_HEADERS: u16 = 0x007d;
pub(crate) const DISPLAY_BCC: u16 = 0x0e02;
pub(crate) const DISPLAY_CC: u16 = 0x0e03;
pub(crate) const DISPLAY_TO: u16 = 0x0e04;
pub(crate) const MESSAGE_DELIVERY_TIME: u16 = 0x0e06;
pub(crate) const MESSAGE_FLAGS: u16 = 0x0e07;
pub(crate) const NORMALIZED_SUBJECT: u16 = 0x0e1d;
pub(crate) const BODY: u16 = 0x1000;
pub(crate) const REPORT_TEXT: u16 = 0x1001;
pub(crate) const RTF_COMPRESSED: u16 = 0x1009;
pub(crate) const HTML: u16 = 0x1013;
pub(crate) const INTERNET_MESSAGE_ID: u16 = 0x1035;
pub(crate) const INTERNET_REFERENCES: u16 = 0x1039;
pub(crate) const IN_REPLY_TO_ID: u16 = 0x1042;
pub(crate) const LAST_VERB_EXECUTED: u16 = 0x1081;
pub(crate) const FLAG_STATUS: u16 = 0x1090;
pub(crate) const DISPLAY_NAME: u16 = 0x3001;
pub(crate) const CREATION_TIME: u16 = 0x3007;
pub(crate) const INTERNET_CODE_PAGE: u16 = 0x3fde;
pub(crate) const MESSAGE_LOCALE_ID: u16 = 0x3ff1;
pub(crate) const MESSAGE_CODE_PAGE: u16 = 0x3ffd;

pub(crate) const RECIPIENT_TYPE: u16 = 0x0c15;
pub(crate) const SUPPLEMENTARY_INFO: u16 = 0x0c1b;

// Named properties, under `PidLid`.
pub(crate) const LOCATION: u16 = 0x8208;
pub(crate) const IS_ALL_DAY: u16 = 0x8215;

pub(crate) const ATTACH_DATA: u16 = 0x3701;
pub(crate) const ATTACH_FILENAME: u16 = 0x3704;
pub(crate) const ATTACH_METHOD: u16 = 0x3705;
pub(crate) const ATTACH_LONG_FILENAME: u16 = 0x3707;
pub(crate) const ATTACH_PATHNAME: u16 = 0x3708;
pub(crate) const RENDERING_POSITION: u16 = 0x370b;
pub(crate) const ATTACH_LONG_PATHNAME: u16 = 0x370d;
pub(crate) const ATTACH_MIME_TAG: u16 = 0x370e;
pub(crate) const ATTACH_CONTENT_ID: u16 = 0x3712;
pub(crate) const ATTACH_CONTENT_LOCATION: u16 = 0x3713;

/// Ours: the extension that the content of an OLE object calls for.
pub(crate) const OBJECT_EXTENSION: u16 = 0x8000;

/// The properties that together describe one person.
pub(crate) struct Person {
    pub(crate) name: u16,
    /// In any system: on Exchange it is a path in the directory.
    pub(crate) address: u16,
    pub(crate) smtp_address: u16,
    /// Such as `SMTP:ADA@EXAMPLE.ORG`.
    pub(crate) search_key: u16,
}

/// In whose name it was sent.
pub(crate) const AUTHOR: Person = Person { name: 0x0042, address: 0x0065, smtp_address: 0x5d02, search_key: 0x003b };
pub(crate) const SENDER: Person = Person { name: 0x0c1a, address: 0x0c1f, smtp_address: 0x5d01, search_key: 0x0c1d };
pub(crate) const RECEIVER: Person = Person { name: 0x0040, address: 0x0076, smtp_address: 0x5d07, search_key: 0x0051 };
pub(crate) const CREATOR: Person = Person { name: 0x3ff8, address: 0x4023, smtp_address: 0x5d0a, search_key: NONE };
pub(crate) const LAST_MODIFIER: Person =
    Person { name: 0x3ffa, address: 0x4025, smtp_address: 0x5d0b, search_key: NONE };
const NONE: u16 = 0;
pub(crate) const RECIPIENT: Person =
    Person { name: DISPLAY_NAME, address: 0x3003, smtp_address: 0x39fe, search_key: 0x300b };
