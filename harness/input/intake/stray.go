package intake

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// This file reports the arguments that Flink does not take for what they were meant to be.

var (
	optionStart = regexp.MustCompile(`^--?[A-Za-z]`)
	// optionName matches a name only where no value can be glued to it, since reports show names as they are.
	optionName = regexp.MustCompile(`^(?:(-y?D)|(--[A-Za-z][A-Za-z.-]*|-[A-Za-z]{1,4})(?:=|$))`)
)

func (b *builder) addStrayArguments() {
	for _, c := range b.cluster {
		b.addMisplacedOptions(c)
		b.addIgnoredWords(c, setting.Session)
	}
	b.brief.Inputs = append(b.brief.Inputs, b.foreignOptions...)
	for _, option := range b.job.Options {
		// The run itself shows what becomes of an option that stands for a key.
		meant, isSetting := settingAt(b.job.Settings, option.First)
		if option.Unused && !isSetting {
			b.brief.Inputs = append(b.brief.Inputs, b.unusedOption(option))
		} else if option.Unused {
			b.mark(meant, func(input *explain.Input) { input.Ignored = b.unusedOption(option).Reason })
		}
	}
	switch {
	case b.job.Program == cmdline.SQLClient:
		b.addIgnoredWords(b.job, "")
	case b.jarIsMistaken() && !b.job.Has("j") && optionStart.MatchString(b.job.Jar.Text):
		b.addUnknownOption()
	default:
		b.markSplitValue()
		b.addLookAlikes()
	}
}

// mark changes the input that was made of a setting of the job's command.
func (b *builder) mark(s cmdline.Setting, change func(*explain.Input)) {
	for i, input := range b.brief.Inputs {
		if input.Value == b.job.input(s).Value || input.Inline && input.Spelling == s.Spelling && input.Key == s.Key && input.Text == s.Value {
			change(&b.brief.Inputs[i])
		}
	}
}

// markSplitValue finds the value whose rest Flink takes for the jar, as in -Dsize=2 gb job.jar.
func (b *builder) markSplitValue() {
	c := b.job
	jarFollows := slices.ContainsFunc(c.ProgramArgs, func(arg cmdline.Value) bool { return strings.HasSuffix(arg.Text, ".jar") })
	for _, s := range c.Settings {
		if b.jarIsMistaken() && jarFollows && s.Arg+1 == c.Jar.Arg && s.Offset >= 0 {
			b.mark(s, func(input *explain.Input) { input.Stray = c.Jar.Text })
		}
	}
}

func settingAt(settings []cmdline.Setting, first int) (cmdline.Setting, bool) {
	if at := slices.IndexFunc(settings, func(s cmdline.Setting) bool { return s.First == first }); at >= 0 {
		return settings[at], true
	}
	return cmdline.Setting{}, false
}

// wordsInput is an input for words that stand for no key. If they start with an option, its name takes the key's place.
func (c command) wordsInput(first, last int, layer setting.Layer) explain.Input {
	text := strings.Join(texts(c.words[first:last+1]), " ")
	name := ""
	if match := optionName.FindStringSubmatch(c.words[first].text); match != nil {
		name = match[1] + match[2]
	}
	return explain.Input{
		Value: experiment.Value{Layer: layer, Key: name, Text: strings.TrimLeft(text[len(name):], " ="), Origin: c.words[first].origin},
		// An input with such a spelling is not taken for a misspelt key.
		Spelling: "argument",
	}
}

func (s *Submission) unusedOption(option cmdline.Option) explain.Input {
	c := s.job
	input := c.wordsInput(option.First, option.Last, setting.Flag)
	input.Key, input.Text = option.Spelling, ""
	if meant, isSetting := settingAt(c.Settings, option.First); isSetting {
		input = c.input(meant)
	}
	why := "nothing names a target that takes it"
	if c.Target != "" {
		why = fmt.Sprintf("the target is %s (%s)", c.Target, s.originOfTarget())
	}
	input.Kind, input.Reason = explain.Dropped, fmt.Sprintf("Flink's client ignores %s here: %s", option.Spelling, why)
	return input
}

func (b *builder) addMisplacedOptions(c command) {
	for _, misplaced := range c.Misplaced {
		input := c.wordsInput(misplaced.Arg, misplaced.Arg, setting.Session)
		if meant := cmdline.Scan(c.Program, texts(c.words[:misplaced.Arg+1]), misplaced.Arg); len(meant) > 0 {
			input = c.input(meant[0])
			input.Layer = setting.Session
		}
		b.listWithReason(input, explain.Dropped, fmt.Sprintf(
			"%s takes this word for its host or port; its options must start with a -D that is a word of its own, as in -D key=value", c.Program), "")
	}
}

