//! Times launches by the device's own clock.

use std::time::Duration;

use weft_graph::backend::Result;

use super::commands::Command;
use super::errors::guarded;
use super::pool::Block;
use super::stream::Stream;

const TIMESTAMPS: u32 = wgpu::QUERY_SET_MAX_QUERIES;
const TIMESTAMP_BYTES: u64 = wgpu::QUERY_SIZE as u64;

pub(super) struct Timer {
    set: wgpu::QuerySet,
    resolved: Block,
    /// Timestamps that have not been read yet.
    written: u32,
    times: Vec<Duration>,
}

impl Timer {
    /// `None` if the device has no clock to read.
    pub fn new(stream: &Stream) -> Result<Option<Self>> {
        let device = stream.device.wgpu();
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: TIMESTAMPS };
        let set = guarded(&stream.device, "start its clock", || device.create_query_set(&descriptor))?;
        let resolved =
            stream.pool.create_for(u64::from(TIMESTAMPS) * TIMESTAMP_BYTES, wgpu::BufferUsages::QUERY_RESOLVE)?;
        Ok(Some(Self { set, resolved, written: 0, times: Vec::new() }))
    }

    /// Where the next launch is to write its two timestamps.
    pub fn next(&mut self, stream: &mut Stream) -> Result<(wgpu::QuerySet, u32)> {
        if self.written == TIMESTAMPS {
            self.collect(stream)?;
        }
        Ok((self.set.clone(), self.written))
    }

    pub fn note_launch(&mut self) {
        self.written += 2;
    }

    fn collect(&mut self, stream: &mut Stream) -> Result<()> {
        let count = std::mem::take(&mut self.written);
        if count == 0 {
            return Ok(());
        }
        stream.push(Command::Resolve { set: self.set.clone(), count, to: self.resolved.buffer.clone() })?;
        let bytes = stream.read(&[((&self.resolved, 0), u64::from(count) * TIMESTAMP_BYTES)])?.concat();
        let period = f64::from(stream.device.queue().get_timestamp_period());
        let time = |[start, end]: [u64; 2]| Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64);
        self.times.extend(bytemuck::pod_collect_to_vec(&bytes).into_iter().map(time));
        Ok(())
    }

    pub fn take_times(&mut self, stream: &mut Stream) -> Result<Vec<Duration>> {
        let collected = self.collect(stream);
        let times = std::mem::take(&mut self.times);
        collected.map(|()| times)
    }
}
