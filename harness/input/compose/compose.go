// Package compose reads Compose files with Compose's own library, and ties what they give each service to its file and line.
package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"
	"go.yaml.in/yaml/v4"

	"flinklab/harness/codec/yamlnode"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/given"
)

func init() { logrus.SetOutput(io.Discard) } // The library would log among the progress lines.

// ProfilesVariable names the profiles that are switched on.
const ProfilesVariable = "COMPOSE_PROFILES"

// Project is what some Compose files describe together.
type Project struct {
	// Services are in the order of their lines. Disabled ones belong to a profile that is off.
	Services, Disabled []workload.Container
	Assumptions        []given.Reason
}

// Opener reads and parses a further file.
type Opener func(path string) (*workload.File, error)

// Call is how Compose is called, apart from its files. What is empty is as Compose has it by default.
type Call struct {
	// Environment, as NAME=VALUE, comes before the EnvFiles.
	Environment, EnvFiles []string
	Profiles, Services    []string
	Dir                   string
}

// Is reports whether a document has one of the keys that start a Compose file.
func Is(document *yaml.Node) bool {
	return slices.ContainsFunc(strings.Fields("services include networks volumes configs"), func(key string) bool { return yamlnode.Child(document, key) != nil })
}

// Read merges files as docker compose does.
func Read(files []*workload.File, call Call, open Opener) (Project, error) {
	r := &reader{open: open, files: slices.Clone(files)}
	var err error
	if r.dir, err = filepath.Abs(cmp.Or(call.Dir, filepath.Dir(files[0].Absolute))); err != nil {
		return Project{}, err
	}
	if dotEnv := filepath.Join(r.dir, ".env"); call.EnvFiles == nil && isFile(dotEnv) {
		call.EnvFiles = []string{dotEnv}
	}
	env := types.NewMapping(call.Environment)
	fromFiles, err := dotenv.GetEnvFromFile(env, call.EnvFiles)
	if err != nil {
		return Project{}, errors.New(withoutValues(err))
	}
	env = env.Merge(fromFiles)
	if r.env = env; call.Profiles == nil {
		call.Profiles = strings.Split(env[ProfilesVariable], ",")
	}
	details := types.ConfigDetails{WorkingDir: r.dir, Environment: env}
	for _, file := range files {
		details.ConfigFiles = append(details.ConfigFiles, types.ConfigFile{Filename: cmp.Or(file.Absolute, file.Whole().Path), Content: file.Text})
		if err := r.openNamedBy(file); err != nil {
			return Project{}, err
		}
	}
	load := func(more types.Mapping) (*types.Project, error) {
		details.Environment = env.Clone().Merge(more)
		return loader.LoadWithContext(context.Background(), details, func(options *loader.Options) {
			name, isGiven := env["COMPOSE_PROJECT_NAME"]
			options.SetProjectName(cmp.Or(name, loader.NormalizeProjectName(filepath.Base(r.dir)), "default"), isGiven)
			// The variables of a service that is not started need not be at hand.
			options.SkipResolveEnvironment, options.Profiles = true, call.Profiles
		})
	}
	project, err := load(nil)
	if err != nil {
		return Project{}, cmp.Or(r.neededVariable(env, load), r.located(err))
	}
	found := Project{Assumptions: r.unsetVariables(env)}
	if call.Services == nil {
		found.Disabled = r.containers(project, project.DisabledServices)
	} else if project, err = project.WithServicesEnabled(call.Services...); err == nil {
		project, err = project.WithSelectedServices(call.Services)
	}
	if err != nil {
		return Project{}, r.located(err)
	}
	found.Services = r.containers(project, project.Services)
	return found, nil
}

// reader finds lines. The library keeps none.
type reader struct {
	dir   string
	env   types.Mapping
	open  Opener
	files []*workload.File // The later ones count for more.
}

