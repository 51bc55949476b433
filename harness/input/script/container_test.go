package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestContainers(t *testing.T) {
	for _, c := range []struct{ script, containers, commands string }{
		{`export P=1; Q=2; docker run -itd --rm -p 1:1 -e P -e Q -eA=1 --env=B=2 --env C=3 -ite D=4 --name=x flink:1.19 taskmanager -e Z=1`, "docker run P=1 Q=? A=1 B=2 C=3 D=4", ""},
		{`A=1 podman --log-level debug container run -e A my/image jobmanager`, "podman container run A=1", ""},
		{`export A=1; sudo docker run -e A $IMAGE`, "docker run A=?", ""},
		{`docker run $OPTS -e A=1 my/image flink run a.jar`, "docker run A=1", "run|a.jar"},
		{`docker run --entrypoint /opt/flink/bin/flink my/image run a.jar`, "docker run", "run|a.jar"},
		{`P=1; docker exec -u flink -e P=2 jm bash -lc 'flink run -p $P'`, "docker exec P=2", "run|-p|2"},
		{`export P=1; docker exec jm sh -c 'flink run -p $P'`, "docker exec", "run|-p|<P>"},
		{"docker exec -i jm bash <<E\nflink run a.jar\nE", "docker exec", "run|a.jar"},
		{`docker compose -f a.yml exec -T -e A=1 jm ./bin/flink run -d a.jar`, "docker compose exec A=1", "run|-d|a.jar"},
		{`docker-compose -p x up -d; $COMPOSE run --rm client sql-client.sh -f a.sql`, "docker-compose up ; compose run", "-f|a.sql"},
		{`kubectl -n prod exec -it $POD -c main -- flink run -d a.jar`, "kubectl exec", "run|-d|a.jar"},
		{`kubectl run tm --image=flink:1.19 --env=A=1 -- taskmanager`, "kubectl run A=1", ""},
		{`docker ps; docker exec flink ls; docker exec jm flink list; docker run -e A=1 postgres; docker compose down; docker run -e`, "", ""},
	} {
		found := parse(t, c.script, nil)
		var containers []string
		for _, container := range found.Containers {
			text := container.Call
			for _, v := range container.Variables {
				value := v.Value.Text()
				if !v.Value.Known() {
					value = "?"
				}
				text += fmt.Sprintf(" %s=%s", v.Name, value)
			}
			containers = append(containers, text)
		}
		assert.Equal(t, c.containers, strings.Join(containers, " ; "), c.script)
		assert.Equal(t, c.commands, spell(found), c.script)
		for _, command := range found.Commands {
			assert.NotNil(t, command.Container, c.script)
			assert.Empty(t, command.Env, c.script)
		}
	}
}
