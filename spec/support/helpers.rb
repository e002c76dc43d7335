# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "rbconfig"
require "tmpdir"

# Apps to read, and processes to run, for every spec.
module Helpers
  ROOT = File.expand_path("../..", __dir__)
  LIB = File.join(ROOT, "lib")
  EXE = File.join(ROOT, "exe/codebase-index-flow")
  EXAMPLE = File.join(ROOT, "examples/checkout")
  EXTRACTION = File.join(EXAMPLE, "tmp/codebase_index")
  EPOCH = { "SOURCE_DATE_EPOCH" => "1770978600" }.freeze

  Run = Struct.new(:out, :err, :status) do
    def json = JSON.parse(out, symbolize_names: true)
  end

  def self.included(group)
    group.after { FileUtils.remove_entry(@folder) if @folder }
  end

  # A folder of this example's own.
  def folder
    @folder ||= File.realpath(Dir.mktmpdir)
  end

  def write_files(files, under: folder)
    files.each do |path, text|
      FileUtils.mkdir_p(File.dirname(File.join(under, path)))
      File.binwrite(File.join(under, path), text)
    end
    under
  end

  # A copy of examples/checkout, with +files+ added or replaced.
  def example_with(files = {}, name: "checkout", extraction: true)
    root = File.join(folder, name)
    FileUtils.cp_r(EXAMPLE, root)
    FileUtils.remove_entry(File.join(root, "tmp")) unless extraction
    write_files(files, under: root)
  end

  def edit(root, path, old, new)
    text = File.read(File.join(root, path), encoding: "UTF-8")
    write_files({ path => text.sub!(old, new) || raise("#{path} has no #{old}") }, under: root)
  end

  def git(root, *words)
    run = capture("git", "-c", "user.name=spec", "-c", "user.email=spec@example.com", *words, chdir: root)
    run.status.zero? ? run.out : raise(run.err)
  end

  # Makes +root+ a git repository with one commit.
  def committed(root)
    [%w[init], %w[add --all], %w[commit --no-gpg-sign --message start]].each { |words| git(root, *words) }
    root
  end

  def capture(*command, env: {}, chdir: folder)
    unset = %w[FORMAT MAX_DEPTH DETAIL CODEBASE_INDEX_OUTPUT WOODS_OUTPUT NO_COLOR].to_h { |name| [name, nil] }
    out, err, status = Open3.capture3({ **unset, **EPOCH, **env }, *command, chdir:)
    Run.new(out.force_encoding("UTF-8"), err.force_encoding("UTF-8"), status.exitstatus)
  end

  def ruby(*words, **options)
    capture(RbConfig.ruby, "-I", LIB, *words, **options)
  end

  def cli(*words, chdir: EXAMPLE, **options)
    capture(RbConfig.ruby, EXE, *words, chdir:, **options)
  end

  def rake(*words, chdir: EXAMPLE, **options)
    ruby(Gem.bin_path("rake", "rake"), *words, chdir:, **options)
  end

  # Every operation at any depth, parents first.
  def each_operation(operations, &)
    return to_enum(__method__, operations) unless block_given?

    operations.each do |operation|
      yield operation
      arms = operation.values_at(:branches, :handlers).compact.flatten.map { |arm| arm[:ops] }
      bodies = [*operation.values_at(:nested, :then_ops), *arms, *operation.values_at(:else_ops, :ensure_ops)]
      each_operation(bodies.compact.flatten, &)
    end
  end
end
