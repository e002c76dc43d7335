# frozen_string_literal: true

module GemCases
  # What a flow claims, as the lines of a page and as a judge of real runs.
  class Flow
    DEPTH = 12

    def initialize(app, entry_point)
      @document = app.flow(entry_point, max_depth: DEPTH).to_h
    end

    def line(key) = send(key)

    # Each way in which a real run belies the flow.
    def faults(run)
      missing = effects_missing_for(run) + methods_missing_for(run)
      missing.map { |what| "#{what} ran, and is not in the flow" } + ending_faults(run) + broken_promises(run)
    end

    private

    def summary(key) = @document.fetch(:summary, {}).fetch(key, [])
    def statuses = summary(:statuses)
    def writes = summary(:writes)
    def enqueues = summary(:enqueues)
    def incomplete = [summary(:incomplete) == true ? "yes" : "no"]
    def io = names(effects.select { |effect| effect[:kind] == "io" })
    def mails = names(effects.select { |effect| effect[:kind] == "mail" }).map { |name| name[/[\w:]+/] } + enqueues
    def other = labels(effects.reject { |effect| %w[write enqueue io].include?(effect[:kind]) })
    def always = labels(effects.select { |effect| effect[:always] })
    def runs = ids(steps.drop(1))
    def later = ids(steps(deferred: true)) + labels(effects(deferred: true))

    def steps(deferred: false) = @document[:steps].select { |step| step.fetch(:deferred, false) == deferred }

    def effects(deferred: false)
      @document.fetch(:effects, []).select { |effect| (effect[:timing] == "deferred") == deferred }
    end

    def ids(steps) = steps.reject { |step| step[:generated] }.map { |step| step[:id].sub(/ \[\d+\]\z/, "") }.uniq
    def names(effects) = effects.map { |effect| effect[:name] }.uniq.sort

    def labels(effects)
      effects.map { |effect| "#{effect[:kind]} #{effect[:name]}".sub(/\A(write|io) /, "") }.uniq.sort
    end

    def effects_missing_for(run)
      (run[:writes] - writes) + (run[:enqueues] - enqueues).map { |name| "enqueue #{name}" } +
        (run[:mails] - mails).map { |name| "mail #{name}" }
    end

    def methods_missing_for(run)
      places = steps.map { |step| "#{step[:file_path]}:#{step[:line]}" }
      run[:methods].filter_map { |place, name| "#{name} (#{place})" unless places.include?(place) }
    end

    # An exception for which Rails has no status is no outcome, and so must be foreseen by the page.
    def ending_faults(run)
      ending = run[:ending]
      return ["it ended with #{run[:status]} #{run[:error]}".strip] if ending && !ended_with?(run, ending)
      return ending ? [] : ["it raised #{run[:error]}"] if crashed?(run)

      run[:status].nil? || statuses.include?(run[:status]) ? [] : ["the status #{run[:status]} is not in the flow"]
    end

    def ended_with?(run, ending) = [run[:status].to_s, run[:exception]].include?(ending)
    def crashed?(run) = run[:exception] && [nil, 500].include?(run[:status])
    def halted?(run) = run[:status] && !run[:has_outcome]

    def broken_promises(run)
      return [] if crashed?(run) || halted?(run)

      done = run[:writes] + run[:saves] + (run[:enqueues] + run[:mails]).map { |name| "enqueue #{name}" }
      unkept = promises(run[:status]).map { |promised| promised - done }.min_by(&:size)
      unkept.to_a.map { |effect| "#{effect} is promised as always, and did not happen" }
    end

    # One list for each outcome that the run may have been.
    def promises(status)
      overall = status.to_i < 400 ? always.grep(/\A(insert|update|delete|enqueue) /) : []
      outcomes = @document.fetch(:outcomes, []).select { |outcome| outcome[:statuses]&.include?(status) }
      status ? outcomes.map { |outcome| outcome[:always] | overall } : [overall]
    end
  end
end
