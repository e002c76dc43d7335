//! The facts of code that Rails runs from declarations: a request's filters, or the callbacks of a save or a job.

use super::facts::{CallFacts, Implicit};
use crate::rails::{Callback, Rescuer};

#[derive(Debug, Default)]
pub struct PlanFacts {
    pub stages: Vec<StageFacts>,
    /// The `rescue_from` declarations of a request, in the order that Rails tries them.
    pub handlers: Vec<HandlerFacts>,
    /// The templates that Rails renders for a request whose action does not answer.
    pub render: Vec<Implicit>,
    /// All that a gem calls, where no list of callbacks says it.
    pub calls: Vec<Implicit>,
}

#[derive(Debug)]
pub enum StageFacts {
    Run(Box<HookFacts>),
    Transaction(Vec<StageFacts>),
}

#[derive(Debug)]
pub struct HookFacts {
    /// Without the conditions that are sure to hold.
    pub callback: Callback,
    pub conditions: Vec<Implicit>,
    /// One of its conditions is sure to fail.
    pub ruled_out: bool,
    /// That rests on taking the environment for production.
    pub of_environment: bool,
    pub call: CallFacts,
}

#[derive(Debug)]
pub struct HandlerFacts {
    pub rescuer: Rescuer,
    pub call: CallFacts,
}

impl PlanFacts {
    /// Each callback in order, whatever transaction it is in.
    pub fn hooks(&self) -> Vec<&HookFacts> {
        fn collect<'a>(stages: &'a [StageFacts], hooks: &mut Vec<&'a HookFacts>) {
            for stage in stages {
                match stage {
                    StageFacts::Run(hook) => hooks.push(hook),
                    StageFacts::Transaction(inner) => collect(inner, hooks),
                }
            }
        }
        let mut hooks = vec![];
        collect(&self.stages, &mut hooks);
        hooks
    }
}
