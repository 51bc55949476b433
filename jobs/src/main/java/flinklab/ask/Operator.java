package flinklab.ask;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/** The options of the Kubernetes operator. It brings a Flink of its own, hence the reflection. */
final class Operator {
    private static final String[] OWNERS = {
        "kubernetes.operator.config.KubernetesOperatorConfigOptions",
        "kubernetes.operator.metrics.KubernetesOperatorMetricOptions",
        "autoscaler.config.AutoScalerOptions",
    };

    private Operator() {}

    /** Lists their keys, old ones too. There are none if the classes do not load, as on too old a Java. */
    static Set<String> keys(String folder) throws Exception {
        Set<String> keys = new TreeSet<>();
        try (URLClassLoader loader = Jars.loader(ClassLoader.getSystemClassLoader().getParent(), Collections.singletonList(folder))) {
            for (String owner : OWNERS) {
                for (Field field : loader.loadClass("org.apache.flink." + owner).getFields()) {
                    if (Modifier.isStatic(field.getModifiers()) && field.getType().getSimpleName().equals("ConfigOption")) {
                        Object option = field.get(null);
                        keys.add((String) call(option, "key"));
                        for (Object fallback : (Iterable<?>) call(option, "fallbackKeys")) {
                            keys.add((String) call(fallback, "getKey"));
                        }
                    }
                }
            }
        } catch (ClassNotFoundException | LinkageError unloadable) {
            keys.clear();
        }
        return keys;
    }

    private static Object call(Object owner, String name) throws ReflectiveOperationException {
        return owner.getClass().getMethod(name).invoke(owner);
    }
}
