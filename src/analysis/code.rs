//! The recording's stacks as functions.

use super::functions::ALL;
use super::{Function, FunctionId};
use crate::recording::{StackId, Stacks};

/// A view of the recording's stacks in which each frame is resolved to its function.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub stacks: &'a Stacks,
    /// The function of each frame.
    pub function_of: &'a [FunctionId],
    pub functions: &'a [Function],
}

impl<'a> Code<'a> {
    /// The stack's innermost function.
    pub fn id_at(self, stack: StackId) -> FunctionId {
        self.function_of[self.stacks.frame(stack) as usize]
    }

    pub fn function(self, id: FunctionId) -> &'a Function {
        &self.functions[id as usize]
    }

    /// For each stack, its innermost function that passes `test`, or else `ALL`.
    pub fn innermost(self, test: impl Fn(FunctionId) -> bool) -> Vec<FunctionId> {
        let passes: Vec<bool> = self.function_of.iter().map(|&id| test(id)).collect();
        self.stacks.inherit(ALL, |outer, stack| {
            match passes[self.stacks.frame(stack) as usize] {
                true => self.id_at(stack),
                false => outer,
            }
        })
    }

    /// For each stack, whether it has one of these functions, or a function of such a file or package.
    pub fn having_any(self, ids: &[FunctionId]) -> Vec<bool> {
        let mut is_wanted = vec![false; self.functions.len()];
        ids.iter().for_each(|&id| is_wanted[id as usize] = true);
        let is_member = |&id: &FunctionId| {
            let group = self.function(id).group;
            is_wanted[id as usize] || (group != ALL && is_wanted[group as usize])
        };
        let of_frame: Vec<bool> = self.function_of.iter().map(is_member).collect();
        self.stacks.containing(|frame| of_frame[frame as usize])
    }
}
