package kit

import "context"

// AddKeyStore gives the kit a key and its certificate in /opt/flinklab/keys/store, with the password "made-up".
// They are only ever used on a sandbox's own loopback.
func (w Workshop) AddKeyStore(ctx context.Context, k *Kit) error {
	entry, err := w.Make(ctx, k, "keys", "Making a key for SSL (once)", []string{k.Runtime.JDK().Key}, func(b Bench) error {
		err := b.run(b.jdk.Home+"/bin/keytool", "-genkeypair", "-alias", "flinklab", "-dname", "CN=localhost", "-keyalg", "RSA", "-keysize", "2048",
			"-validity", "36500", "-storetype", "JKS", "-keystore", resultsDir+"/store", "-storepass", "made-up", "-keypass", "made-up")
		if err != nil {
			return err
		}
		return b.saveResults()
	})
	if err == nil {
		k.Mount(entry, "/opt/flinklab/keys")
	}
	return err
}
