package lab

import (
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"
)

// DefaultJobs is how many sandboxes the cores and the memory allow, container limits included.
func DefaultJobs() int {
	_, available := memory()
	return jobsFor(runtime.GOMAXPROCS(0), available)
}

func jobsFor(cores int, available uint64) int {
	const perSandbox, most = 2 << 30, 16
	return max(1, min(cores, int(available/perSandbox), most))
}

// mostMemory is the most that one process may fill as it starts.
func mostMemory() int64 {
	const least = 3 << 30
	total, _ := memory()
	return max(least, int64(total/3))
}

func memory() (total, available uint64) {
	if machine, err := mem.VirtualMemory(); err == nil {
		total, available = machine.Total, machine.Available
	}
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total, available = min(total, limit), min(available, limit)
	}
	return total, available
}

// RuntimeName is the kind of sandbox that the lab uses. It is empty if none can be opened.
func (l *Lab) RuntimeName() string {
	if opened, err := l.workshop.Runtime(); err == nil {
		return opened.Name()
	}
	return ""
}
