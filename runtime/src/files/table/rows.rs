//! Splits text into rows of cells, by the delimiter that yields the most numbers.

use csv::StringRecord;
use weft_graph::limits::TABLE_LINES;

use super::numeral::is_numeral;
use crate::files::Outcome;

/// In the order in which they win a draw: where semicolons part numbers, commas are decimal.
const DELIMITERS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
/// How many lines decide the delimiter.
const SAMPLE_LINES: usize = 200;

pub struct Row {
    pub line: usize,
    /// A comment, which can be the header: NumPy writes it as one.
    pub is_comment: bool,
    cells: StringRecord,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, position: usize) -> &str {
        self.cells.get(position).unwrap_or_default().trim().trim_matches('"')
    }

    /// Without the empty cells at its end, but at least one.
    pub fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&position| !self.cell(position).is_empty()).map_or(1, |last| last + 1)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|position| self.cell(position))
    }
}

/// The rows that are not blank, and their delimiter. `is_list` says that one column is wanted.
pub fn split(text: &str, suggested: u8, is_list: bool) -> Outcome<(Vec<Row>, u8)> {
    if text.contains('\0') {
        return Err("it is not text; save it as CSV in UTF-8".into());
    }
    if text.is_empty() {
        return Err("it is empty".into());
    }
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r'])).filter(|(_, line)| !line.trim().is_empty());
    let lines: Vec<_> = lines.take(TABLE_LINES + 1).collect();
    if lines.len() > TABLE_LINES {
        return Err(format!("it is past the limit of {TABLE_LINES} lines; use .npy").into());
    }
    let sample: Vec<_> = lines.iter().copied().filter(|(_, line)| comment(line).is_none()).take(SAMPLE_LINES).collect();
    let mut best = (0, suggested);
    for delimiter in DELIMITERS {
        let rows = parse(&sample, delimiter)?;
        let mut numbers = rows.iter().flat_map(Row::cells).filter(|cell| is_numeral(cell)).count();
        if delimiter == b' ' && !rows.iter().skip_while(|row| !row.cells().all(is_numeral)).any(|row| row.width() > 1) {
            // Spaces part numbers only: a title such as `Run 7` has none.
            numbers = 0;
        }
        if numbers > best.0 {
            best = (numbers, delimiter);
        }
    }
    let is_decimal = best.1 == b',' && is_list && has_decimal_commas(&sample, suggested);
    let delimiter = if is_decimal { b';' } else { best.1 };
    Ok((parse(&lines, delimiter)?, delimiter))
}

/// Whether each line is one number, as the extension, the header or a whole number gives away.
fn has_decimal_commas(lines: &[(usize, &str)], suggested: u8) -> bool {
    let titles = lines.iter().take_while(|(_, line)| !line.split(',').any(|cell| is_numeral(cell.trim()))).count();
    let one_column = lines[titles.saturating_sub(1)..].iter().any(|(_, line)| !line.contains(','));
    let has_wide_header = titles > 0 && lines[titles - 1].1.contains(',');
    let fits = |(_, line): &(usize, &str)| !line.contains(',') || is_numeral(line.trim());
    (one_column || suggested == b'\t') && !has_wide_header && lines[titles..].iter().all(fits)
}

/// What follows the mark, if the line is a comment and not a spreadsheet's `#N/A` or `#DIV/0!`.
fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line.strip_prefix('#').or_else(|| line.strip_prefix("//"))?;
    let errors = ["N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!"];
    (!errors.iter().any(|error| rest.starts_with(error))).then_some(rest)
}

fn parse(lines: &[(usize, &str)], delimiter: u8) -> Outcome<Vec<Row>> {
    let mut text = String::new();
    for (_, line) in lines {
        // A quote in a comment must not swallow the lines after it.
        let unquoted = comment(line).map(|rest| format!("{} ", rest.replace('"', "")));
        let line = unquoted.as_deref().unwrap_or(line);
        match delimiter {
            b' ' => line.split_whitespace().for_each(|cell| text.extend([cell, " "])),
            _ => text.push_str(line),
        }
        text.push_str(if text.ends_with('\n') || text.is_empty() { " \n" } else { "\n" });
    }
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut rows = Vec::new();
    for cells in reader.records() {
        let cells = cells?;
        let (line, content) = lines[cells.position().map_or(0, |position| position.line() as usize - 1)];
        let row = Row { line, is_comment: comment(content).is_some(), cells };
        // A pair of quotes is how pandas writes a gap in a table of one column.
        if row.cells().any(|cell| !cell.is_empty()) || content.trim() == "\"\"" {
            rows.push(row);
        }
    }
    Ok(rows)
}
