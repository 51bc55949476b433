package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"flinklab/harness/model/experiment"
)

func TestWhichLinesAPatchMayQuote(t *testing.T) {
	r := forUser(catalogue(), experiment.Setup{
		Values: []experiment.Value{
			{Key: "env.java.opts.all", Text: "-XX:+UseG1GC"}, {Key: "env.java.opts.al", Text: "-Dlogin=swordfish"},
			{Key: "a.login", Text: "flink"}, {Key: "web.timout", Text: "5s"}, {Key: "b.pwd", Text: "77"}, {Key: "state.savepoints.dir", Text: "s3://b/a"},
		},
		Args: strings.Fields("run -ys 4 -c shop.Main job.jar --topic orders --n 7"),
	})
	for line, may := range map[string]bool{
		`web.timout: 5s`: true, `  timeout: 5 s`: true, `env.java.opts.all: -XX:+UseG1GC`: true, `state.savepoints.dir: s3://b/a`: true,
		`SET 'web.timout' = '5s';`: true,
		`exec "$HOME"/bin/flink run -ys 4 -c shop.Main /jobs/job.jar --n 7 --password "$PW" \`: true,

		`  --topic orders -Dweb.timeout=5s`: false, `env.java.opts.al: -Dlogin=swordfish`: false, `a.login: flink`: false, `b.pwd: 77`: false,
		`web.timout: 5s # the name`: false, `SET 'web.timout' = '5s'; -- the name`: false, `flink run -ys 4 orders.jar swordfish.jar`: true,
		// No report has these, since no reader takes them in.
		`sshpass -p marmalade flink run -ys 4`: false, `PIN=48151623; flink run -ys 4`: false, `flink run -ys 4 job.jar "${PW:-marmalade}"`: false,
		`flink run -ys 4 job.jar -pZq01xK9w`: false, `curl https://h/marmalade && flink run`: false, `mysql -pmarmalade && flink run -ys 4`: false,
	} {
		assert.Equal(t, may, r.MayQuote(line), line)
	}
}
