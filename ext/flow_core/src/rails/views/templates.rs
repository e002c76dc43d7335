//! The app's templates, and which of them Rails finds for a name.

use rustc_hash::FxHashMap;

use super::super::Eval;
use crate::Name;
use crate::program::{Body, FileId, LexicalId, MethodId, NamespaceId, Place, Visibility};
use crate::source::Sources;
use crate::syntax::Kind;
use crate::syntax::templates::Language;

#[derive(Debug)]
pub struct Template {
    pub method: MethodId,
    pub path: Name,
    /// From the folder of views and without extensions, such as `orders/_line`. A component's is from the app's root.
    pub name: Name,
    pub format: Option<Name>,
    /// A variant or a locale, which is chosen only for some requests.
    pub variant: Option<Name>,
    pub language: Language,
    /// The class beside which it stands.
    pub component: Option<NamespaceId>,
}

#[derive(Debug, Default)]
pub struct Templates {
    all: Vec<Template>,
    by_name: FxHashMap<Name, Vec<usize>>,
    by_component: FxHashMap<NamespaceId, Vec<usize>>,
    /// False where there is only an extraction that lists none.
    pub are_known: bool,
}

/// Each becomes a method that no name can call.
pub(in crate::rails) fn add_templates(eval: &mut Eval, sources: &Sources) {
    let holder = eval.program.foreign("ActionView::CompiledTemplates", None).instances();
    let mut files: Vec<FileId> =
        eval.program.file_ids().filter(|&file| eval.program[file].language.is_some()).collect();
    // The app's own template takes the place of an engine's.
    files.sort_by_key(|&file| !eval.program[file].path.starts_with("app/"));
    let are_known = sources.root.is_some() || sources.extraction.is_none() || !files.is_empty();
    let (mut templates, components) = (Templates { are_known, ..Templates::default() }, sidecar_names(eval));
    for file in files {
        let parsed = eval.program[file].clone();
        let Some(Kind::Def(def)) = parsed.root.statements().first().map(|first| &first.kind) else { continue };
        let (body, place) = (Body::Def(def.clone(), LexicalId::TOP), Place { file, line: 1 });
        let method = eval.define(holder, parsed.path, body, place, Visibility::Private);
        let (stem, format, variant) = parts_of(parsed.path.as_str());
        let component = components.get(stem).copied();
        let name = stem.split_once("app/views/").or_else(|| stem.split_once("lib/views/")).map_or(stem, |it| it.1);
        templates.by_name.entry(name.into()).or_default().push(templates.all.len());
        if let Some(component) = component {
            templates.by_component.entry(component).or_default().push(templates.all.len());
        }
        let language = parsed.language.unwrap_or_default();
        templates.all.push(Template {
            method,
            path: parsed.path,
            name: name.into(),
            format,
            variant,
            language,
            component,
        });
    }
    eval.macros.views.templates = templates;
}

/// For each class that renders itself, the paths without extensions at which its template may stand.
fn sidecar_names(eval: &Eval) -> FxHashMap<String, NamespaceId> {
    let (program, inflector, mut names) = (&eval.program, &eval.macros.inflector, FxHashMap::default());
    let renders =
        |class: NamespaceId| program.find_in(&program.linearize(class.instances()), "render_in".into()).is_some();
    let may_render = |&class: &NamespaceId| {
        program[class].is_own() && program[class].superclass.is_some_and(|it| program[it].is_app())
    };
    for class in program
        .namespace_ids()
        .filter(may_render)
        .filter(|&class| eval.macros.role(class) == Default::default() && renders(class))
    {
        let path = program[class].place.map(|place| program[place.file].path).unwrap_or_default();
        let Some((folder, file)) = path.trim_end_matches(".rb").rsplit_once('/') else { continue };
        let word = inflector.underscore(&inflector.demodulize(&program[class].name));
        for name in [format!("{folder}/{word}"), format!("{folder}/{word}/{file}"), format!("{folder}/{file}/{word}")] {
            names.insert(name, class);
        }
    }
    names
}

