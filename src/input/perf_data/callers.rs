//! Completes a sample's call chain from its registers and its copy of the stack.

use super::abi::context;
use super::address_space::AddressSpace;
use super::records::{RawSample, UserState};
use crate::input::symbolize::Modules;
use crate::input::symbolize::unwind::{Cache, Registers, StackCopy, Step};

/// perf copies at most 64 kB, and a frame takes at least 16 bytes of that.
const MOST_FRAMES: usize = 4096;

/// `PERF_REG_*`
mod register {
    pub const X86_FRAME: u32 = 6;
    pub const X86_STACK: u32 = 7;
    pub const X86_INSTRUCTION: u32 = 8;
    pub const ARM_FRAME: u32 = 29;
    pub const ARM_LINK: u32 = 30;
    pub const ARM_STACK: u32 = 31;
    pub const ARM_INSTRUCTION: u32 = 32;
}

/// The processors whose stacks can be unwound here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Processor {
    X86,
    Arm,
}

impl Processor {
    /// By its name in `uname -m`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "x86_64" => Some(Self::X86),
            "aarch64" | "arm64" => Some(Self::Arm),
            _ => None,
        }
    }
}

pub struct Walker<'a> {
    pub processor: Processor,
    pub modules: &'a Modules,
    pub space: &'a AddressSpace,
}

/// Where a thread was in its program.
struct Start {
    instruction: u64,
    stack: u64,
    registers: Registers,
}

impl Walker<'_> {
    /// Says whether the outermost callers are lost.
    pub fn complete(&self, sample: &mut RawSample, cache: &mut Cache) -> bool {
        let Some(user) = sample.user.take() else {
            return false;
        };
        let user_mark = sample
            .chain
            .iter()
            .rposition(|&entry| entry == context::USER);
        if user.stack.is_empty() {
            if let Some(mark) = user_mark.filter(|_| self.processor == Processor::Arm) {
                self.restore_leafs_caller(&mut sample.chain, mark, &user, cache);
            }
            return false;
        }
        let Some(start) = self.start(&user) else {
            return false;
        };
        sample
            .chain
            .truncate(user_mark.unwrap_or(sample.chain.len()));
        sample.chain.push(context::USER);
        self.walk(start, &user.stack, &mut sample.chain, cache)
    }

    fn start(&self, user: &UserState) -> Option<Start> {
        let value = |register: u32| user.register(register);
        Some(match self.processor {
            Processor::X86 => {
                let instruction = value(register::X86_INSTRUCTION)?;
                let stack = value(register::X86_STACK)?;
                let registers = Registers::x86(instruction, stack, value(register::X86_FRAME)?);
                Start {
                    instruction,
                    stack,
                    registers,
                }
            }
            Processor::Arm => {
                let instruction = value(register::ARM_INSTRUCTION)?;
                let stack = value(register::ARM_STACK)?;
                let (link, frame) = (value(register::ARM_LINK)?, value(register::ARM_FRAME)?);
                let registers = Registers::arm(link, stack, frame);
                Start {
                    instruction,
                    stack,
                    registers,
                }
            }
        })
    }

    fn walk(&self, start: Start, bytes: &[u8], chain: &mut Vec<u64>, cache: &mut Cache) -> bool {
        let stack = StackCopy {
            start: start.stack,
            bytes,
        };
        let mut registers = start.registers;
        let mut address = start.instruction;
        for depth in 0..MOST_FRAMES {
            let Some(place) = self.space.place_of(address) else {
                // A return address into no code was not one.
                chain.extend((depth == 0).then_some(address));
                return true;
            };
            chain.push(address);
            match self
                .modules
                .step(place, depth == 0, &mut registers, stack, cache)
            {
                Step::Caller(caller) => address = caller,
                Step::Outermost => return false,
                Step::Lost => return true,
            }
        }
        true
    }

    /// A function that has not saved the link register has no frame, so the kernel's chain skips
    /// its caller. It has not if its tables lead to the caller without a look at the stack.
    fn restore_leafs_caller(
        &self,
        chain: &mut Vec<u64>,
        mark: usize,
        user: &UserState,
        cache: &mut Cache,
    ) {
        /// Any that cannot overflow will do, since none is read.
        const SOME_STACK: u64 = 1 << 32;
        let leaf = chain
            .get(mark + 1)
            .and_then(|&leaf| self.space.place_of(leaf));
        let leaf = leaf.filter(|&leaf| self.modules.has_unwind_tables(leaf));
        let Some((leaf, link)) = leaf.zip(user.register(register::ARM_LINK)) else {
            return;
        };
        let mut registers = Registers::arm(link, SOME_STACK, SOME_STACK);
        let stack = StackCopy {
            start: SOME_STACK,
            bytes: &[],
        };
        if let Step::Caller(caller) = self.modules.step(leaf, true, &mut registers, stack, cache)
            && chain.get(mark + 2) != Some(&caller)
        {
            chain.insert(mark + 2, caller);
        }
    }
}
