//! As much of the protobuf wire format as TensorBoard's scalars need.

#[derive(Clone, Copy)]
pub enum Wire<'a> {
    Varint(u64),
    /// A message, a string, packed numbers, or one number of a fixed width.
    Bytes(&'a [u8]),
}

/// A message's fields with their numbers, up to the first that is not well formed.
pub fn fields(mut message: &[u8]) -> impl Iterator<Item = (u64, Wire<'_>)> {
    std::iter::from_fn(move || {
        let key = varint(&mut message)?;
        let length = match key & 7 {
            0 => return Some((key >> 3, Wire::Varint(varint(&mut message)?))),
            1 => 8,
            2 => varint(&mut message)?.try_into().ok()?,
            5 => 4,
            _ => return None,
        };
        Some((key >> 3, Wire::Bytes(message.split_off(..length)?)))
    })
}

pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
