use std::fmt;

use weft_runtime::{Device, Options, Processor};

/// One way to run a program. All must give the same results.
#[derive(Clone, Debug)]
pub struct Mode {
    pub processor: Processor,
    pub options: Options,
}

/// The interpreter and then, if `gpu`, wgpu native and portable; each without and with the optimiser.
///
/// # Panics
///
/// If it needs a device and there is none.
pub fn modes(gpu: bool) -> Vec<Mode> {
    let open = |portable| Device::open(None, portable).unwrap_or_else(|error| panic!("the tests need a GPU: {error}"));
    let devices = [false, true].into_iter().filter(|_| gpu).map(|portable| (open(portable).into(), portable));
    let both = |(processor, portable): (Processor, bool)| {
        [false, true].map(|optimise| {
            let mut options = Options::default();
            (options.optimise, options.portable) = (optimise, portable);
            Mode { processor: processor.clone(), options }
        })
    };
    [(Processor::Interpreter, false)].into_iter().chain(devices).flat_map(both).collect()
}

impl Mode {
    /// Whether the device has a feature, by the name that `weft devices` lists.
    pub fn has(&self, feature: &str) -> bool {
        self.processor.device().is_none_or(|device| device.info().features.iter().any(|one| one == feature))
    }
}

/// As the options of `weft run`.
impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = if self.processor.device().is_some() { "gpu" } else { "cpu" };
        let portable = if self.options.portable { " --portable" } else { "" };
        write!(f, "--device {device}{portable}{}", if self.options.optimise { "" } else { " --no-opt" })
    }
}
