package lab

import (
	"context"
	"fmt"
	"sync"

	"flinklab/harness/provision/kit"
	"flinklab/harness/run/ask"
)

// sharedClasses keeps a JVM for each release and each set of platforms, since a platform's libraries change how a command is read.
type sharedClasses struct {
	sync.Mutex
	withSQL bool
	open    map[string]*ask.Classes
}

// ShareClasses makes the JVMs that Classes starts outlive their callers, until the function that it gives is called.
func (l *Lab) ShareClasses(withSQL bool) (closeAll func()) {
	l.shared = &sharedClasses{withSQL: withSQL, open: map[string]*ask.Classes{}}
	return func() {
		for _, classes := range l.shared.open {
			classes.Shared = false
			_ = classes.Close() // The sandbox ends with this process at the latest.
		}
		l.shared = nil
	}
}

func (l *Lab) sharedClassesOf(ctx context.Context, k *kit.Kit, needs ask.Needs) (*ask.Classes, error) {
	l.shared.Lock()
	defer l.shared.Unlock()
	needs.SQLClient = needs.SQLClient || l.shared.withSQL
	key := fmt.Sprint(k.Flink.Digest, needs)
	if classes := l.shared.open[key]; classes != nil && !classes.HasEnded() {
		return classes, nil
	}
	classes, err := ask.Open(ctx, l.workshop, k, needs, l.options.Timeout)
	if err == nil {
		classes.Shared, l.shared.open[key] = true, classes
	}
	return classes, err
}
