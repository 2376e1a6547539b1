//! The buffers whose layout shaders and hosts agree on. Positions are in 32-bit words.

/// A heap is a table with an entry for each item, and then the items, each starting on 16 bytes.
///
/// The global heap is any number of heaps, each starting on a whole entry but never on the first. A
/// handle is the position of an entry, counted in entries.
pub mod heap {
    pub const ENTRY_WORDS: u32 = 8;
    /// How far the item lies from its own entry, in units of 16 bytes. So a heap can be copied anywhere.
    pub const DISTANCE: u32 = 0;
    /// The number that stands for the item's type. It is not zero.
    pub const TAG: u32 = 1;
    /// 1 for a texture whose texels have four bytes.
    pub const UNORM: u32 = 2;
    /// The length of each axis.
    pub const SHAPE: u32 = 4;
}

/// The buffer in which threads report. It starts zeroed.
///
/// A record is a code, the shader's and the dispatch's numbers, then the site's values, each starting
/// on a word. The code is `1 + site + stage * sites`, where `sites` is how many the shader has.
pub mod reports {
    pub const RECORD_WORDS: u32 = 3;
    /// The most words of values in one record.
    pub const VALUE_WORDS: u32 = 4096;

    /// Not zero once a thread has taken the fault's record.
    pub const FAULTED: u32 = 0;
    /// How many words of printed records were asked for.
    pub const PRINTED: u32 = 1;
    /// How many lines there was no room for.
    pub const DROPPED: u32 = 2;
    /// The record of one fault.
    pub const FAULT: u32 = 3;
    /// Where the workgroups of a reduction leave their results for `finish`.
    pub const PARTIALS: u32 = 8192;
    pub const PARTIAL_WORDS: u32 = 65_536;
    /// Printed records, one after another, up to a zero code or the end of the buffer.
    pub const PRINTS: u32 = PARTIALS + PARTIAL_WORDS;
}
