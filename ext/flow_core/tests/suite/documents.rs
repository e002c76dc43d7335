//! Documents written or generated for the tests of what reads one.

use flow_core::document::Document;
use serde_json::{Value, json};

pub fn from(value: Value) -> Document {
    serde_json::from_value(value).expect("a valid document")
}

/// A request with a gate, a service, a transaction, a commit callback, a job, a guess and a gap.
pub fn booking() -> Document {
    serde_json::from_str(include_str!("documents/booking.json")).expect("a valid document")
}

/// A document with `text` in every place that holds source text.
pub fn holding(text: &str) -> Document {
    let json = include_str!("documents/markup.json").replace("\"@\"", &json!(text).to_string());
    serde_json::from_str(&json).expect("a valid document")
}

/// Steps named `S#0`, `S#1` and so on, each with the given operations.
pub fn of_steps(steps: impl IntoIterator<Item = Value>) -> Document {
    let step = |(operations, number)| json!({ "id": format!("S#{number}"), "unit": "S", "file_path": "s.rb", "line": 1, "operations": operations });
    from(
        json!({ "entry_point": "S#0", "summary": {}, "steps": steps.into_iter().zip(0..).map(step).collect::<Value>() }),
    )
}

pub fn call(step: usize) -> Value {
    json!({ "type": "call", "target": "s", "method": "run", "line": 2, "step": format!("S#{step}") })
}

pub fn write(what: &str) -> Value {
    json!({ "type": "call", "method": "save", "line": 3, "effect": "write", "writes": [what] })
}

/// `steps` steps of which each calls the next twice, so that the paths double at each.
pub fn doubling(steps: usize) -> Document {
    of_steps((0..steps).map(|step| json!([call(step + 1), write(&format!("update t{}", step % 7)), call(step + 1)])))
}

/// Any keys on any operation, with links that dangle and loop, and steps that lack or share an id.
pub fn random(seed: u64) -> Document {
    let mut random = fastrand::Rng::with_seed(seed);
    let count = random.usize(0..12);
    let step = |number| {
        let id = (random.u8(..8) > 0).then(|| format!("S#{}", if random.u8(..8) > 0 { number } else { 1 }));
        json!({ "id": id, "unit": "S", "generated": random.bool(), "operations": operations(&mut random, 2) })
    };
    let steps: Value = (0..count).map(step).collect();
    from(json!({ "entry_point": "S#0", "summary": random.bool().then(|| json!({})), "steps": steps }))
}

fn operations(random: &mut fastrand::Rng, depth: usize) -> Value {
    (0..random.usize(0..5)).map(|_| operation(random, depth)).collect()
}

fn operation(random: &mut fastrand::Rng, depth: usize) -> Value {
    let types =
        "call call call async response transaction conditional rescue raise return loop yield dynamic_dispatch cycle";
    let mut operation = json!({ "type": random.choice(types.split(' ').collect::<Vec<_>>()) });
    let id = |random: &mut fastrand::Rng| format!("S#{}", random.usize(0..13));
    let keys = [
        ("step", json!(id(random))),
        ("target", json!(id(random))),
        ("candidates", json!([id(random), id(random)])),
        ("method", json!("")),
        ("line", json!(random.choice([0, 7, u32::MAX]))),
        ("inferred", json!(true)),
        ("effect", json!(random.choice(["write", "lock", "io", "mail", "cache"]))),
        ("writes", json!(["insert é"])),
        ("status_codes", json!([200, 999])),
        ("filter", json!(random.choice(["before", "around", "after"]))),
        ("callback", json!(random.choice(["after_commit", "rescue_from"]))),
        ("condition", json!("x")),
        ("reason", json!("dynamic")),
    ];
    keys.into_iter().filter(|_| random.u8(..4) == 0).for_each(|(key, value)| operation[key] = value);
    for key in ["nested", "then_ops", "else_ops", "ensure_ops", "branches", "handlers"] {
        if depth > 0 && random.u8(..6) == 0 {
            let body = operations(random, depth - 1);
            operation[key] = if matches!(key, "branches" | "handlers") { json!([{ "ops": body }]) } else { body };
        }
    }
    operation
}
