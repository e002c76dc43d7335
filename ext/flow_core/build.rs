//! The stubs are embedded, so a new or changed one must cause a build.

fn main() {
    println!("cargo::rerun-if-changed=stubs");
}
