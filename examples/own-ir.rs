//! A compiler with an IR of its own: from domains and accesses to tiled loops in Python.

use std::error::Error;

use polylift::presburger::{Budget, UnionMap};
use polylift::schedule::{
    Accesses, AstBuild, AstExpr, AstNode, AstOp, Node, Schedule, ScheduleConstraints,
};

/// `for t < steps { for 0 < i < n { B[i] = f(A[i - 1], A[i + 1]) } for 0 < i < n { A[i] = B[i] } }`
const ORDER: &str = "[steps, n] -> {
    blur[t, i] -> [t, 0, i] : 0 <= t < steps and 0 < i < n;
    copy[t, i] -> [t, 1, i] : 0 <= t < steps and 0 < i < n }";
const READS: &str = "{ blur[t, i] -> A[i - 1]; blur[t, i] -> A[i + 1]; copy[t, i] -> B[i] }";
const WRITES: &str = "{ blur[t, i] -> B[i]; copy[t, i] -> A[i] }";

/// The loops as a program in Python.
pub fn compile() -> Result<String, Box<dyn Error>> {
    let budget = &Budget::default();
    let source = Schedule::from_map(&ORDER.parse::<UnionMap>()?, budget)?;
    let accesses = Accesses::new(READS.parse()?, WRITES.parse()?);
    let dependences = accesses.dependences(&source, budget)?.all();

    let skewed = ScheduleConstraints::on_domain(source.domain(budget)?)
        .validity(dependences.clone())
        .proximity(dependences)
        .compute_schedule(budget)?;
    let tiled = skewed.root().map_descendant_bottom_up(tile)?.into_schedule();

    if let Some(witness) = accesses.check(&source, &tiled, budget)? {
        return Err(witness.to_string().into());
    }
    let fused = "{ blur[t, i] -> [t, i, 0]; copy[t, i] -> [t, i, 1] }".parse::<UnionMap>()?;
    let fused = fused.intersect_domain(&source.domain(budget)?, budget)?;
    let refusal = accesses.check(&source, &Schedule::from_map(&fused, budget)?, budget)?;
    let mut text = format!("# Plain fusion is wrong: {}\n", refusal.ok_or("it is right")?);

    let build = AstBuild::from_context("[steps, n] -> { : steps > 0 and n > 1 }".parse()?);
    let code = build.iterators(["wave", "tile", "t", "x"]).node_from_schedule(&tiled, budget)?;
    block(&code, "", &mut text);
    Ok(text)
}

/// Cuts a band into tiles. If it has no parallel loop, the tiles run in wavefronts, which do.
fn tile(node: Node) -> polylift::presburger::Result<Node> {
    if !node.band_permutable() || node.band_n_member() < 2 {
        return Ok(node);
    }
    let mut tiles = node.band_tile(&vec![32; node.band_n_member()])?;
    if !tiles.band_member_coincident(0) {
        tiles = tiles.band_skew(0, 1, 1)?.band_member_set_coincident(1, true)?;
    }
    Ok(tiles.child(0)?.insert_mark("one tile")?.parent().expect("the tiles are above it"))
}

fn block(code: &[AstNode], indent: &str, text: &mut String) {
    let inner = &format!("{indent}    ");
    for node in code {
        match node {
            AstNode::For { iterator, init, end, inc, coincident, body, .. } => {
                let range = if *coincident { "prange" } else { "range" };
                let (init, end) = (expr(init), expr(end));
                *text += &format!("{indent}for {iterator} in {range}({init}, {end}, {inc}):\n");
                block(body, inner, text);
            }
            AstNode::If { cond, then, otherwise } => {
                *text += &format!("{indent}if {}:\n", expr(cond));
                block(then, inner, text);
                if !otherwise.is_empty() {
                    *text += &format!("{indent}else:\n");
                    block(otherwise, inner, text);
                }
            }
            AstNode::Mark { id, body } => {
                *text += &format!("{indent}# {id}\n");
                block(body, indent, text);
            }
            AstNode::User { name, arguments } => {
                let arguments: Vec<String> = arguments.iter().map(expr).collect();
                *text += &format!("{indent}{name}({})\n", arguments.join(", "));
            }
        }
    }
}

fn expr(e: &AstExpr) -> String {
    let operand = |e: &AstExpr| match e {
        AstExpr::Op(AstOp::Add | AstOp::Sub | AstOp::FloorDiv | AstOp::Or, ..) => {
            format!("({})", expr(e))
        }
        _ => expr(e),
    };
    match e {
        AstExpr::Int(value) => value.to_string(),
        AstExpr::Id(name) => name.clone(),
        AstExpr::Minus(a) => format!("-{}", operand(a)),
        AstExpr::Op(op, a, b) => match op {
            AstOp::Min | AstOp::Max => format!("{}({}, {})", op.symbol(), expr(a), expr(b)),
            AstOp::FloorDiv => format!("{} // {}", operand(a), expr(b)),
            AstOp::And => format!("{} and {}", operand(a), operand(b)),
            AstOp::Or => format!("{} or {}", expr(a), expr(b)),
            AstOp::Mul | AstOp::Rem => format!("{} {} {}", operand(a), op.symbol(), operand(b)),
            AstOp::Sub => format!("{} - {}", expr(a), operand(b)),
            _ => format!("{} {} {}", expr(a), op.symbol(), expr(b)),
        },
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", compile()?);
    Ok(())
}
