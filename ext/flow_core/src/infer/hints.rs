//! What `.codebase_index_flow.yml` says about particular methods.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::source::Config;

#[derive(Clone, Copy, Debug)]
pub(super) enum Hint {
    Noise,
    Enqueue,
    Io,
    /// The class's name, and whether it is a collection of them.
    Gives(Name, bool),
}

/// By the name of the method or the instance variable, each with the class that it is limited to.
#[derive(Debug, Default)]
pub(super) struct Hints(FxHashMap<Name, Vec<(Option<Name>, Hint)>>);

impl Hints {
    pub fn new(config: &Config) -> Self {
        let lists = [(&config.noise, Hint::Noise), (&config.enqueue, Hint::Enqueue), (&config.io, Hint::Io)];
        let listed = lists.into_iter().flat_map(|(methods, hint)| methods.iter().map(move |method| (method, hint)));
        let typed = config.types.iter().map(|(method, class)| {
            (method, Hint::Gives(class.trim_matches(['[', ']', ' ']).into(), class.starts_with('[')))
        });
        let mut hints = Self::default();
        for (method, hint) in listed.chain(typed) {
            let (class, name) = method
                .rsplit_once(['#', '.'])
                .map_or((None, method.as_str()), |(class, name)| (Some(class.into()), name));
            hints.0.entry(name.into()).or_default().push((class, hint));
        }
        hints
    }

    pub fn named(&self, name: Name) -> &[(Option<Name>, Hint)] {
        self.0.get(&name).map_or(&[], Vec::as_slice)
    }
}
