//! The names that live code holds, as calls, constants, symbols and strings.

use rustc_hash::FxHashSet;

use crate::infer::{Code, World};
use crate::program::{Body, MethodId, NamespaceId};
use crate::rails::{Role, Template};
use crate::syntax::{Kind, Node, Quote};

/// A computed name with a shorter fixed part would match too much to mean anything.
const SHORTEST_PART: usize = 3;

pub struct Mentions<'a> {
    world: &'a World,
    words: FxHashSet<&'a str>,
    /// The fixed start and end of each string or symbol that is computed.
    patterns: FxHashSet<(&'a str, &'a str)>,
    /// Those of whose code some is live.
    classes: FxHashSet<NamespaceId>,
    /// The names of the live methods that call `super`.
    inherited: FxHashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    /// Of all that stands outside a `def`.
    pub fn at_load(world: &'a World) -> Self {
        let mut mentions = Self {
            world,
            words: FxHashSet::default(),
            patterns: FxHashSet::default(),
            classes: FxHashSet::default(),
            inherited: FxHashSet::default(),
        };
        for file in world
            .program
            .file_ids()
            .map(|id| &world.program[id])
            .filter(|file| !file.is_stub && !file.path.starts_with("db/schema"))
        {
            mentions.add_outside_methods(&file.root);
        }
        mentions
    }

    fn add_outside_methods(&mut self, node: &Node) {
        match &node.kind {
            Kind::Def(_) => {}
            // To define a class is not to use it.
            Kind::Namespace(namespace) => self.add_outside_methods(&namespace.body),
            _ => {
                self.add(node);
                node.each_child(&mut |child| self.add_outside_methods(child));
            }
        }
    }

    pub fn add_text(&mut self, text: &'a str) {
        self.words.extend(text.split(|sign| !is_word(sign)));
    }

    pub fn add_method(&mut self, id: MethodId) {
        let method = &self.world.program[id];
        let Body::Def(def, _) = &method.body else { return };
        self.classes.insert(method.owner.namespace);
        for part in def.params.iter().filter_map(|param| param.default.as_ref()).chain([&def.body]) {
            part.walk(&mut |node| {
                self.inherited.extend(node.as_call().filter(|call| call.is_super()).map(|_| method.name.as_str()));
                self.add(node);
            });
        }
    }

    fn add(&mut self, node: &Node) {
        match &node.kind {
            Kind::Call(call) => _ = self.words.insert(call.name.as_str().trim_end_matches('=')),
            Kind::Const(constant) => _ = self.words.insert(constant.name.as_str()),
            Kind::Alias(_, old) => _ = self.words.insert(old.as_str()),
            // A sentence names nothing.
            Kind::Str(text) | Kind::Sym(text) if !text.contains(' ') => {
                self.words.extend(text.as_str().split(|sign| !is_word(sign)))
            }
            Kind::Interpolated(Quote::String | Quote::Symbol, parts) => {
                let fixed = |part: Option<&Node>| part.and_then(Node::literal_name).unwrap_or_default().as_str();
                let (start, end) = (fixed(parts.first()), fixed(parts.last()));
                if start.len() + end.len() >= SHORTEST_PART && !start.contains(' ') && !end.contains(' ') {
                    self.patterns.insert((start, end));
                }
            }
            _ => {}
        }
    }

    fn has(&self, name: &str) -> bool {
        self.words.contains(name)
            || self.patterns.iter().any(|(start, end)| name.starts_with(start) && name.ends_with(end))
    }

    pub fn may_mean(&self, id: MethodId) -> bool {
        if let Some(template) = self.world.template(Code::Method(id)) {
            return self.may_render(template);
        }
        let method = &self.world.program[id];
        let is_entered = method.name == "initialize"
            || self.world.rails.is_job(&self.world.program, method.owner.namespace)
                && method.name == crate::rails::JOB_METHOD;
        let is_named = self.has(method.name.trim_end_matches('=')) || self.inherited.contains(method.name.as_str());
        method.was_replayed || (is_entered || is_named) && self.has_class_of(id)
    }

    fn may_render(&self, template: &Template) -> bool {
        let (folder, file) = template.name.rsplit_once('/').unwrap_or(("", &template.name));
        let word = file.trim_start_matches('_');
        let is_of_record =
            file.starts_with('_') && self.words.contains(self.world.rails.inflector.camelize(word).as_str());
        template.component.is_some_and(|class| self.has_class(class))
            || is_of_record
            || self.has(word)
            || self.has(&format!("{folder}/{word}"))
    }

    /// Whether an object that has the method may exist.
    pub fn has_class_of(&self, id: MethodId) -> bool {
        let (hierarchy, owner) = (&self.world.hierarchy, self.world.program[id].owner.namespace);
        let users = hierarchy.users(owner).iter().map(|side| side.namespace);
        [owner]
            .into_iter()
            .chain(hierarchy.descendants(owner).iter().copied())
            .chain(users)
            .any(|class| self.has_class(class))
    }

    fn has_class(&self, class: NamespaceId) -> bool {
        let (world, namespace) = (self.world, &self.world.program[class]);
        let own = namespace.name.rsplit("::").next().unwrap_or_default();
        // Conventions make `EmailValidator` of `email:`, and `OrderPolicy` of an order.
        let stem = own
            .rfind(char::is_uppercase)
            .filter(|&last| last > 0 && crate::rails::outside::is_found_by_name(own))
            .map_or(own, |last| &own[..last]);
        let is_made_by_rails =
            !matches!(world.rails.role(class), Role::Plain | Role::ActiveJob | Role::Worker | Role::Mailer)
                || !namespace.is_own();
        is_made_by_rails
            || self.classes.contains(&class)
            || self.has(&namespace.name)
            || [own, stem]
                .iter()
                .any(|name| self.has(name) || self.words.contains(world.rails.inflector.underscore(name).as_str()))
    }
}

fn is_word(sign: char) -> bool {
    sign.is_alphanumeric() || "_?!".contains(sign)
}