/// Splits `show.de.html+phone.erb` into the path without its extensions, the format, and the variant or the locale.
fn parts_of(path: &'static str) -> (&'static str, Option<Name>, Option<Name>) {
    let file = path.rfind('/').unwrap_or(0);
    let (stem, extensions) = path.split_at(path[file..].find(['.', '+']).map_or(path.len(), |index| file + index));
    // A lone extension that is no handler's, as in `robots.txt`, is left as the handler's.
    let details = extensions.rsplit_once('.').map_or("", |(details, _)| details);
    let (details, variant) = details.split_once('+').map_or((details, None), |(rest, variant)| (rest, Some(variant)));
    let words = || details.split('.').filter(|word| !word.is_empty());
    let format = words().rfind(|word| !is_locale(word)).or(path.ends_with(".jbuilder").then_some("json"));
    (stem, format.map(Name::new), variant.or_else(|| words().find(|word| is_locale(word))).map(Name::new))
}

/// `de`, `pt-BR` or `pt_BR`.
fn is_locale(word: &str) -> bool {
    let has_region = word.split_once('_').is_some_and(|(language, region)| language.len() == 2 && region.len() == 2);
    word.contains('-') || has_region || word.len() == 2 && !matches!(word, "js" | "md")
}

impl Template {
    pub fn is_for_locale(&self) -> bool {
        self.variant.is_some_and(|word| is_locale(&word))
    }
}

impl Templates {
    pub fn all(&self) -> &[Template] {
        &self.all
    }

    /// The template that this method was made of.
    pub fn of(&self, method: MethodId) -> Option<&Template> {
        self.all.get(method.index().checked_sub(self.all.first()?.method.index())?)
    }

    pub fn of_component(&self, class: NamespaceId) -> Vec<&Template> {
        self.by_component.get(&class).into_iter().flatten().map(|&index| &self.all[index]).collect()
    }

    /// Of which one is rendered. With no format that is one for each format, and otherwise those of the variants.
    /// The nearest path comes first.
    pub fn at(&self, paths: &[Name], format: Option<Name>) -> Vec<&Template> {
        let mut found: Vec<&Template> = vec![];
        for path in paths {
            let here = || self.by_name.get(path).into_iter().flatten().map(|&index| &self.all[index]);
            let chosen = format.map(|wanted| here().map(|it| it.format).min_by_key(|&own| rank(own, wanted)));
            let is_acceptable = |own: Option<Name>| format.is_none_or(|wanted| rank(own, wanted).is_ok());
            let nearer = found.len();
            for template in
                here().filter(|it| is_acceptable(it.format) && chosen.is_none_or(|own| own == Some(it.format)))
            {
                let hides = |known: &&Template| {
                    known.variant.is_none() && (format.is_some() || known.format == template.format)
                };
                let is_same = |known: &&Template| (known.format, known.variant) == (template.format, template.variant);
                if !found[..nearer].iter().any(hides) && !found.iter().any(is_same) {
                    found.push(template);
                }
            }
        }
        found.sort_by_key(|it| (it.variant.is_some(), it.format.is_some_and(|format| format != "html")));
        found
    }

    /// The names that start and end so, with no folder in between.
    pub fn names_between(&self, start: &str, end: &str) -> Vec<Name> {
        let fits = |name: &Name| {
            name.strip_prefix(start).and_then(|it| it.strip_suffix(end)).is_some_and(|it| !it.contains('/'))
        };
        let names: std::collections::BTreeSet<Name> = self.all.iter().map(|it| it.name).filter(fits).collect();
        names.into_iter().collect()
    }

    /// The names that would be this one under another folder of views, such as a theme's.
    pub fn names_ending_in(&self, name: &str) -> Vec<Name> {
        let fits = |own: &Name| own.strip_suffix(name).is_some_and(|start| start.ends_with('/'));
        let names: std::collections::BTreeSet<Name> = self.all.iter().map(|it| it.name).filter(fits).collect();
        names.into_iter().collect()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.all.iter().any(|it| it.name.rsplit_once('/').is_some_and(|(own, _)| own == folder))
    }
}

/// How well a template's format fits the one that is wanted. The lower is taken first, and an error never.
fn rank(own: Option<Name>, wanted: Name) -> Result<u8, ()> {
    match own {
        Some(own) if own == wanted => Ok(0),
        Some(own) if own == "html" && matches!(wanted.as_str(), "js" | "turbo_stream") => Ok(1),
        Some(_) => Err(()),
        None => Ok(2),
    }
}
