package flinklab.ask;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Jars that are not on the class path, so that the JVM starts sooner. */
final class Jars {
    private Jars() {}

    static URLClassLoader loader(ClassLoader parent, List<String> folders) throws MalformedURLException {
        List<URL> jars = new ArrayList<>();
        for (String folder : folders) {
            File[] files = new File(folder).listFiles((dir, file) -> file.endsWith(".jar"));
            for (File jar : files == null ? new File[0] : files) {
                jars.add(jar.toURI().toURL());
            }
        }
        return new URLClassLoader(jars.toArray(new URL[0]), parent);
    }
}
