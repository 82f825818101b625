//! Schedule trees with plans and layouts. Those are in marks, so that isl can still read the tree.
//!
//! | mark | says |
//! | --- | --- |
//! | `region 0 as optimized` | which model the tree is for |
//! | `loops i: threads; j: vector` | the name and the plan of each member of the band below |
//! | `local t[n][4]: float; s: double` | these arrays live for one run of the subtree |
//! | `accesses 0: { S0[i] -> t[i] }; 2: ..` | these accesses of a statement in the subtree change |

use super::Planned;
use super::file::{AccessEntry, ArrayEntry, File, StatementEntry, size_texts, type_name};
use super::planned::Role;
use super::words::LoopEntry;
use crate::presburger::{self, Budget, Set, UnionMap};
use crate::scan::Part;
use crate::schedule::Schedule;
use crate::schedule::read::{nearest, tidied};
use crate::scop::Home;
use crate::transform::{Error, Model, Step};
use crate::tree::Tree;

const KEYWORDS: [&str; 4] = ["region", "loops", "local", "accesses"];

/// The trees in a text that parts them with `---` lines. Each keeps the numbers of its lines.
pub(crate) fn documents(text: &str) -> Vec<String> {
    if presburger::excess_length(text).is_some() {
        return vec![text.into()];
    }
    let (mut found, mut is_open) = (Vec::<String>::new(), false);
    for (number, line) in tidied(text).lines().enumerate() {
        if line.trim_end() == "---" {
            is_open = false;
        } else if !is_open && !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            // No function has so many regions. The rest stays together, and is refused.
            if found.len() < 1024 {
                found.push("\n".repeat(number));
            }
            is_open = true;
        }
        if let Some(document) = found.last_mut().filter(|_| is_open) {
            document.extend([line, "\n"]);
        }
    }
    if found.is_empty() { vec![String::new()] } else { found }
}

impl Model {
    /// Replaces the order of the instances by that of a schedule tree in isl's YAML form, as
    /// [`Schedule`] and [`Stage::Schedule`](crate::Stage::Schedule) print it.
    ///
    /// Earlier transformations are undone, and the tree applies whole or not at all. If its marks
    /// give loops their names and plans, they run exactly so.
    ///
    /// # Errors
    ///
    /// As for [`Model::apply`]. A malformed tree is [`Error::Invalid`].
    pub fn import_schedule(&mut self, text: &str) -> Result<(), Error> {
        let budget = &self.budget();
        let schedule = Schedule::read(text, budget).map_err(|error| match error {
            presburger::Error::InvalidArgument(cause) => Error::invalid("the tree", cause),
            error => error.into(),
        })?;
        self.import(
            &file(&schedule.without_determined_dims(budget)?, budget)?,
            Step::Tree(text.into()),
            budget,
        )
    }
}

fn file(schedule: &Schedule, budget: &Budget) -> Result<File, Error> {
    let entry = |(part, time): (&Part, Vec<_>)| {
        Ok(StatementEntry {
            name: part.tuple.name().unwrap_or_default().into(),
            domain: Some(part.instances(budget)?),
            schedule: part.as_written(&time, budget)?,
            loops: vec![None; time.len()],
            accesses: Vec::new(),
            lists_all_accesses: false,
        })
    };
    let statements =
        schedule.parts.iter().zip(schedule.times()).map(entry).collect::<Result<_, Error>>()?;
    let file = File {
        basis: None,
        is_in_pieces: true,
        context: schedule.context.clone(),
        arrays: Vec::new(),
        statements,
    };
    let mut reader = Marks { texts: &schedule.marks, file, loops: None, has_plans: false };
    reader.walk(&schedule.tree, &Vec::from_iter(0..schedule.parts.len()), 0)?;
    let Marks { mut file, has_plans, .. } = reader;
    if !has_plans {
        file.statements.iter_mut().for_each(|entry| entry.loops.clear());
    }
    // The order of statements shows in the code, and an export keeps it in their names.
    file.statements.sort_by_key(|entry| match Role::of(&entry.name) {
        Some((Role::Piece(number), "")) => (false, Some(number)),
        other => (true, other.and_then(|(_, suffix)| suffix.parse().ok())),
    });
    file.validate()?;
    Ok(file)
}

