//! Regions whose new loops are just the source's, which must not count as optimised.

use super::Report;
use crate::ir::{Event, Function, Remark, RemarkKind, Span, StmtKind};

/// Makes each region to which nothing was done report a reason in place of `Event::Optimized`.
pub(super) fn disclaim(function: &mut Function, report: &mut Report) {
    let optimized = StmtKind::Event(Event::Optimized);
    let mut regions = Vec::new();
    for stmt in &function.body {
        stmt.visit(&mut |stmt| regions.extend((stmt.kind == optimized).then_some(stmt.span)));
    }
    let is_change = |r: &&Remark| !r.kind().is_missed() && r.kind() != RemarkKind::Assumed;
    let mut unchanged = regions.clone();
    for change in report.remarks.iter().filter(is_change) {
        // A loop of an inlined function lies outside every region's text, and may be in any.
        if !regions.iter().any(|&region| concerns(change, region)) {
            return;
        }
        unchanged.retain(|&region| !concerns(change, region));
    }
    for stmt in &mut function.body {
        stmt.visit_mut(&mut |stmt| {
            if stmt.kind == optimized && unchanged.contains(&stmt.span) {
                let index = report.fallback_reasons.len() as u32;
                report.fallback_reasons.push(reason(report, stmt.span));
                stmt.kind = StmtKind::Event(Event::Fallback(index));
            }
        });
    }
}

fn concerns(remark: &Remark, region: Span) -> bool {
    (region.start..=region.end).contains(&remark.span().start)
}

fn reason(report: &Report, region: Span) -> String {
    let mut remarks = report.remarks.iter();
    let missed = remarks.find(|remark| remark.kind().is_missed() && concerns(remark, region));
    missed.map_or_else(|| "no transformation pays".into(), super::report::in_one_line)
}
