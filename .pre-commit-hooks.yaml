# Serial, because tflint is parallel itself and must see a file and its callers in one run.
# The "--" lets a file's name start with a dash.
- id: tflint-nix
  name: tflint-nix
  description: Report legacy TensorFlow and CUDA patterns in Nix files.
  entry: tflint check
  args: ["--"]
  language: golang
  types: [nix]
  require_serial: true

- id: tflint-nix-fix
  name: tflint-nix-fix
  description: Rewrite legacy TensorFlow and CUDA patterns in Nix files.
  entry: tflint fix --write
  args: ["--"]
  language: golang
  types: [nix]
  require_serial: true
