//! What holds for any input, tried on made-up Ruby and on real Ruby with damaged bytes.
//!
//! For a longer search, set `PROPERTY_CASES`, `PROPERTY_SEED` and `PROPERTY_CORPUS`, a folder of Ruby files.

mod agreement;
mod mutation;
mod ruby;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use flow_core::document::Document;
use flow_core::render::{Detail, Format, Options, render};
use flow_core::source::Sources;
use flow_core::syntax::File;
use flow_core::workers::{Interrupt, on_large_stack};
use flow_core::{App, FlowOptions, query};
use mutation::{corpus, mutate};

/// Case `n` of any run is repeated alone by `PROPERTY_SEED=n PROPERTY_CASES=1`.
fn for_each_case(usual_count: u64, check: impl Fn(&mut Rng) + Sync) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let first = setting("PROPERTY_SEED").unwrap_or(0);
    let fails = |seed: &u64| catch_unwind(AssertUnwindSafe(|| check(&mut Rng::with_seed(*seed)))).is_err();
    let seeds = first..first + setting("PROPERTY_CASES").unwrap_or(usual_count);
    let failed: Vec<u64> = on_large_stack(|| Ok(seeds.filter(fails).take(5).collect())).unwrap();
    assert!(failed.is_empty(), "fails for the seeds {failed:?}");
}

fn load(sources: &Sources, earlier: Option<&App>) -> App {
    App::from_sources(sources.clone(), earlier, &Interrupt::default()).unwrap()
}

/// A made-up app. One in three has a file of real Ruby too, and one in three a damaged file.
fn random_sources(random: &mut Rng) -> Sources {
    let mut files = ruby::app(random);
    if random.u8(..3) == 0 {
        files.push(("lib/real.rb", String::from_utf8_lossy(random.choice(corpus()).unwrap()).into()));
    }
    let mut sources = Sources::in_memory(&files.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>());
    if random.u8(..3) == 0 {
        let file = random.choice(&mut sources.files).unwrap();
        file.bytes = mutate(random, &file.bytes).into();
    }
    sources
}

fn answer(app: &App, entry_point: &str) -> Result<Document, String> {
    let flow = app.flow(entry_point, &FlowOptions::default()).map_err(|error| error.to_string())?;
    Ok(Document { generated_at: String::new(), ..flow })
}

fn answer_text(app: &App, entry_point: &str) -> String {
    answer(app, entry_point).map_or_else(|refusal| refusal, |flow| render(&flow, Format::Json, &Options::default()))
}

#[test]
fn lowering_keeps_every_place_inside_the_file() {
    for_each_case(1_500, |random| {
        let files = ruby::app(random);
        let made_up = random.choice(files).unwrap().1.into_bytes();
        let original = if random.bool() { &made_up } else { random.choice(corpus()).unwrap() };
        let bytes = mutate(random, original);
        let lines = 1..=bytes.split(|&byte| byte == b'\n').count() as u32;
        let file = File::parse("any.rb".into(), bytes.as_slice().into());
        file.root.walk(&mut |node| {
            assert!(node.span.start <= node.span.end && node.span.end as usize <= bytes.len(), "{:?}", node.span);
            assert!(lines.contains(&node.line) && node.as_call().is_none_or(|call| lines.contains(&call.line)));
        });
        assert!(file.diagnostics.len() <= 1);
        assert!(file.diagnostics.iter().all(|it| it.line.is_some_and(|line| lines.contains(&line))));
    });
}

#[test]
fn any_app_gives_the_same_answers_in_any_order_and_after_an_edit() {
    for_each_case(60, |random| {
        let sources = random_sources(random);
        let fresh = load(&sources, None);
        let expected = ruby::ENTRY_POINTS.map(|entry_point| answer_text(&fresh, entry_point));

        let mut before_edit = sources.clone();
        let edited = random.choice(&mut before_edit.files).unwrap();
        edited.bytes = mutate(random, &edited.bytes).into();
        let earlier = load(&before_edit, None);
        let flows = earlier.flows(&FlowOptions::default(), &Interrupt::default()).unwrap();
        assert!(flows.iter().all(|(_, flow)| flow.is_ok()));
        let again = load(&sources, Some(&earlier));

        let mut questions: Vec<_> = ruby::ENTRY_POINTS.iter().zip(&expected).collect();
        random.shuffle(&mut questions);
        questions
            .into_iter()
            .for_each(|(entry_point, expected)| assert_eq!(&answer_text(&again, entry_point), expected));
        assert_eq!(fresh.diagnostics(), again.diagnostics());
        assert!(fresh.diagnostics().iter().all(|it| !it.message.contains("fault in this tool")));
    });
}

