use super::Machine;
use crate::interpret::code::Sample;
use crate::interpret::memory::Buffer;
use crate::types::Sampler;

impl Machine<'_> {
    pub(super) fn sample(&mut self, sample: &Sample) {
        self.by_resource(sample.texture, |this, texture, run| {
            for lane in run {
                let sampler = Sampler::ALL[this.registers.get(sample.sampler, lane) as usize % 4];
                let at = |axis: usize| f32::from_bits(this.registers.get(sample.at + axis, lane));
                let texel = texture.filter(|texture| !texture.words.is_empty()).map(|one| filter(one, sampler, at));
                if texel.is_none() {
                    this.reports.fault(&sample.site, &this.registers, lane, Vec::new);
                }
                for (register, channel) in (sample.to..).zip(texel.unwrap_or_default()) {
                    this.registers.set(register, lane, channel.to_bits());
                }
            }
        });
    }
}

fn filter(texture: &Buffer, sampler: Sampler, at: impl Fn(usize) -> f32) -> [f32; 4] {
    // The byte and weight of each texel that takes part. Each axis doubles them.
    let (mut taps, mut count, mut stride) = ([(0, 1.0); 8], 1, 16);
    for (axis, &extent) in texture.shape.iter().rev().enumerate() {
        let (below, above, share) = neighbours(at(axis), extent, sampler);
        for k in 0..count {
            let (byte, weight) = taps[k];
            taps[k] = (byte + below * stride, weight * (1.0 - share));
            taps[k + count] = (byte + above * stride, weight * share);
        }
        count *= if share > 0.0 { 2 } else { 1 };
        stride *= u64::from(extent);
    }
    let channel =
        |offset| taps[..count].iter().map(|(at, weight)| weight * f32::from_bits(texture.word(at + offset))).sum();
    [0, 4, 8, 12].map(channel)
}

/// The two texels around a coordinate, and the share of the second.
fn neighbours(at: f32, extent: u32, sampler: Sampler) -> (u64, u64, f32) {
    let repeats = matches!(sampler, Sampler::LinearRepeat | Sampler::NearestRepeat);
    let linear = matches!(sampler, Sampler::LinearClamp | Sampler::LinearRepeat);
    let at = if repeats { at - at.floor() } else { at.clamp(0.0, 1.0) };
    let position = if at.is_nan() { 0.0 } else { at } * extent as f32 - if linear { 0.5 } else { 0.0 };
    let (below, extent) = (position.floor(), i64::from(extent));
    // A coordinate just below zero rounds up to 1, and the nearest texel to that is still the last.
    let inside = |index: i64| if repeats && linear { index.rem_euclid(extent) } else { index.clamp(0, extent - 1) };
    let (first, second) = (inside(below as i64), inside(below as i64 + 1));
    (first as u64, second as u64, if linear && first != second { position - below } else { 0.0 })
}
