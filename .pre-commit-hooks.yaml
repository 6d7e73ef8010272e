- id: cnncalc
  name: cnncalc check
  description: Check every network in the repository.
  language: python
  entry: cnncalc check
  # A change to one file can break the specs that include it, so the whole folder is checked.
  pass_filenames: false
  files: (?i)\.(ya?ml|json|cfg|prototxt)$
