package linkage_test

import (
	"archive/zip"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"flinklab/harness/analysis/linkage"
)

// build compiles some sources, and gives a folder whose lib/all.jar has their classes.
func build(t *testing.T, against string, sources map[string]string) (home string) {
	t.Helper()
	home = t.TempDir()
	args := []string{"-J-XX:TieredStopAtLevel=1", "-d", "classes", "-cp", filepath.Join(against, "lib/all.jar")}
	for name, text := range sources {
		require.NoError(t, os.WriteFile(filepath.Join(home, name+".java"), []byte(text), 0o600))
		args = append(args, name+".java")
	}
	javac := exec.CommandContext(t.Context(), "javac", args...)
	javac.Dir = home
	output, err := javac.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, os.WriteFile(filepath.Join(home, "classes/Damaged.class"), []byte("\xca\xfe\xba\xbe\x00\x00\x00\x34\xff\xff\x01"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(home, "lib"), 0o700))
	file, err := os.Create(filepath.Join(home, "lib/all.jar"))
	require.NoError(t, err)
	jar := zip.NewWriter(file)
	require.NoError(t, jar.AddFS(os.DirFS(filepath.Join(home, "classes"))))
	require.NoError(t, jar.Close())
	require.NoError(t, file.Close())
	return home
}

func TestEachGapIsListedAndNothingElse(t *testing.T) {
	old := build(t, "", map[string]string{
		"Tool": `package f.old; public class Tool { public static void use() {} }`,
		"Gone": `package f; public class Gone extends Base {}`,
		"Base": `package f; public class Base { public void gone(long a, String[] b) {} public void open(int n) {} }`,
		"Env":  `package f; public class Env extends Base { public int size; public Env() {} public Env(int n) {} public void pulledUp() {} public void unused() {} }`,
	})
	now := build(t, "", map[string]string{
		"Tool": `package f.util; public class Tool { public static void use() {} }`,
		"Base": `package f; public class Base { public void pulledUp() {} }`,
		"Env":  `package f; public class Env extends Base {}`,
	})
	job := filepath.Join(build(t, old, map[string]string{"Job": `package shop; public class Job extends f.Env {
		public void open(int n) {}
		static class Own extends f.Gone {}
		static class Heir extends Own { public void open(int n) {} }
		void run(f.Gone gone) { f.old.Tool.use(); new f.Env(3).pulledUp(); gone(1234567890123L, null); size = 1; open(2); toString(); } }`}), "lib/all.jar")

	gaps, err := linkage.Gaps([]string{job}, old, now)
	require.NoError(t, err)
	users := []string{"shop.Job"}
	assert.Equal(t, []linkage.Gap{
		{Class: "f.Base", Members: []string{"gone(long, String[])"}, NotCalled: []string{"open(int)"}, Users: users},
		{Class: "f.Env", Members: []string{"new Env(int)", "size"}, Users: users},
		{Class: "f.Gone", IsGone: true, Members: []string{"new Gone()"}, Users: []string{"shop.Job", "shop.Job.Own"}},
		{Class: "f.old.Tool", IsGone: true, MovedTo: []string{"f.util.Tool"}, Members: []string{"use()"}, Users: users},
	}, gaps)

	gaps, err = linkage.Gaps([]string{job}, old, old)
	require.NoError(t, err)
	assert.Empty(t, gaps)
}
