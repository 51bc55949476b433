package validate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/provision/cache"
	"flinklab/harness/provision/kit"
	"flinklab/harness/run/ask"
	"flinklab/harness/run/lab"
)

const cacheKind = "validated"

// side is one of the two releases.
type side struct {
	name, spec string // its folder, and what --flink would take
	options    lab.Options
	lab        *lab.Lab
	kit        *kit.Kit
	cache      *cache.Cache
	// recalls is set for the older side. A candidate is run each time, since that is what was asked for, and is kept for when it is the older one.
	recalls bool
	out     string
}

func openSide(ctx context.Context, name, spec string, options lab.Options, modes []experiment.Mode) (s *side, err error) {
	s = &side{name: name, spec: spec, options: options}
	if s.cache, err = cache.Open(); err != nil {
		return nil, err
	}
	if s.lab, err = lab.New(ctx, options); err != nil {
		return nil, err
	}
	if len(modes) == 0 {
		modes = experiment.ModesWhere(func(spec experiment.ModeSpec) bool { return !spec.Platform.Optional })
	}
	if err := s.lab.Preflight([]string{spec}, modes...); err != nil {
		return nil, err
	}
	s.options.Sandbox.Runtime = s.lab.RuntimeName()
	s.kit, err = s.lab.Open(ctx, spec)
	return s, err
}

// readStock has the release load the file that it comes with. No run does, since each gets a file of its own.
func (s *side) readStock(ctx context.Context) (conffile.Folder, error) {
	classes, err := s.lab.Classes(ctx, s.kit, ask.Needs{})
	if err != nil {
		return conffile.Folder{}, err
	}
	folder, err := classes.Folder(s.kit.StockFile)
	return folder, errors.Join(err, classes.Close())
}

// cacheKey changes with all that could change the evidence of some runs.
func (s *side) cacheKey(name string, inputs any) string {
	return experiment.Digest([]any{s.kit.Flink.Digest, s.kit.Flink.Label, s.lab.Conditions(), name, inputs})
}

// runsLeft is the number of runs that both sides have to do, where each would do so many.
func (v *validation) runsLeft(name string, inputs any, each int) int {
	if _, found := v.older.cache.Find(cacheKind, v.older.cacheKey(name, inputs)); found {
		return each
	}
	return 2 * each
}

// folder is where the evidence of some runs lies, below the validation's own folder.
func (s *side) folder(name string) string { return path.Join(s.name, name) }

// obtain fills a folder of evidence, unless an interrupted validation or the cache has it. Only evidence that is sound is cached.
func (s *side) obtain(ctx context.Context, name string, inputs any, run func(dir string) (sound bool, err error)) (evidence.Folder, error) {
	dir, key := evidence.Folder(s.out).Path(s.folder(name)), s.cacheKey(name, inputs)
	if _, err := os.Stat(dir); err == nil {
		return evidence.Folder(dir), nil
	}
	partial := dir + ".partial"
	if err := cmp.Or(os.RemoveAll(partial), os.MkdirAll(filepath.Dir(dir), 0o755)); err != nil {
		return "", err
	}
	if entry, found := s.cache.Find(cacheKind, key); found && s.recalls {
		run = func(dir string) (bool, error) { return false, os.CopyFS(dir, os.DirFS(entry.Dir)) }
	}
	sound, err := run(partial)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	if sound { // A cache that cannot be written only costs time.
		_, _ = s.cache.Ensure(ctx, cacheKind, key, func(entry string) error { return os.CopyFS(entry, os.DirFS(partial)) })
	}
	return evidence.Folder(dir), os.Rename(partial, dir)
}
