#!/usr/bin/env bash
# Compiles all of jobs/, with every warning an error, against the oldest, the default and the newest Flink.
set -euo pipefail
cd "$(dirname "$0")/.."

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

fetched=$(go run ./cmd/flinklab fetch --stock --mode yarn-application 1.18.1 1.19.3 2.3.0)
hadoop=$(sed -n 's/^hadoop-[^ ]* //p' <<<"$fetched")

grep -v '^hadoop-' <<<"$fetched" | while read -r version home; do
  echo "javac against Flink $version"
  javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -proc:none -d "$classes" \
    -cp "$home/lib/*:$hadoop/client/*:$hadoop/cluster/*" jobs/src/main/java/flinklab/*/*.java jobs/src/main/java/flinklab/*/*/*.java
done
