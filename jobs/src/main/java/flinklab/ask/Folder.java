package flinklab.ask;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;

/** What Flink makes of a configuration folder. */
public final class Folder {
    private static final String MARKER = "flinklab-file";
    private static final Pattern PLACE = Pattern.compile(", line (\\d{1,7}), column");

    /** The name of the file that Flink reads. It is empty if Flink looks for none of them. */
    public String read = "";

    public Map<String, String> entries = new HashMap<>();
    public boolean refused;
    /** The line that Flink's refusal names, and whether it is over a duplicate key. The message itself may quote a secret. */
    public int line;

    public boolean duplicate;

    Configuration configuration = new Configuration();

    static Folder load(Map<String, byte[]> files) throws IOException {
        Map<String, byte[]> markers = new HashMap<>();
        for (String name : files.keySet()) {
            markers.put(name, (MARKER + ": " + name + "\n").getBytes(StandardCharsets.UTF_8));
        }
        Folder folder = new Folder();
        try {
            folder.read = GlobalConfiguration.loadConfiguration(write(markers)).toMap().get(MARKER);
            folder.configuration = GlobalConfiguration.loadConfiguration(write(files));
            folder.entries = folder.configuration.toMap();
        } catch (RuntimeException | StackOverflowError refusal) {
            // The run shows Flink's message.
            folder.refused = !files.isEmpty();
            for (Throwable cause = refusal; cause != null; cause = cause.getCause()) {
                String message = String.valueOf(cause.getMessage());
                folder.duplicate |= message.contains("found duplicate key");
                for (Matcher place = PLACE.matcher(message); place.find(); ) {
                    folder.line = Integer.parseInt(place.group(1));
                }
            }
        }
        return folder;
    }

    private static String write(Map<String, byte[]> files) throws IOException {
        Path dir = Files.createTempDirectory("conf");
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Files.write(dir.resolve(file.getKey()), file.getValue());
        }
        return dir.toString();
    }
}
