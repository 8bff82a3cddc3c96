//! The samples that findings are searched in, and the sums over them that the searches share.

use std::ops::Range;

use super::Evidence;
use crate::analysis::changes::{Course, Point, points};
use crate::analysis::code::Code;
use crate::analysis::{Activity, Function, FunctionId};
use crate::recording::{MeasureName, StackId, Stacks};

/// A larger selection is thinned to every n-th sample. This many still give a share to within a point.
const MOST_POINTS: usize = 20_000;

pub struct Census<'a> {
    /// The program's samples, and those of loading modules, which can be a stage.
    points: Vec<Point>,
    /// Only the points' stacks.
    stacks: Stacks,
    /// For each stack, whether it is of loading modules.
    is_loading: Vec<bool>,
    whole: Code<'a>,
    /// The function that stands for each frame's file or package.
    group_of: Vec<FunctionId>,
    /// `Code::repeats`, for functions and for groups.
    repeats: [Vec<bool>; 2],
    pub is_wall_time: bool,
    pub has_jit_map: bool,
}

/// The inclusive work of every function and group in some of the points.
pub struct Tally {
    work: Vec<f64>,
    /// Summed over the work.
    depth: Vec<f64>,
    pub total: f64,
}

impl Tally {
    pub fn new(functions: usize) -> Self {
        Self {
            work: vec![0.0; functions],
            depth: vec![0.0; functions],
            total: f64::MIN_POSITIVE,
        }
    }

    pub fn add(&mut self, id: FunctionId, work: f64, depth: f64) {
        self.work[id as usize] += work;
        self.depth[id as usize] += work * depth;
    }

    pub fn work(&self, id: FunctionId) -> f64 {
        self.work[id as usize]
    }

    pub fn share(&self, id: FunctionId) -> f64 {
        self.work(id) / self.total
    }

    /// The mean distance of its outermost call from the root.
    pub fn depth(&self, id: FunctionId) -> f64 {
        self.depth[id as usize] / self.work(id).max(f64::MIN_POSITIVE)
    }

    /// Those with at least this share.
    pub fn reaching(&self, share: f64) -> impl Iterator<Item = FunctionId> + Clone {
        (1..self.work.len() as FunctionId)
            .filter(move |&id| self.work(id) > 0.0 && self.share(id) >= share)
    }
}

impl<'a> Census<'a> {
    pub fn new(evidence: Evidence<'a>) -> Self {
        let Evidence {
            selection,
            code: whole,
            activities,
        } = evidence;
        let is_counted =
            |stack: StackId| matches!(activities[stack as usize], None | Some(Activity::Loading));
        let mut points = points::of(selection, MOST_POINTS, is_counted);
        if let Some(last) = selection.snapshots().checked_sub(1) {
            points.retain(|point| point.time >= last as f64);
        }
        let (stacks, ids) = whole.stacks.keeping(points.iter().map(|point| point.stack));
        let mut is_loading = vec![false; stacks.len()];
        for point in &mut points {
            let old = point.stack as usize;
            point.stack = ids[old];
            is_loading[point.stack as usize] = activities[old].is_some();
        }
        let group_of: Vec<FunctionId> = whole
            .function_of
            .iter()
            .map(|&id| whole.function(id).group)
            .collect();
        let repeats = [whole.function_of, &group_of].map(|function_of| {
            Code {
                stacks: &stacks,
                function_of,
                ..whole
            }
            .repeats()
        });
        Self {
            points,
            stacks,
            is_loading,
            whole,
            group_of,
            repeats,
            has_jit_map: evidence.has_jit_map(),

            is_wall_time: selection.measure_name() == MeasureName::Wall,
        }
    }

    pub fn code(&self) -> Code<'_> {
        Code {
            stacks: &self.stacks,
            ..self.whole
        }
    }

    pub fn function(&self, id: FunctionId) -> &'a Function {
        self.whole.function(id)
    }

    pub fn course(&self) -> Course<'_> {
        Course(&self.points)
    }

    pub fn is_loading(&self, point: &Point) -> bool {
        self.is_loading[point.stack as usize]
    }

    pub fn seconds(&self, points: &Range<usize>) -> Range<f64> {
        self.course().seconds(points)
    }

    /// The indices of the points in these seconds, or of all.
    pub fn indices_in(&self, seconds: Option<&Range<f64>>) -> Range<usize> {
        let points = &self.points[..self.course().len()];
        let index_of = |second: f64| points.partition_point(|point| point.time < second);
        seconds.map_or(0..points.len(), |seconds| {
            index_of(seconds.start)..index_of(seconds.end).max(index_of(seconds.start))
        })
    }

    /// The program's points among these.
    pub fn programs(&self, indices: &Range<usize>) -> impl Iterator<Item = &Point> + Clone {
        self.points[indices.clone()]
            .iter()
            .filter(|point| !self.is_loading(point))
    }

    /// Sums the points up. With `beneath`, only the calls beneath that function count, and the total
    /// is that function's work.
    pub fn tally<'p>(
        &self,
        points: impl Iterator<Item = &'p Point>,
        beneath: Option<FunctionId>,
    ) -> Tally {
        let code = self.code();
        let is_inside = beneath.map_or_else(|| vec![true; self.stacks.len()], |id| code.having(id));
        let mut tally = Tally::new(code.functions.len());
        let mut work = vec![0.0; self.stacks.len()];
        for point in points.filter(|point| is_inside[point.stack as usize]) {
            work[point.stack as usize] += point.weight;
            tally.total += point.weight;
        }
        self.stacks.accumulate(&mut work);
        let mut depths = vec![0.0; self.stacks.len()];
        for stack in self.stacks.ids() {
            let (index, parent) = (stack as usize, self.stacks.parent(stack) as usize);
            depths[index] = depths[parent] + 1.0;
            let frame = self.stacks.frame(stack) as usize;
            let ids = [code.function_of[frame], self.group_of[frame]];
            for (id, repeats) in ids.into_iter().zip(&self.repeats) {
                if is_inside[parent] && !repeats[index] {
                    tally.add(id, work[index], depths[index]);
                }
            }
        }
        tally
    }
}