/// Reads what a tree's marks say into its flat form.
struct Marks<'a> {
    texts: &'a [String],
    file: File,
    /// The last `loops` mark, until its band comes.
    loops: Option<(&'a str, Vec<LoopEntry>)>,
    has_plans: bool,
}

impl<'a> Marks<'a> {
    fn walk(&mut self, tree: &Tree, parts: &[usize], row: usize) -> Result<(), Error> {
        let fault =
            |text: &str, cause: String| Error::invalid(format!("the mark \"{text}\""), cause);
        if let Tree::Mark(mark, child) = tree {
            let text = &self.texts[*mark];
            self.mark(text, parts, row).map_err(|cause| fault(text, cause))?;
            return self.walk(child, parts, row);
        }
        let members = if let Tree::Band(band, _) = tree { &band.members[..] } else { &[] };
        let (text, loops) =
            self.loops.take().unwrap_or(("", vec![LoopEntry::default(); members.len()]));
        if loops.len() != members.len() {
            let (found, wanted) = (loops.len(), members.len());
            return Err(fault(
                text,
                format!("it names {found} loops, but the node below it has {wanted} members"),
            ));
        }
        for (k, (mut entry, member)) in loops.into_iter().zip(members).enumerate() {
            entry.member.coincident |= member.coincident;
            entry.member.layout = member.layout;
            parts
                .iter()
                .for_each(|&s| self.file.statements[s].loops[row + k] = Some(entry.clone()));
        }
        match tree {
            Tree::Sequence(children) => {
                children.iter().try_for_each(|(filter, child)| self.walk(child, filter, row + 1))
            }
            Tree::Band(_, child) => self.walk(child, parts, row + members.len()),
            Tree::Leaf | Tree::Mark(..) => Ok(()),
        }
    }

    /// Any other mark is the user's own, and is passed over.
    fn mark(&mut self, text: &'a str, parts: &[usize], row: usize) -> Result<(), String> {
        let (keyword, rest) = text.trim().split_once(' ').unwrap_or((text, ""));
        match keyword {
            _ if rest.is_empty() => {}
            "region" if row > 0 || self.file.basis.is_some() => {
                return Err("it belongs at the top, once".into());
            }
            "region" => self.file.basis = Some(text.parse()?),
            "loops" if self.loops.is_some() => return Err("a band takes one such mark".into()),
            "loops" => {
                self.loops =
                    Some((text, rest.split(';').map(str::parse).collect::<Result<_, _>>()?));
                self.has_plans = true;
            }
            "local" => {
                for item in rest.split(';') {
                    self.file.arrays.push(array(item.trim(), row)?);
                }
            }
            "accesses" => {
                for item in rest.split_inclusive('}').filter(|item| !item.trim().is_empty()) {
                    self.access(item.trim_start_matches([';', ' ']), parts)?;
                }
            }
            _ => nearest(keyword, &KEYWORDS)
                .map_or(Ok(()), |meant| Err(format!("did you mean `{meant}`?")))?,
        }
        Ok(())
    }

    fn access(&mut self, item: &str, parts: &[usize]) -> Result<(), String> {
        let malformed = || format!("`{item}` should look like `0: {{ S0[i] -> a[i] }}`");
        let (number, relation) = item.split_once(':').ok_or_else(malformed)?;
        let number = number.trim().parse().map_err(|_| malformed())?;
        let relation: UnionMap =
            relation.trim().parse().map_err(|error| format!("in access {number}, {error}"))?;
        let name =
            relation.maps().next().and_then(|map| map.domain_tuple().name()).unwrap_or_default();
        let mut owners = self
            .file
            .statements
            .iter_mut()
            .enumerate()
            .filter(|(s, own)| parts.contains(s) && own.name == name)
            .peekable();
        owners.peek().ok_or_else(|| format!("no statement `{name}` lies below it"))?;
        owners.for_each(|(_, own)| {
            own.accesses.push(AccessEntry { number, writes: None, relation: relation.clone() })
        });
        Ok(())
    }
}

/// `t[n][4]: float`
fn array(item: &str, row: usize) -> Result<ArrayEntry, String> {
    let malformed = || format!("`{item}` should look like `t[n][4]: float`");
    let (declarator, element) = item.split_once(':').ok_or_else(malformed)?;
    let mut pieces = declarator.split('[').map(str::trim);
    let name = pieces.next().unwrap_or_default();
    let sizes: Vec<&str> =
        pieces.map(|size| size.strip_suffix(']')).collect::<Option<_>>().ok_or_else(malformed)?;
    ArrayEntry::new(name, sizes, element.trim(), Some(row)).map_err(|error| error.to_string())
}

