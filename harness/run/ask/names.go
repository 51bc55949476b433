package ask

import (
	"context"
	"slices"
	"strings"
)

// Objection asks what the sandbox's Java says against a flag. It is empty if the flag is taken.
func (c *Classes) Objection(flag string) (output string, err error) {
	// No JVM knows the last flag, so one that gets as far has taken those before it, and ends without starting.
	const last = "FlinklabEndsHere"
	err = c.ask(question{Flags: []string{"-XX:+UnlockExperimentalVMOptions", "-XX:+UnlockDiagnosticVMOptions", flag, "-XX:+" + last}}, &output)
	if strings.Contains(output, last) || !strings.Contains(output, "Could not create the Java Virtual Machine") {
		return "", err
	}
	return output, err
}

// StartJVM asks why the sandbox's Java does not start with these flags, as Flink's scripts pass them. It is empty if it starts.
func (c *Classes) StartJVM(flags []string) (output string, err error) {
	// Some numbers of threads are limited by the cores, of which the user's machines may have many more.
	err = c.ask(question{Flags: slices.Concat([]string{"-XX:+IgnoreUnrecognizedVMOptions", "-XX:ActiveProcessorCount=128"}, flags, []string{"-XX:-AlwaysPreTouch"})}, &output)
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
