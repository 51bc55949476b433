#!/bin/bash
# Stands in for java as $JAVA_HOME/bin/java, so it is reached by Flink's scripts and in containers and pods alike.
# It records how each Flink process was started, and adds the tracer and the tuning, without touching a layer.
real='' tracer='' held_back='' writes_to='' python_bin='' archived_classpath='' keeps_conf='' logging='' most_taskmanagers=1 most_memory=0
flags=() stock_modules=() harness=() any_jvm_tuning=() tuning=() collector=()
declare -A archives
# shellcheck source=/dev/null
. "${0%/bin/java}/settings"
export PATH=${python_bin:+$python_bin:}$PATH

# In a container from an image, that image's Java runs. It may be of any version, and passes over an archive that does not fit it.
if [[ -n ${FLINKLAB_IMAGE_JAVA-} ]]; then
  real=$(readlink -f "$(command -v "$FLINKLAB_IMAGE_JAVA")") tuning=("${any_jvm_tuning[@]}")
  [[ -e ${real%/bin/java}/lib/modules ]] || flags=() archives=() # Java 8 takes neither.
fi

# Sets "fitted" to these options, less those with which a JVM would not start in the sandbox, and with a place for what it writes.
fit() {
  fitted=()
  local option file
  for option; do
    [[ $option =~ $held_back ]] && continue
    if [[ $option =~ $writes_to ]]; then
      file=${BASH_REMATCH[3]}
      [[ $file == /work/* ]] || file=/work/standin/jvm$file
      option=${BASH_REMATCH[1]}$file${option#"${BASH_REMATCH[0]}"}
      [[ $option == -Djava.io.tmpdir=* ]] || file=${file%/*}
      mkdir -p "$file"
    fi
    fitted+=("$option")
  done
}
for name in ${held_back:+JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS}; do
  [[ -n ${!name-} ]] || continue
  read -ra fitted <<<"${!name}"
  fit "${fitted[@]}"
  export "$name=${fitted[*]}"
done

role='' folder=/work/cluster heap=0
args=("$@")
for ((i = 0; i < ${#args[@]}; i++)); do
  case ${args[i]} in
    -XX:+Use*GC | -Xmn* | -XX:*New*=*) collector=() ;;
    -Xshare:on) archives=() ;; # With this, an archive that does not fit would end the JVM.
    -Xmx*[0-9]) heap=${args[i]#-Xmx} ;;
    org.apache.flink.*.BashJavaUtils) role=launcher ;;
    org.apache.flink.*.CliFrontend | org.apache.flink.*.SqlClient | org.apache.flink.*.SqlGateway | flinklab.job.*) role=client folder=/work/job ;;
    org.apache.flink.*SessionCli) role=session ;;
    org.apache.flink.*.HistoryServer) role=historyserver ;;
    org.apache.flink.*Entry[pP]oint) role=jobmanager ;;
    org.apache.flink.*Runner) role=taskmanager ;;
  esac
  [[ -z $role ]] || break
done
[[ -n $role ]] || exec "$real" "$@"

added=() archive=${archives[${FLINKLAB_IMAGE_JAVA:+image-}$role]-}
if ((${#tuning[@]})); then
  added+=("${tuning[@]}" "${collector[@]}" ${archive:+"-XX:SharedArchiveFile=$archive"})
fi
# The launcher also just prints the file for the scripts, which is no use of any option.
if [[ $role == launcher && ${args[i + 1]} != GET_* ]]; then
  ((${#tuning[@]})) || exec "$real" "$@"
  # Each script asks for that again, so the answer for the same files is kept.
  read -r digest _ < <(cd "${args[i + 3]}" && { echo "${args[i + 1]}" "${args[@]:i+4}" && sha256sum ./*.yaml; } 2>&1 | sha256sum)
  printed=/tmp/flinklab-launcher-$digest
  [[ ! -e $printed ]] || exec cat "$printed"
  set -o pipefail
  "$real" "${added[@]}" "$@" 2>&1 | tee "$printed.$$" && mv "$printed.$$" "$printed"
  exit
fi

set -o noclobber
n=1
disk_is_full=122 # process.go knows this code
until { true >"$folder/jvm/$role-$n.args"; } 2>/dev/null; do
  [[ -e $folder/jvm/$role-$n.args ]] || exit $disk_is_full
  ((n++))
done
set +o noclobber
printf '%s\n' "$@" >"$folder/jvm/$role-$n.args" || exit $disk_is_full
((n > 1)) || echo -n $$ >"/tmp/flinklab-$role.pid"

# An entrypoint or an operator has written this file, so only now can it be seen.
if [[ -n $keeps_conf && $role != launcher ]] && ((n == 1)); then
  mkdir -p "$folder/$keeps_conf/$role"
  for name in config.yaml flink-conf.yaml; do
    [[ ! -e ${FLINK_CONF_DIR-}/$name ]] || cat "$FLINK_CONF_DIR/$name" >"$folder/$keeps_conf/$role/$name"
  done
fi

# Up to Java 15, a module that is not opened costs only a warning.
if ((${#stock_modules[@]})) && [[ $role != launcher ]] && grep -qsE '^JAVA_VERSION="(1[6-9]|[2-9][0-9])' "${real%/bin/java}/release"; then
  given="${args[*]:0:i} ${JAVA_TOOL_OPTIONS-} ${_JAVA_OPTIONS-} ${JDK_JAVA_OPTIONS-}"
  for flag in "${stock_modules[@]}"; do
    [[ $given == *"${flag#*=}"* ]] || echo "$flag" >>"$folder/jvm/$role-$n.lacks"
  done
fi

# Of all its memory, a TaskManager fills only the network's buffers as it starts.
network=0
[[ $* =~ taskmanager\.memory\.network\.min=([0-9]+)b ]] && network=${BASH_REMATCH[1]}
if [[ $role == taskmanager ]] && ((n > most_taskmanagers || network > most_memory)); then
  echo held >"$folder/jvm/$role-$n.held"
  exec sleep infinity
fi
if ((heap > most_memory)); then # The last of each option counts, so such a heap is only reserved.
  args=("${args[@]:0:i}" -Xms128m -XX:-AlwaysPreTouch "${args[@]:i}")
  ((i += 2))
  set -- "${args[@]}"
fi
if [[ -n ${CONTAINER_ID-} && -n $archive && -n $archived_classpath ]]; then
  # An archive is tied to the paths of its jars, and YARN runs copies of the same jars.
  export CLASSPATH=$archived_classpath:$CLASSPATH
fi
if [[ -n $held_back ]]; then
  fit "${args[@]:0:i}"
  if [[ -n $logging && $role == *manager ]]; then
    fitted+=("-Dlog4j.configurationFile=file:$logging" -Dconsole.log.level=ALL)
    args=("${args[@]:0:i+1}" "${harness[@]}" "${args[@]:i+1}")
  fi
  set -- "${fitted[@]}" "${args[@]:i}"
fi
exec "$real" "${flags[@]}" "${added[@]}" ${tracer:+"-javaagent:$tracer=$folder/trace/$role-$n.jsonl"} "$@"
