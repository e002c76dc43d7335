//! The last section. It reads only the report, so it can say nothing that the tables do not.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use crate::Name;
use crate::document::trace::{
    Catch, CatchKind, ControlFlow, DataFlow, ExceptionFlow, Listing, Outcome, TargetKind, TraceReport, ValueKind,
    ValueStep, WriteSite,
};

/// Longer lists end in "and 3 more".
const MOST_NAMED: usize = 5;

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    series(items, "and")
}

fn series<T: ToString>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut words = Vec::from_iter(items.into_iter().map(|item| item.to_string()).collect::<IndexSet<_>>());
    if words.len() > MOST_NAMED + 1 {
        let more = words.split_off(MOST_NAMED).len();
        words.push(format!("{more} more"));
    }
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {conjunction} {last}", others.join(", ")),
        _ => words.concat(),
    }
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

pub fn sentences(report: &TraceReport) -> Vec<String> {
    let mut said = Vec::new();
    if let Some(flow) = &report.body.control_flow {
        said.extend(control(flow));
        let asked = report.target.lines.filter(|_| report.target.kind != TargetKind::Span);
        said.extend(asked.map(|[line, _]| one_line(flow, line)));
    }
    match (&report.value_flow, &report.body.data_flow) {
        (Some(steps), _) => said.extend(value(steps)),
        (None, Some(flow)) => said.extend(data(flow)),
        (None, None) => {}
    }
    if !report.diagnostics.is_empty() {
        said.push("A search stopped at its limit, so this trace is incomplete.".to_owned());
    }
    said.extend(report.exception_flow.iter().flat_map(exceptions));
    said.extend(report.write_sites.as_ref().map(writes));
    if let Some((callers, callees)) = report.callers.as_ref().zip(report.callees.as_ref()) {
        let (callers, callees) = (count(callers.total, "call", "calls"), count(callees.total, "call", "calls"));
        said.push(format!("Found {callers} of the method, and {callees} from it into the app's code."));
    }
    said
}

fn control(flow: &ControlFlow) -> Vec<String> {
    let (branches, loops) =
        (count(flow.branches.len(), "branch", "branches"), count(flow.loops.len(), "loop", "loops"));
    let exits = flow.exit_counts().into_iter().map(|(kind, number)| format!("{number} {kind}"));
    let ending = match flow.exit_points.len() {
        0 => "never leaves".to_owned(),
        number => format!("leaves at {} ({})", count(number, "point", "points"), list(exits)),
    };
    let dead = flow.unreachable.iter().map(|[first, _]| first);
    let dead = (!flow.unreachable.is_empty()).then(|| format!("No path reaches the code at line {}.", list(dead)));
    [format!("Control meets {branches} and {loops}, and {ending}.")].into_iter().chain(dead).collect()
}

fn one_line(flow: &ControlFlow, line: u32) -> String {
    match Vec::from_iter(flow.nodes.iter().filter(|node| node.line == line && !node.kind.is_boundary())).as_slice() {
        [] => format!("No node starts on line {line}."),
        nodes => format!("Line {line} is node {}.", list(nodes.iter().map(|node| node.id))),
    }
}

fn data(flow: &DataFlow) -> Option<String> {
    let parts =
        [("takes in", &flow.flows_in), ("always assigns", &flow.always_assigned), ("hands on", &flow.flows_out)];
    let parts = Vec::from_iter(
        parts.iter().filter(|(_, names)| !names.is_empty()).map(|(verb, names)| format!("{verb} {}", list(*names))),
    );
    (!parts.is_empty()).then(|| format!("The code {}.", parts.join("; ")))
}