func (r *reader) containers(project *types.Project, services types.Services) []workload.Container {
	names := slices.SortedFunc(maps.Keys(services), func(a, b string) int { return cmp.Or(r.find(a).Node.Line-r.find(b).Node.Line, strings.Compare(a, b)) })
	var all []workload.Container
	for _, name := range names {
		all = append(all, r.container(project, services[name]))
	}
	return all
}

// neededVariable blames a failure on an unset variable, if the files load once the unset ones have values, and not without this one.
func (r *reader) neededVariable(env types.Mapping, load func(more types.Mapping) (*types.Project, error)) error {
	const most = 20
	unset := slices.DeleteFunc(r.unsetVariables(env), func(a given.Reason) bool { return a.Code != given.ComposeUnset })
	values := types.Mapping{}
	for _, variable := range unset {
		name := variable.Args[1].Text
		values[name] = "./a"
		if strings.Contains(name, "PORT") || strings.Contains(name, "REPLICAS") {
			values[name] = "1"
		}
	}
	if _, err := load(values); err != nil {
		return nil
	}
	for _, variable := range unset[:min(len(unset), most)] {
		place, name := variable.Args[0].Text, variable.Args[1].Text
		delete(values, name)
		if _, err := load(values); err != nil {
			return fmt.Errorf("%s: %s is not set, and Compose does not take this line without it; supply it with --var %[2]s=VALUE", place, name)
		}
	}
	return nil
}

// unsetVariables tells of those that Compose replaces by nothing.
func (r *reader) unsetVariables(env types.Mapping) (assumptions []given.Reason) {
	for _, file := range r.files {
		used := template.ExtractVariables(map[string]any{"": string(file.Text)}, nil)
		for _, name := range slices.Sorted(maps.Keys(used)) {
			line := file.Find(regexp.MustCompile(`(^|[^$])\$(\{` + regexp.QuoteMeta(name) + `\}|` + regexp.QuoteMeta(name) + `\b)`))
			switch _, isSet := env[name]; {
			case isSet || line == 0:
			case name != strings.ToUpper(name): // It may be the rest of a password with a $ in it.
				assumptions = append(assumptions, given.ComposeDollar.Of(file.Line(line)))
			default:
				assumptions = append(assumptions, given.ComposeUnset.Of(file.Line(line), name))
			}
		}
	}
	return assumptions
}

var (
	fieldPath = regexp.MustCompile(`\bservices[.\[]([\w.-]+)|service "([^"]+)"`)
	// quotedValue matches a piece of a user's text in a message. The names of fields are in single quotes.
	quotedValue = regexp.MustCompile(`(?s)(variable name|quoted value|Invalid template:|invalid spec:|invalid syntax|cannot (?:construct|unmarshal|decode)|unexpected type).*`)
	errorList   = regexp.MustCompile(`(decoding failed due to the following error\(s\)|errors):\s+`)
	strayField  = regexp.MustCompile(`additional properties '([^']+)'`)
	lineInYAML  = regexp.MustCompile(`(?:\bline |\bL)(\d+)`)
)

// withoutValues is a message of the library, less what it quotes. That may be a secret.
func withoutValues(err error) string {
	// A list of errors starts on the line after its heading.
	message, _, _ := strings.Cut(errorList.ReplaceAllString(err.Error(), ""), "\n")
	return quotedValue.ReplaceAllString(message, "$1")
}

// located gives an error of the library the line of the field that it names.
func (r *reader) located(err error) error {
	message, origin := withoutValues(err), r.files[0].Whole()
	if match := fieldPath.FindStringSubmatch(message); match != nil {
		path := strings.Split(strings.Trim(match[1]+match[2], "."), ".")
		if stray := strayField.FindStringSubmatch(message); stray != nil {
			path = append(path, stray[1])
		}
		origin = r.find(path[0], path[1:]...).Span()
	} else if match := lineInYAML.FindStringSubmatch(err.Error()); match != nil && len(r.files) == 1 {
		origin.Line, _ = strconv.Atoi(match[1]) // The pattern lets only a number through.
	}
	return fmt.Errorf("%s: Compose does not take this file: %s", origin, r.withoutQuotes(message))
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}
