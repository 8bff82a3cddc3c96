//! Estimates whole stacks from the totals of functions and of single calls.
//!
//! Each function's own time first *climbs* to a root, shared among the callers in proportion to their time.
//! Without recursion that meets every total. With it, iterative proportional *fitting* scales the stacks towards
//! the totals. What is still off is *corrected* by adding a function to stacks, or taking it out of them.

use super::graph::Graph;

/// A stack of this many calls takes the shortest way on to a root.
const LONGEST_CLIMB: usize = 200;
const FITTING_ROUNDS: usize = 30;

#[derive(Clone)]
pub struct Stack {
    /// Indices of functions.
    pub leaf_first: Vec<usize>,
    pub seconds: f64,
}

/// A stack as the calls that it was made of.
struct Climb {
    leaf: usize,
    /// Indices of calls, from the leaf's on.
    calls: Vec<usize>,
    seconds: f64,
}

/// The stacks, and the largest error in a function's total, as a share of all time.
pub fn stacks(graph: &Graph) -> (Vec<Stack>, f64) {
    let mut climbs = climb(graph);
    fit(graph, &mut climbs);
    let stack = |climb: &Climb| Stack {
        leaf_first: climb.functions(graph).collect(),
        seconds: climb.seconds,
    };
    let mut stacks = climbs.iter().map(stack).collect();
    let error = correct(graph, &mut stacks);
    (stacks, error / graph.all_time())
}

impl Climb {
    fn functions(&self, graph: &Graph) -> impl DoubleEndedIterator<Item = usize> {
        std::iter::once(self.leaf).chain(self.calls.iter().map(|&call| graph.calls[call].caller))
    }
}

/// A stack goes through each call once at most, so that recursion ends.
fn climb(graph: &Graph) -> Vec<Climb> {
    let (ways, least) = (graph.ways_to_root(), graph.least_time());
    let mut random = fastrand::Rng::with_seed(0);
    let (mut pending, mut done) = (Vec::new(), Vec::new());
    for (leaf, function) in graph.functions.iter().enumerate() {
        let start = |calls: Vec<usize>, seconds: f64| Climb {
            leaf,
            calls,
            seconds,
        };
        pending.extend(
            function
                .calls
                .iter()
                .map(|&call| start(vec![call], graph.calls[call].own)),
        );
        let called: f64 = function
            .calls
            .iter()
            .map(|&call| graph.calls[call].own)
            .sum();
        pending.push(start(Vec::new(), function.own - called));
    }
    pending.retain(|climb| climb.seconds > 0.0);
    while let Some(mut climb) = pending.pop() {
        let top = climb.functions(graph).next_back().unwrap_or(climb.leaf);
        let function = &graph.functions[top];
        let unused = function
            .calls
            .iter()
            .filter(|call| !climb.calls.contains(call));
        let mut choices: Vec<(Option<usize>, f64)> = unused
            .map(|&call| (Some(call), graph.calls[call].total))
            .collect();
        choices.push((None, function.as_root));
        choices.retain(|&(_, weight)| weight > 0.0);
        if choices.is_empty() || climb.calls.len() >= LONGEST_CLIMB {
            let onward = std::iter::successors(ways[top], |&call| ways[graph.calls[call].caller]);
            climb.calls.extend(onward.take(LONGEST_CLIMB));
            done.push(climb);
            continue;
        }
        for (call, seconds) in shared_out(climb.seconds, &choices, least, &mut random) {
            let calls = climb.calls.iter().copied().chain(call).collect();
            let list = if call.is_some() {
                &mut pending
            } else {
                &mut done
            };
            list.push(Climb {
                calls,
                seconds,
                ..climb
            });
        }
    }
    done
}

/// Splits `seconds` by the choices' weights. The parts under `least` all go to one of them, drawn by weight.
fn shared_out<T: Copy>(
    seconds: f64,
    choices: &[(T, f64)],
    least: f64,
    random: &mut fastrand::Rng,
) -> Vec<(T, f64)> {
    let all: f64 = choices.iter().map(|&(_, weight)| weight).sum();
    let parts = choices
        .iter()
        .map(|&(choice, weight)| (choice, seconds * (weight / all)));
    let (mut large, small): (Vec<_>, Vec<_>) = parts.partition(|&(_, part)| part >= least);
    let rest: f64 = small.iter().map(|&(_, part)| part).sum();
    let mut left = rest * random.f64();
    let drawn = small.iter().find(|&&(_, part)| {
        left -= part;
        left <= 0.0
    });
    large.extend(drawn.or(small.last()).map(|&(choice, _)| (choice, rest)));
    large
}

