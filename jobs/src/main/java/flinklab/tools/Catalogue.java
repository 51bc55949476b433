package flinklab.tools;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.FallbackKey;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.FieldVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** Writes every ConfigOption on the class path, and its uses, as JSON. Its arguments are the folder for that, and the release's home. */
public final class Catalogue {
    private static final String PLANNER_JAR = "flink-table-planner.jar";

    private Catalogue() {}

    public static void main(String[] args) throws Exception {
        Map<String, Map<String, Object>> options = new TreeMap<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (path.endsWith(".jar")) {
                scan(new File(path), "org.apache.flink.", ClassLoader.getSystemClassLoader(), options);
            }
        }
        scanPlanner(options);
        Uses uses = new Uses(Paths.get(args[1]), options.keySet());
        options.forEach((key, option) -> option.put("used", uses.has(key)));
        new ObjectMapper().writeValue(new File(args[0], "options.json"), options.values());
        new ObjectMapper().writeValue(new File(args[0], "uses.json"), uses);
    }

    /** The table planner is a jar inside a jar, and declares options of its own, such as table.exec.emit.*. */
    private static void scanPlanner(Map<String, Map<String, Object>> options) throws Exception {
        try (InputStream packed = ClassLoader.getSystemResourceAsStream(PLANNER_JAR)) {
            if (packed == null) {
                return;
            }
            Path planner = Files.createTempFile("planner", ".jar");
            try {
                Files.copy(packed, planner, StandardCopyOption.REPLACE_EXISTING);
                try (URLClassLoader loader = new URLClassLoader(new URL[] {planner.toUri().toURL()})) {
                    scan(planner.toFile(), "org.apache.flink.table.planner.plan.", loader, options);
                    scan(planner.toFile(), "org.apache.flink.table.planner.codegen.", loader, options);
                }
            } finally {
                Files.delete(planner);
            }
        }
    }

    private static void scan(File file, String prefix, ClassLoader loader, Map<String, Map<String, Object>> options)
            throws Exception {
        try (JarFile jar = new JarFile(file)) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName().replace('/', '.');
                if (!name.endsWith(".class") || !name.startsWith(prefix) || name.contains(".shaded.")) {
                    continue;
                }
                name = name.substring(0, name.lastIndexOf('.'));
                if (declaresOptions(jar, entry)) {
                    for (Map<String, Object> option : optionsOf(name, loader)) {
                        options.merge((String) option.get("key"), option, Catalogue::preferred);
                    }
                }
            }
        }
    }

    /** One key can be declared twice: by a deprecated field and its successor, or by a connector too. */
    private static Map<String, Object> preferred(Map<String, Object> first, Map<String, Object> second) {
        return rank(second) > rank(first) ? second : first;
    }

    private static int rank(Map<String, Object> option) {
        boolean core = ((String) option.get("class")).startsWith("org.apache.flink.configuration.");
        return (option.get("deprecated").equals(false) ? 2 : 0) + (core ? 1 : 0);
    }

    // Reading the bytes is far quicker than loading every class, and runs no initialiser.
    private static boolean declaresOptions(JarFile jar, JarEntry entry) throws IOException {
        boolean[] found = {false};
        boolean isScalaObject = entry.getName().endsWith("$.class");
        try (InputStream in = jar.getInputStream(entry)) {
            ClassVisitor fields =
                    new ClassVisitor(Opcodes.ASM9) {
                        @Override
                        public FieldVisitor visitField(int access, String name, String type, String sign, Object value) {
                            found[0] |= (isScalaObject || (access & Opcodes.ACC_STATIC) != 0) && type.endsWith("/ConfigOption;");
                            return null;
                        }
                    };
            new ClassReader(in).accept(fields, ClassReader.SKIP_CODE);
        }
        return found[0];
    }

    private static List<Map<String, Object>> optionsOf(String className, ClassLoader loader)
            throws ReflectiveOperationException {
        List<Map<String, Object>> options = new ArrayList<>();
        try {
            Class<?> owner = Class.forName(className, true, loader);
            // A Scala object keeps its constants in its one instance.
            Object instance = className.endsWith("$") ? owner.getField("MODULE$").get(null) : null;
            for (Field field : owner.getDeclaredFields()) {
                if (field.getType() == ConfigOption.class && (instance != null || Modifier.isStatic(field.getModifiers()))) {
                    field.setAccessible(true);
                    options.add(describe((ConfigOption<?>) field.get(instance), field));
                }
            }
        } catch (LinkageError | NoSuchFieldException e) {
            System.err.println("Left out " + className + ", which cannot be loaded: " + e);
        }
        return options;
    }

    private static Map<String, Object> describe(ConfigOption<?> option, Field field) throws ReflectiveOperationException {
        Class<?> type = (Class<?>) hidden(option, "clazz");
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("key", option.key());
        json.put("type", typeName(type));
        json.put("list", hidden(option, "isList"));
        if (type.isEnum()) {
            List<String> choices = new ArrayList<>();
            for (Object choice : type.getEnumConstants()) {
                choices.add(choice.toString());
            }
            json.put("choices", choices);
        }
        if (option.hasDefaultValue()) {
            json.put("default", text(option.defaultValue()));
        }
        List<String> old = new ArrayList<>();
        List<String> fallbacks = new ArrayList<>();
        for (FallbackKey key : option.fallbackKeys()) {
            (key.isDeprecated() ? old : fallbacks).add(key.getKey());
        }
        json.put("old", old);
        json.put("fallbacks", fallbacks);
        Class<?> owner = field.getDeclaringClass();
        json.put("deprecated", field.isAnnotationPresent(Deprecated.class) || owner.isAnnotationPresent(Deprecated.class));
        json.put("class", owner.getName());
        return json;
    }

    private static Object hidden(ConfigOption<?> option, String name) throws ReflectiveOperationException {
        Field field = ConfigOption.class.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(option);
    }

    private static String typeName(Class<?> type) {
        if (type == Boolean.class) {
            return "boolean";
        } else if (type == Integer.class || type == Long.class) {
            return "integer";
        } else if (type == Float.class || type == Double.class) {
            return "float";
        } else if (type == MemorySize.class) {
            return "memory";
        } else if (type == Duration.class) {
            return "duration";
        } else if (type == Map.class) {
            return "map";
        }
        return type.isEnum() ? "enum" : "string";
    }

    private static String text(Object value) {
        if (value instanceof Duration) {
            Duration duration = (Duration) value;
            return duration.getNano() % 1_000_000 == 0 ? duration.toMillis() + " ms" : duration.toNanos() + " ns";
        } else if (value instanceof Collection) {
            return ((Collection<?>) value).stream().map(Catalogue::text).collect(Collectors.joining(";"));
        } else if (value instanceof Map) {
            return ((Map<?, ?>) value)
                    .entrySet().stream().map(e -> e.getKey() + ":" + e.getValue()).collect(Collectors.joining(","));
        }
        return value.toString();
    }
}
