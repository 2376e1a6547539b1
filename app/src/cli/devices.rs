//! `weft devices`.

use serde_json::json;
use weft_runtime::Device;

use super::{Outcome, Terminal};

pub fn list(terminal: &Terminal) -> Outcome {
    let devices = Device::list();
    for device in &devices {
        terminal.line(&format!("{}\n  {}, on {}, {}", device.name, device.kind, device.backend, device.driver))?;
        let features = if device.features.is_empty() { "core WebGPU only".into() } else { device.features.join(", ") };
        terminal.line(&format!("  features: {features}"))?;
        device.limits.iter().try_for_each(|(name, limit)| terminal.line(&format!("  {name}: {limit}")))?;
    }
    terminal.line("cpu\n  the interpreter, which has every feature")?;
    let as_json = devices.iter().map(|device| {
        let mut object = json!(device);
        object["limits"] = device.limits.iter().map(|(name, limit)| (name.replace(' ', "_"), *limit)).collect();
        object
    });
    terminal.object(&json!({"devices": as_json.collect::<Vec<_>>()}))
}
