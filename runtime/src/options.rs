use weft_codegen::Target;
use weft_graph::execute::Settings;

/// How a graph is compiled and run. None of these changes a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether nodes are fused and code is simplified.
    pub optimise: bool,
    /// Whether faults are reported and assertions tested. Memory is safe either way.
    pub checked: bool,
    /// Whether shaders use only what core WebGPU has, whatever the device could do.
    pub portable: bool,
    /// The bind group of the global heap, from 0 to 3.
    pub heap_group: u32,
    /// Whether results are kept, so that a node runs again only if something that it depends on has changed.
    pub reuse: bool,
    /// Gives every writer a copy, which is what work in place is tested against.
    #[doc(hidden)]
    pub copy_always: bool,
    /// Whether stencils run several passes a dispatch; by default, where the device is no software.
    #[doc(hidden)]
    pub tile_stencils: Option<bool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            optimise: true,
            checked: true,
            portable: false,
            heap_group: 1,
            reuse: true,
            copy_always: false,
            tile_stencils: None,
        }
    }
}

impl Options {
    pub(crate) fn settings(&self) -> Settings {
        Settings { checked: self.checked, reuse: self.reuse, copy_always: self.copy_always }
    }

    /// The bytes that the tiles of a stencil may take on this device, if it is to have any.
    pub(crate) fn tile_bytes(&self, device: Option<&crate::Device>) -> Option<u32> {
        let is_wanted = self.tile_stencils.unwrap_or_else(|| device.is_some_and(|device| !device.info().software));
        (self.optimise && is_wanted).then(|| self.target(device).workgroup_bytes)
    }

    /// What to write shaders for, on this device or on any.
    pub(crate) fn target(&self, device: Option<&crate::Device>) -> Target {
        let mut target = device.filter(|_| !self.portable).map_or_else(Target::portable, crate::Device::target);
        (target.optimise, target.checked, target.heap_group) = (self.optimise, self.checked, self.heap_group);
        target
    }
}
