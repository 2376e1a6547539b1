//! Finds where a table's data begins, and which of its columns fills which part of an element.

use std::ops::Range;

use weft_graph::types::Type;

use super::numeral::{is_numeral, variant};
use super::rows::Row;
use crate::files::{Outcome, cell};

/// A number inside an element.
pub struct Column {
    /// Such as `at.x`.
    pub name: String,
    pub offset: usize,
    pub ty: Type,
}

pub fn of(ty: &Type) -> Vec<Column> {
    if ty.stored_as().is_some() {
        return vec![Column { name: String::new(), offset: 0, ty: ty.clone() }];
    }
    let inside = |(name, offset, part): (String, u32, Type)| {
        of(&part).into_iter().map(move |column| Column {
            name: if column.name.is_empty() { name.clone() } else { format!("{name}.{}", column.name) },
            offset: offset as usize + column.offset,
            ..column
        })
    };
    cell::named_parts(ty).into_iter().flat_map(inside).collect()
}

pub struct Table {
    /// The data, without titles, header and comments.
    pub rows: Vec<Row>,
    /// The cells of a row that are read, in the order of the element's columns.
    pub positions: Vec<usize>,
}

impl Table {
    /// `is_flat` says that the array has one axis, so that its type tells how many columns it takes.
    pub fn find(mut rows: Vec<Row>, element: &Type, columns: &[Column], is_flat: bool) -> Outcome<Table> {
        let has_names = matches!(element, Type::Struct(_) | Type::Vector(..));
        let names_all = |row: &Row| columns.iter().all(|column| !named(row, &column.name).is_empty());
        if let Some(header) = rows.iter().position(|row| has_names && names_all(row)) {
            let data = rows.split_off(header + 1);
            return Self::by_name(&rows[header], data, columns);
        }
        rows.retain(|row| !row.is_comment);
        let data = rows.split_off(first_data(&rows, columns));
        if let (Some(header), Type::Struct(_)) = (rows.last(), element) {
            let missing = columns.iter().find(|column| named(header, &column.name).is_empty());
            let (line, missing) = (header.line, missing.map_or("", |column| &column.name));
            let names = header.cells().collect::<Vec<_>>().join(", ");
            return Err(format!("`{element}` needs a column `{missing}`, and line {line} names only [{names}]").into());
        }
        if let Some(positions) = unlabelled(&data, columns).filter(|_| is_flat) {
            return Ok(Table { rows: data, positions });
        }
        Self::by_position(&rows, data, element, columns.len())
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().flat_map(|row| self.positions.iter().map(move |&position| row.cell(position)))
    }

    fn by_name(header: &Row, mut rows: Vec<Row>, columns: &[Column]) -> Outcome<Table> {
        rows.retain(|row| !row.is_comment);
        if rows.len() > 1 && holds_units(&rows[0], columns) {
            rows.remove(0);
        }
        if let Some(row) = rows.iter().find(|row| row.width() > header.width()) {
            return Err(ragged(row, header).into());
        }
        let position = |column: &Column| match named(header, &column.name)[..] {
            [position] => Ok(position),
            _ => Err(format!("line {} has more than one column `{}`", header.line, column.name)),
        };
        Ok(Table { rows, positions: columns.iter().map(position).collect::<Result<_, _>>()? })
    }

    fn by_position(titles: &[Row], rows: Vec<Row>, element: &Type, wanted: usize) -> Outcome<Table> {
        let Some(first) = rows.first() else {
            return match titles.get(1) {
                Some(row) => Err(format!("it has no numbers: line {} begins with `{}`", row.line, row.cell(0)).into()),
                None => Ok(Table { rows, positions: Vec::new() }),
            };
        };
        if let Some(row) = rows.iter().find(|row| row.width() != first.width()) {
            return Err(ragged(row, first).into());
        }
        let used = used_cells(titles.last(), &rows);
        if wanted > 1 && used.len() != wanted {
            return Err(
                format!("line {} has {} cells, while `{element}` takes {wanted}", first.line, used.len()).into()
            );
        }
        Ok(Table { rows, positions: used.collect() })
    }
}

fn ragged(row: &Row, model: &Row) -> String {
    let cells = row.cells().take(8).collect::<Vec<_>>().join(", ");
    format!("line {} has {} cells [{cells}], while line {} has {}", row.line, row.width(), model.line, model.width())
}

