package flinklab.tracer.flow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.Analyzer;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.AnalyzerException;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.analysis.SourceValue;

/** Finds, for each instruction of a method, the instructions that its operands may come from. */
final class Operands extends SourceInterpreter {
    private final Map<AbstractInsnNode, List<SourceValue>> taken = new HashMap<>();

    private Operands() {
        super(ASM9);
    }

    static Map<AbstractInsnNode, List<SourceValue>> of(String owner, MethodNode method) throws AnalyzerException {
        Operands operands = new Operands();
        new Analyzer<>(operands).analyze(owner, method);
        return operands.taken;
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
        if (instruction.getOpcode() >= DUP && instruction.getOpcode() <= SWAP) {
            return value;
        }
        taken.put(instruction, Arrays.asList(value));
        return super.copyOperation(instruction, value);
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
        taken.put(instruction, Arrays.asList(value));
        return super.unaryOperation(instruction, value);
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue first, SourceValue second) {
        taken.put(instruction, Arrays.asList(first, second));
        return super.binaryOperation(instruction, first, second);
    }

    @Override
    public SourceValue ternaryOperation(AbstractInsnNode instruction, SourceValue first, SourceValue second, SourceValue third) {
        taken.put(instruction, Arrays.asList(first, second, third));
        return super.ternaryOperation(instruction, first, second, third);
    }

    @Override
    public SourceValue naryOperation(AbstractInsnNode instruction, List<? extends SourceValue> values) {
        taken.put(instruction, new ArrayList<>(values));
        return super.naryOperation(instruction, values);
    }
}
