//! The units that a table keeps apart from its numbers: in the header of the column, or in the next cell.

use super::quantity::Quantity;
use super::unit;
use super::unit::Unit;
use crate::syntax::lexer::offset_in;

/// Gives each number that is alone in a cell the unit that its table names.
pub fn add_units(text: &str, quantities: &mut [Quantity]) {
    if quantities.iter().all(Quantity::has_unit)
        || !["|", "* -", "== ", ":header:"].iter().any(|sign| text.contains(sign))
    {
        return;
    }
    for table in tables(text) {
        let Some(header) = table.first() else { continue };
        let unit_column = header.iter().position(|title| title.to_lowercase().starts_with("unit"));
        for row in &table {
            for (column, cell) in row.iter().enumerate() {
                let start = offset_in(text, cell);
                let found = quantities.binary_search_by_key(&start, |quantity| quantity.span.start);
                let Some(quantity) = found.ok().map(|at| &mut quantities[at]) else { continue };
                if quantity.span.len() == cell.len()
                    && !quantity.has_unit()
                    && let Some((unit, written)) = unit_for(header, unit_column, row, column)
                {
                    let start = offset_in(text, written);
                    (quantity.unit, quantity.shared_unit) = (unit, Some(start..start + written.len()));
                }
            }
        }
    }
}

/// The unit of a cell, and where it is written.
fn unit_for<'t>(
    header: &[&'t str],
    unit_column: Option<usize>,
    row: &[&'t str],
    column: usize,
) -> Option<(Unit, &'t str)> {
    let in_brackets = |cell: &&'t str| Some(cell.strip_suffix([']', ')'])?.rsplit_once(['[', '('])?.1);

    let places = [
        header.get(column).and_then(in_brackets),
        row.get(unit_column.unwrap_or(column + 1)).copied(),
        row.first().and_then(in_brackets),
    ];
    let described = || row.iter().filter(|cell| cell.contains(' ')).find_map(|cell| unit::described_by(cell));
    places.into_iter().flatten().find_map(|written| Some((unit::exactly(written)?, written))).or_else(described)
}

type CellRows<'t> = Vec<Vec<&'t str>>;

/// How the lines at hand are parted into cells.
#[derive(Clone, Copy, PartialEq)]
enum TableLayout {
    None,
    List,
    Bars,
    Commas,
    Spaces,
}

fn tables(text: &str) -> Vec<CellRows<'_>> {
    let (mut tables, mut form) = (Vec::<CellRows>::new(), TableLayout::None);
    for line in text.lines().map(str::trim) {
        let is_rule = !line.is_empty() && line.chars().all(|c| "=-+|: ".contains(c));
        let next = match line {
            _ if line.starts_with(".. ") => TableLayout::None,
            _ if line.starts_with("* -") => TableLayout::List,
            _ if line.starts_with('|') => TableLayout::Bars,
            _ if line.starts_with(":header:") => TableLayout::Commas,
            _ if is_rule && line.starts_with('=') && line.contains(' ') => TableLayout::Spaces,
            "" if matches!(form, TableLayout::Bars | TableLayout::Spaces) => TableLayout::None,
            _ => form,
        };
        if std::mem::replace(&mut form, next) != next {
            tables.push(Vec::new());
        }
        let Some(table) = tables.last_mut().filter(|_| !is_rule || form == TableLayout::List) else { continue };
        let row = |cells: &mut dyn Iterator<Item = _>| cells.map(cell).collect::<Vec<_>>();
        match (form, line.strip_prefix("* -"), line.strip_prefix('-')) {
            (TableLayout::List, Some(first), _) => table.push(vec![cell(first)]),
            (TableLayout::List, _, Some(further)) => {
                table.last_mut().into_iter().for_each(|row| row.push(cell(further)))
            }
            (TableLayout::Bars, ..) => table.push(row(&mut line.trim_matches('|').split('|'))),
            (TableLayout::Commas, ..) => table.push(row(&mut line.trim_start_matches(":header:").split(','))),
            (TableLayout::Spaces, ..) => table.push(row(&mut line.split("  ").filter(|cell| !cell.is_empty()))),
            _ => {}
        }
    }
    tables
}

fn cell(text: &str) -> &str {
    text.trim_matches([' ', '"', '*', '`'])
}

#[cfg(test)]
mod tests {
    use crate::syntax::value::quantities;

    #[test]
    fn a_number_takes_the_unit_of_its_column_or_row() {
        for table in [
            ".. list-table::\n\n   * - Step\n     - Limit [ms]\n     - Tries\n   * - Close\n     - 100\n     - 3",
            "* - Step\n  - Min\n  - Max\n  - Unit\n* - Close 3\n  -\n  - 100\n  - ms",
            "=====  ========  =====\nStep   Max (ms)  Tries\n=====  ========  =====\nClose  100       3\n=====  ========  =====",
            "+---+---+\n| Step | Limit | | Tries |\n+===+===+\n| Close | 100 | ms | 3 |\n+---+---+",
            "* - Limit [ms]\n  - **100**\n* - Tries\n  - 3",
            ".. csv-table::\n   :header: \"Step\", \"Limit [ms]\", Tries\n\n   Close, 100, 3",
        ] {
            let mut found: Vec<String> = quantities(table).iter().map(|quantity| quantity.display(table)).collect();
            found.sort();
            assert_eq!(found, ["100 ms", "3"], "{table}");
        }
    }
}
