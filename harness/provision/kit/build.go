package kit

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flinklab/harness/badinput"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/provision/cache"
	"flinklab/harness/sandbox"
	"flinklab/jobs"
)

// Equip makes the kit ready to run the test jobs. Platforms and AddArchives may then add to it.
func (w Workshop) Equip(ctx context.Context, k *Kit) error {
	if err := w.attachRuntime(k); err != nil {
		return err
	}
	k.Mounts, k.Archives, k.Addons = k.Mounts[:1], map[string]string{}, map[string]Addon{} // a kit may be equipped again, for other uses
	jdk := k.Runtime.JDK().Key
	compiled, err := w.Make(ctx, k, "jobs", "Compiling PriorityTest for Flink "+k.Flink.Label,
		[]string{k.Flink.Digest, jdk, "for Java 8", jobs.Digest("job", "tracer", jobs.FlowPackage)}, func(b Bench) error {
			if err := b.Compile(k.FlinkClasspath(), "job", "tracer", jobs.FlowPackage); err != nil {
				return err
			}
			if err := b.SaveJar("job", ""); err != nil {
				return err
			}
			return b.SaveJar("tracer", "Premain-Class: "+jobs.AgentClass+"\n")
		})
	if err != nil {
		return err
	}
	k.Mount(compiled, jobsDir)
	if k.FetchedGateway() {
		k.Mount(k.gateway, GatewayDir)
	}
	return nil
}

// Bare gives a kit of the same Flink with nothing added, for a sandbox that runs no cluster.
func (w Workshop) Bare(k *Kit) (*Kit, error) {
	bare := *k
	bare.Mounts, bare.Archives, bare.Addons = []sandbox.Mount{k.Mounts[0]}, map[string]string{}, map[string]Addon{}
	return &bare, w.attachRuntime(&bare)
}

func (w Workshop) attachRuntime(k *Kit) error {
	runtime, err := w.Runtime()
	if err != nil {
		return err
	}
	k.Runtime = runtime
	if err := k.Release.CheckJava(runtime.JDK().Major); err != nil {
		return badinput.Errorf("%w; choose another with --java-home or --image", err)
	}
	return nil
}

func (w Workshop) addCatalogue(ctx context.Context, k *Kit) error {
	entry, err := w.Make(ctx, k, "catalogue", "Listing the options of Flink "+k.Flink.Label,
		[]string{k.Flink.Digest, jobs.Digest("tools", jobs.FlowPackage)}, func(b Bench) error {
			classpath := append(k.FlinkClasspath(), k.Jars("opt", "flink-sql-client")...)
			classpath = append(classpath, k.Jars("opt", "flink-python")...)
			if err := b.Compile(classpath, "tools", jobs.FlowPackage); err != nil {
				return err
			}
			if err := b.Java("-cp", strings.Join(classpath, ":")+":"+classesDir, jobs.CatalogueClass, resultsDir, FlinkHome); err != nil {
				return err
			}
			return b.saveResults()
		})
	if err != nil {
		return cmp.Or(k.damagedJar(), err)
	}
	k.CatalogueFile, k.UsesFile = filepath.Join(entry.Dir, "options.json"), filepath.Join(entry.Dir, "uses.json")
	data, err := os.ReadFile(k.CatalogueFile)
	if err == nil {
		k.Catalogue, err = setting.ParseCatalogue(data)
	}
	return err
}

// damagedJar names a jar that cannot be opened, as Java's own error does not.
func (k *Kit) damagedJar() error {
	return fs.WalkDir(os.DirFS(k.Flink.Home), ".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) != ".jar" {
			return err
		}
		jar, err := zip.OpenReader(filepath.Join(k.Flink.Home, name))
		if err != nil {
			return badinput.Errorf("cannot use %s: its %s is damaged: %w", k.Flink.Source, name, err)
		}
		return jar.Close()
	})
}

