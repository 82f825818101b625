use super::catalog::load_set;
use super::suite::*;
use super::*;
use std::time::Instant;
fn env(k: &str, d: &str) -> String {
    std::env::var(k).unwrap_or(d.into())
}
fn dump(m: &Mapped) {
    if env("R", "") != "" {
        print!("{}", m.remarks);
    }
    if env("D", "").contains('h') {
        println!("{}", m.program.host);
    }
    if env("D", "").contains('k') {
        for k in &m.program.kernels {
            println!("{:?} {}", k.workgroup_size, k.function);
        }
    }
}
#[test]
fn scratch() {
    let float =
        if env("F", "") == "" { crate::FloatMode::Strict } else { crate::FloatMode::Relaxed };
    let target = if env("P", "") == "" { Target::default() } else { plain() };
    if env("U", "") != "" {
        let f = crate::frontend::c::parse(
            &std::fs::read_to_string(env("U", "")).unwrap(),
            Some(&env("K", "")),
        )
        .unwrap();
        let p = Pipeline::run(&f, &Options::new().float(float), |p| {
            let r = p.map_to_device(&target);
            println!("{}", p.function);
            r
        })
        .unwrap()
        .0;
        return;
    }
    if env("C", "") != "" {
        for part in std::fs::read_to_string(env("C", "")).unwrap().split("//--") {
            let (head, text) = part.split_once('\n').unwrap();
            if text.trim().is_empty() || !head.contains(&env("K", "")) {
                continue;
            }
            let f = match crate::frontend::c::parse(text, None) {
                Ok(f) => f,
                Err(e) => {
                    println!("== {head}: PARSE {e}");
                    continue;
                }
            };
            let sizes: Vec<i64> = head.split_whitespace().filter_map(|w| w.parse().ok()).collect();
            match Mapped::new(&f, Options::new().float(float), target) {
                Ok(m) => {
                    println!(
                        "== {head}: {:?}",
                        m.compare(&sizes).map(|r| (
                            m.program.kernels.len(),
                            r.dispatches.len(),
                            m.program.parallel_share(&r)
                        ))
                    );
                    dump(&m)
                }
                Err(e) => println!("== {head}: REFUSED {e}"),
            }
        }
        return;
    }
    for set in env("S", "polybench").split(',') {
        for s in load_set(set) {
            if env("K", "") != "" && !env("K", "").split(',').any(|k| k == s.name) {
                continue;
            }
            let t = Instant::now();
            match map(&s, &env("Z", "medium"), float, target) {
                Err(e) => println!("== {} REFUSED {e}", s.name),
                Ok(m) => {
                    let t1 = t.elapsed().as_millis();
                    let r = if env("N", "") == "" {
                        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                            compare(&s, &m, &odd_sizes(&s), env("F", "") == "")
                        }))
                        .ok()
                    } else {
                        None
                    };
                    let t2 = t.elapsed().as_millis() - t1;
                    let mut inputs =
                        s.inputs(&s.sizes(if set == "pipelines" { "small" } else { "medium" }));
                    let rec = m
                        .record(s.arguments(&mut inputs))
                        .map(|r| (r.dispatches.len(), m.program.parallel_share(&r)));
                    println!(
                        "== {} {r:?} kernels {} {rec:.3?} [{t1} {t2} {} ms]",
                        s.name,
                        m.program.kernels.len(),
                        t.elapsed().as_millis() - t1 - t2
                    );
                    dump(&m);
                }
            }
        }
    }
}
