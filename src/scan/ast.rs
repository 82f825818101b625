//! Generated code, over the parameters and the counters of the loops around it, outermost first.

use super::bounds::Bound;
use super::condition::{Condition, Side, solve};
use super::generate::Step;
use crate::presburger::{Aff, Int};
use crate::tree::Member;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    For(Box<Loop>),
    If {
        /// A disjunction of conjunctions.
        test: Vec<Vec<Condition>>,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Mark(usize, Vec<Node>),
    /// One instance, with the value of each of its members and then of each of its dimensions.
    Instance {
        statement: usize,
        values: Vec<Aff>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Loop {
    pub first: Bound,
    pub last: Bound,
    pub step: Int,
    /// A statement inside, and which of its levels this loop scans.
    pub level: (usize, usize),
    /// Whether the member's plan is still a true promise, and worth following.
    pub keeps_plan: bool,
    pub body: Vec<Node>,
}

impl Loop {
    /// The member that it scans, unless it scans a dimension that the tree leaves open.
    pub fn member<'a>(&self, paths: &[Vec<Step<'a>>]) -> Option<&'a Member> {
        let (statement, level) = self.level;
        let is_level = |step: &&Step| matches!(step, Step::Member(_) | Step::Dimension);
        match paths[statement].iter().filter(is_level).nth(level)? {
            Step::Member(member) => Some(member),
            _ => None,
        }
    }
}

impl Node {
    /// Whether `test` holds for an expression in or below this node.
    pub fn any_aff(&self, test: &dyn Fn(&Aff) -> bool) -> bool {
        let in_body = |body: &[Node]| body.iter().any(|node| node.any_aff(test));
        let in_bound = |b: &Bound| b.common.iter().chain(b.alternatives.iter().flatten()).any(test);
        match self {
            Node::For(counted) => {
                in_bound(&counted.first) || in_bound(&counted.last) || in_body(&counted.body)
            }
            Node::If { test: cases, then, otherwise } => {
                cases.iter().flatten().any(|c| test(c.aff())) || in_body(then) || in_body(otherwise)
            }
            Node::Mark(_, body) => in_body(body),
            Node::Instance { values, .. } => values.iter().any(test),
        }
    }

    /// The conditions and the body of an `if` that has no alternative and no `else`.
    fn as_guard(&mut self) -> Option<(&mut Vec<Condition>, &mut Vec<Node>)> {
        match self {
            Node::If { test, then, otherwise } if otherwise.is_empty() => match &mut test[..] {
                [conditions] => Some((conditions, then)),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Takes the conditions off a body that is one plain `if`.
fn unguard(body: &mut Vec<Node>) -> Vec<Condition> {
    if let [only] = &mut body[..]
        && let Some((conditions, inner)) = only.as_guard()
    {
        let conditions = std::mem::take(conditions);
        *body = std::mem::take(inner);
        return conditions;
    }
    Vec::new()
}

/// Whether a disjunction has a case without conditions, or two cases that are each other's negation.
pub(super) fn always_passes(test: &[Vec<Condition>]) -> bool {
    test.iter().any(|case| match &case[..] {
        [] => true,
        [only] => test.len() > 1 && test.contains(&vec![only.negated()]),
        _ => false,
    })
}

pub(super) fn guarded(mut conditions: Vec<Condition>, mut body: Vec<Node>) -> Vec<Node> {
    if conditions.is_empty() || body.is_empty() {
        return body;
    }
    let inner = unguard(&mut body);
    conditions.retain(|outer| !inner.iter().any(|c| c.plainly_implies(outer)));
    conditions.extend(inner);
    vec![Node::If { test: vec![conditions], then: body, otherwise: Vec::new() }]
}

pub(super) fn branch(
    conditions: Vec<Condition>,
    then: Vec<Node>,
    otherwise: Vec<Node>,
) -> Vec<Node> {
    match &conditions[..] {
        [] => then,
        _ if then == otherwise => then,
        _ if otherwise.is_empty() => guarded(conditions, then),
        _ if let [Node::If { test, then: body, otherwise: rest }] = &otherwise[..]
            && rest.is_empty()
            && *body == then =>
        {
            let test = [&[conditions], &test[..]].concat();
            vec![Node::If { test, then, otherwise: Vec::new() }]
        }
        [only] if then.is_empty() => guarded(vec![only.negated()], otherwise),
        _ => vec![Node::If { test: vec![conditions], then, otherwise }],
    }
}

/// The loop with the counter `dim`. A guard around its whole body moves out or into its bounds.
pub(super) fn counted(mut counted: Loop, dim: usize) -> Vec<Node> {
    if counted.body.is_empty() {
        return Vec::new();
    }
    let (mut outside, mut inside) = (Vec::new(), Vec::new());
    for condition in unguard(&mut counted.body) {
        match condition.side(dim) {
            Some(Side::Upper) => counted.last.common.push(solve(condition.aff(), dim)),
            Some(Side::Lower) if counted.step.is_one() => {
                counted.first.common.push(solve(condition.aff(), dim));
            }
            _ if condition.aff().involves_dim(dim) => inside.push(condition),
            _ => outside.push(condition),
        }
    }
    counted.body = guarded(inside, counted.body);
    guarded(outside, vec![Node::For(Box::new(counted))])
}

/// Appends `more` to `code`, and lets neighbouring guards share what they can.
pub(super) fn append(code: &mut Vec<Node>, more: Vec<Node>) {
    for mut node in more {
        if !code.last_mut().is_some_and(|last| absorb(last, &mut node)) {
            code.push(node);
        }
    }
}

/// Makes `first` also do what `second` does after it, if that saves a test or a copy.
fn absorb(first: &mut Node, second: &mut Node) -> bool {
    let Node::If { test, then, otherwise } = first else {
        return false;
    };
    if let Node::If { test: other, then: body, otherwise: rest } = second {
        if test == other {
            append(then, std::mem::take(body));
            append(otherwise, std::mem::take(rest));
            return true;
        }
        // No instance runs twice, so tests that lead to the same instances exclude each other.
        if otherwise.is_empty() && rest.is_empty() && then == body {
            test.append(other);
            return true;
        }
    }
    let ([own], Some((conditions, body))) = (&mut test[..], second.as_guard()) else {
        return false;
    };
    let shared: Vec<_> = own.iter().filter(|c| conditions.contains(c)).cloned().collect();
    if shared.len() == own.len() || (!shared.is_empty() && otherwise.is_empty()) {
        let rest = |list: &mut Vec<Condition>| {
            list.retain(|condition| !shared.contains(condition));
            std::mem::take(list)
        };
        *then = guarded(rest(own), std::mem::take(then));
        append(then, guarded(rest(conditions), std::mem::take(body)));
        *own = shared;
        return true;
    }
    if let [only] = &own[..]
        && let Some(at) = conditions.iter().position(|c| *c == only.negated())
    {
        conditions.remove(at);
        append(otherwise, guarded(std::mem::take(conditions), std::mem::take(body)));
        return true;
    }
    false
}
