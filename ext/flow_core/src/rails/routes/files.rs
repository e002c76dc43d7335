//! Routes kept in other files: `draw :admin`, and the older `instance_eval(File.read(...))`.

use regex::Regex;

use super::scope::Scope;
use super::{Eval, gap, within};
use crate::program::{FileId, Invocation, Place, Value};
use crate::syntax::Kind;
use crate::{Name, source};

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn draw(eval: &mut Eval, scope: &Scope, call: &Invocation) {
    let from = eval.program[call.place.file].path;
    let component = from.rfind("config/routes").map_or("", |start| &from[..start]);
    let file = call.arg(0).name().and_then(|name| {
        let ending = format!("/config/routes/{name}.rb");
        let own = eval.program.file_at(&format!("{component}{}", &ending[1..])).or(eval.program.file_at(&ending[1..]));
        own.or_else(|| eval.program.file_ids().find(|&file| eval.program[file].path.ends_with(&ending)))
    });
    run(eval, scope, file, call.place);
}

/// `instance_eval`, `eval` or `load` of a file, whose text [`path_call`] gives as its path.
pub fn evaluate(eval: &mut Eval, scope: &Scope, call: &Invocation) {
    run(eval, scope, file_named(eval, &call.arg(0)), call.place);
}

fn file_named(eval: &Eval, path: &Value) -> Option<FileId> {
    eval.program.file_at(&source::inside(&path.name()?, None)?)
}

fn run(eval: &mut Eval, scope: &Scope, file: Option<FileId>, place: Place) {
    match file {
        Some(file) if eval.macros.mapper.drawing.contains(&file) => {
            gap(eval, scope, format!("{} draws itself", eval.program[file].path), place);
        }
        Some(file) => {
            eval.macros.mapper.drawn.insert(file);
            eval.macros.mapper.drawing.push(file);
            within(eval, scope.clone(), |eval, mapper| eval.run_file(file, mapper));
            eval.macros.mapper.drawing.pop();
        }
        None => drop(gap(eval, scope, "the route file that is read here was not found".into(), place)),
    }
}

/// Files that no `draw` has named. Those with a `routes.draw` of their own are listed in `config.paths`.
pub fn draw_the_rest(eval: &mut Eval) {
    for file in eval.program.file_ids() {
        let path = eval.program[file].path;
        if !format!("/{path}").contains("/config/routes/") || eval.macros.mapper.drawn.contains(&file) {
            continue;
        }
        let root = &eval.program[file].root;
        if root.any(|node| node.as_call().is_some_and(|call| call.name == "routes")) {
            eval.load(file);
        } else if !root.any(|node| matches!(node.kind, Kind::Namespace(_))) {
            let message = "no `draw` that could be replayed names this file, so its routes are missing";
            gap(eval, &Scope::default(), message.into(), Place { file, line: 1 });
        }
    }
}

/// The calls by which a route file finds and reads another. Paths are strings from the app's root.
pub fn path_call(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let receiver = match &call.receiver {
        Value::Module(side) => eval.program[side.namespace].name,
        Value::Foreign(path) => *path,
        Value::Str(path) if call.name == "read" => return Some(Value::Str(*path)),
        _ => return None,
    };
    let parts = || call.positional().iter().map(|part| part.name().map(Name::as_str)).collect::<Option<Vec<_>>>();
    Some(match (receiver.as_str(), call.name.as_str()) {
        ("Rails.root" | "File", "join" | "/") => Value::string(&parts()?.join("/")),
        ("File", "expand_path") => Value::string(&parts()?.into_iter().rev().collect::<Vec<_>>().join("/")),
        ("File" | "IO", "read") => Value::Str(call.arg(0).name()?),
        ("File", "exist?" | "file?") => Value::Bool(file_named(eval, &call.arg(0)).map(|_| true)?),
        ("File", "basename") => {
            let name = call.arg(0).name()?.as_str().rsplit('/').next()?;
            Value::string(if call.args.len() > 1 { name.trim_end_matches(".rb") } else { name })
        }
        ("Dir" | "Rails.root", "glob" | "[]") => {
            let glob = regex::escape(&source::inside(&call.arg(0).name()?.replace("**/", "\0"), None)?);
            let pattern = Regex::new(&format!("^{}$", glob.replace('\0', "(.*/)?").replace(r"\*", "[^/]*"))).ok()?;
            let paths = eval.program.file_ids().map(|file| eval.program[file].path);
            let files = Value::array(paths.filter(|path| pattern.is_match(path)).map(Value::Str));
            if files.items().is_empty() {
                return None;
            }
            if call.block.is_some() {
                eval.invoke(&Invocation { block: call.block, ..call.to(files.clone(), "each", vec![]) });
            }
            files
        }
        _ => return None,
    })
}
