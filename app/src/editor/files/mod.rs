//! Opening, saving and leaving documents, so that no work is lost.

mod autosave;
mod open;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Id, ViewportCommand};
use weft_graph::document::Input;
use weft_graph::document::edit::Edit;
use weft_runtime::files;

pub use self::autosave::{Autosave, Orphan};
pub use self::open::OpenFile;
use self::open::{has_extension, name_from};
pub use self::watch::Watcher;
use super::Editor;
use super::action::Next;
use super::dialog::Dialog;

const RECENT_FILES: usize = 8;
/// Nobody closes a dialog sooner than this, so one that does was never shown.
const SHORTEST_DIALOG: Duration = Duration::from_millis(400);

/// What a path is asked for.
#[derive(Clone)]
pub enum Purpose {
    Open,
    /// With what comes after saving.
    Save(Option<Next>),
    Import,
    Export,
    SaveView,
}

impl Purpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a document",
            Self::Save(_) => "Save the document",
            Self::Import => "Add a data file or import",
            Self::Export => "Export into a folder",
            Self::SaveView => "Save what the viewer shows",
        }
    }

    pub fn replaces_a_file(&self) -> bool {
        matches!(self, Self::Save(_) | Self::SaveView)
    }
}

/// What a document says of itself in its first lines.
pub fn opening_comment(text: &str) -> String {
    Vec::from_iter(text.lines().map_while(|line| line.strip_prefix("//")).map(str::trim)).join(" ")
}

pub fn recent(context: &egui::Context) -> Vec<PathBuf> {
    context.data_mut(|data| data.get_persisted(Id::new("recent files"))).unwrap_or_default()
}

impl Editor {
    pub(super) fn remember_file(&self) {
        let others = recent(&self.context).into_iter().filter(|path| *path != self.file.path);
        let paths: Vec<_> =
            self.file.has_file.then(|| self.file.path.clone()).into_iter().chain(others).take(RECENT_FILES).collect();
        self.context.data_mut(|data| data.insert_persisted(Id::new("recent files"), paths));
    }

