# frozen_string_literal: true

# What a generated model can say. GuardedAppGenerator replaces each <rule> with one of that rule's choices.
#
# A callback writes only its own columns, an audit or a record further up, so that no chain of saves is endless.
module ModelGrammar
  ASSOCIATIONS = {
    "Customer" => "has_many :orders<dependent><inverse_of_customer>",
    "Order" => "belongs_to :customer<parent_options>\nhas_many :items<dependent><autosave>\n" \
               "has_one :invoice<dependent><autosave>\n<nested>\n<writes_customer>",
    "Item" => "belongs_to :order<parent_options>\n<writes_order>",
    "Invoice" => "belongs_to :order<parent_options>"
  }.freeze

  DECLARATIONS = {
    dependent: ["", ", dependent: :destroy", ", dependent: :destroy", ", dependent: :nullify"],
    inverse_of_customer: ["", ", inverse_of: :customer"],
    autosave: ["", "", ", autosave: true"],
    parent_options: ["", "", ", touch: true", ", autosave: true", ", touch: :seen_at"],
    nested: ["accepts_nested_attributes_for :items", "accepts_nested_attributes_for :items, allow_destroy: true"],
    writes_customer: ["", "after_save(if: -> { <saved_test> }) { customer&.update(<pair>) }",
                      "before_save { customer.<assignment> if customer }"],
    writes_order: ["", "", "after_create { order&.update_column(:quantity, 9) }", "after_destroy { order&.touch }"],
    validation: ["", "validates :name, presence: true", "validates :name, presence: true, on: :<create_or_update>",
                 "validates :name, presence: true, if: -> { <pending_test> }"],
    halt: ["", "", "before_<halted> { throw :abort if note == 'halt' }"],
    halted: %w[validation save create update destroy],
    writer: ["", "", "def name=(value)\nsuper\nself.state = :void\nend",
             "def note=(value)\nself[:note] = value\nend",
             "def note=(value)\nwrite_attribute(:quantity, 5)\nsuper(value)\nend"],
    default: ["", "", "", "attribute :note, :string, default: 'none'", "after_initialize { self.note ||= 'none' }"],
    create_or_update: %w[create update]
  }.freeze

  CALLBACKS = {
    callback: ["<before> :step<n><pending_guard>\ndef step<n>\n<before_work>\nend",
               "<before>(:step<n>)\ndef step<n>\nreturn <if> <pending_test>\n<before_work>\nend",
               "<before> :step<n>, <if>: :step<n>?\ndef step<n>? = <pending_test>\ndef step<n>\n<before_work>\nend",
               "<after> :step<n><saved_guard>\ndef step<n>\n<work>\nend",
               "<after> :step<n><saved_guard>\ndef step<n>\n<work>\nend",
               "<after> do\n<work> <if> <saved_test>\nend",
               "<after> :step<n>\ndef step<n>\nreturn <if> <saved_test>\n<work>\nend",
               "after_commit :step<n>, on: <events><saved_guard>\ndef step<n>\n<work>\nend",
               "before_validation :step<n>, on: :<create_or_update>\ndef step<n>\n<before_work>\nend"],
    before: %w[before_validation after_validation before_save before_save before_create before_update before_destroy],
    after: %w[after_save after_save after_create after_update after_update after_commit after_create_commit
              after_update_commit after_save_commit after_destroy_commit after_destroy after_touch],
    events: [":create", ":update", ":destroy", "%i[create update]"],
    if: %w[if if unless],
    pending_guard: ["", ", <if>: :<pending_predicate>", ", <if>: -> { <pending_test> }",
                    ", if: %i[<pending_predicate> <state_predicate>]"],
    saved_guard: ["", ", <if>: :<saved_predicate>", ", <if>: -> { <saved_test> }",
                  ", if: ->(record) { record.<saved_predicate> }",
                  ", if: proc { |record| record.<saved_predicate> }, unless: :<state_predicate>"],
    before_work: ["<work>", "self.<assignment>", "<change>\n<work>"],
    work: ["Step<n>Job.perform_later", "Step<n>Job.perform_later", "Step<n>Job.perform_later", "Audit.create!"]
  }.freeze

  TESTS = {
    pending_test: ["<pending>", "<pending>", "<pending> && <pending>", "<pending> || <pending>", "!(<pending>)"],
    saved_test: ["<saved>", "<saved>", "<saved> && <saved>", "<saved> || <saved>", "!(<saved>)"],
    state_predicate: %w[new_record? persisted? flagged? paid?],
    pending_predicate: %w[<column>_changed? will_save_change_to_<column>? changed? has_changes_to_save? new_record?],
    saved_predicate: %w[saved_change_to_<column>? <column>_previously_changed? saved_changes? previously_new_record?],
    pending: ["<pending_predicate>", "<pending_predicate>", "<state_predicate>", "<column>_change",
              "<column>_change_to_be_saved.present?", "attribute_changed?(:<column>)", "changes.key?('<column>')",
              "will_save_change_to_attribute?(:<column>)", "changed.include?('<column>')", "changes[:<column>]",
              "(changed & %w[<column> <column>]).any?", "changes_to_save.empty?", "name_was != name",
              "changed_attributes.key?('<column>')", "state_changed?(to: 'paid')", "state_changed?(from: 'draft')"],
    saved: ["<saved_predicate>", "<saved_predicate>", "<state_predicate>", "saved_change_to_<column>",
            "<column>_previous_change", "saved_change_to_attribute?(:<column>)", "saved_changes.key?('<column>')",
            "previous_changes.include?(:<column>)", "previous_changes[:<column>].present?", "destroyed?",
            "(%w[<column> <column>] & saved_changes.keys).any?", "saved_changes.slice(:<column>, :<column>).empty?",
            "saved_changes.except(:updated_at).any?", "saved_change_to_id?", "name_before_last_save != name",
            "saved_change_to_state?(to: 'paid')", "saved_change_to_name?(to: 'Ada')"]
  }.freeze

  ATTRIBUTES = {
    column: %w[name note state quantity flagged seen_at],
    pair: ["name: 'Ada'", "note: 'rush'", "state: :paid", "state: 'void'", "quantity: 7", "flagged: true"],
    assignment: ["name = 'Ada'", "note = 'rush'", "note ||= 'x'", "state = :paid", "quantity += 1", "flagged = true"],
    change: ["assign_attributes(<pair>)", "self[:note] = 'rush'", "write_attribute(:quantity, 8)", "toggle(:flagged)",
             "increment(:quantity)", "name_will_change!", "public_send(:note=, 'sent')"]
  }.freeze

  RULES = { **DECLARATIONS, **CALLBACKS, **TESTS, **ATTRIBUTES }.freeze
end
