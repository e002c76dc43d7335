//! Loads an app's files in about the order that Rails would, then adds what an extraction knows.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Eval, Rails, Role, STORED_MODELS, entries, framework, mail, routes, schema, tables, views};
use crate::program::{Evaluator, FileId, Invocation, NamespaceId, Place, Program, Value};
use crate::source::{Sources, Unit};
use crate::syntax::File;
use crate::workers::Interrupt;
use crate::{Name, Result};

/// When a file is loaded, unless a constant calls for it sooner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Stubs,
    Application,
    Environment,
    Inflections,
    Plugins,
    Initializers,
    Libraries,
    App,
    Routes,
    Schedules,
    Tasks,
}

fn phase_of(file: &File) -> Option<Phase> {
    let path = file.path.as_str();
    let within = |folder: &str| path.starts_with(&folder[1..]) || path.contains(folder);
    Some(match path {
        _ if file.language.is_some() => return None,
        _ if file.is_stub => Phase::Stubs,
        _ if path.ends_with(".rake") || path == "Rakefile" || within("/lib/tasks/") => Phase::Tasks,
        "clock.rb" | "config/clock.rb" | "config/clockwork.rb" | "config/schedule.rb" => Phase::Schedules,
        "config/application.rb" => Phase::Application,
        _ if path == "config/routes.rb" || path.ends_with("/config/routes.rb") => Phase::Routes,
        _ if within("/config/routes/") || path.starts_with("db/") => return None,
        _ if within("/config/environments/") => Phase::Environment,
        _ if path.ends_with("/inflections.rb") => Phase::Inflections,
        _ if path.ends_with("/init.rb") || path.ends_with("/engine.rb") => Phase::Plugins,
        _ if within("/config/initializers/") => Phase::Initializers,
        _ if within("/app/") => Phase::App,
        _ => Phase::Libraries,
    })
}

/// `files` must be in path order.
pub fn boot(files: Vec<Arc<File>>, sources: &Sources, interrupt: &Interrupt) -> Result<(Program, Rails)> {
    let mut eval = Evaluator::new(files, Rails::default(), interrupt.clone());
    framework::declare(&mut eval.program);
    eval.macros.settings.installed = sources.rails_version;
    eval.macros.stubs.lockfile = sources.lockfile.clone();
    if let Some(application) = eval.program.file_at("config/application.rb") {
        eval.macros.settings.read_defaults(&eval.program[application]);
    }
    let mut order: Vec<_> =
        eval.program.file_ids().filter_map(|file| Some((phase_of(&eval.program[file])?, file))).collect();
    order.sort();
    let (early, late) = order.split_at(order.partition_point(|(phase, _)| *phase <= Phase::Initializers));
    load_all(&mut eval, early, interrupt)?;
    for block in std::mem::take(&mut eval.macros.stubs.after_initializers) {
        eval.run_apart(block);
    }
    load_all(&mut eval, late, interrupt)?;
    eval.settle();
    for block in std::mem::take(&mut eval.macros.stubs.after_boot) {
        eval.run_apart(block);
    }
    let extracted_routes = sources.extraction.as_ref().map_or(&[][..], |extraction| &extraction.routes);
    eval.macros.routes = routes::finish(&mut eval, extracted_routes);
    protect_from_forgery_by_default(&mut eval);
    mail::register_configured(&mut eval);

    entries::finish_declared(&mut eval, sources);
    let roles = eval.program.namespace_ids().map(|class| framework::role_of(&eval.program, class));
    eval.macros.roles = roles.collect();
    views::add_view_classes(&mut eval);
    tables::name_tables(&mut eval);
    for (model, table) in STORED_MODELS {
        let model = eval.program.foreign(model, None);
        eval.macros.class_mut(model).table = Some(table.into());
    }
    read_schemas(&mut eval, sources);
    let units = sources.extraction.as_ref().map_or(&[][..], |extraction| &extraction.units);
    let stale: Vec<&Unit> = units.iter().filter(|unit| unit.stale).collect();
    for unit in units {
        add_unit(&mut eval, unit, &stale);
    }
    entries::add_implied(&mut eval);
    views::add_templates(&mut eval, sources);
    let Evaluator { program, macros: mut rails, .. } = eval;
    rails.resolve_associations(&program);
    rails.note_known_tables();
    interrupt.check()?;
    Ok((program, rails))
}

