use crate::document::Document;

fn formatted(text: &str) -> String {
    let once = Document::parse(text, "test.ron").unwrap().to_ron();
    assert_eq!(Document::parse(&once, "test.ron").unwrap().to_ron(), once, "it did not settle");
    once
}

const CANONICAL: &str = r####"// About the file.
Document(
    version: 1,
    import: ["relax.weft"],
    source: r##"
// Not a comment of the document: "#
const A: f32 = 1.0;
"##,
    graphs: {
        "main": Graph(
            inputs: {
                "n": Input(type: "i32", default: "500", range: (1, 5000.5)), // Beside an input.
            },
            nodes: {
                /* Above a node, /* nested */. */
                "a": Array(of: "f32", shape: [Wire("n"), Value("2")], fill: Value("A")),
                "b": Expr(
                    code: "x / 2.0",
                    args: {
                        // Above an argument.
                        "x": Wire("a"),
                    },
                ),
                "c": Heap(items: [Wire("a")]),
                "d": Pack(),
                "e": Repeat(graph: "idle", count: Wire("n"), until: "done"),
                "f": If(when: Value("true"), then: "idle", otherwise: "idle"),
                "g": State(init: Wire("n"), next: Wire("g")),
                "h": Frame(),
                // After the last node.
            },
            outputs: {"out": Wire("b")},
        ),
        "idle": Graph(),
    },
    layout: (
        graphs: {
            "main": (
                positions: {
                    "(outputs)": (400, -20),
                    "a": (0, 10.5),
                },
                previews: ["a"],
                notes: [
                    (text: "two\nlines", at: (1, 2), size: (3, 4)),
                ],
            ),
        },
    ),
)
// After the file.
"####;

#[test]
fn the_canonical_form_is_kept_whatever_the_line_endings() {
    assert_eq!(formatted(CANONICAL), CANONICAL);
    assert_eq!(formatted(&format!("\u{feff}{}", CANONICAL.replace('\n', "\r\n"))), CANONICAL);
}

#[test]
fn a_comment_between_any_two_tokens_is_kept_and_changes_nothing_else() {
    let text = r#"Document ( version : 1 , import : [ ] , graphs : { "main" : Graph ( nodes : { "a" : Array (
        of : "f32" , shape : [ Value ( "1" ) , Value ( "2" ) ] , fill : Some ( Value ( "3.0" ) ) ) , "b" : Frame ( ) }
        , outputs : { } ) } , layout : ( later : [ '"' , 2 ] ) ) "#;
    let plain = Document::parse(text, "test.ron").unwrap();
    for comment in [" // one\n", " /* one */ ", "\n// one\n", " /* two */ // one\n /* three\n */ "] {
        for (at, _) in text.match_indices(' ') {
            let saved = formatted(&format!("{}{comment}{}", &text[..at], &text[at..]));
            for word in ["one", "two", "three"] {
                assert_eq!(saved.matches(word).count(), comment.matches(word).count(), "{saved}");
            }
            assert_eq!(Document::parse(&saved, "test.ron").unwrap().graphs, plain.graphs);
        }
    }
}

#[test]
fn any_source_text_comes_back() {
    for source in ["\"", "\"#\"##", "\\n", "a\rb", "\0", "é\u{202e}", "*/ //"] {
        let document = Document { source: source.to_owned(), ..Document::default() };
        assert_eq!(Document::parse(&document.to_ron(), "test.ron").unwrap().source, source);
    }
}

#[test]
fn unknown_layout_is_ignored() {
    for layout in
        ["()", "{}", "Layout(zoom: 2.0)", "(graphs: {\"main\": (colour: Red)})", "{\"main\": {\"a\": (1, 2)}}"]
    {
        let text = format!("Document(version: 1, graphs: {{}}, layout: {layout})");
        assert_eq!(formatted(&text), "Document(\n    version: 1,\n    graphs: {},\n)\n");
    }
}