    /// Uses the system's dialog, or a line to type in where the system has none.
    pub(super) fn ask_path(&mut self, purpose: Purpose) {
        let here = std::env::current_dir().unwrap_or_default().join(self.file.name());
        let document = if self.file.has_file { self.file.path.clone() } else { here };
        let has_picture = self.viewed().and_then(|target| self.live.seen.sights.get(&target)?.picture()).is_some();
        let suggested = document.with_extension(match purpose {
            Purpose::Export => "export",
            Purpose::SaveView if has_picture => "png",
            Purpose::SaveView => "npy",
            _ => "ron",
        });
        let dialog =
            rfd::FileDialog::new().set_title(purpose.title()).set_directory(document.parent().unwrap_or(&document));
        let asked = Instant::now();
        let chosen = self.setup.has_system_dialogs.then(|| match purpose {
            Purpose::Open => dialog.add_filter("weft documents", &["ron", "weft"]).pick_file(),
            Purpose::Import => dialog.pick_file(),
            Purpose::Export => dialog.pick_folder(),
            _ => dialog.set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy()).save_file(),
        });
        match chosen.flatten() {
            Some(path) => self.use_path(purpose, path),
            None if asked.elapsed() < SHORTEST_DIALOG => {
                self.dialog = Some(Dialog::path(&self.context, purpose, &suggested))
            }
            None => {}
        }
    }

    pub(super) fn use_path(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Open if !path.exists() => {
                self.dialog = Some(Dialog::Failure(format!("there is no `{}`", path.display())))
            }
            Purpose::Open => self.leave(Next::File(path)),
            Purpose::Save(next) => self.save_to(&path, next),
            Purpose::Import => self.import(&path),
            Purpose::Export => self.live.export(path),
            Purpose::SaveView => self.viewed().into_iter().for_each(|target| self.live.save_view(target, path.clone())),
        }
    }

    pub(super) fn save(&mut self, next: Option<Next>) {
        match self.file.foreign_text() {
            _ if !self.file.has_file => self.ask_path(Purpose::Save(next)),
            Some(text) => self.dialog = Some(Dialog::Changed(text)),
            None => self.save_to(&self.file.path.clone(), next),
        }
    }

    fn save_to(&mut self, path: &Path, next: Option<Next>) {
        if let Err(reason) = self.file.save(path) {
            self.dialog = Some(Dialog::Failure(reason));
            return;
        }
        self.remember_file();
        self.say(format!("Saved {}", self.file.path.display()));
        next.into_iter().for_each(|next| self.go_on(next));
    }

    pub(super) fn leave(&mut self, next: Next) {
        if self.file.is_modified() { self.dialog = Some(Dialog::Unsaved(next)) } else { self.go_on(next) }
    }

    /// Gives up the open document, whether it is saved or not.
    pub(super) fn go_on(&mut self, next: Next) {
        let opened = match next {
            Next::Empty => Ok(OpenFile::empty()),
            Next::File(path) => OpenFile::load(&path),
            Next::Example(name) => OpenFile::example(name, &self.setup.examples()),
            Next::Quit => {
                self.context.send_viewport_cmd(ViewportCommand::Close);
                Ok(OpenFile::empty())
            }
        };
        match opened {
            Ok(file) => self.replace_file(file),
            Err(errors) => self.dialog = Some(Dialog::Failure(errors.to_string())),
        }
    }

    /// The document is not run until the user asks for that, since running it may be what ended the last editor.
    pub(super) fn recover(&mut self, orphan: Orphan) {
        self.replace_file(orphan.take());
        self.is_held = true;
        self.live.play(false);
    }

    /// A data file becomes an input, and source or a document an import.
    pub(super) fn import(&mut self, path: &Path) {
        let name = name_from(&self.file.path, path);
        if has_extension(path, "weft") || has_extension(path, "ron") {
            let others = self.document().import.iter().filter(|own| **own != name).cloned();
            self.edit(vec![Edit::SetImports(others.chain([name.clone()]).collect())], None);
            return self.say(format!("Imported {name}. Tab offers what it defines."));
        }
        match files::natural_type(path) {
            Ok(ty) => {
                let input = Input { ty: Some(ty.to_string()), file: Some(name), ..Input::default() };
                let at = self.canvas.point_at(self.canvas.spot(&self.context));
                self.add_input(&path.file_stem().unwrap_or_default().to_string_lossy(), input, at);
            }
            Err(error) => self.dialog = Some(Dialog::Failure(error.to_string())),
        }
    }

    pub(super) fn receive_drops(&mut self) {
        for path in self
            .context
            .input(|input| Vec::from_iter(input.raw.dropped_files.iter().filter_map(|file| file.path.clone())))
        {
            if has_extension(&path, "ron") { self.leave(Next::File(path)) } else { self.import(&path) }
        }
    }

    pub(super) fn watch_files(&self) {
        let inputs = self.document().graphs.values().flat_map(|graph| graph.inputs.values());
        let data = inputs.filter_map(|input| Some(self.file.path.with_file_name(input.file.as_ref()?)));
        self.watcher.watch(data.chain(self.live.analysis.files.iter().cloned()).chain([self.file.path.clone()]));
    }

    pub(super) fn follow_disk(&mut self) {
        for path in self.watcher.take_changed() {
            if path != self.file.path {
                self.disk_changes += 1;
                self.dock.code.reload();
            } else if let Some(text) = self.file.foreign_text() {
                if self.file.is_modified() { self.dialog = Some(Dialog::Changed(text)) } else { self.reload(text) }
            }
        }
    }

    pub(super) fn reload(&mut self, text: String) {
        match self.file.reload(text) {
            Ok(()) => self.say(format!("Reloaded {}, which another program has changed", self.file.name())),
            Err(reason) => self.say(format!(
                "{} has changed and cannot be read: {}",
                self.file.name(),
                reason.0.first().map_or("", |first| &first.message)
            )),
        }
    }
}
