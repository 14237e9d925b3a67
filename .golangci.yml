version: "2"

run:
  tests: true

linters:
  default: standard
  # .ci/run calls go vet itself.
  disable: [govet]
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
        # Below rules, each package imports only those before it here.
        rules-catalog:
          list-mode: strict
          files: ["${base-path}/rules/catalog/**", "!$test"]
          allow: [$gostd]
        rules-suppress:
          list-mode: strict
          files: ["${base-path}/rules/internal/suppress/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog]
        rules-origin:
          list-mode: strict
          files: ["${base-path}/rules/internal/origin/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress]
        rules-shell:
          list-mode: strict
          files: ["${base-path}/rules/internal/shell/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin]
        rules-guard:
          list-mode: strict
          files: ["${base-path}/rules/internal/guard/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell]
        rules-usage:
          list-mode: strict
          files: ["${base-path}/rules/internal/usage/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell, tflint/rules/internal/guard]
        rules-callers:
          list-mode: strict
          files: ["${base-path}/rules/internal/callers/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell, tflint/rules/internal/guard, tflint/rules/internal/usage]
        rules-resolve:
          list-mode: strict
          files: ["${base-path}/rules/internal/resolve/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell, tflint/rules/internal/guard, tflint/rules/internal/usage, tflint/rules/internal/callers]
        rules-derivation:
          list-mode: strict
          files: ["${base-path}/rules/internal/derivation/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell, tflint/rules/internal/guard, tflint/rules/internal/usage, tflint/rules/internal/callers, tflint/rules/internal/resolve]
        rules-need:
          list-mode: strict
          files: ["${base-path}/rules/internal/need/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell, tflint/rules/internal/guard, tflint/rules/internal/usage, tflint/rules/internal/callers, tflint/rules/internal/resolve, tflint/rules/internal/derivation]
        rules-emit:
          list-mode: strict
          files: ["${base-path}/rules/internal/emit/**", "!$test"]
          allow: [$gostd, tflint/nixparse, tflint/rewrite, tflint/rules/catalog, tflint/rules/internal/suppress, tflint/rules/internal/origin, tflint/rules/internal/shell, tflint/rules/internal/guard, tflint/rules/internal/usage, tflint/rules/internal/callers, tflint/rules/internal/resolve, tflint/rules/internal/derivation, tflint/rules/internal/need]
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