/// The cells of a header that have this name: exactly, or else apart from case, punctuation and a
/// unit in brackets.
fn named(header: &Row, name: &str) -> Vec<usize> {
    let folded = |text: &str| -> String {
        let bare = text.split('(').next().unwrap_or(text).split(" [").next().unwrap_or(text);
        bare.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let matching = |test: &dyn Fn(&str) -> bool| (0..header.width()).filter(|&k| test(header.cell(k))).collect();
    let exact: Vec<usize> = matching(&|cell| cell == name);
    if exact.is_empty() { matching(&|cell| folded(cell) == folded(name)) } else { exact }
}

/// The first row with a value in it. A mistyped or missing number counts, so that it is reported
/// rather than taken for a title.
fn first_data(rows: &[Row], columns: &[Column]) -> usize {
    if rows.split_first().is_some_and(|(header, rest)| has_index(header, rest)) {
        return 1;
    }
    let first = rows.iter().position(|row| row.cells().any(|cell| is_value(cell, columns))).unwrap_or(rows.len());
    let is_as_wide = |row: &Row| rows.get(first).is_some_and(|data| data.width() == row.width());
    // Under a header, `about 7` is data, while at the top `Run 7` is the header.
    let is_broken = |position: usize, cell: &str| {
        let is_under_header = position > 0 && is_as_wide(&rows[position - 1]);
        is_broken_value(cell)
            || (is_under_header && cell.split_whitespace().count() == 2 && cell.split_whitespace().any(is_numeral))
    };
    let is_data =
        |&position: &usize| is_as_wide(&rows[position]) && rows[position].cells().all(|cell| is_broken(position, cell));
    first - (0..first).rev().take_while(is_data).count()
}

fn is_value(cell: &str, columns: &[Column]) -> bool {
    is_numeral(cell) || columns.iter().any(|column| variant(cell, &column.ty).is_some())
}

fn is_broken_value(cell: &str) -> bool {
    let digits_lead = cell.chars().find(|letter| letter.is_alphanumeric()).is_some_and(char::is_numeric);
    let is_gap = cell.starts_with('#') || ["", "-", "?", "na", "n/a", "null", "none"].contains(&&*cell.to_lowercase());
    is_gap || (digits_lead && cell.split_whitespace().count() <= 2)
}

fn is_word(cell: &str) -> bool {
    !is_numeral(cell) && !is_broken_value(cell)
}

/// Whether a row under the header has words and no number, where only numbers belong.
fn holds_units(row: &Row, columns: &[Column]) -> bool {
    let are_numbers = columns.iter().all(|column| matches!(column.ty, Type::Scalar(_)));
    let is_unit = |cell: &str| is_word(cell) || ["", "-", "%"].contains(&cell);
    are_numbers && columns.len() > 1 && row.cells().any(is_word) && row.cells().all(is_unit)
}

/// The columns beside those of labels or remarks, if there are such and the rest are just enough.
fn unlabelled(rows: &[Row], columns: &[Column]) -> Option<Vec<usize>> {
    let width = rows.iter().map(Row::width).max().filter(|&width| width > columns.len() && rows.len() > 1)?;
    let is_label = |cell: &str| is_word(cell) && !is_value(cell, columns);
    let has_labels = |position: usize| rows.iter().all(|row| is_label(row.cell(position)));
    Some(Vec::from_iter((0..width).filter(|&position| !has_labels(position))))
        .filter(|rest| rest.len() == columns.len())
}

/// Whether the first column only numbers the rows, under an empty name, as pandas and R write it.
fn has_index(header: &Row, rows: &[Row]) -> bool {
    let counts_from = |start: usize| rows.iter().zip(start..).all(|(row, k)| row.cell(0).parse() == Ok(k));
    let is_name = |(k, cell): (usize, &str)| !is_numeral(cell) || cell.parse() == Ok(k);
    let is_header = header.cell(0).is_empty() && header.cells().skip(1).enumerate().all(is_name);
    is_header && !rows.is_empty() && (counts_from(0) || counts_from(1))
}

/// All but an index and the empty columns at the left.
fn used_cells(header: Option<&Row>, rows: &[Row]) -> Range<usize> {
    let width = rows[0].width();
    if header.is_some_and(|header| header.width() == width && has_index(header, rows)) {
        return 1..width;
    }
    (0..width)
        .find(|&k| {
            rows.iter().chain(header.filter(|header| header.width() == width)).any(|row| !row.cell(k).is_empty())
        })
        .unwrap_or(0)..width
}
