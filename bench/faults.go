package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"

	"flinklab/bench/planter"
	"flinklab/harness/analysis/diff"
	"flinklab/harness/run/lab"
)

// common matches the options that users commonly set.
var common = regexp.MustCompile(`(?i)checkpoint|^state\.|restart-strategy|network|timeout|^table\.|^high-availability|ssl`)

// faults plants faults in copies of releases, and counts what a quick validation of each makes of them.
func (b *bench) faults() error {
	const perCopy = 40
	l, err := lab.New(b.ctx, lab.Options{})
	if err != nil {
		return err
	}
	fates, knockOn := map[string]map[string]int{}, 0
	groups := []string{"unread", "discarded", "scaled", "alias", "script", "stock", "commonly set", "all"}
	for _, group := range groups {
		fates[group] = map[string]int{}
	}
	for _, version := range b.planted {
		k, err := l.Open(b.ctx, version)
		if err != nil {
			return err
		}
		for _, seed := range b.seeds {
			home, faults, err := planter.Plant(b.ctx, k, b.newFolder("planted"), seed, perCopy, diff.CurrentKeys(k.Catalogue))
			if err != nil {
				return err
			}
			changes := b.validate(home, version)
			for _, fault := range faults {
				fate := fault.Fate(changes)
				fmt.Fprintln(os.Stderr, "bench:", version, seed, fault.Kind, fault.Name, fate)
				fates[fault.Kind][fate]++
				if fates["all"][fate]++; common.MatchString(fault.Name) {
					fates["commonly set"][fate]++
				}
			}
			knockOn += len(slices.DeleteFunc(changes, func(c diff.Change) bool {
				return !c.Fails || slices.ContainsFunc(faults, func(f planter.Fault) bool { return f.Name == c.Key })
			}))
		}
	}
	for _, group := range groups {
		n, target := fates[group], map[string]string{"all": "70% caught, none missed", "commonly set": "85% caught"}[group]
		b.row("Planted faults: "+group, target, "%d caught, %d not verified, %d missed", n[planter.Caught], n[string(diff.NotVerified)], n[planter.Missed])
	}
	b.row("Changes that fail and name no planted fault", "", "%d", knockOn)
	return nil
}

// validate gives the changes in a candidate, which is expected to fail.
func (b *bench) validate(candidate, against string) []diff.Change {
	command := exec.CommandContext(b.ctx, b.binary, "validate", candidate, "--against", against, "--quick", "--format", "json", "--out", b.newFolder("validate"))
	command.Stderr = os.Stderr
	output, _ := command.Output() // Without a report there is nothing to decode.
	var report struct{ Changes []diff.Change }
	b.must(json.Unmarshal(output, &report))
	return report.Changes
}
