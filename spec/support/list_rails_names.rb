# frozen_string_literal: true

# Prints the public methods and the exceptions that the installed Rails adds to Ruby. It runs in a process of its own,
# so that it can tell Ruby's names from Rails' and so that no other spec gets Rails' extensions.

require "set"

ruby = [Object, Class, Array, Hash, String, Integer, Set, Proc, Exception].flat_map do |type|
  type.instance_methods + type.private_instance_methods
end

%w[active_record action_controller active_job action_mailer].each { require _1 }

classes = [ActiveRecord::Base, ActiveRecord::Relation, ActionController::Base, ActionController::Parameters,
           ActiveJob::Base, ActionMailer::Base, ActionMailer::MessageDelivery]
methods = classes.flat_map { |type| type.instance_methods + type.methods } - ruby
exceptions = ObjectSpace.each_object(Exception.singleton_class).filter_map(&:name).grep(/\A(Act|AbstractController)/)
puts methods.uniq, exceptions
