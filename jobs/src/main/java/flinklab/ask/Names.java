package flinklab.ask;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Asks about the names within a value that Flink takes as plain text. */
final class Names {
    /** No JVM knows this flag, so one that gets as far has taken those before it, and ends without starting. */
    private static final String LAST_FLAG = "FlinklabEndsHere";

    private Names() {}

    /** Gives what a JVM of this Java says against a flag, or nothing. */
    static String objection(String flag) throws IOException {
        String java = System.getProperty("java.home") + "/bin/java";
        Process jvm = new ProcessBuilder(java, "-XX:+UnlockExperimentalVMOptions", "-XX:+UnlockDiagnosticVMOptions", flag, "-XX:+" + LAST_FLAG, "-version")
                .redirectErrorStream(true)
                .start();
        String output = String.join("\n", linesOf(jvm.getInputStream()));
        return output.contains(LAST_FLAG) || !output.contains("Could not create the Java Virtual Machine") ? "" : output;
    }

    /** Lists the classes that provide a service, in some folders of jars or in a plugin. */
    static List<String> providers(String service, List<String> folders) throws IOException {
        List<String> all = new ArrayList<>(folders);
        File[] plugins = new File(System.getenv("FLINK_HOME"), "plugins").listFiles(File::isDirectory);
        for (File plugin : plugins == null ? new File[0] : plugins) {
            all.add(plugin.getPath());
        }
        List<String> names = new ArrayList<>();
        try (URLClassLoader loader = Jars.loader(null, all)) {
            for (URL file : Collections.list(loader.getResources("META-INF/services/" + service))) {
                linesOf(file.openStream()).forEach(line -> names.add(line.replaceFirst("#.*", "").trim()));
            }
        }
        names.removeIf(String::isEmpty);
        return names;
    }

    private static List<String> linesOf(InputStream stream) throws IOException {
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8))) {
            return reader.lines().collect(Collectors.toList());
        }
    }
}
