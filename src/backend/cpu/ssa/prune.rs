//! Removing the values that nothing needs.

use rustc_hash::FxHashMap;

use super::{CallKind, Control, Node, Program, Reg, Regs, visit};

pub(super) fn prune(program: &mut Program, body: &mut Vec<Node>) {
    let live = find_live(program, body);
    sweep(program, body, &live);
    for parameters in &mut program.labels {
        parameters.retain(|reg| live[reg.index()]);
    }
}

fn find_live(program: &Program, body: &[Node]) -> Vec<bool> {
    let mut needed: Vec<Reg> = Vec::new();
    // What each value that is not a plain operation is made from.
    let mut sources: FxHashMap<Reg, Regs> = FxHashMap::default();
    let mut depends = |reg: Reg, on: Reg| sources.entry(reg).or_default().push(on);
    visit(body, &mut |node| match node {
        Node::Pure(_) => {}
        Node::Load { to, volatile, .. } if !volatile => {
            node.for_each_use(program, |on| depends(*to, on));
        }
        Node::Call(call) if call.kind == CallKind::Pure => {
            node.for_each_use(program, |on| call.result.into_iter().for_each(|r| depends(r, on)));
        }
        Node::If(branch) => {
            needed.push(branch.condition);
            for merged in &branch.merged {
                merged.from.into_iter().for_each(|on| depends(merged.result, on));
            }
        }
        Node::Loop(counted) => {
            needed.extend(counted.control.uses());
            for carried in &counted.carried {
                depends(carried.result, carried.current);
                depends(carried.current, carried.initial);
                depends(carried.current, carried.next);
            }
        }
        Node::Jump { label, values } => {
            for (&parameter, &value) in program.labels[*label].iter().zip(values) {
                depends(parameter, value);
            }
        }
        Node::Inline(inline) => {
            for &(inside, outside) in &inline.outputs {
                depends(outside, inside);
            }
        }
        _ => node.for_each_use(program, |reg| needed.push(reg)),
    });
    let mut live = vec![false; program.value_count()];
    while let Some(reg) = needed.pop() {
        if !std::mem::replace(&mut live[reg.index()], true) {
            match program.operands(reg) {
                [] => needed.extend(sources.get(&reg).into_iter().flatten()),
                operands => needed.extend(operands),
            }
        }
    }
    live
}

fn sweep(program: &Program, nodes: &mut Vec<Node>, live: &[bool]) {
    let is_live = |reg: Reg| live[reg.index()];
    nodes.retain_mut(|node| {
        for body in node.bodies_mut() {
            sweep(program, body, live);
        }
        match node {
            Node::Pure(reg) => is_live(*reg),
            Node::Load { to, volatile, .. } => *volatile || is_live(*to),
            Node::Call(call) => call.kind != CallKind::Pure || call.result.is_some_and(is_live),
            Node::If(branch) => {
                branch.merged.retain(|merged| is_live(merged.result));
                !branch.merged.is_empty() || branch.arms.iter().any(|arm| !arm.is_empty())
            }
            Node::Loop(counted) => {
                counted.carried.retain(|carried| is_live(carried.current));
                let is_counted = matches!(counted.control, Control::Counted { .. });
                !(is_counted && counted.carried.is_empty() && counted.body.is_empty())
            }
            Node::Jump { label, values, .. } => {
                let mut parameters = program.labels[*label].iter();
                values.retain(|_| parameters.next().is_some_and(|&reg| is_live(reg)));
                true
            }
            Node::Inline(inline) => {
                inline.outputs.retain(|output| is_live(output.1));
                true
            }
            _ => true,
        }
    });
}
