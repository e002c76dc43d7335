# frozen_string_literal: true

require "fileutils"
require "set"
require_relative "commands"

module Bench
  module Speed
    # Lago with its app/ and its routes copied into packs, each inside a module of its own.
    class Packs
      include Commands

      QUESTIONS = {
        "flow" => %w[flow Pack1::Api::V1::InvoicesController#create], "audit" => %w[audit], "diff" => %w[diff]
      }.freeze
      EDITED = "packs/pack1/app/controllers/pack1/api/v1/invoices_controller.rb"

      def initialize(source, folder, count)
        @source = source
        @root = File.join(folder, "lago-#{count}")
        FileUtils.mkdir_p(@root)
        FileUtils.cp_r(%w[config db lib Gemfile.lock].map { File.join(source, _1) }, @root)
        FileUtils.rm(File.join(@root, "config/routes.rb"))
        (1..count).each { write_pack(_1) }
        commit(@root)
        add_line(File.join(@root, EDITED))
      end

      # The seconds and the peak memory of one question, as a whole process.
      def measure(question)
        figures = nil
        words = [*QUESTIONS.fetch(question), "--root", @root, "--no-extraction"]
        time = seconds { figures = script("command.rb", *words) }
        figures.merge("time" => time)
      end

      private

      def write_pack(number)
        files.each do |path|
          place = path.sub(%r{\Aapp/\w+/(concerns/)?}, "\\0pack#{number}/")
          write("packs/pack#{number}/#{place}", in_module(read(path), "Pack#{number}"))
        end
        routes = read("config/routes.rb").sub(/routes.draw do$/, "\\0\nscope 'p#{number}', module: :pack#{number} do")
        write("config/routes.rb", "#{routes}\nend\n", mode: "a")
      end

      def in_module(code, name)
        own = code.gsub(/(?<![\w:)])::([A-Z]\w*)/) do |whole|
          constants.include?(whole[2..]) ? "::#{name}#{whole}" : whole
        end
        "module #{name}\n#{own}\nend\n"
      end

      def files = @files ||= Dir.glob("app/**/*.rb", base: @source)
      def constants = @constants ||= files.flat_map { read(_1).scan(/^(?:class|module) (\w+)/) }.flatten.to_set
      def read(path) = File.read(File.join(@source, path), encoding: "UTF-8")

      def write(path, text, mode: "w")
        FileUtils.mkdir_p(File.dirname(File.join(@root, path)))
        File.write(File.join(@root, path), text, mode:)
      end
    end
  end
end
