//! A trace report as Markdown, a section for each analysis that ran.

use super::body;
use super::page::{Page, or_none};
use crate::document::trace::{
    CallSite, Catch, CatchKind, ExceptionFlow, Listing, MethodFlow, Outcome, RaisePath, TargetKind, TraceReport,
    ValueStep, WriteSite,
};
use crate::render::text::join;

const MOST_LINES: usize = 300;
/// The rows of each table, for the first page that is tried and for those that follow if it is too long.
const ROWS: [usize; 5] = [80, 40, 20, 10, 3];

pub(super) fn within_limit(report: &TraceReport) -> String {
    let mut text = String::new();
    for rows in ROWS {
        text = render(report, Page::with_rows(rows));
        if text.lines().count() <= MOST_LINES {
            break;
        }
    }
    text
}

pub(super) fn render(report: &TraceReport, mut page: Page) -> String {
    page.heading(2, &format!("Flow Trace: {}", report.target.name));
    target(&mut page, report);
    page.heading(3, "Summary");
    page.paragraph(&report.summary.join(" "));
    report.follow_ups.iter().for_each(|advice| page.item(advice));
    if let Some((callers, callees)) = report.callers.as_ref().zip(report.callees.as_ref()) {
        page.heading(3, "Callers / Callees Context");
        calls(&mut page, "Caller", callers);
        calls(&mut page, "Callee", callees);
    }
    if let Some(flow) = &report.body.control_flow {
        page.heading(3, "Control Flow");
        body::control(&mut page, flow, true);
    }
    if let Some(flow) = &report.body.data_flow {
        page.heading(3, "Data Flow");
        body::data(&mut page, flow, true);
    }
    report.value_flow.iter().for_each(|steps| value(&mut page, steps));
    report.exception_flow.iter().for_each(|flow| exceptions(&mut page, flow, report.target.kind));
    report.write_sites.iter().for_each(|sites| writes(&mut page, sites, report.methods.as_ref()));
    page.text.trim_end().to_owned() + "\n"
}

fn target(page: &mut Page, report: &TraceReport) {
    let target = &report.target;
    page.heading(3, "Target");
    page.field("Kind", target.kind);
    target.declaration.iter().for_each(|place| page.field("Declaration", place));
    target.owner.iter().for_each(|owner| page.field("Containing type", owner));
    target.signature.iter().for_each(|signature| page.field("Signature", signature));
    page.field("Mode", report.mode);
}

fn doubted(text: impl ToString, inferred: bool) -> String {
    text.to_string() + if inferred { " (inferred)" } else { "" }
}

fn value(page: &mut Page, steps: &Listing<ValueStep>) {
    page.heading(4, "Where the value goes");
    page.listing(["Place", "Method", "From", "Goes to", "Code"], steps, |step| {
        let to = step.to.map_or_else(|| step.kind.to_string(), |to| format!("{}: {to}", step.kind));
        [
            step.place.to_string(),
            step.method.to_string(),
            step.from.to_string(),
            doubted(to, step.inferred),
            step.code.to_string(),
        ]
    });
}

fn exceptions(page: &mut Page, flow: &ExceptionFlow, kind: TargetKind) {
    page.heading(3, "Exception Flow");
    let site =
        |path: &RaisePath| join(path.chain.first().map(|site| format!("{} ({})", site.place, path.raised_by)), "");
    page.listing(["Raise site", "Exception", "Chain", "On the way", "Ends"], &flow.raises, |path| {
        let [class, chain, way, end] = path_cells(path);
        [site(path), class, chain, way, end]
    });
    if kind == TargetKind::ExceptionClass {
        return;
    }
    page.field("Caught here", or_none(&flow.caught_here));
    page.field("Uncaught at this method", or_none(&flow.uncaught_here));
    if flow.propagation.total > 0 {
        page.heading(4, "Propagates to callers");
        page.listing(["Exception", "Chain", "On the way", "Ends"], &flow.propagation, path_cells);
    }
}

fn path_cells(path: &RaisePath) -> [String; 4] {
    let frames = path.chain.iter().enumerate().map(|(position, frame)| match position {
        0 => frame.method.to_string(),
        _ => format!("{} ({})", frame.method, frame.place),
    });
    let rollbacks = path.rolls_back.iter().map(|place| format!("rolls back the transaction at {place}"));
    let ensures = path.ensures.iter().map(|place| format!("runs the ensure at {place}"));
    let way = join(rollbacks.chain(ensures).chain(path.passes.iter().map(catch_text)), "; ");
    let class = path.exception.map_or("(unknown)", |class| class.as_str()).to_owned();
    [class, doubted(join(frames, " → "), path.inferred), way, catch_text(&path.ending)]
}

fn catch_text(catch: &Catch) -> String {
    let head = match (catch.kind, catch.place) {
        (CatchKind::Leaves, _) => "leaves the method".to_owned(),
        (CatchKind::Rails, Some(place)) => format!("Rails swallows it at {place}"),
        (CatchKind::Ensure, Some(place)) => format!("lost in the ensure at {place}"),
        (kind, Some(place)) => {
            format!("{} {} at {place}", kind.word(), catch.caught_as.unwrap_or("(computed list)".into()))
        }
        (_, None) => format!("uncaught in {}", catch.method),
    };
    let outcomes = catch.outcomes.iter().map(|outcome| match outcome {
        Outcome::Wrapped if !catch.wrapped_in.is_empty() => format!("wrapped in {}", join(&catch.wrapped_in, "/")),
        _ => outcome.to_string(),
    });
    let result = join(outcomes.chain(catch.statuses.iter().map(|status| format!("status {status}"))), " or ");
    let doubt = if catch.certain { "" } else { "perhaps " };
    if result.is_empty() { format!("{doubt}{head}") } else { format!("{doubt}{head}: {result}") }
}

fn calls(page: &mut Page, role: &str, sites: &Listing<CallSite>) {
    page.heading(4, &format!("{role}s ({})", sites.total));
    page.listing([role, "Call site", "Kind"], sites, |site| {
        let crossing = if site.crosses_projects { ", across engines or packs" } else { "" };
        [site.method.to_string(), site.place.to_string(), format!("{}{crossing}", site.kind)]
    });
}

fn writes(page: &mut Page, sites: &Listing<WriteSite>, methods: Option<&Listing<MethodFlow>>) {
    page.heading(3, "Write / Mutation Sites");
    page.listing(["Site", "Method", "Kind", "Code", "When"], sites, |site| {
        let (kind, when) = (doubted(site.kind, site.inferred), join(&site.conditions, "; "));
        [site.place.to_string(), site.method.to_string(), kind, site.code.to_string(), when]
    });
    for method in methods.iter().flat_map(|methods| &methods.rows).take(page.most_rows.unwrap_or(usize::MAX)) {
        page.heading(4, &format!("In {} ({})", method.method, method.place));
        method.body.control_flow.iter().for_each(|flow| body::control(page, flow, false));
        method.body.data_flow.iter().for_each(|flow| body::data(page, flow, false));
    }
    methods.into_iter().filter(|methods| methods.total > 0).for_each(|methods| page.left_out(methods));
}
