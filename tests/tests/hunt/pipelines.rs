//! Random chains of small kernels over whole arrays, of the shapes that the optimiser and the emitter
//! treat specially: maps that fuse, stencils in loops, scatters, reductions and sweeps.
//!
//! Each kernel reads the arrays `a` and `b` and the number `s`, writes `y`, and returns a number. All
//! arithmetic is on integers, so results are exact.

use fastrand::Rng;

use crate::differential::Program;
use crate::grammar::{Rules, expand};

/// Each with how it is read as an `i32`, and made from the `i32` called `v`. Threads can share the first four.
const ELEMENTS: &[(&str, &str, &str)] = &[
    ("i32", "", "v"),
    ("f32", " as i32", "(v & 255) as f32"),
    ("IVec3", ".element_sum()", "ivec3(v, v >> 3, 7)"),
    ("Vec2", ".element_sum() as i32", "vec2((v & 63) as f32, 1.0)"),
    ("u8", " as i32", "v as u8"),
    ("I16Vec3", ".z as i32", "I16Vec3::splat(v as i16)"),
];

/// `@a`, `@b` and `@y` read an element as an `i32`, and `@@` is an element of `y` made from `v`.
#[rustfmt::skip]
const LINE: Rules = &[
    ('V', &["(a[i]@a)", "(b[i]@b)", "(a[i]@a)", "(y[i]@y)", "i", "s", "3"], &[
        "($V + $V)", "($V * 3 - $V)", "($V ^ $V)", "$V.max($V)", "(if $V & 1 == 0 { $V } else { $V })", "$N", "($N + $N)",
    ]),
    ('N', &[
        "(a.clamped(i - 1)@a)", "(a.wrapped(i + 2)@a)", "(b[b.len() - 1 - i]@b)", "(a[i / 2]@a)", "(a[0]@a)", "a.len()",
        "(if i + 1 < b.len() { b[i + 1]@b } else { s })", "(100 / (s & 3 | i & 1))",
    ], &[]),
    ('R', &["y", "y", "y", "a", "0..y.len()", "1..y.len()", "4..y.len() - 1", "0..y.len().min(s & 127)"], &[]),
    ('W', &["y[i] = @@;", "y[i] = @@;", "y[i] += @@;", "if v & 2 == 0 { y[i] = @@; }", "if v & 4 == 0 { continue; } y[i] = @@;"], &[]),
    ('L', &[
        "for i in $R { let v = $V; $W }", "for i in $R { let v = $V; $W }", "for i in $R { let v = $V; total += v; $W }",
        "for i in $R { atomic_max(&mut total, $V); }", "s += total & 7;", "if y.len() > 0 { let v = s; y[0] = @@; }",
        "for i in $R { let mut v = 0; for j in 0..a.len().min(300) { v += (a[j]@a) ^ $V; } $W }",
        "for i in $R { let mut v = s; for j in 0..b.len() { if j & 7 == i & 7 { continue; } v = v * 3 + (b[j]@b); } $W }",
        "for q in 0..y.len() / 4 { for j in 0..4 { let i = 4 * q + j; let v = $V; y[i] = @@; } }",
        "#[serial] for i in 0..y.len().min(9) { let v = $V + total; total = v; y[i] = @@; }",
    ], &[]),
    ('X', &["for i in a { let v = (a[i]@a) + $N; y[v.rem_euclid(y.len().min(s & 63 | 1))] += @@; }"], &[]),
    ('T', &["for i in y { let v = (a.clamped(i - 1)@a) + (a.clamped(i + 1)@a) + s; y[i] = @@; }"], &[]),
];
#[rustfmt::skip]
const GRID: Rules = &[
    ('V', &["(a[(i, j)]@a)", "(b[(i, j)]@b)", "(y[(i, j)]@y)", "i", "j", "s"], &[
        "($V + $V)", "($V * 3 - $V)", "(if $V & 1 == 0 { $V } else { $V })", "$C", "($C + $P)", "(b[(i, 0)]@b)",
    ]),
    ('O', &["", "", " - 1", " + 1", " - 1", " + 1", " + 2"], &[]),
    ('C', &["(a.clamped((i$O, j$O))@a)"], &[]),
    ('P', &["(a.wrapped((i$O, j$O))@a)"], &[]),
    ('R', &["y", "y", "a", "ndrange(1..y.shape[0], 0..y.shape[1] - 1)", "ndrange(0..y.shape[0], 0..y.shape[1] / 2)"], &[]),
    ('W', &["y[(i, j)] = @@;", "y[(i, j)] = @@;", "y[(i, j)] += @@;", "if v & 2 == 0 { y[(i, j)] = @@; }"], &[]),
    ('L', &[
        "for (i, j) in $R { let v = $V; $W }", "for (i, j) in $R { let v = $V; $W }",
        "for (i, j) in $R { let v = $V; total ^= v; $W }", "s += total & 7;",
        "for i in 0..y.shape[0] { let mut v = 0; for j in 0..y.shape[1] { v += $V; $W } }",
    ], &[]),
    ('X', &["for (i, j) in a { let v = $C; for k in 0..2 { y[(i / 2, (j / 3 + k) % y.shape[1])] += @@; } }"], &[]),
    ('T', &[
        "for (i, j) in y { let v = $C + $C * 3 + $C + s; $W }", "for (i, j) in y { let v = $P * 5 + $P - (b[(i, j)]@b) + i; $W }",
        "for (i, j) in y { let v = if i > 0 && j + 1 < a.shape[1] { (a[(i - 1, j + 1)]@a) + $C } else { j }; $W }",
        "for (i, j) in y { let v = (a[(i, j)]@a) + (b.wrapped((i$O, j$O))@b) + $C; $W }",
    ], &[]),
];

