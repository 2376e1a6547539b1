//! Numbers as they are written in tables: with a decimal point or comma, and digits in groups.

use weft_graph::types::{Sampler, Type};
use weft_graph::value::Number;

/// What may part groups of digits, besides the one of point and comma that is not decimal.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

pub fn is_numeral(cell: &str) -> bool {
    with_mark(cell, '.').or_else(|| with_mark(cell, ',')).is_some()
}

/// The number that a name such as `Kind::Small` or `Small` stands for in this type.
pub fn variant(cell: &str, ty: &Type) -> Option<Number> {
    let name = cell.rsplit("::").next()?;
    let value = match ty {
        Type::Enum(declared) => declared.variants.iter().find(|(variant, _)| variant == name)?.1,
        Type::Sampler => Sampler::ALL.into_iter().find(|sampler| sampler.name() == name)? as i32,
        _ => return None,
    };
    Some(Number::Integer(value.into()))
}

/// How one table writes its numbers.
pub struct Numerals {
    /// The decimal mark, where the table shows which it is.
    mark: Option<char>,
}

impl Numerals {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, delimiter: u8) -> Numerals {
        let (mut points, mut commas, mut any_point, mut any_comma) = (false, false, false, false);
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            let (as_point, as_comma) = (with_mark(cell, '.').is_some(), with_mark(cell, ',').is_some());
            points |= as_point && !as_comma;
            commas |= as_comma && !as_point;
            any_point |= cell.contains('.');
            any_comma |= cell.contains(',');
        }
        let mark = match (points, commas) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            _ if !any_comma => Some('.'),
            _ if !any_point && delimiter == b';' => Some(','),
            _ => None,
        };
        Numerals { mark }
    }

    /// The error completes "this cell is".
    pub fn parse(&self, cell: &str, ty: &Type) -> Result<Number, String> {
        let read = match self.mark {
            Some(mark) => with_mark(cell, mark),
            None => match (with_mark(cell, '.'), with_mark(cell, ',')) {
                (Some(a), Some(b)) if a != b && cell.contains(['.', ',']) => {
                    let (a, b) = (a.as_f64(), b.as_f64());
                    return Err(format!(
                        "`{cell}`, which may be {a} or {b}; use a decimal point and no separator of thousands"
                    ));
                }
                (a, b) => a.or(b),
            },
        };
        read.or_else(|| variant(cell, ty)).ok_or_else(|| match cell {
            "" => "empty; write `nan` for a missing float".to_owned(),
            _ => format!("`{}`, which is not a number", cell.chars().take(40).collect::<String>()),
        })
    }
}

fn with_mark(cell: &str, mark: char) -> Option<Number> {
    if mark == '.'
        && let Some(number) = plain(cell)
    {
        return Some(number);
    }
    let cell = cell.replace('−', "-");
    let (whole, fraction) = cell.split_once(mark).map_or((&*cell, None), |(whole, rest)| (whole, Some(rest)));
    let whole = ungrouped(whole, if mark == '.' { ',' } else { '.' })?;
    match fraction {
        Some("") => None,
        Some(fraction) => plain(&format!("{whole}.{fraction}")),
        None => plain(&whole),
    }
}

/// Removes separators, if they stand after every third digit.
fn ungrouped(whole: &str, separator: char) -> Option<String> {
    let groups: Vec<_> = whole.split(|letter| letter == separator || GAPS.contains(&letter)).collect();
    let lead = groups[0].trim_start_matches(['-', '+']);
    let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&lead.len()) && !lead.starts_with('0') && groups[1..].iter().all(is_group);
    (groups.len() == 1 || is_grouped).then(|| groups.concat())
}

fn plain(cell: &str) -> Option<Number> {
    let truth =
        [false, true].into_iter().find(|truth| cell.eq_ignore_ascii_case(if *truth { "true" } else { "false" }));
    cell.parse().map(Number::Integer).or_else(|_| cell.parse().map(Number::Float)).ok().or(truth.map(Number::Bool))
}
