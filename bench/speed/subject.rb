# frozen_string_literal: true

require "fileutils"
require_relative "commands"
require_relative "editing_session"

module Bench
  module Speed
    # The measurements of one app. They are made on a copy, since some edit it and a peer wants a git repository.
    class Subject
      include Commands

      def initialize(original, folder, runs)
        @root = File.join(folder, "app")
        @folder = folder
        @runs = runs
        skipped = %w[.git log node_modules storage tmp]
        FileUtils.mkdir_p(@root)
        FileUtils.cp_r((Dir.children(original) - skipped).map { |name| File.join(original, name) }, @root)
      end

      def load
        @load ||= medians(@runs) do
          script("load.rb", @root).merge(Commands.stages(@root), Commands.stages(@root, "prism"))
        end
      end

      # The action with the largest flow.
      def entry_point
        @entry_point ||= script("flows.rb", @root).max_by(&:last)&.first || abort("The app has no routed action.")
      end

      def whole_process(trekr)
        commit(@root) if trekr
        flow = [*CLI, "flow", entry_point, "--root", @root, "--no-extraction"]
        medians(@runs) { |number| { ours: seconds { run(*flow) }, **(trekr ? { peer: index(trekr, number) } : {}) } }
      end

      def all_flows(extracted_dir, peer, ruby)
        actions = script("flows.rb", @root, extracted_dir).keys
        ours = medians(@runs) { { ours: seconds { script("flows.rb", @root, extracted_dir) } } }
        theirs = seconds { script("peer_flows.rb", extracted_dir, *actions, ruby:, lib: File.join(peer, "lib")) }
        { **ours, peer: theirs, actions: actions.size }
      end

      def after_edit
        EditingSession.open(@root, entry_point) do |session|
          medians(@runs) do |number|
            { edit: session.seconds_after_edit(number), method: session.seconds_after_new_method(number),
              **script("load.rb", @root) }
          end
        end
      end

      private

      def index(trekr, number)
        env = { "TREKR_DB" => File.join(@folder, "trekr-#{number}/index.db"), "TREKR_USAGE" => "off" }
        FileUtils.mkdir_p(File.dirname(env["TREKR_DB"]))
        seconds { run(trekr, "--index", env:, chdir: @root) }
      end
    end
  end
end
