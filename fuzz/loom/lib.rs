//! The runtime's team of threads, in each order that loom finds for them.

#![cfg(test)]

mod team {
    include!(concat!(env!("OUT_DIR"), "/team.rs"));
}

use std::time::Duration;

use loom::cell::UnsafeCell;

use team::Team;

type Entry = unsafe fn(*mut u64, usize, u64, u64) -> u32;

/// Starts a thread for each job. Loom has room for four beside the caller.
#[derive(Clone)]
struct Pool(usize);

impl Pool {
    fn helpers(&self) -> usize {
        self.0
    }

    fn may_idle(&self) -> bool {
        true
    }

    fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        loom::thread::spawn(job);
    }
}

/// A clock by which a helper's patience ends at the second look.
struct Instant(Duration);

impl Instant {
    fn now() -> Instant {
        Instant(Duration::ZERO)
    }

    fn elapsed(&mut self) -> Duration {
        std::mem::replace(&mut self.0, Duration::MAX)
    }
}

#[derive(Clone, Copy)]
struct Mode;

impl Mode {
    fn current() -> Mode {
        Mode
    }

    unsafe fn during<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

struct Machine;

impl Machine {
    const WORK_FOR_A_CHUNK: f64 = 1.0;
}

/// Loom reports two accesses to a count that nothing orders.
struct Frame {
    counts: Vec<UnsafeCell<u32>>,
    first_failing: u64,
}

/// Counts each iteration. One that fails gives its number plus 1.
unsafe fn body(frame: *mut u64, _seat: usize, first: u64, end: u64) -> u32 {
    // SAFETY: `check` passes a `Frame`, which lives until its loops have run.
    let frame = unsafe { &*frame.cast::<Frame>() };
    for count in &frame.counts[first as usize..end as usize] {
        // SAFETY: loom panics before an access that races.
        count.with_mut(|count| unsafe { *count += 1 });
    }
    (first..end).find(|&at| at >= frame.first_failing).map_or(0, |at| at as u32 + 1)
}

/// Runs loops of so many trips, each with the first that fails, if that is among them.
fn check(helpers: usize, loops: &'static [(u64, u64)]) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(move || {
        let team = Team::new(&Pool(helpers), usize::MAX);
        assert_eq!(team.seats(), helpers + 1);
        for &(trips, first_failing) in loops {
            let mut frame =
                Frame { counts: (0..trips).map(|_| UnsafeCell::new(0)).collect(), first_failing };
            // SAFETY: `body` touches only the counts of its own iterations.
            let status = unsafe { team.run(body, (&raw mut frame).cast(), trips, 1.0) };
            assert_eq!(
                u64::from(status),
                if first_failing < trips { first_failing + 1 } else { 0 }
            );
            // SAFETY: as in `body`.
            assert!(frame.counts.iter().all(|count| count.with(|count| unsafe { *count }) == 1));
        }
        team.dismiss();
        team.disband();
    });
}

#[test]
fn a_helper_meets_one_job_after_another() {
    check(1, &[(3, 3), (2, 2)]);
}

#[test]
fn the_earliest_fault_counts_and_only_for_its_own_loop() {
    check(1, &[(4, 1), (2, 2)]);
}

#[test]
fn two_helpers_take_from_each_other() {
    check(2, &[(3, 1)]);
}
