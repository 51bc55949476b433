package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"path"
	"strings"
)

// Files move through commands: the engine's own copy breaks on a file that changes meanwhile.

// writeScript reads a name, a mode and a size, each ended by NUL, then the content; and again.
const writeScript = `set -e
while IFS= read -rd '' name; do
  read -rd '' mode
  read -rd '' size
  [[ -d ${name%/*} ]] || mkdir -p "${name%/*}"
  [[ ! -e $name && ! -L $name ]] || rm -f "$name"
  dd of="$name" bs=64K count="$size" iflag=fullblock,count_bytes status=none
  chmod "$mode" "$name"
done`

// readScript prints the folder $1 as MIME parts with the boundary $2: a name, NUL, the content.
// It then waits for its input to end, as the engine drops output that is unread soon after an exit.
const readScript = `
cd -P -- "$1" && [[ $PWD == "$1" ]] || exit 44
boundary=$2
shopt -s dotglob nullglob
send() {
  local size
  flock -s 0 2>/dev/null # for TrimLogs
  size=$(stat -L -c %s /dev/stdin) || exit 1
  printf '\r\n--%s\r\n\r\n%s\0' "$boundary" "$1"
  head -c "$size" || exit 1
}
walk() {
  local name
  for name in "$1"*; do
    if [[ -L $name ]]; then continue
    elif [[ -d $name ]]; then walk "$name/"
    elif [[ -f $name ]]; then send "${name#./}" <"$name"
    fi
  done
}
walk ./
printf '\r\n--%s--\r\n' "$boundary"
read -r _ || true`

const exitNoFolder = 44 // of readScript

func (s *dockerSandbox) Write(ctx context.Context, files ...File) error {
	var input []io.Reader
	for _, file := range files {
		if _, _, err := splitScratch(file.Path); err != nil {
			return fmt.Errorf("write %s: %w", file.Path, err)
		}
		header := fmt.Sprintf("%s\x00%o\x00%d\x00", path.Clean(file.Path), file.permissions(), len(file.Content))
		input = append(input, strings.NewReader(header), bytes.NewReader(file.Content))
	}
	var stderr strings.Builder
	code, err := s.Exec(ctx, Command{
		Args: []string{"bash", "-c", writeScript}, Env: []string{"LC_ALL=C"},
		Stdin: io.MultiReader(input...), Stderr: &stderr,
	})
	if err == nil && code != 0 {
		return fmt.Errorf("write files: exit code %d: %s", code, strings.TrimSpace(stderr.String()))
	}
	return err
}

func (s *dockerSandbox) Read(ctx context.Context, dir string, each func(string, io.Reader) error) error {
	if _, _, err := splitScratch(dir); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	parts, output := io.Pipe()
	defer func() { _ = parts.Close() }()
	hold, release := io.Pipe()
	defer func() { _ = release.Close() }()

	boundary := rand.Text()
	go func() {
		var stderr strings.Builder
		code, err := s.Exec(ctx, Command{
			Args: []string{"bash", "-c", readScript, "read", path.Clean(dir), boundary}, Env: []string{"LC_ALL=C"},
			Stdin: hold, Stdout: output, Stderr: &stderr,
		})
		if code == exitNoFolder {
			err = fs.ErrNotExist
		} else if err == nil {
			err = fmt.Errorf("cut short with exit code %d: %s", code, strings.TrimSpace(stderr.String()))
		}
		output.CloseWithError(err) // seen only by a reader that has not had the last boundary
	}()
	return readParts(multipart.NewReader(parts, boundary), dir, each)
}

func readParts(parts *multipart.Reader, dir string, each func(string, io.Reader) error) error {
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { // a wrapped EOF means that the stream was cut
			return nil
		} else if err != nil {
			return fmt.Errorf("read %s: %w", dir, err)
		}
		content := bufio.NewReader(part)
		name, err := content.ReadSlice(0)
		if err != nil {
			return fmt.Errorf("read %s: %w", dir, err)
		}
		if err := each(string(name[:len(name)-1]), content); err != nil {
			return err
		}
	}
}
