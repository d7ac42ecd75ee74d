//! Workspace paths: relative to the root, with forward slashes, `""` for the root itself.

use std::path::Path;

/// In bytes. No path is longer, and the time to compile a glob can grow with the square of its length.
pub const LONGEST_GLOB: usize = 4096;

/// Like `rsplit_once`, which is several times slower on a text this short.
fn split_last(text: &str, sign: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == sign).map(|at| (&text[..at], &text[at + 1..]))
}

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(folder, _)| folder)
}

/// `path`, then each folder above it, up to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

pub fn file_name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The suffix without its dot, or `""`.
pub fn extension(path: &str) -> &str {
    match split_last(file_name(path), b'.') {
        Some((stem, extension)) if !stem.is_empty() => extension,
        _ => "",
    }
}

/// The file name without its last suffix.
pub fn stem(path: &str) -> &str {
    match split_last(file_name(path), b'.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => file_name(path),
    }
}

/// `relative` as seen from `folder`. The result starts with `..` or `/` if it leaves the workspace.
pub fn join(folder: &str, relative: &str) -> String {
    if is_plain(relative) && (folder.is_empty() || is_plain(folder)) {
        return [folder, if folder.is_empty() { "" } else { "/" }, relative].concat();
    }
    let folder = if relative.starts_with('/') { "/" } else { folder };
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let lead = if folder.starts_with('/') { "/" } else { "" };
    format!("{lead}{}", parts.join("/"))
}

/// Whether `path` is surely relative and in its shortest form.
fn is_plain(path: &str) -> bool {
    let (bytes, is_odd) = (path.as_bytes(), |byte: u8| (byte == b'/') | (byte == b'.'));
    let has_odd_part = bytes
        .iter()
        .zip(bytes.iter().skip(1))
        .fold(false, |found, (a, b)| found | (*a == b'/') & is_odd(*b) | (*b == b'\\'));
    bytes.first().is_some_and(|first| !is_odd(*first) && *first != b'\\') && !has_odd_part && !path.ends_with('/')
}

/// The rest of `path` below `folder`, if it lies there.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// Whether `path` is `folder`, or lies below it.
pub fn is_within(folder: &str, path: &str) -> bool {
    path == folder || below(folder, path).is_some()
}

/// The way from `root` to `path`, both absolute and free of links, with a `..` for each step up.
pub fn between(root: &Path, path: &Path) -> String {
    let from_above = |(steps, above)| Some(join(&"../".repeat(steps), &from_native(above, path)?));
    root.ancestors().enumerate().find_map(from_above).unwrap_or_else(|| path.to_string_lossy().replace('\\', "/"))
}

/// A path of this machine as a workspace path, if it lies below `root`.
pub fn from_native(root: &Path, path: &Path) -> Option<String> {
    let relative = path.strip_prefix(root).ok()?.to_str()?;
    Some(if cfg!(windows) { relative.replace('\\', "/") } else { relative.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_resolves_dots_and_shows_an_escape() {
        assert_eq!(join("docs/a", "../b/./c.rst"), "docs/b/c.rst");
        assert_eq!(join("docs", "../../x"), "../x");
        assert_eq!(join("", "."), "");
        assert_eq!(join("docs", "/etc/x"), "/etc/x");
        assert_eq!(join("docs", "parts\\a.rst"), "docs/parts/a.rst");
    }

    #[test]
    fn below_takes_whole_folder_names() {
        assert_eq!(below("doc", "docs/a"), None);
        assert_eq!(below("docs", "docs/a"), Some("a"));
    }
}
