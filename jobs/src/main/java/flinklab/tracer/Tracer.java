package flinklab.tracer;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * What the woven code calls. Every event is written at once, as the process may be killed. Values
 * are written as they are: the harness hides secrets when it saves the trace.
 */
public final class Tracer {
    private static final Pattern NOT_THE_USERS =
            Pattern.compile("(org\\.apache\\.(flink|hadoop|pekko|calcite)|org\\.jline|flinklab\\.tracer|java|javax|jdk|sun|scala)\\..*");
    /** Classes that only pass a look-up on. */
    private static final Pattern GO_BETWEEN =
            Pattern.compile(
                    "(flinklab\\.tracer|java)\\..*|org\\.apache\\.flink\\."
                            + "(configuration\\.(Delegating|Unmodifiable)?Configuration|table\\.api\\.TableConfig)(\\$.*)?");

    private static final Map<String, String> LAST_READ = new ConcurrentHashMap<>();
    private static final Map<String, String> LAST_PUT = new ConcurrentHashMap<>();
    private static OutputStream out;

    private Tracer() {}

    static void open(String file) throws IOException {
        out = new FileOutputStream(file, true);
    }

    /** Flink looked a key up. */
    public static void read(Optional<?> found, String key) {
        String reader = caller(new Throwable().getStackTrace());
        String value = found.isPresent() ? String.valueOf(found.get()) : null;
        String seen = reader + '=' + value;
        if (seen.equals(LAST_READ.put(key, seen))) {
            return;
        }
        if (value == null) {
            event("miss", "key", key, "by", reader);
        } else {
            event("read", "key", key, "by", reader, "value", value);
        }
    }

    /** A key was set. By the job's own code that is a write, and by Flink's a put, unless it only loads or copies a configuration. */
    public static void write(String key, Object value) {
        StackTraceElement[] stack = PythonCaller.putInto(new Throwable().getStackTrace());
        int user = firstUserFrame(stack);
        if (user > 0) {
            event("write", "key", key, "value", String.valueOf(value), "by", name(stack[user - 1]), "at", place(stack[user]));
            return;
        }
        String writer = caller(stack);
        String text = String.valueOf(value);
        if (!writer.startsWith("org.apache.flink.configuration.") && !text.equals(LAST_PUT.put(key, text))) {
            event("put", "key", key, "by", writer, "value", text);
        }
    }

    /** A setter was entered. Kept where the job's own code called it directly. */
    public static void call(Object argument) {
        StackTraceElement[] stack = PythonCaller.putInto(new Throwable().getStackTrace());
        int setter = 1;
        int user = firstUserFrame(stack);
        // An override, such as the command line's own environment, may stand between the two.
        if (user > setter && stack[user - 1].getMethodName().equals(stack[setter].getMethodName())) {
            event("call", "by", name(stack[setter]), "value", describe(argument), "at", place(stack[user]));
            // The graph that execute is given also holds what Flink took from the configuration.
            if (!stack[setter].getMethodName().startsWith("execute")) {
                Snapshot.given(argument, place(stack[user]));
            }
        }
    }

    /** A source's watermarks were given an idle timeout. Kept where the SQL planner gave it. */
    public static void idleness(java.time.Duration timeout) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (frame.getClassName().endsWith(".WatermarkPushDownSpec")) {
                event("idleness", "key", "table.exec.source.idle-timeout", "value", String.valueOf(timeout.toMillis()));
                return;
            }
        }
    }

    /** This process asks for a cluster of its own. */
    public static void localCluster() throws IOException {
        StackTraceElement[] stack = PythonCaller.putInto(new Throwable().getStackTrace());
        int user = firstUserFrame(stack);
        event("local-cluster", "at", user > 0 ? place(stack[user]) : "");
        // The harness watches for this file, since the job will never reach the cluster that it waits on.
        Files.write(Paths.get("/tmp/flinklab-local-cluster"), new byte[] {'1'});
    }

    private static String caller(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (!GO_BETWEEN.matcher(frame.getClassName()).matches()) {
                return name(frame);
            }
        }
        return "";
    }

    private static int firstUserFrame(StackTraceElement[] stack) {
        for (int i = 0; i < stack.length; i++) {
            String name = stack[i].getClassName();
            if (!NOT_THE_USERS.matcher(name).matches() || MainMethod.isBeside(name)) {
                return i;
            }
        }
        return -1;
    }

    private static String name(StackTraceElement frame) {
        return frame.getClassName() + '.' + frame.getMethodName();
    }

    private static String place(StackTraceElement frame) {
        return frame.getClassName() + '(' + frame.getFileName() + ':' + frame.getLineNumber() + ')';
    }

    private static String describe(Object argument) {
        if (argument == null) {
            return "";
        }
        // The text of any other object, such as a job's parameters, could hold a secret.
        boolean plain = argument instanceof String || argument instanceof Enum || argument instanceof java.time.Duration;
        boolean restarts = argument.getClass().getName().contains(".restartstrategy.");
        return plain ? argument.toString() : argument.getClass().getSimpleName() + (restarts ? ": " + argument : "");
    }

    static synchronized void event(String kind, String... fields) {
        StringBuilder line = new StringBuilder("{\"event\":\"").append(kind).append('"');
        for (int i = 0; i < fields.length; i += 2) {
            line.append(",\"").append(fields[i]).append("\":\"");
            for (char c : fields[i + 1].toCharArray()) {
                if (c < ' ' || c == '"' || c == '\\') {
                    line.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
                } else {
                    line.append(c);
                }
            }
            line.append('"');
        }
        if (fields.length > 0) {
            line.append(",\"time\":").append(System.currentTimeMillis());
        }
        try {
            out.write(line.append("}\n").toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            // A trace with a hole could name the wrong winner; a dead process is an error.
            System.err.println("[ERROR] The read tracer cannot write: " + e);
            Runtime.getRuntime().halt(137);
        }
    }
}
