#!/bin/bash
# Answers "METHOD PORT PATH" with the HTTP reply from loopback, "FILE - PATH" with a file, and "PROBE PORT ADDRESS"
# with a word if something listens there. Each answer ends in NUL.
# One long-lived shell does this, as starting a process in a container costs more than the request.
export LC_ALL=C
trap '' PIPE
patience=$1 jobmanager=$2
while read -r method port path; do
  answer=''
  if [[ $method == FILE ]]; then
    IFS= read -r -d '' answer <"$path"
  elif [[ $method == PROBE ]]; then
    : 3<>"/dev/tcp/$path/$port" && answer=open
  elif exec 3<>"/dev/tcp/127.0.0.1/$port" || { [[ $jobmanager != 127.0.0.1 ]] && exec 3<>"/dev/tcp/$jobmanager/$port"; }; then
    printf '%s %s HTTP/1.0\r\nHost: localhost\r\nConnection: close\r\nContent-Length: 0\r\n\r\n' "$method" "$path" >&3
    IFS= read -r -d '' -t "$patience" answer <&3
    exec 3<&-
  fi
  printf '%s\0' "$answer"
done 2>/dev/null
