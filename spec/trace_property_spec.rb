# frozen_string_literal: true

require_relative "support/random_methods"
require_relative "support/recorded_run"

# TRACE_SEEDS=50 runs more programs.
RSpec.describe "a trace of random methods, against their runs under real Ruby" do
  def load_quietly(path)
    verbose = $VERBOSE
    $VERBOSE = nil
    Module.new.tap { |wrapper| load(path, wrapper) }::Generated
  ensure
    $VERBOSE = verbose
  end

  def traces_of(source, root)
    app = CodebaseIndexFlow::App.load(root:)
    source.scan(/^def (\w+)/).flatten.to_h { |name| [name, app.trace("Generated##{name}", limit: 10_000).to_h] }
  end

  def unreachable_lines(trace)
    flow = trace[:control_flow]
    dead = flow[:nodes].group_by { |node| node[:line] }.reject { |_, nodes| nodes.any? { |node| node[:reachable] } }
    dead.keys
  end

  # For each probe's line, the variables that are called assigned in every copy of it.
  def assigned_at_probes(trace)
    probes = trace[:control_flow][:nodes].select { |node| node[:code] == "probe(binding)" && node[:reachable] }
    claims = probes.group_by { |node| node[:line] }
    claims.transform_values { |nodes| nodes.map { |node| assigned_at(trace, node[:id]) }.reduce(:&) }
  end

  def assigned_at(trace, id)
    variables = trace[:data_flow][:variables].select { |variable| variable[:assigned_at].include?(id) }
    variables.map { |variable| variable[:name].sub(/:\d+\z/, "") }
  end

  # Each way that the trace gives for the exception: the lines of its clauses, then how it ends.
  def predicted_ways(trace, error)
    line = error.backtrace_locations.first.lineno
    paths = trace[:exception_flow][:raises][:rows].select do |path|
      path[:chain].first[:line] == line && path[:exception] == error.class.name.sub(/\A#<.*?>::/, "")
    end
    paths.map { |path| way_of(path) }
  end

  def way_of(path)
    [*path[:passes], path[:ending]].map { |stop| stop[:kind] == "rescue" ? stop[:place][:line] : stop[:kind] }
  end

  def check_clauses(trace, run)
    run.exceptions.each do |error, observed|
      ways = predicted_ways(trace, error)
      expect(ways.map(&:first).uniq).to eq(observed.first(1)), "#{error.inspect} went #{observed}, not #{ways}"
      observed.each_index { |index| expect(next_stops(ways, observed.first(index))).to include(observed[index]) }
    end
  end

  # A clause can raise its exception more than once, so it may come again from any clause that it has met.
  def next_stops(ways, met) = ways.flat_map { |way| way.first(way.take_while { |stop| met.include?(stop) }.size + 1) }

  def check_variables(trace, assigned, run)
    run.probes.each { |line, set| expect(assigned.fetch(line) - set).to eq([]), "unassigned on line #{line}" }
    on_exit = trace[:data_flow].values_at(:definitely_assigned_on_exit, :always_assigned).flatten.grep(/\A@/)
    expect(on_exit - run.instance_variables_set).to eq([]) if run.returned
  end

  (1..Integer(ENV.fetch("TRACE_SEEDS", "3"))).each do |seed|
    it "has every line that ran, every assignment and every rescue right for seed #{seed}" do
      generated = RandomMethods.new(seed:, count: 25)
      root = write_files({ "config/application.rb" => "", "app/services/generated.rb" => generated.source })
      generated_class = load_quietly(File.join(root, "app/services/generated.rb"))
      traces = traces_of(generated.source, root)
      dead = traces.values.flat_map { |trace| unreachable_lines(trace) }
      assigned = traces.values.map { |trace| assigned_at_probes(trace) }.reduce(:merge)

      runs = generated.names.product([*1..30]).map do |name, choices|
        RecordedRun.new(generated_class, name, choices).tap do |run|
          expect(run.lines & dead).to eq([])
          check_variables(traces[name], assigned, run)
          check_clauses(traces[name], run)
        end
      end

      expect([dead.size, assigned.values.flatten.size, runs.sum { |run| run.clauses.size }]).to all(be > 20)
    end
  end
end
