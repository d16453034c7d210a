- id: wheelmill-check
  name: wheelmill check
  description: Find mistakes in GitHub Actions workflows and their wheel matrices. Needs wheelmill on the PATH.
  entry: wheelmill check
  language: system
  files: '(^|/)(\.github/workflows/[^/]+|action)\.ya?ml$'
  # One process checks its files on all cores.
  require_serial: true
