//! Runs frames, and looks at what they leave.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use weft_runtime::{Error, Frame, Session, files};

use super::compile::Built;
use super::painter::Painter;
use super::sight::{self, Body, Look, Mode};
use super::{Event, Hardware, Outbox, Request, Seen, Sights};
use crate::editor::trail::Target;

pub(super) struct Runner {
    hardware: Hardware,
    outbox: Outbox,
    painter: Painter,
    session: Option<Session>,
    outputs: HashMap<Target, String>,
    /// The inputs that have been given values directly.
    set_inputs: HashSet<String>,
    watched: Vec<(Target, Look)>,
    sights: Sights,
    /// The frame that the States are ready for.
    next: Frame,
    shown: Shown,
    milliseconds: f32,
}

/// Which frame the session's outputs are of.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Nothing,
    Last,
    /// The next one, worked out without advancing the States.
    Next,
}

impl Runner {
    pub fn new(hardware: Hardware, outbox: Outbox) -> Self {
        Self {
            painter: Painter::new(&hardware),
            hardware,
            outbox,
            session: None,
            outputs: HashMap::new(),
            set_inputs: HashSet::new(),
            watched: Vec::new(),
            sights: Sights::new(),
            next: Frame::headless(0),
            shown: Shown::Nothing,
            milliseconds: 0.0,
        }
    }

    pub fn serve(&mut self, requests: Vec<Request>) {
        let Err(error) = self.try_serve(requests) else { return };
        // A frame that fails resets the States.
        (self.next, self.shown) = (Frame::headless(0), Shown::Nothing);
        self.outbox.send(match error {
            Error::Cancelled => Event::Said("Stopped a long frame, and went back to the first".to_owned()),
            _ => Event::Faulted(error.diagnostics().0),
        });
    }

    /// Changes come first, so that a frame which fails loses none of them.
    fn try_serve(&mut self, requests: Vec<Request>) -> Result<(), Error> {
        let (mut built, mut values, mut outdated, mut work) = (None, Vec::new(), false, Vec::new());
        for request in requests {
            match request {
                Request::Load(newer) => {
                    newer.iter().filter(|newer| newer.is_new).for_each(|_| self.outbox.send(Event::Changed));
                    values.retain(|_| newer.is_none());
                    built = newer.or(built);
                }
                Request::Set(newer) => {
                    self.outbox.send(Event::Changed);
                    values.extend(newer);
                }
                Request::Watch(watched) => self.watched = watched,
                Request::Reset => {
                    self.session.iter_mut().for_each(Session::reset);
                    (self.next, self.shown, outdated) = (Frame::headless(0), Shown::Nothing, true);
                }
                other => work.push(other),
            }
        }
        if let Some(built) = built {
            self.load(built)?;
            outdated = true;
        }
        for (name, value) in values {
            self.session.iter_mut().try_for_each(|session| session.set(&name, value.clone()))?;
            self.set_inputs.insert(name);
            outdated = true;
        }
        if outdated && !matches!(work.first(), Some(Request::Advance(..))) {
            self.run(Shown::Next)?;
        }
        work.into_iter().try_for_each(|request| self.perform(request))?;
        self.look()
    }

    fn load(&mut self, built: Built) -> Result<(), Error> {
        // A session keeps what was set, so those inputs are set to their new defaults. Without one, it starts afresh.
        let set = built.module.inputs().iter().filter(|input| self.set_inputs.contains(&input.name));
        let defaults: Option<Vec<_>> =
            set.map(|input| Some((&input.name, input.default.clone().filter(|_| input.file.is_none())?))).collect();
        if let Some((session, defaults)) = self.session.as_mut().zip(defaults) {
            session.replace(&built.module)?;
            defaults.into_iter().try_for_each(|(name, value)| session.set(name, value))?;
        } else {
            let session = self.session.insert(Session::new(&self.hardware.processor, &built.module)?);
            self.outbox.brake.lock().fit(session.canceller());
            (self.next, self.set_inputs) = (Frame::headless(0), HashSet::new());
        }
        self.outputs = built.outputs;
        Ok(())
    }

    fn perform(&mut self, request: Request) -> Result<(), Error> {
        match (request, &mut self.session) {
            (Request::Advance(seconds, pointer), Some(session)) => {
                (self.next.dt, self.next.mouse, self.next.pressed) = (seconds, pointer.at, pointer.pressed);
                if self.shown == Shown::Next {
                    // The user has seen this frame already.
                    session.start(self.next)?;
                    session.wait()?;
                    session.take_prints();
                    self.count_frame();
                }
                self.run(Shown::Last)?;
            }
            (Request::Measure, Some(session)) => {
                self.outbox.send(Event::Measured(session.profile()?, session.copy_speed().ok()));
                self.count_frame();
                self.shown = Shown::Last;
            }
            (Request::Save(target, path), _) => {
                let saved = self.save(&target, &path).map(|()| format!("Saved {}", path.display()));
                self.outbox.send(Event::Said(saved.unwrap_or_else(|reason| reason)));
            }
            _ => {}
        }
        Ok(())
    }

    fn count_frame(&mut self) {
        self.next.index = self.next.index.wrapping_add(1);
        self.next.time += self.next.dt;
    }

    fn run(&mut self, showing: Shown) -> Result<(), Error> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let start = Instant::now();
        let started = if showing == Shown::Next { session.peek(self.next) } else { session.start(self.next) };
        let finished = started.and_then(|()| session.wait());
        self.milliseconds = start.elapsed().as_secs_f32() * 1e3;
        let prints = session.take_prints();
        let dropped = (prints.dropped > 0).then(|| (format!("and {} more lines", prints.dropped), Default::default()));
        let lines: Vec<_> = prints.lines.into_iter().map(|print| (print.text, print.subject)).chain(dropped).collect();
        if !lines.is_empty() {
            self.outbox.send(Event::Printed(lines));
        }
        finished?;
        self.shown = showing;
        if showing == Shown::Last {
            self.count_frame();
        }
        Ok(())
    }

    fn look(&mut self) -> Result<(), Error> {
        let Some(session) = self.session.as_mut().filter(|_| self.shown != Shown::Nothing) else { return Ok(()) };
        let mut sights = Sights::new();
        for (target, look) in &self.watched {
            let Some(output) = self.outputs.get(target) else { continue };
            let old = self.sights.get(target).and_then(|sight| sight.picture());
            sights.insert(target.clone(), Arc::new(sight::look_at(session, output, look, &self.painter, old)?));
        }
        self.sights = sights.clone();
        self.outbox.send(Event::Seen(Seen {
            sights,
            frame: self.next.index - i32::from(self.shown == Shown::Last),
            milliseconds: self.milliseconds,
            animated: session.module().is_animated(),
        }));
        Ok(())
    }

    /// An image file gets the picture as it is drawn, and any other file the value itself.
    fn save(&mut self, target: &Target, path: &Path) -> Result<(), String> {
        let nothing = || "The viewer shows nothing to save".to_owned();
        let (session, output) = self.session.as_mut().zip(self.outputs.get(target)).ok_or_else(nothing)?;
        let sight = self.sights.get(target).ok_or_else(nothing)?;
        let is_image = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        let is_exact = sight.mode == Mode::Image && session.module().output_type(output).is_ok_and(|ty| ty.axes() == 2);
        let value = match &sight.body {
            Body::Picture(picture) if is_image && !is_exact => self.painter.download(picture),
            _ => session.read(output),
        };
        files::write(path, &value.map_err(|error| error.to_string())?).map_err(|error| error.to_string())
    }
}
