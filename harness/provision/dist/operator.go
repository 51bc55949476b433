package dist

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"flinklab/harness/badinput"
	"flinklab/harness/provision/cache"
	"flinklab/harness/sandbox"
)

// DefaultOperator is the release of the Flink Kubernetes operator that is fetched where none is named.
const DefaultOperator = "1.15.0"

// OperatorClass is its main class.
const OperatorClass = "org.apache.flink.kubernetes.operator.FlinkOperator"

const (
	operatorKind     = "operator"
	operatorImageDir = "/flink-kubernetes-operator"
	operatorForms    = "--kubernetes-operator takes a version that Maven has, image:NAME, or a folder with the operator's shaded jar and its flink-kubernetes-standalone jar"
)

var (
	operatorVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
	operatorJar     = regexp.MustCompile(`^flink-kubernetes-operator-(\d.*?)(-shaded)?\.jar$`)
	shadedJar       = regexp.MustCompile(`^flink-kubernetes-operator-\d.*-shaded\.jar$`)
	standaloneJar   = regexp.MustCompile(`^flink-kubernetes-standalone-\d[\d.]*(-SNAPSHOT)?\.jar$`)
)

// Operator is a folder of the cache with the jars of the Flink Kubernetes operator.
type Operator struct {
	cache.Entry
	Version string
	// Java is the oldest that can run it.
	Java int
}

// OperatorJars gets the operator that the store names.
func (s Store) OperatorJars(ctx context.Context) (Operator, error) {
	j, err := s.operatorJob(ctx)
	if err != nil {
		return Operator{}, err
	}
	entry, err := s.ensure(ctx, j)
	if err != nil {
		return Operator{}, fmt.Errorf("%w\n%s", err, operatorForms)
	}
	const classOffset = 44 // A class file's version, less that of its Java.
	main, err := readOperatorFiles(entry.Dir, strings.ReplaceAll(OperatorClass, ".", "/")+".class")
	if err != nil {
		return Operator{}, err
	}
	jars, _ := fs.Glob(os.DirFS(entry.Dir), "flink-kubernetes-operator-[0-9]*.jar") // the pattern is well-formed
	if len(jars) == 0 || len(main[0]) < 8 {
		return Operator{}, fmt.Errorf("%s has no whole jar of the operator", j.what)
	}
	return Operator{Entry: entry, Version: operatorJar.FindStringSubmatch(jars[0])[1], Java: int(main[0][7]) - classOffset}, nil
}

// readOperatorFiles reads the files that match a pattern in the operator's own jars: the shaded one, or the plain one and that of its API.
func readOperatorFiles(dir, pattern string) (contents [][]byte, err error) {
	jars, _ := fs.Glob(os.DirFS(dir), "flink-kubernetes-operator-*.jar") // the patterns are well-formed
	for _, name := range jars {
		jar, err := zip.OpenReader(filepath.Join(dir, name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		files, _ := fs.Glob(jar, pattern)
		for _, file := range files {
			content, readErr := fs.ReadFile(jar, file)
			contents, err = append(contents, content), errors.Join(err, readErr)
		}
		if err = errors.Join(err, jar.Close()); err != nil || len(contents) > 0 {
			return contents, err
		}
	}
	return nil, fmt.Errorf("the operator's jars hold no %s", pattern)
}

// CheckOperator refuses a name that cannot be an operator's. Whether Maven or the engine has it shows only when it is fetched.
func (s Store) CheckOperator() error {
	if strings.HasPrefix(s.Operator, imagePrefix) {
		return nil
	}
	_, err := s.operatorJob(context.Background())
	return err
}

func (s Store) operatorJob(ctx context.Context) (job, error) {
	name := cmp.Or(s.Operator, DefaultOperator)
	if operatorVersion.MatchString(name) {
		// A release publishes no shaded jar.
		jars := []artifact{{".", "org.apache.flink", "flink-kubernetes-operator", name}, {".", "org.apache.flink", "flink-kubernetes-standalone", name}}
		return job{kind: operatorKind, key: name, what: "the Kubernetes operator " + name, download: true, build: func(dir string) (string, error) {
			return "", fetchJars(ctx, dir, jars, jars[0])
		}}, nil
	}
	if image, isImage := strings.CutPrefix(name, imagePrefix); isImage {
		id, err := sandbox.ImageID(ctx, image, s.Offline)
		return job{kind: operatorKind, key: id, what: "the Kubernetes operator from " + name, build: func(dir string) (string, error) {
			return "", copyOperatorFromImage(ctx, id, dir)
		}}, err
	}
	jars, err := operatorJarsIn(name)
	if err != nil {
		return job{}, badinput.Errorf("%w; %s", err, operatorForms)
	}
	j, err := copyJob(jars, "the Kubernetes operator from "+name)
	j.kind = operatorKind
	return j, err
}

func copyOperatorFromImage(ctx context.Context, id, dir string) error {
	stream, err := sandbox.CopyFromImage(ctx, id, operatorImageDir)
	if err != nil {
		return err
	}
	unpacked := cache.Scratch(dir)
	if err := errors.Join(unpackTar(ctx, stream, unpacked, func(header *tar.Header) bool { return header.Typeflag != tar.TypeSymlink }), stream.Close()); err != nil {
		return err
	}
	jars, err := operatorJarsIn(unpacked)
	if err != nil {
		return errors.New("the image has no operator in " + operatorImageDir)
	}
	return copyPrograms(jars, dir)
}

// operatorJarsIn finds the shaded jar, and then the one for the standalone mode. They may lie deeper, as in the folder of a build.
func operatorJarsIn(dir string) (jars []string, err error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%q is no version, and no such folder exists", dir)
	}
	var found []string
	for _, pattern := range []string{"*.jar", "*/*.jar", "*/target/*.jar"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are well-formed
		found = append(found, names...)
	}
	for _, wanted := range []*regexp.Regexp{shadedJar, standaloneJar} {
		at := slices.IndexFunc(found, func(name string) bool { return wanted.MatchString(filepath.Base(name)) })
		if at < 0 {
			return nil, fmt.Errorf("%s lacks a jar of the operator", dir)
		}
		jars = append(jars, filepath.Join(dir, found[at]))
	}
	return jars, nil
}

// OperatorDefinitions gives, as JSON, the CustomResourceDefinitions that the operator in a folder brings in its jar.
func OperatorDefinitions(dir string) (definitions [][]byte, err error) {
	texts, err := readOperatorFiles(dir, "META-INF/fabric8/*.flink.apache.org-v1.yml")
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		var definition struct {
			APIVersion string         `json:"apiVersion" yaml:"apiVersion"`
			Kind       string         `json:"kind"`
			Metadata   map[string]any `json:"metadata"`
			Spec       map[string]any `json:"spec"`
		}
		if err := yaml.Unmarshal(text, &definition); err != nil {
			return nil, err
		}
		// Nothing is scaled here, and the operator's own build takes this part out of one definition, where it is invalid.
		versions, _ := definition.Spec["versions"].([]any)
		for _, version := range versions {
			unstructured.RemoveNestedField(version.(map[string]any), "subresources", "scale")
		}
		text, err = json.Marshal(definition)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, text)
	}
	return definitions, nil
}
