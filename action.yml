name: wheelmill compile cache
description: >-
  Turns on a compile cache for the later steps of a job. Jobs that run at the same time split their CUDA kernels
  between them, and a re-run resumes the build.
branding:
  icon: fast-forward
  color: green

inputs:
  remote:
    description: >-
      The store for compiled files: github, s3://BUCKET/PREFIX or https://HOST/PATH. By default the variable
      WHEELMILL_REMOTE, or else github. For S3, put the AWS variables into this step's `env`.
  token:
    description: The token for an HTTP store.
  scope:
    description: >-
      Use only the store's entries of this name. By default a tag has entries of its own, and other runs use those
      named shared.
  mode:
    description: >-
      read, write (which reads too) or write-only. By default a pull request only reads an S3 or HTTP store.
  path:
    description: >-
      A wheel of wheelmill, or a directory with its bin and libexec. By default the wheel is downloaded from the
      release of this action's version.
  sha256:
    description: The SHA-256 that the wheel must have. Give one for each architecture, separated by spaces.

runs:
  using: node24
  main: action/main.mjs
  post: action/post.mjs
