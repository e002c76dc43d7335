# frozen_string_literal: true

module GemCases
  # A stub as it is in the checkout, which may be newer than the one built into the extension.
  class Stub
    FOLDER = File.expand_path(ENV.fetch("STUBS", "ext/flow_core/stubs"), Helpers::ROOT)

    def self.all = Dir.glob("*.rb", base: FOLDER).sort.map { |file| new(File.basename(file, ".rb")) }

    # The stubs that an app of these files would get, as files of its own.
    def self.files_for(files) = all.select { |stub| stub.serves?(files) }.to_h(&:file)

    attr_reader :name

    def initialize(name)
      @name = name
    end

    def text = @text ||= File.read(File.join(FOLDER, "#{name}.rb"), encoding: "UTF-8")
    def file = [".codebase_index_flow/stubs/#{name}.rb", text]
    def header(key) = text.scan(/^# #{key}:(.*)/).join(" ").split

    def serves?(files)
      locked = files["Gemfile.lock"]&.scan(/^ {4}(\S+) \(/)&.flatten
      return header("gem").product(locked).any? { |pattern, gem| File.fnmatch?(pattern, gem) } if locked

      code = files.select { |path, _| path.end_with?(".rb") }.values.join("\n").gsub(/^\s*#.*/, "")
      used = code.scan(/(?<!\w::|\w)\w+[?!]?/) - code.scan(/\bdef (?:self\.)?(\w+[?!]?)/).flatten
      header("signs").intersect?(used)
    end
  end
end