fn value(steps: &Listing<ValueStep>) -> Vec<String> {
    let Some(first) = steps.rows.first() else { return vec!["The value was not found to go anywhere.".to_owned()] };
    let of_kind = |kind| steps.rows.iter().filter(move |step| step.kind == kind);
    let sinks = steps.rows.iter().filter(|step| step.kind.is_sink()).map(|step| {
        let doubt = if step.inferred { ", inferred" } else { "" };
        let what = step.to.map_or_else(|| step.kind.to_string(), |to| format!("{} ({to})", step.kind));
        format!("{what} at {}{doubt}", step.place)
    });
    let mut said = vec![match list(sinks) {
        sinks if sinks.is_empty() => "The value was not found to reach a write, an enqueue or a response.".to_owned(),
        sinks => format!("The value can reach: {sinks}."),
    }];
    let kept = list(of_kind(ValueKind::InstanceVariable).filter_map(|step| step.to));
    said.extend((!kept.is_empty()).then(|| format!("It is kept in {kept}.")));
    said.extend(
        of_kind(ValueKind::Return).any(|step| step.method == first.method).then(|| "It can be returned.".to_owned()),
    );
    let lost = list(of_kind(ValueKind::NotFollowed).map(|step| step.place));
    said.extend((!lost.is_empty()).then(|| format!("It was not followed past {lost}.")));
    said
}

fn exceptions(flow: &ExceptionFlow) -> Vec<String> {
    if flow.raises.rows.is_empty() {
        return vec!["No raise was found.".to_owned()];
    }
    let mut endings: IndexMap<_, Vec<_>> = IndexMap::new();
    let paths = flow.raises.rows.iter().chain(&flow.propagation.rows);
    for path in paths.filter(|path| path.ending.kind != CatchKind::Leaves) {
        endings.entry(path.exception).or_default().push(ending(&path.ending));
    }
    let others = endings.len().saturating_sub(MOST_NAMED);
    let more = (others > 0).then(|| format!("The tables have {}.", count(others, "more class", "more classes")));
    let sentence = |(class, ends): (Option<Name>, Vec<String>)| {
        let subject = class.map_or("An exception of unknown class", Name::as_str);
        format!("{subject} can end {}.", series(ends, "or"))
    };
    endings.into_iter().take(MOST_NAMED).map(sentence).chain(more).collect()
}

fn ending(catch: &Catch) -> String {
    let status =
        if catch.statuses.is_empty() { String::new() } else { format!(" with {}", series(&catch.statuses, "or")) };
    match catch.place {
        Some(place) if catch.kind == CatchKind::Rails => format!("inside Rails at {place}"),
        Some(place) => format!("at the {} at {place}{status}", catch.kind.word()),
        None => format!("uncaught{status}"),
    }
}

fn writes(sites: &Listing<WriteSite>) -> String {
    if sites.total == 0 {
        return "No write was found.".to_owned();
    }
    let kinds: BTreeSet<_> = sites.rows.iter().map(|site| site.kind).collect();
    let methods = list(sites.rows.iter().map(|site| site.method));
    format!("Found {} ({}), in {methods}.", count(sites.total, "write", "writes"), list(kinds))
}

pub fn follow_ups(report: &TraceReport) -> Vec<String> {
    let mut advice = IndexSet::new();
    if let Some(flow) = &report.body.control_flow {
        for [line, _] in &flow.unreachable {
            advice.insert(format!("Remove or mend the unreachable code at {}:{line}.", flow.file_path));
        }
    }
    for variable in report.body.data_flow.iter().flat_map(|flow| &flow.variables) {
        let early = variable.reads_before_assignment.first();
        advice.extend(early.map(|read| {
            format!("Check that {} may be nil on line {}: some path does not assign it.", variable.name, read.line)
        }));
    }
    for path in report.exception_flow.iter().flat_map(|flow| &flow.raises.rows) {
        let is_broad = path.ending.caught_as.is_some_and(|class| class == "StandardError" || class == "Exception");
        let swallows =
            is_broad && path.ending.outcomes == [Outcome::Swallowed] || path.ending.kind == CatchKind::Ensure;
        let place = path.ending.place.filter(|_| swallows);
        advice.extend(place.map(|place| {
            format!("Look at the {} at {place}, which swallows whatever comes.", path.ending.kind.word())
        }));
    }
    advice.into_iter().take(2 * MOST_NAMED).collect()
}
