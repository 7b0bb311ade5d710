//! Single values and lists, as the config's keys take them.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, IntoDeserializer, SeqAccess, Visitor};

/// A scalar that `parse` reads from its text, so that quotes around a number make no difference.
pub struct Scalar<T> {
    pub parse: fn(&str) -> Option<T>,
    pub wanted: &'static str,
}

impl<'de, T> Visitor<'de> for Scalar<T> {
    type Value = Option<T>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.wanted)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        let wrong = || E::custom(format!("`{text}` is not {}", self.wanted));
        (self.parse)(text.trim()).map(Some).ok_or_else(wrong)
    }
}

pub fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|x: &f64| x.is_finite())
}

pub fn count<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u32>, D::Error> {
    source.deserialize_str(Scalar {
        parse: |text| text.parse().ok(),
        wanted: "a whole number",
    })
}

pub fn size<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    source.deserialize_str(Scalar {
        parse: |text| finite(text).filter(|size| *size >= 0.0),
        wanted: "a number of zero or more, such as 0.05",
    })
}

/// `60%` is 0.6, as it is in a results file.
pub fn bound<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    source.deserialize_str(Scalar {
        parse: |text| match text.strip_suffix('%') {
            Some(percent) => finite(percent).map(|percent| percent / 100.0),
            None => finite(text),
        },
        wanted: "a number, such as 0.6",
    })
}

/// A list, or one value that stands for a list of one.
pub fn one_or_many<'de, D, T>(source: D) -> Result<Option<Vec<T>>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    struct List<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
            out.write_str("a value or a list of values")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
            T::deserialize(text.into_deserializer()).map(|one| vec![one])
        }

        fn visit_u64<E: de::Error>(self, number: u64) -> Result<Vec<T>, E> {
            self.visit_str(&number.to_string())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(items))
        }
    }

    source.deserialize_any(List(PhantomData)).map(Some)
}
