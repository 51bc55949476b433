// Package learn finds out by experiment which fields of Flink's live objects follow which option. It runs a test job with many
// options at marker values, and again with others, until chance is ruled out. It names no class or field of Flink's.
package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"flinklab/harness/analysis/culprit"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

// Method changes whenever what was learnt before may no longer hold: with the markers, the scenes, or the names of fields.
const Method = 3

// Mode is where options are learnt. Every platform's processes have the same classes, and this one starts soonest.
var Mode = experiment.Standalone.SessionMode().Mode

// Result is what one run showed: its fields, or why it has none.
type Result struct {
	Lines []Line
	// Trace is also there after a failure, as far as it goes. It is nil if it cannot be read.
	Trace *witness.Trace
	// Failure is Flink's message, or what the harness saw. Refused means that Flink gave up by its own decision.
	Failure string
	Refused bool
}

// Learner learns the options of one Flink.
type Learner struct {
	Catalogue *setting.Catalogue
	// SideBySide is how many runs the machine takes at once.
	SideBySide int
	// Run runs some setups side by side.
	Run func(ctx context.Context, setups []experiment.Setup) ([]Result, error)
	// Learnt is told of each option as soon as it is settled, so that an interrupt loses little.
	Learnt func(key string, learnt evidence.Learnt)
}

// option is one option on its way through the runs.
type option struct {
	Trial
	culprit.Suspect
	seen []observation
	// rivals is how many options changed along with it. The more there were, the likelier it is that a field follows by chance.
	rivals  int
	settled bool
}

// pool is the options that share a run. Switches change which objects there are, so they run apart from the numbers.
type pool struct {
	scene    *Scene
	switches bool
	group    int
}

func (o *option) pool() pool { return pool{o.Scene, len(o.Choices) > 0, o.Group} }

type run struct {
	pool    pool
	options []*option
	round   int // how many runs of the same pool come before it in its batch
}

type learning struct {
	Learner
	options []*option
	search  culprit.Search[*option]
	// sound holds the scenes whose job has run, and doubted those whose job has only failed so far.
	sound, doubted map[*Scene]bool
	problems       []error
}

// Learn settles each option. An error names those that it could not, because a scene's job does not run here.
func (l Learner) Learn(ctx context.Context, trials []Trial) error {
	state := &learning{Learner: l, sound: map[*Scene]bool{}, doubted: map[*Scene]bool{}}
	for _, trial := range trials {
		state.options = append(state.options, &option{Trial: trial})
	}
	for runs := state.next(); len(runs) > 0; runs = state.next() {
		setups := make([]experiment.Setup, len(runs))
		for i, r := range runs {
			setups[i] = r.setup(l.Catalogue)
		}
		results, err := l.Run(ctx, setups)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		state.takeIn(runs, results)
		state.settle()
	}
	return errors.Join(state.problems...)
}

// next plans a batch. Each pool runs twice, since it takes two values to tell anything. One pool is settled after another,
// unless there is room for more, so that an interrupt loses little.
func (l *learning) next() (runs []run) {
	var pools []pool
	members := map[pool][]*option{}
	for _, o := range l.options {
		if !o.settled {
			if members[o.pool()] == nil {
				pools = append(pools, o.pool())
			}
			members[o.pool()] = append(members[o.pool()], o)
		}
	}
	for _, p := range pools {
		switch {
		case len(runs) >= max(2, l.SideBySide):
		case l.doubted[p.scene]: // First see whether the job runs at all.
			return []run{{pool: pool{scene: p.scene}}}
		case p.group > 0:
			runs = append(runs, run{pool: p, options: members[p]})
		case slices.ContainsFunc(pools, func(part pool) bool { return part.group > 0 && part.scene == p.scene && part.switches == p.switches }):
			// It waits until the option that broke it is found, and the others are back.
		default:
			runs = append(runs, run{pool: p, options: members[p]}, run{pool: p, options: members[p], round: 1})
		}
	}
	return runs
}

