//! Random programs under random schedules and layouts. What the checker accepts must equal the
//! interpreter, and what it refuses must go wrong as its witness says when it is enumerated.

use std::collections::BTreeMap;

use fastrand::Rng;
use polylift::presburger::{Budget, Map};
use polylift::transform::{ConflictKind, Error, Fault, Instance, Location, Model, Source, Witness};
use polylift::{Options, Stage};
use serde_json::{Value, json};

use super::harness::{agrees, model};

/// A statement's number and an instance's coordinates.
type Id = (usize, Vec<i64>);
type Cell = (String, Vec<i64>);

/// Where a value was made, and the terms of a sum that have entered it since, sorted.
#[derive(Clone, Debug, PartialEq)]
struct Content {
    base: Result<Id, Cell>,
    terms: Vec<Id>,
}

/// A statement as a file gives it, in relations that can be enumerated.
struct Text {
    domain: String,
    schedule: Map,
    /// The reads, then the write.
    accesses: Vec<Map>,
    is_term: bool,
}

/// One copy of an instance, with what it has read.
struct Event {
    time: Vec<i64>,
    id: Id,
    reads: Vec<(Cell, Content)>,
    write: Cell,
}

fn random_program(random: &mut Rng) -> (String, Vec<usize>) {
    let mut source =
        "void f(int n, unsigned a[n + 4], unsigned b[n + 4], unsigned c[n + 4]) {\n".to_owned();
    source += "unsigned t[n + 4];\n";
    let depths: Vec<usize> =
        (0..random.usize(2..=3)).map(|_| 1 + usize::from(random.u8(..4) == 0)).collect();
    for (s, &depth) in depths.iter().enumerate() {
        let mut element = |arrays: &[&str]| {
            let counter = ["i", "j"][random.usize(..depth)];
            format!("{}[{counter} + {}]", arrays[random.usize(..arrays.len())], random.u8(..3))
        };
        let target = element(if s == 0 { &["t"] } else { &["a", "b", "b", "b"] });
        let x = element(if s == 0 { &["c"] } else { &["t", "t", "a"] });
        let y = element(if s == 0 { &["a", "c"] } else { &["t", "c", "b"] });
        source += &format!("for (int i = 0; i < n + {}; i++) ", if s == 0 { 2 } else { 0 });
        source += if depth == 2 { "for (int j = 0; j < n; j++) " } else { "" };
        let counters = if depth == 2 { "i + 7 * j" } else { "i" };
        let operator = if s > 0 && random.u8(..3) == 0 { "+=" } else { "=" };
        source += &format!("{target} {operator} 3 * {x} + 5 * {y} + {counters} + {s};\n");
    }
    (source + "}", depths)
}

fn random_schedule(random: &mut Rng, s: usize, depth: usize, fused: bool) -> String {
    let (dims, inner) =
        if depth == 2 { ("i, j", ["j", "j", "-j"][random.usize(..3)]) } else { ("i", "0") };
    let phase = if fused { 0 } else { s + random.usize(..5) / 4 };
    let delay = s as i64 * random.i64(1..=3);
    let (time, bounds) = match random.u8(..if s == 0 { 12 } else { 9 }) {
        0 => (
            format!("{}, {s}, {inner}, 0", ["-i", "i mod 2", "0"][random.usize(..3)]),
            "true".into(),
        ),
        1 => (format!("floor(i/2) + {delay}, {s}, {inner}, i"), "true".into()),
        2 => (format!("{inner}, {s}, i, 0"), "true".into()),
        3 => (format!("i + {delay}, {s}, k, {inner}"), "0 <= k <= 1".into()),
        4..=8 => (format!("i + {delay}, {s}, {inner}, 0"), "true".into()),
        9 => (format!("k, {s}, i, {inner}"), format!("k <= i <= k + {}", random.u8(1..6))),
        10 => (format!("k, {s}, i, {inner}"), format!("2k <= i <= 2k + {}", random.u8(1..6))),
        _ => (format!("k, {s}, i, {inner}"), "0 <= k <= i".into()),
    };
    format!("{{ S{s}[{dims}] -> [{phase}, {time}] : {bounds} }}")
}

