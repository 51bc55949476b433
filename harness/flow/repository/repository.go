// Package repository takes all the jobs of a repository through one command, and makes one report of their answers.
package repository

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"flinklab/harness/analysis/baseline"
	"flinklab/harness/badinput"
	"flinklab/harness/flow/explainer"
	"flinklab/harness/input/project"
	"flinklab/harness/model/given"
	"flinklab/harness/run/lab"
	"flinklab/reports"
)

// Jobs are some jobs, and what the command line says of them all.
type Jobs struct {
	project.Project
	// IsWhole means that they are all of the repository.
	IsWhole bool
	// All has every job of the repository, where those are known.
	All []project.Job
	// Options have the flags. Of their request only the Flink counts, and the jars that are added to each job's.
	Options explainer.Options
}

// OptionsOf gives what explains one of the jobs.
func (j Jobs) OptionsOf(job project.Job) explainer.Options {
	options := j.alone(job)
	for _, other := range j.All {
		if other.ID() == job.ID() {
			continue
		}
		if other.Conf != "" && other.Conf == job.Conf {
			options.Sharers = append(options.Sharers, other.ID())
		}
		if options.Fix && slices.ContainsFunc(other.Read, func(path string) bool { return slices.Contains(job.Read, path) }) {
			options.Others = append(options.Others, explainer.Other{Name: other.ID(), Options: j.alone(other), Read: other.Read})
		}
	}
	return options
}

func (j Jobs) alone(job project.Job) explainer.Options {
	options := j.Options
	options.Request = job.Request
	options.Libs = slices.Concat(job.Request.Libs, j.Options.Libs)
	for _, assignment := range job.Request.Vars { // No message may quote them.
		options.Command = append(slices.Clip(options.Command), "--var", assignment)
	}
	if j.Options.Flink != "" {
		options.Flink = j.Options.Flink
	}
	if j.Flink != "" {
		options.DefaultFlink = j.Flink
	}
	return options
}

// Scope says which entries of a baseline a report on the jobs can confirm.
func (j Jobs) Scope(report reports.Report) baseline.Scope {
	scope := baseline.Scope{All: j.IsWhole && len(report.Incomplete) == 0}
	for i, job := range j.Jobs {
		if report.Jobs != nil && (report.Jobs[i].Error != "" || report.Jobs[i].Report.ExitCode() == reports.ExitUndecided) {
			scope.All = false
			continue
		}
		scope.Read = append(scope.Read, job.Read...)
		// A file with several jobs is no one's own.
		if len(job.Choices) < 2 {
			scope.Own = append(scope.Own, given.FromHere(job.Inputs()[0]))
		}
	}
	return scope
}

// FolderOf is where a job's evidence lies, in that of a command on several.
func FolderOf(name string) string { return filepath.Join("jobs", url.PathEscape(name)) }

// Step answers for one job.
type Step func(name string, flow *explainer.Explainer) (reports.Report, error)

// Check asks the classes of each release about all of its jobs.
func (j Jobs) Check(ctx context.Context, l *lab.Lab) (reports.Report, error) {
	defer l.ShareClasses(slices.ContainsFunc(j.Jobs, func(job project.Job) bool { return job.UsesSQL }))()
	return j.Each(ctx, reports.KindCheck, "", func(_ string, flow *explainer.Explainer) (reports.Report, error) {
		l.Secrets().NextJob()
		checked, err := flow.Check(ctx, l)
		return reports.Of(reports.KindCheck, checked), err
	})
}

// Each goes on past a job that has no answer. It fails only if none has one.
func (j Jobs) Each(ctx context.Context, kind reports.Kind, root string, step Step) (reports.Report, error) {
	started := time.Now()
	var answers []reports.Job
	var failures []error
	for _, job := range j.Jobs {
		answer := reports.Job{Name: job.ID(), Inputs: job.Inputs()}
		flow, err := explainer.Read(j.OptionsOf(job))
		if err == nil {
			answer.Report, err = step(job.ID(), flow)
		}
		if ctx.Err() != nil {
			return reports.Report{}, ctx.Err()
		} else if err != nil {
			answer.Error = strings.TrimSpace(err.Error())
			failures = append(failures, err)
		}
		answers = append(answers, answer)
	}
	if len(failures) == len(answers) && len(answers) > 0 {
		return reports.Report{}, oneOfEach(failures)
	}
	report := reports.OfJobs(kind, root, answers, j.Unread)
	report.Started, report.Seconds = started, time.Since(started).Round(time.Millisecond).Seconds()
	return report, nil
}

// oneOfEach says once what all jobs lack, such as a sandbox.
func oneOfEach(failures []error) error {
	err := errors.Join(slices.CompactFunc(failures, func(a, b error) bool { return a.Error() == b.Error() })...)
	if slices.ContainsFunc(failures, badinput.Is) {
		return badinput.Wrap(err)
	}
	return err
}
