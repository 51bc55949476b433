version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        # These packages import only each other, so nothing that they reach can start or fetch anything.
        pure:
          files:
            - "**/harness/model/**"
            - "**/harness/text/**"
            - "**/harness/judge/**"
            - "**/harness/analysis/{bisect,diff,explain,inspect,saved,survey}/**"
            - "**/harness/input/{cmdline,conffile,podtemplate,secret,sqlfile,standin}/**"
            - "**/reports/**"
            - "**/scenarios/**"
            - "!$test"
          deny:
            - { pkg: flinklab/harness/run, desc: judging and reporting start nothing }
            - { pkg: flinklab/harness/provision, desc: judging and reporting fetch nothing }
            - { pkg: flinklab/harness/input/intake, desc: it asks a running Flink }
            - { pkg: flinklab/harness/analysis/repro, desc: it needs a kit }
            - { pkg: os/exec, desc: judging and reporting start nothing }
            - { pkg: net/http, desc: judging and reporting fetch nothing }
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
