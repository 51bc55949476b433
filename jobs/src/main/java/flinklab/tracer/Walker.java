package flinklab.tracer;

import java.lang.ref.Reference;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Walks the objects that can be reached from some roots, and lists the plain values in the fields
 * of Flink's and Pekko's. A field is named {@code Class.field}. The fields of the object that it
 * refers to are listed too, as {@code Class.field/inner}, which tells apart the uses of a common
 * class such as a size or a thread pool. Where that object could be of several classes, its own is
 * listed as {@code Class.field/(type)}. A name ends in {@code ~} if the field is not final.
 */
final class Walker {
    private static final Pattern LISTED = Pattern.compile("org\\.apache\\.(flink|pekko)\\.(?!.*(jackson|guava|\\$Lambda)).*");

    /** A configuration holds every value, used or not. The rest hold none of interest, and are large. */
    private static final Pattern NOT_ENTERED =
            Pattern.compile(
                    "org\\.apache\\.flink\\.configuration\\.\\w*(Configuration|ConfigOption)|java\\.lang\\.(Class|Module)|java\\.lang\\.(invoke|reflect)\\..*"
                            + "|(com\\.typesafe\\.config|org\\.apache\\.(logging|calcite)|org\\.codehaus|.*\\.jackson\\d?)\\..*");

    private static final int MOST_OBJECTS = 2_000_000;

    /** A field with this many values is no one option's, so the rest need not be kept. */
    private static final int MOST_VALUES = 8;

    private final Map<String, Set<String>> fields = new HashMap<>();
    private final Map<Class<?>, Shape> shapes = new HashMap<>();
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Deque<Object> waiting = new ArrayDeque<>();
    private final boolean wholeProcess;

    /** Threads and class loaders lead to all of a process, so a walk of a few objects stops at them. */
    Walker(boolean wholeProcess) {
        this.wholeProcess = wholeProcess;
    }

    /** The fields of a class and of those above it. A field that is not to be listed has no name. */
    private static final class Shape {
        final List<Slot> slots = new ArrayList<>();
        final List<String> names = new ArrayList<>();
        boolean entered;
        boolean listed;

        void add(Class<?> owner, boolean statics) {
            boolean named = isListed(owner);
            for (Slot slot : Slot.declaredBy(owner, statics)) {
                boolean constant = statics && Modifier.isFinal(slot.field.getModifiers());
                slots.add(slot);
                names.add(named && !constant ? owner.getName() + '.' + nameOf(slot) : null);
            }
        }
    }

    static boolean isListed(Class<?> type) {
        return LISTED.matcher(type.getName()).matches();
    }

    private static String shortName(Class<?> type) {
        return type.getName().substring(type.getName().lastIndexOf('.') + 1);
    }

    private static String nameOf(Slot slot) {
        return slot.field.getName() + (Modifier.isFinal(slot.field.getModifiers()) ? "" : "~");
    }

    /** The values of each field that has been met. */
    Map<String, Set<String>> fields() {
        return fields;
    }

    /** Walks from the static fields of a class. */
    void walkStatics(Class<?> owner) throws ReflectiveOperationException {
        Shape statics = new Shape();
        statics.add(owner, true);
        visit(null, statics);
        walk(null);
    }

    void walk(Object root) throws ReflectiveOperationException {
        reach(root);
        while (!waiting.isEmpty()) {
            Object object = waiting.pop();
            if (object instanceof Object[]) {
                for (Object element : (Object[]) object) {
                    reach(element);
                }
            } else {
                visit(object, shapeOf(object.getClass()));
            }
        }
    }

    private void reach(Object object) {
        if (object == null || object instanceof String || object instanceof Number || !shapeOf(object.getClass()).entered || !seen.add(object)) {
            return;
        }
        if (seen.size() > MOST_OBJECTS) {
            throw new IllegalStateException("it has more than " + MOST_OBJECTS + " live objects");
        }
        waiting.push(object);
    }

    private void visit(Object object, Shape shape) throws ReflectiveOperationException {
        for (int i = 0; i < shape.slots.size(); i++) {
            Slot slot = shape.slots.get(i);
            String name = shape.names.get(i);
            if (name == null && slot.field.getType().isPrimitive()) {
                continue;
            }
            Object value = unwrap(slot.read(object));
            if (value != null && name != null && !keep(name, value)) {
                keepInner(name, value);
                if (value.getClass() != slot.field.getType() && shapeOf(value.getClass()).listed) {
                    add(name + (name.endsWith("~") ? "/(type)~" : "/(type)"), "c" + shortName(value.getClass()));
                }
            }
            reach(value);
        }
    }

    private void keepInner(String name, Object object) throws ReflectiveOperationException {
        if (object instanceof Iterable || object instanceof Map || object.getClass().getName().contains("$Lambda")) {
            return;
        }
        for (Slot slot : shapeOf(object.getClass()).slots) {
            Object value = unwrap(slot.read(object));
            if (value != null) {
                keep(name + '/' + nameOf(slot), value);
            }
        }
    }

    /** Keeps a plain value, and says whether it was one. */
    private boolean keep(String name, Object value) throws ReflectiveOperationException {
        String text = Values.spell(value);
        if (text == null) {
            text = Values.spellTime(value, shapeOf(value.getClass()).slots);
        }
        if (text != null) {
            add(name, text);
        }
        return text != null;
    }

    private void add(String name, String text) {
        Set<String> values = fields.computeIfAbsent(name, unused -> new HashSet<>());
        if (values.size() < MOST_VALUES) {
            values.add(text);
        }
    }

    private static Object unwrap(Object value) {
        return value instanceof Optional ? ((Optional<?>) value).orElse(null) : value;
    }

    private Shape shapeOf(Class<?> type) {
        Shape shape = shapes.get(type);
        if (shape != null) {
            return shape;
        }
        shape = new Shape();
        shape.entered = type.isArray() ? !type.getComponentType().isPrimitive() : !NOT_ENTERED.matcher(type.getName()).matches();
        shape.entered &= wholeProcess || !(Thread.class.isAssignableFrom(type) || ClassLoader.class.isAssignableFrom(type));
        shape.listed = isListed(type);
        // What only a weak or soft reference leads to is not live.
        for (Class<?> owner = type; shape.entered && owner != null && owner != Reference.class; owner = owner.getSuperclass()) {
            shape.add(owner, false);
        }
        shapes.put(type, shape);
        return shape;
    }
}
