//! Typed tables in one block of bytes, which is read in place. So the same type serves for what was
//! just made on the heap and for what lies in a mapped file.
//!
//! A block starts with the end of its own header and of each table, as `u32`s. Each table starts at
//! the next multiple of [`ALIGNMENT`].

use bytemuck::{CheckedBitPattern, NoUninit};
use bytes::Bytes;

pub const ALIGNMENT: usize = align_of::<u64>();

/// A type that [`record!`] defines.
pub trait Record: Sized {
    /// Their length is a multiple of [`ALIGNMENT`].
    fn bytes(&self) -> &Bytes;

    /// `None` unless each table holds valid values of its type.
    fn checked(bytes: Bytes) -> Option<Self>;

    /// # Safety
    ///
    /// [`Self::checked`] must accept `bytes`, as it does an aligned copy of [`Self::bytes`].
    unsafe fn trusted(bytes: Bytes) -> Self;
}

pub trait Table {
    fn as_bytes(&self) -> &[u8];
    fn is_valid(bytes: &[u8]) -> bool;

    /// # Safety
    ///
    /// [`Self::is_valid`] must accept `bytes`.
    unsafe fn cast(bytes: &[u8]) -> &Self;
}

impl<T: NoUninit + CheckedBitPattern> Table for [T] {
    fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn is_valid(bytes: &[u8]) -> bool {
        bytemuck::checked::try_cast_slice::<u8, T>(bytes).is_ok()
    }

    #[inline]
    unsafe fn cast(bytes: &[u8]) -> &Self {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        // SAFETY: the caller vouches for the alignment and for each value.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) }
    }
}

impl Table for str {
    fn as_bytes(&self) -> &[u8] {
        str::as_bytes(self)
    }

    fn is_valid(bytes: &[u8]) -> bool {
        str::from_utf8(bytes).is_ok()
    }

    #[inline]
    unsafe fn cast(bytes: &[u8]) -> &Self {
        // SAFETY: the caller vouches for the encoding.
        unsafe { str::from_utf8_unchecked(bytes) }
    }
}

struct Words(Box<[u64]>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

/// Aligned bytes on the heap. `fill` gets `length` zeros, and a few more.
pub fn aligned(length: usize, fill: impl FnOnce(&mut [u8])) -> Bytes {
    let mut words: Box<[u64]> = vec![0; length.div_ceil(ALIGNMENT)].into();
    fill(bytemuck::cast_slice_mut(&mut words));
    Bytes::from_owner(Words(words))
}

pub fn join(tables: &[&[u8]]) -> Bytes {
    let header = (tables.len() + 1) * size_of::<u32>();
    let length = tables.iter().fold(header, |end, table| end.next_multiple_of(ALIGNMENT) + table.len());
    assert!(u32::try_from(length).is_ok(), "a record outgrew its offsets");
    aligned(length, |bytes| {
        let mut end = 0_usize;
        for (position, table) in std::iter::once(&[][..]).chain(tables.iter().copied()).enumerate() {
            let start = if position == 0 { header } else { end.next_multiple_of(ALIGNMENT) };
            end = start + table.len();
            bytes[start..end].copy_from_slice(table);
            bytemuck::cast_slice_mut(bytes)[position] = end as u32;
        }
    })
}

/// `None` if the header is damaged.
pub fn table(bytes: &[u8], position: usize) -> Option<&[u8]> {
    let ends: &[u32] = bytemuck::try_cast_slice(bytes).ok()?;
    let &[before, end] = ends.get(position..)?.first_chunk()?;
    bytes.get((before as usize).next_multiple_of(ALIGNMENT)..end as usize)
}

/// The linker's innermost loops come through here.
///
/// # Safety
///
/// [`table`] must give `Some`.
#[inline]
pub unsafe fn table_unchecked(bytes: &[u8], position: usize) -> &[u8] {
    // SAFETY: these are the reads of `table`, whose checks the caller vouches for.
    unsafe {
        let [before, end] = bytes.as_ptr().cast::<u32>().add(position).cast::<[u32; 2]>().read();
        bytes.get_unchecked((before as usize).next_multiple_of(ALIGNMENT)..end as usize)
    }
}

/// Defines a [`Record`] with a method for each table, and a struct of borrowed tables to make it from.
macro_rules! record {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident from $tables_visibility:vis $tables:ident {
            $($(#[$field_doc:meta])* $field_visibility:vis $field:ident: $table:ty,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq)]
        $visibility struct $name(bytes::Bytes);

        $tables_visibility struct $tables<'a> {
            $(pub $field: &'a $table,)*
        }

        const _: () = {
            use $crate::model::record::{self, Record, Table};

            #[expect(non_camel_case_types)]
            enum Position {
                $($field,)*
            }

            impl $name {
                $(
                    $(#[$field_doc])*
                    #[inline]
                    $field_visibility fn $field(&self) -> &$table {
                        // SAFETY: each way to make a record ensures that its tables are valid.
                        unsafe { Table::cast(record::table_unchecked(&self.0, Position::$field as usize)) }
                    }
                )*
            }

            impl From<$tables<'_>> for $name {
                fn from(tables: $tables) -> Self {
                    Self(record::join(&[$(Table::as_bytes(tables.$field),)*]))
                }
            }

            impl<'a> From<&'a $name> for $tables<'a> {
                fn from(record: &'a $name) -> Self {
                    Self { $($field: record.$field(),)* }
                }
            }

            impl Default for $tables<'_> {
                fn default() -> Self {
                    Self { $($field: Default::default(),)* }
                }
            }

            impl Record for $name {
                fn bytes(&self) -> &bytes::Bytes {
                    &self.0
                }

                fn checked(bytes: bytes::Bytes) -> Option<Self> {
                    $(record::table(&bytes, Position::$field as usize).filter(|table| <$table as Table>::is_valid(table))?;)*
                    Some(Self(bytes))
                }

                unsafe fn trusted(bytes: bytes::Bytes) -> Self {
                    Self(bytes)
                }
            }
        };
    };
}

pub(crate) use record;

#[cfg(test)]
mod tests {
    use super::*;

    record! {
        struct Sample from Tables {
            text: str,
            flags: [bool],
            numbers: [u64],
        }
    }

    #[test]
    fn a_damaged_record_is_refused_or_holds_only_valid_values() {
        let sample = Sample::from(Tables { text: "naïve", flags: &[true, false, true], numbers: &[7, 9] });
        assert_eq!(
            (sample.text(), sample.flags(), sample.numbers()),
            ("naïve", &[true, false, true][..], &[7, 9][..])
        );
        let (original, mut refused) = (sample.bytes(), 0);
        for bit in 0..8 * original.len() {
            let damaged = aligned(original.len(), |bytes| {
                bytes.copy_from_slice(original);
                bytes[bit / 8] ^= 1 << (bit % 8);
            });
            match Sample::checked(damaged) {
                Some(accepted) => assert!(Sample::checked(Sample::from(Tables::from(&accepted)).0).is_some()),
                None => refused += 1,
            }
        }
        assert!(refused > 100);
        assert!(Sample::checked(original.slice(..original.len() - ALIGNMENT)).is_none());
    }
}
