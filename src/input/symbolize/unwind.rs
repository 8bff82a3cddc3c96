//! Finds a function's caller from its registers and a copy of the stack, with framehop.

use std::ops::Range;

use framehop::aarch64::{CacheAarch64, PtrAuthMask, UnwindRegsAarch64, UnwinderAarch64};
use framehop::x86_64::{CacheX86_64, UnwindRegsX86_64, UnwinderX86_64};
use framehop::{ExplicitModuleSectionInfo, FrameAddress, Module, Unwinder};
use object::read::ReadRef;
use object::{Architecture, Object, ObjectSection};

const WORD_BYTES: u64 = 8;
/// Above these bits, arm64 may sign a return address.
const HIGHEST_USER_ADDRESS: u64 = (1 << 48) - 1;

#[derive(Clone, Copy)]
pub enum Registers {
    X86(UnwindRegsX86_64),
    Arm(UnwindRegsAarch64),
}

impl Registers {
    pub fn x86(instruction: u64, stack: u64, frame: u64) -> Self {
        Self::X86(UnwindRegsX86_64::new(instruction, stack, frame))
    }

    pub fn arm(link: u64, stack: u64, frame: u64) -> Self {
        let mask = PtrAuthMask::from_max_known_address(HIGHEST_USER_ADDRESS);
        Self::Arm(UnwindRegsAarch64::new_with_ptr_auth_mask(
            mask, link, stack, frame,
        ))
    }
}

/// The top of a thread's stack.
#[derive(Clone, Copy)]
pub struct StackCopy<'a> {
    pub start: u64,
    pub bytes: &'a [u8],
}

impl StackCopy<'_> {
    fn word_at(self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.checked_sub(self.start)?).ok()?;
        Some(u64::from_le_bytes(
            *self.bytes.get(offset..)?.first_chunk()?,
        ))
    }
}

/// What one thread has learnt of the addresses that it has unwound from.
#[derive(Default)]
pub struct Cache {
    x86: CacheX86_64,
    arm: CacheAarch64,
}

pub enum Step {
    /// With this return address.
    Caller(u64),
    Outermost,
    /// The copy of the stack ends here, or what it holds makes no sense.
    Lost,
}

/// One binary's unwind tables, by the addresses that it was linked for. Where they say nothing,
/// and by default, frame pointers are followed.
#[derive(Default)]
pub struct Tables {
    x86: UnwinderX86_64<Vec<u8>>,
    arm: UnwinderAarch64<Vec<u8>>,
}

impl Tables {
    /// `None` if it has none.
    pub fn of<'d>(file: &object::File<'d, impl ReadRef<'d>>) -> Option<Self> {
        let place = |name: &str| -> Option<Range<u64>> {
            let section = file.section_by_name(name)?;
            Some(section.address()..section.address().checked_add(section.size())?)
        };
        let data = |name: &str| Some(file.section_by_name(name)?.uncompressed_data().ok()?.into());
        let sections = ExplicitModuleSectionInfo::<Vec<u8>> {
            text_svma: place(".text"),
            got_svma: place(".got"),
            eh_frame_svma: place(".eh_frame"),
            eh_frame: data(".eh_frame"),
            eh_frame_hdr_svma: place(".eh_frame_hdr"),
            eh_frame_hdr: data(".eh_frame_hdr"),
            debug_frame: data(".debug_frame"),
            ..ExplicitModuleSectionInfo::default()
        };
        sections
            .eh_frame
            .as_ref()
            .or(sections.debug_frame.as_ref())?;
        let module = Module::new(String::new(), 0..u32::MAX.into(), 0, sections);
        let mut tables = Self::default();
        match file.architecture() {
            Architecture::X86_64 => tables.x86.add_module(module),
            Architecture::Aarch64 => tables.arm.add_module(module),
            _ => return None,
        }
        Some(tables)
    }

    /// `address` is a return address, unless the function `is_leaf`.
    pub fn step(
        &self,
        address: u64,
        is_leaf: bool,
        registers: &mut Registers,
        stack: StackCopy<'_>,
        cache: &mut Cache,
    ) -> Step {
        let address = match FrameAddress::from_return_address(address) {
            Some(returning) if !is_leaf => returning,
            _ => FrameAddress::from_instruction_pointer(address),
        };
        let read = &mut |address: u64| stack.word_at(address).ok_or(());
        let caller = match registers {
            Registers::X86(x86) => self.x86.unwind_frame(address, x86, &mut cache.x86, read),
            Registers::Arm(arm) => self.arm.unwind_frame(address, arm, &mut cache.arm, read),
        };
        match caller {
            Ok(Some(0) | None) | Err(framehop::Error::ReturnAddressIsNull) => Step::Outermost,
            Ok(Some(caller)) => Step::Caller(caller),
            Err(_) => Step::Lost,
        }
    }
}

/// CPython's trampolines have no tables. On x86-64 they push one word and call on; before 3.14,
/// that word is not the frame pointer.
pub fn out_of_trampoline(registers: &mut UnwindRegsX86_64, stack: StackCopy<'_>) -> Step {
    let top = registers.sp();
    let Some(caller) = stack.word_at(top.wrapping_add(WORD_BYTES)) else {
        return Step::Lost;
    };
    if let Some(saved) = stack.word_at(top).filter(|_| registers.bp() == top) {
        registers.set_bp(saved);
    }
    registers.set_sp(top.wrapping_add(2 * WORD_BYTES));
    registers.set_ip(caller);
    Step::Caller(caller)
}
