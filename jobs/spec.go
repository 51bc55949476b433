package jobs

import (
	"fmt"
	"strings"

	"flinklab/harness/codec/sqlfile"
	"flinklab/harness/model/setting"
)

// Name is what the published report calls its job.
const Name = "CodePriorityTestJob"

// SpecFile is read by a test job from the folder that its first argument names.
const SpecFile = "job.properties"

// Takes lists the keys for which the test jobs have a setter or a hint. Other layers take any key.
var Takes = map[setting.Layer][]string{
	setting.Setter: {
		"parallelism.default", "pipeline.max-parallelism", "pipeline.name", "pipeline.object-reuse",
		"pipeline.auto-watermark-interval", "execution.buffer-timeout.interval", "execution.runtime-mode",
		"execution.checkpointing.interval", "execution.checkpointing.timeout", "execution.checkpointing.min-pause",
		"execution.checkpointing.mode", "execution.checkpointing.max-concurrent-checkpoints",
		"state.backend.type", "restart-strategy.fixed-delay.attempts",
	},
	setting.Operator: {"parallelism.default", "pipeline.max-parallelism", "execution.buffer-timeout.interval"},
	setting.Hint:     {"table.exec.state.ttl"},
}

// Spec is the text of SpecFile, in Java's properties format.
type Spec struct{ strings.Builder }

var (
	escapeValue = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`)
	escapeName  = strings.NewReplacer(`\`, `\\`, " ", `\ `, "=", `\=`, ":", `\:`)
)

// Set adds one property. Any text arrives intact.
func (s *Spec) Set(name, value string) {
	value = escapeValue.Replace(value)
	if strings.HasPrefix(value, " ") {
		value = `\` + value
	}
	s.WriteString(escapeName.Replace(name) + "=" + value + "\n")
}

// SetSQL adds the statements of the SQL job.
func (s *Spec) SetSQL(ttlHint string) {
	for i, table := range Tables {
		s.Set(fmt.Sprintf("create/%d", i), table)
	}
	s.Set("insert", Insert(ttlHint))
}

// SetExercise chooses the wide form of either test job. In Java's properties, the last line for a name counts.
func (s *Spec) SetExercise(name string) {
	s.Set("exercise", name)
	for i, table := range []string{"clicks", "visits"} {
		s.Set(fmt.Sprintf("create/wide-%d", i), "CREATE TABLE "+table+" (id INT, ts TIMESTAMP(3), moment AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND) "+
			"WITH ('connector' = 'datagen', 'rows-per-second' = '10', 'fields.id.min' = '0', 'fields.id.max' = '15')")
	}
	s.Set("create/wide-words", "CREATE TABLE lookups.store.words (id INT, word STRING) WITH ('connector' = 'empty')")
	s.Set("insert", wideInsert)
}

// wideInsert has a window, a join, an aggregation and a ranking. Beside those it has a lookup, a join within an interval, and the last row of each key.
const wideInsert = "INSERT INTO dst SELECT id, n FROM (SELECT id, n, ROW_NUMBER() OVER (ORDER BY n DESC) AS place FROM (" +
	"SELECT v.id, SUM(c.n) AS n FROM visits v JOIN (SELECT id, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' SECOND)) " +
	"GROUP BY id, window_start, window_end) c ON v.id = c.id GROUP BY v.id)) WHERE place <= 3 " +
	"UNION ALL SELECT id, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts DESC) AS place FROM (" +
	"SELECT v.id, CAST(CHAR_LENGTH(w.word) AS BIGINT) AS n, v.ts FROM visits v JOIN lookups.store.words FOR SYSTEM_TIME AS OF v.moment AS w ON v.id = w.id " +
	"JOIN (SELECT id, ts FROM clicks) c ON v.id = c.id AND v.ts BETWEEN c.ts - INTERVAL '1' SECOND AND c.ts)) WHERE place = 1"

// Tables are the SQL job's source and sink.
var Tables = []string{
	"CREATE TABLE src (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10', 'fields.id.min' = '0', 'fields.id.max' = '15')",
	"CREATE TABLE dst (id INT, n BIGINT) WITH ('connector' = 'blackhole')",
}

// Insert is the SQL job's statement: an aggregation, which keeps state. ttlHint may be empty.
func Insert(ttlHint string) string {
	hint := ""
	if ttlHint != "" {
		hint = "/*+ STATE_TTL('src' = " + sqlfile.Quote(ttlHint) + ") */ "
	}
	return "INSERT INTO dst SELECT " + hint + "id, COUNT(*) FROM src GROUP BY id"
}
