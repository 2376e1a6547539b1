//! The canvas on which a graph is wired.

mod camera;
mod face;
mod notes;
mod route;
mod widget;
mod wires;

use std::collections::{BTreeSet, HashMap};

use egui::emath::TSTransform;
use egui::{Key, PointerButton, Pos2, Rect, Response, Sense, StrokeKind, Ui, Vec2, WidgetType};
use weft_graph::document::Note;
use weft_graph::document::edit::GraphEdit;

use self::camera::Camera;
use self::face::Face;
pub use self::notes::Sheet;
use self::widget::Grabbed;
use self::wires::Loose;
use super::action::Action;
use super::board::{Board, Card, Wire};
use super::field::name_widget;
use super::scene::Scene;
use super::theme::{Palette, card};

enum Gesture {
    /// Cards, and perhaps the sheet that carries them. The document changes when they are dropped.
    Move {
        cards: BTreeSet<String>,
        sheet: Option<Sheet>,
    },
    Wire(Loose),
    /// With what was selected before, if it is to be kept.
    Box(BTreeSet<String>),
}

#[derive(Default)]
pub struct Canvas {
    /// For each graph in which the user has moved or edited. The others are shown whole.
    cameras: HashMap<String, Camera>,
    camera: Camera,
    panel: Option<Rect>,
    /// With the point of the canvas at which it began.
    gesture: Option<(Gesture, Pos2)>,
    pointer: Pos2,
}

fn whole(board: &Board) -> Rect {
    let all = Sheet::all(&board.layout).fold(board.bounds(|_| true), |all, (_, note)| all | notes::rect_of(note));
    // An empty graph leaves room for nodes before its outputs.
    if board.cards.len() == 1 { all.with_min_x(all.left() - 3.0 * card::WIDTH) } else { all }
}

impl Canvas {
    fn panel(&self) -> Rect {
        self.panel.unwrap_or(Rect::ZERO)
    }

    fn to_screen(&self) -> TSTransform {
        self.camera.to_screen(self.panel())
    }

    pub fn point_at(&self, screen: Pos2) -> Pos2 {
        (self.to_screen().inverse() * screen).round()
    }

    /// Where on the screen something new should go: at the pointer, if that is over the canvas.
    pub fn spot(&self, context: &egui::Context) -> Pos2 {
        context.pointer_latest_pos().filter(|at| self.panel().contains(*at)).unwrap_or(self.panel().center())
    }

    /// Keeps the view as it is from now on.
    pub fn hold(&mut self, graph: &str) {
        self.cameras.entry(graph.to_owned()).or_insert(self.camera);
    }

    pub fn fit_all(&mut self, graph: &str) {
        self.cameras.remove(graph);
    }

    pub fn fit(&mut self, graph: &str, bounds: Rect) {
        self.cameras.insert(graph.to_owned(), Camera::showing(bounds, self.panel().size()));
    }

    pub fn is_in_view(&self, bounds: Rect) -> bool {
        self.panel().contains_rect(self.to_screen() * bounds) && self.to_screen().scaling >= card::LEGIBLE_ZOOM
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
        let (panel, graph) = (ui.max_rect(), scene.trail.graph());
        ui.set_clip_rect(panel);
        let background = ui.interact(panel, ui.id().with("canvas"), Sense::CLICK | Sense::DRAG);
        name_widget(&background, WidgetType::Other, || "Canvas".to_owned());
        self.panel = Some(panel);
        self.camera =
            self.cameras.get(graph).copied().unwrap_or_else(|| Camera::showing(whole(scene.board), panel.size()));
        if self.camera.steer(&background) {
            self.cameras.insert(graph.to_owned(), self.camera);
        }
        self.pointer = ui.ctx().pointer_latest_pos().map_or(self.pointer, |at| self.to_screen().inverse() * at);
        self.paint_grid(ui);
        self.show_sheets(ui, scene.board, actions);
        self.paint_wires(ui, scene);
        self.show_cards(ui, scene, actions);
        self.sense_background(ui, &background, scene, actions);
        self.follow_gesture(ui, scene, actions);
    }

    fn paint_grid(&self, ui: &Ui) {
        let (panel, to_screen, palette) = (self.panel(), self.to_screen(), Palette::of(ui));
        ui.painter().rect_filled(panel, 0.0, palette.canvas);
        let step = card::GRID * to_screen.scaling * (1.0 / to_screen.scaling).log2().round().exp2();
        let lines = |from: f32, to: f32, origin: f32| {
            let first = from + (origin - from).rem_euclid(step);
            (0..).map(move |count| (first + count as f32 * step).round()).take_while(move |at| *at < to)
        };
        let mut dots = egui::Mesh::default();
        for x in lines(panel.left(), panel.right(), to_screen.translation.x) {
            for y in lines(panel.top(), panel.bottom(), to_screen.translation.y) {
                dots.add_colored_rect(Rect::from_min_size(Pos2::new(x, y), Vec2::splat(2.0)), palette.grid);
            }
        }
        ui.painter().add(dots);
    }

