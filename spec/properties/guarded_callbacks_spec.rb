# frozen_string_literal: true

require_relative "support/guarded_app_generator"
require_relative "support/real_rails"

# CASES=500 makes a longer run, and FIRST_SEED=7 CASES=1 repeats one app.
RSpec.describe "Generated models with guarded callbacks, against real Rails" do
  include RealRails

  let(:seeds) { Integer(ENV.fetch("FIRST_SEED", 1)).step.first(Integer(ENV.fetch("CASES", 24))) }
  let(:generators) { seeds.to_h { |seed| [seed, GuardedAppGenerator.new(seed)] } }
  let(:actions) { GuardedAppGenerator::ACTIONS }
  let(:roots) do
    generators.to_h { |seed, generator| [seed, write_files(generator.files, under: File.join(folder, seed.to_s))] }
  end

  # For each seed, the flow of each action.
  let(:flows) do
    roots.transform_values do |root|
      app = CodebaseIndexFlow::App.load(root:)
      actions.map { |action| app.flow("OrdersController##{action}").to_h }
    end
  end

  # For each seed, the requests that each action answered.
  let(:runs) do
    paths = generators.map do |seed, generator|
      generator.files.keys.grep_v(/routes/).map { |path| File.join(roots[seed], path) }
    end
    seeds.zip(real_rails("run_actions.rb", paths, *actions)).to_h
  end

  def claimed(flow)
    flow[:summary].fetch(:writes, []) + flow[:summary].fetch(:enqueues, []).map { |job| "enqueue #{job}" }
  end

  def promised(flow)
    effects = flow.fetch(:effects, []).select { |effect| effect[:always] }
    effects.map { |effect| effect[:kind] == "enqueue" ? "enqueue #{effect[:name]}" : effect[:name] }
           .grep(/\A(insert|update|delete|enqueue) /)
  end

  def omissions(flow, run) = (run[:sent] - claimed(flow)).map { |effect| "#{effect} ran, and is not in the summary" }

  def broken_promises(flow, run)
    return [] unless run[:status] < 400

    (promised(flow) - run[:sent] - run[:saved]).map { |effect| "#{effect} is marked always, and did not run" }
  end

  def outcomes_with(flow, status) = flow.fetch(:outcomes, []).select { |outcome| outcome[:statuses]&.include?(status) }

  def outcome_faults(flow, run)
    # An exception for which Rails has no status of its own is no outcome.
    return [] if run[:status] == 500

    outcomes = outcomes_with(flow, run[:status])
    return ["no outcome has the status #{run[:status]}"] if outcomes.empty?

    unkept = outcomes.map { |outcome| outcome.fetch(:always, []) - run[:sent] - run[:saved] }.min_by(&:size)
    unkept.map { |effect| "#{effect} is always in the outcome #{run[:status]}, and did not run" }
  end

  # Each fault is named once, with the first request that shows it.
  def faults_of_action(action, flow, requests)
    faults = requests.flat_map do |run|
      (omissions(flow, run) + broken_promises(flow, run) + outcome_faults(flow, run)).product([run[:params]])
    end
    faults.uniq(&:first).map { |fault, params| "#{action}: #{fault}, for #{params.to_json}" }
  end

  def faults(seed)
    return ["Rails could not run the app: #{runs[seed][:error]}"] if runs[seed].is_a?(Hash)

    actions.zip(flows[seed], runs[seed]).flat_map { |action| faults_of_action(*action) }
  end

  def report(failing)
    lines = failing.flat_map { |seed| faults(seed).map { |fault| "Seed #{seed}, #{fault}" } }
    sources = generators[failing.first].files.map { |path, text| "# #{path}\n#{text}" }
    [*lines, "\nThe app of seed #{failing.first}:", *sources].join("\n")
  end

  # A flow that updates an order can lack such a job only if its guard was decided.
  def pruned_jobs(seed)
    updating = flows[seed].select { |flow| flow[:steps].any? { |step| step[:id].start_with?("Order#(update") } }
    updating.flat_map { |flow| generators[seed].jobs_of_order_updates - flow[:summary].fetch(:enqueues, []) }
  end

  it "has all that ran in the flow, and promises only what ran" do
    failing = seeds.select { |seed| faults(seed).any? }
    expect(failing).to be_empty, -> { report(failing) }

    statuses = runs.values.flatten.map { |run| run[:status] }
    expect(statuses.count { |status| status < 400 }).to be > statuses.size / 3
    expect(runs.values.flatten.sum { |run| run[:sent].size }).to be > statuses.size
  end

  # A flow that claimed everything and promised nothing would pass the example above.
  it "leaves some callbacks out, and makes some promises" do
    all = flows.values.flatten
    expect(seeds.sum { |seed| pruned_jobs(seed).size }).to be >= seeds.size
    expect(all.count { |flow| promised(flow).any? }).to be >= seeds.size
    expect(all.count { |flow| flow.fetch(:outcomes, []).any? { |outcome| outcome[:always]&.any? } }).to be >= seeds.size
  end
end
