package intake

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"flinklab/harness/analysis/explain"
	"flinklab/harness/codec/sqlfile"
	"flinklab/harness/input/cmdline"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
	"flinklab/harness/run/cluster"
	"flinklab/jobs"
)

// sqlFile is the file of sql-client.sh -i or -f.
type sqlFile struct {
	option, label string
	lines         sqlfile.Lines
	statements    []statement
}

// statement is a statement, and its part in the file.
type statement struct {
	sqlfile.Statement
	// submits is true where the client submits a job: in a statement set, only at its END.
	submits bool
}

func (f sqlFile) at(line int) string { return fmt.Sprintf("%s:%d", f.label, line) }

func submits(s statement) bool { return s.submits }

func (s *Submission) readSQL() error {
	s.sql = nil
	if s.job.Program != cmdline.SQLClient {
		return nil
	}
	for _, option := range []string{"i", "f"} {
		values := s.job.Values(option)
		if len(values) == 0 {
			continue
		}
		if w := s.job.words[values[0].Arg]; w.unknown != "" {
			return fmt.Errorf("%s: the file of -%s is not known: %s; %s", w.origin, option, w.unknown, w.supply())
		}
		path := s.job.resolve(values[0].Text)
		content, err := s.readSource(path, sqlfile.MaxSize)
		if err != nil {
			return fmt.Errorf("%s: the SQL file of -%s has to be at hand: %w", s.job.words[values[0].Arg].origin, option, err)
		}
		lines, err := sqlfile.Read(content)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		s.sql = append(s.sql, sqlFile{option: option, label: filepath.Base(path), lines: lines})
	}
	return nil
}

func (s *Submission) askSQL() error {
	otherDialect := false
	for i, f := range s.sql {
		found, err := s.classes.SQL(f.lines)
		if err != nil {
			return err
		}
		inSet := false
		for _, each := range found {
			switch {
			case each.Kind == sqlfile.Set && each.Key == "table.sql-dialect":
				otherDialect = !strings.EqualFold(each.Value, "default")
			case each.Kind == sqlfile.Refused && otherDialect: // Only the parser of Flink's own dialect was asked.
				each.Kind = sqlfile.Other
				if slices.ContainsFunc(each.Names, func(name string) bool { return strings.EqualFold(name, "INSERT") }) {
					each.Kind = sqlfile.Job
				}
			case each.Kind == sqlfile.Begin || each.Kind == sqlfile.End:
				inSet = each.Kind == sqlfile.Begin
			}
			isJob := !inSet && slices.Contains([]sqlfile.Kind{sqlfile.Job, sqlfile.Query, sqlfile.End}, each.Kind)
			s.sql[i].statements = append(s.sql[i].statements, statement{each, isJob})
		}
	}
	return nil
}

// sqlTarget finds a SET that changes the target before the first job.
func (s *Submission) sqlTarget() (target, origin string) {
	for _, f := range s.sql {
		for _, each := range f.statements {
			switch {
			case each.submits:
				return target, origin
			case each.Kind == sqlfile.Set && each.Key == cmdline.KeyTarget:
				target, origin = each.Value, f.at(each.Line)
			case each.Kind == sqlfile.Reset && (each.Key == "" || each.Key == cmdline.KeyTarget):
				target, origin = "", ""
			}
		}
	}
	return target, origin
}

// addSQLClient gives the client the user's files, up to the last job that one run can show.
func (b *builder) addSQLClient(l *line) error {
	l.dropOptions("i", "f", "j", "l", "hist", "e")
	b.setup.User.SQLClient, b.setup.User.Extra = true, map[string]string{}
	if b.target != "" {
		b.setup.Args = append(b.setup.Args, "-D"+cmdline.KeyTarget+"="+b.target)
	}
	if len(l.Values("i")) > 1 || len(l.Values("f")) > 1 {
		b.assume("The SQL client takes only the first -i and the first -f, so the others are left out.")
	}
	files := slices.Clone(b.sql)
	if !l.Has("f") && !l.Has("u") {
		files = append(files, sqlFile{option: "f"})
	}
	for i, f := range files {
		if f.option == "f" {
			files[i].statements = b.statementsToRun(f)
		}
		b.addSQLFile(files[i])
	}
	b.addTableOptions(files)
	b.setup.Args = append(b.setup.Args, l.kept(0, len(l.args))...)
	return nil
}

func (b *builder) addSQLFile(f sqlFile) {
	var statements []sqlfile.Statement
	for _, each := range f.statements {
		statements = append(statements, each.Statement)
		if why := f.fault(each); why != "" {
			b.listWithReason(f.input(each), explain.IgnoredLine, why, "")
		}
	}
	text := f.lines.Edit(statements, func(set sqlfile.Statement) (string, bool) {
		return b.admit(b.setInput(f, set))
	})
	if f.option == "f" && !slices.ContainsFunc(f.statements, func(s statement) bool { return s.submits || stopsClient(s) }) {
		b.assume("No statement that the SQL client runs starts a job, so a small aggregation is added.")
		text += strings.Join(append(slices.Clone(jobs.Tables), jobs.Insert("")), ";\n") + ";\n"
	}
	path := cluster.InputDir + "/" + f.option + ".sql"
	b.setup.User.Extra[path], b.setup.Args = text, append(b.setup.Args, "-"+f.option, path)
}

