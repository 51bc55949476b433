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

const (
	operatorKind     = "operator"
	operatorImageDir = "/flink-kubernetes-operator"
	operatorForms    = "--kubernetes-operator takes a version that Maven has, image:NAME, or a folder with the operator's shaded jar and its flink-kubernetes-standalone jar"
)

var (
	operatorVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
	operatorJar     = regexp.MustCompile(`^flink-kubernetes-operator-(\d.*)-shaded\.jar$`)
	standaloneJar   = regexp.MustCompile(`^flink-kubernetes-standalone-\d[\d.]*(-SNAPSHOT)?\.jar$`)
)

// Operator is a folder of the cache with the jars of the Flink Kubernetes operator.
type Operator struct {
	cache.Entry
	Version string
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
	jars, err := operatorJarsIn(entry.Dir)
	if err != nil {
		return Operator{}, err
	}
	return Operator{Entry: entry, Version: operatorJar.FindStringSubmatch(filepath.Base(jars[0]))[1]}, nil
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
		jars := []artifact{{".", "org.apache.flink", "flink-kubernetes-operator", name + ":shaded"}, {".", "org.apache.flink", "flink-kubernetes-standalone", name}}
		return job{kind: operatorKind, key: name, what: "the Kubernetes operator " + name, download: true, build: func(dir string) (string, error) {
			return "", fetchJars(ctx, dir, jars)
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
	for _, wanted := range []*regexp.Regexp{operatorJar, standaloneJar} {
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
	jars, err := operatorJarsIn(dir)
	if err != nil {
		return nil, err
	}
	jar, err := zip.OpenReader(jars[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(jars[0]), err)
	}
	defer func() { _ = jar.Close() }()
	names, _ := fs.Glob(jar, "META-INF/fabric8/*.flink.apache.org-v1.yml") // the pattern is well-formed
	for _, name := range names {
		var definition struct {
			APIVersion string         `json:"apiVersion" yaml:"apiVersion"`
			Kind       string         `json:"kind"`
			Metadata   map[string]any `json:"metadata"`
			Spec       map[string]any `json:"spec"`
		}
		text, err := fs.ReadFile(jar, name)
		if err = errors.Join(err, yaml.Unmarshal(text, &definition)); err != nil {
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
	if len(definitions) == 0 {
		return nil, fmt.Errorf("%s holds no CustomResourceDefinition", filepath.Base(jars[0]))
	}
	return definitions, nil
}
