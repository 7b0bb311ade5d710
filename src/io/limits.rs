//! How much a file may hold. Each limit is far above real use, and is listed in docs/results.md.

/// Bytes in one row, or in a scores object apart from its cases.
pub const ROW_BYTES: usize = 64 << 20;
/// Levels of objects and lists in a row.
pub const NESTING: usize = 128;
/// Columns in one file, nested ones included.
pub const COLUMNS: usize = 2_000;
/// Whole-run scores in one file.
pub const SCORES: usize = 100_000;
/// Different values in one slice column.
pub const SLICES: usize = 10_000;
/// Bytes in a slice's name; anything longer is free text.
pub const LABEL_BYTES: usize = 200;
/// Bytes in an id or a column's name.
pub const NAME_BYTES: usize = 4 << 10;
/// Cases in one file.
pub const CASES: usize = 100_000_000;

/// The bytes that a compressed file of this size may expand to.
pub fn decompressed_bytes(compressed: u64) -> u64 {
    compressed.saturating_mul(500).max(1 << 30)
}
