package intake

import (
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/given"
	"flinklab/harness/model/setting"
)

var (
	// A value with a backslash is spelt in another way than the job gets it, so it cannot be followed.
	parameterLine = regexp.MustCompile(`^\x{FEFF}?\s*([\w.-]+)\s*[=:\s]\s*([^\\]*?)\s*$`)
	longOption    = regexp.MustCompile(`^--?([\w.-]+)(?:=(.*))?$`)
)

// addParameters lists the job's own arguments, and the lines of its properties files, that may hold an option of Flink's.
func (b *builder) addParameters() {
	if b.runsTestJob() {
		return
	}
	args := b.job.ProgramArgs
	for i, arg := range args {
		match := longOption.FindStringSubmatch(arg.Text)
		if match == nil || arg.Arg < 0 || strings.HasPrefix(arg.Text, "-D") {
			continue
		}
		if text := match[2]; text != "" || i+1 == len(args) {
			b.addParameter(match[1], text, b.job.words[arg.Arg].span)
		} else if next := args[i+1]; next.Arg >= 0 && b.job.words[next.Arg].unknown == "" {
			b.addParameter(match[1], next.Text, b.job.words[next.Arg].span)
		}
	}
	for _, path := range b.copies.paths {
		if !strings.HasSuffix(path, ".properties") {
			continue
		}
		source, err := b.open(path, conffile.MaxSize)
		if err != nil {
			continue // The copying reports what cannot be read.
		}
		for number := 1; source.LineStart(number) < len(source.Content); number++ {
			if match := parameterLine.FindStringSubmatch(source.LineText(number)); match != nil && !strings.HasSuffix(source.LineText(number-1), `\`) {
				b.addParameter(match[1], match[2], source.Line(number))
			}
		}
	}
}

// addParameter keeps one whose key ends like an option, since a job often takes a prefix off.
func (b *builder) addParameter(key, text string, span given.Span) {
	isListed := slices.ContainsFunc(b.listed.Inputs, func(input given.Input) bool { return input.Key == key && input.Span == span })
	for rest := key; strings.Contains(rest, ".") && !isListed && text != ""; _, rest, _ = strings.Cut(rest, ".") {
		if b.flink.Catalogue.Has(rest) || b.flink.Catalogue.Nearest(rest) != "" {
			b.listed.Parameters = append(b.listed.Parameters, given.Input{Value: given.Value{Layer: setting.Code, Key: key, Text: text, Span: span}})
			return
		}
	}
}
