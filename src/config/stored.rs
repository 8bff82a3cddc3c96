//! How each type of value is written in a config file: as on the command line, or as TOML's own.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use toml::Value;
use toml::de::DeValue;

use super::paths::{Home, refuse_controls};
use super::values::{self, Parsed};
use crate::common::color::Rgb;
use crate::common::named::Named;
use crate::options::{At, Background, Diff, Hearth, MaxSize};

/// A type that can be the value of an option.
pub trait Stored: Sized {
    fn from_toml(value: &DeValue<'_>, home: &Home) -> Parsed<Self>;
    fn to_toml(&self, home: &Home) -> Parsed<Value>;

    /// A flag's value reads as a string in a file would. Only a path may be other than Unicode.
    fn from_flag(flag: &OsStr) -> Parsed<Self> {
        Self::from_toml(
            &DeValue::String(unicode(flag)?.into()),
            &Home::of(Path::new("")),
        )
    }

    /// All that it can be, if it is one word from a list.
    fn choices() -> Vec<&'static str> {
        Vec::new()
    }
}

pub fn unicode(flag: &OsStr) -> Parsed<&str> {
    flag.to_str().ok_or("this is not valid Unicode".into())
}

/// A field of a `Config`. It is "set" unless it has its default.
pub trait Field {
    type Item: Stored;
    fn is_set(&self) -> bool;
    /// Sets the value, or adds it to a list.
    fn put(&mut self, item: Self::Item);
    fn put_flag(&mut self, flag: &OsStr) -> Parsed<()> {
        Self::Item::from_flag(flag).map(|item| self.put(item))
    }
    fn choices(&self) -> Vec<&'static str> {
        Self::Item::choices()
    }
    fn is_list(&self) -> bool {
        false
    }

    fn load(&mut self, value: &DeValue<'_>, home: &Home) -> Parsed<()> {
        Self::Item::from_toml(value, home).map(|item| self.put(item))
    }
    /// `None` unless it is set.
    fn store(&self, home: &Home) -> Parsed<Option<Value>>;
}

impl<T: Stored> Field for Option<T> {
    type Item = T;

    fn is_set(&self) -> bool {
        self.is_some()
    }

    fn put(&mut self, item: T) {
        *self = Some(item);
    }

    fn store(&self, home: &Home) -> Parsed<Option<Value>> {
        self.as_ref().map(|value| value.to_toml(home)).transpose()
    }
}

/// In a file, a list of one item may be written as just that item.
impl<T: Stored> Field for Vec<T> {
    type Item = T;

    fn is_list(&self) -> bool {
        true
    }

    fn put(&mut self, item: T) {
        self.push(item);
    }

    fn is_set(&self) -> bool {
        !self.is_empty()
    }

    fn load(&mut self, value: &DeValue<'_>, home: &Home) -> Parsed<()> {
        for item in items(value) {
            self.push(T::from_toml(item, home)?);
        }
        Ok(())
    }

    fn store(&self, home: &Home) -> Parsed<Option<Value>> {
        let items: Vec<Value> = self
            .iter()
            .map(|item| item.to_toml(home))
            .collect::<Parsed<_>>()?;
        Ok(self.is_set().then_some(items.into()))
    }
}

/// A value whose default means that it is not set.
trait Plain: Stored + Default + PartialEq {}
impl Plain for bool {}
impl Plain for MaxSize {}

impl<T: Plain> Field for T {
    type Item = T;

    fn is_set(&self) -> bool {
        *self != Self::default()
    }

    fn put(&mut self, item: T) {
        *self = item;
    }

    fn store(&self, home: &Home) -> Parsed<Option<Value>> {
        self.is_set().then(|| self.to_toml(home)).transpose()
    }
}

fn items<'a, 'i>(value: &'a DeValue<'i>) -> Vec<&'a DeValue<'i>> {
    match value.as_array() {
        Some(items) => items.iter().map(|item| item.get_ref()).collect(),
        None => vec![value],
    }
}

