package flinklab.job;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What a job is to set in code: {@code job.properties} in the folder that one of its arguments names. */
final class JobSpec {
    private final Path folder;
    private final Properties properties = new Properties();

    JobSpec(String[] args) throws IOException {
        // Flink 2 hands the job the --host that the operator meant for the JobManager, so the folder need not come first.
        folder = Arrays.stream(args).map(Paths::get).filter(path -> Files.exists(path.resolve("job.properties"))).findFirst()
                .orElseThrow(() -> new IOException("no argument names a folder with job.properties"));
        try (Reader in = Files.newBufferedReader(folder.resolve("job.properties"))) {
            properties.load(in);
        }
    }

    String get(String name) {
        return properties.getProperty(name, "");
    }

    /** The keys and values of one layer, such as {@code code} or {@code setter}. */
    Map<String, String> layer(String name) {
        Map<String, String> values = new TreeMap<>();
        for (String property : properties.stringPropertyNames()) {
            if (property.startsWith(name + "/")) {
                values.put(property.substring(name.length() + 1), properties.getProperty(property));
            }
        }
        return values;
    }

    /** An environment that has the layers {@code code} and {@code setter} applied. */
    StreamExecutionEnvironment environment() throws Exception {
        Configuration code = Configuration.fromMap(layer("code"));
        StreamExecutionEnvironment env;
        switch (get("environment")) {
            case "local":
                env = StreamExecutionEnvironment.createLocalEnvironment(code);
                break;
            case "remote":
                int port = Integer.parseInt(get("rest-port"));
                env = StreamExecutionEnvironment.createRemoteEnvironment("localhost", port, code, get("jar"));
                break;
            default:
                env = StreamExecutionEnvironment.getExecutionEnvironment(code);
        }
        for (Map.Entry<String, String> setter : layer("setter").entrySet()) {
            Setters.apply(env, setter.getKey(), setter.getValue());
        }
        System.out.println("Current Parallelism in Code: " + env.getParallelism());
        declare((Configuration) env.getConfiguration());
        return env;
    }

    /** Saves what the job believes, for the keys under test alone: the rest may hold secrets. */
    private void declare(Configuration believed) throws IOException {
        Properties declared = new Properties();
        // toMap copies, so the read tracer does not take this for a read.
        Map<String, String> all = believed.toMap();
        for (String key : layer("declare").keySet()) {
            if (all.containsKey(key)) {
                declared.setProperty(key, all.get(key));
            }
        }
        try (Writer out = Files.newBufferedWriter(folder.resolve("declared.properties"))) {
            declared.store(out, null);
        }
    }

    String path(String name) {
        return folder.resolve(name).toString();
    }

    void save(String name, String text) throws IOException {
        Files.write(folder.resolve(name), text.getBytes(StandardCharsets.UTF_8));
    }
}
