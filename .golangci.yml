version: "2"
run:
  build-tags: [live]
  timeout: 20m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecknoinits
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usetesting
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # The harness judges rendered files. If it could see the generator, it could share its mistakes.
        harness:
          files:
            - "**/conformance/**"
            - "**/internal/engine/**"
            - "**/internal/harness/cases/**"
            - "!$test"
          deny:
            - pkg: github.com/lockstep/lockstep/generator
              desc: the harness never imports the generator
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
