package flinklab.ask;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.core.fs.FileSystemFactory;

/** Which schemes the file systems of an installation take. The Go package ask describes the fields. */
public final class FileSystems {
    public final Set<String> schemes = new TreeSet<>();
    public boolean incomplete;

    /** Loads the factories of lib, of each plugin, and of a folder with further jars. */
    static FileSystems find(String further) throws IOException {
        File home = new File(System.getenv("FLINK_HOME"));
        File[] plugins = new File(home, "plugins").listFiles(File::isDirectory);
        List<File> folders = new ArrayList<>(Arrays.asList(new File(home, "lib"), new File(further)));
        folders.addAll(Arrays.asList(plugins == null ? new File[0] : plugins));
        FileSystems found = new FileSystems();
        for (File folder : folders) {
            found.addFrom(folder);
        }
        return found;
    }

    private void addFrom(File folder) throws IOException {
        List<URL> jars = new ArrayList<>();
        File[] files = folder.listFiles((dir, name) -> name.endsWith(".jar"));
        for (File jar : files == null ? new File[0] : files) {
            jars.add(jar.toURI().toURL());
        }
        try (URLClassLoader loader = new URLClassLoader(jars.toArray(new URL[0]), FileSystems.class.getClassLoader())) {
            for (FileSystemFactory factory : ServiceLoader.load(FileSystemFactory.class, loader)) {
                schemes.add(factory.getScheme());
            }
        } catch (ServiceConfigurationError | LinkageError | RuntimeException needsMore) {
            incomplete = true;
        }
    }
}
