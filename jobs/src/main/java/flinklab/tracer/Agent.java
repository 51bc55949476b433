package flinklab.tracer;

import java.io.IOException;
import java.lang.instrument.Instrumentation;

/** The read tracer: {@code -javaagent:tracer.jar=FILE} appends one JSON line to FILE for each event. */
public final class Agent {
    private Agent() {}

    public static void premain(String file, Instrumentation instrumentation) throws IOException {
        Tracer.open(file);
        Snapshot.offer(file, instrumentation);
        try {
            Weaver.install(instrumentation);
        } catch (NoClassDefFoundError e) {
            // A user's JVM options can cost the process its class path. It is then to fail as it would without the tracer.
            Tracer.event("failed", "value", e.toString());
        }
        Tracer.event("started");
    }
}
