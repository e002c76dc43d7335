# frozen_string_literal: true

require "rbconfig"

def make(*words)
  sh "make", "-s", "-C", "tmp/ext", *words, verbose: false
end

def gem_command(gem, name)
  [RbConfig.ruby, Gem.bin_path(gem, name)]
end

def write_makefile(ruby)
  mkdir_p "tmp/ext", verbose: false
  environment = { "CARGO_TARGET_DIR" => File.expand_path(ENV.fetch("CARGO_TARGET_DIR", "target")) }
  extconf = File.expand_path("ext/codebase_index_flow/extconf.rb")
  sh environment, ruby, "--disable=rubyopt", extconf, chdir: "tmp/ext", verbose: false
end

task(:makefile) { write_makefile(RbConfig.ruby) }

desc "Build the extension into lib/ (CODEBASE_INDEX_FLOW_PROFILE=demo builds faster and runs slower)"
task compile: :makefile do
  make "install", "sitearchdir=#{File.expand_path("lib")}"
end

namespace :test do
  desc "Run the tests of the Rust core"
  task :rust do
    sh "cargo", "test", "--locked"
  end

  desc "Run the specs, checking calls against sig/"
  task ruby: :compile do
    checks = { "RBS_TEST_TARGET" => "CodebaseIndexFlow::*", "RBS_TEST_OPT" => "-I sig", "RBS_TEST_LOGLEVEL" => "error" }
    sh checks, *gem_command("rspec-core", "rspec"), "--require", "rbs/test/setup"
  end

  desc "Check the formats with Mermaid, Chromium and other real readers (needs Node.js and Chromium)"
  task formats: :compile do
    sh "npm", "ci", "--silent", chdir: "spec/formats"
    sh "npm", "test", chdir: "spec/formats"
  end

  desc "Call every MCP tool with the official Python client, which is installed under tmp/"
  task mcp: :compile do
    python = File.expand_path("tmp/mcp/bin/python")
    sh "python3", "-m", "venv", "tmp/mcp"
    sh python, "-m", "pip", "install", "--quiet", "mcp"
    sh({ "MCP_PYTHON" => python }, *gem_command("rspec-core", "rspec"), "--tag", "official_client", "spec/mcp_spec.rb")
  end

  desc "Package the gem, install it outside the checkout and trace the example with it"
  task :install do
    sh(*gem_command("rspec-core", "rspec"), "--tag", "install", "spec/install_spec.rb")
  end
end

desc "Run the examples of spec/gems on real Rails with the real gems, and hold their flows to what ran"
task "test:gems" => :compile do
  sh(*gem_command("rspec-core", "rspec"), "--tag", "real_gems", "spec/gems_spec.rb")
end

desc "Measure speed and memory (docs/performance.md lists the settings)"
task bench: :compile do
  ruby "bench/speed.rb", verbose: false
end

desc "Run rustfmt, Clippy, RuboCop and RBS validation"
task lint: :makefile do
  sh "cargo", "fmt", "--all", "--check"
  sh "cargo", "fmt", "--check", chdir: "fuzz"
  make "clippy"
  sh(*gem_command("rubocop", "rubocop"))
  sh(*gem_command("rbs", "rbs"), "-I", "sig", "validate", "--silent")
end

desc "Run every test and check but test:formats, test:install and test:mcp"
task default: %w[test:rust test:ruby test:gems lint]
