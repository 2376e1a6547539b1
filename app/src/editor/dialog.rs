//! The questions that stop everything else, and the start screen.

use std::path::{Path, PathBuf};

use egui::{Align, Id, Key, Layout, RichText, Sense, Ui, WidgetType, vec2};

use super::Editor;
use super::action::Next;
use super::field::{self, name_widget, paint_line, plain};
use super::files::{self, Orphan, Purpose};
use super::theme::{self, Palette};

const TILE: egui::Vec2 = vec2(250.0, 74.0);

pub enum Dialog {
    Start,
    Unsaved(Next),
    /// The text that another program has put in the file.
    Changed(String),
    Recover(Orphan),
    Path(Purpose, String),
    Replace(Purpose, PathBuf),
    Failure(String),
}

fn path_id() -> Id {
    Id::new("path")
}

impl Dialog {
    pub fn path(context: &egui::Context, purpose: Purpose, suggested: &Path) -> Self {
        let text = suggested.to_string_lossy().into_owned();
        field::start_typing(context, path_id(), &text);
        Self::Path(purpose, text)
    }
}

/// The position of the answer that was clicked. Enter gives the first.
fn ask(ui: &mut Ui, title: &str, body: impl FnOnce(&mut Ui), answers: &[&str]) -> Option<usize> {
    ui.set_width(theme::DIALOG_WIDTH);
    ui.heading(title);
    ui.add_space(4.0);
    body(ui);
    ui.add_space(8.0);
    let mut chosen = ui.input(|input| input.key_pressed(Key::Enter)).then_some(0);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), Layout::right_to_left(Align::Min), |ui| {
        for (position, answer) in answers.iter().enumerate() {
            chosen =
                chosen.or(ui.add(egui::Button::new(*answer).selected(position == 0)).clicked().then_some(position));
        }
    });
    chosen
}

impl Editor {
    pub(super) fn show_dialog(&mut self) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let frame = egui::Frame::popup(&self.context.global_style()).inner_margin(16);
        let (context, name) = (self.context.clone(), self.file.name());
        let mut next = None;
        let shown = egui::Modal::new(Id::new(std::mem::discriminant(&dialog))).frame(frame).show(&context, |ui| {
            let says = |text: String| move |ui: &mut Ui| _ = ui.label(text);
            match &mut dialog {
                Dialog::Start => {
                    next = show_start(ui);
                    next.as_ref().map(|_| 0)
                }
                Dialog::Unsaved(_) => ask(
                    ui,
                    "Save your changes?",
                    says(format!("{name} has changes that are not saved.")),
                    &["Save", "Discard", "Cancel"],
                ),
                Dialog::Changed(_) => {
                    let text =
                        format!("Another program has changed {name}. If you reload it, Undo brings your version back.");
                    ask(ui, "The file has changed", says(text), &["Reload", "Keep my version"])
                }
                Dialog::Recover(orphan) => {
                    let text = format!(
                        "weft ended while {} had unsaved changes. It will not run until you press Play.",
                        orphan.file.name()
                    );
                    ask(ui, "Recover your work?", says(text), &["Recover", "Discard", "Later"])
                }
                Dialog::Path(purpose, text) => {
                    let line = |ui: &mut Ui| {
                        let response =
                            ui.add(egui::TextEdit::singleline(text).id(path_id()).desired_width(f32::INFINITY));
                        name_widget(&response, WidgetType::TextEdit, || "Path".to_owned());
                        response.request_focus();
                    };
                    ask(ui, purpose.title(), line, &["OK", "Cancel"])
                }
                Dialog::Replace(_, path) => {
                    ask(ui, "Replace the file?", says(format!("{} exists.", path.display())), &["Replace", "Cancel"])
                }
                Dialog::Failure(reason) => ask(ui, "That did not work", |ui| _ = ui.monospace(&*reason), &["OK"]),
            }
        });
        match (dialog, shown.inner) {
            (Dialog::Start, Some(_)) => next.into_iter().for_each(|next| self.leave(next)),
            (dialog, Some(answer)) => self.answer(dialog, answer),
            (dialog, None) => self.dialog = (!shown.should_close()).then_some(dialog),
        }
    }

    fn answer(&mut self, dialog: Dialog, answer: usize) {
        match (dialog, answer) {
            (Dialog::Unsaved(next), 0) => self.save(Some(next)),
            (Dialog::Unsaved(next), 1) => self.go_on(next),
            (Dialog::Changed(text), 0) => self.reload(text),
            (Dialog::Changed(text), _) => self.file.overrule(text),
            (Dialog::Recover(orphan), 0) => self.recover(orphan),
            (Dialog::Recover(orphan), 1) => drop(orphan.take()),
            (Dialog::Path(purpose, text), 0) if purpose.replaces_a_file() && Path::new(&text).exists() => {
                self.dialog = Some(Dialog::Replace(purpose, text.into()));
            }
            (Dialog::Path(purpose, text), 0) => self.use_path(purpose, text.into()),
            (Dialog::Replace(purpose, path), 0) => self.use_path(purpose, path),
            _ => {}
        }
    }
}

fn show_start(ui: &mut Ui) -> Option<Next> {
    let mut next = None;
    ui.set_width(3.0 * TILE.x + 12.0);
    ui.horizontal(|ui| {
        ui.heading("Examples");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            next = ui.button("Empty document").clicked().then_some(Next::Empty)
        });
    });
    let height = ui.ctx().content_rect().height() - 140.0;
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        for row in Vec::from_iter(weft_assets::examples()).chunks(3) {
            ui.horizontal(|ui| {
                row.iter()
                    .filter(|example| show_tile(ui, example))
                    .for_each(|example| next = Some(Next::Example(example.name)))
            });
        }
        let recent = files::recent(ui.ctx());
        if !recent.is_empty() {
            ui.add_space(8.0);
            ui.heading("Recent files");
        }
        for path in recent {
            if ui.link(RichText::new(path.to_string_lossy())).clicked() {
                next = Some(Next::File(path));
            }
        }
    });
    next
}

/// Shows an example by the comment that it starts with, and returns whether it was clicked.
fn show_tile(ui: &mut Ui, example: &weft_assets::Asset) -> bool {
    let (rect, response) = ui.allocate_exact_size(TILE, Sense::click());
    let (palette, title) = (Palette::of(ui), example.name.trim_end_matches(".ron").replace('_', " "));
    name_widget(&response, WidgetType::Button, || format!("Example {title}"));
    ui.painter().rect_filled(
        rect,
        theme::RADIUS,
        if response.hovered() || response.has_focus() { palette.hover } else { palette.button },
    );
    let (top, rest) = rect.shrink2(vec2(10.0, 5.0)).split_top_bottom_at_y(rect.top() + 26.0);
    paint_line(ui, top, Align::Min, plain(&title, theme::TEXT + 2.0, 1.0, palette.text));
    let mut job = plain(&files::opening_comment(example.text), theme::SMALL_TEXT + 1.0, 1.0, palette.weak);
    (job.wrap.max_width, job.wrap.max_rows) = (rest.width(), 3);
    ui.painter().galley(rest.min, ui.painter().layout_job(job), palette.weak);
    response.clicked()
}
