//! The cells of RST tables, each as lines of its own.

use unicode_width::UnicodeWidthChar;

use super::{MarkupLine, dedent, run_end};

/// Keeps a table of very many columns and rows from filling the memory.
const MOST_BLANK_LINES: usize = 100;

type Cell<'a> = Vec<MarkupLine<'a>>;

/// The cells of the table that starts at `at`, and its end.
pub fn at<'a>(lines: &[MarkupLine<'a>], at: usize) -> Option<(Vec<Cell<'a>>, usize)> {
    let top = lines[at];
    let is_grid = is_grid_border(top.text);
    let end = if is_grid {
        run_end(lines, at, |line| line.indent == top.indent && line.text.starts_with(['+', '|']))
    } else if is_simple_border(top.text, b'=') && top.text.contains(' ') {
        simple_end(lines, at)
    } else {
        return None;
    };
    let cells_of = if is_grid { grid } else { simple };
    // Most tables hold neither a directive nor a role.
    let matters = lines[at..end].iter().any(|line| line.text.contains("::") || line.text.contains(":`"));
    Some((if matters { cells_of(&lines[at..end]) } else { Vec::new() }, end))
}

fn is_grid_border(text: &str) -> bool {
    text.starts_with("+-") && text.ends_with("-+") && text.bytes().all(|byte| matches!(byte, b'+' | b'-'))
}

fn is_simple_border(text: &str, mark: u8) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte == mark || byte == b' ')
}

/// The byte offset at which each column of the screen starts, and the end of the text.
fn columns(text: &str) -> Vec<usize> {
    let starts =
        text.char_indices().flat_map(|(offset, character)| std::iter::repeat_n(offset, character.width().unwrap_or(1)));
    starts.chain([text.len()]).collect()
}

fn cut<'a>(line: &MarkupLine<'a>, offsets: &[usize], from: usize, to: usize) -> MarkupLine<'a> {
    let offset = |column: usize| offsets.get(column).copied().unwrap_or(line.text.len());
    MarkupLine::new(&line.text[offset(from)..offset(to)], line.number)
}

/// Each cell is found from its top left corner: right to the first wall that goes down, then down to its floor.
fn grid<'a>(rows: &[MarkupLine<'a>]) -> Vec<Cell<'a>> {
    let offsets: Vec<Vec<usize>> = rows.iter().map(|row| columns(row.text)).collect();
    let mark = |row: usize, column: usize| {
        offsets
            .get(row)
            .and_then(|offsets| rows[row].text.as_bytes().get(*offsets.get(column)?))
            .copied()
            .unwrap_or(b' ')
    };
    let is_corner = |row, column| mark(row, column) == b'+' && matches!(mark(row, column + 1), b'-' | b'=');
    let mut cells = Vec::new();
    for (top, left) in (0..rows.len()).flat_map(|row| (0..offsets[row].len()).map(move |column| (row, column))) {
        if !is_corner(top, left) || mark(top + 1, left) != b'|' {
            continue;
        }
        let mut ceiling = (left + 1..).take_while(|column| b"+-=".contains(&mark(top, *column)));
        let Some(right) = ceiling.find(|column| mark(top, *column) == b'+' && mark(top + 1, *column) == b'|') else {
            continue;
        };
        let inside =
            (top + 1..rows.len()).take_while(|row| !is_corner(*row, left) && b"+|".contains(&mark(*row, left)));
        let mut cell: Cell = inside.map(|row| cut(&rows[row], &offsets[row], left + 1, right)).collect();
        dedent(&mut cell);
        cells.push(cell);
    }
    cells
}

/// After the border that a blank line follows, or after the third.
fn simple_end(lines: &[MarkupLine], at: usize) -> usize {
    let indent = lines[at].indent;
    let inside = (at + 1..lines.len()).take_while(|row| lines[*row].is_blank() || lines[*row].indent >= indent);
    let mut borders =
        inside.filter(|row| lines[*row].indent == indent && is_simple_border(lines[*row].text, b'=')).take(2);
    let Some(first) = borders.next() else { return at + 1 };
    if lines.get(first + 1).is_none_or(MarkupLine::is_blank) { first + 1 } else { borders.next().unwrap_or(first) + 1 }
}

/// A row goes on while its first column is blank.
fn simple<'a>(rows: &[MarkupLine<'a>]) -> Vec<Cell<'a>> {
    let (border, margin) = (rows[0].text.as_bytes(), rows[0].indent);
    let starts: Vec<usize> =
        (0..border.len()).filter(|at| border[*at] == b'=' && (*at == 0 || border[at - 1] == b' ')).collect();
    let (mut cells, mut row) = (Vec::<Cell>::new(), 0);
    for line in rows.iter().filter(|line| !is_simple_border(line.text, b'=') && !is_simple_border(line.text, b'-')) {
        let (offsets, lead) = (columns(line.text), line.indent.saturating_sub(margin));
        if cells.is_empty() || !line.is_blank() && lead < starts[1] {
            row = cells.len();
        }
        for (column, start) in starts.iter().enumerate().take_while(|(_, start)| **start <= lead + offsets.len()) {
            let end = starts.get(column + 1).map_or(usize::MAX, |end| end.saturating_sub(lead));
            let mut piece = cut(line, &offsets, start.saturating_sub(lead), end);
            piece.indent += if piece.is_blank() { 0 } else { lead.saturating_sub(*start) };
            cells.resize(cells.len().max(row + column + 1), Vec::new());
            let cell = &mut cells[row + column];
            // The lines that had nothing in this column are blank lines of the cell.
            let skipped = cell.last().map_or(0..0, |last: &MarkupLine| last.number + 1..line.number);
            cell.extend(skipped.take(MOST_BLANK_LINES).map(|number| MarkupLine::new("", number)).chain([piece]));
        }
    }
    cells.iter_mut().for_each(|cell| dedent(cell));
    cells
}

/// The cells of a `csv-table` that hold markup, each with the number of its first line.
pub fn csv_cells(content: &[MarkupLine]) -> Vec<(String, u32)> {
    let Some(first) = content.first() else { return Vec::new() };
    let (mut cells, mut cell, mut quoted) = (Vec::new(), (String::new(), first.number), false);
    let (text, mut number) = (super::join(content), first.number);
    let mut characters = text.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        number += u32::from(character == '\n');
        match character {
            '"' if quoted && characters.next_if_eq(&'"').is_some() => cell.0.push('"'),
            '"' if quoted || cell.0.is_empty() => quoted = !quoted,
            ',' | '\n' if !quoted => cells.push(std::mem::replace(&mut cell, (String::new(), number))),
            ' ' if !quoted && cell.0.is_empty() => {}
            _ => cell.0.push(character),
        }
    }
    cells.retain(|(text, _)| text.contains("::") || text.contains('`'));
    cells
}
