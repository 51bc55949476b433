package probe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/learn"
	"flinklab/harness/judge/evidence"
	"flinklab/harness/judge/verdict"
	"flinklab/harness/judge/witness"
	"flinklab/harness/model/experiment"
	"flinklab/harness/model/setting"
)

const (
	held      = "beat.timeout"   // a field holds it
	native    = "native.threads" // it is passed on, and no field holds it
	renamed   = "new.size"
	unreached = "far.limit"
)

func release(changed ...string) Release {
	option := func(key string, kind setting.Type, byDefault string, old ...string) setting.Option {
		return setting.Option{Key: key, Type: kind, Default: &byDefault, Old: old}
	}
	r := Release{Uses: Uses{Constants: map[string]string{}, Users: map[string]map[string]map[string]string{}}, Catalogue: setting.NewCatalogue([]setting.Option{
		option(held, setting.Integer, "50000"), option(native, setting.Integer, "2"), option(renamed, setting.Integer, "300", "old.size"), option(unreached, setting.Integer, "7"),
	})}
	for _, o := range r.Catalogue.Options {
		r.Uses.Constants["Options."+o.Key] = o.Key
		r.Uses.Users[o.Key] = map[string]map[string]string{"lib/flink-dist-1.20.5.jar": {"flink.Reader.read": fmt.Sprint(slices.Contains(changed, o.Key))}}
	}
	return r
}

// fault injects into a pretended Flink what a broken candidate does.
type fault struct {
	value            func(key string, read int) int
	unread, noOldKey bool
	noField          bool
	refuses          func(values map[string]int) bool
}

func (f fault) run(r Release, runs *int) func(Probe) (learn.Result, error) {
	return func(p Probe) (result learn.Result, err error) {
		*runs++
		setup, values := p.Setup(r.Catalogue), map[string]int{}
		trace := `{"event":"hooked"}`
		for _, key := range []string{held, native, renamed} {
			option, _ := r.Catalogue.Lookup(key)
			if f.unread && key == native {
				continue
			}
			text := *option.Default
			for _, name := range append([]string{key}, option.Old...) {
				if name != key && f.noOldKey {
					break
				}
				trace += fmt.Sprintf(`{"event":"miss","key":%q}`, name)
				if at := slices.IndexFunc(setup.Values, func(v experiment.Value) bool { return v.Key == name }); at >= 0 {
					text = setup.Values[at].Text
					break
				}
			}
			if values[key], _ = strconv.Atoi(text); f.value != nil {
				values[key] = f.value(key, values[key])
			}
			trace += fmt.Sprintf(`{"event":"passed","key":"Options.%s","by":"flink.Reader.read","at":"Library.set#1","value":"n%d"}`, key, values[key])
		}
		const file = "trace/jobmanager-1.jsonl"
		record := evidence.Record{Traces: []string{file}, Failure: &evidence.Failure{}}
		result.Trace, err = (&witness.Evidence{Record: record, InMemory: map[string]string{file: trace + `{"event":"end"}`}}).Trace()
		if f.refuses != nil && f.refuses(values) {
			result.Failure, result.Refused = "it does not start", true
		} else if !f.noField {
			result.Lines = learn.ParseListing(fmt.Sprintf("jobmanager-1\tflink.Monitor.timeout\tn%d\n", values[held]))
		}
		return result, err
	}
}

func compare(t *testing.T, f fault, changed ...string) (result Result, runs int) {
	t.Helper()
	older, candidate := release(), release(changed...)
	witnesses := map[string]evidence.Learnt{held: {Type: setting.Integer, Witnesses: []evidence.Witness{{Role: "jobmanager", Field: "flink.Monitor.timeout", Factor: "1"}}}}
	var pairs []Pair
	for _, p := range Plan(older.Catalogue, witnesses) {
		before, err := Sampler{older, older, witnesses, fault{}.run(older, new(int))}.Take(p, Sample{})
		require.NoError(t, err)
		after, err := Sampler{candidate, older, witnesses, f.run(candidate, &runs)}.Take(before.Probe, before)
		require.NoError(t, err)
		pairs = append(pairs, Pair{before, after})
	}
	require.Len(t, pairs, 2)
	return Compare(older, candidate, pairs), runs
}

func brief(result Result) (lines []string) {
	for _, c := range result.Changes {
		lines = append(lines, strings.Join(strings.Fields(string(c.Kind)+" "+c.Key+map[bool]string{true: " FAILS"}[c.Fails]), " "))
	}
	return lines
}

func doubling(only string) func(string, int) int {
	return func(key string, read int) int { return read * map[bool]int{true: 2, false: 1}[key == only] }
}

func TestTheSameBehaviourIsNoChange(t *testing.T) {
	result, _ := compare(t, fault{})
	assert.Empty(t, result.Changes)
	assert.Empty(t, result.Doubted)
	assert.Equal(t, map[string]verdict.Grade{held: verdict.Held, native: verdict.Read, renamed: verdict.Read}, map[string]verdict.Grade(result.Compared))
	assert.Equal(t, 3, result.Followed)
}

func TestChangedCodeIsObservedOrNotVerified(t *testing.T) {
	result, _ := compare(t, fault{}, held, native, unreached)
	require.Equal(t, []string{"not-verified " + unreached}, brief(result))
	assert.Contains(t, result.Changes[0].Detail, "Reader.read")
}