func (r run) setup(catalogue *setting.Catalogue) experiment.Setup {
	var values []experiment.Value
	for _, o := range r.options {
		values = append(values, experiment.Value{Layer: setting.File, Key: o.Key, Text: o.Value(len(o.seen) + r.round)})
	}
	return r.pool.scene.Setup(Mode, catalogue, values)
}

func (l *learning) takeIn(runs []run, results []Result) {
	failed := map[pool]bool{}
	for i, r := range runs {
		switch {
		case failed[r.pool]: // Its values are not the next ones.
		case results[i].Failure != "":
			failed[r.pool] = true
			l.narrowDown(r, results[i])
		default:
			l.sound[r.pool.scene], l.doubted[r.pool.scene] = true, false
			taken := newSample(results[i].Lines)
			for _, o := range r.options {
				o.seen = append(o.seen, observation{witness.HeldCanonical(o.Type, o.Value(len(o.seen))), taken})
				o.rivals = max(o.rivals, len(r.options))
				o.Clear()
			}
		}
	}
}

// narrowDown looks for the option that broke a run.
func (l *learning) narrowDown(r run, result Result) {
	scene, named := r.pool.scene, culprit.NamedIn(result.Failure, r.options, func(o *option) string { return o.Key })
	if len(r.options) == 0 {
		l.problems = append(l.problems, fmt.Errorf("the test job %s does not run: %s", scene.Name, result.Failure))
		for _, o := range l.options {
			o.settled = o.settled || o.Scene == scene
		}
	} else if o, found := l.search.Narrow(r.options, named, result.Refused, l.sound[scene]); found {
		l.finish(o, evidence.Learnt{Broke: result.Failure})
	} else {
		l.doubted[scene] = !l.sound[scene]
	}
}

func (l *learning) finish(o *option, learnt evidence.Learnt) {
	o.settled, learnt.Type, learnt.Scene = true, o.Type, o.Scene.Name
	l.Learnt(o.Key, learnt)
}

// settle finishes each option that has no field left which may or may not follow it.
func (l *learning) settle() {
	found, followers := map[*option][]candidate{}, map[pool]map[place]int{}
	for _, o := range l.options {
		if o.settled || len(o.seen) < 2 {
			continue
		}
		if learnt, settled := o.confirm(); settled {
			l.finish(o, learnt)
			continue
		}
		found[o] = o.candidates(o.seen)
		main := pool{scene: o.Scene, switches: o.pool().switches}
		if followers[main] == nil {
			followers[main] = map[place]int{}
		}
		for _, c := range found[o] {
			followers[main][placeOf(c.Witness)]++
		}
	}
	for _, o := range slices.SortedFunc(maps.Keys(found), func(a, b *option) int { return cmp.Compare(a.Key, b.Key) }) {
		var proven []evidence.Witness
		for _, c := range found[o] {
			if c.bits >= o.bitsNeeded(c) && followers[pool{scene: o.Scene, switches: o.pool().switches}][placeOf(c.Witness)] == 1 {
				proven = append(proven, c.Witness)
			}
		}
		// What is still in doubt need not be waited for, if it would not be kept.
		kept := prune(o.Key, proven)
		isOpen := slices.ContainsFunc(found[o], func(c candidate) bool {
			isProven := slices.ContainsFunc(proven, func(w evidence.Witness) bool { return placeOf(w) == placeOf(c.Witness) })
			return !isProven && (len(kept) == 0 || remoteness(c.Witness) <= remoteness(kept[0]))
		})
		if !isOpen || len(o.seen) >= o.mostRuns() {
			l.finish(o, evidence.Learnt{Witnesses: kept})
		}
	}
}

func (o *option) mostRuns() int {
	if len(o.Choices) == 0 {
		return 4
	}
	return max(int(o.bitsNeeded(candidate{}))+4, 2*len(o.Choices))
}

// bitsNeeded is higher for a switch that was one of many, and for a field that can change at any time.
func (o *option) bitsNeeded(c candidate) float64 {
	if len(o.Choices) == 0 {
		return enough
	}
	bits := min(3+math.Ceil(math.Log2(float64(o.rivals))), enough)
	if canChange(c.Witness) {
		bits = min(bits+2, enough)
	}
	return bits
}
