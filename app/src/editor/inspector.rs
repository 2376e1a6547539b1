//! The panel with all that can be said of the selected node, or else of the graph and the document.

use egui::{Id, Rect, Ui, vec2};
use weft_graph::document::edit::{Edit, GraphEdit, Port, Socket};
use weft_graph::document::{Argument, Input, Node, OUTPUTS};

use super::action::Action;
use super::board::{Card, Inlet, Kind};
use super::command::Command;
use super::field::{self, name_widget};
use super::rows::{self, Row};
use super::scene::Scene;
use super::theme::{self, Palette};
use super::trail::Trail;

const LABEL_WIDTH: f32 = 76.0;

/// The line in which a node is renamed.
pub fn name_id(node: &str) -> Id {
    Id::new(("inspector", node, "Name"))
}

struct Inspector<'a> {
    scene: &'a Scene<'a>,
    /// Keeps text that is being typed for one node away from another.
    owner: &'a str,
    actions: &'a mut Vec<Action>,
}

pub fn show(ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
    let only =
        scene.selection.first().filter(|_| scene.selection.len() == 1).and_then(|name| scene.board.cards.get(name));
    let mut inspector = Inspector { scene, owner: only.map_or("", |card| &card.name), actions };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match only {
        Some(card) => inspector.show_card(ui, card),
        None => inspector.show_graph(ui),
    });
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.label(egui::RichText::new(text.to_uppercase()).small().weak());
}

fn room(ui: &mut Ui) -> Rect {
    ui.allocate_space(vec2(ui.available_width(), theme::card::ROW)).1
}