    /// How far the gesture has gone.
    fn travel(&self) -> Vec2 {
        self.gesture.as_ref().map_or(Vec2::ZERO, |(_, start)| (self.pointer - *start).round())
    }

    fn carried(&self, is_carried: bool) -> TSTransform {
        self.to_screen() * TSTransform::from_translation(if is_carried { self.travel() } else { Vec2::ZERO })
    }

    fn carries(&self, card: &Card) -> bool {
        matches!(&self.gesture, Some((Gesture::Move { cards, .. }, _)) if cards.contains(&card.name))
    }

    fn transform_of(&self, card: &Card) -> TSTransform {
        self.carried(self.carries(card))
    }

    fn begin(&mut self, ui: &Ui, board: &Board, gesture: Gesture) {
        let origin = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.primary_down()));
        let (None, Some(origin)) = (&self.gesture, origin.map(|origin| self.to_screen().inverse() * origin)) else {
            return;
        };
        // When frames are slow, egui gives a drag to whatever the pointer has moved on to.
        let port = wires::port_at(board, origin).filter(|_| self.to_screen().scaling >= card::LEGIBLE_ZOOM);
        self.gesture = Some((port.map_or(gesture, |end| Gesture::Wire(Loose::from(board, end))), origin));
    }

    fn show_sheets(&mut self, ui: &mut Ui, board: &Board, actions: &mut Vec<Action>) {
        for (sheet, note) in Sheet::all(&board.layout) {
            let is_carried =
                matches!(&self.gesture, Some((Gesture::Move { sheet: own, .. }, _)) if *own == Some(sheet));
            if sheet.show(ui, board, note, self.carried(is_carried), actions) {
                let is_inside = |card: &&Card| {
                    matches!(sheet, Sheet::Frame(_)) && notes::rect_of(note).contains(card.rect().center())
                };
                let cards = board.cards.values().filter(is_inside).map(|card| card.name.clone()).collect();
                self.begin(ui, board, Gesture::Move { cards, sheet: Some(sheet) });
            }
        }
    }

    /// The card that is being dragged alone, and the wire that it would go into.
    fn insertion<'a>(&self, board: &'a Board) -> Option<(&'a Card, Wire)> {
        let Some((Gesture::Move { cards, sheet: None }, _)) = &self.gesture else { return None };
        let card = board.cards.get(cards.first().filter(|_| cards.len() == 1)?)?;
        Some((card, wires::under(board, card, card.rect().translate(self.travel()))?))
    }

    fn paint_wires(&self, ui: &Ui, scene: &Scene) {
        let (board, palette, zoom) = (scene.board, Palette::of(ui), self.to_screen().scaling);
        let opened = self.insertion(board).map(|(_, wire)| wire);
        // Wires hold still for a card that is carried, so that it can be dropped on one.
        let resting = board.cards.values().filter(|card| zoom >= card::LEGIBLE_ZOOM && !self.carries(card));
        let obstacles: Vec<_> = resting.map(|card| self.to_screen() * card.rect()).collect();
        let lifted = if let Some((Gesture::Wire(loose), _)) = &self.gesture { loose.lifted.as_ref() } else { None };
        for wire in board.wires.iter().filter(|wire| lifted.is_none_or(|lifted| *lifted != board.destination(wire))) {
            let (source, target) = (&board.cards[wire.from.0], &board.cards[wire.to.0]);
            let from = self.transform_of(source) * source.outlet_row(wire.from.1).right_center();
            let to = self.transform_of(target) * target.inlet_row(wire.to.1).left_center();
            let swing =
                egui::vec2(card::GAP.x, if (to.x - from.x).abs() > card::WIDTH * zoom { card::PAGE.y } else { 0.0 });
            if !self.panel().intersects(Rect::from_two_pos(from, to).expand2(swing * zoom)) {
                continue;
            }
            let points = route::route(from, to, &obstacles, wire, zoom);
            let ty = board.source(wire).ty.as_ref();
            let is_chosen = scene.selection.contains(&source.name) || scene.selection.contains(&target.name);
            let colour = match target.inlets[wire.to.1].error {
                _ if opened == Some(*wire) => palette.selected,
                Some(_) => palette.error,
                None => palette.carrying(ty).gamma_multiply(if is_chosen { 1.0 } else { 0.6 }),
            };
            wires::paint(ui, points, ty, colour, wire.back, zoom);
        }
    }

    fn show_cards(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
        let reach = self.panel().expand(card::PORT_REACH);
        let in_view = scene.board.cards.values().filter(|card| reach.intersects(self.transform_of(card) * card.rect()));
        let (chosen, others): (Vec<_>, Vec<_>) = in_view.partition(|card| scene.selection.contains(&card.name));
        for card in others.into_iter().chain(chosen) {
            let face = Face { scene, card, to_screen: self.transform_of(card), palette: Palette::of(ui) };
            if face.to_screen.scaling < card::LEGIBLE_ZOOM {
                face.paint_block(ui);
                continue;
            }
            match face.show(ui, actions) {
                Some(Grabbed::Card) => self.grab(ui, scene, card, actions),
                Some(Grabbed::Port(end)) => self.begin(ui, scene.board, Gesture::Wire(Loose::from(scene.board, end))),
                None => {}
            }
        }
    }

    fn grab(&mut self, ui: &Ui, scene: &Scene, card: &Card, actions: &mut Vec<Action>) {
        if self.gesture.is_none() && ui.input(|input| input.pointer.primary_down()) {
            let cards =
                if scene.selection.contains(&card.name) { scene.selection.clone() } else { [card.name.clone()].into() };
            actions.push(Action::Select(cards.clone()));
            self.begin(ui, scene.board, Gesture::Move { cards, sheet: None });
        }
    }

    /// Cards that are drawn as blocks have no widgets, so the background stands in for them.
    fn sense_background(&mut self, ui: &Ui, background: &Response, scene: &Scene, actions: &mut Vec<Action>) {
        let pressed = ui.input(|input| input.pointer.press_origin()).map_or(self.pointer, |at| self.point_at(at));
        let card = || scene.board.cards.values().rev().find(|card| card.rect().contains(pressed));
        if background.drag_started_by(PointerButton::Primary) {
            let kept = if ui.input(|input| input.modifiers.shift) { scene.selection.clone() } else { BTreeSet::new() };
            match card() {
                Some(card) => self.grab(ui, scene, card, actions),
                None => self.begin(ui, scene.board, Gesture::Box(kept)),
            }
        } else if background.clicked() {
            actions.push(
                card().map_or(Action::Select(BTreeSet::new()), |card| Action::click(scene.selection, &card.name, ui)),
            );
        } else if background.secondary_clicked() {
            actions.push(Action::Search(self.to_screen() * self.pointer, None));
        }
    }

    fn follow_gesture(&mut self, ui: &Ui, scene: &Scene, actions: &mut Vec<Action>) {
        let (board, to_screen) = (scene.board, self.to_screen());
        match &self.gesture {
            None => return,
            Some((Gesture::Wire(loose), _)) => loose.paint(ui, board, to_screen, self.pointer),
            Some((Gesture::Box(kept), start)) => {
                let (area, accent) = (Rect::from_two_pos(*start, self.pointer), Palette::of(ui).accent);
                ui.painter().rect(
                    to_screen * area,
                    0.0,
                    accent.gamma_multiply(0.12),
                    (1.0, accent),
                    StrokeKind::Inside,
                );
                let caught =
                    board.cards.values().filter(|card| card.rect().intersects(area)).map(|card| card.name.clone());
                actions.push(Action::Select(kept.iter().cloned().chain(caught).collect()));
            }
            Some((Gesture::Move { .. }, _)) => {}
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.gesture = None;
            ui.ctx().stop_dragging();
        } else if !ui.input(|input| input.pointer.primary_down()) {
            actions.extend(self.finish_gesture(board));
        }
    }

    fn finish_gesture(&mut self, board: &Board) -> Option<Action> {
        let (travel, insertion) = (self.travel(), self.insertion(board));
        match self.gesture.take()?.0 {
            Gesture::Wire(loose) => loose.drop_at(board, self.to_screen(), self.pointer),
            Gesture::Box(_) => None,
            Gesture::Move { cards, sheet } => {
                let moved = |note: Note| Some(Note { at: (Pos2::from(note.at) + travel).into(), ..note });
                let mut edits = Vec::from_iter(sheet.map(|sheet| sheet.edit(board, moved)));
                let places =
                    cards.iter().filter_map(|name| Some((name.clone(), (board.cards.get(name)?.at + travel).into())));
                edits.push(GraphEdit::Place(places.collect()));
                edits.extend(insertion.and_then(|(card, wire)| board.insertion(card, &wire)).into_iter().flatten());
                Some(Action::EditGraph(edits, None))
            }
        }
    }
}
