//! Which module is mapped where, in one process or in the kernel.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::input::symbolize::{ModuleId, Place};

#[derive(Clone, Copy)]
pub struct Region {
    pub start: u64,
    pub end: u64,
    pub module: ModuleId,
    /// An address minus this is a place in the module.
    pub base: u64,
}

#[derive(Clone, Default)]
pub struct AddressSpace {
    /// A child shares its parent's until either changes.
    by_start: Arc<BTreeMap<u64, Region>>,
}

impl AddressSpace {
    /// A new mapping replaces whatever it overlaps.
    pub fn map(&mut self, new: Region) {
        let regions = Arc::make_mut(&mut self.by_start);
        let overlapped: Vec<Region> = regions
            .range(..new.end)
            .rev()
            .map(|(_, &old)| old)
            .take_while(|old| old.end > new.start)
            .collect();
        for old in overlapped {
            regions.remove(&old.start);
            if old.start < new.start {
                let below = Region {
                    end: new.start,
                    ..old
                };
                regions.insert(below.start, below);
            }
            if old.end > new.end {
                let above = Region {
                    start: new.end,
                    ..old
                };
                regions.insert(above.start, above);
            }
        }
        regions.insert(new.start, new);
    }

    pub fn place_of(&self, address: u64) -> Option<Place> {
        let (_, region) = self.by_start.range(..=address).next_back()?;
        (address < region.end).then(|| Place {
            module: region.module,
            offset: address.wrapping_sub(region.base),
        })
    }
}
