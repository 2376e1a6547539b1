//! A wgpu application that runs a simulation on its own device, and draws it from the device's memory:
//! `cargo run -p weft-runtime --example window`.

use std::error::Error;
use std::sync::Arc;

use weft_runtime::{Device, Frame, Module, Session};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIDE: i32 = 512;

struct Pond {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    pipeline: wgpu::RenderPipeline,
    device: Device,
    session: Session,
    frame: Frame,
}

impl Pond {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("Ripples"))?);
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (own, queue) = pollster::block_on(adapter.request_device(&Device::descriptor(&adapter, false)))?;
        let configuration =
            surface.get_default_config(&adapter, 1, 1).ok_or("the device cannot draw in this window")?;
        let pipeline = pipeline(&own, configuration.format);

        let device = Device::adopt(own, queue);
        let mut session = Session::new(&device.clone().into(), &Module::parse(include_str!("ripples.ron"))?)?;
        session.set("side", SIDE)?;
        let mut pond = Self { window, surface, configuration, pipeline, device, session, frame: Frame::headless(0) };
        pond.fit_window();
        Ok(pond)
    }

    fn fit_window(&mut self) {
        let size = self.window.inner_size();
        (self.configuration.width, self.configuration.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(self.device.wgpu(), &self.configuration);
    }

    fn advance(&mut self) -> Result<()> {
        self.window.request_redraw();
        let wgpu::CurrentSurfaceTexture::Success(target) = self.surface.get_current_texture() else {
            self.fit_window();
            return Ok(());
        };
        self.session.start(self.frame)?;
        self.frame.index += 1;
        let colors = self.session.view("color")?.ok_or("`color` is no array")?;
        self.draw(&colors.buffer, &target.texture.create_view(&Default::default()));
        target.present();
        Ok(self.session.wait()?)
    }

    fn draw(&self, colors: &wgpu::Buffer, view: &wgpu::TextureView) {
        let group = self.device.wgpu().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: colors.as_entire_binding() }],
        });
        let target =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut encoder = self.device.wgpu().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(target)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.device.queue().submit([encoder.finish()]);
    }
}

fn pipeline(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("draw.wgsl"));
    let constants = &[("rows", SIDE.into()), ("columns", SIDE.into())];
    let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: options(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// Nothing until there is a window, and an error once something has failed.
struct App(Option<Result<Pond>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.0.get_or_insert_with(|| Pond::new(events)).is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Ok(pond)) = &mut self.0 else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => pond.fit_window(),
            WindowEvent::MouseInput { state, .. } => pond.frame.pressed = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let wgpu::SurfaceConfiguration { width, height, .. } = pond.configuration;
                pond.frame.mouse = [position.x as f32 / width as f32, position.y as f32 / height as f32];
            }
            WindowEvent::RedrawRequested => {
                if let Err(error) = pond.advance() {
                    self.0 = Some(Err(error));
                    events.exit();
                }
            }
            _ => {}
        }
    }
}

fn main() -> Result<()> {
    let mut app = App(None);
    EventLoop::new()?.run_app(&mut app)?;
    app.0.transpose().map(drop)
}
