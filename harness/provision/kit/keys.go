package kit

import (
	"context"
	"path"
	"slices"

	"flinklab/harness/input/standin"
	"flinklab/harness/sandbox"
)

// AddKeyStore gives the kit a key and its certificate in /opt/flinklab/keys/store, with the password standin.KeyPassword.
// They are only ever used on a sandbox's own loopback.
func (w Workshop) AddKeyStore(ctx context.Context, k *Kit) error {
	if slices.ContainsFunc(k.Mounts, func(m sandbox.Mount) bool { return m.Path == path.Dir(standin.KeyStore) }) {
		return nil
	}
	entry, err := w.Make(ctx, k, "keys", "Making a key for SSL (once)", []string{k.Runtime.JDK().Key}, func(b Bench) error {
		err := b.run(b.jdk.Home+"/bin/keytool", "-genkeypair", "-alias", "flinklab", "-dname", "CN=localhost", "-keyalg", "RSA", "-keysize", "2048",
			"-validity", "36500", "-storetype", "JKS", "-keystore", resultsDir+"/store", "-storepass", standin.KeyPassword, "-keypass", standin.KeyPassword)
		if err != nil {
			return err
		}
		return b.saveResults()
	})
	if err == nil {
		k.Mount(entry, path.Dir(standin.KeyStore))
	}
	return err
}
