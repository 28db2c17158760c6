- id: tf-codemod
  name: tf-codemod check
  description: Reports Terraform code that a built-in transform would rewrite.
  entry: tf-codemod check --since HEAD
  language: node
  # pre-commit lists no deleted file, and Terraform may read a file of any name. So git is asked what has changed.
  always_run: true
  pass_filenames: false
