//! `knockon needs` as a document and as a needs.json.
