# frozen_string_literal: true

require "json"
require "open3"
require "rbconfig"
require_relative "../median"

module Bench
  module Speed
    # Starts and times the processes that are measured. Each gets a plain Ruby, without Bundler's start-up.
    module Commands
      PROJECT = File.expand_path("../..", __dir__)
      PROFILE = ENV.fetch("CODEBASE_INDEX_FLOW_PROFILE", "release")
      PLAIN = { "RUBYOPT" => nil, "RUBYLIB" => nil, "BUNDLER_SETUP" => nil, "BUNDLE_GEMFILE" => nil }.freeze
      CLI = [RbConfig.ruby, File.join(PROJECT, "exe/codebase-index-flow")].freeze

      module_function

      def run(*command, env: {}, chdir: PROJECT)
        out, err, status = Open3.capture3({ **PLAIN, **env }, *command, chdir:)
        status.success? ? out : abort("#{command.first(5).join(" ")} failed (#{status}):\n#{err}")
      rescue SystemCallError => e
        abort "#{command.first} could not be run: #{e.message}"
      end

      def script(name, *words, ruby: RbConfig.ruby, lib: File.join(PROJECT, "lib"))
        JSON.parse(run(ruby, "-I", lib, File.join(__dir__, "processes", name), *words))
      end

      def stages(*words, threads: nil)
        @stages ||= run("cargo", "build", "--locked", "--bench=stages", "--profile", PROFILE, "--message-format=json")
                    .lines.filter_map { |line| JSON.parse(line)["executable"] }.last
        JSON.parse(run(@stages, *words, env: threads ? { "RAYON_NUM_THREADS" => threads.to_s } : {}))
      end

      def commit(root)
        [%w[init], %w[add .], %w[-c user.name=bench -c user.email= commit -m App]].each do |words|
          run("git", *words, chdir: root)
        end
      end

      # Edits the action `create` of a controller.
      def add_line(path) = File.write(path, File.read(path).sub(/^ *def create\n/, "\\0Rails.cache.clear\n"))

      def seconds
        start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        yield
        Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
      end

      # The block gives a hash of numbers. Both sides of a ratio go in one block, so that they take turns.
      def medians(runs, &)
        samples = Array.new(runs, &)
        samples.first.keys.to_h { |key| [key, Bench.median(samples.map { |sample| sample[key] })] }
      end
    end
  end
end
