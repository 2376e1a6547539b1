//! The large view of one value, and the thumbnails on cards.

mod charts;
mod picture;
mod table;

use egui::{Align, Layout, Rect, RichText, Ui};
use weft_graph::document::OUTPUTS;

use super::action::Action;
use super::bars::command_button;
use super::board::output_path;
use super::command::Command;
use super::engine::{Body, Look, Mode, Pointer, Sight};
use super::field::{paint_line, plain};
use super::scene::Scene;
use super::theme::{self, Palette};
use super::trail::Target;

#[derive(Default)]
pub struct Viewer {
    /// `None` for the first output.
    pub target: Option<Target>,
    pub look: Look,
    /// What `Frame` yields.
    pub pointer: Pointer,
    lens: picture::Lens,
}

/// A number in a few digits.
fn short(number: f32) -> String {
    if number == 0.0 {
        "0".to_owned()
    } else if (1e-3..1e7).contains(&number.abs()) {
        let text = format!("{number:.*}", (3.0 - number.abs().log10().floor()).max(0.0) as usize);
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    } else {
        format!("{number:.2e}")
    }
}

/// A plain value in a few digits, or the shape of anything else.
pub fn glimpse(sight: &Sight) -> String {
    match &sight.body {
        Body::Plain(value) => table::brief(value),
        _ => sight.shape.iter().map(u32::to_string).collect::<Vec<_>>().join(" × "),
    }
}

pub fn paint_thumbnail(ui: &Ui, rect: Rect, sight: Option<&Sight>, zoom: f32) {
    let palette = Palette::of(ui);
    ui.painter().rect_filled(rect, theme::RADIUS * zoom, palette.canvas);
    let Some(sight) = sight else { return };
    match &sight.body {
        Body::Picture(picture) => picture::paint(ui.painter(), picture, picture::fitted(picture, rect)),
        Body::Curves(_) | Body::Bars(_) | Body::Arrows(_) => charts::paint(ui, rect.shrink(3.0), sight),
        _ => {
            _ = paint_line(ui, rect.shrink(3.0), Align::Center, plain(&glimpse(sight), theme::TEXT, zoom, palette.text))
        }
    }
}