fn optional(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

fn parse_range(text: &str) -> Option<(f64, f64)> {
    let (low, high) = text.split_once("..=").or(text.split_once("..")).or(text.split_once(','))?;
    Some((low.trim().parse().ok()?, high.trim().parse().ok()?))
}

impl Inspector<'_> {
    fn line(&self, ui: &mut Ui, label: &str, text: &str) -> Option<String> {
        let mut rect = room(ui);
        field::paint_line(ui, rect, egui::Align::Min, field::plain(label, theme::TEXT, 1.0, Palette::of(ui).weak));
        rect.min.x += LABEL_WIDTH;
        field::line(ui, Id::new(("inspector", self.owner, label)), rect, label, text, 1.0)
    }

    fn text(&self, ui: &mut Ui, label: &str, text: &mut String) {
        self.line(ui, label, text).into_iter().for_each(|new| *text = new);
    }

    fn optional_text(&self, ui: &mut Ui, label: &str, text: &mut Option<String>) {
        self.line(ui, label, text.as_deref().unwrap_or_default()).into_iter().for_each(|new| *text = optional(new));
    }

    fn row(&self, rect: Rect, name: &str) -> Row {
        Row { id: Id::new(("inspector value", self.owner, name)), rect, zoom: 1.0, role: "Setting" }
    }

    fn show_graph(&mut self, ui: &mut Ui) {
        let (scene, name) = (self.scene, self.scene.trail.graph());
        let inputs = scene.graph().into_iter().flat_map(|graph| &graph.inputs);
        let inputs: Vec<_> = inputs.filter(|(name, input)| rows::has_value(scene, name, input)).collect();
        if !inputs.is_empty() {
            heading(ui, if scene.trail.calls.is_empty() { "Inputs" } else { "Defaults" });
        }
        for (name, input) in inputs {
            let row = self.row(room(ui), name);
            if ui.is_rect_visible(row.rect) {
                rows::input_value(ui, row, scene, (name, input), self.actions);
            }
        }
        heading(ui, "Graphs");
        ui.horizontal_wrapped(|ui| {
            for graph in scene.document.graphs.keys() {
                if ui.selectable_label(graph == name, graph).clicked() {
                    self.actions.push(Action::Go(Trail::to(scene.document, graph)));
                }
            }
            self.actions.extend(
                ui.button("+")
                    .on_hover_text(Command::NewGraph.label())
                    .clicked()
                    .then_some(Action::Command(Command::NewGraph)),
            );
        });
        if let Some(to) = self.line(ui, "Name", name) {
            self.actions.push(Action::Edit(vec![Edit::RenameGraph { from: name.to_owned(), to }], None));
        }
        if let Some(imports) = self.line(ui, "Imports", &scene.document.import.join("; ")) {
            let imports = imports.split(';').filter_map(|name| optional(name.trim().to_owned()));
            self.actions.push(Action::Edit(vec![Edit::SetImports(imports.collect())], None));
        }
        if name != super::trail::MAIN && scene.trail.calls.is_empty() && ui.button("Remove this graph").clicked() {
            self.actions.push(Action::Edit(vec![Edit::RemoveGraph(name.to_owned())], None));
        }
    }

    fn show_card(&mut self, ui: &mut Ui, card: &Card) {
        heading(ui, &format!("{:?}", card.kind));
        if card.name != OUTPUTS
            && let Some(to) = self.line(ui, "Name", &card.name)
        {
            self.actions.push(Action::edit(GraphEdit::Rename { from: card.name.clone(), to }));
        }
        if let Some(input) = self.scene.graph().and_then(|graph| graph.inputs.get(&card.name)) {
            self.show_input(ui, &card.name, input);
        } else if let Some(node) = self.scene.graph().and_then(|graph| graph.nodes.get(&card.name)) {
            self.show_node(ui, card, node);
        }
        card.errors.iter().for_each(|error| _ = ui.colored_label(Palette::of(ui).error, error));
        if !card.doc.is_empty() {
            ui.weak(card.doc.replace('\n', " "));
        }
        if card.inlets.iter().any(|inlet| !inlet.spare) {
            heading(ui, "Ports");
        }
        for inlet in card.inlets.iter().filter(|inlet| !inlet.spare) {
            let (size, layout) =
                (vec2(ui.available_width(), theme::card::ROW), egui::Layout::right_to_left(egui::Align::Center));
            ui.allocate_ui_with_layout(size, layout, |ui| self.show_port(ui, card, inlet));
        }
        if let Some(spare) = card.inlets.last().filter(|inlet| inlet.spare && card.kind != Kind::Heap)
            && ui.button("Add a constant").clicked()
            && let GraphEdit::Connect(socket, _) = self.scene.board.connect_edit("value", card.socket(spare))
        {
            self.actions.push(Action::edit(GraphEdit::Connect(socket, Some(Argument::Value("0.0".to_owned())))));
        }
        let mut with_packs = self.scene.board.layout.unfolded.contains(&card.name);
        if card.kind.yields_members() && ui.checkbox(&mut with_packs, "Show ports for whole packs").changed() {
            self.actions.push(Action::unfold(self.scene.board, &card.name));
        }
    }

    fn show_input(&mut self, ui: &mut Ui, name: &str, input: &Input) {
        let mut new = input.clone();
        self.optional_text(ui, "Type", &mut new.ty);
        self.optional_text(ui, "Default", &mut new.default);
        self.optional_text(ui, "File", &mut new.file);
        match self.line(ui, "Range", &input.range.map(|(low, high)| format!("{low}..={high}")).unwrap_or_default()) {
            Some(text) if text.is_empty() || parse_range(&text).is_some() => new.range = parse_range(&text),
            Some(_) => self.actions.push(Action::Say("A range is two numbers, as in `0..=1`".to_owned())),
            None => {}
        }
        if new != *input {
            self.actions.push(Action::edit(GraphEdit::PutInput(name.to_owned(), new)));
        }
    }

    fn show_node(&mut self, ui: &mut Ui, card: &Card, node: &Node) {
        let mut new = node.clone();
        match &mut new {
            Node::Kernel { name, .. } => self.text(ui, "Kernel", name),
            Node::Expr { code, .. } => self.text(ui, "Code", code),
            Node::Array { of, shape, .. } => {
                self.text(ui, "Element", of);
                ui.horizontal(|ui| {
                    ui.add_sized([LABEL_WIDTH - 6.0, 0.0], egui::Label::new(""));
                    for axes in 1..=4 {
                        if ui.selectable_label(shape.len() == axes, format!("{axes}-D")).clicked() {
                            shape.resize(axes, Argument::Value("1".to_owned()));
                        }
                    }
                });
            }
            Node::Pack { ty, .. } => self.optional_text(ui, "Type", ty),
            Node::Call { graph, .. } => self.text(ui, "Graph", graph),
            Node::Repeat { graph, until, .. } => {
                self.text(ui, "Graph", graph);
                self.optional_text(ui, "Until", until);
            }
            Node::If { then, otherwise, .. } => {
                self.text(ui, "Then", then);
                self.optional_text(ui, "Otherwise", otherwise);
            }
            Node::Heap { .. } | Node::State { .. } | Node::Frame => {}
        }
        if new != *node {
            self.actions.push(Action::edit(GraphEdit::PutNode(card.name.clone(), new)));
        }
    }

    fn show_port(&mut self, ui: &mut Ui, card: &Card, inlet: &Inlet) {
        let menu = ui.menu_button("…", |ui| rows::port_menu(ui, self.scene, card, inlet, self.actions)).response;
        name_widget(&menu, egui::WidgetType::Button, || format!("Menu of {}", inlet.label));
        let mut rect = room(ui);
        if card.inlets.last().is_some_and(|last| last.spare) && matches!(inlet.port, Port::Named(_)) {
            let (name, rest) = rect.split_left_right_at_fraction(0.35);
            let id = Id::new(("inspector port", self.owner, &inlet.label));
            if let Some(to) = field::line(ui, id, name, &format!("Name of {}", inlet.label), &inlet.label, 1.0) {
                self.actions.push(Action::edit(GraphEdit::RenamePort {
                    node: card.name.clone(),
                    from: inlet.label.clone(),
                    to,
                }));
            }
            rect = rest.with_min_x(rest.left() + 6.0);
        }
        if rows::takes_value(card, inlet) {
            rows::port_value(ui, self.row(rect, &inlet.label), card, inlet, self.actions);
        } else {
            self.show_wire(ui, rect, card.socket(inlet), inlet);
        }
    }

    /// A wire's path can be typed, which reaches members that have no port, such as `corners.2`.
    fn show_wire(&mut self, ui: &mut Ui, rect: Rect, socket: Socket, inlet: &Inlet) {
        let (id, name) = (self.row(rect, &inlet.label).id, format!("Wire of {}", inlet.label));
        let text = inlet.wire().unwrap_or_default();
        let wire = field::Field {
            id,
            label: &inlet.label,
            name: &name,
            text,
            is_default: true,
            ty: None,
            range: None,
            zoom: 1.0,
        };
        if let Some(path) = wire.show(ui, rect).0 {
            let board = self.scene.board;
            self.actions.push(Action::edit(if path.is_empty() {
                board.disconnect_edit(socket)
            } else {
                board.connect_edit(&path, socket)
            }));
        }
    }
}