/// Folds the temporary into a rolling buffer.
fn fold(file: &mut Value, size: u8) {
    for statement in file["statements"].as_array_mut().unwrap() {
        for access in statement["accesses"].as_array_mut().unwrap() {
            let relation = access["relation"].as_str().unwrap();
            if relation.contains("-> t[") {
                let folded = format!("{{ t[x] -> t[x mod {size}] }}").parse().unwrap();
                let relation =
                    relation.parse::<Map>().unwrap().apply_range(&folded, &Budget::default());
                access["relation"] = json!(relation.unwrap().to_string());
            }
        }
    }
}

fn texts(file: &Value, model: &Model) -> Vec<Text> {
    let map = |text: &Value| text.as_str().unwrap().parse::<Map>().unwrap();
    let statements = file["statements"].as_array().unwrap().iter().zip(model.statements());
    let text = |(entry, statement): (&Value, polylift::transform::Statement)| Text {
        domain: entry["domain"].as_str().unwrap().to_owned(),
        schedule: map(&entry["schedule"]),
        accesses: entry["accesses"]
            .as_array()
            .unwrap()
            .iter()
            .map(|a| map(&a["relation"]))
            .collect(),
        is_term: statement.accesses().any(|access| access.reduction_operator().is_some()),
    };
    statements.map(text).collect()
}

/// The pairs of a relation on a domain, for one `n`.
fn pairs(relation: &Map, domain: &str, n: i64) -> Vec<(Vec<i64>, Vec<i64>)> {
    let budget = &Budget::default();
    let pairs = relation.intersect_domain(&domain.parse().unwrap(), budget).unwrap();
    let points = pairs.wrap().fix_param("n", n).points(budget).unwrap();
    let split = points.iter().map(|point| {
        let all: Vec<i64> = point.coordinates().iter().map(|c| c.to_i64().unwrap()).collect();
        (all[..relation.n_in()].to_vec(), all[relation.n_in()..].to_vec())
    });
    split.collect()
}

fn content(memory: &BTreeMap<Cell, Content>, cell: &Cell) -> Content {
    let (base, terms) = (Err(cell.clone()), Vec::new());
    memory.get(cell).cloned().unwrap_or(Content { base, terms })
}

/// Runs the statements on names in place of numbers.
fn enumerate(texts: &[Text], n: i64) -> (Vec<Event>, BTreeMap<Cell, Content>) {
    let mut copies = Vec::new();
    for (s, text) in texts.iter().enumerate() {
        let cells = text.accesses.iter().map(|access| {
            let elements: BTreeMap<_, _> = pairs(access, &text.domain, n).into_iter().collect();
            (access.range_tuple().name().unwrap().to_owned(), elements)
        });
        let cells: Vec<_> = cells.collect();
        for (instance, time) in pairs(&text.schedule, &text.domain, n) {
            let touched = cells.iter().map(|(array, at)| (array.clone(), at[&instance].clone()));
            copies.push((time, (s, instance.clone()), touched.collect::<Vec<Cell>>()));
        }
    }
    copies.sort();
    let (mut events, mut memory) = (Vec::new(), BTreeMap::new());
    for (time, id, mut cells) in copies {
        let write = cells.pop().unwrap();
        let mut reads: Vec<_> =
            cells.into_iter().map(|c| (c.clone(), content(&memory, &c))).collect();
        let (base, terms) = (Ok(id.clone()), Vec::new());
        let mut value = Content { base, terms };
        if texts[id.0].is_term {
            value = reads.remove(0).1;
            value.terms.push(id.clone());
            value.terms.sort();
        }
        memory.insert(write.clone(), value);
        events.push(Event { time, id, reads, write });
    }
    (events, memory)
}

fn id(instance: &Instance) -> Id {
    (instance.statement[1..].parse().unwrap(), instance.coordinates.clone())
}

fn cell(location: &Location) -> Cell {
    (location.array.clone(), location.subscripts.clone())
}

