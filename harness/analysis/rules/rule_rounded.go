package rules

import (
	"fmt"
	"slices"
	"strconv"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/model/setting"
)

var rounded = Rule{
	Name: "rounded", Needs: Run,
	Notes:  Docs{roundedKind: "YARN granted other memory or cores than Flink asked for."},
	Remedy: "Ask for a size that YARN grants as it is.",
	onSubmission: func(f *Facts) (found []*Finding) {
		var containers []evidence.Container
		if f.Evidence == nil || f.Evidence.Folder.ReadJSON(evidence.Containers, &containers) != nil {
			return nil // Off YARN there is no such file.
		}
		for _, s := range f.Runs[0].Settings {
			won := slices.IndexFunc(s.Layers, func(l verdict.LayerValue) bool {
				return l.Won && l.Layer != setting.Default && l.Layer != setting.Stock
			})
			if message := f.compareWithGrant(s, containers); won >= 0 && message != "" {
				found = append(found, note(f.inputOf(s.Layers[won]), roundedKind, message, f.file(evidence.Containers)))
			}
		}
		return found
	},
}

const roundedKind = "rounded"

func (f *Facts) compareWithGrant(s verdict.Setting, containers []evidence.Container) string {
	const mebibyte = 1 << 20
	asked, err := strconv.ParseFloat(s.Observed, 64)
	for _, grant := range grantedKeys {
		at := slices.IndexFunc(containers, func(c evidence.Container) bool { return c.Master == grant.ofMaster })
		if err != nil || at < 0 || s.Grade != verdict.Measured || f.Subject(grant.key).Name != s.Name {
			continue
		}
		granted := containers[at]
		switch unused := granted.MemoryMB - int64(asked/mebibyte); {
		case !grant.isCores && unused > 0:
			return fmt.Sprintf("YARN rounded the container up to %dm, and Flink does not use the other %dm", granted.MemoryMB, unused)
		case grant.isCores && float64(granted.VCores) != asked:
			return fmt.Sprintf("Flink counts on %s cores, and YARN granted %d", s.Observed, granted.VCores)
		}
	}
	return ""
}
