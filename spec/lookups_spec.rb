# frozen_string_literal: true

RSpec.describe "why, callers, access, unused and the narrowing of reach" do
  let(:files) { {} }
  let(:app) { CodebaseIndexFlow::App.load(root: example_with(files, extraction: false)) }

  describe "why" do
    def calls(way) = way[:path].map { |hop| [hop[:call], *hop[:guards].map { _1[:condition] }] }

    it "gives the chain to a job with its guards" do
      expect(app.why("PATCH /receipts/1", "ReceiptWorker")[:ways].map { calls(_1) })
        .to eq([[["ReceiptWorker.perform_async", "if @checkout.paid?", "if params[:resend]"]]])
    end

    it "takes a table, a status, an exception and a method" do
      ends = ->(effect) { app.why("POST /checkouts", effect)[:ways].map { _1[:path].last[:call] } }
      expect(ends["checkouts"]).to contain_exactly("insert checkouts", "update checkouts")
      expect(ends[401]).to eq(["head"])
      expect(ends["RecordNotFound"]).to eq(["@customer.carts.find"])
      expect(ends["Checkout.find_pending_or_successful"]).to eq(["Checkout.find_pending_or_successful"])
      expect(ends[409]).to eq([])
    end

    it "goes on through a job only for what the request itself does not do" do
      expect(app.why("POST /checkouts", "CheckoutMailer")[:ways].first[:path].map { _1[:step] })
        .to eq(%w[CheckoutsController#create CheckoutWorker#perform])
    end

    it "shows three ways, a guess last, and counts the rest" do
      files["app/services/many.rb"] = "class Many\n def call\n@thing.paid?\n#{"Checkout.first.paid?\n" * 3}end\nend"
      why = app.why("Many", "Checkout#paid?")
      expect([why[:ways].map { _1[:certain] }, why[:other_ways]]).to eq([[true] * 3, 1])
    end
  end

  describe "callers" do
    it "passes through a service's wrapper, and goes up on request" do
      expect(app.callers("CheckoutFindOrCreate#call")[:callers])
        .to match([include(step: "CheckoutsController#create", line: 8, certainty: "certain")])
      expect(app.callers("Checkout.find_pending_or_successful", depth: 2)[:callers])
        .to match([include(step: "CheckoutFindOrCreate#call", callers: [include(step: "CheckoutsController#create")])])
    end

    it "finds an enqueue, and tells a guess from a certain call" do
      files["app/services/lost.rb"] = "class Lost\n  def call(thing) = thing.receipt?\nend"
      expect(app.callers("ReceiptWorker")[:callers]).to match([include(enqueues: true, line: 11)])
      expect(app.callers("CheckoutPolicy#receipt?")[:callers].map { _1[:certainty] }).to eq(%w[certain guess])
    end
  end

  describe "access" do
    it "names the authentication and the policy, and puts a route with neither first" do
      edit(example_with(extraction: false), "app/controllers/checkouts_controller.rb", /^  def show/,
           "  skip_before_action :authenticate, only: :show\n  def show")
      open, *, guarded = CodebaseIndexFlow::App.load(root: File.join(folder, "checkout")).access[:entries]
      expect(open).to include(entry_point: "CheckoutsController#show", checks: [], skipped: ["authenticate"])
      expect(guarded[:checks].map { _1.values_at(:kind, :name) })
        .to eq([%w[authentication authenticate], %w[authorization CheckoutPolicy#receipt?]])
    end

    it "counts an authorize! in a service" do
      files.merge!("app/controllers/receipts_controller.rb" => <<~RUBY)
        class ReceiptsController < ActionController::Base
          def update = Resend.call(Gatekeeper.new)
        end
        module Resend
          def self.call(ability) = ability.authorize!(:send, Checkout)
        end
      RUBY
      expect(app.flow("PATCH /receipts/1").access.map { _1[:name] }).to eq(["authorize! :send, Checkout"])
    end

    it "counts a raise of a denial, and the checks of a controller that is dispatched to" do
      files.merge!("app/controllers/receipts_controller.rb" => <<~RUBY)
        class ReceiptsController < ActionController::Base
          def update = InnerController.dispatch(:show, request, response)
        end
        class InnerController < ActionController::Base
          before_action { raise AccessDenied unless session[:admin] }
          def show = head(:ok)
        end
      RUBY
      expect(app.flow("PATCH /receipts/1").access.map { _1.values_at(:name, :condition) })
        .to eq([["refuses unless session[:admin]", "when it dispatches"]])
    end
  end

  describe "unused" do
    it "lists what is dead, and keeps apart what a name or Rails may call" do
      files.merge!(
        "app/models/cart.rb" => <<~'RUBY',
          class Cart < ApplicationRecord
            belongs_to :customer
            has_many :checkouts
            def dead = only_from_dead
            def only_from_dead = 1
            def to_param = "a"
            def mend = 1
            def label_for_gift = 1
            LABEL = ->(cart, kind) { cart.public_send("label_for_#{kind}") }
          end
        RUBY
        "app/workers/old_worker.rb" => "class OldWorker\n  include Sidekiq::Worker\n  def perform; end\nend",
        "app/views/receipts/_unseen.html.erb" => "<p>", "db/migrate/1_mend.rb" => "Cart.find_each(&:mend)"
      )
      names = app.unused.slice(:unused, :named, :called_from_outside).values.map { |all| all.map { _1[:name] } }
      expect(names).to eq([%w[OldWorker#perform app/views/receipts/_unseen.html.erb Cart#dead Cart#only_from_dead],
                           %w[Cart#mend Cart#label_for_gift],
                           %w[Cart#to_param CheckoutExample::Application#secret_key_base]])
    end
  end

  describe "reach" do
    def places(target, **narrowing) = app.reach(target, **narrowing)[:places].map { _1[:call] }

    it "narrows by the kind of write, the request's verb and the column" do
      expect(places("table:checkouts", verb: :insert)).to eq(["Checkout.create!"])
      expect(places("table:checkouts", verb: "PATCH")).to eq(["@checkout.touch"])
      expect(places("column:checkouts.state")).to eq(["checkout.update!"])
      expect { app.reach("column:checkouts.stat") }.to raise_error(CodebaseIndexFlow::NotFoundError, /mean state/)
    end

    it "names the time of a schedule that leads there" do
      root = example_with({ "config/recurring.yml" => "mail:\n  class: ReceiptWorker\n  schedule: '*/5 * * * *'\n" })
      expect(cli("reach", "CheckoutMailer#receipt", chdir: root).out).to include("schedule mail (every 5 minutes)")
    end
  end
end
