# frozen_string_literal: true

RSpec.describe "examples/checkout, when it is really run" do
  # Rails compiles a template to a method, which the recording lists.
  template = %r{\Aapp/views/}

  {
    "POST /checkouts" => [*[1, 2, 4, 99].map { |id| "/checkouts?cart_id=#{id}" }, "/checkouts"],
    "GET /checkouts/:id" => %w[/checkouts/1 /checkouts/99],
    "DELETE /checkouts/:id" => %w[/checkouts/1 /checkouts/2 /checkouts/99],
    "PATCH /receipts/:id" => %w[/receipts/2?resend=1 /receipts/1 /receipts/99]
  }.each do |route, paths|
    it "does on #{route} what the flow says, and nothing else" do
      verb = route.split.first
      requests = [*paths.map { |path| [verb, path, "known"] }, *%w[unknown other].map { [verb, paths.first, _1] }]
      recording = ruby(File.join(__dir__, "support/record_requests.rb"), requests.to_json, chdir: example_with)
      expect(recording.status).to eq(0), recording.err
      seen = ->(key) { recording.json.flat_map { |run| run[key] }.uniq.sort }

      flow = rake("codebase_index:flow[#{route}]", "FORMAT=json").json
      written = flow[:steps].reject { |step| step[:deferred] || step[:generated] }
      places = written.map { |step| "#{step[:file_path]}:#{step[:line]}" }

      expect(flow[:summary]).to include(statuses: seen[:status], writes: seen[:writes], enqueues: seen[:enqueues])
      expect(places - seen[:methods]).to eq([])
      expect(seen[:methods].grep_v(template) - places).to eq([])
      # The first request takes the main path. Filters are operations of the action, so the action is listed first.
      ran = recording.json.first[:methods].grep_v(template) - places.first(1)
      expect(places & ran).to eq(ran)
    end
  end
end
