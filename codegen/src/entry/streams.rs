//! Several indices at once, for a thread that knows that none of its checks can fail.

use weft_graph::types::Type;

use super::Entry;
use super::indices::INDICES;
use super::tiling::{SEVERAL, Shape, Stream};
use crate::memory::{Access, Action};
use crate::wgsl::{Code, line};

impl Entry<'_, '_> {
    fn element_of(&self, stream: &Stream) -> Type {
        self.resource(stream.resource).ty.element().unwrap_or_else(Type::unit)
    }

    /// Opens a branch that takes the indices from `position` in the range `along`, if it can.
    pub(super) fn together(&mut self, along: usize, position: &str, code: &mut Code) {
        let streams = &self.tiling.streams;
        for stream in streams {
            let (name, element) = (self.resource(stream.resource).name, self.element_of(stream));
            self.module.mention(&element);
            let variable = self.module.declarations.private(&format!("{name}_element"), &element);
            self.functions.streams.insert(stream.resource, variable);
        }
        let task = self.functions.write_task(self.module, true);
        line!(code, "var fits = {position} + {SEVERAL}u <= {};", self.count(along));
        self.open_if_assumptions_hold((along, SEVERAL), code);
        let indices: Vec<_> = (0..SEVERAL).map(|step| self.stepped(along, step)).collect();
        for (number, stream) in streams.iter().enumerate() {
            line!(code, "var four{number} = {};", self.read_stream(stream, &indices));
        }
        for (step, indices) in indices.iter().enumerate() {
            let variables = || streams.iter().zip(self.functions.streams.values()).enumerate();
            for (number, (_, variable)) in variables().filter(|(_, (stream, _))| stream.read) {
                line!(code, "{variable} = four{number}[{step}];");
            }
            line!(code, "{task}({});", indices.join(", "));
            for (number, (_, variable)) in variables().filter(|(_, (stream, _))| stream.written) {
                line!(code, "four{number}[{step}] = {variable};");
            }
        }
        for (number, stream) in streams.iter().enumerate().filter(|(_, stream)| stream.written) {
            self.write_stream(stream, &indices, &format!("four{number}"), code);
        }
    }

    fn stepped(&self, along: usize, step: u32) -> Vec<String> {
        let index = |(range, index): (usize, &&str)| {
            if range == along && step > 0 { format!("{index} + {step}") } else { (*index).to_owned() }
        };
        INDICES[..self.survey.task.kind.ranges().len()].iter().enumerate().map(index).collect()
    }

    fn read_stream(&mut self, stream: &Stream, indices: &[Vec<String>]) -> String {
        let (resource, four) = (self.resource(stream.resource), Type::Array(self.element_of(stream).into(), SEVERAL));
        if !stream.read {
            return self.module.declarations.zero(&four);
        }
        if self.tiling.shape == Shape::Quad {
            return self.module.access_four(&resource, &four, INDICES[0], None);
        }
        let read = |index: &Vec<_>| self.module.access(&Access::proved(resource.clone(), index.clone()), &Action::Load);
        let elements: Vec<_> = indices.iter().map(read).collect();
        self.module.declarations.compose(&four, &elements)
    }

    fn write_stream(&mut self, stream: &Stream, indices: &[Vec<String>], four: &str, code: &mut Code) {
        let resource = self.resource(stream.resource);
        if self.tiling.shape == Shape::Quad {
            let ty = Type::Array(self.element_of(stream).into(), SEVERAL);
            return line!(code, "{};", self.module.access_four(&resource, &ty, INDICES[0], Some(four)));
        }
        for (step, index) in indices.iter().enumerate() {
            let access = Access::proved(resource.clone(), index.clone());
            line!(code, "{};", self.module.access(&access, &Action::Store(&format!("{four}[{step}]"))));
        }
    }
}
