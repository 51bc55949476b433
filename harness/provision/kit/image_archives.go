package kit

import (
	"context"
	"strings"

	"flinklab/harness/sandbox"
)

// dumpInImage makes an archive with the Java of Flink's image. It lists the classes and then dumps them, which Java 11 can do too.
func (k *Kit) dumpInImage(b Bench, r Rehearsal) error {
	host, canJoin := b.box.(sandbox.Host)
	if !canJoin {
		return sandbox.ErrNoGuests
	}
	image, err := sandbox.FindImage(b.ctx, k.Flink.Image)
	if err != nil {
		return err
	}
	guest, err := host.Join(b.ctx, k.Flink.Image, "", nil)
	if err != nil {
		return err
	}
	refused := false
	b.java = sandbox.ExecFunc(func(ctx context.Context, command sandbox.Command) (int, error) {
		command.Args[0], command.Env = sandbox.JavaIn(image.Env), image.Env
		const firstOfSignals = 128
		code, err := guest.Exec(ctx, command)
		refused = code > 0 && code < firstOfSignals
		return code, err
	})
	const list = rehearsalDir + "/loaded.txt"
	err = r.Run(b, "-XX:DumpLoadedClassList="+list)
	if err == nil {
		err = b.Java("-Xshare:dump", "-XX:SharedClassListFile="+list, "-XX:SharedArchiveFile="+resultsDir+"/"+archiveFile, "-cp", strings.Join(r.classpath, ":"))
	}
	switch {
	case refused:
		return nil // The empty result is cached, since this Java would refuse again.
	case err != nil:
		return err
	}
	return b.saveResults()
}
