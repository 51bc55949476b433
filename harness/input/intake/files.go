package intake

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/input/workload"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/given"
	"flinklab/harness/model/release"
	"flinklab/harness/model/setting"
)

// file is one of the user's configuration files.
type file struct {
	layer  setting.Layer
	path   string
	source *given.Source
	// name is the one under which Flink gets the file, and folder is what Flink makes of the folder that holds it.
	name   string
	folder conffile.Folder
	// within is the text of a manifest or a Compose file that holds it, if one does.
	within *workload.Text
}

// span is the file as a whole.
func (f file) span() given.Span {
	if f.within == nil {
		return f.source.Whole()
	}
	return f.within.Span()
}

func (f file) at(line int) given.Span {
	if f.within == nil {
		return f.source.Line(line)
	}
	start, _, _ := strings.Cut(strings.TrimSpace(f.source.LineText(line)), ":")
	return f.within.SpanOf(line-1, start)
}

func (s *Submission) readConf() error {
	client := s.request.Conf
	if client == "" && s.deployment == nil {
		client = s.confOf(s.job)
		if client != "" {
			s.assume(given.ConfFound, client)
		}
	}
	cluster := s.request.ClusterConf
	if s.deployment == nil && len(s.cluster) > 0 && cluster == "" && s.request.Conf == "" && s.confOf(s.cluster[0]) != client {
		cluster = s.confOf(s.cluster[0])
	}
	if cluster == "" {
		return s.readSide(setting.File, client)
	}
	return cmp.Or(s.readSide(setting.ClientFile, client), s.readSide(setting.ClusterFile, cluster))
}

// confOf is the folder that a command would read, if it is on this machine.
func (s *Submission) confOf(c command) string {
	dir := s.variableOf(c, "FLINK_CONF_DIR").text
	switch {
	case dir != "":
		dir = c.resolve(dir)
	case isFlinkHome(s.Flink):
		dir = filepath.Join(s.Flink, "conf")
	}
	if _, err := conffile.Find(dir); err != nil {
		return ""
	}
	return dir
}

func (s *Submission) readSide(layer setting.Layer, path string) error {
	if path == "" {
		return nil
	}
	paths, err := conffile.Find(path)
	if err != nil {
		return err
	}
	for _, path := range paths {
		f := file{layer: layer, path: s.renamed(path)}
		f.source, err = s.open(path, conffile.MaxSize)
		if err != nil {
			return err
		}
		if conffile.IsCDCPipeline(f.source.Content) {
			return fmt.Errorf("%s is %s", path, conffile.CDCPipeline)
		} else if kind := conffile.Foreign(f.source.Content); kind != "" {
			return fmt.Errorf("%s is %s, and not a configuration file of Flink's; give it with -f", path, kind)
		}
		if _, err = conffile.Parse(f.source.Content, conffile.SyntaxOf(path)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		s.files = append(s.files, f)
	}
	return nil
}

// folder is the configuration folder of one side, as Flink gets it.
func (s *Submission) folder(side setting.Layer) conffile.Files {
	files := conffile.Files{}
	for _, f := range s.files {
		if f.layer == side || f.layer == setting.File {
			files[f.name] = f.source.Content
		}
	}
	return files
}

func (s *Submission) askFolders(r release.Release) (err error) {
	for i, f := range s.files {
		s.files[i].name = nameFor(filepath.Base(f.path), r)
		if s.files[i].name != filepath.Base(f.path) {
			s.assume(given.ConfRenamed, f.path, s.files[i].name)
		}
	}
	for i, f := range s.files {
		s.files[i].folder, err = s.classes.Folder(s.folder(f.layer))
		if err != nil {
			return err
		}
	}
	return nil
}

// nameFor gives a copy such as prod.yaml a name under which the release reads it.
func nameFor(name string, r release.Release) string {
	if name == conffile.LegacyName || name == conffile.StandardName {
		return name
	}
	meant := usualName(name)
	if !slices.Contains(r.ConfFiles(), meant) {
		return r.ConfFile()
	}
	return meant
}

// usualName is the name that Flink has for files of this one's syntax.
func usualName(path string) string {
	return map[conffile.Syntax]string{conffile.Legacy: conffile.LegacyName, conffile.Standard: conffile.StandardName}[conffile.SyntaxOf(path)]
}

// addFiles gives Flink the user's files, and the release's own to a side that has none.
func (b *builder) addFiles() error {
	sides := []setting.Layer{setting.ClientFile, setting.ClusterFile}
	switch {
	case !b.Mode.Spec().HasClient() || b.job.isRequest():
		sides = sides[1:]
	case !b.Mode.Spec().Session && !b.leftover:
		sides = sides[:1]
	}
	for _, f := range b.files {
		if f.layer != setting.File && !slices.Contains(sides, f.layer) {
			b.assume(given.FileWithoutLayer, f.path, b.Mode, f.layer)
		} else if err := b.addFile(f); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	bare := slices.DeleteFunc(sides, func(side setting.Layer) bool {
		return slices.ContainsFunc(b.files, func(f file) bool { return f.layer == side || f.layer == setting.File })
	})
	if len(bare) == 0 {
		return nil
	}
	b.assume(given.StockConf)
	name := b.flink.Release.ConfFile()
	stock, err := conffile.Append(nil, conffile.SyntaxOf(name), b.flink.Stock)
	for _, side := range bare {
		b.setup.Files = append(b.setup.Files, experiment.File{Layer: side, Name: name, Text: string(stock)})
	}
	b.addStock("the release's file")
	return err
}

func (b *builder) addStock(origin string) {
	for _, entry := range b.flink.Stock {
		b.setup.Values = append(b.setup.Values, experiment.Value{Layer: setting.Stock, Key: entry.Key, Text: entry.Value, Origin: origin, Inline: true})
	}
}

func (b *builder) addFile(f file) error {
	syntax := conffile.SyntaxOf(f.name)
	parsed, err := conffile.Parse(f.source.Content, syntax)
	if err != nil {
		return err
	}
	if f.folder.Read != f.name {
		why := given.ReadsOtherName.Of(b.flink.Release.Version, b.flink.Release.ConfFile())
		if f.folder.Read != "" {
			why = given.ReadsOtherFile.Of(b.flink.Release.Version, f.folder.Read)
		}
		b.list(given.Value{Layer: f.layer, Span: f.span()}, given.Remark{Effect: given.FileNotRead, Reason: why, Inferred: f.folder.Guessed})
		b.setup.Files = append(b.setup.Files, experiment.File{Layer: f.layer, Name: f.name, Text: string(f.source.Content)})
		return nil
	}
	b.addIgnoredLines(f, parsed)
	inMap, times := b.addMapOptions(f, parsed.Entries), map[string]int{}
	for _, entry := range parsed.Entries {
		times[entry.Key]++
	}
	text, err := conffile.Edit(f.source.Content, syntax, func(entry conffile.Entry) (string, bool) {
		if inMap[entry.Key] {
			return entry.Value, true
		}
		return b.admitEntry(f, entry, times[entry.Key])
	})
	b.setup.Files = append(b.setup.Files, experiment.File{Layer: f.layer, Name: f.name, Text: string(text)})
	return err
}

// readFile reads no more than is needed to tell that a file is past its limit.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit+1))
}