// Make returns a cache entry, which build fills from a sandbox of the kit if it is not there yet.
func (w Workshop) Make(ctx context.Context, k *Kit, kind, title string, inputs []string, build func(Bench) error) (cache.Entry, error) {
	return w.Store.Cache.Ensure(ctx, kind, experiment.Digest(inputs), func(dir string) (err error) {
		if k.Runtime == nil {
			if err := w.attachRuntime(k); err != nil {
				return err
			}
		}
		done := w.Store.Progress.Step(title)
		defer func() { done(err) }()
		const longest = 10 * time.Minute
		ctx, cancel := context.WithTimeout(ctx, longest)
		defer cancel()
		box, err := k.Runtime.Start(ctx, k.Mounts...)
		if err != nil {
			return err
		}
		defer func() { _ = box.Close() }()
		if err := box.Write(ctx, sandbox.File{Path: classesDir + "/.keep"}, sandbox.File{Path: resultsDir + "/.keep"}); err != nil {
			return err
		}
		return build(Bench{ctx: ctx, box: box, java: box, jdk: k.Runtime.JDK(), dir: dir})
	})
}

const (
	classesDir = sandbox.Work + "/classes"
	resultsDir = sandbox.Work + "/results"
)

// Bench is a sandbox in which one cache entry is made.
type Bench struct {
	ctx  context.Context
	box  sandbox.Sandbox
	java sandbox.Executor // where Java runs
	jdk  sandbox.JDK
	dir  string
}

// Write creates files in the sandbox.
func (b Bench) Write(files ...sandbox.File) error { return b.box.Write(b.ctx, files...) }

// SaveOutput runs a program, and keeps what it prints in a file of the cache entry.
func (b Bench) SaveOutput(name string, args ...string) error {
	output, err := b.output(b.box, args...)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.dir, name), output, 0o644)
}

func (b Bench) run(args ...string) error {
	_, err := b.output(b.box, args...)
	return err
}

func (b Bench) output(in sandbox.Executor, args ...string) ([]byte, error) {
	var output bytes.Buffer
	code, err := in.Exec(b.ctx, sandbox.Command{Args: args, Stdout: &output, Stderr: &output})
	if err == nil && code != 0 {
		const shown = 3000
		return nil, fmt.Errorf("%s exited with code %d:\n%s", filepath.Base(args[0]), code, output.Bytes()[max(0, output.Len()-shown):])
	}
	return output.Bytes(), err
}

// Java runs a JVM to its end.
func (b Bench) Java(args ...string) error {
	_, err := b.output(b.java, append([]string{b.jdk.Home + "/bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}, args...)...)
	return err
}

func (b Bench) writeSources(packages ...string) ([]string, error) {
	var files []sandbox.File
	var paths []string
	for _, source := range jobs.Sources(packages...) {
		files = append(files, sandbox.File{Path: sandbox.Work + "/src/" + source.Name, Content: source.Content})
		paths = append(paths, files[len(files)-1].Path)
	}
	return paths, b.box.Write(b.ctx, files...)
}

// Compile compiles some Java packages below flinklab.
func (b Bench) Compile(classpath []string, packages ...string) error {
	sources, err := b.writeSources(packages...)
	if err != nil {
		return err
	}
	javac := []string{b.jdk.Home + "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-d", classesDir, "-cp", strings.Join(classpath, ":")}
	if b.jdk.Major > 8 { // The Java of a user's image may be older than the sandbox's.
		javac = append(javac, "--release", "8")
	}
	return b.run(append(javac, sources...)...)
}

// SaveJar packs the compiled classes of one package, and some further files.
func (b Bench) SaveJar(name, manifest string, further ...sandbox.File) error {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	add := func(entry string, content io.Reader) error {
		w, err := archive.Create(entry)
		if err == nil {
			_, err = io.Copy(w, content)
		}
		return err
	}
	for _, file := range slices.Insert(further, 0, sandbox.File{Path: "META-INF/MANIFEST.MF", Content: []byte("Manifest-Version: 1.0\n" + manifest)}) {
		if err := add(file.Path, bytes.NewReader(file.Content)); err != nil {
			return err
		}
	}
	prefix := "flinklab/" + name
	err := b.box.Read(b.ctx, classesDir+"/"+prefix, func(class string, content io.Reader) error { return add(prefix+"/"+class, content) })
	if err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.dir, name+".jar"), jar.Bytes(), 0o644)
}

func (b Bench) saveResults() error {
	return b.box.Read(b.ctx, resultsDir, evidence.Folder(b.dir).Copy)
}
