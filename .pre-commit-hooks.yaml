- id: knockon
  name: knockon
  description: Refuse a commit that leaves a need or marked code stating a value that it changes.
  entry: knockon diff --staged --no-session --quiet
  args: [--fail-on, must-update]
  language: rust
  pass_filenames: false
  always_run: true
