//! The files that `--needs` and `--with` name: a needs.json, or a ReqIF delivery.

use anyhow::Result;

use super::sphinx::ExportReader;
use super::{NeedReader, READERS, Reading, reqif, samples, siblings};
use crate::needs::NeedSet;
use crate::project::settings::projects::Projects;
use crate::source;
use crate::source::Snapshot;

/// The needs in `exports`, each given as the name to print and the bytes.
///
/// A needs.json stands for the workspace's sources. A delivery is somebody else's needs, so it replaces only the
/// deliveries that the workspace keeps, and the needs that link to it are read too.
pub fn exported(exports: Vec<(String, Vec<u8>)>, snapshot: &Snapshot, settings: &Projects) -> Result<NeedSet> {
    let (deliveries, built): (Vec<_>, Vec<_>) =
        exports.into_iter().partition(|(name, bytes)| reqif::is_delivery(name, bytes));
    let mut readings = if built.is_empty() {
        let own = READERS[..READERS.len() - 1].iter().map(|reader| reader.read(snapshot, settings));
        samples::own_readings(own.collect::<Result<_>>()?, settings)
    } else {
        let texts = built.into_iter().map(|(name, bytes)| Ok((name.clone(), source::named_text(&name, bytes)?)));
        vec![ExportReader(texts.collect::<Result<_>>()?).read(snapshot, settings)?]
    };
    readings.push(reqif::read_named(deliveries, &settings.reqif)?);
    Ok(siblings::unite(readings))
}

impl Reading {
    /// That of an export which joins the workspace.
    pub fn of_export(name: &str, bytes: Vec<u8>, snapshot: &Snapshot, settings: &Projects) -> Result<Self> {
        if reqif::is_delivery(name, &bytes) {
            return reqif::read_named(vec![(name.to_owned(), bytes)], &settings.reqif);
        }
        let reader = ExportReader(vec![(name.to_owned(), source::named_text(name, bytes)?)]);
        Ok(reader.read(snapshot, settings)?.kept_in(name, &reader.0[0].1))
    }
}
