//! pandas stores an index of evenly spaced numbers as a note, and not as a column.

use parquet::file::metadata::FileMetaData;
use serde_json::Value;

pub struct RangeIndex {
    pub name: String,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// Only one with a name: an unnamed index is the rows' position.
    pub fn of(metadata: &FileMetaData) -> Option<Self> {
        let mut notes = metadata.key_value_metadata()?.iter();
        let note = notes.find(|note| note.key == "pandas")?.value.as_ref()?;
        let note: Value = serde_json::from_str(note).ok()?;
        let index = &note["index_columns"][0];
        Some(Self {
            name: index["name"].as_str()?.to_owned(),
            start: index["start"].as_i64()?,
            step: index["step"].as_i64()?,
        })
    }

    /// Rows count from 1.
    pub fn at(&self, row: usize) -> String {
        (i128::from(self.start) + i128::from(self.step) * (row as i128 - 1)).to_string()
    }
}
