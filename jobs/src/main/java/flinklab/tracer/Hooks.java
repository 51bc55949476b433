package flinklab.tracer;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Type;

/** Weaves calls to {@link Tracer} into Flink's classes, with the ASM that Flink ships. */
final class Hooks extends ClassVisitor {
    private static final String CONFIGURATION = "org/apache/flink/configuration/Configuration";
    private static final String MINI_CLUSTER = "org/apache/flink/runtime/minicluster/MiniCluster";
    private static final String LOCAL_ENVIRONMENT = "org/apache/flink/streaming/api/environment/LocalStreamEnvironment";
    private static final String PROGRAM = "org/apache/flink/client/program/PackagedProgram";
    private static final String VERTEX = "org/apache/flink/runtime/executiongraph/ExecutionJobVertex";
    private static final String GRAPH = "org/apache/flink/runtime/executiongraph/DefaultExecutionGraph";
    private static final String IDLENESS = "org/apache/flink/api/common/eventtime/WatermarkStrategyWithIdleness";
    private static final String REST_CLIENT = "org/apache/flink/client/program/rest/RestClusterClient";
    private static final String TRACER = "flinklab/tracer/Tracer";

    static final Set<String> CLASSES =
            new HashSet<>(
                    Arrays.asList(
                            CONFIGURATION,
                            PROGRAM,
                            VERTEX,
                            GRAPH,
                            IDLENESS,
                            MINI_CLUSTER,
                            LOCAL_ENVIRONMENT,
                            "org/apache/flink/api/common/ExecutionConfig",
                            "org/apache/flink/streaming/api/environment/StreamExecutionEnvironment",
                            "org/apache/flink/streaming/api/environment/CheckpointConfig",
                            "org/apache/flink/streaming/api/datastream/SingleOutputStreamOperator",
                            "org/apache/flink/streaming/api/datastream/DataStreamSource",
                            "org/apache/flink/streaming/api/datastream/DataStreamSink"));

    static {
        if (Snapshot.isOfClient()) {
            CLASSES.add(REST_CLIENT);
        }
    }

    private final String owner;
    private boolean readsHooked;

    Hooks(String owner, ClassVisitor next) {
        super(Opcodes.ASM9, next);
        this.owner = owner;
    }

    boolean readsHooked() {
        return readsHooked;
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
        if (owner.equals(CONFIGURATION)) {
            if (name.equals("getRawValue") && descriptor.equals("(Ljava/lang/String;Z)Ljava/util/Optional;")) {
                readsHooked = true;
                return afterRead(next);
            }
            boolean write = name.equals("setValueInternal") && descriptor.equals("(Ljava/lang/String;Ljava/lang/Object;Z)V");
            return write ? onEntry(next, TRACER, "write", "(Ljava/lang/String;Ljava/lang/Object;)V", 1, 2) : next;
        }
        if (owner.equals(PROGRAM)) {
            boolean main = name.equals("callMainMethod") && descriptor.startsWith("(Ljava/lang/Class;");
            return main ? onEntry(next, "flinklab/tracer/MainMethod", "enter", "(Ljava/lang/Class;)V", 0) : next;
        }
        if (owner.equals(VERTEX)) {
            boolean made = name.equals("<init>") && descriptor.matches("\\(L[^;]*;L[^;]*/JobVertex;.*");
            return made ? onEntry(next, "flinklab/tracer/Vertices", "added", "(Ljava/lang/Object;Ljava/lang/Object;)V", 1, 2) : next;
        }
        if (owner.equals(REST_CLIENT)) {
            return name.equals("submitJob") ? onEntry(next, "flinklab/tracer/Snapshot", "submitted", "(Ljava/lang/Object;Ljava/lang/Object;)V", 0, 1) : next;
        }
        if (owner.equals(GRAPH)) {
            // The graph notes only the name of the job's state backend. Where no task runs, no other process has that object.
            return name.equals("enableCheckpointing") ? keepArguments(next, Type.getArgumentTypes(descriptor)) : next;
        }
        if (owner.equals(IDLENESS)) {
            boolean made = name.equals("<init>") && descriptor.matches("\\(L[^;]*;Ljava/time/Duration;.*");
            return made ? onEntry(next, TRACER, "idleness", "(Ljava/time/Duration;)V", 2) : next;
        }
        boolean wanted = isLocalCluster() ? name.equals(owner.equals(MINI_CLUSTER) ? "start" : "<init>") : isSetter(name);
        boolean plain = (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_BRIDGE)) == Opcodes.ACC_PUBLIC;
        return wanted && plain ? beforeCall(next, name, Type.getArgumentTypes(descriptor)) : next;
    }

    private boolean isLocalCluster() {
        return owner.equals(MINI_CLUSTER) || owner.equals(LOCAL_ENVIRONMENT);
    }

    private static boolean isSetter(String name) {
        return name.startsWith("set") || name.startsWith("enable") || name.startsWith("disable") || name.startsWith("execute");
    }

    private static MethodVisitor afterRead(MethodVisitor next) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitInsn(int opcode) {
                if (opcode == Opcodes.ARETURN) {
                    super.visitInsn(Opcodes.DUP);
                    super.visitVarInsn(Opcodes.ALOAD, 1);
                    callTracer(next, "read", "(Ljava/util/Optional;Ljava/lang/String;)V");
                }
                super.visitInsn(opcode);
            }
        };
    }

    /** Starts a method with a static call, which is given some of the method's local variables. */
    private static MethodVisitor onEntry(MethodVisitor next, String target, String method, String descriptor, int... variables) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                for (int variable : variables) {
                    super.visitVarInsn(Opcodes.ALOAD, variable);
                }
                super.visitMethodInsn(Opcodes.INVOKESTATIC, target, method, descriptor, false);
            }
        };
    }

    private static MethodVisitor keepArguments(MethodVisitor next, Type[] parameters) {
        int variable = 1;
        for (Type parameter : parameters) {
            if (parameter.getSort() == Type.OBJECT) {
                next = onEntry(next, "flinklab/tracer/Snapshot", "keep", "(Ljava/lang/Object;)V", variable);
            }
            variable += parameter.getSize();
        }
        return next;
    }

    private MethodVisitor beforeCall(MethodVisitor next, String name, Type[] parameters) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                if (isLocalCluster()) {
                    callTracer(next, "localCluster", "()V");
                    return;
                }
                if (parameters.length == 0) {
                    super.visitInsn(Opcodes.ACONST_NULL);
                } else {
                    loadAsObject(next, parameters[0]);
                }
                callTracer(next, "call", "(Ljava/lang/Object;)V");
            }
        };
    }

    private static void loadAsObject(MethodVisitor code, Type type) {
        code.visitVarInsn(type.getOpcode(Opcodes.ILOAD), 1);
        if (type.getSort() < Type.ARRAY) {
            String primitive = type.getSort() == Type.BYTE || type.getSort() == Type.SHORT ? "I" : type.getDescriptor();
            code.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/String", "valueOf", "(" + primitive + ")Ljava/lang/String;", false);
        }
    }

    private static void callTracer(MethodVisitor code, String method, String descriptor) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, TRACER, method, descriptor, false);
    }
}
