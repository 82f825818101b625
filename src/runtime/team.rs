//! Parallel loops that start in about a microsecond.
//!
//! The caller and one helper for each other seat share a loop. Each seat is dealt the same part of
//! the range at every launch, so that it finds its data in its cache, and takes ever smaller chunks
//! from the front of that share. A seat that runs out takes from the back of the others'. So the
//! caller never depends on a helper turning up. Helpers are jobs of a rayon pool, which spin
//! between the loops of a call. Those of the shared pool also wait a little for the next call, since
//! a sleeping thread can take a millisecond to get a core of its own.

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::float_mode::Mode;
use super::{Entry, Pool};
use crate::ir::Machine;

/// How long a helper waits for the next loop before it goes back to the pool.
const PATIENCE: Duration = Duration::from_millis(4);
/// How often a waiting thread looks before it lets others use its core.
const SPINS: u32 = 512;

/// The address of the team that last asked for helpers, if it may keep them idle. No other may.
static LATEST: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Team {
    pool: Pool,
    seats: Box<[Seat]>,
    job: Line<UnsafeCell<Option<Job>>>,
    /// The units of the job that have not finished.
    unfinished: Line<AtomicU64>,
    /// The earliest unit that failed, above its status.
    fault: AtomicU64,
    in_call: AtomicBool,
}

/// Keeps a value apart from the cache lines that other threads write.
#[repr(align(128))]
#[derive(Default)]
struct Line<T>(T);

#[derive(Default)]
struct Seat {
    /// The units not yet claimed: the first in the low half, the end in the high half.
    share: Line<AtomicU64>,
    occupied: AtomicBool,
}

#[derive(Clone, Copy)]
struct Job {
    body: Entry,
    frame: usize,
    trips: u64,
    /// The iterations in one unit, the least that can be claimed.
    unit: u64,
    /// The caller's, in which the loop as written would have run.
    mode: Mode,
}

// SAFETY: `job` is written only while no unit is unfinished, and read only by a thread that has
// claimed a unit and not finished it.
unsafe impl Sync for Team {}

impl Seat {
    fn has_work(&self) -> bool {
        let share = self.share.0.load(SeqCst);
        share >> 32 != share & 0xffff_ffff
    }

    /// Takes a third of what is left: little enough to even out a triangular loop.
    fn claim(&self, from_front: bool) -> Option<(u64, u64)> {
        let mut claimed = (0, 0);
        let split = |share: u64| {
            let (first, end) = (share & 0xffff_ffff, share >> 32);
            let count = (end - first).div_ceil(3);
            let rest;
            (claimed, rest) = if from_front {
                ((first, first + count), share + count)
            } else {
                ((end - count, end), share - (count << 32))
            };
            (count > 0).then_some(rest)
        };
        self.share.0.fetch_update(Acquire, Relaxed, split).ok()?;
        Some(claimed)
    }
}

impl Team {
    pub fn new(pool: &Pool, threads: usize) -> Arc<Team> {
        let seats = 0..threads.min(pool.helpers() + 1);
        Arc::new(Team {
            pool: pool.clone(),
            seats: seats.map(|_| Seat::default()).collect(),
            job: Line::default(),
            unfinished: Line::default(),
            fault: AtomicU64::new(u64::MAX),
            in_call: AtomicBool::new(false),
        })
    }

