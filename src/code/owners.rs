//! Who owns a file.
