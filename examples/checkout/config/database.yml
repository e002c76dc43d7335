development: &in_memory
  adapter: sqlite3
  database: ":memory:"

test: *in_memory
