#!/usr/bin/env bash
# Stands in for java as out/java/bin/java, so that no layer of the configuration has to be touched.
# It saves each Flink process's arguments, and adds the flags in out/java/flags and the tracer, if that was built.
out=${0%/java/bin/java}
real=$(<"$out"/java/real)
[[ -x $real ]] || real=java # A pod has the Java of its image.

main='' added=()
for arg; do
  if [[ $arg == org.apache.flink.* || $arg == flinklab.job.* ]]; then
    main=${arg##*.}
    break
  fi
done
# BashJavaUtils also just prints the file for the scripts, which is no use of any option.
if [[ -z $main || ($main == BashJavaUtils && $* != *'BashJavaUtils GET_'*) ]]; then
  exec "$real" "$@"
fi

[[ $main == BashJavaUtils ]] || printf '%s\n' "$@" >"$out/jvm/$main-$$.args"
read -ra added <"$out"/java/flags
[[ ! -e $out/tracer.jar ]] || added+=("-javaagent:$out/tracer.jar=$out/trace/$main-$$.jsonl")
[[ ! -d $out/snapshot ]] || added+=("-Dflinklab.snapshot=$out/snapshot")
exec "$real" "${added[@]}" "$@"
