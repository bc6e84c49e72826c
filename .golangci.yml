# Applies to both modules, and to their tests.
version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - makezero
    - mirror
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        kubectl:
          files: ["!**/test/bench/**"]
          deny:
            - {pkg: k8s.io/kubectl, desc: it would double the size of the binary}
            - {pkg: sigs.k8s.io/cli-utils/pkg/kstatus/polling, desc: it links kubectl}
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|log\.(Print|Fatal|Panic).*|os\.(Exit|Stdout|Stderr))$
          msg: the library never prints or exits
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: error-strings
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(pkg|internal)/
      - linters: [forbidigo]
        path: (_test\.go$|^internal/cli/)
      # Only the names under pkg are an API that others read the docs of.
      - linters: [revive]
        text: "^exported: exported"
        path-except: ^pkg/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
