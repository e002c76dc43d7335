# frozen_string_literal: true

RSpec.describe "beside the codebase_index gem" do
  let(:env) { { "RUBYLIB" => [File.join(__dir__, "fixtures/stand_in"), *ENV.fetch("RUBYLIB", nil)].join(":") } }

  %w[codebase_index codebase_index_flow].permutation.each do |order|
    context "with #{order.first} loaded first" do
      let(:requires) { order.map { |name| "require #{name.inspect}\n" }.join }

      def app_with(files = {})
        path = "config/application.rb"
        application = File.read(File.join(Helpers::EXAMPLE, path)).sub(%(require "codebase_index_flow"\n), requires)
        example_with({ path => application, **files })
      end

      it "prints one flow without booting, and leaves the other tasks alone" do
        root = app_with({ "config/environment.rb" => "abort 'booted'" })
        run = rake("codebase_index:extract", "codebase_index:flow[POST /checkouts]", env:, chdir: root)
        expect(run).to have_attributes(status: 0, err: "")
        expect(run.out.scan(/^(?:the stand-in's \w+|## POST)/)).to eq(["the stand-in's extraction", "## POST"])
      end

      it "boots the app to read output_dir, where the app sets it" do
        root = app_with({ "config/initializers/index.rb" => 'CodebaseIndex.configuration.output_dir = "index"',
                          "index/models/Broken.json" => "{" })
        FileUtils.cp_r("#{Helpers::EXTRACTION}/.", File.join(root, "index"))
        expect(rake("codebase_index:flow[POST /checkouts]", env:, chdir: root))
          .to have_attributes(status: 0, err: start_with("warning: index/models/Broken.json"))
      end

      it "answers with this gem's classes, and keeps what the other needs of its own" do
        run = ruby("-e", <<~RUBY, env:, chdir: Helpers::EXAMPLE)
          require "logger"
          require "rails"
          #{requires.sub('"codebase_index"', '"codebase_index"; require "codebase_index/flow_assembler"')}
          include CodebaseIndex
          graph = DependencyGraph.load("tmp/codebase_index/dependency_graph.json")
          flow = FlowAssembler.new(graph:, extracted_dir: #{folder.inspect}, root: ".").assemble("POST /checkouts")
          puts JSON.generate([FlowDocument.from_h(flow.to_h).to_markdown[0, 7], graph.data.key?("nodes"),
                              graph.path_between("Customer", "Cart"), FlowAnalysis::OperationExtractor.new.extract("its node"),
                              FlowAnalysis::ResponseCodeMapper.resolve_method("head", arguments: [":created"])])
        RUBY
        expect(run.err).to eq("")
        expect(run.json).to eq(["## POST", true, %w[Customer Cart], [{ type: "call", method: "its node" }], 201])
      end
    end
  end
end
