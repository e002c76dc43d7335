//! Finding the app, choosing and reading its files, and the config file.

use std::fs;
use std::process::Command;

use flow_core::source::{self, Sources};
use flow_core::workers::{Interrupt, in_pool};

use crate::folder::{Folder, assert_refused, diagnostics, paths};

const CONFIG: &str = ".codebase_index_flow.yml";
const TEMPLATES: &str = "app/views/orders/show.html.erb engines/blog/app/views/posts/v1.0/index.json.jbuilder";

const READ: &str = "app/controllers/vendor/orders_controller.rb app/models/ab_test.rb app/models/test/run.rb
    config/application.rb config/environments/production.rb config/initializers/a/b.rb config/routes.rb
    config/routes/admin.rb db/queue_schema.rb db/schema.rb engines/blog/app/models/post.rb engines/blog/config/routes.rb
    engines/blog/lib/blog/engine.rb gems/tax/lib/tax.rb lib/money/init.rb lib/money/rate.rb lib/plugins/tree/init.rb
    lib/plugins/tree/lib/tree.rb lib/tasks/a.rb lib/templates/clone.rb
    packs/shop/cart/app/models/cart.rb plugins/chat/init.rb plugins/chat/lib/chat.rb";

const PASSED_OVER: &str = "app/assets/a.rb app/models/._order.rb app/models/order.rb.orig config/puma.rb
    config/environments/test.rb db/migrate/1_a.rb db/seeds.rb engines/blog/db/migrate/1_a.rb engines/blog/spec/a_spec.rb
    engines/blog/test/dummy/app/models/a.rb extras/a.rb gems/tax/tax.gemspec lib/generators/a/templates/a.rb
    lib/templates/rails/model/model.rb
    lib/plugins/tree/test/a.rb node_modules/a/app/models/a.rb sandbox/app/models/a.rb sandbox/config/application.rb
    spec/a_spec.rb tmp/a/app/models/a.rb tools/lib/a.rb vendor/a/app/models/a.rb app/views/orders/show.html.erb
    engines/blog/app/views/posts/v1.0/index.json.jbuilder db/structure.sql";

fn empty_files(paths: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    paths.split_whitespace().map(|path| (path, ""))
}

fn git(folder: &Folder, arguments: &str) {
    let mut command = Command::new("git");
    command.current_dir(folder.path("")).args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
    assert!(command.args(["-c", "commit.gpgsign=false"]).args(arguments.split(' ')).output().unwrap().status.success());
}

fn revision(folder: &Folder, root: &str, name: &str) -> flow_core::Result<Sources> {
    in_pool(|| source::load_revision(&folder.location(Some(root), None), name, false, &Interrupt::default()))
}

#[test]
fn selects_the_same_files_on_disk_in_a_revision_and_in_memory() {
    let files: Vec<_> = empty_files(READ).chain(empty_files(PASSED_OVER)).collect();
    let folder = Folder::with(&files);
    ["init", "add --force .", "commit -m a"].into_iter().for_each(|command| git(&folder, command));
    for sources in [folder.app(), revision(&folder, "", "HEAD").unwrap(), Sources::in_memory(&files)] {
        assert_eq!(paths(&sources), READ.split_whitespace().collect::<Vec<_>>());
        assert_eq!(Vec::from_iter(sources.templates.keys().copied()), TEMPLATES.split_whitespace().collect::<Vec<_>>());
        assert_eq!((sources.structure_sql.as_deref(), sources.diagnostics), (Some(""), vec![]));
    }
}

#[test]
fn reads_a_revision_of_an_app_below_the_top_of_its_repository() {
    let folder = Folder::with(&[("web/app/models/é.rb", "old")]);
    assert_refused(revision(&folder, "web", "HEAD"), "Run this in a git clone");
    ["init", "add .", "commit -m a"].into_iter().for_each(|command| git(&folder, command));
    folder.write("web/app/models/é.rb", "new");
    let sources = revision(&folder, "web", "HEAD").unwrap();
    assert_eq!((paths(&sources), &*sources.files[0].bytes), (vec!["app/models/é.rb"], &b"old"[..]));
    assert_eq!(fs::read(folder.path("web/app/models/é.rb")).unwrap(), b"new");
    assert_refused(revision(&folder, "web", "--all"), "git knows no revision \"--all\"");
}

#[test]
fn takes_the_only_app_below_and_refuses_several() {
    let folder = Folder::with(&[("one/config/application.rb", ""), ("one/app/models/a.rb", "")]);
    assert_eq!(folder.app().root, Some(folder.path("one")));
    assert_refused(folder.load(Some("one/app/models"), None), "It is inside an app: use --root");
    assert_refused(folder.load(Some("none"), None), "Name the app's folder with --root");
    folder.write("more/two/config/application.rb", "");
    for app in ["one", "more/two"] {
        assert_refused(folder.load(Some(""), None), &format!("--root '{}'", folder.path(app).display()));
    }
}