/// The functions' own times are met last, and so exactly.
fn fit(graph: &Graph, climbs: &mut [Climb]) {
    let lists = |count: usize| vec![Vec::<usize>::new(); count];
    let (mut with_call, mut with_leaf) = (lists(graph.calls.len()), lists(graph.functions.len()));
    for (index, climb) in climbs.iter().enumerate() {
        climb
            .calls
            .iter()
            .for_each(|&call| with_call[call].push(index));
        with_leaf[climb.leaf].push(index);
    }
    with_call.iter_mut().for_each(Vec::dedup);
    let of_calls = with_call
        .iter()
        .zip(graph.calls.iter().map(|call| call.total));
    let own = with_leaf
        .iter()
        .zip(graph.functions.iter().map(|function| function.own));
    let wanted: Vec<(&Vec<usize>, f64)> = of_calls.chain(own).collect();
    for _ in 0..FITTING_ROUNDS {
        for &(members, total) in &wanted {
            let factor = total
                / members
                    .iter()
                    .map(|&index| climbs[index].seconds)
                    .sum::<f64>();
            members
                .iter()
                .filter(|_| factor.is_normal())
                .for_each(|&index| climbs[index].seconds *= factor);
        }
    }
}

/// Changing one function's stacks changes no other total. Gives the largest error that remains, in seconds.
fn correct(graph: &Graph, stacks: &mut Vec<Stack>) -> f64 {
    let total = |function: usize| graph.functions[function].total;
    let mut lack: Vec<f64> = (0..graph.functions.len()).map(total).collect();
    let mut last_stack = vec![usize::MAX; lack.len()];
    for (index, stack) in stacks.iter().enumerate() {
        for &function in &stack.leaf_first {
            if std::mem::replace(&mut last_stack[function], index) != index {
                lack[function] -= stack.seconds;
            }
        }
    }
    let least = graph.least_time();
    let mut wrong: Vec<usize> = (0..lack.len())
        .filter(|&function| lack[function].abs() > least)
        .collect();
    // A function is added above its callees, so those go first.
    wrong.sort_by(|&a, &b| total(a).total_cmp(&total(b)));
    for &function in &wrong {
        let is_caller = |call: &usize| graph.calls[*call].caller == function;
        let is_callee: Vec<bool> = graph
            .functions
            .iter()
            .map(|other| other.calls.iter().any(is_caller))
            .collect();
        let add = |stack: &mut Vec<usize>| {
            let inner = stack
                .iter()
                .rposition(|&other| total(other) < total(function))
                .unwrap_or(0);
            stack.insert(inner + 1, function);
        };
        let lacks = |stack: &[usize]| !stack.contains(&function);
        let has_callee =
            |stack: &[usize]| lacks(stack) && stack.iter().any(|&other| is_callee[other]);
        let has_to_spare = |stack: &[usize]| stack[0] != function && !lacks(stack);
        lack[function] = match lack[function] {
            seconds @ 0.0.. => {
                let rest = change(stacks, seconds, has_callee, add);
                change(stacks, rest, lacks, add)
            }
            seconds => change(stacks, -seconds, has_to_spare, |stack| {
                stack.retain(|&other| other != function)
            }),
        };
    }
    lack.into_iter().map(f64::abs).fold(0.0, f64::max)
}

/// Edits the first `seconds` of the stacks that pass `test`. Gives the seconds that are left over.
fn change(
    stacks: &mut Vec<Stack>,
    mut seconds: f64,
    test: impl Fn(&[usize]) -> bool,
    edit: impl Fn(&mut Vec<usize>),
) -> f64 {
    for index in 0..stacks.len() {
        if seconds <= 0.0 {
            break;
        }
        if !test(&stacks[index].leaf_first) {
            continue;
        }
        let rest = stacks[index].seconds - seconds;
        if rest > 0.0 {
            stacks.push(Stack {
                seconds: rest,
                ..stacks[index].clone()
            });
            stacks[index].seconds = seconds;
        }
        seconds -= stacks[index].seconds;
        edit(&mut stacks[index].leaf_first);
    }
    seconds
}
