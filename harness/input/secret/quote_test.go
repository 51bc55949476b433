package secret

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichLinesAPatchMayQuote(t *testing.T) {
	r := New()
	r.LearnFromUser()
	for line, mayHold := range map[string]bool{
		`  --topic orders -Dexecution.checkpointing.interval=30s`: false,
		`env.java.opts.all: -XX:+UseG1GC`:                         false,
		`flink run -ys 4 job.jar --password "$PW"`:                false,
		`flink run -ys 4 job.jar --password swordfish`:            true,
		`flink run -ys 4 job.jar -p Zq01xK9w`:                     true,
		`web.timout: 5s # db password: swordfish`:                 true,
		`-ys 4 --url jdbc:mysql://etl:swordfish@db/x`:             true,
		`s3.secret-kye: swordfish`:                                true,
	} {
		assert.Equal(t, mayHold, r.MayHoldSecret(line), line)
	}
}
