//! Random graphs of kernels that are nearly fit to fuse, on arrays of unequal lengths.

use std::path::Path;

use fastrand::Rng;
use weft_graph::Project;
use weft_graph::document::Document;

use crate::fusion::KERNELS;
use crate::writing::Graph;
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

fn document(random: &mut Rng) -> String {
    let mut graph = Graph::new("x: NdArray<f32>; y: NdArray<f32>");
    let mut arrays = vec!["x".to_owned(), "y".to_owned()];
    for node in (0..random.u32(2..10)).map(|k| format!("n{k}")) {
        let (kernel, ports) = random.choice(PORTS).unwrap();
        let args: String = ports.iter().map(|port| format!("{port}={} ", pick(random, &arrays))).collect();
        graph = graph.kernel(&node, kernel, &args);
        arrays.push(format!("{node}.dst"));
        arrays.extend((kernel == "split").then(|| format!("{node}.rest")));
    }
    graph = graph.kernel("sum", "total", &format!("x={}", pick(random, &arrays)));
    let outputs: String = (0..random.u32(..3)).map(|k| format!("o{k}={} ", pick(random, &arrays))).collect();
    graph.main(KERNELS, &format!("{outputs} sum=sum.out"))
}

#[test]
fn the_optimiser_keeps_results_and_adds_no_fault_or_copy() {
    let count = std::env::var("WEFT_RANDOM_GRAPHS").map_or(100, |count| count.parse().unwrap());
    let mut compared = 0;
    for seed in 0..count {
        let mut random = Rng::with_seed(seed);
        let text = document(&mut random);
        let lengths = [[7, 7], [7, 7], [9, 5], [5, 9], [0, 4]][random.usize(..5)];
        let inputs = [("x", floats(&lengths[..1])), ("y", floats(&lengths[1..]))];
        let project = Project::new(Document::parse(&text, "random.ron").unwrap(), Path::new("random.ron"), []);
        let program = project.check().lower("main").unwrap();
        let modules = [false, true].map(|optimise| Module::from_program(program.clone(), &options(optimise)).unwrap());
        let mut sessions = modules.map(|module| session_of(&module, &inputs, &Processor::Interpreter));
        let [Ok(wanted), found] = sessions.each_mut().map(frame) else { continue };
        let context = format!("seed {seed}, lengths {lengths:?}: {}", &text[text.find("graphs:").unwrap()..]);
        assert_same(&found.unwrap_or_else(|error| panic!("{error}\n{context}")), &wanted, &context);
        let [plain, optimised] = sessions.map(|session| session.statistics());
        assert!(optimised.copied_bytes <= plain.copied_bytes, "{optimised:?} against {plain:?}\n{context}");
        compared += 1;
    }
    assert!(compared > count / 2);
}
