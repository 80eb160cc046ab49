version: "2"
run:
  build-tags: [native, wine]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - funlen
    - ginkgolinter
    - gochecknoinits
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    funlen: { lines: 70, statements: 50 }
    gocognit: { min-complexity: 25 }
    lll: { line-length: 120, tab-width: 1 }
  exclusions:
    presets: [std-error-handling]
    rules:
      # Ginkgo and Gomega are made to be dot-imported, and a suite is one long closure.
      - path: _test\.go|^specs/
        text: dot-imports|should not use dot imports
      - path: _test\.go
        linters: [funlen, gocognit]
formatters:
  enable: [gofumpt]
  settings:
    gofumpt: { module-path: halofy-agent }
