# frozen_string_literal: true

RSpec.describe "installing the gem outside the checkout", :install do
  let(:home) { File.join(folder, "gems") }
  let(:env) do
    unbundled = ENV.keys.grep(/\A(BUNDLER?_|RUBYOPT|RUBYLIB)/).to_h { |name| [name, nil] }
    { **unbundled, "GEM_HOME" => home, "GEM_PATH" => [home, *Gem.path].join(File::PATH_SEPARATOR) }
  end

  def run!(*command, chdir: folder)
    capture(*command, env:, chdir:).tap { |run| expect(run.status).to eq(0), run.out + run.err }.out
  end

  def tool(name, *words, **options)
    run!(RbConfig.ruby, File.join(RbConfig::CONFIG["bindir"], name), *words, **options)
  end

  it "works from `gem build` and `gem install`" do
    package = File.join(folder, "flow.gem")
    tool("gem", "build", "codebase_index_flow.gemspec", "--output", package, chdir: Helpers::ROOT)
    tool("gem", "install", "--local", "--no-document", "--install-dir", home, package)

    expect(run!(File.join(home, "bin/codebase-index-flow"), "flow", "POST /checkouts", chdir: example_with))
      .to include("CheckoutWorker", "201")
    expect(Dir.glob("#{home}/**/target")).to eq([])
  end

  it "works from the platform gem, with no Rust and no compiler" do
    run!(RbConfig.ruby, Gem.bin_path("rake", "rake"), "gem:platform", "STAGE=#{folder}/stage", "PKG=#{folder}",
         chdir: Helpers::ROOT)
    env["PATH"] = File.join(folder, "nothing")
    tool("gem", "install", "--local", "--no-document", "--install-dir", home, *Dir.glob("#{folder}/*.gem"))

    command = File.join(home, "bin/codebase-index-flow")
    expect(run!(RbConfig.ruby, command, "flow", "POST /checkouts", chdir: example_with)).to include("CheckoutWorker")
    expect(Dir.glob("#{home}/**/*.rs")).to eq([])
  end

  it "works from a Gemfile that names the git repository" do
    gemfile = "gem 'rake'\ngem 'codebase_index_flow', git: #{Helpers::ROOT.inspect}, ref: 'HEAD'"
    gemfile += "\ngem 'ostruct'" if RUBY_VERSION >= "3.5"
    root = example_with({ "Gemfile" => gemfile, "Rakefile" => "require 'codebase_index_flow/tasks'" })
    tool("bundle", "install", chdir: root)

    flow = tool("bundle", "exec", "rake", "codebase_index:flow[POST /checkouts]", chdir: root)
    expect(flow).to include("201 Created")
  end
end
