package flinklab.tracer;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Set;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.AnalyzerException;

/** Changes Flink's classes as they are loaded. */
final class Weaver implements ClassFileTransformer {
    private Weaver() {}

    static void install(Instrumentation instrumentation) {
        Set<String> changed = UserJob.CLASSES;
        Set<String> hooked = Hooks.CLASSES; // loads Hooks while no transformer needs it yet
        Weaver weaver = new Weaver();
        instrumentation.addTransformer(weaver);
        // Hooking now makes the first line of every trace say whether it worked.
        for (String name : hooked) {
            try {
                Class.forName(name.replace('/', '.'), false, Weaver.class.getClassLoader());
            } catch (ClassNotFoundException | LinkageError e) {
                Tracer.event("failed", "value", e.toString());
            }
        }
        for (String name : changed) {
            try {
                Class.forName(name.replace('/', '.'), false, Weaver.class.getClassLoader());
            } catch (ClassNotFoundException e) {
                // Flink 2 has no per-job dispatcher.
            }
        }
        // While a transformer is registered, the JVM fetches the bytes of each archived class again, and JDK 17 can crash on that.
        // Any class may pass an option's value on, so those runs have no archive of Flink's classes.
        if (!Passed.WANTED) {
            instrumentation.removeTransformer(weaver);
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean traced = Hooks.CLASSES.contains(name);
        try {
            byte[] woven = Passed.WANTED && name != null && name.startsWith("org/apache/flink/") && !name.contains("/shaded/") ? Passed.weave(name, bytes) : bytes;
            if (!traced && !UserJob.CLASSES.contains(name)) {
                return woven == bytes ? null : woven;
            }
            ClassReader reader = new ClassReader(woven);
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            Hooks hooks = new Hooks(name, writer);
            reader.accept(traced ? hooks : new UserJob(name, writer), 0);
            if (hooks.readsHooked()) {
                Tracer.event("hooked");
            }
            return writer.toByteArray();
        } catch (AnalyzerException | RuntimeException | LinkageError e) {
            // The JVM would swallow this. The harness refuses a trace that lacks "hooked".
            Tracer.event("failed", "value", name + ": " + e);
            return null;
        }
    }
}
