//! Writes a model, or the loops that were planned for it, as JSCoP.

use super::{AccessJson, ArrayJson, Json, StatementJson};
use crate::exchange::Planned;
use crate::exchange::file::{size_texts, type_name};
use crate::presburger::{Budget, Set};
use crate::scop::{Array, Scop};
use crate::transform::{AccessKind, Error, Model, Statement};
use crate::tree::Tree;

/// The instances of a statement that still run. A transformation drops those that are dead.
fn live_domain(model: &Model, statement: Statement) -> Result<Set, Error> {
    let (budget, domain) = (&model.budget(), statement.domain());
    let scheduled = statement.schedule()?.domain(budget)?;
    Ok(match domain.intersect_params(model.context(), budget)?.is_subset(&scheduled, budget)? {
        true => domain.clone(),
        false => domain.intersect(&scheduled, budget)?.coalesce(budget)?,
    })
}

fn array(array: &Array, scop: &Scop, local_at: Option<usize>) -> ArrayJson {
    ArrayJson {
        name: Some(array.name.clone()),
        local_at,
        sizes: Some(size_texts(array, &scop.params)),
        element: Some(type_name(array.element).to_owned()),
    }
}

fn access(is_read: bool, relation: String) -> AccessJson {
    AccessJson {
        kind: Some(if is_read { "read" } else { "write" }.to_owned()),
        relation: Some(relation),
    }
}

fn text(json: &Json) -> Result<String, Error> {
    Ok(serde_json::to_string_pretty(json).map_err(|error| Error::invalid("the export", error))?
        + "\n")
}

impl Model {
    /// The model as it is now, in Polly's JSCoP format.
    pub fn export_jscop(&self) -> Result<String, Error> {
        let (scop, budget) = (self.scop(), &self.budget());
        // Polly's form has no place for plans, nor for statements that the source lacks.
        if self.is_as_imported() || scop.statements.iter().any(|own| own.origin.is_none()) {
            let (scop, tree) = self.outcome(budget)?;
            let times = Vec::from_iter(scop.statements.iter().map(|own| own.schedule.clone()));
            let (basis, context) = (self.basis.clone(), self.context().clone());
            let tree = &tree.unwrap_or_else(|| Tree::from_flat(&times));
            return Planned { basis, context, scop: &scop, tree }.to_jscop(self.name(), budget);
        }
        let mut statements = Vec::new();
        for statement in self.statements() {
            let mut accesses = Vec::new();
            for own in statement.accesses() {
                accesses
                    .push(access(own.kind() == AccessKind::Read, own.written_form()?.to_string()));
            }
            statements.push(StatementJson {
                accesses: Some(accesses),
                domain: Some(live_domain(self, statement)?.to_string()),
                location: None,
                loops: None,
                name: Some(statement.name()),
                schedule: Some(statement.written_schedule()?.to_string()),
            });
        }
        text(&Json {
            arrays: Some(scop.arrays.iter().map(|own| array(own, scop, None)).collect()),
            context: Some(self.context().to_string()),
            model: None,
            name: Some(self.name().to_owned()),
            statements: Some(statements),
        })
    }
}

impl Planned<'_> {
    /// A file with an entry for each of the new statements.
    pub fn to_jscop(&self, name: &str, budget: &Budget) -> Result<String, Error> {
        let (scop, domains) = (self.scop, self.domains()?);
        let times = self.tree.flat_schedules(domains.len());
        let mut statements = Vec::new();
        for (s, (statement, domain)) in scop.statements.iter().zip(&domains).enumerate() {
            let mut accesses = Vec::new();
            for own in &statement.accesses {
                accesses.push(access(
                    !own.is_write(),
                    match &own.index {
                        Some(index) => self.function(domain, &scop.array(own.array).name, index),
                        None => {
                            let touched = own.latest_relation(scop, statement, budget)?;
                            let touched = touched.gist_domain(&statement.domain, budget)?;
                            touched
                                .with_tuples(domain.tuple().clone(), touched.range_tuple().clone())?
                                .to_string()
                        }
                    },
                ));
            }
            let loops = self.tree.rows(s).map(|member| {
                member.map(|member| self.describe(member, member.coincident, &domains))
            });
            statements.push(StatementJson {
                accesses: Some(accesses),
                domain: Some(domain.to_string()),
                location: Some(statement.span.line())
                    .filter(|&line| line > 0)
                    .map(|line| format!("line {line}")),
                loops: Some(loops.collect()),
                name: domain.tuple().name().map(String::from),
                schedule: Some(self.function(domain, "", &times[s])),
            });
        }
        // Arrays that become local at one place are declared in the order of the list.
        let mut arrays = Vec::<(usize, Option<usize>)>::new();
        for s in 0..domains.len() {
            for (own, rows) in self.tree.locals(s).into_iter().rev() {
                arrays
                    .extend(arrays.iter().all(|known| known.0 != own).then_some((own, Some(rows))));
            }
        }
        let others = self.used_arrays().filter(|&own| arrays.iter().all(|known| known.0 != own));
        let others = Vec::from_iter(others.map(|own| (own, None)));
        let arrays = others
            .into_iter()
            .chain(arrays)
            .map(|(own, rows)| array(&scop.arrays[own], scop, rows));
        text(&Json {
            arrays: Some(arrays.collect()),
            context: Some(self.context.to_string()),
            model: Some(self.basis.to_string().into()),
            name: Some(name.into()),
            statements: Some(statements),
        })
    }
}
