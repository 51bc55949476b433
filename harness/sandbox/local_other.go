//go:build !linux

package sandbox

import (
	"context"
	"errors"
)

// Init does nothing here: only Linux has local sandboxes.
func Init() {}

func openLocal(context.Context, string) (Runtime, error) {
	return nil, errors.New("the local runtime needs Linux namespaces, which this system lacks: " +
		"start a Docker engine, such as Docker Desktop, and use --runtime docker")
}
