//! The driver.

mod advice;
pub mod clip;
pub mod fit;
pub mod report;
mod search;
pub mod staging;
pub mod wording;
