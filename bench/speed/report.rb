# frozen_string_literal: true

require "etc"
require_relative "real_rows"
require_relative "scale"
require_relative "subject"

module Bench
  module Speed
    # Prints each measure as a ratio of two figures from the same run, and then the time of each stage.
    class Report
      include RealRows

      ROWS = %w[load process actions scale threads edit release questions packs].freeze
      STAGES = %w[read parse replay infer].freeze

      def initialize(settings, folder)
        @settings = settings
        @folder = folder
        @runs = count("RUNS", 9)
        @rows = settings.fetch("ROWS", ROWS.join(",")).split(",").map(&:strip)
        abort "ROWS takes some of #{ROWS.join(",")}." unless (@rows - ROWS).empty?
        @app, @extraction, @trekr, @peer = %w[APP EXTRACTED_DIR TREKR CODEBASE_INDEX].map { |name| path(name) }
        @stages = {}
      end

      def print
        puts "#{Etc.nprocessors} cores, Ruby #{RUBY_VERSION}, #{Commands::PROFILE} build", ""
        heading("Measure", "Ratio", "Figures", "Limit", "Goal")
        @rows.each { |name| send("#{name}_rows") }
        return if @stages.empty?

        puts
        heading("App", "Files", "Source", *STAGES)
        @stages.each { |name, times| stage_row(name, times) }
      end

      private

      def load_rows
        load, prism = (@stages["APP"] = subject.load).values_at("load", "prism")
        row("`App.load`, against Prism alone on one thread", load / prism, "#{ms load}, #{ms prism}", :<=, 6, 3)
      end

      def process_rows
        ours, peer = subject.whole_process(@trekr).values_at(:ours, :peer)
        name = "`trekr --index`, against a whole process for #{subject.entry_point}"
        return skipped(name, "#{ms ours}; set TREKR to compare") unless peer

        row(name, peer / ours, "#{ms peer}, #{ms ours}", :>=, 2, 4)
      end

      def actions_rows
        name = "codebase_index, against this gem, for every action"
        return skipped(name, "set EXTRACTED_DIR and CODEBASE_INDEX") unless @extraction && @peer

        times = subject.all_flows(@extraction, @peer, @settings.fetch("PEER_RUBY", RbConfig.ruby))
        ours, peer, actions = times.values_at(:ours, :peer, :actions)
        row(name, peer / ours, "#{ms peer}, #{ms ours}; #{actions} actions", :>=, 20, 100)
      end

      def scale_rows
        @stages["Small, generated"], @stages["Large, generated"] = scale.load
        growth_row("time", "load", :ms)
        growth_row("memory", "added", :mb)
        peak, bytes = scale.load.last.values_at("peak", "bytes")
        row("Peak memory, against the source's bytes", peak / bytes, "#{mb peak}, #{mb bytes}", :<=, 20, 8)
      end

      def growth_row(name, key, unit)
        small, large = scale.load.map { |figures| figures[key] }
        row("Ten times the code: #{name}", large / small, "#{send(unit, large)}, #{send(unit, small)}", :<=, 12, 10)
      end

      def threads_rows
        one, two = scale.parse_threads.values_at(1, 2)
        row("Parsing on one thread, against two", one / two, "#{ms one}, #{ms two}", :>=, 1.5, 1.9)
      end

      def edit_rows
        times = subject.after_edit
        { edit: "an edit inside a method", method: "a method is added" }.each do |key, event|
          edit, load = times.values_at(key, "load")
          row("An MCP answer after #{event}, against `App.load`", edit / load, "#{ms edit}, #{ms load}", :<=, 0.5, 0.1)
        end
      end

      def subject
        @subject ||= Subject.new(@app || generated_app, @folder, @runs)
      end

      def generated_app = File.join(@folder, "default").tap { |root| LargeApp.new(files: 300).write(root) }
      def scale = @scale ||= Scale.new(count("FILES", 30_000, least: 100), @folder, [@runs, 3].min)

      def row(name, ratio, figures, relation, *bounds)
        verdicts = bounds.map { |bound| "#{relation} #{bound}: #{ratio.send(relation, bound) ? "met" : "MISSED"}" }
        cells(name, format("%.2f", ratio), figures, *verdicts)
      end

      def stage_row(name, times)
        cells(name, times["files"].round, mb(times["bytes"]), *STAGES.map { |stage| ms(times[stage]) })
      end

      def skipped(name, reason) = cells(name, "skipped", reason, "", "")
      def heading(*names) = [names, ["---"] * names.size].each { |texts| cells(*texts) }
      def cells(*texts) = puts("| #{texts.join(" | ")} |")
      def ms(seconds) = "#{(seconds * 1000).round} ms"
      def mb(bytes) = "#{(bytes / 1e6).round(1)} MB"

      def path(name)
        given = @settings[name] or return
        File.exist?(given) ? File.expand_path(given) : abort("#{name} names #{given}, which does not exist.")
      end

      def count(name, default, least: 1)
        number = Integer(@settings.fetch(name, default), exception: false)
        number && number >= least ? number : abort("#{name} must be a whole number, #{least} or more.")
      end
    end
  end
end
