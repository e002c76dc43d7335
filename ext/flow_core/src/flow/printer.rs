//! What inference and lowering make of a flow's routines, for whoever works on them. The wording may change at any time.

use std::fmt::Write;

use super::Flows;
use super::assembly::Via;
use super::body::{self, Body, Op, OpKind};
use super::summary::effects::call_text;
use crate::infer::MOST_WORK;
use crate::{Error, Result};

impl Flows {
    /// The context, the facts and the body of each instance that the entry point reaches and whose id holds `wanted`.
    pub fn inspect(&self, entry_point: &str, wanted: &str) -> Result<String> {
        let (world, entry) = (self.world(), self.entry(entry_point)?);
        let solution = self.solve(entry.routine, entry.route.map_or(Via::AnyWay, Via::Route), MOST_WORK);
        let name_of = |routine| body::id(world, routine);
        let mut text = String::new();
        for instance in solution.instances.iter().filter(|instance| name_of(instance.routine).contains(wanted)) {
            _ = write!(text, "{}\n{}  body:\n", name_of(instance.routine), world.instance_text(instance, &name_of));
            if let Some(body) = instance.derived(|facts| Body::of(world, instance.routine, facts, None)) {
                print(&body.ops, 2, &mut text);
            }
        }
        if text.is_empty() {
            return Err(Error::NotFound(format!(
                "No step of {entry_point} has {wanted:?} in its id. Give a part of one."
            )));
        }
        Ok(text)
    }
}

fn print(ops: &[Op], depth: usize, text: &mut String) {
    for op in ops {
        let what = match &op.kind {
            OpKind::Call(call) => format!("{:?} {}", call.form, call_text(call)),
            OpKind::Raise(raise) => format!("Raise {:?}", raise.classes),
            OpKind::Branch(branch) => {
                format!("{:?} {}", branch.form, branch.test.as_ref().map(|test| test.text).unwrap_or_default())
            }
            OpKind::Repeat(repeat) => format!("Repeat {} {}", repeat.keyword, repeat.head),
            OpKind::Guard(_) => "Guard".into(),
            OpKind::Transaction(_) => "Transaction".into(),
            other => format!("{other:?}"),
        };
        let (indent, hidden) = ("  ".repeat(depth), if op.is_shown { "" } else { " (hidden)" });
        _ = writeln!(text, "{indent}{}: {what}{hidden}", op.line.unwrap_or_default());
        let mut is_first = true;
        op.each_part(|part| {
            if !std::mem::take(&mut is_first) && !part.is_empty() {
                _ = writeln!(text, "{indent}--");
            }
            print(part, depth + 1, text);
        });
    }
}