impl Viewer {
    pub fn view(&mut self, target: Option<Target>) {
        *self = Self { target, pointer: self.pointer, ..Self::default() };
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
        ui.take_available_space();
        let sight = scene.viewed.and_then(|target| scene.live.seen.sights.get(target));
        ui.horizontal(|ui| {
            self.choose_output(ui, scene);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                command_button(ui, "Save…", Command::SaveView, actions);
                sight.into_iter().for_each(|sight| self.choose_mode(ui, sight));
            });
        });
        egui::Panel::bottom("viewer foot").frame(egui::Frame::NONE).show_separator_line(false).show(ui, |ui| {
            ui.add_space(4.0);
            ui.horizontal(|ui| sight.into_iter().for_each(|sight| self.show_foot(ui, sight)));
        });
        let rect = ui.available_rect_before_wrap();
        ui.painter().rect_filled(rect, theme::RADIUS, Palette::of(ui).canvas);
        let mut page = ui.new_child(egui::UiBuilder::new().max_rect(rect));
        page.shrink_clip_rect(rect);
        ui.advance_cursor_after_rect(rect);
        (self.look.probe, self.pointer.pressed) = (None, false);
        match sight {
            Some(sight) => self.show_body(&mut page, sight, scene),
            None => _ = page.centered_and_justified(|ui| ui.weak(absence(scene))),
        }
    }

    fn choose_output(&mut self, ui: &mut Ui, scene: &Scene) {
        let title =
            scene.viewed.map_or("Viewer", |target| target.path.trim_start_matches(OUTPUTS).trim_start_matches('.'));
        let outputs = scene.document.graphs.get(&scene.trail.root).into_iter().flat_map(|graph| graph.outputs.keys());
        egui::ComboBox::from_id_salt("viewed").width(90.0).truncate().selected_text(title).show_ui(ui, |ui| {
            for name in outputs {
                let target = scene.trail.first(0).target(&output_path(name));
                if ui.selectable_label(scene.viewed == Some(&target), name).clicked() {
                    self.view(Some(target));
                }
            }
        });
    }

    fn choose_mode(&mut self, ui: &mut Ui, sight: &Sight) {
        let modes = Mode::all_for(&sight.ty);
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for &mode in modes.iter().rev().filter(|_| modes.len() > 1) {
            if ui.selectable_label(sight.mode == mode, mode.label()).clicked() {
                self.look.mode = Some(mode);
            }
        }
    }

    fn show_foot(&mut self, ui: &mut Ui, sight: &Sight) {
        if let Some(item) = self.look.item
            && ui.button(format!("‹ item {item}")).on_hover_text("Back to the heap").clicked()
        {
            self.look.item = None;
        }
        let planes: u32 = sight.shape.iter().rev().skip(2).product();
        if planes > 1 && matches!(sight.mode, Mode::Image | Mode::Heat | Mode::Arrows) {
            ui.add(egui::Slider::new(&mut self.look.slice, 0..=planes - 1).text("slice"));
        }
        let probed =
            sight.probed.as_ref().map(|([row, column], value)| format!("({row}, {column})  {}", table::brief(value)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            show_summary(ui, sight);
            let text = RichText::new(probed.unwrap_or_else(|| sight.caption())).small();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(text).truncate()));
        });
    }

    fn show_body(&mut self, ui: &mut Ui, sight: &Sight, scene: &Scene) {
        match &sight.body {
            Body::Picture(picture) => self.lens.show(ui, sight, picture, &mut self.look, &mut self.pointer),
            Body::Curves(_) | Body::Bars(_) | Body::Arrows(_) => charts::show(ui, sight),
            Body::Rows(first, rows) => self.look.rows = table::show_rows(ui, sight, *first, rows, self.look.rows.start),
            Body::Plain(value) => table::show_plain(ui, value),
            Body::Tree(branches) => match (table::show_tree(ui, branches), scene.viewed) {
                (Some(item), _) if sight.ty.is_heap() => self.look.item = Some(item),
                (Some(member), Some(target)) => {
                    self.view(Some(target.trail.target(&format!("{}{}", target.path, branches[member].name))))
                }
                _ => {}
            },
            Body::Nothing => _ = ui.centered_and_justified(|ui| ui.weak("There are no finite numbers to draw.")),
        }
    }
}

fn show_summary(ui: &mut Ui, sight: &Sight) {
    let Some(summary) = sight.summary else { return };
    for (count, what) in [(summary.infinities, "infinite"), (summary.nans, "NaN")] {
        if count > 0 {
            ui.label(RichText::new(format!("{count} {what}")).small().color(Palette::of(ui).error));
        }
    }
    if let Some([least, greatest]) = summary.range.filter(|_| sight.probed.is_none()) {
        let is_length =
            sight.mode == Mode::Heat && matches!(sight.ty.element(), Some(weft_graph::types::Type::Vector(..)));
        let of = if is_length { "length: " } else { "" };
        ui.label(RichText::new(format!("{of}min {}   max {}", short(least), short(greatest))).small().weak());
    }
}

/// Why there is nothing to see.
fn absence(scene: &Scene) -> &'static str {
    match scene.viewed {
        None => "Wire something to Outputs, or select a node and press V.",
        Some(_) if scene.live.problems().next().is_some() => {
            "This has no value while there are errors. The console lists them."
        }
        Some(_) if scene.live.is_busy() => "Working…",
        Some(_) if scene.live.seen.sights.is_empty() && !scene.live.is_playing() => "Press Space to run the graph.",
        Some(_) => "This has no value that can be shown. Inside an If, only outputs can.",
    }
}
