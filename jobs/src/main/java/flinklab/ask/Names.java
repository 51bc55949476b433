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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Asks about the names within a value that Flink takes as plain text. */
final class Names {
    private static final Map<List<String>, String> OBJECTIONS = new HashMap<>();

    private Names() {}

    /** Gives what a JVM of this Java says against some flags, or nothing. Many jobs share theirs, so the answer is kept. */
    static String objection(List<String> flags) throws IOException, InterruptedException {
        if (!OBJECTIONS.containsKey(flags)) {
            List<String> command = new ArrayList<>(flags);
            command.add(0, System.getProperty("java.home") + "/bin/java");
            command.add("-version");
            Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = String.join("\n", linesOf(jvm.getInputStream()));
            OBJECTIONS.put(flags, jvm.waitFor() == 0 ? "" : output);
        }
        return OBJECTIONS.get(flags);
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
