# frozen_string_literal: true

require "shellwords"

RSpec.describe "the manual" do
  pages = Dir.glob("{README.md,CONTRIBUTING.md,docs/*.md}", base: Helpers::ROOT).to_h do |page|
    [page, File.read(File.join(Helpers::ROOT, page), encoding: "UTF-8")]
  end
  blocks = ->(text, language) { text.scan(/^```#{language}\n(.*?)^```/m).flatten }

  # In a copy of examples/checkout, because `diff` needs a commit and some commands write files.
  def run_in_example(line)
    chdir = example_with
    commit = %w[-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm example]
    [%w[init -q], %w[add .], commit].each { |words| capture("git", *words, chdir:) } if line.include?(" diff")
    program, *words = line.sub(/ +# .*/, "").shellsplit
    program == "rake" ? rake(*words, chdir:) : cli(*words, chdir:)
  end

  pages.each do |page, text|
    describe page do
      blocks[text, "sh"].join.scan(/^(?:codebase-index-flow |rake "codebase_index:).*/).each do |line|
        it "answers `#{line}`" do
          expect(run_in_example(line)).to have_attributes(status: 0, err: "", out: /\w/)
        end
      end

      blocks[text, "console"].join.scan(/^\$ (.*)\n((?:(?!\$ ).*\n)+)/).each do |line, shown|
        it "shows what `#{line}` prints" do
          expect(run_in_example(line)).to have_attributes(status: 0, err: "", out: shown)
        end
      end

      # A stub is read, and cannot be run.
      blocks[text, "ruby"].grep_v(/FlowStub/).each.with_index(1) do |block, number|
        it "gives the values that Ruby example #{number} shows" do
          checked = block.gsub(/^(.+?) +# => (.+)$/, '(\1).then { |value| value == (\2) or warn value.inspect }')
          run = ruby("-rcodebase_index_flow", "-e", checked, chdir: Helpers::EXAMPLE)
          expect(run).to have_attributes(status: 0, err: "")
        end
      end

      it "links to files and headings that exist" do
        links = text.scan(/\]\((?!http)([^)]+)\)/).flatten
        expect(links.reject { |link| leads_somewhere?(link, File.join(Helpers::ROOT, page)) }).to eq([])
      end
    end
  end

  def leads_somewhere?(link, page)
    path, anchor = link.split("#")
    target = path.empty? ? page : File.expand_path(path, File.dirname(page))
    return File.exist?(target) unless anchor && File.file?(target)

    headings = File.read(target, encoding: "UTF-8").scan(/^#+ (.*)/).flatten
    headings.map { |heading| heading.downcase.gsub(/[^\w -]/, "").tr(" ", "-") }.include?(anchor)
  end

  it "lists every page in the README's table" do
    expect(pages["README.md"].scan(%r{^\| \[.*?\]\((docs/.*?)\)}).flatten).to match_array(pages.keys.grep(/\Adocs/))
  end

  describe "the keys of JSON" do
    define_method(:words_in_code) { |page| pages[page].scan(/`[^`\n]+`/).join.scan(/\w+/) }

    def hashes_in(value)
      return value.flat_map { hashes_in(_1) } if value.is_a?(Array)

      value.is_a?(Hash) ? [value, *hashes_in(value.values)] : []
    end

    it "are all described for a flow" do
      schema = JSON.parse(File.read(File.join(Helpers::ROOT, "docs/flow-document.schema.json"), encoding: "UTF-8"))
      keys = hashes_in(schema).flat_map { |part| part.fetch("properties", {}).keys }
      expect(keys).to include("then_ops")
      expect(keys - words_in_code("docs/document-format.md")).to eq([])
    end

    {
      "docs/commands.md" => [%w[routes]],
      "docs/entry-points.md" => [%w[entries]],
      "docs/queries.md" => [%w[reach table:checkouts], %w[why CheckoutWorker checkouts], %w[callers Cart], %w[unused]],
      "docs/review.md" => [%w[audit --require-filter load_cart], %w[access]],
      "docs/trace-format.md" => %w[CheckoutFindOrCreate#call CheckoutFindOrCreate#initialize(cart) Checkout#state
                                   ActiveRecord::RecordInvalid].map { |target| ["trace", target] }
    }.each do |page, commands|
      commands.each do |words|
        it "are all described for `#{words.join(" ")}`" do
          keys = hashes_in(cli(*words, "--format", "json").json).flat_map(&:keys).uniq.map(&:to_s)
          # The pages share the description of endpoints, checks and N+1 queries.
          shared = page == "docs/review.md" ? %w[docs/queries.md docs/document-format.md] : []
          expect(keys - [page, *shared].flat_map { words_in_code(_1) }).to eq([])
        end
      end
    end
  end
end
