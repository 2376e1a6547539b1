//! The window, whose device also runs the graph.

use std::path::Path;
use std::sync::Arc;

use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use weft_runtime::{Device, Processor};

use super::{Editor, Hardware, Setup, theme};

const NAME: &str = "weft";

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

fn graphics(device: Option<&str>) -> WgpuConfiguration {
    let mut setup = WgpuSetupCreateNew::without_display_handle();
    setup.device_descriptor = Arc::new(|adapter| Device::descriptor(adapter, false));
    setup.power_preference = wgpu::PowerPreference::HighPerformance;
    if let Some(name) = device.filter(|name| !matches!(*name, "auto" | "gpu" | "cpu")).map(str::to_lowercase) {
        setup.native_adapter_selector = Some(Arc::new(move |adapters, _| {
            let named = adapters.iter().find(|adapter| adapter.get_info().name.to_lowercase().contains(&name));
            named.cloned().ok_or_else(|| format!("no device is called `{name}`; `weft devices` lists them"))
        }));
    }
    WgpuConfiguration { wgpu_setup: WgpuSetup::CreateNew(setup), ..WgpuConfiguration::default() }
}

fn setup(window: &RenderState, interpret: bool) -> Setup {
    let device = Device::adopt(window.device.clone(), window.queue.clone());
    let processor = if interpret { Processor::Interpreter } else { device.clone().into() };
    let storage = eframe::storage_dir(NAME).unwrap_or_else(|| std::env::temp_dir().join(NAME));
    Setup { hardware: Hardware { processor, device, window: Some(window.clone()) }, storage, has_system_dialogs: true }
}

/// Runs the editor until its window is closed. `device` is as `--device` takes it.
pub fn open(file: Option<&Path>, device: Option<&str>) -> Result<(), String> {
    // A file that cannot be read is better said at the terminal, before any window is opened.
    file.map(super::OpenFile::load).transpose()?;
    let viewport = egui::ViewportBuilder::default().with_app_id(NAME).with_drag_and_drop(true);
    let viewport = viewport.with_inner_size(theme::WINDOW).with_min_inner_size(theme::SMALLEST_WINDOW);
    let options = eframe::NativeOptions { viewport, wgpu_options: graphics(device), ..Default::default() };
    let create = |creation: &eframe::CreationContext| {
        let window = creation.wgpu_render_state.as_ref().ok_or("the window has no device")?;
        let editor = Editor::new(&creation.egui_ctx, setup(window, device == Some("cpu")), file)?;
        Ok(Box::new(editor) as Box<dyn eframe::App>)
    };
    eframe::run_native(NAME, options, Box::new(create)).map_err(|error| format!("cannot open the editor: {error}"))
}
