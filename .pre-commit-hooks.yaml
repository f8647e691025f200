- id: kairos-check
  name: kairos check
  description: Runs the tests, and audits the change for skipped, weakened and special-cased tests.
  entry: kairos check
  language: node
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-push, manual]