    pub fn seats(&self) -> usize {
        self.seats.len()
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// No call will come any more.
    pub fn disband(&self) {
        _ = LATEST.compare_exchange(self.address(), 0, Relaxed, Relaxed);
    }

    pub fn dismiss(&self) {
        self.in_call.store(false, Relaxed);
    }

    /// Runs `body` over `0..trips`, and gives the status of the earliest chunk that failed.
    ///
    /// # Safety
    /// `body` may run on `frame` for disjoint ranges at once. No other thread is in `run`.
    pub unsafe fn run(
        self: &Arc<Team>,
        body: Entry,
        frame: *mut u64,
        trips: u64,
        work: f64,
    ) -> u32 {
        let seats = self.seats.len() as u64;
        let unit = ((Machine::WORK_FOR_A_CHUNK / work) as u64).min(trips / seats);
        let unit = unit.max(trips.div_ceil(1 << 30));
        let units = trips.div_ceil(unit);
        let job =
            Job { body, frame: frame.expose_provenance(), trips, unit, mode: Mode::current() };
        // SAFETY: the last job has finished, so no other thread reads this.
        unsafe { *self.job.0.get() = Some(job) };
        self.unfinished.0.store(units, Relaxed);
        if !self.in_call.load(Relaxed) {
            self.in_call.store(true, Relaxed);
        }
        for (index, seat) in self.seats.iter().enumerate() {
            let bound = |index: usize| (units * index as u64).div_ceil(seats);
            let share = bound(index) | bound(index + 1) << 32;
            seat.share.0.store(share, Release);
        }
        // Either a helper that is leaving sees its share, or this thread sees its seat empty.
        std::sync::atomic::fence(SeqCst);
        for (index, seat) in self.seats.iter().enumerate().skip(1) {
            if !seat.occupied.load(SeqCst) && !seat.occupied.swap(true, SeqCst) {
                LATEST.store(if self.pool.may_idle() { self.address() } else { 0 }, Relaxed);
                let team = self.clone();
                self.pool.spawn(move || team.help(index));
            }
        }
        self.work(0);
        while !spin_until(|| self.unfinished.0.load(Acquire) == 0) {
            std::thread::yield_now();
        }
        match self.fault.load(Relaxed) {
            u64::MAX => 0,
            _ => self.fault.swap(u64::MAX, Relaxed) as u32,
        }
    }

    /// Runs the chunks of seat `index`, then those left on the other seats.
    fn work(&self, index: usize) {
        let mut finished = 0;
        for distance in 0..self.seats.len() {
            let seat = &self.seats[(index + distance) % self.seats.len()];
            while let Some((first, end)) = seat.claim(distance == 0) {
                // SAFETY: the job stays as it is until this thread reports its units as finished.
                if let Some(job) = unsafe { *self.job.0.get() } {
                    let frame = std::ptr::with_exposed_provenance_mut(job.frame);
                    let last = job.trips.min(end * job.unit);
                    // SAFETY: `run`'s caller allows this, and no other thread has these units.
                    // The body is generated code.
                    let status = unsafe {
                        job.mode.during(|| (job.body)(frame, index, first * job.unit, last))
                    };
                    if status != 0 {
                        self.fault.fetch_min(first << 32 | u64::from(status), Relaxed);
                    }
                }
                finished += end - first;
            }
        }
        if finished > 0 {
            self.unfinished.0.fetch_sub(finished, Release);
        }
    }

    fn help(&self, index: usize) {
        let seat = &self.seats[index];
        loop {
            self.work(index);
            if !self.await_work(seat) {
                seat.occupied.store(false, SeqCst);
                if !seat.has_work() || seat.occupied.swap(true, SeqCst) {
                    return;
                }
            }
        }
    }

    fn await_work(&self, seat: &Seat) -> bool {
        let mut idle_since = None;
        while !spin_until(|| seat.has_work()) {
            let waited = idle_since.get_or_insert_with(Instant::now).elapsed();
            let is_wanted = self.in_call.load(Relaxed) || LATEST.load(Relaxed) == self.address();
            if !is_wanted || waited > PATIENCE {
                return false;
            }
            std::thread::yield_now();
        }
        true
    }
}

/// Whether `ready` comes to hold within a few microseconds.
fn spin_until(ready: impl Fn() -> bool) -> bool {
    (0..SPINS).any(|_| {
        ready() || {
            std::hint::spin_loop();
            false
        }
    })
}
