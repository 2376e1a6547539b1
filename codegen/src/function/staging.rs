//! A loop whose elements the workgroup fetches a batch at a time, one for each thread.

use weft_graph::ir::{Block, Bounds, ValueId};
use weft_graph::types::Type;

use super::Writer;
use super::values::Purity;
use crate::entry::{Sweep, Swept};
use crate::memory::{Access, Action};
use crate::wgsl::line;

/// Drivers unroll a loop of so few rounds, and can then overlap their reads.
const UNROLLED: u32 = 8;

/// The variables of a staged loop.
struct Batch {
    first: String,
    count: String,
    slot: String,
}

impl<'a> Writer<'_, 'a> {
    pub(super) fn staged_loop(&mut self, sweep: &Sweep, start: ValueId, end: ValueId, body: &'a Block) {
        let (start, end, threads) = (self.take_named(start), self.take_named(end), self.functions.tiling.threads);
        self.flush(Purity::Constant);
        self.module.needs.lane = true;
        sweep.arrays.iter().for_each(|array| self.check_range(array, &start, &end));
        let [first, count, slot] = ["first", "count", "slot"].map(|name| self.fresh(name));
        let batch = Batch { first, count, slot };
        let Batch { first, count, .. } = &batch;
        line!(self.code, "var {first} = {start};");
        self.code.open(format_args!("while {first} < {end}"));
        line!(self.code, "let {count} = i32(min(u32({end} - {first}), {threads}u));");
        self.code.line("workgroupBarrier();");
        sweep.arrays.iter().for_each(|array| self.fetch(array, sweep.counter, &batch));
        self.code.line("workgroupBarrier();");
        self.rounds(sweep.counter, body, &batch);
        self.staged.clear();
        line!(self.code, "{first} += {count};");
        self.code.close();
    }

    /// Faults at the first index that the loop would find outside.
    fn check_range(&mut self, array: &Swept, start: &str, end: &str) {
        let Some(span) = array.checked else { return };
        let resource = self.resource(array.resource);
        let length = self.module.extent(&resource, 0);
        let outside = format!("select(max({start}, {length}), {start}, 0 > {start})");
        let access = Access { bounds: Bounds::Checked, span, ..Access::proved(resource, vec![outside]) };
        let load = self.module.access(&access, &Action::Load);
        line!(self.code, "if {end} > {start} && (0 > {start} || {end} > {length}) {{ {load}; }}");
    }

    fn fetch(&mut self, array: &Swept, counter: ValueId, Batch { first, slot, .. }: &Batch) {
        let resource = self.resource(array.resource);
        let element = resource.ty.element().unwrap_or_else(Type::unit);
        self.module.mention(&element);
        let (length, declarations) = (self.module.extent(&resource, 0), &mut self.module.declarations);
        let (name, ty) = (declarations.names.global(&format!("{}_batch", resource.name)), declarations.ty(&element));
        line!(declarations.globals, "var<workgroup> {name}: array<{ty}, {}>;", self.functions.tiling.threads);
        let load = self.module.access(&Access::proved(resource, vec![format!("{first} + this_lane")]), &Action::Load);
        line!(self.code, "if u32({first} + this_lane) < u32({length}) {{ {name}[this_lane] = {load}; }}");
        self.staged.push((array.resource, counter, format!("{name}[{slot}]")));
    }

    fn rounds(&mut self, counter: ValueId, body: &'a Block, Batch { first, count, slot }: &Batch) {
        let (round, ()) = self.aside(|this| {
            this.name_now(counter, format!("{first} + {slot}"));
            this.loop_body(body);
        });
        let (done, step) = (self.fresh("done"), self.fresh("next"));
        line!(self.code, "var {done} = 0;");
        self.code.open(format_args!("for (; {done} + {UNROLLED} <= {count}; {done} += {UNROLLED})"));
        self.code.open(format_args!("for (var {step} = 0; {step} < {UNROLLED}; {step}++)"));
        line!(self.code, "let {slot} = {done} + {step};");
        self.code.append(&round);
        self.code.close();
        self.code.close();
        self.code.open(format_args!("for (var {slot} = {done}; {slot} < {count}; {slot}++)"));
        self.code.append(&round);
        self.code.close();
    }
}
