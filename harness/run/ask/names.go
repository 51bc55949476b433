package ask

import "context"

// Objection asks what the sandbox's Java says against a flag. It is empty if the flag is taken.
func (c *Classes) Objection(flag string) (output string, err error) {
	err = c.ask(question{Flag: flag}, &output)
	return output, err
}

// Providers asks which classes provide a service, in the installation's lib and plugins or in further jars of the host.
func (c *Classes) Providers(ctx context.Context, service string, jars []string) (classes []string, err error) {
	folders, err := c.AddJars(ctx, jars)
	if err == nil {
		err = c.ask(question{Service: service, Jars: folders}, &classes)
	}
	return classes, err
}
