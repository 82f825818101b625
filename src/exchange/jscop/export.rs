//! Writes a model as JSCoP.

use super::file::{AccessJson, ArrayJson, Json, StatementJson, size_text, type_name};
use crate::presburger::{Aff, Set};
use crate::transform::{AccessKind, Error, Model};

impl Model {
    /// The context without the parameters for which dead instances have no time, if any remain.
    fn covered_context(&self) -> Result<Set, Error> {
        let (budget, mut context) = (&self.budget(), self.context().clone());
        for statement in self.statements() {
            let scheduled = statement.schedule()?.domain(budget)?;
            let dead = statement.domain().subtract(&scheduled, budget)?.params(budget)?;
            if !context.is_disjoint(&dead, budget)? && !context.is_subset(&dead, budget)? {
                context = context.subtract(&dead, budget)?.coalesce(budget)?;
            }
        }
        Ok(context)
    }

    /// The model as it is now, in Polly's JSCoP format.
    pub fn export_jscop(&self) -> Result<String, Error> {
        let scop = self.scop();
        let size = |extent: &Option<Aff>| match extent {
            Some(extent) => size_text(extent, &scop.params),
            None => "*".to_owned(),
        };
        let arrays = scop.arrays.iter().map(|array| ArrayJson {
            name: Some(array.name.clone()),
            sizes: Some(array.extents.iter().map(size).collect()),
            element: Some(type_name(array.element).to_owned()),
        });
        let mut statements = Vec::new();
        for statement in self.statements() {
            let mut accesses = Vec::new();
            for access in statement.accesses() {
                let is_read = access.kind() == AccessKind::Read;
                accesses.push(AccessJson {
                    kind: Some(if is_read { "read" } else { "write" }.to_owned()),
                    relation: Some(access.written_form()?.to_string()),
                });
            }
            statements.push(StatementJson {
                accesses: Some(accesses),
                domain: Some(statement.domain().to_string()),
                name: Some(statement.name()),
                schedule: Some(statement.written_schedule()?.to_string()),
            });
        }
        let json = Json {
            arrays: Some(arrays.collect()),
            context: Some(self.covered_context()?.to_string()),
            name: Some(self.name().to_owned()),
            statements: Some(statements),
        };
        let text = serde_json::to_string_pretty(&json);
        Ok(text.map_err(|error| Error::invalid("the export", error))? + "\n")
    }
}
