# frozen_string_literal: true

RSpec.describe "reviewing a change" do
  let(:root) { example_with(extraction: false) }
  let(:controller) { "app/controllers/receipts_controller.rb" }

  def diff(*words, **options) = cli("diff", "--exit-code", *words, chdir: root, **options)
  def commit(message) = [%w[add --all], ["commit", "--no-gpg-sign", "-m", message]].each { git(root, *_1) }

  describe "diff" do
    before { committed(root) }

    it "names a policy that is lost or edited" do
      edit(root, "app/policies/checkout_policy.rb", "==", "!=")
      expect(diff).to have_attributes(status: 1, out: /authorization changed: CheckoutPolicy#receipt\?/)
      edit(root, controller, / unless CheckoutPolicy.*/, " if params[:no]")
      expect(diff.out).to include("authorization lost: CheckoutPolicy#receipt?")
    end

    it "lists edited code with what runs it, which does not count, and passes over comments and layout" do
      edit(root, "app/models/checkout.rb", '"paid"', "  'paid' # As the gateway spells it.")
      expect(diff.out).to start_with("No change")
      edit(root, "app/models/checkout.rb", "'paid'", "'settled'")
      edit(root, "app/views/receipts/show.html.erb", "Receipt", "Bill")
      expect(diff).to have_attributes(status: 0, out: include("Checkout#paid?", "CheckoutWorker#perform", "show.html"))
      expect(diff.out).not_to include("No change", "CheckoutsController#show")
    end

    it "tells new reads and N+1 queries" do
      edit(root, "app/controllers/checkouts_controller.rb", "json: @checkout", "json: Cart.all.map(&:customer)")
      expect(diff.out).to include("new N+1 on customers")
    end

    it "leads with a lost gate, and gives what follows from it one line" do
      edit(root, "app/controllers/application_controller.rb", "before_action :authenticate", "")
      expect(diff.out.lines[2, 2].join).to match(/\A3 endpoints.*\n  gate lost: authenticate/)
      expect(diff.out).to match(/Following from those filters\n.*no longer reads customers/)
    end

    it "takes a range, two revisions and a message, and leaves the work tree out of them" do
      git(root, "branch", "base")
      edit(root, controller, "@checkout.touch", "")
      commit("Stop touching")
      edit(root, controller, "head :conflict", "head :gone")
      [%w[base...HEAD], %w[base..], %w[base HEAD]].each do |words|
        expect(diff(*words).out).to include("gone: update checkouts").and(satisfy { !_1.include?("410") })
      end
      expect(diff(":/Stop").out).to include("now answers 410")
    end

    it "does not mention anyone in Markdown" do
      edit(root, controller, "@checkout.touch", "return head :forbidden unless @admin")
      expect(diff("--format", "markdown").out).to include("`@admin`").and(satisfy { !_1.match?(/[^`]@admin/) })
    end

    it "finds no change for ignored files, a linked folder and a submodule" do
      library = committed(write_files({ "job.rb" => "class Far; def call = 1; end" }, under: File.join(folder, "far")))
      git(root, "-c", "protocol.file.allow=always", "submodule", "add", library, "app/far")
      write_files({ ".gitignore" => "local.rb", "extra/near.rb" => "class Near; def call = 1; end" }, under: root)
      File.symlink("../extra", File.join(root, "app/near"))
      commit("Add outside code")
      write_files({ "app/models/local.rb" => "class Cart; before_save { ReceiptWorker.perform_async }; end" },
                  under: root)
      expect(diff).to have_attributes(status: 0, err: "", out: /\ANo change/)
    end

    it "finds no change in a sparse checkout" do
      git(root, "sparse-checkout", "set", "--no-cone", "/*", "!/app/workers")
      expect(diff).to have_attributes(status: 0, out: /\ANo change/)
    end

    it "fetches what a partial clone lacks at one time" do
      git(root, "config", "uploadpack.allowFilter", "true")
      Dir.glob("#{root}/app/**/*.rb").each { |path| File.write(path, "# Later.\n", mode: "a") }
      commit("Edit every file")
      git(folder, "clone", "--filter=blob:none", "file://#{root}", "clone")
      packs = -> { Dir.glob("#{folder}/clone/.git/objects/pack/*.pack").size }
      expect { cli("diff", "HEAD~", chdir: File.join(folder, "clone")) }.to change(&packs).by(1)
    end

    it "finds a repository through GIT_DIR" do
      File.rename(File.join(root, ".git"), File.join(folder, "apart.git"))
      expect(diff(env: { "GIT_DIR" => "../apart.git" })).to have_attributes(status: 0, out: /\ANo change/)
    end

    it "says that a fault of the config file is the revision's" do
      write_files({ ".codebase_index_flow.yml" => "nope: 1" }, under: root)
      commit("Break the config")
      File.delete(File.join(root, ".codebase_index_flow.yml"))
      expect(diff).to have_attributes(status: 2, err: /\AIn the revision HEAD: .*nope/)
    end
  end

  describe "audit" do
    def audit(*words) = cli("audit", "--exit-code", *words, chdir: root)

    it "counts an N+1 query for the exit status only when its rule is named" do
      expect([audit, audit("--rule", "repeated_read"), audit("--rule", "write_in_get")].map(&:status)).to eq([0, 1, 0])
      expect(audit("--rule", "nope")).to have_attributes(status: 2, err: /Unknown rule/)
    end

    it "takes one of several filters, and lists all of an action's routes" do
      expect(audit("--require-filter", "load_cart,load_checkout").out)
        .to include("PATCH /receipts/:id, PUT /receipts/:id →").and(satisfy { !_1.include?("CheckoutsController") })
    end

    it "keeps a finding accepted when its line moves, and reports a new one" do
      words = %w[--rule repeated_read --baseline accepted.json]
      expect(audit(*words)).to have_attributes(status: 2, err: /--update-baseline/)
      audit(*words, "--update-baseline")
      edit(root, "app/views/receipts/show.html.erb", "<h1>", "\n\n<h1>")
      expect(audit(*words)).to have_attributes(status: 0, out: /accepts 1 more/)
      edit(root, "app/controllers/checkouts_controller.rb", "json: @checkout", "json: Cart.all.map(&:customer)")
      expect(audit(*words)).to have_attributes(status: 1, out: /\A1 finding.*read customers/m)
    end

    it "does not write its baseline over another file" do
      expect(audit("--baseline", "config.ru", "--update-baseline")).to have_attributes(status: 2, err: /left alone/)
    end

    it "writes SARIF with a rule and a place for each finding" do
      result, = audit("--format", "sarif").json.dig(:runs, 0, :results)
      expect(result).to include(ruleId: "repeated_read", partialFingerprints: be_any)
      expect(result.dig(:locations, 0, :physicalLocation))
        .to eq(artifactLocation: { uri: "app/views/receipts/show.html.erb" }, region: { startLine: 3 })
    end
  end
end
