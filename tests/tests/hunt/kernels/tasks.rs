//! The kernel and its tasks. Each writes an array of its own, which later ones may read.

use weft_graph::types::{Scalar, Type};

use super::generator::{Access, Generator, list};
use crate::differential::INEXACT;

/// A task, and the array that it writes.
struct Task {
    text: String,
    element: Type,
    shape: &'static str,
    axes: u8,
}

impl Generator {
    pub fn kernel(&mut self) {
        let mut parameters = format!("scene: &Scene, #[shape(scene.line.len())] {INEXACT}: &mut NdArray<f32>");
        parameters += ", #[shape(5)] counts: &mut NdArray<i32>, #[shape(3)] sums: &mut NdArray<Vec2>";
        let item = self.scope.variables.iter().find(|one| one.access == Access::Heap).unwrap().ty.clone();
        parameters += &format!(", mixed: &Heap<Any>, heap: &mut Heap<NdArray<{item}>>, image: &mut Texture2D");
        let mut body = if self.one_in(4) { self.scoped(|this| this.resource_task(&item)) } else { String::new() };
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            if self.one_in(3) {
                self.scope.calls = 1;
                body += &self.statements(3, 1);
            }
            let (name, total) = (self.name("y"), self.name("t"));
            let Task { text, element, shape, axes } = self.scoped(|this| this.task(&name, &total));
            parameters += &format!(", #[shape({shape})] {name}: &mut NdArray<{element}, {axes}>");
            body += &format!("let mut {total} = {};\n{text}\n", self.literal(Scalar::I32));
            self.declare(&name, &element, Access::Array(axes));
            self.declare(&total, &Type::I32, Access::Read);
        }
        if self.one_in(4) {
            body += &self.fill("println!(\"{} and {:x}\", $, $);\n", &Type::I32, 1);
        }
        let (result, value) = self.latest();
        self.text += &format!("#[kernel] fn main({parameters}) -> {result} {{\n{body}{value}\n}}\n");
    }

    /// It writes a heap or a texture, which other ports still see as it was.
    fn resource_task(&mut self, item: &Type) -> String {
        let array = format!("NdArray<{item}>");
        let (head, own, written) = self.pick(&[
            ("for i in 0..heap.len() { for j in &heap[i] {", "heap[i][j]", item.clone()),
            ("for (i, j) in ndrange(0..heap.len(), 0..6) { if j < heap[i].len() {", "heap[i][j]", item.clone()),
            ("for (i, j) in image { {", "image[(i, j)]", Type::VEC4),
        ]);
        self.scope.calls = 1;
        ["i", "j"].iter().for_each(|index| self.declare(index, &Type::I32, Access::Read));
        let mut text = format!("{head}\nlet at = {};\nlet mut old = {own};\n", self.index("mixed.len()", 1));
        text += &format!(
            "let other = if mixed.is::<{array}>(at) {{ mixed.get::<{array}>(at)[0] }} else {{ scene.heap[0][0] }};\n"
        );
        self.declare("other", item, Access::Read);
        self.declare("old", &written, Access::Write);
        text += &self.statements(2, 1);
        text + &self.fill(&format!("{own} = $;\n}} }}\n"), &written, 2)
    }

    /// The last few variables, as a tuple.
    fn latest(&self) -> (Type, String) {
        let plain = self.scope.variables.iter().rev().filter(|one| matches!(one.access, Access::Read | Access::Write));
        let latest: Vec<_> = plain.take(4).collect();
        let ty = Type::Tuple(latest.iter().map(|one| one.ty.clone()).collect());
        (ty, format!("({},)", list(latest, |one| one.name.clone())))
    }

    fn task(&mut self, output: &str, total: &str) -> Task {
        for variable in self.scope.variables.iter_mut().filter(|one| one.access == Access::Write) {
            variable.access = Access::Read;
        }
        self.scope.calls = 2;
        let (head, shape, own) = self.pick(&[
            ("for i in @ {", "scene.line.len()", "i"),
            ("for i in 0..scene.line.len() {", "scene.line.shape", "i"),
            ("for i in 1..scene.line.len() - 1 {", "scene.line.shape", "i"),
            ("#[serial] for i in @ {", "3", "i"),
            ("for (i, j) in @ {", "scene.grid.shape", "(i, j)"),
            ("for (i, j) in ndrange(1..4, 0..3) {", "4, 3", "(i, j)"),
            ("#[workgroup(32)] for g in 0..3 { let i = g * 32 + lane();", "96", "i"),
        ]);
        let axes = if own == "i" { 1 } else { 2 };
        ["i", "j"][..axes.into()].iter().for_each(|index| self.declare(index, &Type::I32, Access::Read));
        let mut body = if shape.starts_with("scene.line") { self.along_the_line() } else { String::new() };
        body += &(self.declaration() + "\n" + &self.statements(4, 2));
        if head.contains("workgroup") {
            body += &self.exchange();
        } else if self.one_in(5) {
            body += &self.fill("if $ { continue; }\n", &Type::BOOL, 1);
        }
        body += &self.updates(total);
        let (element, value) = self.latest();
        Task {
            text: format!("{}\n{body}{output}[{own}] = {value};\n}}", head.replace('@', output)),
            element,
            shape,
            axes,
        }
    }

    /// The arrays of the line's length are read at the thread's own index, which is what gets fused.
    fn along_the_line(&mut self) -> String {
        let mut text = format!("{INEXACT}[i] = {};\n", self.inexact());
        let arrays: Vec<_> =
            self.scope.variables.iter().filter(|one| one.access == Access::Array(1)).cloned().collect();
        for array in arrays {
            let (name, source) = (self.name("v"), &array.name);
            let read = self.pick(&["if i < #.len() { #[i] } else { #[0] }", "#.clamped(i - 1)", "#.wrapped(i)"]);
            text +=
                &format!("let {name} = {};\n", if source == "scene.line" { "#[i]" } else { read }.replace('#', source));
            self.declare(&name, &array.ty, Access::Read);
        }
        text
    }

    /// Lanes pass values to each other. What subgroups yield is made the same for any size of them.
    fn exchange(&mut self) -> String {
        let ty = self.ty(1);
        let mut text = format!("#[shared] let mut tile: [{ty}; 32];\n#[shared] let mut sum: i32;\n");
        text += &self.fill("tile[lane()] = $;\n", &ty, 2);
        let template = self.pick(&[
            "sum += $;\n",
            "let part = subgroup_add($); if subgroup_lane() == 0 { sum += part; }\n",
            "let part = subgroup_inclusive_add($); if subgroup_lane() == subgroup_size() - 1 { sum += part; }\n",
            "atomic_max(&mut sum, subgroup_max($));\n",
            "sum += subgroup_shuffle($, subgroup_lane() + 1);\n",
        ]);
        text += &self.fill(template, &Type::I32, 1);
        text += &format!("barrier();\nlet (theirs, all) = (tile[{}], sum);\n", self.index("32", 1));
        self.declare("theirs", &ty, Access::Read);
        self.declare("all", &Type::I32, Access::Read);
        text
    }

    /// Updates of shared memory, whose order does not matter.
    fn updates(&mut self, total: &str) -> String {
        let mut text = String::new();
        if self.random.bool() {
            let template =
                self.pick(&["# += $;", "# -= $;", "# ^= $;", "atomic_min(&mut #, $);", "atomic_max(&mut #, $);"]);
            text += &(self.fill(&template.replace('#', total), &Type::I32, 1) + "\n");
        }
        if self.one_in(3) {
            let template = self.pick(&[
                "counts[#] += $;",
                "counts[#] |= $;",
                "bump(counts, #, $);",
"let (at, by) = (#, $); loop { let old = atomic_add(&mut counts[at], 0); if atomic_cas(&mut counts[at], old, old + by) == old { break; } }",
                "atomic_max(&mut counts[#], $);",
            ]);
            let at = self.index("5", 1);
            text += &(self.fill(template, &Type::I32, 1).replace('#', &at) + "\n");
        }
        if self.one_in(4) {
            let at = self.index("3", 1);
            text += &format!("sums[{at}] += {};\n", self.expression(&Type::Vector(Scalar::F32, 2), 1));
        }
        text
    }
}
