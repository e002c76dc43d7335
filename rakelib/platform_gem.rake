# frozen_string_literal: true

require "rubygems/package"

# The libraries gather in `stage`, a folder for each Ruby, so that several runs or machines can add to one gem.
stage = File.expand_path(ENV.fetch("STAGE", "tmp/platform"))

def platform_name
  local = Gem::Platform.local
  [local.cpu, local.os, ("musl" if RbConfig::CONFIG["host_os"].include?("musl"))].compact.join("-")
end

# Any later Ruby gets the gem that builds from source.
def ruby_requirements(libraries)
  rubies = libraries.map { |path| Gem::Version.new(File.basename(File.dirname(path))) }
  [">= #{rubies.min}", "< #{Gem::Version.new("#{rubies.max}.0").bump}.dev"]
end

def platform_spec(libraries)
  Gem::Specification.load("codebase_index_flow.gemspec").dup.tap do |spec|
    spec.platform = platform_name
    spec.extensions = []
    spec.files = spec.files.grep_v(%r{\A(ext/|Cargo\.)}) + libraries
    spec.required_ruby_version = ruby_requirements(libraries)
  end
end

namespace :gem do
  desc "Build the library for this Ruby, or for each of the programs in RUBIES, into tmp/platform"
  task :libraries do
    ENV.fetch("RUBIES", RbConfig.ruby).split(File::PATH_SEPARATOR).each do |ruby|
      version = IO.popen([ruby, "--disable=gems,rubyopt", "-e", "print RUBY_VERSION"], &:read)[/\d+\.\d+/]
      write_makefile(ruby)
      make "install", "folder=#{File.join(stage, "lib/codebase_index_flow", version)}"
    end
  end

  desc "Package the libraries in tmp/platform as this platform's gem, in pkg/"
  task :package do
    libraries = Dir.glob("lib/codebase_index_flow/*/codebase_index_flow.{so,bundle}", base: stage)
    abort "#{stage} holds no library. Run `rake gem:libraries` first." if libraries.empty?

    spec = platform_spec(libraries)
    (spec.files - libraries).each do |path|
      mkdir_p File.dirname(File.join(stage, path)), verbose: false
      cp path, File.join(stage, path), preserve: true, verbose: false
    end
    folder = File.expand_path(ENV.fetch("PKG", "pkg"))
    mkdir_p folder, verbose: false
    Dir.chdir(stage) { Gem::Package.build(spec, false, false, File.join(folder, spec.file_name)) }
  end

  desc "Build a gem that installs with no Rust"
  task platform: %i[libraries package]
end