#[test]
fn any_app_gives_the_same_answers_on_any_number_of_threads() {
    for_each_case(12, |random| {
        let sources = random_sources(random);
        let on_threads = |count| {
            let (app, never) = (load(&sources, None), Interrupt::default());
            let pool = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(64 << 20).build().unwrap();
            pool.install(|| {
                let reach = query::reach(app.analysis(), "Order", &Default::default(), &never).ok();
                let audit = query::audit(app.analysis(), &[], &never).ok();
                serde_json::to_string(&(reach, audit, query::unused(app.analysis(), &[], &never).ok())).unwrap()
            })
        };
        assert_eq!(on_threads(1), on_threads(random.usize(2..6)));
    });
}

#[test]
fn any_app_gives_the_same_flows_for_any_order_of_its_routes() {
    // Whole-app inference starts from the routes, in their order.
    let routes = ["post 'orders' => 'orders#create'", "get 'orders/:id' => 'orders#show'"];
    for_each_case(40, |random| {
        let mut files = ruby::app(random);
        files.retain(|(path, _)| *path != "config/routes.rb");
        let with_routes = |[first, second]: [&str; 2]| {
            let drawn = format!("Rails.application.routes.draw {{ {first}; {second} }}");
            let all = files.iter().map(|(path, text)| (*path, text.as_str())).chain([("config/routes.rb", &*drawn)]);
            let app = load(&Sources::in_memory(&all.collect::<Vec<_>>()), None);
            ruby::ENTRY_POINTS.map(|entry_point| answer_text(&app, entry_point))
        };
        assert_eq!(with_routes(routes), with_routes([routes[1], routes[0]]));
    });
}

#[test]
fn any_edits_inside_methods_give_the_answers_of_a_fresh_load() {
    let (nothing, reuses) = (load(&Sources::default(), None), AtomicUsize::new(0));
    for_each_case(60, |random| {
        let mut sources = random_sources(random);
        let mut app = load(&sources, Some(&nothing));
        for _ in 0..3 {
            let file = random.choice(&mut sources.files).unwrap();
            let Some(edited) = ruby::edit_method(random, &String::from_utf8_lossy(&file.bytes)) else { continue };
            file.bytes = edited.as_bytes().into();
            app = load(&sources, Some(&app));
            let fresh = load(&sources, Some(&nothing));
            let (ours, theirs) = (&app.analysis().inference, &fresh.analysis().inference);
            assert!(ours.routines().eq(theirs.routines()));
            ruby::ENTRY_POINTS
                .iter()
                .for_each(|entry| assert_eq!(answer_text(&app, entry), answer_text(&fresh, entry)));
            reuses.fetch_add(usize::from(ours.fresh_walks() < theirs.fresh_walks()), Ordering::Relaxed);
        }
    });
    assert!(reuses.into_inner() > 0);
}

#[test]
fn any_flow_links_only_to_its_own_steps_and_renders_in_every_format() {
    for_each_case(40, |random| {
        let app = load(&random_sources(random), None);
        for flow in ruby::ENTRY_POINTS.iter().filter_map(|entry_point| answer(&app, entry_point).ok()) {
            // A key's text inside a string must not be taken for the key.
            let flow = Document { entry_point: r#""steps":[] "operations":[]"#.into(), ..flow };
            let ids: std::collections::BTreeSet<_> = flow.steps.iter().filter_map(|step| step.id).collect();
            assert_eq!(ids.len(), flow.steps.len());
            for step in &flow.steps {
                flow_core::document::Operation::walk(&step.operations, &mut |operation| {
                    assert!(operation.step.iter().chain(&operation.candidates).all(|id| ids.contains(id)));
                });
            }
            let json = serde_json::to_string(&flow).unwrap();
            assert_eq!([flow.to_json().unwrap(), flow.to_json().unwrap()], [&*json; 2]);
            let mut later = flow.clone();
            later.steps.iter_mut().for_each(|step| step.deferred ^= true);
            assert_eq!(later.to_json().unwrap(), serde_json::to_string(&later).unwrap());
            let stored: Document = serde_json::from_str(&json).unwrap();
            let options = Options { detail: random.choice(Detail::NAMES).unwrap().1, ..Options::default() };
            let (name, format) = random.choice(Format::NAMES).unwrap();
            let text = render(&flow, format, &options);
            assert!(!text.is_empty() && !text.contains('\x1b'), "{name}");
            assert_eq!(text, render(&stored, format, &options), "{name}");
        }
    });
}

#[test]
fn any_entry_point_gets_a_flow_or_a_refusal() {
    let files = ruby::app(&mut Rng::with_seed(1));
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    let app = load(&Sources::in_memory(&files), None);
    assert!(ruby::ENTRY_POINTS.iter().all(|entry_point| answer(&app, entry_point).is_ok()));
    for_each_case(1_000, |random| {
        let entry_point = random.choice(ruby::ENTRY_POINTS).unwrap();
        let typed = String::from_utf8_lossy(&mutate(random, entry_point.as_bytes())).into_owned();
        match answer(&app, &typed) {
            Ok(flow) => assert!(!flow.steps.is_empty(), "{typed:?}"),
            Err(refusal) => assert!(!refusal.is_empty() && !refusal.contains('\x1b'), "{typed:?}: {refusal}"),
        }
    });
}