pub fn integer(value: &DeValue<'_>) -> Option<i64> {
    let integer = value.as_integer()?;
    i64::from_str_radix(integer.as_str(), integer.radix()).ok()
}

/// A string, or a number as it would be typed.
fn text(value: &DeValue<'_>) -> Parsed<String> {
    match (value, integer(value)) {
        (DeValue::String(text), _) => Ok(text.to_string()),
        (DeValue::Float(number), _) => Ok(number.as_str().to_owned()),
        (_, Some(number)) => Ok(number.to_string()),
        _ => Err("write one value, in quotes".into()),
    }
}

/// The items of a list, with commas between them.
fn joined(value: &DeValue<'_>) -> Parsed<String> {
    let parts: Vec<String> = items(value).into_iter().map(text).collect::<Parsed<_>>()?;
    Ok(parts.join(","))
}

fn parse<T: std::str::FromStr>(value: &DeValue<'_>, kind: &str) -> Parsed<T> {
    let parsed = text(value).ok().and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| format!("write {kind}"))
}

fn time_text(time: Duration) -> String {
    let digits = format!("{}.{:09}", time.as_secs(), time.subsec_nanos());
    format!("{}s", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// Implements `Stored` for a type that needs no path, from how it is read and written.
macro_rules! stored {
    ($type:ty, |$value:ident| $read:expr, |$this:pat_param| $write:expr) => {
        impl Stored for $type {
            fn from_toml($value: &DeValue<'_>, _: &Home) -> Parsed<Self> {
                $read
            }

            fn to_toml(&self, _: &Home) -> Parsed<Value> {
                let $this = self;
                Ok($write.into())
            }
        }
    };
}

stored!(
    bool,
    |value| value
        .as_bool()
        .map_or_else(|| parse(value, "true or false"), Ok),
    |&flag| flag
);
stored!(String, |value| text(value), |text| text.as_str());
stored!(
    usize,
    |value| parse(value, "a whole number"),
    |&count| count as i64
);
stored!(f64, |value| parse(value, "a number"), |&number| number);
// An f32 is widened through its decimal digits, or 0.1 would be saved as 0.10000000149.
stored!(f32, |value| parse(value, "a number"), |number| number
    .to_string()
    .parse()
    .unwrap_or(f64::NAN));
stored!(Duration, |value| values::time(&text(value)?), |&time| {
    time_text(time)
});
stored!(
    (u32, u32),
    |value| values::size(&joined(value)?.replace(',', "x")),
    |(width, height)| format!("{width}x{height}")
);
stored!([u32; 4], |value| values::area(&joined(value)?), |numbers| {
    numbers.to_vec()
});
stored!(Hearth, |value| values::hearth(&joined(value)?), |&hearth| {
    values::hearth_text(hearth)
});
stored!([u8; 3], |value| values::color(&text(value)?), |&color| Rgb(
    color
)
.to_string());
stored!(
    (Duration, String),
    |value| values::caption(&text(value)?),
    |(time, text)| format!("{}={text}", time_text(*time))
);
stored!(
    (String, String),
    |value| match items(value)[..] {
        [pattern, replacement] => Ok((text(pattern)?, text(replacement)?)),
        _ => values::renaming(&text(value)?),
    },
    |(pattern, text)| match text.contains('=') {
        true => Value::from(vec![pattern.as_str(), text]),
        false => Value::from(format!("{pattern}={text}")),
    }
);
stored!(
    MaxSize,
    |value| values::max_size(&text(value)?),
    |size| match *size {
        MaxSize::Bytes(bytes) if bytes % 1_000_000 == 0 => format!("{}MB", bytes / 1_000_000),
        MaxSize::Bytes(bytes) if bytes % 1_000 == 0 => format!("{}kB", bytes / 1_000),
        MaxSize::Bytes(bytes) => bytes.to_string(),
        MaxSize::Unlimited | MaxSize::Auto => "none".into(),
    }
);
stored!(
    At,
    |value| match text(value)?.as_str() {
        "before" => Ok(At::Before),
        "end" | "after" => Ok(At::End),
        "step" => Ok(At::Step),
        time => values::time(time)
            .map(At::Time)
            .map_err(|help| help + ", or \"before\" or \"end\""),
    },
    |at| match *at {
        At::Time(time) => time_text(time),
        At::Before => "before".into(),
        At::End => "end".into(),
        At::Step => "step".into(),
    }
);

impl<T: Named> Stored for T {
    fn from_toml(value: &DeValue<'_>, _: &Home) -> Parsed<Self> {
        Self::from_name(&text(value)?).map_err(|error| error.to_string())
    }

    fn to_toml(&self, _: &Home) -> Parsed<Value> {
        Ok(self.name().into())
    }

    fn choices() -> Vec<&'static str> {
        Self::NAMES.iter().map(|&(name, _)| name).collect()
    }
}

impl Stored for PathBuf {
    fn from_flag(flag: &OsStr) -> Parsed<Self> {
        Ok(flag.into())
    }

    fn from_toml(value: &DeValue<'_>, home: &Home) -> Parsed<Self> {
        home.resolve(&text(value)?)
    }

    fn to_toml(&self, home: &Home) -> Parsed<Value> {
        home.relate(self).map(Value::from)
    }
}

/// For a key that takes words too, such as `first`: a file of that name is saved as `./first`.
fn unmistakable_path(path: &Path, home: &Home) -> Parsed<Value> {
    let text = home.relate(path)?;
    let prefix = if text.contains(['.', '/']) { "" } else { "./" };
    Ok(format!("{prefix}{text}").into())
}

impl Stored for Background {
    fn from_flag(flag: &OsStr) -> Parsed<Self> {
        values::background(flag.into(), Path::new(""))
    }

    fn from_toml(value: &DeValue<'_>, home: &Home) -> Parsed<Self> {
        let text = text(value)?;
        refuse_controls(&text)?;
        values::background(text.into(), home.directory())
    }

    fn to_toml(&self, home: &Home) -> Parsed<Value> {
        match *self {
            Self::Fireplace => Ok("fireplace".into()),
            Self::Transparent => Ok("transparent".into()),
            Self::Color([r, g, b, u8::MAX]) => Ok(Rgb([r, g, b]).to_string().into()),
            Self::Color([r, g, b, alpha]) => Ok(format!("{}{alpha:02x}", Rgb([r, g, b])).into()),
            Self::File(ref path) => unmistakable_path(path, home),
            Self::Bytes(_) => Err("a picture in memory cannot be saved; give a file".into()),
        }
    }
}

impl Stored for Diff {
    fn from_flag(flag: &OsStr) -> Parsed<Self> {
        Ok(match flag.to_str() {
            Some("first") => Self::First,
            Some("previous") => Self::Previous,
            _ => Self::Files(vec![flag.into()]),
        })
    }

    fn from_toml(value: &DeValue<'_>, home: &Home) -> Parsed<Self> {
        let mut paths: Vec<PathBuf> = Vec::new();
        paths.load(value, home)?;
        Ok(match Self::from_flag(joined(value)?.as_ref())? {
            Self::Files(_) => Self::Files(paths),
            window => window,
        })
    }

    fn to_toml(&self, home: &Home) -> Parsed<Value> {
        let files = match self {
            Self::First => return Ok("first".into()),
            Self::Previous => return Ok("previous".into()),
            Self::Against(baseline) => &baseline.files,
            Self::Files(files) => files,
        };
        match &files[..] {
            [only] => unmistakable_path(only, home),
            _ => files
                .store(home)?
                .ok_or("a recording in memory cannot be saved; give a file".into()),
        }
    }
}
