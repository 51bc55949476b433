package flinklab.tracer;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One field of a class. It is read through the JVM's Unsafe, which opens no module and runs no
 * class's initialiser, so that looking changes nothing in the process.
 */
final class Slot {
    private static final Map<String, Method> UNSAFE_METHODS = new HashMap<>();
    private static final Object UNSAFE = unsafe();

    final Field field;
    private final Method getter;
    private final Object staticBase;
    private final Object offset;

    private Slot(Field field, Method getter, Object staticBase, Object offset) {
        this.field = field;
        this.getter = getter;
        this.staticBase = staticBase;
        this.offset = offset;
    }

    /** The static or the other fields that a class itself declares, less those that cannot be read. */
    static List<Slot> declaredBy(Class<?> owner, boolean statics) {
        List<Slot> slots = new ArrayList<>();
        try {
            for (Field field : owner.getDeclaredFields()) {
                Slot slot = Modifier.isStatic(field.getModifiers()) == statics ? of(field, statics) : null;
                if (slot != null) {
                    slots.add(slot);
                }
            }
        } catch (LinkageError e) {
            // The type of some field is in an optional library that is not there.
        }
        return slots;
    }

    private static Slot of(Field field, boolean isStatic) {
        String type = field.getType().isPrimitive() ? field.getType().getName() : "object";
        Method getter = UNSAFE_METHODS.get("get" + Character.toUpperCase(type.charAt(0)) + type.substring(1) + "2");
        try {
            Object base = isStatic ? UNSAFE_METHODS.get("staticFieldBase1").invoke(UNSAFE, field) : null;
            return new Slot(field, getter, base, UNSAFE_METHODS.get(isStatic ? "staticFieldOffset1" : "objectFieldOffset1").invoke(UNSAFE, field));
        } catch (ReflectiveOperationException e) {
            return isStatic ? null : byReflection(field);
        }
    }

    /** Unsafe refuses the fields of lambdas and records. */
    private static Slot byReflection(Field field) {
        try {
            field.setAccessible(true);
            return new Slot(field, null, null, null);
        } catch (RuntimeException e) {
            return null; // It is the JDK's own.
        }
    }

    Object read(Object owner) throws ReflectiveOperationException {
        return getter == null ? field.get(owner) : getter.invoke(UNSAFE, staticBase == null ? owner : staticBase, offset);
    }

    private static Object unsafe() {
        try {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            for (Method method : type.getMethods()) {
                UNSAFE_METHODS.put(method.getName() + method.getParameterCount(), method);
            }
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return instance.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JVM gives no way to read fields", e);
        }
    }
}
