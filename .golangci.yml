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
        # The groups, from the top. Each may import only those after it.
        flow:
          files: ["**/harness/flow/**", "!$test"]
          deny: [{pkg: flinklab/cmd}]
        run:
          files: ["**/harness/run/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}]
        provision:
          files: ["**/harness/provision/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}]
        sandbox:
          files: ["**/harness/sandbox/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}]
        reports:
          files: ["**/reports/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}]
        analysis:
          files: ["**/harness/analysis/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}]
        scenarios:
          files: ["**/scenarios/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}]
        judge:
          files: ["**/harness/judge/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}, {pkg: flinklab/scenarios}]
        input:
          files: ["**/harness/input/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}, {pkg: flinklab/scenarios}, {pkg: flinklab/harness/judge}]
        jobs:
          files: ["**/jobs/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}, {pkg: flinklab/scenarios}, {pkg: flinklab/harness/judge}, {pkg: flinklab/harness/input}]
        model:
          files: ["**/harness/model/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}, {pkg: flinklab/scenarios}, {pkg: flinklab/harness/judge}, {pkg: flinklab/harness/input}, {pkg: flinklab/jobs}]
        codec:
          files: ["**/harness/codec/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}, {pkg: flinklab/scenarios}, {pkg: flinklab/harness/judge}, {pkg: flinklab/harness/input}, {pkg: flinklab/jobs}, {pkg: flinklab/harness/model}]
        text:
          files: ["**/harness/text/**", "**/harness/badinput/**", "**/harness/interrupt/**", "**/docker/**", "!$test"]
          deny: [{pkg: flinklab/harness/flow}, {pkg: flinklab/harness/run}, {pkg: flinklab/harness/provision}, {pkg: flinklab/harness/sandbox}, {pkg: flinklab/reports}, {pkg: flinklab/harness/analysis}, {pkg: flinklab/scenarios}, {pkg: flinklab/harness/judge}, {pkg: flinklab/harness/input}, {pkg: flinklab/jobs}, {pkg: flinklab/harness/model}, {pkg: flinklab/harness/codec}]
        pure:
          files: ["**/reports/**", "**/harness/analysis/**", "**/scenarios/**", "**/harness/judge/**", "**/harness/model/**", "**/harness/codec/**", "**/harness/text/**", "!$test"]
          deny:
            - {pkg: os/exec, desc: judging and reporting start nothing}
            - {pkg: net/http, desc: judging and reporting fetch nothing}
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
