package rules

import (
	"fmt"
	"slices"
	"strings"

	"flinklab/harness/analysis/diff"
	"flinklab/harness/analysis/linkage"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/given"
)

const missingAPIKind = "missing-api"

var missingAPI = Rule{
	Name: missingAPIKind, Needs: Upgrade,
	Problems: Docs{missingAPIKind: "Your jar uses a class, method or field that the new release lacks, or overrides a method that it no longer calls."},
	Remedy:   "Change the code, build it against the new release, and give that jar with --to-jar.",
	onSubmission: func(f *Facts) (found []*Finding) {
		for _, gap := range f.Gaps {
			found = append(found, f.missing(gap))
		}
		return found
	},
}

func (f *Facts) missing(gap linkage.Gap) *Finding {
	var lacks []string
	fix := "change the code, and build it against Flink " + f.Flink.Version
	switch members := strings.Join(gap.Members, ", "); {
	case gap.IsGone && len(gap.MovedTo) > 0:
		lacks, fix = []string{"has moved this class to " + strings.Join(gap.MovedTo, " or ")}, "import it from there, and build the job against Flink "+f.Flink.Version
	case gap.IsGone:
		lacks = []string{"lacks this class"}
	case members != "":
		lacks = []string{"lacks its " + members}
	}
	if len(gap.NotCalled) > 0 {
		lacks = append(lacks, "no longer calls "+strings.Join(gap.NotCalled, ", ")+", which your code overrides")
	}
	const mostUsers = 3
	users := strings.Join(gap.Users[:min(len(gap.Users), mostUsers)], ", ")
	if len(gap.Users) > mostUsers {
		users += fmt.Sprintf(" and %d more", len(gap.Users)-mostUsers)
	}
	found := note(given.Input{}, missingAPIKind, fmt.Sprintf("Flink %s %s; it is used in %s", f.Flink.Version, strings.Join(lacks, ", and "), users))
	found.Key, found.Severity, found.Change = gap.Class, verdict.Problem, diff.Change{Kind: diff.ClassChanged, Key: gap.Class, Before: gap.Class, After: strings.Join(gap.MovedTo, ", ")}
	if !slices.ContainsFunc(gap.Users, func(user string) bool { return !strings.HasPrefix(user, "org.apache.flink.") }) {
		fix = "use a release of that connector which is made for Flink " + f.Flink.Version
	}
	return found.fixedBy(Remedy{Text: fix, InCode: true})
}
