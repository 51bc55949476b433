package planter;

import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.docs.Documentation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassWriter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.FieldInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.InsnList;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.TypeInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.Analyzer;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.Frame;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Plants faults in a copy of a release, and prints the kind and the name of each. Its arguments are the copy, a seed, the
 * number of faults, and the keys to draw from. It shares no code with what is to find them, and no fault shows in a
 * catalogue: each is planted where its option is read, and the code there still names the option.
 */
public final class Planter {
    private static final String PLANTED = "org/apache/flink/configuration/Planted";
    private static final String OPTION = "Lorg/apache/flink/configuration/ConfigOption;";
    private static final List<String> KINDS = Arrays.asList("unread", "discarded", "scaled", "alias");
    private static final List<Class<?>> NUMBERS = Arrays.asList(Integer.class, Long.class, Float.class, Double.class, Duration.class, MemorySize.class);

    /** With a fault in one of these no cluster starts, which anyone would see. The start scripts derive the sizes and hand them on. */
    private static final Pattern NEEDED =
            Pattern.compile("execution\\.target|pipeline\\.jars|rest\\.(address|port|bind-.*)|jobmanager\\.rpc\\.(address|port)|taskmanager\\.(cpu\\.cores|numberOfTaskSlots)"
                    + "|(job|task)manager\\.memory\\.(.*\\.(size|min|max)|jvm-overhead\\.fraction)|kubernetes\\.cluster-id|yarn\\.application\\.id");

    private final Set<String> keys;
    private final Map<String, Set<String>> eligible = new TreeMap<>();
    private final Map<String, String> faults = new TreeMap<>();

    private Planter(Set<String> keys) {
        this.keys = keys;
    }

    public static void main(String[] args) throws Exception {
        Path home = Paths.get(args[0]);
        Random random = new Random(Long.parseLong(args[1]));
        int count = Integer.parseInt(args[2]);
        Planter planter = new Planter(new TreeSet<>(Arrays.asList(args).subList(3, args.length)));
        List<Path> jars = filesIn(home, "(lib|opt|plugins)/.*flink-.*\\.jar");
        for (Path jar : jars) {
            planter.visitJar(jar);
        }
        int inFiles = count / 20;
        for (int i = 0; i < count - 2 * inFiles; i++) {
            String kind = KINDS.get(i % KINDS.size());
            List<String> free = planter.eligible.get(kind).stream().filter(key -> !planter.faults.containsKey(key)).collect(Collectors.toList());
            planter.faults.put(free.get(random.nextInt(free.size())), kind);
        }
        for (Path jar : jars) {
            planter.visitJar(jar);
        }
        planter.faults.forEach((key, kind) -> System.out.println(kind + " " + key));
        plantInFiles(home, random, inFiles);
    }

