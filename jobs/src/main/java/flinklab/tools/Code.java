package flinklab.tools;

import flinklab.tracer.flow.Flow;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Handle;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Label;
import org.apache.flink.shaded.asm9.org.objectweb.asm.MethodVisitor;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;

/** Spells a method's instructions, and those of its lambdas, without anything that moves when other code changes. */
final class Code extends MethodVisitor {
    private final ClassNode owner;
    private final StringBuilder text = new StringBuilder();
    private final Map<Label, Integer> labels = new HashMap<>();

    private Code(ClassNode owner) {
        super(Opcodes.ASM9);
        this.owner = owner;
    }

    static String of(ClassNode owner, MethodNode method) {
        Code code = new Code(owner);
        method.accept(code);
        return code.text.toString();
    }

    private void add(Object... parts) {
        for (Object part : parts) {
            text.append(part instanceof Label ? labels.computeIfAbsent((Label) part, unused -> labels.size()) : part).append(' ');
        }
    }

    @Override
    public void visitInsn(int opcode) {
        add(opcode);
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        add(opcode, operand);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        add(opcode, variable);
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        add(Opcodes.IINC, variable, increment);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        add(opcode, type);
    }

    @Override
    public void visitLdcInsn(Object constant) {
        add(Opcodes.LDC, constant);
    }

    @Override
    public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
        add(opcode, type, name, descriptor);
    }

    @Override
    public void visitMethodInsn(int opcode, String type, String name, String descriptor, boolean ofInterface) {
        add(opcode, Flow.nameOf(type, name), descriptor);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        add(name, descriptor);
        for (Object argument : arguments) {
            add(argument instanceof Handle ? spell((Handle) argument) : argument);
        }
    }

    private String spell(Handle handle) {
        for (MethodNode method : owner.methods) {
            boolean isLambda = method.name.startsWith("lambda$") || method.name.startsWith("$anonfun$");
            if (isLambda && handle.getOwner().equals(owner.name) && handle.getName().equals(method.name)) {
                return of(owner, method);
            }
        }
        return handle.toString();
    }

    @Override
    public void visitLabel(Label label) {
        add(label);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        add(opcode, target);
    }

    @Override
    public void visitTableSwitchInsn(int least, int most, Label otherwise, Label... targets) {
        add(least, otherwise);
        add((Object[]) targets);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
        add(Arrays.toString(keys), otherwise);
        add((Object[]) targets);
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
        add(start, end, handler, type);
    }
}
