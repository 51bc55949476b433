package machine

import (
	"context"
	"fmt"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/run/lab"
)

// Learn fills the cache with the witnesses of every option of these Flinks. It gives a line for each Flink.
func Learn(ctx context.Context, l *lab.Lab, flinks []string) (lines []string, err error) {
	for _, spec := range flinks {
		k, err := l.Open(ctx, spec)
		if err != nil {
			return lines, err
		}
		learnt, err := l.Learn(ctx, k, learn.Unmeasured(k.Catalogue))
		if err != nil {
			return lines, err
		}
		witnessed := 0
		for _, one := range learnt {
			witnessed += min(1, len(one.Witnesses))
		}
		lines = append(lines, fmt.Sprintf("witnesses-%s %d of the %d options that were tried", k.Flink.Label, witnessed, len(learnt)))
	}
	return lines, nil
}
