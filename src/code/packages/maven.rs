//! `pom.xml`. A package goes by its artifact ID.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::{Manifest, Source};

pub(super) fn read(source: &Source) -> anyhow::Result<Manifest> {
    let mut reader = Reader::from_str(source.text);
    let (mut manifest, mut open) = (Manifest::default(), Vec::new());
    let mut skips_deploy = false;
    loop {
        match reader.read_event()? {
            Event::Start(tag) => open.push(tag.local_name().as_ref().to_owned()),
            Event::End(_) => drop(open.pop()),
            Event::Text(text) => {
                let text = text.trim().to_owned();
                // What matters lies near the top; the bound keeps deep nesting linear.
                match open.iter().skip(1).take(6).map(String::as_str).collect::<Vec<_>>()[..] {
                    _ if text.is_empty() => {}
                    ["artifactId"] => manifest.name = Some(text),
                    ["dependencies", "dependency", "artifactId"] => manifest.dependencies.push(text),
                    [.., "modules", "module"] => manifest.members.push(text),
                    ["distributionManagement", ..] | ["licenses", ..] => manifest.is_published = true,
                    ["properties", "maven.deploy.skip"] => skips_deploy = text == "true",
                    ["packaging"] | ["build", "plugins", "plugin", "artifactId"] => {
                        manifest.is_deployable |= ["war", "ear", "spring-boot-maven-plugin"].contains(&text.as_str());
                    }
                    _ => {}
                }
            }
            Event::Eof => break,
            _ => {}
        }
    }
    anyhow::ensure!(open.is_empty(), "it ends inside an element");
    manifest.is_published &= !skips_deploy;
    Ok(manifest)
}
