//! Turns a call chain's addresses into frames.

use foldhash::HashMap;

use super::abi::context;
use super::address_space::AddressSpace;
use crate::input::symbolize::{INLINED, Located, Modules, Place};
use crate::input::{ReadOptions, perf_stack};
use crate::recording::{FrameId, FrameKind, Frames};

pub struct Namer<'a> {
    pub modules: &'a mut Modules,
    pub kernel: &'a AddressSpace,
    pub options: &'a ReadOptions,
    pub frames: &'a mut Frames,
    /// The frames of each place that has been seen, the innermost first.
    pub known: &'a mut HashMap<Place, Box<[FrameId]>>,
}

impl Namer<'_> {
    pub fn name(&mut self, chain: &[u64], process: &AddressSpace, leaf_first: &mut Vec<FrameId>) {
        let mut mark = context::MAX;
        let mut is_leaf = true;
        for &address in chain {
            if address >= context::MAX {
                mark = address;
                is_leaf = true;
                continue;
            }
            // A return address may be in the next line or the next function. The call is before it.
            let is_call = !std::mem::take(&mut is_leaf) && mark == context::USER;
            let address = address.saturating_sub(is_call.into());
            let (place, kind) = match mark {
                context::KERNEL => (self.kernel.place_of(address), FrameKind::Kernel),
                context::USER => (process.place_of(address), FrameKind::Native),
                _ => (None, FrameKind::Native),
            };
            match place {
                Some(place) => leaf_first.extend_from_slice(self.frames_at(place)),
                None => leaf_first.push(self.frames.intern("[unknown]", kind)),
            }
        }
    }

    fn frames_at(&mut self, place: Place) -> &[FrameId] {
        self.known.entry(place).or_insert_with(|| {
            let (functions, kind) = self.modules.functions(place, self.options);
            let path = perf_stack::module_path(self.modules.path(place.module));
            let name = |(index, located): (usize, &Located)| match self.options.marks_inlined
                && index + 1 < functions.len()
            {
                true => located.name(self.options).into_owned() + INLINED,
                false => located.name(self.options).into_owned(),
            };
            let names = functions.iter().enumerate().map(name);
            names
                .map(|name| self.frames.intern_in(&name, kind, path))
                .collect()
        })
    }
}
