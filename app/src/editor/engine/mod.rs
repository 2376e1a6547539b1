//! Checks, compiles and runs the document on two threads of its own, so that the window never waits.

mod compile;
mod painter;
mod resident;
mod run;
mod sight;

use std::cell::LazyCell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

pub use compile::{Analysis, Job};
use eframe::egui_wgpu::RenderState;
use egui::mutex::Mutex;
pub use painter::Picture;
pub use sight::{Body, Branch, Detail, Look, Mode, Sight};
use weft_graph::value::Value;
use weft_graph::{Diagnostic, Subject};
use weft_runtime::{Canceller, Device, NodeShader, NodeTime, Processor};

use super::trail::Target;

/// Checking recurses over the user's code.
const STACK_BYTES: usize = 256 << 20;
/// A frame that has run for this long is stopped by a reset or an edit.
const PATIENCE: Duration = Duration::from_secs(5);

/// What graphs run on and pictures are drawn with.
#[derive(Clone)]
pub struct Hardware {
    pub processor: Processor,
    /// The window's device.
    pub device: Device,
    /// Without a window, pictures are drawn but not shown.
    pub window: Option<RenderState>,
}

pub type Sights = HashMap<Target, Arc<Sight>>;

#[derive(Clone, Copy, Default)]
pub struct Pointer {
    pub at: [f32; 2],
    pub pressed: bool,
}

pub enum Request {
    /// `None` if the module that is running should go on.
    Load(Option<compile::Built>),
    /// New values for inputs, until the next module brings its own.
    Set(Vec<(String, Value)>),
    Watch(Vec<(Target, Look)>),
    /// Runs the next frame, this many seconds after the last.
    Advance(f32, Pointer),
    Reset,
    Measure,
    Save(Target, PathBuf),
}

pub enum Event {
    Checked(Analysis),
    /// Whether an older module goes on running because of errors.
    Compiled {
        stale: bool,
        shaders: Option<Vec<NodeShader>>,
    },
    /// Another version of the document is about to run.
    Changed,
    Seen(Seen),
    Printed(Vec<(String, Subject)>),
    /// With the bytes a second at which the device copies, if it had room to find out.
    Measured(Vec<NodeTime>, Option<f64>),
    /// The document cannot run as it is, though checking found nothing.
    Refused(Vec<Diagnostic>),
    Faulted(Vec<Diagnostic>),
    Said(String),
}

#[derive(Default)]
pub struct Seen {
    pub sights: Sights,
    pub frame: i32,
    pub milliseconds: f32,
    /// Whether one frame can differ from the next.
    pub animated: bool,
}

/// The sending end of a thread's work, which counts what is not yet done.
struct Queue<T> {
    sender: Sender<T>,
    load: Arc<Load>,
}

#[derive(Default)]
struct Load {
    pending: AtomicUsize,
    /// When the work in hand was begun.
    begun: Mutex<Option<Instant>>,
}

impl<T> Queue<T> {
    fn send(&self, work: T) {
        self.load.pending.fetch_add(1, Ordering::SeqCst);
        // The thread only ends after the document has been left.
        _ = self.sender.send(work);
    }
}

#[derive(Clone)]
struct Outbox {
    sender: Sender<Event>,
    context: egui::Context,
    brake: Arc<Mutex<Brake>>,
}

/// Stops the frame that is running.
#[derive(Default)]
struct Brake {
    canceller: Option<Canceller>,
    /// The document has been left, so nothing more should be done for it.
    is_final: bool,
}

impl Brake {
    fn fit(&mut self, canceller: Canceller) {
        self.canceller = Some(canceller);
        self.is_final.then(|| self.pull());
    }

    fn pull(&self) {
        self.canceller.iter().for_each(Canceller::cancel);
    }
}

impl Outbox {
    fn send(&self, event: Event) {
        // Nobody listens once another document has been opened.
        if self.sender.send(event).is_ok() {
            self.context.request_repaint();
        }
    }
}

/// Starts a thread that hands `work` all that has been queued since it last looked.
fn spawn<T: Send + 'static>(outbox: &Outbox, mut work: impl FnMut(Vec<T>) + Send + 'static) -> Queue<T> {
    let (sender, receiver) = channel();
    let load = Arc::<Load>::default();
    let (outbox, own) = (outbox.clone(), load.clone());
    let serve = move || {
        while let Some(first) = receiver.recv().ok().filter(|_| !outbox.brake.lock().is_final) {
            let batch: Vec<_> = [first].into_iter().chain(receiver.try_iter()).collect();
            let size = batch.len();
            *own.begun.lock() = Some(Instant::now());
            // A bug of ours must not take unsaved work with it.
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(batch))) {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let message = format!("internal error: {}", text.unwrap_or("a thread panicked"));
                outbox.send(Event::Faulted(vec![Diagnostic::new(message).help("this is a bug in weft")]));
            }
            *own.begun.lock() = None;
            own.pending.fetch_sub(size, Ordering::SeqCst);
            outbox.context.request_repaint();
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(serve).expect("the system can start a thread");
    Queue { sender, load }
}

/// The threads of one open document. They end when it is dropped.
pub struct Engine {
    compiler: Queue<Job>,
    runner: Arc<Queue<Request>>,
    outbox: Outbox,
    events: Receiver<Event>,
}

impl Engine {
    pub fn start(context: &egui::Context, hardware: &Hardware) -> Self {
        let (sender, events) = channel();
        let outbox = Outbox { sender, context: context.clone(), brake: Arc::default() };
        // Making the runner compiles pipelines, which the window should not wait for.
        let (own_hardware, own_outbox) = (hardware.clone(), outbox.clone());
        let mut runner = LazyCell::new(move || run::Runner::new(own_hardware, own_outbox));
        let runner = Arc::new(spawn(&outbox, move |requests| runner.serve(requests)));
        let mut compiler = compile::Compiler::new(hardware.processor.clone(), outbox.clone());
        let loader = runner.clone();
        let compiler = spawn(&outbox, move |mut jobs: Vec<Job>| {
            if let Some(latest) = jobs.pop() {
                loader.send(compiler.serve(latest));
            }
        });
        Self { compiler, runner, outbox, events }
    }

    pub fn compile(&self, job: Job) {
        self.compiler.send(job);
    }

    pub fn request(&self, request: Request) {
        self.runner.send(request);
    }

    pub fn is_compiling(&self) -> bool {
        self.compiler.load.pending.load(Ordering::SeqCst) > 0
    }

    pub fn is_running(&self) -> bool {
        self.runner.load.pending.load(Ordering::SeqCst) > 0
    }

    /// Stops a frame that may never end.
    pub fn interrupt(&self) {
        if self.runner.load.begun.lock().is_some_and(|begun| begun.elapsed() > PATIENCE) {
            self.outbox.brake.lock().pull();
        }
    }

    pub fn export(&self, job: Job, folder: PathBuf) {
        // An export goes on when the document is left.
        let outbox = Outbox { brake: Arc::default(), ..self.outbox.clone() };
        spawn(&outbox.clone(), move |_| outbox.send(Event::Said(compile::export(&job, &folder)))).send(());
    }

    pub fn events(&self) -> Vec<Event> {
        self.events.try_iter().collect()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let mut brake = self.outbox.brake.lock();
        brake.is_final = true;
        brake.pull();
    }
}
