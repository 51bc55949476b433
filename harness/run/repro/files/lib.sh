# shellcheck shell=bash
# The plumbing of run.sh: finding the cluster, waiting for it, and stopping it.

out=$PWD/out
running=() # the processes in the background

# logged PATTERN prints the last word of the logs' last match.
logged() { cat "$out"/logs/* 2>/dev/null | grep -aEo "$1" | tail -n 1 | grep -Eo '[^ ]+$'; }

# address is that of the REST API of the cluster that run.sh started, and never another's.
address() { logged '(Rest endpoint listening at|Found Web Interface) [^ ]+'; }

application() { logged 'Submitted application application_[0-9_]+'; }

# rest PATH [CURL OPTION]...
rest() {
  local at
  at=$(address) && curl -fsS --noproxy '*' --max-time 20 "${@:2}" "http://$at$1" && echo
}

job() { rest /jobs/overview | grep -Eo '"jid":"[0-9a-f]+' | cut -d '"' -f 4; }

# await PATH PATTERN waits until REST's reply matches, a process ends, or PATIENCE seconds have passed.
await() {
  local pid deadline=$((SECONDS + ${PATIENCE:-180}))
  until [[ $(rest "$1" 2>/dev/null) =~ $2 ]]; do
    for pid in ${running[@]+"${running[@]}"}; do
      kill -0 "$pid" 2>/dev/null || return 1
    done
    if ((SECONDS > deadline)); then
      echo "Gave up waiting for $2 in $1." >&2
      return 1
    fi
    sleep 1
  done
}

ports_with_metrics() {
  local port
  for port; do
    if [[ $(curl -s --noproxy '*' --max-time 5 "http://localhost:$port/metrics") == *' flink_'* ]]; then
      echo "port $port serves Flink's metrics"
    else
      echo "port $port does not"
    fi
  done
}

hint_at_logs() { echo "For the containers' logs: yarn logs -applicationId $(application)"; }

# end_application asks a cluster on YARN to shut down, and waits until it no longer answers.
end_application() {
  local deadline=$((SECONDS + 60))
  rest /cluster -X DELETE >/dev/null 2>&1 || return 0
  while ((SECONDS < deadline)) && rest /overview >/dev/null 2>&1; do sleep 1; done
}

stop() {
  local status=$?
  set +e
  if ((status != 0)); then
    echo "Stopped early. The last causes in $out/logs:"
    grep -ahE '^(Caused by|Exception in|\[ERROR\]|[a-z.]+\.[A-Za-z]*(Exception|Error))' "$out"/logs/* | tail -n 15
  fi
  if application >/dev/null; then
    ((status == 0)) || hint_at_logs
    end_application
  fi
  if ((${#running[@]})); then
    kill "${running[@]}" 2>/dev/null
    wait
  fi
  exit "$status"
}