impl Planned<'_> {
    /// The tree as text. Its context leaves out what is `known` of the region anyway.
    pub fn to_tree(&self, known: &Set, budget: &Budget) -> presburger::Result<String> {
        let mut writer = Writer { planned: self, domains: self.domains()?, marks: Vec::new() };
        let all = Vec::from_iter(0..writer.domains.len());
        let is_declared =
            |array| all.iter().any(|&s| self.tree.locals(s).iter().any(|own| own.0 == array));
        let globals = self
            .used_arrays()
            .filter(|&own| self.scop.arrays[own].home == Home::New && !is_declared(own));
        let tree = writer.marked(globals.collect(), self.tree, &all);
        let tree = writer.mark(self.basis.to_string(), tree);
        let mut text = String::new();
        for (domain, statement) in writer.domains.iter().zip(&self.scop.statements) {
            let name = domain.tuple().name().unwrap_or_default();
            text.extend(
                (statement.span.line() > 0)
                    .then(|| format!("# {name} is from line {}\n", statement.span.line())),
            );
        }
        let context = self.context.gist(known, budget)?.align_params(&self.scop.params);
        let parts = writer.domains.iter().map(Part::whole).collect();
        Ok(text + &Schedule { context, parts, tree, marks: writer.marks }.to_string())
    }
}

struct Writer<'a> {
    planned: &'a Planned<'a>,
    domains: Vec<Set>,
    marks: Vec<String>,
}

impl Writer<'_> {
    fn mark(&mut self, text: String, child: Tree) -> Tree {
        self.marks.push(text);
        Tree::Mark(self.marks.len() - 1, Box::new(child))
    }

    fn list(&mut self, keyword: &str, items: Vec<String>, child: Tree) -> Tree {
        if items.is_empty() {
            child
        } else {
            self.mark(format!("{keyword} {}", items.join("; ")), child)
        }
    }

    /// `tree` with texts as its marks, below the declarations of some `arrays`.
    fn marked(&mut self, mut arrays: Vec<usize>, tree: &Tree, statements: &[usize]) -> Tree {
        let (planned, scop) = (self.planned, self.planned.scop);
        let marked = match (tree, statements) {
            (Tree::Mark(array, child), _) => {
                arrays.push(*array);
                return self.marked(arrays, child, statements);
            }
            (Tree::Band(band, child), _) => {
                let child = self.marked(Vec::new(), child, statements);
                let loops = band
                    .members
                    .iter()
                    .map(|own| planned.describe(own, false, &self.domains))
                    .collect();
                self.list("loops", loops, Tree::Band(band.clone(), Box::new(child)))
            }
            (Tree::Sequence(children), _) => {
                Tree::sequence(Vec::from_iter(children.iter().map(|(filter, child)| {
                    (filter.clone(), self.marked(Vec::new(), child, filter))
                })))
            }
            (Tree::Leaf, &[s]) => {
                let (statement, domain) = (&scop.statements[s], &self.domains[s]);
                let accesses = statement.accesses.iter().enumerate();
                let changed =
                    accesses.filter(|(_, own)| own.is_changed() || statement.origin.is_none());
                let items = changed.filter_map(|(k, own)| {
                    Some(format!(
                        "{k}: {}",
                        planned.function(domain, &scop.array(own.array).name, own.index.as_ref()?)
                    ))
                });
                self.list("accesses", items.collect(), Tree::Leaf)
            }
            // To isl, a leaf does not order its statements.
            (Tree::Leaf, _) => {
                let mut sorted = statements.to_vec();
                sorted.sort_unstable();
                Tree::sequence(Vec::from_iter(
                    sorted.iter().map(|&s| (vec![s], self.marked(Vec::new(), tree, &[s]))),
                ))
            }
        };
        let declaration = |&array: &usize| {
            let array = &scop.arrays[array];
            let sizes = String::from_iter(
                size_texts(array, &scop.params).iter().map(|size| format!("[{size}]")),
            );
            format!("{}{sizes}: {}", array.name, type_name(array.element))
        };
        self.list("local", arrays.iter().map(declaration).collect(), marked)
    }
}