#[cfg(unix)]
#[test]
fn follows_links_only_inside_the_repository() {
    let files = "repo/.git/HEAD repo/web/app/models/a.rb repo/billing/app/models/bill.rb outside/secret.rb";
    let folder = Folder::with(&Vec::from_iter(empty_files(files)));
    fs::create_dir(folder.path("repo/web/packs")).unwrap();
    let links = [
        ("packs/billing", "repo/billing"),
        ("app/models/again.rb", "repo/web/app/models/a.rb"),
        ("app/models/loop", "repo/web/app"),
        ("app/models/secret.rb", "outside/secret.rb"),
        ("app/services", "outside"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(folder.path(target), folder.path("repo/web").join(link)).unwrap();
    }
    let sources = folder.load(Some("repo/web"), None).unwrap();
    assert_eq!(paths(&sources), ["app/models/a.rb", "packs/billing/app/models/bill.rb"]);
    assert_eq!(
        diagnostics(&sources),
        [
            "app/models/loop: Not read: it is a link back to a folder above it.",
            "app/models/secret.rb: Not read: it is a link that leaves the repository.",
            "app/services: Not read: it is a link that leaves the repository.",
        ]
    );
}

#[cfg(unix)]
#[test]
fn a_file_that_cannot_be_ruby_costs_one_diagnostic() {
    let huge = "#".repeat((1 << 20) + 1);
    let folder =
        Folder::with(&[("lib/binary.rb", "\x7fELF\0"), ("lib/data.rb", "1\n__END__\n\0"), ("lib/huge.rb", &huge)]);
    folder.write("lib/mac.rb", "class A\rend\r");
    assert!(Command::new("mkfifo").arg(folder.path("lib/pipe.rb")).status().unwrap().success());
    let sources = folder.app();
    assert_eq!(paths(&sources), ["lib/data.rb"]);
    assert_eq!(
        diagnostics(&sources),
        [
            "lib/binary.rb: Not read: it is binary or UTF-16, which Ruby cannot load; save it as UTF-8.",
            "lib/huge.rb: Not read: it is larger than 1 MiB.",
            "lib/pipe.rb: Not read: it is not a regular file.",
            "lib/mac.rb: Not read: its lines end in CR alone, which Ruby does not take; use LF.",
        ]
    );
}

#[test]
fn notices_an_edit_a_new_file_a_removal_and_a_new_extraction() {
    let changes: [&dyn Fn(&Folder); 5] = [
        &|folder| folder.write("app/models/a.rb", "edited"),
        &|folder| folder.write("app/models/b.rb", ""),
        &|folder| fs::remove_file(folder.path("app/models/a.rb")).unwrap(),
        &|folder| folder.write(CONFIG, ""),
        &|folder| folder.write("tmp/woods/manifest.json", "{}"),
    ];
    for change in changes {
        let folder = Folder::with(&[("app/models/a.rb", ""), ("tmp/log.txt", "")]);
        // The clock may not tick between making a folder and changing it.
        for below in ["", "app/models"] {
            fs::File::open(folder.path(below)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        let sources = folder.app();
        folder.write("tmp/log.txt", "unrelated");
        assert!(!sources.changed());
        change(&folder);
        assert!(sources.changed());
    }
}

#[test]
fn adds_autoloaded_folders_but_no_tests_and_nothing_outside() {
    let files = "web/app/a.rb web/extras/b.rb web/domains/pay/code/c.rb web/spec/previews/d.rb other/e.rb";
    let folder = Folder::with(&Vec::from_iter(empty_files(files)));
    let mut sources = folder.load(Some("web"), None).unwrap();
    let extras = folder.path("web/extras").display().to_string();
    let folders = [&extras, "./domains/*/code/", "spec/previews", "../other", "."].map(String::from);
    assert!(source::add_folders(&mut sources, &folders));
    assert_eq!(paths(&sources), ["app/a.rb", "domains/pay/code/c.rb", "extras/b.rb"]);
    assert!(!source::add_folders(&mut sources, &folders));
}

#[test]
fn reads_the_config_file_as_people_write_it() {
    let text = "\u{feff}---\r\npaths: [./vendor/kit/, typo]\r\nnoise: audit\r\nenqueue:\r\nio:\r\n  - :fetch\r\n  - ::Bank.pay\r\n\
                types:\r\n  Cart#items: [Item]\r\n  current_user: Auth::User\r\n";
    let sources = Sources::in_memory(&[(CONFIG, text), ("vendor/kit/a.rb", ""), ("vendor/other/b.rb", "")]);
    assert_eq!(paths(&sources), ["vendor/kit/a.rb"]);
    assert_eq!(diagnostics(&sources), [format!("{CONFIG}: `paths` lists typo, which has no Ruby files.")]);
    let config = sources.config;
    assert_eq!([config.noise, config.enqueue, config.io], [vec!["audit"], vec![], vec!["fetch", "Bank.pay"]]);
    assert_eq!(format!("{:?}", config.types), r#"{"Cart#items": "[Item]", "current_user": "Auth::User"}"#);
    assert!(Sources::in_memory(&[(CONFIG, "# nothing yet\n")]).config.paths.is_empty());
}

#[test]
fn names_the_fault_in_a_config_file() {
    let faults = [
        ("nois: [a]", "unknown key `nois`. The keys are paths, noise"),
        ("noise: {a: 1}", "`noise` must be a list of names"),
        ("io: a, b", "`io` has `a, b`"),
        ("types: [a]", "`types` must map methods to classes"),
        ("types: {a: user}", "`types` must give `a` one class"),
        ("paths: [../other]", "`paths` lists ../other"),
        ("- a", "it must be keys and their values"),
        ("io: [a]\nio: [b]", "duplicate entry with key \"io\""),
        ("paths:\n\t- a", "line 2"),
    ];
    for (text, words) in faults {
        assert_refused(Folder::with(&[(CONFIG, text), ("app/a.rb", "")]).load(Some(""), None), words);
    }
}
