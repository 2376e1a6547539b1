//! Work that has not been handed to wgpu yet.

use std::ops::Range;
use std::sync::Arc;

use super::pipelines::Pipeline;

pub(super) enum Command {
    Launch(Launch),
    Copy {
        from: wgpu::Buffer,
        start: u64,
        to: wgpu::Buffer,
        range: Range<u64>,
    },
    Clear {
        buffer: wgpu::Buffer,
        range: Range<u64>,
    },
    /// Puts the first timestamps of a set into a buffer.
    Resolve {
        set: wgpu::QuerySet,
        count: u32,
        to: wgpu::Buffer,
    },
}

pub(super) struct Launch {
    pub pipeline: Arc<Pipeline>,
    pub bindings: wgpu::BindGroup,
    /// Where the arguments start in their buffer.
    pub arguments: u32,
    /// Those that follow in the pipeline's list.
    pub other_bindings: [Option<wgpu::BindGroup>; 2],
    /// For the first stage. A later one has one workgroup.
    pub groups: [u32; 3],
    /// The first of two timestamps to write around it.
    pub timed: Option<(wgpu::QuerySet, u32)>,
}

/// A pass costs as much as several launches, so neighbours share one.
pub(super) fn encode(device: &wgpu::Device, commands: &[Command]) -> wgpu::CommandBuffer {
    let mut encoder = device.create_command_encoder(&Default::default());
    let is_untimed = |command: &Command| matches!(command, Command::Launch(Launch { timed: None, .. }));
    for run in commands.chunk_by(|one, next| is_untimed(one) && is_untimed(next)) {
        match &run[0] {
            Command::Launch(first) => encode_pass(&mut encoder, first, run),
            Command::Copy { from, start, to, range } => {
                encoder.copy_buffer_to_buffer(from, *start, to, range.start, range.end - range.start);
            }
            Command::Clear { buffer, range } => {
                encoder.clear_buffer(buffer, range.start, Some(range.end - range.start))
            }
            Command::Resolve { set, count, to } => encoder.resolve_query_set(set, 0..*count, to, 0),
        }
    }
    encoder.finish()
}

fn encode_pass(encoder: &mut wgpu::CommandEncoder, first: &Launch, run: &[Command]) {
    let timestamp_writes = first.timed.as_ref().map(|(query_set, start)| wgpu::ComputePassTimestampWrites {
        query_set,
        beginning_of_pass_write_index: Some(*start),
        end_of_pass_write_index: Some(start + 1),
    });
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    for command in run {
        let Command::Launch(Launch { pipeline, bindings, arguments, other_bindings, groups, .. }) = command else {
            continue;
        };
        pass.set_pipeline(&pipeline.stages[0]);
        pass.set_bind_group(pipeline.groups[0].0, bindings, &[*arguments]);
        for ((number, _), group) in pipeline.groups[1..].iter().zip(other_bindings.iter().flatten()) {
            pass.set_bind_group(*number, group, &[]);
        }
        pass.dispatch_workgroups(groups[0], groups[1], groups[2]);
        for stage in &pipeline.stages[1..] {
            pass.set_pipeline(stage);
            pass.dispatch_workgroups(1, 1, 1);
        }
    }
}
