package flinklab.tracer;

import java.io.File;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.ConcurrentModificationException;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** Spells the plain values that a field can hold. The first letter says which kind it is: number, boolean, constant, text or set. */
final class Values {
    private static final int LONGEST_TEXT = 300;
    private static final int MOST_MEMBERS = 64;

    private Values() {}

    /** The value's text, or null for any other object. No code of Flink's or of the job's is run for it. */
    static String spell(Object value) {
        if (value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Float || value instanceof Double) {
            return "n" + value;
        } else if (value instanceof Boolean) {
            return "b" + value;
        } else if (value instanceof Enum) {
            return "c" + ((Enum<?>) value).name();
        } else if (value instanceof Duration) {
            Duration duration = (Duration) value;
            return millis(BigDecimal.valueOf(duration.getSeconds()).movePointRight(9).add(BigDecimal.valueOf(duration.getNano())));
        } else if (value instanceof String || value instanceof URI || value.getClass() == File.class) {
            return "t" + onOneLine(value.toString());
        } else if (value instanceof EnumSet || value.getClass() == HashSet.class || value.getClass() == LinkedHashSet.class) {
            return spellSet((Set<?>) value);
        }
        return null;
    }

    private static String onOneLine(String text) {
        return text.length() <= LONGEST_TEXT && text.indexOf('\n') < 0 && text.indexOf('\t') < 0 && text.indexOf('\r') < 0 ? text : "";
    }

    /** A switch can be held as a member of a small set of constants or words. */
    private static String spellSet(Set<?> set) {
        Set<String> members = new TreeSet<>();
        try {
            for (Object member : set) {
                if (set.size() > MOST_MEMBERS || !(member instanceof Enum || member instanceof String)) {
                    return null;
                }
                members.add(member instanceof Enum ? ((Enum<?>) member).name() : onOneLine((String) member));
            }
        } catch (ConcurrentModificationException e) {
            return null; // A set that is changing holds no option.
        }
        return "s" + String.join(" ", members);
    }

    /** An object that is just a number and a unit of time is spelt in milliseconds, whichever unit it chose. Any other gives null. */
    static String spellTime(Object object, List<Slot> slots) throws ReflectiveOperationException {
        if (slots.size() != 2) {
            return null;
        }
        Object first = slots.get(0).read(object);
        Object second = slots.get(1).read(object);
        Object unit = first instanceof TimeUnit ? first : second;
        Object length = first instanceof TimeUnit ? second : first;
        if (!(unit instanceof TimeUnit && length instanceof Long)) {
            return null;
        }
        return millis(BigDecimal.valueOf((Long) length).multiply(BigDecimal.valueOf(((TimeUnit) unit).toNanos(1))));
    }

    private static String millis(BigDecimal nanos) {
        return "n" + nanos.movePointLeft(6).stripTrailingZeros().toPlainString();
    }
}
