//! The parts of the Firefox Profiler's two formats that are used, in all of their versions.
//!
//! A processed table is an object of columns. A Gecko table has a `schema`, and rows of `data`.

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::input::json::Number;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Profile<'a> {
    pub meta: Meta,
    /// A list, or in the oldest files a string of one.
    #[serde(borrow)]
    pub libs: Option<&'a RawValue>,
    /// Threads, or in the oldest files strings that each hold a process.
    pub threads: Vec<&'a RawValue>,
    pub processes: Vec<&'a RawValue>,
    pub shared: Tables,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    /// In milliseconds, as all times are.
    pub interval: Number,
    pub start_time: Number,
    pub product: Option<String>,
    pub categories: Vec<Category>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Category {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lib {
    pub name: Option<String>,
    pub path: Option<String>,
    pub debug_name: Option<String>,
    pub code_id: Option<String>,
    pub breakpad_id: Option<String>,
    /// Where a Gecko profile's process had it.
    pub start: Number,
    pub end: Number,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Thread {
    pub name: Option<String>,
    pub process_name: Option<String>,
    pub samples: Table,
    pub libs: Vec<Lib>,
}

/// A thread's own, or in later versions those of the whole profile.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tables {
    pub stack_table: Option<Table>,
    pub frame_table: Table,
    pub func_table: Table,
    pub resource_table: Table,
    pub sources: Table,
    #[serde(alias = "stringTable")]
    pub string_array: Option<Vec<String>>,
}

type Column = Option<Vec<Number>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Table {
    schema: HashMap<String, usize>,
    data: Vec<Vec<Number>>,
    pub weight_type: Option<String>,
    stack: Column,
    time: Column,
    time_deltas: Column,
    weight: Column,
    #[serde(rename = "threadCPUDelta")]
    cpu: Column,
    frame: Column,
    prefix: Column,
    prefix_offset: Column,
    func: Column,
    category: Column,
    address: Column,
    line: Column,
    name: Column,
    #[serde(rename = "isJS")]
    is_script: Column,
    resource: Column,
    file_name: Column,
    source: Column,
    line_number: Column,
    lib: Column,
    filename: Column,
}

impl Table {
    /// Empty if the table lacks it.
    pub fn column(&self, name: &str) -> Cow<'_, [Number]> {
        if let Some(&index) = self.schema.get(name) {
            let cell = |row: &Vec<Number>| row.get(index).copied().unwrap_or_default();
            return self.data.iter().map(cell).collect();
        }
        let column = match name {
            "stack" => &self.stack,
            "time" => &self.time,
            "timeDeltas" => &self.time_deltas,
            "weight" => &self.weight,
            "threadCPUDelta" => &self.cpu,
            "frame" => &self.frame,
            "prefix" => &self.prefix,
            "prefixOffset" => &self.prefix_offset,
            "func" => &self.func,
            "category" => &self.category,
            "address" => &self.address,
            "line" => &self.line,
            "name" => &self.name,
            "isJS" => &self.is_script,
            "resource" => &self.resource,
            "fileName" => &self.file_name,
            "source" => &self.source,
            "lineNumber" => &self.line_number,
            "lib" => &self.lib,
            "filename" => &self.filename,
            _ => &None,
        };
        column.as_deref().unwrap_or_default().into()
    }

    /// A whole number that is not negative, in a processed table.
    pub fn cell(&self, name: &str, row: usize) -> Option<usize> {
        self.schema
            .is_empty()
            .then(|| self.column(name).get(row)?.index())?
    }
}