/// A wire, with its element's position in [`ELEMENTS`].
type Array = (String, usize);

struct Pipeline {
    random: Rng,
    axes: usize,
    source: String,
    nodes: String,
    bodies: String,
    arrays: Vec<Array>,
    numbers: Vec<String>,
}

pub fn generate(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let (axes, (source, nodes, bodies, arrays)) = (random.usize(1..=2), Default::default());
    let mut pipeline = Pipeline { random, axes, source, nodes, bodies, arrays, numbers: vec!["k".to_owned()] };
    let sides: &[i32] = if axes == 1 { &[0, 1, 3, 4, 7, 64, 130, 257, 1030] } else { &[1, 2, 5, 17, 33, 70] };
    let [rows, columns] = [0; 2].map(|_| *pipeline.random.choice(sides).unwrap());
    (0..2).for_each(|position| pipeline.start(position));
    (2..pipeline.random.usize(3..7)).for_each(|position| pipeline.stage(position));
    let Pipeline { mut random, source, nodes, bodies, arrays, numbers, .. } = pipeline;
    let last = arrays[arrays.len() - 1].0.clone();
    let others = arrays.into_iter().map(|(wire, _)| wire).chain(numbers).filter(|_| random.u8(..4) == 0);
    let outputs: String =
        others.chain([last]).enumerate().map(|(k, wire)| format!(r#""o{k}": Wire("{wire}"), "#)).collect();
    let input = |name: &str, value: i32| format!(r#""{name}": Input(type: "i32", default: "{value}"), "#);
    let inputs = input("rows", rows) + &input("columns", columns) + &input("k", 0);
    let graphs =
        format!("\"main\": Graph(inputs: {{{inputs}}}, nodes: {{\n{nodes}}}, outputs: {{{outputs}}}),\n{bodies}");
    let frames = vec![("k", random.i32(1..200).into()), ("k", 37.into()), ("rows", (rows + 3).into())];
    Program { source, graphs, frames, features: Vec::new() }
}

impl Pipeline {
    fn element(&mut self) -> usize {
        self.random.choice([0, 0, 0, 1, 1, 2, 3, 4, 5]).unwrap()
    }

    fn ty(&self, element: usize) -> String {
        format!("NdArray<{}, {}>", ELEMENTS[element].0, self.axes)
    }

    /// The second array is sometimes longer than the first.
    fn start(&mut self, position: usize) {
        let (element, more) = (self.element(), if position == 1 && self.random.u8(..6) == 0 { " + 2" } else { "" });
        let (shape, index, number) = [("", "i", "i"), (", columns", "(i, j)", "(i * 77 + j)")][self.axes - 1];
        let (ty, made) = (self.ty(element), ELEMENTS[element].2);
        self.source += &format!(
            "#[kernel] fn n{position}(rows: i32, columns: i32, #[shape(rows{more}{shape})] y: &mut {ty}) {{\n"
        );
        self.source +=
            &format!("for {index} in y {{ let v = {number} * 40503 >> {}; y[{index}] = {made}; }}\n}}\n", 3 + position);
        let arguments = r#""rows": Wire("rows"), "columns": Wire("columns")"#;
        self.nodes += &format!("\"n{position}\": Kernel(name: \"n{position}\", args: {{{arguments}}}),\n");
        self.arrays.push((format!("n{position}.y"), element));
    }

    fn stage(&mut self, position: usize) {
        let (name, repeats) = (format!("n{position}"), self.random.u8(..4) == 0);
        let [other, b, old] = [0; 3].map(|_| self.random.choice(&self.arrays).unwrap().clone());
        let a = if self.random.u8(..4) == 0 { other } else { self.arrays[self.arrays.len() - 1].clone() };
        let in_place = !repeats && self.random.u8(..4) == 0;
        let element = if repeats {
            a.1
        } else if in_place {
            old.1
        } else {
            self.element()
        };
        let loops = match self.random.u8(..6) {
            _ if repeats => self.random.choice(["$T", "$T", "$T", "$L"]).unwrap(),
            0 if element < 4 && !in_place => "$X",
            1 | 2 => "$L\n$L",
            _ => "$L",
        };
        self.kernel(&name, [a.1, b.1, element], loops);
        let number = self.random.choice(&self.numbers).unwrap();
        let mut arguments = format!(r#""a": Wire("{}"), "b": Wire("{}"), "s": Wire("{number}")"#, a.0, b.0);
        arguments.extend(in_place.then(|| format!(r#", "y": Wire("{}")"#, old.0)));
        if repeats {
            let count = self.random.choice([0, 1, 2, 5, 9, 18]).unwrap();
            self.nodes +=
                &format!("\"{name}\": Repeat(graph: \"{name}\", count: Value(\"{count}\"), args: {{{arguments}}}),\n");
            let inputs = r#""a": Input(), "b": Input(), "s": Input()"#;
            let node =
                format!(r#""step": Kernel(name: "{name}", args: {{"a": Wire("a"), "b": Wire("b"), "s": Wire("s")}})"#);
            self.bodies += &format!(
                "\"{name}\": Graph(inputs: {{{inputs}}}, nodes: {{{node}}}, outputs: {{\"a\": Wire(\"step.y\")}}),\n"
            );
        } else {
            self.nodes += &format!("\"{name}\": Kernel(name: \"{name}\", args: {{{arguments}}}),\n");
            self.numbers.push(format!("{name}.out"));
        }
        self.arrays.push((format!("{name}.{}", if repeats { "a" } else { "y" }), element));
    }

    fn kernel(&mut self, name: &str, elements: [usize; 3], loops: &str) {
        let [a, b, y] = elements.map(|element| self.ty(element));
        let mut body = expand(loops, if self.axes == 1 { LINE } else { GRID }, 3, &mut self.random);
        for (mark, element) in ["@a", "@b", "@y"].into_iter().zip(elements) {
            body = body.replace("@@", ELEMENTS[elements[2]].2).replace(mark, ELEMENTS[element].1);
        }
        self.source +=
            &format!("#[kernel] fn {name}(a: &{a}, b: &{b}, mut s: i32, #[shape(a.shape)] y: &mut {y}) -> i32 {{\n");
        self.source += &format!("let mut total = 0;\n{body}\ntotal + s\n}}\n");
    }
}
