package flinklab.tracer;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Lists the values in the fields of this process's live objects, once the harness asks. All of it
 * goes through files in one folder of the sandbox, which exists only where snapshots are wanted.
 */
public final class Snapshot {
    private static final Path FOLDER = Paths.get(System.getProperty("flinklab.snapshot", "/work/snapshot"));
    private static final long POLL_MILLIS = 40;
    private static final Queue<Object> KEPT = new ConcurrentLinkedQueue<>();

    private static volatile String process;

    private Snapshot() {}

    static void offer(String traceFile, Instrumentation instrumentation) {
        String name = Paths.get(traceFile).getFileName().toString().replace(".jsonl", "");
        if (!Files.isDirectory(FOLDER)) {
            return;
        }
        process = name;
        if (name.matches("(jobmanager|taskmanager|.*Entry[pP]oint|.*Runner)-.*")) {
            Thread thread = new Thread(() -> takeWhenAsked(instrumentation), "flinklab-snapshot");
            thread.setDaemon(true);
            thread.start();
        }
    }

    /** Keeps an object alive that Flink has put to use and then drops. */
    public static void keep(Object object) {
        if (process != null && object != null) {
            KEPT.add(object);
        }
    }

    /** The job's own code hands an object to a setter. What its fields hold now is the code's doing. */
    static void given(Object argument, String place) {
        if (process == null || argument == null || argument instanceof Enum || !Walker.isListed(argument.getClass())) {
            return;
        }
        list(".given", "\t" + place, argument);
    }

    static boolean isOfClient() {
        return process != null && process.startsWith("client-");
    }

    /** The client hands a job's graph to the cluster. It may have ended by the time that the harness asks. */
    public static void submitted(Object client, Object graph) {
        list(".fields", "", client, graph);
    }

    private static void list(String suffix, String end, Object... roots) {
        try {
            Walker walker = new Walker(false);
            walker.walk(roots);
            write(suffix, lines(walker, end));
        } catch (ReflectiveOperationException | IOException | RuntimeException | LinkageError e) {
            // These objects then prove nothing.
        }
    }

    private static void takeWhenAsked(Instrumentation instrumentation) {
        try {
            write(".offered", Paths.get("/proc/self").toRealPath() + "\n");
            while (!Files.exists(FOLDER.resolve("request"))) {
                Thread.sleep(POLL_MILLIS);
            }
            write(".done", take(instrumentation) + "\n");
        } catch (IOException | InterruptedException e) {
            // The harness then waits out its own limit.
        }
    }

    /** Writes the fields, and gives "ok" or what went wrong. */
    private static String take(Instrumentation instrumentation) {
        try {
            Walker walker = new Walker(true);
            walker.walk(KEPT);
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                walker.walk(thread);
            }
            for (Class<?> loaded : instrumentation.getAllLoadedClasses()) {
                if (Walker.isListed(loaded)) {
                    walker.walkStatics(loaded);
                }
            }
            DatabaseOptions.addTo(walker.fields());
            write(".fields", lines(walker, ""));
            return "ok";
        } catch (IllegalStateException e) {
            return e.getMessage();
        } catch (ReflectiveOperationException | IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            return e.getClass().getName();
        }
    }

    private static String lines(Walker walker, String end) {
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, Set<String>> field : walker.fields().entrySet()) {
            for (String value : field.getValue()) {
                text.append(process).append('\t').append(field.getKey()).append('\t').append(value).append(end).append('\n');
            }
        }
        return text.toString();
    }

    private static void write(String suffix, String text) throws IOException {
        Files.write(FOLDER.resolve(process + suffix), text.getBytes(StandardCharsets.UTF_8), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