// fault says why the client does not run a statement. It is empty if it does.
func (f sqlFile) fault(s statement) string {
	switch {
	case s.Kind == sqlfile.Refused && strings.HasPrefix(f.lines[s.From-1], byteOrderMark):
		return "Flink's parser refuses the byte-order mark at the start of the file: save the file without it"
	case s.Kind == sqlfile.Refused:
		return "Flink's parser refuses the statement that starts here, and the SQL client stops at it"
	case s.Kind == sqlfile.Several:
		return "the SQL client ends a statement only at a ; that ends its line, so it sends several as one here, which Flink refuses"
	case s.Kind == sqlfile.Incomplete:
		return "the SQL client finds no end to the statement that starts here, so it runs nothing from here on, and reports no error. " +
			"An open quote does that, even in a // comment, and so does a comment after the last ; on its line"
	}
	return ""
}

func stopsClient(s statement) bool { return s.Kind == sqlfile.Refused || s.Kind == sqlfile.Several }

func (f sqlFile) input(s statement) explain.Input {
	return explain.Input{Value: experiment.Value{Layer: setting.Set, Key: s.Key, Text: s.Value, Origin: f.at(s.Line)}}
}

// statementsToRun cuts the file of -f after the last job that one run can show, and lists what is cut off.
func (b *builder) statementsToRun(f sqlFile) []statement {
	reached, why := b.reach(f)
	count := reached
	for count > 0 && !f.statements[count-1].submits {
		count--
	}
	if count == 0 {
		count = reached
		if count < len(f.statements) && stopsClient(f.statements[count]) {
			count++ // With no job before it, Flink's refusal is the answer.
		}
	}
	for i, each := range f.statements[count:] {
		input := f.input(each)
		input.Partial = true // What is cut off competes with no value that was tested.
		switch {
		case count+i == reached && f.fault(each) != "":
			b.listWithReason(f.input(each), explain.IgnoredLine, f.fault(each), "")
		case each.submits:
			b.listWithReason(input, verdict.NotTested, "this job was not run, since "+why, "")
		case each.Kind != sqlfile.Set:
		case count > reached || slices.ContainsFunc(f.statements[count+i:], func(s statement) bool { return s.submits || stopsClient(s) }):
			b.listWithReason(input, verdict.NotTested, "is for a job that was not run, since "+why, "")
		default:
			b.listWithReason(f.input(each), explain.TooLate, "it stands after the last statement that starts a job", "")
		}
	}
	return f.statements[:count]
}

// reach counts the statements that one run can go through, and says why it ends there.
func (b *builder) reach(f sqlFile) (count int, why string) {
	waits := slices.ContainsFunc(b.brief.Inputs, func(input explain.Input) bool { return makesClientWait(input.Key, input.Text) })
	for i, each := range f.statements {
		waits = waits || (each.Kind == sqlfile.Set && makesClientWait(each.Key, each.Value))
		switch {
		case f.fault(each) != "" || each.Kind == sqlfile.Quit:
			return i, "the SQL client stops at " + f.at(each.Line)
		case each.Kind == sqlfile.Begin && !slices.ContainsFunc(f.statements[i:], submits):
			b.listWithReason(f.input(each), explain.IgnoredLine, "this statement set has no END, so the SQL client never submits it", "")
			return i, "the statement set at " + f.at(each.Line) + " has no END"
		case !each.submits:
		case !b.Mode.Spec().Session:
			return i + 1, fmt.Sprintf("each job gets a cluster of its own in mode %s", b.Mode)
		case waits || each.Kind == sqlfile.Query:
			return i + 1, "the SQL client waits for the end of the job at " + f.at(each.Line)
		}
	}
	return len(f.statements), ""
}

func makesClientWait(key, value string) bool {
	return key == "table.dml-sync" && strings.EqualFold(value, "true")
}

// setInput also finds a RESET that takes the value back before any job has had it.
func (b *builder) setInput(f sqlFile, set sqlfile.Statement) explain.Input {
	input := f.input(statement{Statement: set})
	passed := false
	for _, other := range b.sql {
		for _, each := range other.statements {
			switch {
			case !passed:
				passed = other.option == f.option && each.Line == set.Line
			case each.submits:
				return input
			case each.Kind == sqlfile.Reset && (each.Key == "" || each.Key == set.Key):
				input.ResetAt = other.at(each.Line)
				return input
			}
		}
	}
	return input
}

// addTableOptions lists the options of tables that may compete with one of Flink's.
func (b *builder) addTableOptions(files []sqlFile) {
	named := map[string]bool{}
	for _, f := range files {
		for _, each := range f.statements {
			for _, name := range each.Names {
				named[name] = true
			}
		}
	}
	for _, f := range files {
		for _, each := range f.statements {
			for _, option := range each.Options {
				input := explain.Input{Value: experiment.Value{Layer: setting.With, Key: option.Key, Text: option.Value, Origin: f.at(option.Line)}, Spelling: option.Table}
				switch {
				case !strings.HasSuffix(option.Key, "parallelism") && !strings.HasSuffix(option.Key, "idle-timeout"):
				case named[option.Table] || each.submits:
					b.give(input)
				default:
					input.Partial = true
					b.listWithReason(input, verdict.NotTested, "is an option of the table "+option.Table+", which no job of this run uses", "")
				}
			}
		}
	}
}
