# frozen_string_literal: true

# Measures the gem's speed and accuracy. None of this is in the packaged gem.
module Bench
  def self.median(numbers)
    numbers.sort.values_at((numbers.size - 1) / 2, numbers.size / 2).sum / 2.0
  end
end
