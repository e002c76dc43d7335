# frozen_string_literal: true

require "pathname"

RSpec.describe CodebaseIndexFlow::App do
  let(:app) { described_class.load(root: Helpers::EXAMPLE) }

  it "lists the routes in Rails' order" do
    expect(app.routes.map { |route| route.values_at(:verb, :path, :controller, :action) }).to eq(
      [%w[POST /checkouts CheckoutsController create], %w[GET /checkouts/:id CheckoutsController show],
       %w[DELETE /checkouts/:id CheckoutsController destroy], %w[PATCH /receipts/:id ReceiptsController update],
       %w[PUT /receipts/:id ReceiptsController update]]
    )
  end

  it "gives the flow of each routed action" do
    expect(app.flows.map(&:entry_point))
      .to contain_exactly(*%w[create show destroy].map { "CheckoutsController##{_1}" }, "ReceiptsController#update")
  end

  it "lists a route to a controller that the app does not define, but has no flow for it" do
    root = example_with({ "config/routes.rb" => "Rails.application.routes.draw { get 'a', to: 'nowhere#show' }" })
    expect(described_class.load(root:))
      .to have_attributes(routes: [include(controller: "NowhereController")], flows: [])
  end

  it "reads no extraction when it is given only a root" do
    root = example_with({ "tmp/codebase_index/models/Broken.json" => "{" })
    expect(described_class.load(root:).diagnostics).to eq([])
    expect(described_class.load(extracted_dir: Pathname(root) / "tmp/codebase_index").diagnostics)
      .to contain_exactly(include(kind: "extraction", file_path: "tmp/codebase_index/models/Broken.json"))
  end

  it "follows calls of private methods unless it is told not to, and filters always" do
    methods = ->(**options) { app.flow("POST /checkouts", **options).steps.map { |step| step[:method] } }
    expect(methods.call - methods.call(expand_private: false)).to eq(["render_created"])
  end

  it "raises a subclass of Error for each kind of fault" do
    expect { described_class.load(root: folder) }.to raise_error(CodebaseIndexFlow::AppNotFoundError, /#{folder}/)
    expect { described_class.load(extracted_dir: folder) }.to raise_error(CodebaseIndexFlow::ExtractionError)
    expect { app.flow("CheckoutsController#craete") }.to raise_error(CodebaseIndexFlow::NotFoundError, /#create/)
    expect { app.flow("POST /checkouts", max_depth: -1) }
      .to raise_error(CodebaseIndexFlow::InvalidArgumentError, "max_depth must be a whole number, 0 or more, not -1.")
    expect { described_class.load(root: example_with({ ".codebase_index_flow.yml" => "paths: [" })) }
      .to raise_error(CodebaseIndexFlow::ConfigError)
  end
end
