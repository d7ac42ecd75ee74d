//! `knockon imports` as a document and as JSON.
