//! Enums whose variants have the names that the command line uses.

use crate::common::printable::printable;
use crate::error::{Error, Result};

/// A choice that is written as one word.
pub trait Named: Copy + PartialEq + 'static {
    /// Every variant, with its name.
    const NAMES: &'static [(&'static str, Self)];

    fn name(self) -> &'static str;

    /// The variant of this name, in any case.
    fn from_name(wanted: &str) -> Result<Self> {
        let mut variants = Self::NAMES.iter();
        if let Some(&(_, variant)) = variants.find(|(name, _)| name.eq_ignore_ascii_case(wanted)) {
            return Ok(variant);
        }
        let names: Vec<&str> = Self::NAMES.iter().map(|&(name, _)| name).collect();
        Err(Error::Options(format!(
            "'{}' is not one of: {}",
            printable(wanted),
            names.join(", ")
        )))
    }
}

/// Declares a public enum that parses from, and displays as, its variants' names.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $($(#[$variant_meta])* $variant,)+ }

        impl $crate::common::named::Named for $name {
            const NAMES: &'static [(&'static str, Self)] = &[$(($text, Self::$variant),)+];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(name: &str) -> $crate::error::Result<Self> {
                $crate::common::named::Named::from_name(name)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad($crate::common::named::Named::name(*self))
            }
        }
    };
}
pub(crate) use named_enum;
