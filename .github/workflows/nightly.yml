# docs/nightly.md describes this workflow. Inputs reach its steps only as environment variables.
name: nightly

on:
  schedule:
    - cron: '23 2 * * *'
  workflow_dispatch:
    inputs:
      flinks:
        description: Versions, series or URLs, with spaces between them (empty for the usual ones)
      suites:
        description: Suites or scenario files (empty for the usual ones)

permissions:
  contents: read

env:
  NIGHTLY_FLINKS: ${{ inputs.flinks }}
  NIGHTLY_SUITES: ${{ inputs.suites }}
  # The hosted Ubuntu forbids user namespaces, and has Docker.
  NIGHTLY_RUNTIME: docker

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      jobs: ${{ steps.matrix.outputs.jobs }}
      flinks: ${{ steps.matrix.outputs.flinks }}
      week: ${{ steps.matrix.outputs.week }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: matrix
        run: scripts/nightly.sh matrix >>"$GITHUB_OUTPUT"

  shard:
    name: Flink ${{ matrix.name }}, shard ${{ matrix.shard }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    env:
      FLINK: ${{ matrix.flink }}
      SHARD: ${{ matrix.shard }}
      FLINKLAB_CACHE: ${{ github.workspace }}/.flinklab-cache
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/flinklab
      # A saved cache never changes and a series moves on, so the key holds the week.
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: .flinklab-cache
          key: flinklab-${{ matrix.name }}-${{ needs.plan.outputs.week }}
      - run: scripts/nightly.sh fetch "$FLINK"
      # Saved now, as a mismatch will fail the job.
      - if: steps.cache.outputs.cache-hit != 'true' && matrix.shard == 1
        uses: actions/cache/save@v4
        with:
          path: .flinklab-cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - run: scripts/nightly.sh run "$FLINK" "$SHARD"
        timeout-minutes: 120
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.name }}-${{ matrix.shard }}
          path: nightly/shards
          overwrite: true
          retention-days: 7

  validate:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # A published patch may well differ from the one before it. The summary says how.
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        flink: ${{ fromJSON(needs.plan.outputs.flinks) }}
    env:
      FLINK: ${{ matrix.flink }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/flinklab
      - run: scripts/nightly.sh validate "$FLINK"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: validated-${{ strategy.job-index }}
          path: nightly/validated
          overwrite: true
          retention-days: 30

  report:
    needs: [plan, shard]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/flinklab
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: nightly/shards
          merge-multiple: true
      - run: scripts/nightly.sh merge
      - if: ${{ !cancelled() }}
        run: scripts/nightly.sh compare
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: evidence
          path: nightly
          overwrite: true
          retention-days: 30
