//! Safari's .webarchive: a property list of a page, its resources, and an archive of the same kind for each frame.

use std::io;

use foldhash::HashSet;

use super::container::Allowance;
use super::plist::Value;
use crate::base::codec::Decoding;
use crate::base::file_type::{Family, FileType};
use crate::base::uri::label;
use crate::message::mime::write::Entity;
use crate::message::mime::{ContentField, media};

const MAIN_RESOURCE: &str = "WebMainResource";

/// The keys of the top come first in either form of property list.
pub(super) fn is_webarchive(start: &[u8]) -> bool {
    FileType::family_of(start) == Some(Family::PropertyList)
        && [MAIN_RESOURCE, "WebSubresources", "WebResource"]
            .iter()
            .any(|key| memchr::memmem::find(start, key.as_bytes()).is_some())
}

pub(super) fn to_mime(octets: &[u8], allowance: &Allowance) -> io::Result<Vec<u8>> {
    let top = Value::read(octets, allowance)?;
    let (mut resources, mut pending) = (Vec::new(), vec![&top]);
    while let Some(archive) = pending.pop() {
        resources.push(archive.get(MAIN_RESOURCE));
        resources.extend(archive.get("WebSubresources").list());
        pending.extend(archive.get("WebSubframeArchives").list().iter().rev());
    }
    let root =
        Resource::read(resources[0]).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "it holds no page"))?;
    // Each frame has its own copy of what they share.
    let mut seen = HashSet::default();
    let parts = resources
        .into_iter()
        .filter_map(Resource::read)
        .filter(|resource| seen.insert((resource.url, resource.octets)));
    let parts: Vec<Entity> = parts.map(Resource::into_entity).collect();
    let top = Entity::default().field("MIME-Version", "1.0");
    // A picture or a PDF that was open by itself is no page.
    Ok(match root.media_type {
        page if media::is_html(page) => {
            top.multipart("related", &Entity::fingerprint(&parts), &[("type", page)], parts)
        }
        _ => top.mixed(parts),
    }
    .into_bytes())
}

struct Resource<'v> {
    url: &'v str,
    media_type: &'v str,
    charset: Option<&'v str>,
    octets: &'v [u8],
}

impl<'v> Resource<'v> {
    fn read(value: &'v Value) -> Option<Self> {
        let Value::Data(octets) = value.get("WebResourceData") else { return None };
        let is_known = |name: &&str| {
            name.bytes().all(|byte| byte.is_ascii_graphic()) && Decoding::named(name.as_bytes()).is_some()
        };
        Some(Self {
            url: value.get("WebResourceURL").text().unwrap_or_default(),
            media_type: value
                .get("WebResourceMIMEType")
                .text()
                .filter(|found| media::is_for_a_file(found))
                .unwrap_or("application/octet-stream"),
            charset: value.get("WebResourceTextEncodingName").text().filter(is_known),
            octets,
        })
    }

    fn into_entity(self) -> Entity {
        let charset = self.charset.map(|charset| ("charset", charset));
        let mut entity = Entity::default().content_type(self.media_type, charset.as_slice());
        // A `data:` URL is its own content, and may be far too long for a header.
        if !self.url.is_empty() && !crate::base::uri::has_scheme(self.url, &["data:"]) {
            entity = entity.field(ContentField::Location.name(), &label::to_field(self.url.as_bytes(), None, "\r\n"));
        }
        entity.binary(self.octets)
    }
}
