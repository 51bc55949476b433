#!/usr/bin/env bash
# Runs the four cases and one on Kubernetes again and again (30 times), every third time with all cores kept busy.
# Each run has to pass, and to show no difference from the first. Further arguments go to `flinklab run`.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly runs=${SOAK_RUNS:-30}
dir=$(mktemp -d -t flinklab-soak-XXXXXX)
loaders=()
unload() {
  if ((${#loaders[@]})); then kill "${loaders[@]}"; fi
  loaders=()
}
trap unload EXIT
go build -o "$dir/flinklab" ./cmd/flinklab
cat >"$dir/kubernetes.yaml" <<'END'
name: case-on-kubernetes
mode: kubernetes-application
layers:
  file: {parallelism.default: 2, taskmanager.memory.process.size: 2g}
  cli: {parallelism.default: 5}
  code: {parallelism.default: 3}
  pod-template: {taskmanager.memory.process.size: 7Gi}
expect: {parallelism.default: code, taskmanager.memory.process.size@granted: file}
END

failed=0
for ((run = 1; run <= runs; run++)); do
  load=idle
  if ((run % 3 == 0)); then
    load=loaded
    for ((core = 0; core < $(getconf _NPROCESSORS_ONLN); core++)); do
      while :; do :; done &
      loaders+=($!)
    done
  fi
  started=$SECONDS result=same
  if ! "$dir/flinklab" run report "$dir/kubernetes.yaml" --out "$dir/$run" "$@" >"$dir/$run.log" 2>&1 || ! "$dir/flinklab" diff "$dir/1" "$dir/$run" >>"$dir/$run.log" 2>&1; then
    result="FAILED: see $dir/$run.log" failed=$((failed + 1))
  fi
  unload
  echo "run $run, $load, $((SECONDS - started)) s: $result"
done

echo "$((runs - failed)) of $runs runs passed with the same verdicts"
((failed == 0)) && rm -rf "$dir"