func TestAValueThatGoesAstrayFailsWithBothValues(t *testing.T) {
	for key, grade := range map[string]verdict.Grade{held: verdict.Held, native: verdict.Read} {
		result, _ := compare(t, fault{value: doubling(key)})
		require.Equal(t, []string{"not-in-force " + key + " FAILS"}, brief(result))
		given, _ := strconv.Atoi(result.Changes[0].Before)
		assert.Equal(t, strconv.Itoa(2*given), result.Changes[0].After)
		assert.Equal(t, grade, result.Changes[0].Grade)
	}
}

func TestAnOldNameThatNoLongerCountsFails(t *testing.T) {
	result, _ := compare(t, fault{noOldKey: true})
	require.Equal(t, []string{"not-in-force " + renamed + " FAILS"}, brief(result))
	assert.Contains(t, result.Changes[0].Detail, "with old.size: ")
}

func TestALostReadFailsAndIsDoubtedUnlessItsCodeHasChanged(t *testing.T) {
	result, _ := compare(t, fault{unread: true}, native)
	assert.Equal(t, []string{"no-longer-read " + native + " FAILS"}, brief(result))
	assert.Empty(t, result.Doubted)
	result, _ = compare(t, fault{unread: true})
	assert.Equal(t, []string{"rocksdb-1"}, result.Doubted)
}

func TestWhatOnlyOneRunOfTheOlderReleaseShowedIsChance(t *testing.T) {
	lucky, usual := Fact{Key: native, How: LookedUp, Place: native}, Fact{Key: held, How: LookedUp, Place: held}
	first := Pair{Sample{Facts: []Fact{usual, lucky}}, Sample{}}
	assert.Len(t, Compare(release(), release(), []Pair{first}).Changes, 2)
	again := Pair{Sample{Facts: []Fact{usual}}, Sample{Facts: []Fact{usual}}}
	assert.Empty(t, Compare(release(), release(), []Pair{first.With(again)}).Changes)
}

func TestWhatGoesUnreadWithItsSceneIsOneChange(t *testing.T) {
	p := Probe{Name: "scene", Given: []Given{{Key: held, Type: setting.Integer, Name: held, Text: "5", Needed: true}}}
	passed := func(value string) Fact { return Fact{Key: held, How: Passed, Place: "a condition", Value: value} }
	older := Sample{Probe: p, Facts: []Fact{passed("5"), {Key: native, How: LookedUp, Place: native}}}
	result := Compare(release(), release(), []Pair{{older, Sample{Probe: p, Facts: []Fact{passed("6")}}}})
	require.Equal(t, []string{"not-in-force " + held + " FAILS"}, brief(result))
	assert.Contains(t, result.Changes[0].Detail, "then not read: 1")
	assert.NotContains(t, result.Compared, native)
}

func TestAFieldThatIsGoneIsLeftToTheLearning(t *testing.T) {
	result, _ := compare(t, fault{noField: true})
	require.Len(t, result.Gone, 1)
	assert.Equal(t, held, result.Gone[0].Key)
	assert.Equal(t, verdict.Read, result.Compared[held])
}

func TestAMarkerThatLeavesOneProcessIsNotPassedOver(t *testing.T) {
	p := Probe{Name: "scene", Given: []Given{{Key: held, Type: setting.Integer, Name: held, Text: "5"}}}
	without := func(how How) Result {
		kept := Fact{Key: held, How: how, Role: "jobmanager", Method: "flink.Reader.read", Place: "a", Value: "5"}
		lost := kept
		lost.Role = "taskmanager"
		return Compare(release(), release(), []Pair{{Sample{Probe: p, Facts: []Fact{kept, lost}}, Sample{Probe: p, Facts: []Fact{kept}}}})
	}
	require.Len(t, without(Held).Gone, 1)
	assert.Equal(t, "taskmanager", without(Held).Gone[0].Role)
	assert.Equal(t, []string{"not-verified " + held}, brief(without(Passed)))
	assert.Equal(t, []string{"scene"}, without(Passed).Doubted)
}

func TestAFaultThatBreaksTheJobHidesNoOther(t *testing.T) {
	result, runs := compare(t, fault{value: doubling(held), noOldKey: true, refuses: func(values map[string]int) bool { return values[held] > 100_000 }})
	assert.Equal(t, []string{"not-in-force " + held + " FAILS", "not-in-force " + renamed + " FAILS"}, brief(result))
	assert.Equal(t, 4, runs, "the value that went astray names the culprit, with no search")

	result, _ = compare(t, fault{refuses: func(values map[string]int) bool { return values[native] != 2 }})
	assert.Equal(t, []string{"new-refusal " + native + " FAILS"}, brief(result))

	result, _ = compare(t, fault{refuses: func(map[string]int) bool { return true }}, native)
	assert.Equal(t, []string{"new-refusal FAILS", "new-refusal FAILS", "not-verified " + native}, brief(result))
	assert.Empty(t, result.Compared)
}

func TestEverySceneHasAValueForEachOfItsRuns(t *testing.T) {
	for _, s := range scenes() {
		isLike := slices.ContainsFunc(learn.Scenes, func(other learn.Scene) bool { return other.Name == s.Like })
		assert.Equal(t, s.Like != "", isLike, s.Name)
		for key, texts := range s.Values {
			assert.Len(t, texts, map[bool]int{true: 2, false: 1}[isLike], key)
		}
	}
}
