package sandbox

import (
	"context"
	"strconv"
)

// trimScript punches a hole between the first and the last $1 bytes of each large file.
// Read locks a file, and takes it as far as it then goes. Meanwhile only later bytes are freed.
const trimScript = `
keep=$1
shift
declare -A being_read
while sleep 0.5; do
  while IFS= read -rd '' file; do
    {
      flock -n 9 && being_read[$file]= from=$keep || from=
      size=$(stat -L -c %s /dev/fd/9)
      from=${from:-${being_read[$file]:=$((size + keep))}}
      ((size - keep <= from)) || fallocate -p -o "$from" -l $((size - keep - from)) /dev/fd/9
    } 9<"$file"
  done < <(find "$@" -type f -size +$((3 * keep))c -print0)
done`

// TrimLogs frees the disk space between the two ends of every large file in dirs, until ctx or the sandbox ends.
// The files keep their size, so their writers notice nothing, and the middle reads as zeros.
func TrimLogs(ctx context.Context, box Sandbox, end int, dirs ...string) {
	// Where this fails, the logs only take more room.
	_, _ = box.Exec(ctx, Command{Args: append([]string{"bash", "-c", trimScript, "trim", strconv.Itoa(end)}, dirs...)})
}
