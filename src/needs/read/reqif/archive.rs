//! A `.reqifz`, which is a zip of `.reqif` files and their attachments.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, ensure};

use crate::source::{path, text};

/// A small archive can unpack to more than any machine holds. Attachments are not unpacked, and do not count.
const MOST_UNPACKED_MIB: u64 = 512;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

/// The path and the text of each `.reqif` file, by path.
pub fn members(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    unpack(bytes, MOST_UNPACKED_MIB)
}

fn unpack(bytes: &[u8], most_mib: u64) -> Result<Vec<(String, String)>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let (mut members, mut room) = (Vec::new(), most_mib << 20);
    for index in 0..archive.len() {
        let name = archive.by_index_raw(index)?.name()?.into_owned();
        // macOS adds a file of its own beside each one.
        if !path::extension(&name).eq_ignore_ascii_case("reqif") || path::file_name(&name).starts_with("._") {
            continue;
        }
        let mut content = Vec::new();
        archive.by_index(index)?.take(room + 1).read_to_end(&mut content)?;
        room = room
            .checked_sub(content.len() as u64)
            .with_context(|| format!("it unpacks to more than {most_mib} MiB"))?;
        let text = text::decode(content).with_context(|| format!("{name} is no text"))?;
        members.push((
            Vec::from_iter(name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part))).join("/"),
            text,
        ));
    }
    ensure!(!members.is_empty(), "it holds no .reqif file");
    members.sort();
    Ok(members)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_limit_is_for_all_members_together() {
        let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["../b.reqif", "a.reqif", "picture.png"] {
            writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            writer.write_all(&vec![b' '; 700_000]).unwrap();
        }
        let bytes = writer.finish().unwrap().into_inner();
        assert_eq!(unpack(&bytes, 1).unwrap_err().to_string(), "it unpacks to more than 1 MiB");
        assert_eq!(
            Vec::from_iter(unpack(&bytes, 2).unwrap().into_iter().map(|(name, _)| name)),
            ["a.reqif", "b.reqif"]
        );
    }
}
