use std::fs;

use tempfile::TempDir;
use weft_graph::Project;
use weft_runtime::{Module, Options, Processor, Session};

use crate::{assert_one_error, errors};

const LIBRARY: [(&str, &str); 2] = [
    ("numbers.weft", "/// From the library.\nconst N: i32 = 1;\n/// Also.\nconst M: i32 = 10;"),
    (
        "graphs.ron",
        r#"Document(version: 1, graphs: {
            /// Documented, and so public.
            "one": Graph(nodes: {"inner": Call(graph: "hidden")}, outputs: {"out": Wire("inner.out")}),
            "hidden": Graph(outputs: {"out": Value("N")}),
        })"#,
    ),
];

/// Writes the files and loads the first.
fn load(files: &[(&str, &str)]) -> Project {
    load_in(&TempDir::new().unwrap(), files)
}

fn load_in(folder: &TempDir, files: &[(&str, &str)]) -> Project {
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Project::load(&folder.path().join(files[0].0), LIBRARY).unwrap()
}

fn importing(import: &[&str], graphs: &str) -> String {
    format!("Document(version: 1,\nimport: {import:?},\ngraphs: {{{graphs}}})")
}

fn yielding(graph: &str, expression: &str) -> String {
    format!(r#""{graph}": Graph(outputs: {{"out": Value("{expression}")}}),"#)
}

fn calling(graph: &str) -> String {
    format!(r#""main": Graph(nodes: {{"step": Call(graph: "{graph}")}}, outputs: {{"out": Wire("step.out")}}),"#)
}

#[track_caller]
fn assert_yields(files: &[(&str, &str)], expected: i32) {
    let folder = TempDir::new().unwrap();
    let program = load_in(&folder, files).check().lower("main").unwrap_or_else(|errors| panic!("{errors}"));
    let module = Module::from_program(program, &Options::default()).unwrap();
    let mut session = Session::new(&Processor::Interpreter, &module).unwrap();
    session.run().unwrap();
    assert_eq!(session.read("out").unwrap(), expected.into());
}

#[test]
fn imports_shadow_the_library() {
    let main = importing(&["own.weft"], &yielding("main", "N + M + 100 * std::N + 1000 * own::N"));
    assert_yields(&[("main.ron", &main), ("own.weft", "const N: i32 = 2;")], 2112);

    let other = importing(&[], &yielding("one", "2"));
    for (name, own, expected) in [("one", "", 2), ("std::one", "", 1), ("one", "one", 3), ("other::one", "one", 2)] {
        let own = if own.is_empty() { String::new() } else { yielding(own, "3") };
        let main = importing(&["other.ron"], &(calling(name) + &own));
        assert_yields(&[("main.ron", &main), ("other.ron", &other)], expected);
    }
}

#[test]
fn an_import_is_relative_to_the_file_that_names_it() {
    let main = importing(&["../части/première partie.ron"], &calling("première_partie::seven"));
    let part = importing(&["数\\n.WEFT"], &yielding("seven", "n::N"));
    let source = "\u{feff}// saved on Windows\r\nconst N: i32 =\r\n\t7;\r\n";
    assert_yields(&[("a/main.ron", &main), ("части/première partie.ron", &part), ("части/数/n.WEFT", source)], 7);
}

#[test]
fn a_called_graph_reads_its_own_files() {
    let part = r#""pass": Graph(
            inputs: {"x": Input(type: "NdArray<i32>", file: "x.csv"), "step": Input(type: "NdArray<i32>", file: "step.csv")},
            nodes: {"sum": Expr(code: "x + step", args: {"x": Wire("x"), "step": Wire("step")})},
            outputs: {"x": Wire("sum")}),
        "all": Graph(
            nodes: {
                "loop": Repeat(graph: "pass", count: Value("3")),
                "skipped": If(when: Value("false"), then: "pass"),
                "given": Call(graph: "pass", args: {"x": Wire("loop.x"), "step": Wire("skipped.x")}),
                "first": Expr(code: "given.x[0]", args: {"given": Wire("given")}),
            },
            outputs: {"out": Wire("first")})"#;
    let (main, part) = (importing(&["part/sums.ron"], &calling("all")), importing(&[], part));
    assert_yields(&[("main.ron", &main), ("part/sums.ron", &part), ("part/x.csv", "100"), ("part/step.csv", "2")], 206);
}

#[test]
fn two_types_of_one_name_are_told_apart() {
    let graphs = r#""main": Graph(nodes: {"step": Kernel(name: "b::go", args: {"p": Value("a::P { x: 1 }")})})"#;
    let main = importing(&["a.weft", "b.weft"], graphs);
    let other = "struct P { y: i32 } #[kernel] fn go(p: P) {}";
    let project = load(&[("main.ron", &main), ("a.weft", "struct P { x: i32 }"), ("b.weft", other)]);
    assert_one_error(&project, &["takes `P`, but is given `P`", "two files each declare a type of this name"]);
}

#[test]
fn a_file_that_is_reached_twice_is_one_file() {
    let main =
        importing(&["left.ron", "shared.weft", "./shared.weft"], &yielding("main", "left::twice(Pair { a: 4 })"));
    let left =
        r#"Document(version: 1, import: ["shared.weft"], source: "fn twice(p: Pair) -> i32 { 2 * p.a }", graphs: {})"#;
    assert_yields(&[("main.ron", &main), ("left.ron", left), ("shared.weft", "struct Pair { a: i32 }")], 8);
}

#[test]
fn the_library_keeps_undocumented_graphs_to_itself() {
    let project = load(&[("main.ron", &importing(&[], &calling("std::hidden")))]);
    assert_one_error(&project, &["there is no graph `std::hidden`"]);
    let offered: Vec<_> = project.check().catalogue().graphs.into_iter().map(|offer| offer.name).collect();
    assert_eq!(offered, ["main", "std::one"]);
}

#[test]
fn a_name_in_two_imports_is_ambiguous() {
    let (main, other) = (importing(&["a.ron", "b.ron"], &calling("same")), importing(&[], &yielding("same", "1")));
    let project = load(&[("main.ron", &main), ("a.ron", &other), ("b.ron", &other)]);
    assert_one_error(&project, &["`same` is ambiguous", "`a::same` or `b::same`", "node `step`"]);
}

#[test]
fn a_missing_import_is_one_error_and_can_be_watched_for() {
    let project = load(&[("main.ron", &importing(&["gone.weft"], &(calling("there") + &yielding("other", "GONE"))))]);
    assert_one_error(&project, &["cannot read", "gone.weft", "main.ron:2:"]);
    assert!(project.files()[0].ends_with("gone.weft"));
}

#[test]
fn imports_may_not_form_a_cycle() {
    let project = load(&[("a.ron", &importing(&["b.ron"], "")), ("b.ron", &importing(&["a.ron"], ""))]);
    assert_one_error(&project, &["imports form a cycle", "a.ron` imports `", "b.ron:2:"]);
}

#[test]
fn what_cannot_be_imported_is_named() {
    for (import, wanted) in [
        (&["data.npy"][..], "an import is a `.weft` file or a `.ron` document"),
        (&["std.weft"], "would hide the standard library"),
        (&["a.weft", "more.weft/a.weft"], "would both be imported as `a`"),
        (&["more.weft"], "which is not a file"),
    ] {
        let main = importing(import, "");
        assert_one_error(&load(&[("main.ron", &main), ("a.weft", ""), ("more.weft/a.weft", "")]), &[wanted]);
    }
}

#[test]
fn an_error_in_an_imported_graph_shows_both_files() {
    let other = importing(&[], r#""odd": Graph(outputs: {"out": Wire("nothing")})"#);
    let project = load(&[("main.ron", &importing(&["other.ron"], &calling("odd"))), ("other.ron", &other)]);
    assert_one_error(&project, &["no input or node `nothing`", "other.ron:3:", "main.ron:3:", "node `step`"]);
}

#[test]
fn imports_are_nested_no_deeper_than_the_limit() {
    let chain = |length: usize| {
        let texts: Vec<_> =
            (0..length).map(|n| (format!("{n}.ron"), importing(&[&format!("{}.ron", n + 1)], ""))).collect();
        let (last, end) = (format!("{length}.ron"), importing(&[], ""));
        let files = texts.iter().map(|(name, text)| (name.as_str(), text.as_str()));
        load(&files.chain([(last.as_str(), end.as_str())]).collect::<Vec<_>>())
    };
    assert_eq!(errors(&chain(weft_graph::limits::IMPORT_DEPTH)), [""; 0]);
    assert_one_error(&chain(weft_graph::limits::IMPORT_DEPTH + 1), &["imports are nested past the limit"]);
}
