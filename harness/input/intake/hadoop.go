package intake

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"flinklab/harness/codec/conffile"
	"flinklab/harness/model/given"
)

// allocationRule matches the settings of YARN's that decide the size of a container.
var allocationRule = regexp.MustCompile(`^yarn\.(scheduler\.((minimum|maximum)-allocation-(mb|vcores)|capacity\.resource-calculator)|` +
	`resource-types\.(memory-mb|vcores)\.(minimum|maximum)-allocation)$`)

// defaultMaximum is YARN's own. The sandbox's YARN has none, unless the user's rules are known.
var defaultMaximum = map[string]string{"yarn.scheduler.maximum-allocation-mb": "8192", "yarn.scheduler.maximum-allocation-vcores": "4"}

// readHadoopConf takes YARN's allocation rules, and nothing else: the rest names the user's hosts.
func (s *Submission) readHadoopConf() error {
	dir := s.request.HadoopConf
	switch {
	case !s.Mode.Spec().Platform.HasSite && dir != "":
		return fmt.Errorf("--hadoop-conf gives YARN's rules, and mode %s does not use YARN", s.Mode)
	case !s.Mode.Spec().Platform.HasSite:
		return nil
	case isFile(dir):
		dir = filepath.Dir(dir)
	case dir == "":
		dir = s.variable("HADOOP_CONF_DIR").text
		if dir == "" || !isFile(filepath.Join(dir, "yarn-site.xml")) {
			s.assume(given.DefaultAllocation)
			return nil
		}
	}
	all, found := map[string]string{}, false
	for _, name := range []string{"yarn-site.xml", "capacity-scheduler.xml"} {
		site, err := readSite(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		found = true
		for _, p := range site {
			all[strings.TrimSpace(p.Name)] = strings.TrimSpace(p.Value)
		}
	}
	if !found {
		return fmt.Errorf("--hadoop-conf %s holds neither yarn-site.xml nor capacity-scheduler.xml", dir)
	}
	if scheduler := all["yarn.resourcemanager.scheduler.class"]; scheduler != "" && !strings.HasSuffix(scheduler, "CapacityScheduler") {
		s.assume(given.OtherScheduler, scheduler)
	}
	s.site = maps.Clone(defaultMaximum)
	for key, value := range all {
		if allocationRule.MatchString(key) && value != "" {
			s.site[key] = os.Expand(value, func(other string) string { return cmp.Or(all[other], "${"+other+"}") }) // as Hadoop does
		}
	}
	var rules []string
	for _, key := range slices.Sorted(maps.Keys(s.site)) {
		rule := key + "=" + s.site[key]
		if all[key] == "" {
			rule += " (YARN's default)"
		}
		rules = append(rules, rule)
	}
	s.assume(given.OwnAllocation, dir, strings.Join(rules, ", "))
	return nil
}

type siteProperty struct {
	Name  string `xml:"name"`
	Value string `xml:"value"`
}

func readSite(path string) ([]siteProperty, error) {
	content, err := readFile(path, conffile.MaxSize)
	if err != nil {
		return nil, err
	}
	var site struct {
		Properties []siteProperty `xml:"property"`
	}
	if err := xml.Unmarshal(content, &site); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return site.Properties, nil
}
