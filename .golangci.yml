version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      # The functions in a table of cases are test bodies, not helpers.
      test:
        begin: false
    # Imports point one way: nixparse <- rewrite <- rules <- cmd/tflint.
    depguard:
      rules:
        nixparse:
          list-mode: strict
          files: ["${base-path}/nixparse/**", "!$test"]
          allow: [$gostd, tflint/nixparse]
        nixparse-tests:
          list-mode: lax
          files: ["${base-path}/nixparse/**"]
          allow: [tflint/nixparse, tflint/corpus/testenv]
          deny:
            - { pkg: tflint/, desc: nixparse imports no other part of the module }
        rewrite:
          list-mode: strict
          files: ["${base-path}/rewrite/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, github.com/sergi/go-diff]
        rewrite-tests:
          list-mode: lax
          files: ["${base-path}/rewrite/**"]
          allow: [tflint/nixparse, tflint/rewrite, tflint/corpus/testenv]
          deny:
            - { pkg: tflint/, desc: rewrite builds on nixparse alone }
        rules:
          list-mode: strict
          files: ["${base-path}/rules/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules]
        rules-touch-no-file:
          list-mode: lax
          files: ["${base-path}/rules/**", "!$test"]
          deny:
            - { pkg: os, desc: rules touch no file }
        rules-tests:
          list-mode: lax
          files: ["${base-path}/rules/**"]
          deny:
            - { pkg: tflint/cmd, desc: the command imports the rules }
        product:
          list-mode: lax
          files: ["${base-path}/cmd/**", "!$test"]
          deny:
            - { pkg: tflint/corpus, desc: the corpus is for tests only }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