fn load_all(eval: &mut Eval, files: &[(Phase, FileId)], interrupt: &Interrupt) -> Result<()> {
    for &(phase, file) in files {
        interrupt.check()?;
        if phase == Phase::Tasks { entries::load_rake_file(eval, file) } else { eval.load(file) }
    }
    Ok(())
}

fn protect_from_forgery_by_default(eval: &mut Eval) {
    let Some(file) = eval.program.file_at("config/application.rb") else { return };
    if !eval.macros.settings.flag("default_protect_from_forgery", (5, 2)) {
        return;
    }
    let base = eval.constantize(NamespaceId::OBJECT, "ActionController::Base");
    let Some(class) = base.namespace() else { return };
    let later = std::mem::take(&mut eval.macros.class_mut(class).declarations);
    eval.invoke(&Invocation::new(base, "protect_from_forgery", vec![], Place { file, line: 1 }));
    let declarations = &mut eval.macros.class_mut(class).declarations;
    declarations.iter_mut().for_each(|declaration| declaration.callback.place = None);
    declarations.extend(later);
}

fn read_schemas(eval: &mut Eval, sources: &Sources) {
    for file in eval.program.file_ids().map(|file| &eval.program[file]) {
        if file.path.starts_with("db/") {
            schema::read_schema_rb(file, &mut eval.macros);
        }
    }
    if let Some(sql) = &sources.structure_sql {
        schema::read_structure_sql(sql.trim_start_matches('\u{feff}'), &mut eval.macros);
    }
}

/// `stale` are the units whose files have changed since the extraction was made.
fn add_unit(eval: &mut Eval, unit: &Unit, stale: &[&Unit]) -> Option<()> {
    eval.macros.unit_types.extend(unit.file_path.map(|path| (path, unit.unit_type)));
    let class = eval.program.namespace_named(&unit.identifier).filter(|_| !unit.stale)?;
    let place = eval.program[class].place?;
    if let Some(table) = unit.table_name {
        eval.macros.class_mut(class).table = Some(table);
        eval.macros.roles[class.index()] = Role::Model;
        eval.macros.schema.extend((!unit.columns.is_empty()).then(|| (table, unit.columns.clone())));
    }
    let outdated = outdated_words(&eval.program, class, stale);
    let filters =
        unit.filters.iter().filter(|filter| filter.method.is_none_or(|method| !outdated.contains(method.as_str())));
    eval.macros.class_mut(class).extracted_filters = filters.cloned().collect();
    for association in unit.associations.iter().filter(|it| !outdated.contains(it.name.as_str())) {
        if eval.find_method(class.instances(), association.name).is_none() {
            let value = |text: &str| text.parse().map_or_else(|_| Value::Sym(text.into()), Value::Bool);
            let class_name = association.target.map(|target| (Value::Sym("class_name".into()), Value::Str(target)));
            let options = association.options.iter().map(|(key, text)| (Value::Sym(Name::new(key)), value(text)));
            let args = vec![Value::Sym(association.name), Value::hash(class_name.into_iter().chain(options))];
            eval.invoke(&Invocation::new(class.into(), &association.kind, args, place));
        }
    }
    Some(())
}

/// The words in the earlier code of the class's parents and concerns that have changed. A unit includes what those
/// declared, and what they still declare is read from their files.
fn outdated_words<'a>(program: &Program, class: NamespaceId, stale: &[&'a Unit]) -> FxHashSet<&'a str> {
    let paths: Vec<Name> = program
        .linearize(class.instances())
        .iter()
        .filter_map(|it| Some(program[program[it.namespace].place?.file].path))
        .collect();
    let above = stale.iter().filter(|unit| unit.file_path.is_some_and(|path| paths.contains(&path)));
    let codes = above.filter_map(|unit| unit.outdated_code.as_deref());
    codes.flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && !"_?!".contains(letter))).collect()
}
