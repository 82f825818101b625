//! Loops around statements that are only names, which can be printed and traced.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::ast::{Loop, Node};
use super::bounds::Bound;
use super::condition::Condition;
use super::context::Purpose;
use super::emit::{Meaning, Scope};
use super::generate::{Step, generate, paths};
use super::syntax::{AstExpr, AstNode, Values};
use crate::ir::{
    CallArgument, Callee, CalleeId, Effect, Expr, Formal, Function, Host, Plan, Span, Stmt,
    StmtKind, Type,
};
use crate::presburger::{Aff, Budget, Int, Result, Set, Tuple};
use crate::tree::Tree;

/// The instances of one statement that share a path through a tree.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub tuple: Tuple,
    /// The dimensions of `tuple`, then any others that place an instance or number its copies.
    pub points: Set,
}

/// The loops that scan a schedule.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub context: Set,
    parts: Vec<Part>,
    tree: Tree,
    code: Vec<Node>,
}

impl Listing {
    /// All sets have the parameters of `context`, in that order.
    pub fn generate(
        context: Set,
        parts: Vec<Part>,
        tree: Tree,
        budget: &Budget,
    ) -> Result<Listing> {
        Listing::generate_for(Purpose::Reading, (context, parts, tree), budget)
    }

    pub(super) fn generate_for(
        purpose: Purpose,
        (context, parts, tree): (Set, Vec<Part>, Tree),
        budget: &Budget,
    ) -> Result<Listing> {
        let domains: Vec<&Set> = parts.iter().map(|part| &part.points).collect();
        let code = generate((&paths(&tree, &domains)?, &domains), &context, purpose, budget)?;
        Ok(Listing { context, parts, tree, code })
    }

    /// The loops as callers get them. `iterator` names the counter at each depth.
    pub fn to_ast(
        &self,
        marks: &[String],
        iterator: &dyn Fn(usize) -> String,
    ) -> Result<Vec<AstNode>> {
        let domains: Vec<&Set> = self.parts.iter().map(|part| &part.points).collect();
        let params = self.context.parameters().iter().map(|name| AstExpr::Id(name.into()));
        let values = Values { params: &Vec::from_iter(params), counters: Vec::new() };
        let paths = &paths(&self.tree, &domains)?;
        Translation { listing: self, paths, marks, iterator, values }.nodes(&self.code)
    }

    /// The loops as a function of the parameters that calls each statement by its name.
    pub fn to_function(&self) -> Result<Function> {
        let mut function = Function::empty("scan");
        let mut params = Vec::new();
        for name in self.context.parameters().iter() {
            let var = function.add_var(name, Type::I64, 1);
            function.arguments.push(Formal::Scalar(var));
            params.push(Expr::counter(var));
        }
        function.body =
            Scope::new(&mut function, &params, Span::default()).emit(&self.code, &mut &*self)?;
        Ok(function)
    }

    /// Runs the loops, and tells `visit` the name and the coordinates of each instance.
    pub fn trace(
        &self,
        params: &[i64],
        visit: &mut Visitor,
        budget: &Budget,
    ) -> Result<ControlFlow<()>> {
        let mut tracer = Tracer { listing: self, params, counters: Vec::new(), visit, budget };
        tracer.run(&self.code)
    }

    pub fn uses_param(&self, param: usize) -> bool {
        self.code.iter().any(|node| node.any_aff(&|aff| aff.involves_param(param)))
    }

    fn name(&self, statement: usize) -> &str {
        self.parts[statement].tuple.name().unwrap_or_default()
    }

    fn arguments<'v>(&self, statement: usize, values: &'v [Aff]) -> &'v [Aff] {
        let part = &self.parts[statement];
        &values[values.len() - part.points.n_dims()..][..part.tuple.len()]
    }
}

struct Translation<'a> {
    listing: &'a Listing,
    paths: &'a [Vec<Step<'a>>],
    marks: &'a [String],
    iterator: &'a dyn Fn(usize) -> String,
    values: Values<'a, AstExpr>,
}

impl Translation<'_> {
    fn nodes(&mut self, code: &[Node]) -> Result<Vec<AstNode>> {
        code.iter().map(|node| self.node(node)).collect()
    }

    fn node(&mut self, node: &Node) -> Result<AstNode> {
        Ok(match node {
            Node::For(counted) => {
                let (init, end) = self.values.range(&counted.first, &counted.last)?;
                let mut iterator = (self.iterator)(self.values.counters.len());
                let taken = self.values.params.iter().chain(&self.values.counters);
                while taken.clone().any(|own| matches!(own, AstExpr::Id(name) if *name == iterator))
                {
                    iterator.push('_');
                }
                self.values.counters.push(AstExpr::Id(iterator.clone()));
                let body = self.nodes(&counted.body)?;
                self.values.counters.pop();
                let coincident = counted.member(self.paths).is_some_and(|member| member.coincident);
                AstNode::For { iterator, init, end, inc: counted.step.to_i64()?, coincident, body }
            }
            Node::If { test, then, otherwise } => AstNode::If {
                cond: self.values.any_of(test)?,
                then: self.nodes(then)?,
                otherwise: self.nodes(otherwise)?,
            },
            Node::Mark(mark, body) => {
                AstNode::Mark { id: self.marks[*mark].clone(), body: self.nodes(body)? }
            }
            Node::Instance { statement, values } => {
                let arguments = self.listing.arguments(*statement, values).iter();
                let arguments =
                    arguments.map(|value| self.values.aff(value)).collect::<Result<_>>()?;
                AstNode::User { name: self.listing.name(*statement).into(), arguments }
            }
        })
    }
}

