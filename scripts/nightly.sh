#!/usr/bin/env bash
# The steps of the nightly workflow. docs/nightly.md describes them.
set -euo pipefail

readonly flinklab=${FLINKLAB:-flinklab}
readonly runtime=${NIGHTLY_RUNTIME:-auto}
readonly shards=${NIGHTLY_SHARDS:-3}
readonly dir=${NIGHTLY_DIR:-nightly}
readonly baseline=${NIGHTLY_BASELINE:-.github/nightly-baseline.tar.gz}
readonly summary=${GITHUB_STEP_SUMMARY:-/dev/null}
# Lists may have spaces, commas or line breaks between their words.
IFS=$' ,\t\r\n' read -rd '' -a flinks <<<"${NIGHTLY_FLINKS:-1.18 1.19 1.20 2.2 2.3}" || true
IFS=$' ,\t\r\n' read -rd '' -a suites <<<"${NIGHTLY_SUITES:-report regressions precedence}" || true

refuse() {
  echo "nightly: $*" >&2
  exit 2
}

# tell writes its input to the log and to the job's summary.
tell() { tee -a "$summary"; }

# name_of spells a Flink for a folder, an artifact and a cache key.
name_of() { echo "${1//[^A-Za-z0-9.-]/_}"; }

step_matrix() {
  local flink index jobs=''
  for flink in "${flinks[@]}"; do
    [[ $flink =~ ^[A-Za-z0-9._:/+@%~=-]+$ ]] || refuse "NIGHTLY_FLINKS takes versions, series and plain URLs, not $(printf %q "$flink")"
    for ((index = 1; index <= shards; index++)); do
      jobs+=",{\"flink\":\"$flink\",\"name\":\"$(name_of "$flink")\",\"shard\":$index}"
    done
  done
  echo "jobs=[${jobs#,}]"
  printf -v flink '"%s",' "${flinks[@]}"
  echo "flinks=[${flink%,}]"
  echo "week=$(date -u +%G-%V)"
}

step_fetch() { "$flinklab" fetch --flink="$1" --runtime="$runtime"; }

step_run() {
  "$flinklab" run --flink="$1" --runtime="$runtime" --shard="$2/$shards" --retries=1 \
    --out="$dir/shards/$(name_of "$1")-$2" -- "${suites[@]}"
}

step_validate() {
  "$flinklab" validate --quick --runtime="$runtime" --retries=1 --out="$dir/validated/$(name_of "$1")" --format=markdown -- "$1" | tell
}

# The merged report knows a missing shard by the others of its Flink, so a Flink that lost them all is noticed only here.
check_shards() {
  local flink index status=0
  for flink in "${flinks[@]}"; do
    for ((index = 1; index <= shards; index++)); do
      if [[ ! -e $dir/shards/$(name_of "$flink")-$index/run.json ]]; then
        printf '**Shard %d/%d of Flink %s is missing.**\n\n' "$index" "$shards" "$(name_of "$flink")"
        status=3
      fi
    done
  done
  return "$status"
}

step_merge() {
  local status=0
  check_shards | tell || status=$?
  "$flinklab" report "$dir/shards" --out="$dir/merged" --format=markdown | tell
  return "$status"
}

step_compare() {
  if [[ ! -e $baseline ]]; then
    echo '**There is no baseline, so nothing was compared.** docs/nightly.md says how to accept one.' | tell
    return
  fi
  rm -rf "$dir/baseline"
  mkdir -p "$dir/baseline"
  tar -xzf "$baseline" -C "$dir/baseline"
  "$flinklab" diff "$dir/baseline" "$dir/merged" --out="$dir/diff" --format=markdown | tell
}

# The baseline is the shards themselves, since the merged folder only points at them.
step_accept() {
  if ! check_shards || ! "$flinklab" report "$dir/shards"; then
    refuse "only a whole night with no fail and nothing undecided can be the baseline"
  fi
  COPYFILE_DISABLE=1 tar -czf "$baseline.partial" -C "$dir/shards" .
  mv "$baseline.partial" "$baseline"
  echo "Wrote $baseline. Commit it."
}

[[ $shards =~ ^[1-9][0-9]?$ ]] || refuse "NIGHTLY_SHARDS takes a number from 1 to 99"
((${#flinks[@]} && ${#suites[@]})) || refuse "NIGHTLY_FLINKS and NIGHTLY_SUITES must each name something, or be unset"
case "${1:-} $#" in
  'matrix 1' | 'fetch 2' | 'run 3' | 'validate 2' | 'merge 1' | 'compare 1' | 'accept 1') "step_$1" "${@:2}" ;;
  *) refuse "usage: nightly.sh matrix | fetch FLINK | run FLINK SHARD | validate FLINK | merge | compare | accept" ;;
esac
