//! What a thread does in the tile at `across` and `down`.

use weft_graph::ir::{Bound, TaskKind};
use weft_graph::types::Type;

use super::Entry;
use super::tiling::{SEVERAL, Shape, Stream};
use crate::Source;
use crate::function::Assumption;
use crate::memory::{Access, Action};
use crate::wgsl::{Code, line};

const INDICES: [&str; 4] = ["i", "j", "k", "l"];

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

    fn count(&mut self, range: usize) -> String {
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

    fn parallel(&mut self, task: &str, code: &mut Code) {
        let (last, threads) = (self.survey.task.kind.ranges().len() - 1, self.tiling.threads);
        let [each_column, each_row] =
            self.tiling.each().map(|each| if each > 1 { format!(" * {each}u") } else { String::new() });
        let columns = self.count(last);
        if last == 0 {
            line!(code, "let column = (across * {threads}u + lane){each_column};");
            code.open(format_args!("if column < {columns}"));
        } else {
            let width = self.module.arguments.unsigned(Source::WidthLog2, "width_log2");
            let rows: Vec<_> = (0..last).map(|range| self.count(range)).collect();
            line!(code, "let column = (across << {width}) + (lane & ((1u << {width}) - 1u));");
            line!(code, "let row = (down * ({threads}u >> {width}) + (lane >> {width})){each_row};");
            code.open(format_args!("if (column < {columns}) && (row < {})", rows.join(" * ")));
            let mut position = "row".to_owned();
            for range in (0..last).rev() {
                let within = if range == 0 { position.clone() } else { format!("{position} % {}", rows[range]) };
                line!(code, "let {} = {};", INDICES[range], self.index(range, &within));
                position = format!("{position} / {}", rows[range]);
            }
        }
        line!(code, "let {} = {};", INDICES[last], self.index(last, "column"));
        match self.tiling.shape {
            Shape::One => line!(code, "{task}({});", INDICES[..=last].join(", ")),
            Shape::Quad => self.several(task, "column", code),
            Shape::Rows => self.several(task, "row", code),
        }
        code.close();
    }

    /// The thread's indices, `step` further along the first range.
    fn stepped(&self, step: &str) -> Vec<String> {
        let mut indices: Vec<_> =
            INDICES[..self.survey.task.kind.ranges().len()].iter().map(|index| (*index).to_owned()).collect();
        if step != "0" {
            indices[0] = format!("i + {step}");
        }
        indices
    }

    /// Takes the indices together where no check can fail, and else one by one.
    fn several(&mut self, task: &str, position: &str, code: &mut Code) {
        for stream in &self.tiling.streams {
            let resource = self.resource(stream.resource);
            let element = resource.ty.element().unwrap_or_else(Type::unit);
            self.module.require(
                &element,
                self.survey.uses[stream.resource.index()].loaded.unwrap_or(self.survey.task.function.span),
            );
            let variable = self.module.declarations.private(&format!("{}_element", resource.name), &element);
            self.functions.streams.insert(stream.resource, variable);
        }
        let unchecked = self.functions.write_task(self.module, true);
        line!(code, "let left = {} - {position};", self.count(0));
        line!(code, "var fits = left >= {SEVERAL}u;");
        self.open_if_assumptions_hold(SEVERAL, code);
        self.together(&unchecked, code);
        code.reopen("else");
        line!(
            code,
            "for (var n = 0; n < i32(min(left, {SEVERAL}u)); n++) {{ {task}({}); }}",
            self.stepped("n").join(", ")
        );
        code.close();
    }

    /// Only a workgroup whose threads all have an index can fetch elements together.
    fn sweeping(&mut self, task: &str, code: &mut Code) {
        let (staged, threads, count) =
            (self.functions.write_task(self.module, true), self.tiling.threads, self.count(0));
        line!(code, "let column = across * {threads}u;");
        line!(code, "let i = {};", self.index(0, "column"));
        line!(code, "var fits = column + {threads}u <= {count};");
        self.open_if_assumptions_hold(threads, code);
        line!(code, "{staged}(i + i32(lane));");
        code.reopen(format_args!("else if column + lane < {count}"));
        line!(code, "{task}(i + i32(lane));");
        code.close();
    }

    /// For `length` indices along the first range.
    fn open_if_assumptions_hold(&mut self, length: u32, code: &mut Code) {
        for assumption in self.functions.assumptions.clone() {
            line!(code, "fits &= {};", self.holds(assumption, length));
        }
        code.open("if fits");
    }

    fn holds(&mut self, assumption: Assumption, length: u32) -> String {
        match assumption {
            Assumption::HasElements(resource) => self.module.has_elements(&self.resource(resource)),
            Assumption::Inside { range, offset, resource, axis } => {
                let extent = self.module.extent(&self.resource(resource), axis);
                let ends = if range == 0 { vec![offset, offset + length as i32 - 1] } else { vec![offset] };
                let inside = |end: &i32| match end {
                    0 => format!("(u32({}) < u32({extent}))", INDICES[range]),
                    _ => format!("(u32({} + {end}) < u32({extent}))", INDICES[range]),
                };
                ends.iter().map(inside).collect::<Vec<_>>().join(" & ")
            }
        }
    }

    fn together(&mut self, task: &str, code: &mut Code) {
        let streams = &self.tiling.streams;
        for (number, stream) in streams.iter().enumerate() {
            line!(code, "var four{number} = {};", self.read_stream(stream));
        }
        for step in 0..SEVERAL {
            let variables = || streams.iter().zip(self.functions.streams.values()).enumerate();
            for (number, (_, variable)) in variables().filter(|(_, (stream, _))| stream.read) {
                line!(code, "{variable} = four{number}[{step}];");
            }
            line!(code, "{task}({});", self.stepped(&step.to_string()).join(", "));
            for (number, (_, variable)) in variables().filter(|(_, (stream, _))| stream.written) {
                line!(code, "four{number}[{step}] = {variable};");
            }
        }
        for (number, stream) in streams.iter().enumerate().filter(|(_, stream)| stream.written) {
            let resource = self.resource(stream.resource);
            if self.tiling.shape == Shape::Quad {
                line!(code, "{};", self.module.access_four(&resource, "i", Some(&format!("four{number}"))));
                continue;
            }
            for step in 0..SEVERAL {
                let access = Access::proved(resource.clone(), self.stepped(&step.to_string()));
                line!(code, "{};", self.module.access(&access, &Action::Store(&format!("four{number}[{step}]"))));
            }
        }
    }

    fn read_stream(&mut self, stream: &Stream) -> String {
        let resource = self.resource(stream.resource);
        let four = Type::Array(resource.ty.element().unwrap_or_else(Type::unit).into(), SEVERAL);
        if !stream.read {
            return self.module.declarations.zero(&four);
        }
        if self.tiling.shape == Shape::Quad {
            return self.module.access_four(&resource, "i", None);
        }
        let read = |step: u32| {
            let access = Access::proved(resource.clone(), self.stepped(&step.to_string()));
            self.module.access(&access, &Action::Load)
        };
        let elements: Vec<_> = (0..SEVERAL).map(read).collect();
        self.module.declarations.compose(&four, &elements)
    }
}
