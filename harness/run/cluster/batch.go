package cluster

import (
	"context"
	"io/fs"
	"os"

	"flinklab/harness/sandbox"
)

// Batch writes many small files at once, and holds few large ones in memory. It does nothing after its first error.
type Batch struct {
	box   sandbox.Sandbox
	files []sandbox.File
	bytes int
	err   error
}

// NewBatch starts a batch of files for a sandbox.
func NewBatch(box sandbox.Sandbox) *Batch { return &Batch{box: box} }

// Copy adds a file of the host.
func (b *Batch) Copy(ctx context.Context, host, inside string, mode fs.FileMode) {
	if b.err == nil {
		var content []byte
		content, b.err = os.ReadFile(host)
		b.Add(ctx, sandbox.File{Path: inside, Content: content, Mode: mode})
	}
}

// Add adds a file.
func (b *Batch) Add(ctx context.Context, file sandbox.File) {
	const enough = 16 << 20
	b.files, b.bytes = append(b.files, file), b.bytes+len(file.Content)
	if b.bytes > enough {
		_ = b.Flush(ctx) // The last call reports it.
	}
}

// Flush writes what is left, and returns the first error.
func (b *Batch) Flush(ctx context.Context) error {
	if b.err == nil && len(b.files) > 0 {
		b.err = b.box.Write(ctx, b.files...)
	}
	b.files, b.bytes = nil, 0
	return b.err
}
