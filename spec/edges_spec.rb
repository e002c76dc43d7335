# frozen_string_literal: true

RSpec.describe "the command at its edges" do
  def status_with_output(out, *words)
    reader, writer = IO.pipe
    process = spawn(RbConfig.ruby, Helpers::EXE, *words, chdir: Helpers::EXAMPLE, out:, err: writer)
    writer.close
    [reader.read, Process.wait2(process).last.exitstatus]
  end

  it "keeps the status of findings when the reader has gone" do
    reader, writer = IO.pipe
    reader.close
    expect(status_with_output(writer, *%w[audit --rule repeated_read --exit-code])).to eq(["", 1])
  end

  it "gives one message and 2 when the disk is full", if: File.exist?("/dev/full") do
    expect(status_with_output("/dev/full", "audit", "--exit-code")).to match([/\A[^\n]*No space left[^\n]*\n\z/, 2])
  end

  it "takes an entry point as it is pasted" do
    pasted = ["Processing by CheckoutsController#create as HTML", "‘POST /checkouts’", "“checkouts#create”",
              "app/controllers/checkouts_controller.rb#L8", "../controllers/checkouts_controller.rb:8"]
    titles = pasted.map { |text| cli("flow", text, chdir: File.join(Helpers::EXAMPLE, "app/models")).out[/.{44}/] }
    expect(titles).to all(eq("POST /checkouts → CheckoutsController#create"))
  end

  it "takes a dash for the two hyphens of an option" do
    outputs = %w[– — –-].map { |dash| cli("flow", "POST /checkouts", "#{dash}format", "json").out }
    expect(outputs).to all(start_with("{"))
  end

  it "gives the status of a route that redirects" do
    routes = "Rails.application.routes.draw { get 'a', to: redirect('/b'); get 'c', to: redirect('/b', status: 302) }"
    app = CodebaseIndexFlow::App.load(root: example_with({ "config/routes.rb" => routes }))
    expect(["GET /a", "GET /c"].map { app.flow(_1).summary[:statuses] }).to eq([[301], [302]])
  end

  it "names the file that was not read when it refuses what that file holds" do
    path = "app/controllers/receipts_controller.rb"
    root = example_with({ path => File.read(File.join(Helpers::EXAMPLE, path)).encode("UTF-16") })
    [["flow", "PATCH /receipts/1"], %w[flow ReceiptsController#update], %w[reach ReceiptsController]].each do |words|
      expect(cli(*words, chdir: root)).to have_attributes(status: 2, err: /#{path}: Not read: .*UTF-16/)
    end
  end

  it "reads the extraction that WOODS_OUTPUT names, unless it is told to read none" do
    env = { "WOODS_OUTPUT" => "nowhere" }
    expect([cli("routes", env:), rake("codebase_index:flow[A]", env:)].map(&:err)).to all(include("in nowhere"))
    expect(cli("routes", "--no-extraction", env:).status).to eq(0)
  end

  describe "files as people save them" do
    files = {
      "app/views/receipts/show.html.haml" => "%p\n  = Cart.count\n",
      "app/views/receipts/show.text.slim" => "p\n  = Customer.count\n",
      "app/views/receipts/show.xml.erb" => "<% if a %>\n<%= Checkout.count %>\n<% end %>\n",
      "app/views/receipts/show.json.jbuilder" => "json.carts Cart.count\n",
      "lib/tasks/carts.rake" => "task :sweep do\n  Cart.delete_all\nend\n",
      "config/recurring.yml" => "mail:\n  class: ReceiptWorker\n  schedule: every hour\n"
    }
    forms = {
      "with a BOM" => ->(text) { "\uFEFF#{text}" }, "with CRLF" => ->(text) { text.gsub("\n", "\r\n") },
      "with no last newline" => :chomp.to_proc,
      "with spaces at the ends of lines" => ->(text) { text.gsub("\n", " \n") }
    }

    define_method(:answers) do |name, &form|
      app = CodebaseIndexFlow::App.load(root: example_with(files.transform_values(&form), name:))
      [app.diagnostics, app.entries, [*files.keys.grep(/views/), "rake sweep"].map { app.flow(_1).steps }]
    end

    forms.each do |name, form|
      it("gives the same answers #{name}") { expect(answers("saved", &form)).to eq(answers("clean", &:itself)) }
    end
  end
end
