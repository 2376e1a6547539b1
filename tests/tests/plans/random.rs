//! Random graphs of kernels that are nearly fit to fuse, on arrays of unequal lengths.

use std::path::Path;

use fastrand::Rng;
use weft_graph::Project;
use weft_graph::document::Document;

use crate::fusion::KERNELS;
use crate::writing::{Graph, document};
use crate::*;

const PORTS: [(&str, &[&str]); 11] = [
    ("halve", &["src"]),
    ("add", &["a", "b"]),
    ("pad", &["a", "b"]),
    ("reverse", &["src"]),
    ("sparse", &["src"]),
    ("inner", &["src", "dst"]),
    ("bump", &["dst"]),
    ("blend", &["src", "dst"]),
    ("split", &["src"]),
    ("centre", &["dst"]),
    ("level", &["dst"]),
];

/// One of the latest, more often than not.
fn pick<'a>(random: &mut Rng, paths: &'a [String]) -> &'a str {
    let among = if random.bool() { 2 } else { paths.len() };
    &paths[paths.len() - 1 - random.usize(..among)]
}

/// Nodes over the arrays `x` and `y`, with the paths of all the arrays and of some numbers.
fn nodes(random: &mut Rng, mut graph: Graph) -> (Graph, [Vec<String>; 2]) {
    let (mut arrays, mut numbers) = (vec!["x".to_owned(), "y".to_owned()], vec!["gain".to_owned(); 2]);
    for node in (0..random.u32(2..10)).map(|k| format!("n{k}")) {
        let (array, number) = (pick(random, &arrays).to_owned(), pick(random, &numbers).to_owned());
        let (kernel, ports) = random.choice(PORTS).unwrap();
        let args: String = ports.iter().map(|port| format!("{port}={} ", pick(random, &arrays))).collect();
        let (list, member);
        (graph, list, member) = match random.u32(..10) {
            0 => (graph.kernel(&node, "total", &format!("x={array}")), &mut numbers, ".out"),
            1 => (
                graph.expr(&node, "(a + b).sin()", &format!("a={number} b={}", pick(random, &numbers))),
                &mut numbers,
                "",
            ),
            2 => (graph.expr(&node, "a * k.cos()", &format!("a={array} k={number}")), &mut arrays, ""),
            3 => (graph.expr(&node, "a - 0.5 * b", &format!("a={array} b={}", pick(random, &arrays))), &mut arrays, ""),
            _ if kernel == "split" && random.bool() => (graph.kernel(&node, kernel, &args), &mut arrays, ".rest"),
            _ => (graph.kernel(&node, kernel, &args), &mut arrays, ".dst"),
        };
        list.push(format!("{node}{member}"));
    }
    (graph, [arrays, numbers])
}

fn random_document(random: &mut Rng) -> String {
    const INPUTS: &str = "x: NdArray<f32>; y: NdArray<f32>; gain: f32; count: i32";
    let carried = |random: &mut Rng, [arrays, numbers]: &[Vec<String>; 2]| {
        format!("x={} y={} gain={}", pick(random, arrays), pick(random, arrays), pick(random, numbers))
    };
    let (pass, paths) = nodes(random, Graph::new(INPUTS));
    let pass = pass.outputs(&carried(random, &paths));
    let (mut main, mut paths) = nodes(random, Graph::new(INPUTS));
    if random.u32(..3) == 0 {
        main = main.repeat("run", None, &format!("{} count=count", carried(random, &paths)));
        paths[0].extend(["run.x", "run.y"].map(String::from));
        paths[1].push("run.gain".to_owned());
    }
    main = main.kernel("sum", "total", &format!("x={}", pick(random, &paths[0])));
    let outputs: String =
        (0..random.u32(..4)).map(|k| format!("o{k}={} ", pick(random, &paths[k as usize % 2]))).collect();
    document(KERNELS, &[("main", main.outputs(&format!("{outputs} sum=sum.out"))), ("pass", pass)])
}

#[test]
fn the_optimiser_keeps_results_and_adds_no_fault_or_copy() {
    let count = std::env::var("WEFT_RANDOM_GRAPHS").map_or(100, |count| count.parse().unwrap());
    let mut compared = 0;
    for seed in 0..count {
        let mut random = Rng::with_seed(seed);
        let text = random_document(&mut random);
        let lengths = [[70, 70], [70, 70], [90, 50], [50, 90], [0, 50]][random.usize(..5)];
        let inputs = [
            ("x", floats(&lengths[..1])),
            ("y", floats(&lengths[1..])),
            ("gain", 0.5_f32.into()),
            ("count", random.i32(0..4).into()),
        ];
        let project = Project::new(Document::parse(&text, "random.ron").unwrap(), Path::new("random.ron"), []);
        let program = project.check().lower("main").unwrap();
        let modules = [false, true].map(|optimise| Module::from_program(program.clone(), &options(optimise)).unwrap());
        let mut sessions = modules.map(|module| session_of(&module, &inputs, &Processor::Interpreter));
        let [Ok(wanted), found] = sessions.each_mut().map(frame) else { continue };
        let context = format!("seed {seed}, lengths {lengths:?}: {}", &text[text.find("graphs:").unwrap()..]);
        assert_same(&found.unwrap_or_else(|error| panic!("{error}\n{context}")), &wanted, &context);
        let [plain, optimised] = sessions.map(|session| session.statistics());
        // Numbers may be copied, but no array.
        assert!(optimised.copied_bytes < plain.copied_bytes + 200, "{optimised:?} against {plain:?}\n{context}");
        compared += 1;
    }
    assert!(compared > count / 2);
}