impl Meaning for &Listing {
    fn describe(&self, _: &Loop) -> (String, Plan, Span) {
        Default::default()
    }

    fn instance(&mut self, at: &mut Scope, statement: usize, values: &[Aff]) -> Result<Vec<Stmt>> {
        let name = self.name(statement);
        let callees = &mut at.function.callees;
        let callee = callees.iter().position(|callee| callee.name == name).unwrap_or_else(|| {
            callees.push(Callee {
                name: name.into(),
                external: None,
                effect: Effect::Anything,
                returns: None,
                host: Host(Arc::new(|_| None)),
            });
            callees.len() - 1
        });
        let arguments = self.arguments(statement, values).iter();
        let arguments = arguments.map(|value| at.values.aff(value).map(CallArgument::Scalar));
        let call = StmtKind::Call {
            callee: CalleeId(callee as u32),
            arguments: arguments.collect::<Result<_>>()?,
            result: None,
        };
        Ok(vec![Stmt::new(call, Span::default())])
    }

    fn marked(&mut self, at: &mut Scope, _: usize, body: &[Node]) -> Result<Vec<Stmt>> {
        at.emit(body, self)
    }
}

type Visitor<'a> = dyn FnMut(&str, &[i64]) -> ControlFlow<()> + 'a;

/// Runs generated code in exact arithmetic, so that large parameters cannot wrap.
struct Tracer<'a, 'v> {
    listing: &'a Listing,
    params: &'a [i64],
    counters: Vec<i64>,
    visit: &'a mut Visitor<'v>,
    budget: &'a Budget,
}

impl Tracer<'_, '_> {
    fn run(&mut self, code: &[Node]) -> Result<ControlFlow<()>> {
        self.budget.spend(1)?;
        for node in code {
            let flow = match node {
                Node::For(counted) => self.run_loop(counted)?,
                Node::If { test, then, otherwise } => match self.passes(test)? {
                    true => self.run(then)?,
                    false => self.run(otherwise)?,
                },
                Node::Mark(_, body) => self.run(body)?,
                Node::Instance { statement, values } => {
                    let arguments = self.listing.arguments(*statement, values).iter();
                    let arguments = arguments.map(|value| self.value(value)?.to_i64());
                    let arguments: Vec<i64> = arguments.collect::<Result<_>>()?;
                    (self.visit)(self.listing.name(*statement), &arguments)
                }
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn run_loop(&mut self, counted: &Loop) -> Result<ControlFlow<()>> {
        let mut counter = self.bound(&counted.first, Int::max, Int::min)?;
        let last = self.bound(&counted.last, Int::min, Int::max)?;
        let mut flow = ControlFlow::Continue(());
        while counter <= last && flow.is_continue() {
            self.counters.push(counter.to_i64()?);
            flow = self.run(&counted.body)?;
            self.counters.pop();
            counter += &counted.step;
        }
        Ok(flow)
    }

    fn value(&self, aff: &Aff) -> Result<Int> {
        aff.evaluate(self.params, &self.counters)
    }

    fn bound(
        &self,
        bound: &Bound,
        tighter: fn(Int, Int) -> Int,
        looser: fn(Int, Int) -> Int,
    ) -> Result<Int> {
        let tightest = |list: &[Aff]| -> Result<Option<Int>> {
            let values = list.iter().map(|aff| self.value(aff)).collect::<Result<Vec<_>>>()?;
            Ok(values.into_iter().reduce(tighter))
        };
        let alternatives = bound.alternatives.iter().map(|list| tightest(list));
        let alternatives = alternatives.collect::<Result<Vec<_>>>()?;
        let loosest = alternatives.into_iter().flatten().reduce(looser);
        let all = tightest(&bound.common)?.into_iter().chain(loosest);
        Ok(all.reduce(tighter).expect("a loop has a bound"))
    }

    fn passes(&self, test: &[Vec<Condition>]) -> Result<bool> {
        'cases: for case in test {
            for condition in case {
                let value = self.value(condition.aff())?;
                let holds = match condition {
                    Condition::NonNegative(_) => !value.is_negative(),
                    Condition::Multiple(_, modulus) => value.is_multiple_of(modulus),
                };
                if !holds {
                    continue 'cases;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}
