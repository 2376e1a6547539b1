//! What a thread does in the tile at `across` and `down`.

use weft_graph::ir::{Bound, TaskKind};

use super::Entry;
use super::tiling::{SEVERAL, Shape};
use crate::Source;
use crate::function::Assumption;
use crate::wgsl::{Code, line, without_brackets};

pub(super) const INDICES: [&str; 4] = ["i", "j", "k", "l"];

impl Entry<'_, '_> {
    pub(super) fn tile(&mut self) -> Code {
        let (task, mut code) = (self.functions.write_task(self.module, false), Code::default());
        match &self.survey.task.kind {
            TaskKind::Serial => line!(code, "{task}();"),
            TaskKind::Parallel(_) if !self.tiling.sweeps.is_empty() => self.sweeping(&task, &mut code),
            TaskKind::Parallel(_) => self.parallel(&task, &mut code),
            TaskKind::Workgroup { .. } => self.workgroup(&task, &mut code),
        }
        code
    }

    pub(super) fn count(&mut self, range: usize) -> String {
        self.module.arguments.unsigned(Source::Count(range as u8), &format!("count_{}", INDICES[range]))
    }

    /// The index at a position in a range.
    fn index(&mut self, range: usize, position: &str) -> String {
        if self.survey.task.kind.ranges()[range].start == Bound::Constant(0) {
            return format!("i32({position})");
        }
        let first = self.module.arguments.signed(Source::First(range as u8), &format!("first_{}", INDICES[range]));
        format!("{first} + i32({position})")
    }

    fn workgroup(&mut self, task: &str, code: &mut Code) {
        let (lanes, shared) = (self.tiling.threads, self.module.memories.shared.clone());
        code.open(format_args!("if across < {}", self.count(0)));
        if !shared.is_empty() && !self.survey.reductions.is_empty() {
            // The group's last turn may still be reading them.
            code.line("workgroupBarrier();");
        }
        for (view, words) in &shared {
            let zero = view.write(&format!("{}[word]", view.name), &self.module.declarations.zero(&view.unit_type()));
            line!(code, "for (var word = lane; word < {words}u; word += {lanes}u) {{ {zero} }}");
            self.module.declarations.has_loops = true;
        }
        if !shared.is_empty() {
            code.line("workgroupBarrier();");
        }
        line!(code, "{task}({});", self.index(0, "across"));
        code.close();
    }

    /// The indices of all ranges but the last, in a row of the grid.
    fn row_indices(&mut self, row: &str) -> Vec<String> {
        let (mut position, mut indices) = (row.to_owned(), Vec::new());
        for range in (0..self.survey.task.kind.ranges().len() - 1).rev() {
            let count = self.count(range);
            let within = if range == 0 { position.clone() } else { format!("{position} % {count}") };
            indices.insert(0, self.index(range, &within));
            position = format!("{position} / {count}");
        }
        indices
    }

    fn parallel(&mut self, task: &str, code: &mut Code) {
        let (last, threads) = (self.survey.task.kind.ranges().len() - 1, self.tiling.threads);
        let [each_column, each_row] =
            self.tiling.each().map(|each| if each > 1 { format!(" * {each}u") } else { String::new() });
        let columns = self.count(last);
        if last == 0 {
            line!(code, "let column = {};", without_brackets(&format!("(across * {threads}u + lane){each_column}")));
            code.open(format_args!("if column < {columns}"));
        } else {
            let width = self.module.arguments.unsigned(Source::WidthLog2, "width_log2");
            line!(code, "let column = (across << {width}) + (lane & ((1u << {width}) - 1u));");
            line!(code, "let row = (down * ({threads}u >> {width}) + (lane >> {width})){each_row};");
            line!(code, "let rows = {};", (0..last).map(|range| self.count(range)).collect::<Vec<_>>().join(" * "));
            code.open(format_args!("if (column < {columns}) && (row < rows)"));
        }
        let indices = [self.row_indices("row"), vec![self.index(last, "column")]].concat();
        INDICES.iter().zip(indices).for_each(|(name, index)| line!(code, "let {name} = {index};"));
        match self.tiling.shape {
            Shape::One => line!(code, "{task}({});", INDICES[..=last].join(", ")),
            Shape::Quad => {
                self.together(0, "column", code);
                code.reopen("else");
                code.open(format_args!("for (var next = column; next < min(column + {SEVERAL}u, {columns}); next++)"));
                line!(code, "{task}({});", self.index(0, "next"));
            }
            Shape::Rows => {
                let position = if last == 1 { "row".to_owned() } else { format!("row % {}", self.count(last - 1)) };
                self.together(last - 1, &position, code);
                code.reopen("else");
                code.open(format_args!("for (var next = row; next < min(row + {SEVERAL}u, rows); next++)"));
                line!(code, "{task}({}, {});", self.row_indices("next").join(", "), INDICES[last]);
            }
        }
        code.close_to(0);
    }

    /// Only a workgroup whose threads all have an index can fetch elements together.
    fn sweeping(&mut self, task: &str, code: &mut Code) {
        let (staged, threads, count) =
            (self.functions.write_task(self.module, true), self.tiling.threads, self.count(0));
        line!(code, "let column = across * {threads}u;");
        line!(code, "let i = {};", self.index(0, "column"));
        line!(code, "var fits = column + {threads}u <= {count};");
        self.open_if_assumptions_hold((0, threads), code);
        line!(code, "{staged}(i + i32(lane));");
        code.reopen(format_args!("else if column + lane < {count}"));
        line!(code, "{task}(i + i32(lane));");
        code.close();
    }

    /// For a run of indices, which is given by its range and its length.
    pub(super) fn open_if_assumptions_hold(&mut self, run: (usize, u32), code: &mut Code) {
        for assumption in self.functions.assumptions.clone() {
            line!(code, "fits &= {};", self.holds(assumption, run));
        }
        code.open("if fits");
    }

    fn holds(&mut self, assumption: Assumption, (along, length): (usize, u32)) -> String {
        match assumption {
            Assumption::HasElements(resource) => self.module.has_elements(&self.resource(resource)),
            Assumption::Inside { range, offset, resource, axis } => {
                let extent = self.module.extent(&self.resource(resource), axis);
                let ends = if range == along { vec![offset, offset + length as i32 - 1] } else { vec![offset] };
                let inside = |end: &i32| match end {
                    0 => format!("(u32({}) < u32({extent}))", INDICES[range]),
                    _ => format!("(u32({} + {end}) < u32({extent}))", INDICES[range]),
                };
                ends.iter().map(inside).collect::<Vec<_>>().join(" & ")
            }
        }
    }
}