fn confirm(witness: &Witness, original: &[Text], new: &[Text]) {
    let n = witness.parameters[0].1;
    let ((before, expected_end), (now, found_end)) = (enumerate(original, n), enumerate(new, n));
    let copy = |instance: &Instance| {
        now.iter().find(|e| e.id == id(instance) && e.time == instance.time).unwrap()
    };
    // What the original and the new program see at each read of `element` by `reader`.
    let seen = |reader: &Option<Instance>, element: &Location| match reader {
        None => vec![(content(&expected_end, &cell(element)), content(&found_end, &cell(element)))],
        Some(reader) => {
            let was = before.iter().find(|event| event.id == id(reader)).unwrap();
            let reads =
                was.reads.iter().zip(&copy(reader).reads).filter(|(_, now)| now.0 == cell(element));
            reads.map(|(was, now)| (was.1.clone(), now.1.clone())).collect()
        }
    };
    let base = |source: &Source| match source {
        Source::Written(writer) => Ok(id(writer)),
        Source::Initial(element) => Err(cell(element)),
        _ => unreachable!(),
    };
    let is_confirmed = match &witness.fault {
        Fault::WrongValue { reader, element, expected, found, .. } => {
            let matches = |(was, now): &(Content, Content)| {
                was.base == base(expected) && now.base == base(found)
            };
            expected != found && seen(reader, element).iter().any(matches)
        }
        Fault::WrongTerms { reader, element, term, expected, found, .. } => {
            let count = |content: &Content| {
                content.terms.iter().filter(|t| **t == id(term)).count().min(2) as u8
            };
            seen(reader, element).iter().any(|(was, now)| {
                count(was) == *expected
                    && (count(now) == *found || (*expected, *found, count(now)) == (0, 1, 2))
            })
        }
        Fault::Conflict { kind: ConflictKind::SameTime, first, second, element, .. } => {
            let (a, b, cell) = (copy(first), copy(second), cell(element));
            let touches = |event: &Event| {
                event.write == cell || event.reads.iter().any(|read| read.0 == cell)
            };
            a.time == b.time
                && a.id != b.id
                && touches(a)
                && touches(b)
                && (a.write == cell || b.write == cell)
        }
        _ => false,
    };
    assert!(is_confirmed, "enumeration does not confirm: {witness}");
}

/// What the checker made of a schedule.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Refused,
    SingleValued,
    MultiValued,
}

/// Puts a random program under a random schedule, and confirms the checker's verdict.
pub fn check_schedule(random: &mut Rng) -> Verdict {
    let (source, depths) = random_program(random);
    let (function, mut model) = model(&source);
    let exported: Value = serde_json::from_str(&model.export_jscop().unwrap()).unwrap();
    let (mut file, fused) = (exported.clone(), random.bool());
    for (s, &depth) in depths.iter().enumerate() {
        file["statements"][s]["schedule"] = json!(random_schedule(random, s, depth, fused));
    }
    if random.u8(..4) == 0 {
        fold(&mut file, random.u8(2..9));
    }
    println!("{source}\n{}", file["statements"]);
    let (original, new) = (texts(&exported, &model), texts(&file, &model));
    match model.import_jscop(&file.to_string()) {
        Ok(()) => {
            let options = Options::new().threads(2).verify(true).transformed_as(&model);
            let kernel = polylift::compile(&function, &options).unwrap();
            for n in [1, 2, 3, 6, 19] {
                let ran = agrees(&function, &kernel, &[n]);
                assert!(ran || n < 6, "{:?}", polylift::emit(&function, &options, Stage::C));
            }
            let is_function =
                |text: &Text| text.schedule.is_single_valued(&Budget::default()).unwrap();
            if new.iter().all(is_function) { Verdict::SingleValued } else { Verdict::MultiValued }
        }
        Err(Error::Illegal(witness)) => {
            confirm(&witness, &original, &new);
            Verdict::Refused
        }
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn accepted_schedules_are_right_and_witnesses_are_real() {
    let verdicts: Vec<_> = (0..150).map(|seed| check_schedule(&mut Rng::with_seed(seed))).collect();
    let [refused, single, multi] = [Verdict::Refused, Verdict::SingleValued, Verdict::MultiValued]
        .map(|verdict| verdicts.iter().filter(|&&found| found == verdict).count());
    assert!(single + multi >= 30 && multi >= 10 && refused >= 30, "{single} {multi} {refused}");
}
