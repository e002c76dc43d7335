# frozen_string_literal: true

require "fileutils"
require_relative "client"

module Bench
  module Speed
    # Questions about large open-source apps, each timed as a whole process. Each method gives two times in seconds.
    class RealApps
      include Commands

      FLOWS = {
        "redmine" => "IssuesController#update", "lago" => "Api::V1::InvoicesController#create"
      }.freeze
      TABLE = "table:purchases"

      # +apps+ holds a folder for each app, and +release+ is a built checkout of an earlier release.
      def initialize(apps, release, folder, runs)
        @apps = apps
        @release = release && [RbConfig.ruby, File.join(release, "exe/codebase-index-flow")]
        @folder = folder
        @runs = runs
      end

      def flow(app) = against_release(app, "flow", FLOWS.fetch(app))

      def against_release(app, *words)
        both { [@release, CLI].map { |program| time(program, root(app), *words) } }
      end

      def diff_against_audit
        copy = edited_copy
        both { %w[diff audit].map { |command| time(CLI, copy, command) } }
      end

      def second_reach_against_first
        both do
          Client.for_app(root("gumroad")) do |client|
            [TABLE, "table:users"].map { |target| seconds { client.call("reach", target:) } }.reverse
          end
        end
      end

      def inference_threads
        both { [1, 2].map { |threads| Commands.stages(root("lago"), threads:)["infer"] } }
      end

      private

      def root(app) = File.join(@apps, app)
      def both = medians(@runs) { %i[first second].zip(yield).to_h }.values
      def time(program, root, *words) = seconds { run(*program, *words, "--root", root, "--no-extraction") }

      # A repository whose working tree differs from its commit by one line of one action.
      def edited_copy
        root = File.join(@folder, "lago")
        FileUtils.cp_r("#{root("lago")}/.", root)
        FileUtils.rm_rf(File.join(root, ".git"))
        commit(root)
        add_line(File.join(root, "app/controllers/api/v1/invoices_controller.rb"))
        root
      end
    end
  end
end
