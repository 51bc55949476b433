package flinklab.ask;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.flink.client.cli.CliFrontend;
import org.apache.flink.client.deployment.DefaultClusterClientServiceLoader;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.runtime.jobmanager.JobManagerProcessUtils;

/** What Flink makes of values, where no cluster is needed to tell. */
final class Values {
    private static ClassLoader wholeRelease;

    private Values() {}

    /** The Go package ask describes the fields. */
    public static final class Value {
        public String option;
        public String owner;
        public String text;
    }

    /** The Go package ask describes the fields. */
    public static final class Memory {
        public String process;
        public Map<String, String> values;
    }

    /** The Go package ask describes the fields. */
    public static final class Vocabulary {
        public final List<String> actions = new ArrayList<>();
        public final TreeSet<String> targets = new TreeSet<>();
    }

    /** Gives null for a value whose option cannot be loaded. */
    static List<Boolean> parse(List<Value> values) throws Exception {
        List<Boolean> answers = new ArrayList<>();
        for (Value value : values) {
            ConfigOption<?> option = find(value);
            answers.add(option == null ? null : takes(option, value.text));
        }
        return answers;
    }

    private static Boolean takes(ConfigOption<?> option, String text) {
        Configuration configuration = new Configuration();
        configuration.setString(option.key(), text);
        try {
            configuration.get(option);
            return true;
        } catch (IllegalArgumentException refusal) {
            return false;
        }
    }

    private static ConfigOption<?> find(Value value) throws Exception {
        try {
            for (Field field : load(value.owner).getDeclaredFields()) {
                if (field.getType() == ConfigOption.class && Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    ConfigOption<?> option = (ConfigOption<?>) field.get(null);
                    if (option.key().equals(value.option)) {
                        return option;
                    }
                }
            }
        } catch (ClassNotFoundException | LinkageError elsewhere) {
            return null;
        }
        return null;
    }

    /** Only the core is on the class path, so that the JVM starts sooner. */
    private static Class<?> load(String name) throws Exception {
        if (wholeRelease == null) {
            String home = System.getenv("FLINK_HOME");
            wholeRelease = Jars.loader(Values.class.getClassLoader(), Arrays.asList(home + "/lib", home + "/opt"));
        }
        return Class.forName(name, true, wholeRelease);
    }

    /** Gives Flink's refusal of a process's sizes, or an empty text. */
    static String addUp(Memory memory) throws ReflectiveOperationException {
        Class<?> owner = memory.process.equals("jobmanager") ? JobManagerProcessUtils.class : TaskExecutorProcessUtils.class;
        Method method = owner.getDeclaredMethod("processSpecFromConfig", Configuration.class);
        method.setAccessible(true);
        try {
            method.invoke(null, Configuration.fromMap(memory.values));
            return "";
        } catch (InvocationTargetException refusal) {
            Throwable root = refusal;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            return root.getMessage() == null ? root.toString() : root.getMessage();
        }
    }

    static Vocabulary vocabulary() throws IllegalAccessException {
        Vocabulary words = new Vocabulary();
        for (Field field : CliFrontend.class.getDeclaredFields()) {
            if (field.getName().startsWith("ACTION_")) {
                field.setAccessible(true);
                words.actions.add((String) field.get(null));
            }
        }
        new DefaultExecutorServiceLoader().getExecutorNames().forEach(words.targets::add);
        new DefaultClusterClientServiceLoader().getApplicationModeTargetNames().forEach(words.targets::add);
        return words;
    }
}
