# frozen_string_literal: true

RSpec.describe "the package" do
  let(:gemspec) { Gem::Specification.load(File.join(Helpers::ROOT, "codebase_index_flow.gemspec")) }

  def extconf(cargo, triple = nil)
    env = { "CARGO" => cargo, "CARGO_BUILD_TARGET" => triple, "CARGO_TARGET_DIR" => nil,
            "CODEBASE_INDEX_FLOW_PROFILE" => nil }
    ruby(File.join(Helpers::ROOT, gemspec.extensions.first), env:)
  end

  def make_with_cargo(script, triple = nil)
    cargo = File.join(write_files({ "my cargo" => "#!/bin/sh\n[ \"$1\" = --version ] && exit\n#{script}" }), "my cargo")
    File.chmod(0o755, cargo)
    extconf(cargo, triple)
    capture("make", "install", "sitearchdir=my gems")
  end

  it "has the version of its crates" do
    expect(File.read(File.join(Helpers::ROOT, "Cargo.toml"))[/^version = "(.*)"/, 1]).to eq(gemspec.version.to_s)
  end

  it "holds no test, example or build product, and no path that codebase_index uses" do
    expect(gemspec.files).to include("Cargo.lock", "ext/flow_core/src/lib.rs", "lib/tasks/flow.rake")
    expect(gemspec.files.grep(%r{\A(spec|examples|fuzz|target|lib/codebase_index)/|/suite/|\.(so|bundle)\z})).to eq([])
  end

  it "names Rust when it is missing" do
    expect(extconf("no-such-cargo")).to have_attributes(status: 1, err: include("no-such-cargo", "needs Rust"))
  end

  it "names what a build needs when it fails" do
    expect(make_with_cargo("exit 1")).to have_attributes(status: 2, err: include("libclang"))
  end

  it "takes the library from the folder of CARGO_BUILD_TARGET, and links musl dynamically" do
    built = "target/$CARGO_BUILD_TARGET/release"
    script = "mkdir -p #{built}; for end in so dylib; do echo $RUSTFLAGS > #{built}/libcodebase_index_flow.$end; done"
    make_with_cargo(script, "aarch64-unknown-linux-musl")
    expect(Dir.glob("#{folder}/my gems/*/*").map { File.read(_1) }).to match([/target-feature=-crt-static/])
  end

  it "installs the library and keeps no build folder" do
    make_with_cargo("mkdir -p target/release && touch target/release/libcodebase_index_flow.so " \
                    "target/release/libcodebase_index_flow.dylib")
    expect(Dir.glob("**/*.*", base: folder)).to match([start_with("my gems/codebase_index_flow/codebase_index_flow.")])
  end
end
