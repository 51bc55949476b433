package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"flinklab/harness/judge/evidence"
	"flinklab/harness/model/experiment"
)

// route is a connection to the JobManager, by the keys that decide it at its two ends.
type route struct {
	from                           experiment.Role
	folder                         string
	host, port, bindHost, bindPort string
	usualPort                      string
}

const rpcAddressKey = "jobmanager.rpc.address"

var routes = []route{
	{experiment.TaskManager, clusterDir, rpcAddressKey, "jobmanager.rpc.port", "jobmanager.bind-host", "jobmanager.rpc.bind-port", "6123"},
	{experiment.Client, jobDir, "rest.address", "rest.port", "rest.bind-address", "rest.bind-port", "8081"},
}

// locator is the class that reads where the JobManager is, unless high availability tells that.
const locator = "org.apache.flink.runtime.highavailability.HighAvailabilityServicesUtils."

// checkRoutes fails if a process cannot reach the JobManager from its container. Flink itself would go on trying for minutes.
// Each route is checked once, when the JobManager is up and the process has read where to look.
func (a *attempt) checkRoutes(ctx context.Context) error {
	d, h := a.recipe.Setup.Deployment, a.worker.host
	for _, r := range routes {
		if !d.OwnAddresses || h.restPort == 0 || len(d.Containers[r.from].Hosts) == 0 || slices.Contains(a.reached, r.from) {
			continue
		}
		own := h.readsOf(ctx, r.folder, r.from, locator)
		if _, hasLooked := own[r.port]; !hasLooked {
			continue
		}
		listens := func(address string, port int) bool { return h.relay.listens(ctx, address, port) }
		if failure := r.check(d, own, h.readsOf(ctx, clusterDir, experiment.JobManager, ""), listens); failure != nil && ctx.Err() == nil {
			return cmp.Or(h.failure(), failure)
		}
		a.reached = append(a.reached, r.from)
	}
	return nil
}

// readsOf gives what the methods with some prefix have last found in a process, by key. That is empty for a key that is not set.
func (h *host) readsOf(ctx context.Context, folder string, role experiment.Role, by string) map[string]string {
	trace, _ := h.relay.file(ctx, fmt.Sprintf("%s/%s/%s-1.jsonl", folder, evidence.TraceDir, role)) // A lost sandbox shows in the next check.
	reads := map[string]string{}
	gjson.ForEachLine(trace[:strings.LastIndex(trace, "\n")+1], func(event gjson.Result) bool {
		if kind := event.Get("event").Str; (kind == "read" || kind == "miss") && strings.HasPrefix(event.Get("by").Str, by) {
			reads[event.Get("key").Str] = event.Get("value").Str
		}
		return true
	})
	return reads
}

// check takes what the process and the JobManager have read.
func (r route) check(d experiment.Deployment, own, its map[string]string, listens func(address string, port int) bool) *evidence.Failure {
	host, port := cmp.Or(own[r.host], own[rpcAddressKey]), cmp.Or(own[r.port], r.usualPort)
	number, err := strconv.Atoi(port)
	if host == "" || err != nil {
		return nil // Flink refuses these itself.
	}
	mine := func(key string) evidence.RoleSetting {
		return evidence.RoleSetting{Role: r.from, Key: key, Value: own[key]}
	}
	theirs := func(key string) evidence.RoleSetting {
		return evidence.RoleSetting{Role: experiment.JobManager, Key: key, Value: its[key]}
	}
	fail := func(why, want string, settings ...evidence.RoleSetting) *evidence.Failure {
		what := fmt.Sprintf("%s looks for the JobManager at %s, %s", r.from.Title(), net.JoinHostPort(host, port), why)
		return &evidence.Failure{What: what, Refusal: true, Unreachable: &evidence.Unreachable{Settings: settings, Want: want}}
	}
	name, address := d.JobManagerName(its[rpcAddressKey]), d.AddressOf(experiment.JobManager)
	switch at := d.RoleAt(host); {
	case experiment.IsLocal(host) || at == r.from:
		return fail("which is its own container", name, mine(r.host))
	case at != experiment.JobManager:
		return fail("and the JobManager's container has no such name", name, mine(r.host))
	case !listens(address, number) && listens(experiment.Loopback, number):
		return fail("and the JobManager listens only on its own container's loopback, which no other container can reach", "0.0.0.0", theirs(r.bindHost))
	case !listens(address, number), r.host == rpcAddressKey && port != cmp.Or(its[r.port], r.usualPort): // Its blob server may be what listens there.
		return fail("and the JobManager uses another port", "", theirs(r.bindPort), mine(r.port), theirs(r.port))
	case r.host == rpcAddressKey && !strings.EqualFold(host, its[r.host]):
		return fail("and the JobManager drops every message that is not addressed to "+its[r.host], host, theirs(r.host))
	}
	return nil
}
