//! What a compilation did, and how long it took.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use crate::ir::{Event, Outcome, Remark, RemarkKind};

/// What a compilation did to each loop, and how long each phase took.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "jit", derive(serde::Serialize, serde::Deserialize))]
pub struct Report {
    pub(super) remarks: Vec<Remark>,
    #[cfg_attr(feature = "jit", serde(skip))]
    pub(super) phases: Vec<(&'static str, Duration)>,
    /// What each `Event::Fallback` stands for.
    pub(super) fallback_reasons: Vec<String>,
    /// Why nothing was even tried.
    pub(super) left_alone: Option<String>,
}

impl Report {
    /// What was done to the loops and why anything was not, in the order of the source.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// The phases that ran, with their times. The names are for people, and may change.
    pub fn phases(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.phases.iter().copied()
    }

    /// Why a call ran loops as written: the run-time checks that failed in it or, if it ran no
    /// transformed code at all, what stood in the way.
    pub fn fallback_reason(&self, outcome: &Outcome) -> Option<String> {
        let reason = |event: &Event| match *event {
            Event::Fallback(index) => self.fallback_reasons.get(index as usize).cloned(),
            Event::Optimized => None,
        };
        let mut reasons: Vec<String> = outcome.events.iter().filter_map(reason).collect();
        if reasons.is_empty() && !outcome.optimized() {
            reasons.push(self.obstacle());
        }
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    fn obstacle(&self) -> String {
        let missed = self.remarks.iter().find(|remark| remark.kind().is_missed());
        match (&self.left_alone, missed) {
            (Some(reason), _) => reason.clone(),
            (None, Some(remark)) => in_one_line(remark),
            (None, None) => "the call reached no loop that was transformed".into(),
        }
    }

    /// Runs `work`, and adds its time to the phase.
    pub(crate) fn time<T>(&mut self, phase: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        let elapsed = start.elapsed();
        match self.phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += elapsed,
            None => self.phases.push((phase, elapsed)),
        }
        result
    }

    /// Puts the remarks in the order of the source, each once: pieces of one loop repeat them.
    pub(super) fn tidy(&mut self) {
        let mut seen = FxHashSet::default();
        self.remarks.retain(|remark| seen.insert((remark.span(), remark.message().to_owned())));
        // Lowering may find threads for a loop in which the planner saw only a dependence.
        let has_copies = |remark: &&Remark| {
            remark.kind() == RemarkKind::Threaded && remark.message().contains("a copy of")
        };
        let shared = FxHashSet::from_iter(self.remarks.iter().filter(has_copies).map(Remark::span));
        self.remarks.retain(|remark| {
            remark.kind() != RemarkKind::NotThreaded || !shared.contains(&remark.span())
        });
        // It may also find vectors for a loop that the model could not hold.
        let in_vectors = FxHashSet::from_iter(
            self.remarks
                .iter()
                .filter(|remark| remark.kind() == RemarkKind::Vectorized)
                .map(Remark::span),
        );
        for remark in self.remarks.iter_mut().filter(|remark| in_vectors.contains(&remark.span())) {
            if let Some(cause) = remark.message().strip_prefix("this loop runs as written") {
                let reworded = Remark::new(
                    remark.kind(),
                    remark.span(),
                    format!("this loop keeps its order{cause}"),
                );
                *remark = remark.help().into_iter().fold(reworded, |own, help| own.with_help(help));
            }
        }
        self.remarks.sort_by_key(|remark| remark.span().start);
    }
}

pub(super) fn in_one_line(remark: &Remark) -> String {
    match remark.span().line() {
        0 => remark.message().into(),
        line => format!("line {line}: {}", remark.message()),
    }
}
