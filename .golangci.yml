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
        pure-policy:
          files: ["**/internal/evaluate/*.go", "**/internal/evaluate/**/*.go", "!$test"]
          deny:
            - {pkg: context, desc: &pure "policy is a function of its input; return a need, and let the caller read"}
            - {pkg: net/http, desc: *pure}
            - {pkg: k8s.io/client-go, desc: *pure}
            - {pkg: sigs.k8s.io/controller-runtime, desc: *pure}
            - {pkg: github.com/kwait/kwait/internal/cluster, desc: *pure}
            - {pkg: github.com/kwait/kwait/internal/feed, desc: *pure}
            - {pkg: github.com/kwait/kwait/internal/kube, desc: *pure}
            - {pkg: k8s.io/utils/clock, desc: policy takes the time from its input}
    forbidigo:
      forbid:
        - pattern: ^(time\.(Now|Since|Until|After|AfterFunc|Sleep|Tick|NewTicker|NewTimer)|metav1\.Now)$
          msg: policy takes the time from its input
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
      - linters: [forbidigo]
        text: policy takes the time
        path-except: ^internal/evaluate/
      # Only the names under pkg are an API that others read the docs of.
      - linters: [revive]
        text: "^exported: exported"
        path-except: ^pkg/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