// addIgnoredWords reports every argument from the one at which a program that runs no jar stops reading.
func (b *builder) addIgnoredWords(c command, layer setting.Layer) {
	if len(c.ProgramArgs) == 0 {
		return
	}
	stop := c.ProgramArgs[0].Arg
	name := cmp.Or(c.wordsInput(stop, stop, layer).Key, fmt.Sprintf("its argument number %d", stop+1))
	for first := stop; first < len(c.words); {
		last := c.lastOfOption(first)
		input := c.wordsInput(first, last, cmp.Or(layer, setting.Flag))
		if meant, isSetting := settingAt(c.LookAlikes, first); isSetting {
			input, last = c.input(meant), meant.Arg
			input.Layer = cmp.Or(layer, input.Layer)
		}
		switch {
		case c.Program == cmdline.StartCluster:
			input.Inferred = true
			b.listWithReason(input, explain.Dropped, string(c.Program)+" takes no arguments", "")
		case first > stop:
			b.listWithReason(input, explain.Dropped, fmt.Sprintf("%s stops reading at %s, and ignores the rest", c.Program, name), "")
		default:
			b.listWithReason(input, explain.UnknownKey, b.noOption(c, first)+". Flink stops reading there, and ignores the rest", "")
		}
		first = last + 1
	}
}

// lastOfOption is the index of the last word before the next option, or before a jar.
func (c command) lastOfOption(first int) int {
	last := first
	for last+1 < len(c.words) && !optionStart.MatchString(c.words[last+1].text) && !strings.HasSuffix(c.words[last+1].text, ".jar") {
		last++
	}
	return last
}

func (b *builder) noOption(c command, arg int) string {
	name := c.wordsInput(arg, arg, "").Key
	if name == "-yD" && name != c.words[arg].text && c.Program == cmdline.Flink {
		return fmt.Sprintf("%s needs a space before its key, as in %[1]s key=value", name)
	}
	return fmt.Sprintf("%s is no option of bin/%s in Flink %s: delete it", cmp.Or(name, "this word"), c.Program, b.flink.Release.Version)
}

// addUnknownOption reports an option that bin/flink takes for the jar. The options after it are in their right place.
func (b *builder) addUnknownOption() {
	c, at := b.job, b.job.Jar.Arg
	input := c.wordsInput(at, c.lastOfOption(at), setting.Flag)
	b.listWithReason(input, explain.UnknownKey, b.noOption(c, at)+". Flink takes it for the jar", "")
	for _, s := range c.LookAlikes {
		later := c.input(s)
		later.Partial = true
		b.listWithReason(later, verdict.NotTested, "stands after "+cmp.Or(input.Key, "an unknown option")+", where Flink stopped reading options", "")
	}
}

// addLookAlikes reports the program's arguments that look like options of Flink's.
func (b *builder) addLookAlikes() {
	c := b.job
	if len(c.LookAlikes) == 0 {
		return
	}
	place := "after " + c.Jar.Text + ", which Flink takes for the jar, so it is an argument of the program"
	if c.Program != cmdline.Flink || c.Has("j") || c.Jar.Arg < 0 {
		place = fmt.Sprintf("where %s has stopped reading options, so it is an argument of the program", c.Program)
	}
	for _, s := range c.LookAlikes {
		input := c.input(s)
		switch {
		case b.jarIsMistaken():
			why := fmt.Sprintf("it stands after the stray word %q (%s), which Flink takes for the jar", c.Jar.Text, c.words[c.Jar.Arg].origin)
			b.listWithReason(input, explain.AfterJar, why, "remove that word, or quote the value that it belongs to")
		case b.isSpeltForFlink(s):
			b.listWithReason(input, explain.AfterJar, "it stands "+place+" and no setting", "")
		case mayBeMeantForFlink(s):
			input.MayBeTheJobs = true
			b.listWithReason(input, verdict.NotTested, "stands "+place+". The job may read it as its own; if it is meant for Flink, move it before", "")
		}
	}
}

// isSpeltForFlink reports whether an argument is spelt in a way that a job's own arguments seldom are.
func (b *builder) isSpeltForFlink(s cmdline.Setting) bool {
	switch {
	case s.Layer == setting.CLI:
		return b.flink.Catalogue.Has(s.Key)
	case s.Key == cmdline.KeyTarget:
		_, known := modeOf(s.Value)
		return known && slices.ContainsFunc(experiment.Platforms, func(p *experiment.Platform) bool { return p.IsMentioned(s.Value) })
	}
	return slices.ContainsFunc(experiment.Platforms, func(p *experiment.Platform) bool { return p.IsMentioned(s.Spelling) })
}

// mayBeMeantForFlink leaves out the flags of one letter, such as -s and -t, which most programs have of their own.
func mayBeMeantForFlink(s cmdline.Setting) bool {
	if s.Spelling == "-p" {
		return isNumber(s.Value)
	}
	return s.Layer == setting.CLI || (len(s.Spelling) > len("-s") && !slices.Contains([]string{"--classpath", "--host", "--target"}, s.Spelling))
}
