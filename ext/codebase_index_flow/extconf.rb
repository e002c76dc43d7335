# frozen_string_literal: true

# Writes a Makefile that builds the extension with Cargo.
#
# CODEBASE_INDEX_FLOW_PROFILE=demo builds quickly and runs slowly. CARGO_TARGET_DIR keeps the build for next time.

require "rbconfig"
require "shellwords"

NEEDS = "codebase_index_flow needs Rust 1.95 or later (rustup installs it), a C compiler, Ruby's headers and " \
        "libclang (libclang-dev on Debian and Ubuntu, clang-devel on Fedora, the Xcode tools on macOS)."

cargo = ENV.fetch("CARGO", "cargo")
abort "Rust's `#{cargo}` command does not run. #{NEEDS}" unless system(cargo, "--version", out: File::NULL)

profile = ENV.fetch("CODEBASE_INDEX_FLOW_PROFILE", "release")
unless profile in "demo" | "dev" | "release"
  abort "CODEBASE_INDEX_FLOW_PROFILE must be demo, dev or release, not #{profile.inspect}."
end

kept_target = ENV.fetch("CARGO_TARGET_DIR", nil)
target = File.expand_path(kept_target || "target")
macos = RbConfig::CONFIG["host_os"].include?("darwin")
triple = ENV.fetch("CARGO_BUILD_TARGET", "")
library = File.join(target, triple, profile == "dev" ? "debug" : profile,
                    "libcodebase_index_flow.#{macos ? "dylib" : "so"}")

# Rust links musl statically unless it is told not to, and can then make no shared library.
musl = (triple.empty? ? RbConfig::CONFIG["host_os"] : triple).include?("musl")
settings = { "RUBY" => RbConfig.ruby }
settings["CARGO_BUILD_TARGET"] = triple unless triple.empty?
settings["RUSTFLAGS"] = "#{ENV.fetch("RUSTFLAGS", "")} -C target-feature=-crt-static".strip if musl

clang_args = [ENV.fetch("BINDGEN_EXTRA_CLANG_ARGS", nil), ["-idirafter", File.join(__dir__, "include")].shelljoin]
settings["BINDGEN_EXTRA_CLANG_ARGS"] = clang_args.compact.join(" ")
cargo = ["env", *settings.map { |name, value| "#{name}=#{value}" }, cargo]
project = ["--manifest-path", File.join(__dir__, "Cargo.toml"), "--target-dir", target, "--locked"]
build = [*cargo, "rustc", *project, "--profile", profile, "--lib"]
build += ["--", "-C", "link-arg=-Wl,-undefined,dynamic_lookup"] if macos

recipe = ->(*words) { words.shelljoin.gsub("$", "$$") }

File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}
  folder = $(DESTDIR)$(sitearchdir)/codebase_index_flow

  .PHONY: all install clean clippy

  all:
  \t@#{recipe[*build]} || { #{recipe["echo", "The build failed. #{NEEDS}"]} >&2; exit 1; }

  install: all
  \t@mkdir -p "$(folder)"
  \t@#{recipe["install", library]} "$(folder)/codebase_index_flow.#{RbConfig::CONFIG["DLEXT"]}"
  \t@$(MAKE) -s clean

  clean:
  \t@#{kept_target ? "true" : recipe["rm", "-rf", target]}

  clippy:
  \t@#{recipe[*cargo, "clippy", *project, "--workspace", "--all-targets", "--", "-D", "warnings"]}
MAKE
