# frozen_string_literal: true

require "shellwords"

RSpec.describe "the manual's examples, run in examples/checkout" do
  def self.blocks(page, language)
    File.read(File.join(Helpers::ROOT, page), encoding: "UTF-8").scan(/^```#{language}\n(.*?)^```/m).flatten
  end

  %w[commands trace queries].flat_map { |page| blocks("docs/#{page}.md", "sh") }.join.lines(chomp: true).each do |line|
    it "answers `#{line}`" do
      program, *words = line.shellsplit
      expect(program == "rake" ? rake(*words) : cli(*words)).to have_attributes(status: 0, err: "", out: /\w/)
    end
  end

  (blocks("docs/ruby-api.md", "ruby") + blocks("docs/trace.md", "ruby")).each.with_index(1) do |block, number|
    it "gives the values that example #{number} of the Ruby API shows" do
      checked = block.gsub(/^(.+?) +# => (.+)$/, '(\1).then { |value| value == (\2) or warn value.inspect }')
      run = ruby("-rcodebase_index_flow", "-e", checked, chdir: Helpers::EXAMPLE)
      expect(run).to have_attributes(status: 0, err: "")
    end
  end
end
