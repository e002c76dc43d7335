# frozen_string_literal: true

require_relative "recording"

module Bench
  module Accuracy
    # Scores the targets, the order and the lines of calls.
    class CallMeasures
      def initialize(recording, claims, root, tally)
        @recording = recording
        @claims = claims
        @tally = tally
        @files = Hash.new { |files, path| files[path] = read_lines(File.join(root, path.to_s)) }
      end

      def score
        @claims.links.each { |link, target_ran| score_link(link, target_ran) }
        pairs = @recording.order
        pairs.each { |pair| score_order(*pair) unless pairs.include?(pair.reverse) }
        pairs.to_a.flatten.uniq.each { |call| score_site(call) unless call.start_with?("config/") }
        @claims.written.each { |call| score_line(call) }
      end

      private

      def called_at(site) = @recording.calls[site].map { |method| Recording.place(method) }

      def score_link(link, target_ran)
        call = link.call
        confirmed = called_at(call.site).include?(link.target)
        score_target(link, confirmed)
        return unless @recording.lines[call.path].include?(call.line)

        @tally.check("links_seen", confirmed || target_ran, "#{call} ran, but #{link.target} did not")
      end

      def score_target(link, confirmed)
        rivals = @recording.calls[link.call.site].select { |method| method.split(":", 3).last == link.target_name }
        return unless confirmed || rivals.any?

        miss = "#{link.call} went to #{rivals}, but the flow says #{link.target}"
        @tally.check("targets", confirmed, miss)
        @tally.check("targets_certain", confirmed, miss) if link.certain
      end

      def score_order(earlier, later)
        @claims.ranks(earlier).each do |step, rank|
          later_rank = @claims.ranks(later)[step]
          @tally.check("order", rank < later_rank, "#{earlier} runs before #{later}") if later_rank
        end
      end

      # Only calls whose name is written on their line count: operators and implicit calls have no site to find.
      def score_site(call)
        path, line, name = call.split(":", 3)
        word = name[/\A[[:word:]]+/]
        return unless word && text(path, line.to_i).match?(/(?<![[:word:]@:])#{word}(?![[:word:]])/)

        called = called_at(Recording.place(call))
        @tally.check("sites", (called & @claims.first_choices(call).to_a).any?, "#{call} goes to #{called}")
      end

      def score_line(call)
        line = text(call.path, call.line)
        holds = line.include?(call.name[/\A[[:word:]]*/]) || (call.name == "call" && line.include?(".("))
        @tally.check("lines", holds && !line.empty?, "#{call.site} does not hold #{call.name}")
      end

      def text(path, line) = @files[path][line - 1].to_s
      def read_lines(path) = File.file?(path) ? File.read(path, encoding: "UTF-8").scrub.split("\n") : []
    end
  end
end
