- id: cnncalc
  name: cnncalc check
  description: Check every network in the repository.
  language: python
  entry: cnncalc check --tracked
  # A change to one file can break the specs that include it, so the whole folder is checked.
  pass_filenames: false
  # So can deleting one, and pre-commit matches no pattern against a deleted file.
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
