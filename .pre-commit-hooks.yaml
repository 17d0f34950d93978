# A hook's script can lie anywhere, so both run on every commit.
- id: hookmigrate-check
  name: hookmigrate --check
  description: Fails when the entries for a migrated host are out of date.
  entry: hookmigrate --check
  language: rust
  always_run: true
  pass_filenames: false

- id: hookmigrate-doctor
  name: hookmigrate doctor
  description: Fails when a hook will not load, not match, or be ignored.
  entry: hookmigrate doctor
  language: rust
  always_run: true
  pass_filenames: false
