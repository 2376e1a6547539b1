//! The panel in which kernels are written, and imported code is read.

mod complete;
mod items;
mod lines;
mod text;
mod tokens;

use std::ops::Range;
use std::sync::Arc;

use egui::{Event, Id, Ui, WidgetInfo, WidgetType};
use weft_graph::document::edit::Edit;
use weft_graph::{Diagnostic, Excerpt, Source, SourceKind};

use self::complete::Completion;
pub use self::items::{Item, items, joined, needed_items};
use self::text::Mistake;
pub use self::text::{coloured, show};
pub use self::tokens::variables;
use super::action::Action;
use super::scene::Scene;

#[derive(Default)]
pub struct Code {
    /// A file that is shown in place of the document's source.
    other: Option<Source>,
    /// Bytes to select and scroll to.
    revealed: Option<Range<usize>>,
    completion: Option<Completion>,
}

fn bytes_of(excerpt: &Excerpt) -> Range<usize> {
    excerpt.offset + excerpt.marked.start..excerpt.offset + excerpt.marked.end
}

fn load(name: &str) -> Option<Source> {
    let library = weft_assets::library().find(|asset| name.strip_prefix("std/") == Some(asset.name));
    let text =
        library.map(|asset| asset.text.to_owned()).or_else(|| weft_graph::document::read_text(name.as_ref()).ok())?;
    Some(Source::file(name, &text))
}

impl Code {
    /// Shows the place in the source or in another file. It fails for text that is in neither.
    pub fn reveal(&mut self, excerpt: &Excerpt, scene_source: &str) -> bool {
        let is_own = excerpt.kind == SourceKind::Embedded
            && scene_source.get(excerpt.offset..).is_some_and(|rest| rest.starts_with(&excerpt.text));
        let other = load(&excerpt.file)
            .filter(|file| !is_own && (file.name.ends_with(".weft") || file.name.starts_with("std/")));
        if is_own || other.is_some() {
            (self.other, self.revealed) = (other, Some(bytes_of(excerpt)));
        }
        self.revealed.is_some()
    }

    pub fn reveal_own(&mut self, bytes: Range<usize>) {
        (self.other, self.revealed) = (None, Some(bytes));
    }

    pub fn reload(&mut self) {
        self.other = self.other.take().and_then(|file| load(&file.name));
    }

    /// Chooses between the document's source and the files that it imports.
    pub fn show_files(&mut self, ui: &mut Ui, scene: &Scene) {
        let imports = scene.live.analysis.files.iter().map(|file| Arc::from(file.to_string_lossy()));
        let mut names: Vec<Arc<str>> = imports.filter(|name: &Arc<str>| name.ends_with(".weft")).collect();
        names.extend(self.other.iter().map(|file| file.name.clone()).find(|name| !names.contains(name)));
        for name in names.iter().rev() {
            let short = std::path::Path::new(&**name).file_name().unwrap_or_default().to_string_lossy();
            let is_shown = self.other.as_ref().is_some_and(|file| file.name == *name);
            let hint = format!("{name}\nRead-only here. It reloads when another program saves it.");
            if ui.selectable_label(is_shown, short).on_hover_text(hint).clicked() {
                self.other = load(name);
            }
        }
        if !names.is_empty() && ui.selectable_label(self.other.is_none(), "This document").clicked() {
            self.other = None;
        }
    }

    fn mistakes(&self, scene: &Scene, text: &str) -> Vec<Mistake> {
        let is_here = |excerpt: &Excerpt| {
            self.other.as_ref().map_or(excerpt.kind == SourceKind::Embedded, |file| file.name == excerpt.file)
                && text.get(excerpt.offset..).is_some_and(|rest| rest.starts_with(&excerpt.text))
        };
        let mistake = |error: &Diagnostic| {
            let label = error.labels.iter().find(|label| is_here(&label.excerpt))?;
            Some((label.excerpt.line, (bytes_of(&label.excerpt), error.message.clone())))
        };
        // One message a line, or they would be written over each other.
        scene.live.problems().filter_map(mistake).collect::<std::collections::BTreeMap<_, _>>().into_values().collect()
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, actions: &mut Vec<Action>) {
        let id = Id::new(("code", self.other.as_ref().map(|file| &file.name)));
        let mut source = self.other.as_ref().map_or(&*scene.document.source, |file| &file.text).to_owned();
        let revealed = self.revealed.take().inspect(|bytes| {
            text::select(ui.ctx(), id, &source, bytes.clone());
            ui.memory_mut(|memory| memory.request_focus(id));
        });
        let (mistakes, revealed) = (self.mistakes(scene, &source), revealed.map(|bytes| bytes.start));
        if self.other.is_some() {
            text::show(ui, id, &mut source.as_str(), &mistakes, revealed);
            return;
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        if has_focus {
            self.take_keys(ui, id, &mut source);
        }
        let typed = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))));
        let output = text::show(ui, id, &mut source, &mistakes, revealed);
        output.response.widget_info(|| WidgetInfo::labeled(WidgetType::TextEdit, true, "Kernel source"));
        let cursor = text::selection(ui.ctx(), id, &source).filter(|_| has_focus).map(|bytes| bytes.end);
        if output.response.changed() && (typed || self.completion.is_some()) {
            self.completion = cursor.and_then(|cursor| Completion::at(&source, cursor));
        }
        self.completion.take_if(|completion| cursor != Some(completion.typed().end));
        if let Some(completion) = &self.completion {
            completion.show(ui, text::place_of(&output, completion.typed().start));
        }
        if source != scene.document.source {
            actions.push(Action::Edit(vec![Edit::SetSource(source)], Some(id)));
        }
    }

    /// Completes a word, and turns the keys that indent into the text that they stand for.
    fn take_keys(&mut self, ui: &Ui, id: Id, source: &mut String) {
        let accepted =
            self.completion.as_mut().and_then(|completion| Some((completion.take_keys(ui)?, completion.typed())));
        if let Some((word, typed)) = accepted.filter(|(_, typed)| source.get(typed.clone()).is_some()) {
            source.replace_range(typed.clone(), &word);
            let end = typed.start + word.len();
            text::select(ui.ctx(), id, source, end..end);
        }
        let Some(cursor) = text::selection(ui.ctx(), id, source) else { return };
        if let Some(changed) = ui.input_mut(|input| lines::change_selected(input, source, cursor.clone())) {
            return text::select(ui.ctx(), id, source, changed);
        }
        let line = source[..cursor.start].rsplit('\n').next().unwrap_or_default();
        ui.input_mut(|input| input.events = lines::indenting(line.to_owned(), std::mem::take(&mut input.events)));
    }
}
