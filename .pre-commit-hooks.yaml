- id: tf-codemod
  name: tf-codemod check
  description: Reports Terraform code that a built-in transform would rewrite.
  entry: tf-codemod check
  language: node
  files: \.(tf|tofu|tfvars|hcl)(\.json)?$|(^|/)\.tf-codemod-
  # Whether a block is a site depends on its module and its callers, so the whole tree is read.
  pass_filenames: false
