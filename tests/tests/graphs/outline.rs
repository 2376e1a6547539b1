use weft_graph::check::Port;
use weft_graph::types::{Type, WireType};

use crate::{document, project};

const SOURCE: &str = "
/// Multiplies.
#[kernel]
fn scale<T>(#[default(2)] #[range(0..=8)] times: i32, x: &NdArray<T>, #[shape(x.shape)] y: &mut NdArray<T>) -> i32 {
    for i in y { y[i] = x[i] * times as T; }
    times
}";

const GRAPHS: &str = r#"
"main": Graph(
    inputs: {"x": Input(type: "NdArray<f32>")},
    nodes: {
        "good": Kernel(name: "scale", args: {"x": Wire("x")}),
        "loose": Kernel(name: "scale"),
        "after": Expr(code: "n + 1", args: {"n": Wire("loose.out")}),
        "inner": Call(graph: "same", args: {"x": Wire("good.y")}),
    },
    outputs: {"good": Wire("inner.x"), "bad": Wire("after")},
),
/// Changes nothing.
"same": Graph(inputs: {"x": Input()}, outputs: {"x": Wire("x")})"#;

fn names(ports: &[Port]) -> Vec<&str> {
    ports.iter().map(|port| port.name.as_str()).collect()
}

#[test]
fn ports_are_shown_whatever_the_errors() {
    let project = project(&document(SOURCE, GRAPHS));
    let checked = project.check();
    let (graphs, floats) = (&checked.outline().graphs, Some(WireType::array(Type::F32, 1)));
    let nodes = &graphs["main"].nodes;
    for name in ["good", "loose"] {
        assert_eq!(names(&nodes[name].inputs), ["times", "x", "y"]);
        assert_eq!(names(&nodes[name].outputs), ["y", "out"]);
        assert_eq!(nodes[name].doc, "Multiplies.");
    }
    let [times, x, y] = &nodes["good"].inputs[..] else { panic!("there are three ports") };
    assert_eq!((times.required, times.default.as_deref(), times.range), (false, Some("2"), Some((0.0, 8.0))));
    assert_eq!((x.required, x.type_text.as_str(), &x.ty), (true, "NdArray<T>", &floats));
    assert!(y.shaped && y.writable && !y.required);
    assert_eq!(graphs["same"].outputs["x"], floats);

    let broken: Vec<_> = nodes.iter().filter(|(_, node)| node.broken).map(|(name, _)| name).collect();
    assert_eq!(broken, ["loose", "after"]);
}

#[test]
fn what_works_of_a_broken_graph_can_be_run_and_previewed() {
    let project = project(&document(SOURCE, GRAPHS));
    let mut checked = project.check();
    assert!(checked.lower("main").unwrap_err().to_string().contains("`x` needs an argument"));
    let previews = [("first", "good.out"), ("second", "loose.y"), ("third", "good.nothing"), ("fourth", "gone")];
    let program = weft_graph::ir::verify(checked.lower_partly("main", &previews).unwrap()).unwrap();
    assert_eq!(program.outputs.iter().map(|output| &output.name).collect::<Vec<_>>(), ["good", "first"]);
}

#[test]
fn the_catalogue_offers_kernels_and_graphs() {
    let project = project(&document(SOURCE, GRAPHS));
    let catalogue = project.check().catalogue();
    let (kernel, graph) = (&catalogue.kernels[0], &catalogue.graphs[1]);
    assert_eq!((kernel.name.as_str(), names(&kernel.outputs)), ("scale", vec!["y", "out"]));
    assert_eq!(
        (graph.name.as_str(), graph.doc.as_str(), names(&graph.inputs)),
        ("same", "Changes nothing.", vec!["x"])
    );
}

#[test]
fn only_a_graph_with_typed_inputs_can_be_run() {
    let project = project(&document("", r#""same": Graph(inputs: {"x": Input()}, outputs: {"x": Wire("x")})"#));
    let mut checked = project.check();
    assert_eq!(checked.diagnostics(), []);
    assert!(checked.lower("same").unwrap_err().to_string().contains("the input `x` needs a `type`"));
    assert!(checked.lower("sane").unwrap_err().to_string().contains("did you mean `same`?"));
}
