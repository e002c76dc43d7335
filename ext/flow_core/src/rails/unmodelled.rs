//! The macros, mixins and constants of gems that neither a stub nor this tool knows.

use super::Rails;
use crate::Name;
use crate::document::{Unmodelled, UnmodelledKind};
use crate::name::is_among;
use crate::program::{NamespaceId, Place, Program, Value};

/// The top-level constants of Ruby and its standard library.
const RUBY: &str = "ARGV Array Base64 BasicObject Benchmark BigDecimal Binding Bundler CGI CSV Class Comparable Complex Concurrent \
    Data Date DateTime Delegator Digest Dir ENV ERB Encoding Enumerable Enumerator Errno Etc Exception FalseClass Fiber File \
    FileUtils Find Float Forwardable GC Gem Hash IO IPAddr Integer JSON Kernel Logger Marshal MatchData Math Method Module \
    Monitor MonitorMixin Mutex Net NilClass Numeric Object ObjectSpace Observable Open3 OpenSSL OpenStruct OpenURI Pathname Proc \
    Process Psych Queue Random Range Rational Regexp Resolv STDERR STDIN STDOUT SecureRandom Set Shellwords Signal \
    SimpleDelegator Singleton Socket String StringIO StringScanner Struct Symbol TCPSocket Tempfile Thread Time Timeout \
    TrueClass URI YAML Zlib";

/// Those of Rails and what it brings, and of the gems that are modelled without a stub.
const RAILS: &str = "AbstractController ActionCable ActionController ActionDispatch ActionMailer ActionText ActionView ActiveJob \
    ActiveModel ActiveRecord ActiveStorage ActiveSupport ActiveModelSerializers Alba Arel Blueprinter Delayed Draper Dry ERB FlowStub GlobalID GraphQL Rake Clockwork ActionMailbox MaintenanceTasks HashWithIndifferentAccess Jbuilder \
    I18n Loofah Mail Marcel Mime Nokogiri Pagy Rack Rails RequestLocals RequestStore Resque Sidekiq SignedGlobalID TZInfo Turbo";

/// Those gems, by their names in a lockfile.
const GEMS_WITHOUT_STUB: &str = "active_model_serializers alba attr_extras blueprinter bootsnap builder concurrent-ruby connection_pool \
    delayed_job_active_record draper dry-initializer globalid grape-entity graphql clockwork whenever sidekiq-cron sidekiq-scheduler rack-attack maintenance_tasks haml haml-rails i18n jbuilder mail mysql2 nokogiri pagy pg puma rack rails railties rake \
    rabl request_store resque sidekiq slim slim-rails sqlite3 trilogy turbo-rails tzinfo-data";

pub fn is_modelled_without_stub(gem: &str) -> bool {
    is_among(GEMS_WITHOUT_STUB, gem)
        || ["action", "active"].iter().any(|start| gem.starts_with(start) && !gem.contains(['_', '-']))
}

impl Rails {
    /// For a constant that the app does not define, the name of the gem's namespace if nothing is known of that.
    pub fn unmodelled_constant(&self, program: &Program, path: Name) -> Option<Name> {
        let constant = path.as_str().split('.').next()?;
        let root = constant.split("::").next().filter(|root| root.starts_with(char::is_uppercase))?;
        let is_error = constant.ends_with("Error") || constant.ends_with("Exception");
        let is_value = root.contains('_') && !root.contains(char::is_lowercase);
        if is_error || is_value || is_among(RUBY, root) || is_among(RAILS, root) || self.stubs.clients.knows(path) {
            return None;
        }
        match program.namespace_named(root).map(|root| &program[root]) {
            Some(namespace) if namespace.is_stub => None,
            // Under the app's own namespace, a name in capitals is a value that it computes.
            Some(namespace) if namespace.is_app() => {
                constant.rsplit("::").next()?.contains(char::is_lowercase).then(|| constant.into())
            }
            _ => Some(root.into()),
        }
    }

    /// The mixins of the class and of its ancestors that could not be read and, `with_macros`, their unknown macros.
    pub fn unmodelled_in(&self, program: &Program, class: NamespaceId, with_macros: bool) -> Vec<Unmodelled> {
        let mark = |kind, name, place: Place| {
            let file = Some(&program[place.file]).filter(|file| !file.is_stub)?;
            Some(Unmodelled { kind, name, file_path: Some(file.path), line: Some(place.line) })
        };
        let mut marks = vec![];
        let singleton = program.linearize(class.singleton());
        for ancestor in program.linearize(class.instances()).iter().map(|side| side.namespace) {
            for (module, place) in &program[ancestor].outside_mixins {
                let path = match *module {
                    Value::Module(side) if program[side.namespace].is_app() => continue,
                    Value::Module(side) => program[side.namespace].name,
                    Value::Foreign(path) => path,
                    _ => {
                        marks.extend(mark(UnmodelledKind::Mixin, "a computed module".into(), *place));
                        continue;
                    }
                };
                let is_unknown = self.unmodelled_constant(program, path).is_some();
                marks.extend(is_unknown.then(|| mark(UnmodelledKind::Mixin, path, *place)).flatten());
            }
            let macros =
                self.class(ancestor).filter(|_| with_macros).into_iter().flat_map(|it| &it.columns.unknown_macros);
            // A file that was loaded later may have defined it.
            let unknown = macros.filter(|(name, _)| program.find_in(&singleton, *name).is_none());
            marks.extend(unknown.filter_map(|&(name, place)| mark(UnmodelledKind::Macro, name, place)));
        }
        marks
    }
}