    private static List<Path> filesIn(Path folder, String pattern) throws Exception {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(file -> folder.relativize(file).toString().matches(pattern)).sorted().collect(Collectors.toList());
        }
    }

    /** Notes which options can take which faults, and plants those that have been drawn. It says whether it changed the jar. */
    private boolean visitJar(Path jar) throws Exception {
        boolean changed = false;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()});
                FileSystem inside = FileSystems.newFileSystem(jar, (ClassLoader) null)) {
            for (Path entry : filesIn(inside.getPath("/"), "flink-[^/]*\\.jar")) {
                Path inner = Files.createTempFile("inner", ".jar");
                Files.copy(entry, inner, StandardCopyOption.REPLACE_EXISTING);
                if (visitJar(inner)) {
                    Files.copy(inner, entry, StandardCopyOption.REPLACE_EXISTING);
                }
                Files.delete(inner);
            }
            for (Path entry : filesIn(inside.getPath("/"), "org/apache/flink/(?!.*shaded/).*\\.class")) {
                byte[] bytes = Files.readAllBytes(entry);
                if (new String(bytes, StandardCharsets.ISO_8859_1).contains(OPTION) && (bytes = visitClass(bytes, loader)) != null) {
                    Files.write(entry, bytes);
                    changed = true;
                }
            }
            if (changed && jar.getFileName().toString().startsWith("flink-dist")) {
                try (InputStream helper = ClassLoader.getSystemResourceAsStream(PLANTED + ".class")) {
                    Files.copy(helper, inside.getPath(PLANTED + ".class"));
                }
            }
        }
        return changed;
    }

    private byte[] visitClass(byte[] bytes, ClassLoader loader) throws Exception {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, 0);
        boolean changed = false;
        for (MethodNode method : type.methods) {
            for (Map.Entry<FieldInsnNode, MethodInsnNode> read : readsIn(type, method).entrySet()) {
                changed |= visitRead(method, read.getKey(), read.getValue(), loader);
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return changed ? writer.toByteArray() : null;
    }

    /** Gives each option's constant that is loaded for a call which reads it, with that call. */
    private static Map<FieldInsnNode, MethodInsnNode> readsIn(ClassNode type, MethodNode method) throws Exception {
        Map<FieldInsnNode, MethodInsnNode> reads = new HashMap<>();
        Frame<SourceValue>[] frames = new Analyzer<>(new SourceInterpreter()).analyze(type.name, method);
        for (AbstractInsnNode instruction : method.instructions) {
            Frame<SourceValue> frame = frames[method.instructions.indexOf(instruction)];
            if (!(instruction instanceof MethodInsnNode) || frame == null || ((MethodInsnNode) instruction).name.matches("set.*|remove.*|contains.*")) {
                continue;
            }
            Type[] parameters = Type.getArgumentTypes(((MethodInsnNode) instruction).desc);
            for (int i = 0; i < parameters.length; i++) {
                for (AbstractInsnNode source : frame.getStack(frame.getStackSize() - parameters.length + i).insns) {
                    if (source.getOpcode() == Opcodes.GETSTATIC && parameters[i].getDescriptor().equals(OPTION) && !method.name.equals("<clinit>")) {
                        reads.put((FieldInsnNode) source, (MethodInsnNode) instruction);
                    }
                }
            }
        }
        return reads;
    }

    private boolean visitRead(MethodNode method, FieldInsnNode constant, MethodInsnNode call, ClassLoader loader) throws Exception {
        Field field;
        try {
            field = Class.forName(constant.owner.replace('/', '.'), true, loader).getDeclaredField(constant.name);
        } catch (ReflectiveOperationException | LinkageError e) {
            return false;
        }
        field.setAccessible(true);
        ConfigOption<?> option = (ConfigOption<?>) field.get(null);
        Field valueType = ConfigOption.class.getDeclaredField("clazz");
        valueType.setAccessible(true);
        Type result = Type.getReturnType(call.desc);
        boolean givesValue = result.getClassName().matches("java\\.lang\\.Object|java\\.util\\.Optional")
                || (call.owner.endsWith("/Configuration") && call.name.matches("get(String|Integer|Long|Boolean|Float|Double)"));
        List<Boolean> fits = Arrays.asList(true, givesValue && (option.hasDefaultValue() || result.getSort() == Type.OBJECT),
                givesValue && NUMBERS.contains(valueType.get(option)), option.hasFallbackKeys());
        boolean documented = !field.isAnnotationPresent(Deprecated.class) && !field.isAnnotationPresent(Documentation.ExcludeFromDocumentation.class);
        for (int i = 0; i < KINDS.size(); i++) {
            if (fits.get(i) && documented && keys.contains(option.key()) && !NEEDED.matcher(option.key()).matches()) {
                eligible.computeIfAbsent(KINDS.get(i), unused -> new TreeSet<>()).add(option.key());
            }
        }
        String kind = faults.get(option.key());
        if (kind == null || !fits.get(KINDS.indexOf(kind))) {
            return false;
        } else if (kind.equals("unread") || kind.equals("alias")) {
            method.instructions.insert(constant, new MethodInsnNode(Opcodes.INVOKESTATIC, PLANTED, kind, "(" + OPTION + ")" + OPTION));
        } else {
            method.instructions.insert(call, changeOfResult(kind, constant, result));
        }
        return true;
    }

    private static InsnList changeOfResult(String kind, FieldInsnNode constant, Type result) {
        String name = result.getClassName();
        boolean primitive = result.getSort() != Type.OBJECT;
        String box = !primitive ? result.getInternalName() : "java/lang/" + (name.equals("int") ? "Integer" : Character.toUpperCase(name.charAt(0)) + name.substring(1));
        InsnList code = new InsnList();
        if (primitive) {
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", "(" + result + ")L" + box + ";"));
        }
        code.add(constant.clone(null));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, PLANTED, kind, "(Ljava/lang/Object;" + OPTION + ")Ljava/lang/Object;"));
        code.add(new TypeInsnNode(Opcodes.CHECKCAST, box));
        if (primitive) {
            code.add(new MethodInsnNode(Opcodes.INVOKEVIRTUAL, box, name + "Value", "()" + result));
        }
        return code;
    }

    /** A script reads another key or another process's options. The stock file has another value, or loses a flag. */
    private static void plantInFiles(Path home, Random random, int each) throws Exception {
        List<String[]> scripts = Arrays.asList(
                new String[] {"bin/config.sh", "bin/config.sh", "(KEY_ENV_(?!JAVA_OPTS=|JAVA_HOME)\\w+=\"[^\"]+)\"", "$1-other\""},
                new String[] {"bin/taskmanager.sh", "bin/taskmanager.sh", "FLINK_ENV_JAVA_OPTS_TM", "FLINK_ENV_JAVA_OPTS_JM"},
                new String[] {"bin/jobmanager.sh", "bin/jobmanager.sh", "FLINK_ENV_JAVA_OPTS_JM", "FLINK_ENV_JAVA_OPTS_TM"},
                new String[] {"bin/flink", "bin/flink", "FLINK_ENV_JAVA_OPTS_CLI", "FLINK_ENV_JAVA_OPTS_HS"});
        List<String[]> stock = Arrays.asList(
                new String[] {"jobmanager.execution.failover-strategy", "conf/config.yaml", "failover-strategy: region", "failover-strategy: full"},
                new String[] {"env.java.opts.all", "conf/config.yaml", " --add-opens=java.base/java.(text|time|util.concurrent.locks)=ALL-UNNAMED", ""},
                new String[] {"parallelism.default", "conf/config.yaml", "(?m)^  default: 1$", "  default: 2"},
                new String[] {"taskmanager.memory.process.size", "conf/config.yaml", "size: 1728m", "size: 1792m"});
        for (List<String[]> edits : Arrays.asList(scripts, stock)) {
            Collections.shuffle(edits, random);
            for (String[] edit : edits.subList(0, Math.min(each, edits.size()))) {
                String text = new String(Files.readAllBytes(home.resolve(edit[1])), StandardCharsets.UTF_8);
                Matcher found = Pattern.compile(edit[2]).matcher(text);
                List<String> edited = new ArrayList<>();
                while (found.find()) {
                    edited.add(text.substring(0, found.start()) + found.group().replaceFirst(edit[2], edit[3]) + text.substring(found.end()));
                }
                Files.write(home.resolve(edit[1]), edited.get(random.nextInt(edited.size())).getBytes(StandardCharsets.UTF_8));
                System.out.println((edits == stock ? "stock " : "script ") + edit[0]);
            }
        }
    }
}
