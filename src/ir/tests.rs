//! What only hand-made IR can show: vectors in the interpreter, and the verifier's refusals.

use super::*;
use crate::args;

/// `fn f(n: i64, a: i64[])`, with the given body.
fn function(body: impl FnOnce(&mut Function) -> Vec<StmtKind>) -> Function {
    let mut function = Function::empty("f");
    let n = function.add_var("n", Type::I64, 1);
    let a = function.add_array(ArrayDecl {
        name: "a".into(),
        element: Type::I64,
        rows: None,
        inner: Vec::new(),
        storage: Storage::Argument,
        span: Span::default(),
    });
    function.arguments = vec![Formal::Scalar(n), Formal::Array(a)];
    function.body = stmts(body(&mut function));
    function
}

fn stmts(kinds: Vec<StmtKind>) -> Vec<Stmt> {
    kinds.into_iter().map(|kind| Stmt::new(kind, Span::default())).collect()
}

fn vector(kind: ExprKind) -> Expr {
    Expr::new(Type::I64, 4, kind)
}

fn lanes(start: i64, stride: i64, mask: Option<Expr>) -> Access {
    let lanes = Some(Box::new(Lanes { stride: Expr::int(stride), mask }));
    Access { lanes, ..Access::proved(ArrayId(0), vec![Expr::int(start)]) }
}

fn simd(kind: StmtKind) -> StmtKind {
    StmtKind::Simd { bits: 256, body: stmts(vec![kind]) }
}

fn run(store: StmtKind) -> Result<[i64; 5], CallError> {
    let mut a = [1, 2, 3, 4, 5];
    function(|_| vec![simd(store)]).interpret(args![2, &mut a]).map(|_| a)
}

#[test]
fn vectors_load_every_lane_before_they_store() {
    let loaded = |start, stride| vector(ExprKind::Load(lanes(start, stride, None)));
    assert_eq!(run(StmtKind::Store(lanes(1, 1, None), loaded(0, 1))), Ok([1, 1, 2, 3, 4]));
    assert_eq!(run(StmtKind::Store(lanes(0, 1, None), loaded(4, -1))), Ok([5, 4, 3, 2, 5]));
    let last = Expr::new(Type::I64, 1, ExprKind::Extract(loaded(1, 1), 3));
    let mixed = ExprKind::Shuffle(
        vector(ExprKind::LaneIndex),
        vector(ExprKind::Splat(last)),
        [3, 4, 0, 7].into(),
    );
    assert_eq!(run(StmtKind::Store(lanes(0, 1, None), vector(mixed))), Ok([3, 5, 0, 5, 5]));
}

#[test]
fn only_a_mask_excuses_a_lane_out_of_bounds() {
    let n = vector(ExprKind::Splat(Expr::counter(VarId(0))));
    let mask = Expr::compare(CompareOp::Lt, vector(ExprKind::LaneIndex), n.clone());
    let loaded = |mask| vector(ExprKind::Load(lanes(3, 1, mask)));
    assert_eq!(
        run(StmtKind::Store(lanes(0, 1, None), loaded(Some(mask.clone())))),
        Ok([4, 5, 0, 0, 5])
    );
    assert_eq!(
        run(StmtKind::Store(lanes(3, 1, Some(mask.clone())), n.clone())),
        Ok([1, 2, 3, 2, 2])
    );
    let unpicked = vector(ExprKind::Shuffle(n.clone(), loaded(None), [0; 4].into()));
    for value in [Expr::choose(mask, loaded(None), n), unpicked] {
        assert!(matches!(
            run(StmtKind::Store(lanes(0, 1, None), value)),
            Err(CallError::Malformed { .. })
        ));
    }
}

#[test]
fn the_verifier_refuses_what_back_ends_cannot_take() {
    let (n, zero) = (VarId(0), Expr::int(0));
    let store = |value| StmtKind::Store(Access::checked(ArrayId(0), vec![Expr::int(0)]), value);
    let threaded = |kind| {
        let plan = Plan::Threads(Expr::constant(1.0.into()));
        StmtKind::For(For {
            facts: Default::default(),
            counter: VarId(1),
            start: Expr::int(0),
            end: Expr::int(9),
            step: 1,
            plan,
            body: stmts(vec![kind]),
        })
    };
    let deep = (0..600).fold(zero.clone(), |e, _| Expr::unary(UnaryOp::Neg, e));
    let wide = (0..40).fold(zero.clone(), |e, _| Expr::binary(BinaryOp::Xor, e.clone(), e));
    for (kind, problem) in [
        (StmtKind::Assign(n, zero.clone()), "`n` is assigned"),
        (threaded(StmtKind::Assign(VarId(1), zero.clone())), "`i` is assigned"),
        (StmtKind::Assign(VarId(9), zero.clone()), "no variable"),
        (store(Expr::bool(true)), "1 lanes of bool"),
        (store(Expr::binary(BinaryOp::FloorDiv, zero.clone(), Expr::counter(n))), "not defined"),
        (StmtKind::Store(lanes(0, 1, None), vector(ExprKind::LaneIndex)), "outside vector code"),
        (simd(StmtKind::Return(None)), "cannot stand in vector code"),
        (
            StmtKind::Block(Label(0), stmts(vec![threaded(StmtKind::Exit(Label(0)))])),
            "outside its block",
        ),
        (threaded(StmtKind::Return(None)), "threaded loop"),
        (store(deep), "nests"),
        (store(wide), "operations"),
    ] {
        let function = function(|function| {
            function.add_var("i", Type::I64, 1);
            vec![kind]
        });
        let error = verify(&function).unwrap_err();
        assert!(error.message().contains(problem), "{error}");
    }
}

#[test]
fn only_an_input_is_limited_in_size() {
    let large = function(|function| {
        let double = |e: Expr, _| Expr::binary(BinaryOp::Xor, e.clone(), e);
        let value = (0..11).fold(function.read(VarId(0)), double);
        vec![StmtKind::Assign(function.add_var("t", Type::I64, 1), value); 1025]
    });
    assert!(verify(&large).unwrap_err().message().contains("more than 4194304 operations"));
    assert_eq!(verify_rewritten(&large), Ok(()));
}
