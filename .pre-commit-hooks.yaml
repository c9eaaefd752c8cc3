- id: recover-check
  name: recover check
  description: Stop a commit that goes against a standing decision or repeats a ruled-out approach.
  entry: recover check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
