//! Reads back the faults and the lines that threads have recorded.

use weft_codegen::layout::reports::{DROPPED, FAULT, FAULTED, PRINTED, PRINTS, RECORD_WORDS, VALUE_WORDS};
use weft_graph::backend::{BackendError, Result};
use weft_graph::fault::{Report, SiteKind};
use weft_graph::types::WireType;
use weft_graph::value::Plain;

use super::Gpu;
use super::kernel::misfit;
use super::memory::ALIGNMENT;
use super::pool::Block;
use super::stream::Stream;
use super::transfer::Place;

/// Room for the lines that are printed between two waits.
const PRINT_BYTES: u64 = 4 << 20;
/// Lines that are kept until they are taken.
const KEPT_LINES: usize = 1 << 18;
const PRINTS_START: u64 = 4 * PRINTS as u64;
const HEADER_BYTES: u64 = ALIGNMENT;
/// The header and the record of the fault.
const FAULT_BYTES: u64 = (4 * (FAULT + RECORD_WORDS + VALUE_WORDS) as u64).next_multiple_of(ALIGNMENT);

/// A zeroed buffer for reports.
pub(super) fn buffer(stream: &mut Stream, prints: bool) -> Result<Block> {
    let block = stream.block(PRINTS_START + if prints { PRINT_BYTES } else { ALIGNMENT })?;
    stream.clear((&block, 0), block.size)?;
    Ok(block)
}

fn word(bytes: &[u8], position: u32) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(4 * position as usize..)?.first_chunk()?))
}

impl Gpu {
    /// Waits for all work and reads these places, unless a thread has faulted.
    pub(super) fn read_checked(&mut self, wanted: &[(Place, u64)]) -> Result<Vec<Vec<u8>>> {
        let all: Vec<_> = wanted.iter().copied().chain([((&*self.reports, 0), HEADER_BYTES)]).collect();
        let mut results = self.stream.read(&all)?;
        let header = results.pop().unwrap_or_default();
        let [faulted, printed, dropped] = [FAULTED, PRINTED, DROPPED].map(|at| word(&header, at).unwrap_or(0));
        if [faulted, printed, dropped] == [0; 3] {
            self.checked_dispatches = self.stream.statistics.dispatches;
            return Ok(results);
        }
        let printed = (4 * u64::from(printed)).next_multiple_of(ALIGNMENT).min(self.reports.size - PRINTS_START);
        let parts = [((&*self.reports, 0), FAULT_BYTES), ((&*self.reports, PRINTS_START), printed)];
        let records = self.stream.read(&parts)?;
        parts.into_iter().try_for_each(|(place, bytes)| self.stream.clear(place, bytes))?;
        self.keep_prints(&records[1], dropped);
        if faulted == 0 {
            return Ok(results);
        }
        let (fault, _) = self.record(&records[0][4 * FAULT as usize..]).ok_or_else(misfit)?;
        Err(BackendError::Fault(fault.into()))
    }

    fn keep_prints(&mut self, mut records: &[u8], dropped: u32) {
        self.prints.1 += u64::from(dropped);
        while let Some((line, rest)) = self.record(records) {
            if self.prints.0.len() < KEPT_LINES {
                self.prints.0.push(line);
            } else {
                self.prints.1 += 1;
            }
            records = rest;
        }
    }

    /// The record at the start of these bytes, and what follows it.
    fn record<'a>(&self, bytes: &'a [u8]) -> Option<(Report, &'a [u8])> {
        let (code, shader, origin) = (word(bytes, 0)?.checked_sub(1)?, word(bytes, 1)?, word(bytes, 2)?);
        let sites = &self.kernels.get(shader as usize)?.reflection.sites;
        let stage = code.checked_div(sites.len() as u32)?;
        let site = sites[code as usize % sites.len()].clone();
        let (mut rest, mut values) = (&bytes[4 * RECORD_WORDS as usize..], Vec::new());
        for ty in site.kind.value_types() {
            let size = ty.size() as usize;
            values.push(Plain::from_bytes(ty, rest.get(..size)?.to_vec())?);
            rest = rest.get(size.next_multiple_of(4)..)?;
        }
        if let (SiteKind::WrongItem { .. }, [_, found]) = (&site.kind, values.as_mut_slice()) {
            *found = self.item_position(found.as_i32()?).into();
        }
        Some((Report { site, values, origin: origin.wrapping_add(stage) }, rest))
    }

    /// A shader reports the item's tag; a message needs the place in the plan's list.
    fn item_position(&self, reported: i32) -> i32 {
        let position = |ty: &WireType| self.item_types.iter().position(|one| one == ty);
        self.tags.ty(reported as u32).and_then(position).map_or(-1, |position| position as i32)
    }
}
