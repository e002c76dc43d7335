# frozen_string_literal: true

# Prints each public constant and method of the gem, with its required parameters and its keywords.

require "codebase_index_flow"

def show(owner, sign, methods)
  methods.select { |method| method.source_location&.first&.include?("lib/codebase_index_flow") }.each do |method|
    parameters = method.parameters.filter_map { |kind, name| { req: name, key: "#{name}:", keyreq: "#{name}:" }[kind] }
    puts ["#{owner}#{sign}#{method.name}", *parameters].join(" ")
  end
end

def instance_methods_of(owner)
  names = owner.instance_methods + (owner.respond_to?(:new) ? [:initialize] : [])
  names.sort.map { |name| owner.instance_method(name) }
end

def list(owner)
  puts owner
  show(owner, ".", owner.methods.sort.map { |name| owner.method(name) })
  show(owner, "#", instance_methods_of(owner))
  owner.constants(false).sort.each do |name|
    owner.const_get(name).is_a?(Module) ? list(owner.const_get(name)) : puts("#{owner}::#{name}")
  end
end

[CodebaseIndex, CodebaseIndexFlow].each { |owner| list(owner) }
