#!/usr/bin/env bash
# record.sh NAME RUN copies a saved run to testdata/recordings/NAME, less the files and lines that no verdict needs.
set -euo pipefail
(($# == 2)) || { echo 'usage: record.sh NAME RUN' >&2 && exit 2; }
target=$(dirname "$0")/../testdata/recordings/$1
mkdir -p "$target"
cp -r "$2/." "$target"
cd "$target"
rm -rf report.* junit.xml summary.md repro ./*/conf ./*/yarn/yarn-site.xml ./*/logs/{yarn,client}.log ./*/logs/*manager*.{out,err} \
  ./*/jvm/{launcher,client,session}-* ./*/job/job.properties ./*/logs/session.out ./*/logs/*_db_LOG

keys=$(grep -oE '"key": "[^"@]+' run.json | cut -d'"' -f4 | sort -u | paste -sd'|')
keep() {
  local file
  for file in "${@:2}"; do
    if [[ -e $file ]]; then sed -Ei "/$1/!d" "$file"; fi
  done
}
keep "property: ($keys),|Using restart back off|^[^0-9[:space:]]" ./*/logs/*.log
keep "\"event\":\"(hooked|started|end)\"|\"key\":\"($keys)\"" ./*/trace/*.jsonl
sed -i '/"sizes": {$/,/}/c\  "sizes": {}' ./*/record.json # of logs that were just trimmed
sed -i '/^--add-\|^-Dlog/d' ./*/jvm/*.args
for echoes in ./*/rest/jobmanager-config.json; do
  printf '[%s]\n' "$(grep -oE "\{\"key\":\"($keys)\",[^}]*\}" "$echoes" | paste -sd,)" >"$echoes"
done
for catalogue in catalogue/*.json; do
  options=$(sed -E 's/^\[//; s/\]$//; s/,(\{"key":)/\n\1/g' "$catalogue" | grep -E "\"($keys|parallelism.default|taskmanager.cpu.cores)\"")
  printf '[\n%s\n]\n' "${options//$'\n'/$',\n'}" >"$catalogue"
done
find . -empty -delete
