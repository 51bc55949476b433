package experiment

import (
	"net"
	"slices"
	"strings"
)

// Loopback is where every process of a sandbox can be reached that does not bind to an address of its own.
const Loopback = "127.0.0.1"

// addresses are all on the loopback, so they need no privilege. The last is for the services that are not started.
var addresses = map[Role]string{JobManager: "127.0.1.1", TaskManager: "127.0.1.2", Client: "127.0.1.3", "": "127.0.1.4"}

// AddressOf is the address of a role's container.
func (d Deployment) AddressOf(role Role) string {
	if !d.OwnAddresses {
		return Loopback
	}
	return addresses[role]
}

// RoleAt is the role whose container a name or an address stands for, if any. Kubernetes' Services are taken to be the JobManager's.
func (d Deployment) RoleAt(host string) Role {
	names := append(strings.Split(strings.ToLower(host), "."), strings.ToLower(host))
	for _, role := range []Role{JobManager, TaskManager, Client} {
		if host == addresses[role] || slices.ContainsFunc(d.Containers[role].Hosts, func(own string) bool { return slices.Contains(names, strings.ToLower(own)) }) {
			return role
		}
	}
	if d.Tool != ContainerEngine {
		return JobManager
	}
	return ""
}

// IsLoopback reports whether a host is the loopback of the machine or container that names it.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback() && !strings.HasPrefix(host, "127.0.1.")
}

// IsLocal reports whether a connection to a host stays in the container that makes it.
func IsLocal(host string) bool {
	return IsLoopback(host) || net.ParseIP(strings.Trim(host, "[]")).IsUnspecified()
}

// UnnamedHost is the host name of a container that is given none. An engine would make one up.
func UnnamedHost(role Role) string { return "unnamed-" + string(role) }

// JobManagerName is a name by which other containers find the JobManager: the one that it calls itself, if that will do.
func (d Deployment) JobManagerName(own string) string {
	for _, name := range append([]string{own}, d.Containers[JobManager].Hosts...) {
		if name != "" && name != UnnamedHost(JobManager) && !IsLocal(name) && d.RoleAt(name) == JobManager {
			return name
		}
	}
	return ""
}
